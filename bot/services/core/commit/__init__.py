"""Derives all that a unit of work must store from its new state and its events."""
