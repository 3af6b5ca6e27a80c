"""Puts the engine's facts into words, and reads the names and dice that users type."""
