"""What a sleep earns hour by hour, whether or not it becomes a full rest.

Two optional keys of a rule file decide that, and both are formulas of `slept`, the whole hours
slept so far. `heals` is the total of levels removed by then. `nap` is how far away the next test is
kept after a sleep that was shorter than a full rest.
"""

from msgspec.structs import replace

from rules.engine.facts import Ruled
from rules.engine.ruleset import Outcome
from rules.gametime import HOUR
from rules.house.body import Sleeper, SleepSoFar
from rules.house.file_format import LONGEST_SLEEP, Rule
from rules.house.formula import Formula
from rules.house.rests import NO_REST
from rules.house.schedule import TestSchedule

# `slept` stops counting here, so that a newly uploaded formula can be tried with every value of it.
MAX_SLEPT = LONGEST_SLEEP // HOUR


class PartialSleep:
    """Applies one rule file's `heals` and `nap` to a character."""

    def __init__(self, rule: Rule, schedule: TestSchedule) -> None:
        self._heals, self._nap, self._schedule = rule.sleep.heals, rule.sleep.nap, schedule

    def add_sleep(self, body: Sleeper, minutes: int) -> Sleeper:
        """Add minutes to the character's current sleep. Levels are removed later, by `heal`."""
        sleep = _sleep_of(body) or SleepSoFar(body.level)
        sleep = replace(sleep, minutes=sleep.minutes + minutes)
        if not body.level or self._schedule.is_out(body):
            # There is no level to remove, so this hour's healing is marked as used. Otherwise it
            # would be saved up, and would remove a level that is gained later in the same sleep.
            sleep = replace(
                sleep, healed=max(sleep.healed, _value_for_sleep(self._heals, body, sleep))
            )
        return _with_sleep(body, sleep)

    def minutes_until_healing(self, body: Sleeper) -> int | None:
        """Minutes until the sleep reaches its next whole hour. None if the file has no `heals`."""
        sleep = _sleep_of(body)
        return HOUR - (sleep.minutes if sleep else 0) % HOUR if self._heals else None

    def healing_owed(self, body: Sleeper) -> int:
        """How many levels this sleep has earned the removal of, and not yet removed."""
        sleep = _sleep_of(body)
        return max(0, _value_for_sleep(self._heals, body, sleep) - sleep.healed) if sleep else 0

    def heal(self, body: Sleeper) -> Outcome[Sleeper]:
        """Remove the levels that `healing_owed` gives."""
        sleep, owed = _sleep_of(body), self.healing_owed(body)
        assert sleep is not None
        level = body.level if self._schedule.is_out(body) else max(0, body.level - owed)
        after = _with_sleep(replace(body, level=level), replace(sleep, healed=sleep.healed + owed))
        if (body.rest or NO_REST).follows_a_rest and not body.awake:
            # The time of the first test may depend on the level, so it is worked out again.
            after = self._schedule.restart_clock(after)
        return Outcome(after, noteworthy=level < body.level)

    def end_sleep(self, body: Sleeper) -> Outcome[Sleeper]:
        """End a sleep. If it was shorter than a full rest, `nap` may postpone the next test."""
        rest = body.rest or NO_REST
        if rest.sleep is None:
            return Outcome(body)
        # This sleep included a full rest, so it is no nap. A full rest sets `rest.asleep` back to
        # 0, while `sleep.minutes` goes on counting.
        if rest.sleep.minutes > rest.asleep:
            return Outcome(_with_sleep(body, None))
        # The nap counts only if a new whole hour was reached since last falling asleep. Otherwise a
        # minute's doze would earn the same nap all over again.
        if (rest.sleep.minutes - rest.this_sleep) // HOUR == rest.sleep.minutes // HOUR:
            return Outcome(body)
        respite = _value_for_sleep(self._nap, body, rest.sleep)
        outcome = Outcome(body, earned="short" if respite or rest.sleep.healed else None)
        if body.next_test is not None and body.next_test < body.awake + respite:
            outcome.body = replace(body, next_test=body.awake + respite)
            outcome.facts = (Ruled("napped", respite),)
        return outcome

    def earns_something(self, body: Sleeper, minutes: int) -> bool:
        """Whether a sleep of this length would heal, or count as a nap."""
        sleep = SleepSoFar(body.level, minutes)
        return bool(
            _value_for_sleep(self._heals, body, sleep) or _value_for_sleep(self._nap, body, sleep)
        )


def _value_for_sleep(formula: Formula | None, body: Sleeper, sleep: SleepSoFar) -> int:
    """The result of `heals` or `nap` for this sleep. It is 0 for less than an hour."""
    slept = min(MAX_SLEPT, sleep.minutes // HOUR)
    if formula is None or not slept:
        return 0
    return formula.value_with("slept", slept, body.stats, sleep.level_before)


def _sleep_of(body: Sleeper) -> SleepSoFar | None:
    return body.rest.sleep if body.rest else None


def _with_sleep(body: Sleeper, sleep: SleepSoFar | None) -> Sleeper:
    return replace(body, rest=replace(body.rest or NO_REST, sleep=sleep))
