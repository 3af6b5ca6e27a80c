"""Time off: no tests, and all the sleep that anyone needs."""

from collections.abc import Iterator
from dataclasses import replace

from rules.character import Dose, Effect
from rules.gametime import DAY, HOUR, next_time_of_day
from rules.ruleset import Test
from rules.timeline import Dice, Timeline

NIGHT = 8 * HOUR


def take_downtime(timeline: Timeline, until: int, dice: Dice) -> Test | None:
    """Sleep until rested, then once a day, with the last night ending on arrival.

    Awake clocks stand still throughout, so nobody arrives tired. Like `Timeline.run`, it stops at
    a die that `dice` doesn't give, and returns that test.
    """
    routine, timeline.routine, timeline.watch = timeline.routine, None, None
    leisure = Effect(Dose("downtime", DAY, suspends=True), until + 1)
    timeline.effects = (*timeline.effects, leisure)

    waiting = None
    for stop in _stops(timeline, until):
        if waiting := timeline.run(stop, dice):
            break

    timeline.effects = tuple(effect for effect in timeline.effects if effect is not leisure)
    if routine:
        if routine.pattern == "nightly":
            bedtime = next_time_of_day(routine.at or 0, until)
        else:
            bedtime = until + timeline.habit(routine)[0]
        timeline.routine = replace(routine, bedtime=bedtime)
    return waiting


def _stops(timeline: Timeline, until: int) -> Iterator[int]:
    """Send the character to bed when it is time, and yield each moment to run on to.

    Nights stop being played once they change nothing, so a year costs no more than a week.
    """
    timeline.sleep()
    while timeline.activity.asleep and timeline.now < until:
        yield min(until, timeline.activity.until or until)

    night = max(NIGHT, timeline.rules.sleep_needed(timeline.body))
    fruitless_nights = 0
    while (morning := until - (until - timeline.now - night) // DAY * DAY) <= until:
        yield morning - night
        before = timeline.body
        timeline.sleep(night, "routine")
        yield morning
        # One night may be fruitless only because a sleep already ended on that day.
        fruitless_nights = fruitless_nights + 1 if timeline.body == before else 0
        if fruitless_nights == 2:
            # Pick up again in time for the night in which the next effect ends.
            next_change = min(effect.until for effect in timeline.effects)
            yield until if next_change > until else max(timeline.now, next_change - night)
            fruitless_nights = 0
    yield until
