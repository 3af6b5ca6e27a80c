"""Actors from Foundry VTT."""
