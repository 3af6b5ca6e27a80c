"""What comes next for a character, and when."""

from typing import Any, NamedTuple

from msgspec.structs import replace

from rules.engine.dice import Test, passing_dice
from rules.engine.facts import Ruled
from rules.engine.silent_timeline import SilentTimeline
from rules.engine.timeline import Timeline

# How far bedtime is looked for: that many starts and ends of rounds, and bedtimes missed.
MOST_PLANS = 20


class Coming(NamedTuple):
    minute: int
    test: Test
    grave: bool


def upcoming(timeline: Timeline) -> list[Coming]:
    """What staying awake brings, soonest first, with the effects and the rest had by then."""
    simulation, now, coming = timeline.simulation, timeline.now, []

    def at(minute: int) -> Timeline:
        running = tuple(effect for effect in timeline.effects if effect.is_running_at(minute))
        if running == timeline.effects and timeline.activity.posture != "resting":
            return timeline
        later = timeline.fork()
        later.body, later.effects = _after_resting(timeline, minute - 1), running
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
                changed = (one.test for one in simulation.upcoming(then.body, then.situation))
                test = next((other for other in changed if other.key == test.key), test)
            coming.append(Coming(minute, test, grave))
    coming += [Coming(c.due, at(c.due).test_for(c), False) for c in timeline.called_tests]
    if (fall := _held_off(timeline)) is not None:
        coming.append(fall)
    return sorted(coming, key=lambda one: one.minute)


def upcoming_by(timeline: Timeline, bedtime: int | None) -> list[Coming]:
    return [one for one in upcoming(timeline) if bedtime is None or one.minute <= bedtime]


def _after_resting(timeline: Timeline, until: int) -> Any:
    """The body, with what a rest under way has done for it by then."""
    if timeline.activity.posture != "resting" or until <= timeline.now:
        return timeline.body
    later = SilentTimeline.held_still(timeline)
    later.routine = later.rota = None
    later.run(min(until, timeline.activity.until or until), passing_dice(later.simulation.judge))
    return later.body


def _held_off(timeline: Timeline) -> Coming | None:
    """The first knockout that the end of an effect brings by itself."""
    ending = [e for e in timeline.effects if e.until and (e.dose.crash or e.dose.sustains)]
    later = timeline.fork() if ending else timeline
    for effect in sorted(ending, key=lambda effect: effect.until or 0):
        later.now = effect.until or later.now
        later.end_effect(effect)
        if later.activity.knocked_out(later.now) and not timeline.activity.knocked_out(later.now):
            ruled = (fact for fact in later.events[-1].facts if isinstance(fact, Ruled))
            _, fall = max(map(timeline.rules.presentation.headline, ruled))
            return Coming(later.now, Test("crash", f"{fall} as {effect.dose.name} ends"), True)
    return None


def next_bedtime(timeline: Timeline) -> int | None:
    """When a watch, a rota or a routine next sends them to sleep."""
    if not (timeline.watch or timeline.rota):
        return timeline.routine.bedtime if timeline.routine else None
    later = SilentTimeline.held_still(timeline)
    for _ in range(MOST_PLANS):
        if (plan := later.next_plan()) is None:
            break
        later.now = max(later.now, plan)
        while later.keep_appointment():
            if later.activity.asleep:
                return later.now
    return None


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
