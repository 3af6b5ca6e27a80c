"""Characters from other tools: CSV rosters, workbooks and Foundry VTT actors."""

from bot.services.rosters.reading import MAX_ROSTER_BYTES, read_roster
from bot.services.rosters.recruit import Recruit, Roster
from bot.services.rosters.sheets.blank import template

__all__ = ["MAX_ROSTER_BYTES", "Recruit", "Roster", "read_roster", "template"]
