"""The worst that the next day holds for someone who stays awake, found by playing forward."""

from typing import NamedTuple

from rules.engine.dice import Roll, Test, as_if_passed, highest_roll, luckiest_dice
from rules.engine.facts import Fact, Kind, Ruled
from rules.engine.ruleset import GRAVE, Outcome
from rules.engine.silent_timeline import SilentTimeline
from rules.engine.timeline import Timeline
from rules.gametime import DAY, HOUR

# Being put out of play is warned of a day ahead. Any lesser downfall is, once it is this near.
NEAR = 12 * HOUR


class Danger(NamedTuple):
    minute: int
    turning_point: Ruled
    # False if it takes a failed test.
    is_certain: bool


class _Lookout(SilentTimeline):
    """Notes each grave turning point, with its minute."""

    falls: tuple[tuple[int, Ruled], ...] = ()

    def apply(self, outcome: Outcome, kind: Kind, cause: Fact | None = None, key: str = "") -> None:
        self.apply_silently(outcome)
        for point in (outcome.knockout, *outcome.turning_points):
            if point and self.rules.presentation.headline(point).gravity >= GRAVE:
                self.falls += ((self.now, point),)


def danger_ahead(timeline: Timeline, *, knows_targets: bool) -> Danger | None:
    """A downfall that no dice can avert, or else one test that could put them out of play.

    Unless the reader `knows_targets`, every test is taken to be one that can be passed.
    """
    gauge = timeline.gauge
    # Where tiredness has only one step, reaching it is an everyday matter.
    if timeline.activity.asleep or timeline.is_out or gauge.high - gauge.low == 1:
        return None
    return _certain(timeline, knows_targets) or _on_a_failure(timeline)


def _certain(timeline: Timeline, knows_targets: bool) -> Danger | None:
    def best_dice(minute: int, test: Test) -> Roll:
        if test.rolled_by_bot:
            return highest_roll(test)
        return luckiest_dice(minute, test) if knows_targets else as_if_passed(minute, test)

    later = _Lookout.copy_of(timeline)
    later.run(timeline.now + DAY, best_dice)
    if not later.falls:
        return None
    danger = Danger(*later.falls[-1 if later.is_out else 0], is_certain=True)
    return danger if later.is_out or danger.minute <= timeline.now + NEAR else None


def _on_a_failure(timeline: Timeline) -> Danger | None:
    later = _Lookout.copy_of(timeline)
    test = later.next_test(timeline.now + DAY)
    if test is None or test.target is None:
        return None
    later.apply(later.take_up(test)(later.body, test, 0), "failed")
    return Danger(*later.falls[0], is_certain=False) if later.falls and later.is_out else None
