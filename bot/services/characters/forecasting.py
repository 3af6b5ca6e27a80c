"""`/forecast`: the exact odds of what lies ahead for each character. It changes nothing."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from bot.services.advance import replay
from bot.services.advance.advancing import next_event
from bot.services.core import who
from bot.services.core.projection import is_secret
from bot.services.core.unit_of_work import UnitOfWork
from bot.services.core.use_case import query
from rules.engine.character import Bench, Change, Character
from rules.engine.effort import limit_work
from rules.engine.orders import SleepPlan
from rules.engine.timeline import Timeline
from rules.errors import Refusal
from rules.forecast import Forecast, Settled, forecast
from rules.gametime import DAY
from rules.gametime.grammar import means_next

# How far a forecast looks if no time is given.
USUAL_SPAN = 2 * DAY
MAX_FORECAST_CHARACTERS = 12
# The limit for all the characters of one command together. It is about two seconds of work.
MAX_FORECAST_STEPS = 300_000


class Outlook(NamedTuple):
    """The result of `/forecast`: a forecast for each character who is shown."""

    forecasts: Sequence[Forecast]
    private: bool
    # How many characters were beyond `MAX_FORECAST_CHARACTERS`, and so have no forecast.
    left_out: int


@query
def look_ahead(
    work: UnitOfWork, names: str | None, time: str | None, *, private: bool = False
) -> Outlook:
    """Forecast the characters up to `time`. The reply is private if it holds any secret."""
    secret = work.table.settings.secret_rolls
    if secret and not work.is_gm:
        raise Refusal("Rolls are secret here, and odds would give the targets away. Ask the GM.")
    characters = _choose_characters(work, names)
    private = private or secret or is_secret(*characters)
    work = work if private else work.public()
    if time and means_next(time):
        until = next_event(work, None)
    else:
        until = work.reader().future_time(time) if time else work.world.clock + USUAL_SPAN
    shown = characters[:MAX_FORECAST_CHARACTERS]
    with limit_work(MAX_FORECAST_STEPS, work.effort) as effort:
        limited = work.with_effort(effort)
        forecasts = [
            _forecast_one(limited, present.character, present.now, until)
            for present in replay.at_clock(work, shown)
        ]
        return Outlook(forecasts, private, len(characters) - len(shown))
    # This is reached only if the allowance ran out.
    raise Refusal("Those exact odds are too much work. Try a shorter time, or fewer characters.")


def _forecast_one(work: UnitOfWork, character: Character, now: int, until: int) -> Forecast:
    """Forecast one character from `now`. Dice that have been rolled already count as certain."""
    world, character_id = work.world, character.id
    if (advance := world.open_advance) is None:
        run = world.advance.run_of(character_id) if world.advance else None
        put_aside = run.rolls_after(world.clock) if run else {}
        return forecast(work.timeline(character, now), until, Settled(put_aside))

    # A character who is about to be benched is forecast as if they stayed in play.
    planned = tuple(one for one in character.planned if one.change != Bench())
    timeline = work.timeline(replace(character, planned=planned), now)
    orders = tuple(
        order
        for order in world.orders_of(character_id)
        if isinstance(order.deed, SleepPlan | Change) and order.deed != Bench()
    )
    settled = Settled(advance.rolls_of(character_id), advance.end, orders, is_open=True)
    is_unchanged = character_id in world.amendable and character_id not in world.obeyed
    if is_unchanged or until <= advance.end:
        return forecast(timeline, until, settled)
    return _forecast_after_reopening(work, timeline, until, settled)


def _forecast_after_reopening(
    work: UnitOfWork, timeline: Timeline, until: int, settled: Settled
) -> Forecast:
    """For a character who was changed after the advance arrived, before a re-roll reopened it.

    Playing their rolls again would lose that change, so the forecast starts from the arrival. The
    exception is a downfall before the arrival, which is shown instead.
    """
    arrival = work.world.destination
    if timeline.now < arrival:
        up_to_arrival = forecast(timeline.fork(), arrival, settled)
        if up_to_arrival.odds.chance:
            return up_to_arrival
    character = work.world.character(timeline.identity.id) or timeline.character
    return forecast(work.timeline(character, arrival), until, settled)


def _choose_characters(work: UnitOfWork, names: str | None) -> list[Character]:
    """Those named, or else a player's own characters, or else the party. None is benched."""
    mine = [] if work.is_gm else who.owned(work)
    meant = who.named(work, names) if names else mine or who.party(work)
    if playing := [character for character in meant if not character.benched]:
        return playing
    raise Refusal("There is nobody in play to forecast for.")
