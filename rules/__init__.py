"""The game itself: its rules, time and dice. Nothing here uses Discord, a database or real time."""
