"""Finds any collapse, coma or death that the next day holds for a character who stays awake."""

from typing import NamedTuple

from rules.engine.dice import Roll, Test, as_if_passed, highest_roll, luckiest_dice
from rules.engine.effort import limit_work
from rules.engine.facts import Fact, Kind, Ruled
from rules.engine.ruleset import GRAVE, Outcome
from rules.engine.silent_timeline import SilentTimeline
from rules.engine.timeline import Timeline
from rules.gametime import DAY, HOUR

# The bot warns of death a whole day ahead, but of a collapse or a coma only when it is this near.
NEAR = 12 * HOUR
# Cards are drawn on the event loop, so looking ahead gives up after this many steps. A day takes
# more only if something happens every few minutes, and then the next card will look again.
MOST_STEPS = 200


class Danger(NamedTuple):
    """A grave turning point, such as a collapse, and the minute at which it would come."""

    minute: int
    turning_point: Ruled
    # True if no dice can prevent it. False if it comes only when a test is failed.
    is_certain: bool
    # True if it comes whether the character sleeps or not, as a drug's crash does.
    comes_in_sleep: bool = False


class _DangerTimeline(SilentTimeline):
    """A timeline for looking ahead, which records only the grave turning points."""

    downfalls: tuple[Danger, ...] = ()

    def apply(self, outcome: Outcome, kind: Kind, cause: Fact | None = None, key: str = "") -> None:
        self.apply_silently(outcome)
        for point in (outcome.knockout, *outcome.turning_points):
            if point and self.rules.presentation.headline(point).gravity >= GRAVE:
                self.downfalls += (Danger(self.now, point, is_certain=True),)


def danger_ahead(timeline: Timeline, *, knows_targets: bool) -> Danger | None:
    """A downfall that no dice can prevent, or else a next test whose failure would be fatal.

    `knows_targets` is false for a reader from whom test targets are secret. Every test is then
    assumed to be passable, so that the warning can't give a target away.
    """
    gauge = timeline.gauge
    # In a game whose only states are "fine" and "tired", getting tired needs no warning.
    if timeline.activity.asleep or timeline.is_out or gauge.high - gauge.low == 1:
        return None
    return _find_certain_danger(timeline, knows_targets) or _find_danger_in_next_test(timeline)


def _find_certain_danger(timeline: Timeline, knows_targets: bool) -> Danger | None:
    """Play a day ahead with the best possible dice, and give any downfall that still comes."""

    def best_dice(minute: int, test: Test) -> Roll:
        if test.rolled_by_bot:
            return highest_roll(test)
        return luckiest_dice(minute, test) if knows_targets else as_if_passed(minute, test)

    later = _DangerTimeline.copy_of(timeline)
    with limit_work(MOST_STEPS, timeline.effort) as later.effort:
        later.run(timeline.now + DAY, best_dice)
    if not later.downfalls:
        return None
    danger = later.downfalls[-1] if later.is_out else later.downfalls[0]
    if not later.is_out and danger.minute > timeline.now + NEAR:
        return None
    return danger._replace(comes_in_sleep=_falls_in_sleep(timeline, danger.minute))


def _falls_in_sleep(timeline: Timeline, minute: int) -> bool:
    """Whether an effect would bring a downfall by `minute`, even if the character slept now."""
    if not timeline.effects:
        return False
    sleeper = _DangerTimeline.copy_of(timeline)
    with limit_work(MOST_STEPS, timeline.effort) as sleeper.effort:
        sleeper.sleep()
        sleeper.run(minute, as_if_passed)
    return bool(sleeper.downfalls)


def _find_danger_in_next_test(timeline: Timeline) -> Danger | None:
    """Fail the next test on a copy, and give the downfall if it would be fatal."""
    later, test = _DangerTimeline.copy_of(timeline), None
    with limit_work(MOST_STEPS, timeline.effort) as later.effort:
        test = later.run_to_next_test(timeline.now + DAY)
    if test is None or test.target is None:
        return None
    later.apply(later.begin_resolving(test)(later.body, test, 0), "failed")
    if later.downfalls and later.is_out:
        return later.downfalls[0]._replace(is_certain=False)
    return None
