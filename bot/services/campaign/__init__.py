"""A campaign as a whole: its life, settings, people and rules."""
