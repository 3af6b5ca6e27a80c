"""The types that the database and exports hold, and the code that reads and writes them.

The field names and tags of these types are part of the stored format. Changing one takes a new
`game.VERSION` and an upgrader: see `upgrades`.
"""
