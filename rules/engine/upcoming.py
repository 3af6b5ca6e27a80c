"""What comes next for a character, found by playing a copy of their timeline forward.

Looking ahead assumes that every test is passed, so it needs no dice and gives no target away.
"""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from rules.engine.character import Effect
from rules.engine.dice import Test, as_if_passed
from rules.engine.facts import Ruled
from rules.engine.silent_timeline import SilentTimeline
from rules.engine.timeline import Timeline
from rules.gametime import DAY

# Looking ahead stops after this many changes of plan, so that it is always cheap.
MOST_LOOKS = 30
# `planned_phases` looks no further ahead than this.
IN_SIGHT = 3 * DAY

Doing = Literal["awake", "on watch", "resting", "asleep", "knocked out"]


class ComingTest(NamedTuple):
    """A test that lies ahead, and the minute of game time at which it falls."""

    minute: int
    test: Test
    # A grave one, such as a coma, is shown before the others.
    grave: bool


class BeforeBed(NamedTuple):
    """What a character faces before they next sleep."""

    # The next test of each kind, soonest first.
    coming: list[ComingTest]
    # When they go to bed. It is None if no sleep is planned before the last of those tests.
    bedtime: int | None


class Phase(NamedTuple):
    """A stretch of game time in which a character does one thing, such as keeping watch."""

    doing: Doing
    start: int
    # None if the phase goes on for as far ahead as we looked.
    end: int | None


def foresee_tests(timeline: Timeline) -> BeforeBed:
    """The next test of each kind that comes before the character next sleeps, and their bedtime."""
    if timeline.activity.asleep or timeline.is_out:
        return BeforeBed([], None)
    tests, bedtime = _play_until_tests_are_known(SilentTimeline.copy_of(timeline))
    if knockout := _knockout_as_an_effect_ends(timeline, bedtime):
        tests.append(knockout)
    # Two tests can fall in this very minute. The one that is owed then comes first.
    owed = timeline.due()
    tests.sort(key=lambda coming: (coming.minute, owed is None or coming.test.key != owed.key))
    return BeforeBed(tests, bedtime)


def _play_until_tests_are_known(later: Timeline) -> BeforeBed:
    """Play this copy from one change of plan to the next, until no test is in doubt or it sleeps.

    A test is certain only if it comes before the next change, since a change can move or alter it.
    """
    found: dict[str, ComingTest] = {}
    bedtime = None
    for _ in range(MOST_LOOKS):
        # Each hour of rest can remove Fatigue, and so change the next test's target.
        change = later.next_step() if later.activity.posture == "resting" else later.next_plan()
        ahead = [coming for coming in _next_tests(later) if coming.test.key not in found]
        certain = [coming for coming in ahead if change is None or coming.minute <= change]
        found |= {coming.test.key: coming for coming in certain}
        if change is None or (found and len(certain) == len(ahead)):
            break
        later.run(change if ahead else min(change, later.now + DAY), as_if_passed)
        if later.activity.asleep:
            bedtime = None if later.activity.knockout else later.activity.since
            break
    return BeforeBed(list(found.values()), bedtime)


def planned_phases(timeline: Timeline) -> Iterator[Phase]:
    """What the character is doing now, then what they will do next, and so on, for a few days."""
    later = SilentTimeline.copy_of(timeline)
    doing, start = _doing_now(later), later.now
    for _ in range(MOST_LOOKS):
        if (change := later.next_plan()) is None:
            break
        if later.activity.knocked_out(later.now):
            change = min(change, later.activity.knockout_until)
        if change > timeline.now + IN_SIGHT:
            break
        later.run(change, as_if_passed)
        if _doing_now(later) != doing:
            changed_at = later.activity.since if later.activity.knocked_out(change) else change
            yield Phase(doing, start, changed_at)
            doing, start = _doing_now(later), changed_at
    yield Phase(doing, start, None)


def end_of_activity(timeline: Timeline) -> int | None:
    """The minute at which the character stops sleeping or resting, if that is known.

    This can be later than the activity's own end, if a rota or a routine then keeps them in bed,
    or if a drug wears off in their sleep and knocks them out.
    """
    activity = timeline.activity
    may_be_knocked_out = activity.asleep and bool(_risky_effects(timeline))
    if not (timeline.watch or timeline.rota or timeline.routine or may_be_knocked_out):
        return activity.until
    same = ("asleep", "knocked out") if activity.asleep else ("resting",)
    following = (phase.start for phase in planned_phases(timeline) if phase.doing not in same)
    return next(following, activity.until)


def next_moment(timeline: Timeline) -> int | None:
    """The minute of the character's next test, waking, shift or stage change, if there is one."""
    if timeline.activity.asleep:
        return end_of_activity(timeline)
    coming, bedtime = foresee_tests(timeline)
    first_test = coming[0].minute if coming else None
    moments = [first_test, bedtime, next(planned_phases(timeline)).end]
    return min((minute for minute in moments if minute is not None), default=None)


def _doing_now(timeline: Timeline) -> Doing:
    if timeline.activity.knocked_out(timeline.now):
        return "knocked out"
    if timeline.activity.posture == "awake" and timeline.is_on_duty:
        return "on watch"
    return timeline.activity.posture


def _next_tests(timeline: Timeline) -> Iterator[ComingTest]:
    """The next test of each kind, if the character's activity and effects stay the same."""
    now, situation = timeline.now, timeline.situation
    for minutes, test, grave in timeline.simulation.upcoming(timeline.body, situation):
        # While an effect holds the time awake still, a test that is not yet due never comes.
        if minutes == 0 or not situation.suspended:
            yield ComingTest(now + minutes, test, grave)
    for called in timeline.running_called_tests():
        yield ComingTest(called.due, timeline.test_for(called), grave=False)


def _risky_effects(timeline: Timeline) -> list[Effect]:
    """Those that will end, and then bring a crash or stop holding a knockout off."""
    return [e for e in timeline.effects if e.until and (e.dose.crash or e.dose.sustains)]


def _knockout_as_an_effect_ends(timeline: Timeline, bedtime: int | None) -> ComingTest | None:
    """The first forced sleep before bedtime that needs no roll, because a drug wears off.

    It is given as a test with no dice, so that it can be listed among the real ones.
    """
    risky = _risky_effects(timeline)
    if not risky:
        return None
    later = timeline.fork()
    for effect in sorted(risky, key=lambda effect: effect.until or 0):
        later.now = effect.until or later.now
        if bedtime is not None and bedtime < later.now:
            break
        later.end_effect(effect)
        if later.activity.knocked_out(later.now):
            ruled = (fact for fact in later.events[-1].facts if isinstance(fact, Ruled))
            gravest = max(map(timeline.rules.presentation.headline, ruled))
            knockout = Test("crash", f"{gravest.text} as {effect.name} ends")
            return ComingTest(later.now, knockout, grave=True)
    return None
