"""Characters from other tools: CSV rosters and Foundry VTT actors. Nothing here does I/O."""

from bot.services.rosters.blank import template
from bot.services.rosters.reading import MAX_ROSTER_BYTES, read_roster
from bot.services.rosters.recruit import Recruit

__all__ = ["MAX_ROSTER_BYTES", "Recruit", "read_roster", "template"]
