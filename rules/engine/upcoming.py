"""What comes next for a character, and when."""

from typing import NamedTuple

from rules.engine.dice import Test
from rules.engine.timeline import Timeline


class Coming(NamedTuple):
    minute: int
    test: Test
    grave: bool


def upcoming(timeline: Timeline) -> list[Coming]:
    """What staying awake brings, soonest first, under the effects that will be running then."""
    simulation, start, coming = timeline.simulation, timeline.suspended_until, []
    for index, plain in enumerate(simulation.upcoming(timeline.body, timeline.situation)):
        minute, test = start + plain.minutes if plain.minutes else timeline.now, plain.test
        if any(effect.until < minute for effect in timeline.effects):
            later = timeline.fork()
            later.effects = tuple(effect for effect in later.effects if effect.until >= minute)
            test = simulation.upcoming(later.body, later.situation)[index].test
        coming.append(Coming(minute, test, plain.grave))
    return sorted(coming, key=lambda one: one.minute)


def next_bedtime(timeline: Timeline) -> int | None:
    if timeline.watch:
        return timeline.watch.sleeps[0][0] if timeline.watch.sleeps else None
    return timeline.routine.bedtime if timeline.routine else None


def next_moment(timeline: Timeline) -> int | None:
    """The character's next test, waking, shift or stage change."""
    if timeline.activity.asleep:
        return timeline.activity.until
    moments = (
        *(coming.minute for coming in upcoming(timeline)),
        next_bedtime(timeline),
        timeline.activity.until,
        timeline.watch.until if timeline.watch else None,
    )
    return min((minute for minute in moments if minute is not None), default=None)
