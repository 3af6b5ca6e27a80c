"""The database: its tables, reads and commits. It holds data, and knows nothing of the game."""
