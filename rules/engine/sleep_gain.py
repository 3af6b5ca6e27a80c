"""Finds out whether a sleep or a rest will do a character any good, by playing it on a copy."""

from rules.engine import plan
from rules.engine.character import Activity, Dose, Effect
from rules.engine.dice import as_if_passed
from rules.engine.silent_timeline import SilentTimeline
from rules.engine.timeline import Timeline
from rules.engine.upcoming import end_of_activity
from rules.gametime import DAY

# The copies get this made-up effect, which stops the time awake from rising. No test then comes,
# so any difference between the copies is due to the sleep or the rest.
_TIME_AWAKE_HELD = Effect(Dose("held", None, suspends=True), None)


def earns_anything(before: Timeline, after: Timeline) -> bool:
    """Whether the sleep or rest that `after` has begun ends better than staying up would.

    `before` is the same character just before they lay down. At most a day of it is judged.
    """
    a_day_later = after.now + DAY
    until = min(a_day_later, end_of_activity(after) or a_day_later)

    lying_down = _copy_without_tests(after)
    if lying_down.activity.posture == "resting":
        plan.drop_everything(lying_down)

    staying_up = _copy_without_tests(before)
    plan.drop_everything(staying_up)
    staying_up.activity = Activity("awake", since=staying_up.now)

    return _tiredness_at(lying_down, until) != _tiredness_at(staying_up, until)


def _copy_without_tests(timeline: Timeline) -> Timeline:
    copy = SilentTimeline.copy_of(timeline)
    copy.effects, copy.called_tests = (_TIME_AWAKE_HELD,), ()
    return copy


def _tiredness_at(copy: Timeline, until: int) -> object:
    """Play the copy to `until` and end its sleep. The result is only for comparing with another."""
    copy.run(until, as_if_passed)
    plan.drop_everything(copy)
    if copy.activity.asleep:
        copy.get_up()
    # Some rules follow a sleep with a rest awake, and give the reward only at the end of that.
    copy.run(min(until + DAY, copy.activity.until or until), as_if_passed)
    return copy.gauge, copy.minutes_awake, copy.simulation.state_to_compare(copy.body)
