"""What comes next for a character, and when."""

from typing import NamedTuple

from msgspec.structs import replace

from rules.engine.dice import Test
from rules.engine.timeline import Timeline


class Coming(NamedTuple):
    minute: int
    test: Test
    grave: bool


def upcoming(timeline: Timeline) -> list[Coming]:
    """What staying awake brings, soonest first, under the effects that will be running then."""
    simulation, now, coming = timeline.simulation, timeline.now, []

    def at(minute: int) -> Timeline:
        if all(effect.is_running_at(minute) for effect in timeline.effects):
            return timeline
        later = timeline.fork()
        later.effects = tuple(effect for effect in later.effects if effect.is_running_at(minute))
        return later

    suspensions = [effect.until for effect in timeline.effects if effect.dose.suspends]
    if None not in suspensions:
        start = max(filter(None, suspensions), default=now)
        for index, (minutes, test, grave) in enumerate(
            simulation.upcoming(timeline.body, timeline.situation)
        ):
            if watch := timeline.watch:
                # A watch may hold the clock still, but only for as long as it lasts.
                off_watch = replace(timeline.situation, on_watch=False)
                unheld = simulation.upcoming(timeline.body, off_watch)[index].minutes
                minutes = min(minutes, unheld + max(0, watch.until - start))
            minute = start + minutes if minutes else now
            if (then := at(minute)) is not timeline:
                test = simulation.upcoming(then.body, then.situation)[index].test
            coming.append(Coming(minute, test, grave))
    coming += [Coming(c.due, at(c.due).test_for(c), False) for c in timeline.called_tests]
    if (fall := _held_off(timeline)) is not None:
        coming.append(fall)
    return sorted(coming, key=lambda one: one.minute)


def _held_off(timeline: Timeline) -> Coming | None:
    """The first knockout that the end of an effect brings by itself."""
    ending = [e for e in timeline.effects if e.until and (e.dose.crash or e.dose.sustains)]
    later = timeline.fork() if ending else timeline
    for effect in sorted(ending, key=lambda effect: effect.until or 0):
        later.now = effect.until or later.now
        later.end_effect(effect)
        if later.activity.knocked_out(later.now) and not timeline.activity.knocked_out(later.now):
            state = timeline.rules.presentation.knocked_out(later.activity.knockout)
            return Coming(later.now, Test("crash", f"{state} as {effect.dose.name} ends"), True)
    return None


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
        timeline.rota.next_start if timeline.rota else None,
    )
    return min((minute for minute in moments if minute is not None), default=None)
