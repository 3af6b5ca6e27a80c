"""Time moves: advances, their rolls, and the running clock."""
