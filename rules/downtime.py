"""Time off: no tests, and all the sleep that anyone needs."""

from dataclasses import replace

from rules.character import Dose, Effect
from rules.gametime import DAY, HOUR, next_time_of_day
from rules.timeline import Dice, Timeline

NIGHT = 8 * HOUR


def take_downtime(timeline: Timeline, until: int, dice: Dice) -> None:
    """Sleep until rested, then once a day, with the last night ending on arrival.

    Awake clocks stand still throughout, so nobody arrives tired. Nights stop being played once
    one changes nothing, which makes a year cost no more than a week.
    """
    routine, timeline.routine, timeline.watch = timeline.routine, None, None
    leisure = Effect(Dose("downtime", DAY, suspends=True), until + 1)
    timeline.effects = (*timeline.effects, leisure)

    timeline.sleep()
    while timeline.activity.asleep and timeline.now < until:
        timeline.run(min(until, timeline.activity.until or until), dice)

    night = max(NIGHT, timeline.rules.sleep_needed(timeline.body))
    fruitless_nights = 0
    while (morning := until - (until - timeline.now - night) // DAY * DAY) <= until:
        timeline.run(morning - night, dice)
        before = timeline.body
        timeline.sleep(night, "routine")
        timeline.run(morning, dice)
        # One night may be fruitless only because a sleep already ended on that day.
        fruitless_nights = fruitless_nights + 1 if timeline.body == before else 0
        if fruitless_nights == 2:
            next_change = min(effect.until for effect in timeline.effects)
            timeline.run(min(until, max(next_change, timeline.now)), dice)
            fruitless_nights = 0
    timeline.run(until, dice)

    timeline.effects = tuple(effect for effect in timeline.effects if effect is not leisure)
    if routine:
        if routine.pattern == "nightly":
            bedtime = next_time_of_day(routine.at or 0, until)
        else:
            bedtime = until + timeline.habit(routine)[0]
        timeline.routine = replace(routine, bedtime=bedtime)
