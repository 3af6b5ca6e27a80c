"""The game, with no I/O, Discord, SQL or wall clock: frozen state in, new state and events out."""
