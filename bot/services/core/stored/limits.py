"""Limits on the size of a campaign, set well above real use.

`docs/limits.md` lists them, together with the limits in `rules`.
"""

from rules.engine.character import MAX_PLANNED_CHANGES

# Player characters and NPCs have separate limits. With one shared limit, a refusal could tell a
# player how many NPCs are hidden.
MAX_PLAYER_CHARACTERS = 250
MAX_NPCS = 250
MAX_CAMPAIGNS_PER_SERVER = 500
# How many orders one character can have waiting during one advance.
MAX_ORDERS_EACH = MAX_PLANNED_CHANGES
MAX_ORDERS = MAX_ORDERS_EACH * (MAX_PLAYER_CHARACTERS + MAX_NPCS)
MAX_GMS = 25
MAX_PLAYERS = 500
# For the same reason as with NPCs, this applies separately to secret and to public reminders.
MAX_REMINDERS = 100
MAX_PRESETS = 50
MAX_NOTE_TEXT = 300
MAX_WHO_TEXT = 2000
MAX_ADJUSTMENT = 1000
MAX_CLOCK_RATE = 1440

# Limits on the work of one advance. They don't apply to downtime, whose cost doesn't grow with its
# length.
MAX_CHARACTER_DAYS = 25_000
MAX_ROUTINE_SLEEPS = 100_000
MAX_ADVANCE_DICE = 100_000
MAX_ADVANCE_STEPS = 700_000

# A running clock pauses after this long with nobody playing.
IDLE_REAL_DAYS = 14
IDLE_GAME_DAYS = 90

# A server's campaigns are deleted this many days after the bot is removed from the server.
DAYS_KEPT_AFTER_LEAVING = 30
