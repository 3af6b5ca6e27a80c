"""Time off: no tests, and all the sleep that anyone needs."""

from collections.abc import Iterator

from msgspec.structs import replace

from rules.engine.character import Dose, Effect, RepeatingRota
from rules.engine.dice import Roller, Test
from rules.engine.timeline import Timeline
from rules.gametime import DAY, HOUR, WEEK

NIGHT = 8 * HOUR
# The timeline chart shows this much, so these last nights are always played.
CHARTED = WEEK


def take_downtime(timeline: Timeline, until: int, roller: Roller) -> Test | None:
    """Sleep until rested, then once a day, with the last night ending on arrival.

    Awake clocks stand still throughout, so nobody arrives tired. Like `Timeline.run`, it stops at
    a test that `roller` leaves open, and returns it.
    """
    routine, timeline.routine, timeline.watch = timeline.routine, None, None
    rota, timeline.rota, timeline.called_tests = timeline.rota, None, ()
    leisure = Effect(Dose("downtime", DAY, suspends=True), until + 1)
    timeline.effects = (*timeline.effects, leisure)

    waiting = None
    for stop in [until] if timeline.simulation.is_out(timeline.body) else _stops(timeline, until):
        if waiting := timeline.run(stop, roller):
            break

    timeline.effects = tuple(effect for effect in timeline.effects if effect is not leisure)
    if rota:
        _rejoin(timeline, rota, until)
    if routine:
        if routine.pattern == "nightly":
            bedtime = timeline.calendar.next_time_of_day(routine.at or 0, until)
        else:
            bedtime = until + timeline.habit(routine)[0]
        timeline.routine = replace(routine, bedtime=bedtime)
    return waiting


def _rejoin(timeline: Timeline, rota: RepeatingRota, now: int) -> None:
    """The rota has kept its rhythm, so the character takes up whatever round is under way."""
    start = now - (now - rota.next_start) % rota.every
    timeline.rota = replace(rota, next_start=start + rota.every)
    is_up = timeline.activity.posture == "awake" and not timeline.simulation.is_out(timeline.body)
    if is_up and timeline.now == now < start + rota.length:
        left = tuple((max(now, start + a), start + b) for a, b in rota.shifts if start + b > now)
        timeline.stand_watch(left, start + rota.length, rota.first_watcher)


def _stops(timeline: Timeline, until: int) -> Iterator[int]:
    """Send the character to bed when it is time, and yield each moment to run on to.

    Nights that would change nothing are skipped, so a year costs no more than a fortnight.
    """
    timeline.sleep()
    while timeline.activity.posture != "awake" and timeline.now < until:
        yield min(until, timeline.activity.until or until)

    night = max(NIGHT, timeline.simulation.sleep_needed(timeline.body))
    day = timeline.calendar.day_length(until)
    while (morning := until - (until - timeline.now - night) // day * day) <= until:
        last_morning = timeline.body
        yield morning - night
        timeline.sleep(night, "routine")
        yield morning
        if timeline.body == last_morning:
            next_change = min(
                effect.until for effect in timeline.effects if effect.until is not None
            )
            yield max(timeline.now, min(next_change, until - CHARTED) - night)
    yield until
