"""Reads a character from the JSON file that Foundry VTT exports for an "actor"."""
