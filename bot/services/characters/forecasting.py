"""`/forecast`: exact odds from the present state. It changes nothing."""

from collections.abc import Sequence
from typing import NamedTuple

from bot.services.advance import replay
from bot.services.advance.advancing import next_event
from bot.services.core import who
from bot.services.core.unit_of_work import UnitOfWork
from bot.services.core.use_case import query
from rules.engine.character import Character
from rules.errors import Refusal
from rules.forecast import Forecast, forecast
from rules.gametime import DAY
from rules.gametime.grammar import means_next

USUAL_SPAN = 2 * DAY
MAX_FORECAST_CHARACTERS = 12


class Outlook(NamedTuple):
    forecasts: Sequence[Forecast]
    private: bool
    left_out: int


@query
def look_ahead(work: UnitOfWork, names: str | None, time: str | None) -> Outlook:
    secret = work.table.settings.secret_rolls
    if secret and not work.is_gm:
        raise Refusal("Rolls are secret here, and odds would give the targets away. Ask the GM.")
    characters = _subjects(work, names)
    if time and means_next(time):
        until = next_event(work, None)
    else:
        until = work.reader().future(time) if time else work.world.clock + USUAL_SPAN
    shown = characters[:MAX_FORECAST_CHARACTERS]
    forecasts = [forecast(timeline, until) for timeline in replay.at_clock(work, shown)]
    private = secret or any(character.hidden for character in characters)
    return Outlook(forecasts, private, len(characters) - len(shown))


def _subjects(work: UnitOfWork, names: str | None) -> list[Character]:
    mine = [] if work.is_gm else who.owned(work)
    meant = who.named(work, names) if names else mine or who.party(work)
    if playing := [character for character in meant if not character.benched]:
        return playing
    raise Refusal("There is nobody in play to forecast for. /status shows who is benched.")
