"""`/forecast`: exact odds from the present state. It changes nothing."""

from collections.abc import Sequence
from typing import NamedTuple

from bot.services.advance import replay
from bot.services.advance.advancing import next_event
from bot.services.core import who
from bot.services.core.projection import is_secret
from bot.services.core.unit_of_work import UnitOfWork
from bot.services.core.use_case import query
from rules.engine.character import Bench, Change, Character
from rules.engine.effort import Effort, OutOfEffort
from rules.engine.orders import SleepPlan
from rules.engine.timeline import Timeline
from rules.errors import Refusal
from rules.forecast import Forecast, Settled, forecast
from rules.gametime import DAY
from rules.gametime.grammar import means_next

USUAL_SPAN = 2 * DAY
MAX_FORECAST_CHARACTERS = 12
# For all of them together: about two seconds of work.
MAX_FORECAST_STEPS = 300_000


class Outlook(NamedTuple):
    forecasts: Sequence[Forecast]
    private: bool
    left_out: int


@query
def look_ahead(
    work: UnitOfWork, names: str | None, time: str | None, *, private: bool = False
) -> Outlook:
    secret = work.table.settings.secret_rolls
    if secret and not work.is_gm:
        raise Refusal("Rolls are secret here, and odds would give the targets away. Ask the GM.")
    characters = _subjects(work, names)
    private = private or secret or is_secret(*characters)
    work = work if private else work.public()
    if time and means_next(time):
        until = next_event(work, None)
    else:
        until = work.reader().future(time) if time else work.world.clock + USUAL_SPAN
    shown = characters[:MAX_FORECAST_CHARACTERS]
    allowance, forecasts = Effort(MAX_FORECAST_STEPS, within=work.effort), []
    try:
        for timeline in replay.at_clock(work, shown):
            timeline.effort = allowance
            forecasts.append(_forecast(work, timeline, until))
    except OutOfEffort:
        if allowance.left >= 0:
            raise
        raise Refusal(
            "Those exact odds are too much work. Try a shorter time, or fewer characters."
        ) from None
    return Outlook(forecasts, private, len(characters) - len(shown))


def _forecast(work: UnitOfWork, timeline: Timeline, until: int) -> Forecast:
    world, key = work.world, timeline.character.id
    if (advance := world.open_advance) is None:
        run = world.advance.run_of(key) if world.advance else None
        return forecast(timeline, until, Settled(run.rolls_after(world.clock) if run else {}))
    # The odds are for one who stays in play.
    timeline.planned = tuple(one for one in timeline.planned if one.change != Bench())
    orders = (order for order in world.orders_of(key) if isinstance(order.deed, SleepPlan | Change))
    in_play = tuple(order for order in orders if order.deed != Bench())
    settled = Settled(advance.rolls_of(key), advance.end, in_play)
    is_unchanged = key in world.amendable and key not in world.obeyed
    if is_unchanged or until <= advance.end:
        return forecast(timeline, until, settled)
    # They were changed on arrival, and then someone's re-roll opened the advance again.
    if (
        timeline.now < advance.end
        and (so_far := forecast(timeline.fork(), advance.end, settled)).odds.chance
    ):
        return so_far
    arrived = work.timeline(world.character(key) or timeline.character, advance.end)
    arrived.effort = timeline.effort
    return forecast(arrived, until, settled)


def _subjects(work: UnitOfWork, names: str | None) -> list[Character]:
    mine = [] if work.is_gm else who.owned(work)
    meant = who.named(work, names) if names else mine or who.party(work)
    if playing := [character for character in meant if not character.benched]:
        return playing
    raise Refusal("There is nobody in play to forecast for.")
