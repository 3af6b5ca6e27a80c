"""`longwatch demo`: the real bot and a real database, with SimCord standing in for Discord."""
