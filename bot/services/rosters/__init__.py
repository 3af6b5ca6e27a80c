"""Reads the characters in an uploaded file: a CSV table, a workbook or a Foundry VTT actor.

Such a file is a "roster", and each character in it is a "recruit". Nothing here changes a campaign.
"""

from bot.services.rosters.reading import MAX_ROSTER_BYTES, read_roster
from bot.services.rosters.recruit import Recruit, Roster
from bot.services.rosters.sheets.blank import template

__all__ = ["MAX_ROSTER_BYTES", "Recruit", "Roster", "read_roster", "template"]
