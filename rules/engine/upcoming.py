"""What comes next for a character. It is all found by playing their timeline forward.

Looking ahead assumes that every test is passed, so it needs no dice and gives no target away.
"""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from rules.engine.dice import Test, as_if_passed
from rules.engine.facts import Ruled
from rules.engine.silent_timeline import SilentTimeline
from rules.engine.timeline import Timeline
from rules.gametime import DAY

# Looking ahead stops after this many changes of plan, so that it is always cheap.
MOST_LOOKS = 30
IN_SIGHT = 3 * DAY

Doing = Literal["awake", "on watch", "resting", "asleep", "knocked out"]


class ComingTest(NamedTuple):
    minute: int
    test: Test
    grave: bool


class BeforeBed(NamedTuple):
    # The first test of each kind, soonest first.
    coming: list[ComingTest]
    # None if no sleep is planned before the last of those tests.
    bedtime: int | None


class Phase(NamedTuple):
    """A stretch of doing one thing."""

    doing: Doing
    start: int
    # None if nothing in sight ends it.
    end: int | None


def foresee_tests(timeline: Timeline) -> BeforeBed:
    """The tests that come before the character next sleeps."""
    if timeline.activity.asleep or timeline.is_out:
        return BeforeBed([], None)
    found: dict[str, ComingTest] = {}
    later, bedtime = SilentTimeline.copy_of(timeline), None
    for _ in range(MOST_LOOKS):
        # A rest changes the body as it goes, and so may change the next test's target.
        change = later.next_step() if later.activity.posture == "resting" else later.next_plan()
        ahead = [one for one in _next_tests(later) if one.test.key not in found]
        certain = [one for one in ahead if change is None or one.minute <= change]
        found |= {one.test.key: one for one in certain}
        if change is None or (found and len(certain) == len(ahead)):
            break
        later.run(min(change, later.now + DAY) if not ahead else change, as_if_passed)
        if later.activity.asleep:
            bedtime = None if later.activity.knockout else later.activity.since
            break
    coming = [*found.values(), *_fall_as_an_effect_ends(timeline, bedtime)]
    return BeforeBed(sorted(coming, key=lambda one: one.minute), bedtime)


def planned_phases(timeline: Timeline) -> Iterator[Phase]:
    """What the character will be doing, from now on, for as far as it can be seen."""
    later = SilentTimeline.copy_of(timeline)
    doing, start = _doing(later), later.now
    for _ in range(MOST_LOOKS):
        if (change := later.next_plan()) is None:
            break
        if later.activity.knocked_out(later.now):
            change = min(change, later.activity.knockout_until)
        if change > timeline.now + IN_SIGHT:
            break
        later.run(change, as_if_passed)
        if _doing(later) != doing:
            changed_at = later.activity.since if later.activity.knocked_out(change) else change
            yield Phase(doing, start, changed_at)
            doing, start = _doing(later), changed_at
    yield Phase(doing, start, None)


def end_of_activity(timeline: Timeline) -> int | None:
    """When a sleep or a rest will really end. A rota or a routine may carry on from it."""
    activity = timeline.activity
    if not (timeline.watch or timeline.rota or timeline.routine):
        return activity.until
    same = ("asleep", "knocked out") if activity.asleep else ("resting",)
    following = (phase.start for phase in planned_phases(timeline) if phase.doing not in same)
    return next(following, activity.until)


def next_moment(timeline: Timeline) -> int | None:
    """The character's next test, waking, shift or stage change."""
    if timeline.activity.asleep:
        return end_of_activity(timeline)
    coming, bedtime = foresee_tests(timeline)
    moments = [*(one.minute for one in coming[:1]), bedtime, next(planned_phases(timeline)).end]
    return min((minute for minute in moments if minute is not None), default=None)


def _doing(timeline: Timeline) -> Doing:
    if timeline.activity.knocked_out(timeline.now):
        return "knocked out"
    is_up = timeline.activity.posture == "awake"
    return "on watch" if is_up and timeline.is_on_duty else timeline.activity.posture


def _next_tests(timeline: Timeline) -> Iterator[ComingTest]:
    """The next test of each kind, if the situation stays as it is."""
    now, situation = timeline.now, timeline.situation
    for minutes, test, grave in timeline.simulation.upcoming(timeline.body, situation):
        if not (situation.suspended and minutes):
            yield ComingTest(now + minutes, test, grave)
    for called in timeline.running_called_tests():
        yield ComingTest(called.due, timeline.test_for(called), False)


def _fall_as_an_effect_ends(timeline: Timeline, bedtime: int | None) -> Iterator[ComingTest]:
    """The first knockout that the end of an effect brings by itself, if that is before bed."""
    ending = [e for e in timeline.effects if e.until and (e.dose.crash or e.dose.sustains)]
    later = timeline.fork() if ending else timeline
    for effect in sorted(ending, key=lambda effect: effect.until or 0):
        later.now = effect.until or later.now
        if bedtime is not None and bedtime < later.now:
            return
        later.end_effect(effect)
        if later.activity.knocked_out(later.now):
            ruled = (fact for fact in later.events[-1].facts if isinstance(fact, Ruled))
            _, fall = max(map(timeline.rules.presentation.headline, ruled))
            yield ComingTest(later.now, Test("crash", f"{fall} as {effect.name} ends"), True)
            return
