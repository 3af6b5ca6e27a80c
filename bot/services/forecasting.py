"""`/forecast`: exact odds from the present state. It changes nothing."""

import asyncio
from collections.abc import Sequence
from typing import NamedTuple

from bot.services import runs, who
from bot.services.advancing import next_event
from bot.services.caller import Caller
from bot.services.campaigns import Campaigns, Done
from bot.services.turn import Turn
from rules.character import Character
from rules.errors import Refusal
from rules.forecast import Forecast, forecast
from rules.gametime import DAY
from rules.grammar import means_next, parse_future
from rules.ruleset import Ruleset

USUAL_SPAN = 2 * DAY
MAX_FORECAST_CHARACTERS = 12


class Outlook(NamedTuple):
    rules: Ruleset
    forecasts: Sequence[Forecast]
    private: bool
    left_out: int


async def look_ahead(
    campaigns: Campaigns, caller: Caller, names: str | None, time: str | None
) -> Done[Outlook]:
    done = await campaigns.play(caller, lambda turn: turn)
    return done.giving(await asyncio.to_thread(_outlook, done.result, names, time))


def _outlook(turn: Turn, names: str | None, time: str | None) -> Outlook:
    if turn.veil and not turn.is_gm:
        raise Refusal("Rolls are secret here, and odds would give the targets away. Ask the GM.")
    characters = _subjects(turn, names)
    now = turn.game.clock
    if time and means_next(time):
        until = next_event(turn, None)
    else:
        until = parse_future(time, now) if time else now + USUAL_SPAN
    shown = characters[:MAX_FORECAST_CHARACTERS]
    timelines = runs.at_clock(turn, shown)
    forecasts = [forecast(turn.rules, timeline.character, now, until) for timeline in timelines]
    private = turn.veil or any(character.hidden for character in characters)
    return Outlook(turn.rules, forecasts, private, len(characters) - len(shown))


def _subjects(turn: Turn, names: str | None) -> list[Character]:
    mine = [] if turn.is_gm else who.owned(turn)
    meant = who.named(turn, names) if names else mine or who.party(turn)
    if playing := [character for character in meant if character.benched_at is None]:
        return playing
    raise Refusal("There is nobody in play to forecast for. /status shows who is benched.")
