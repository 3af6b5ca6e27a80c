"""What sleep earns hour by hour, apart from a full rest: a rule file's `heals` and `nap`."""

from msgspec.structs import replace

from rules.engine.facts import Ruled
from rules.engine.ruleset import Outcome
from rules.gametime import HOUR
from rules.house.body import Sleeper, SleepSoFar
from rules.house.file_format import LONGEST_SLEEP, Rule
from rules.house.formula import Formula
from rules.house.rests import NO_REST
from rules.house.schedule import Schedule

# `slept` stops counting here, so that an upload can try a formula with every value of it.
MAX_SLEPT = LONGEST_SLEEP // HOUR


class PartialSleep:
    def __init__(self, rule: Rule, schedule: Schedule) -> None:
        self._heals, self._nap, self._schedule = rule.sleep.heals, rule.sleep.nap, schedule

    def slept_for(self, body: Sleeper, minutes: int) -> Sleeper:
        sleep = _sleep_of(body) or SleepSoFar(body.level)
        sleep = replace(sleep, minutes=sleep.minutes + minutes)
        if not body.level or self._schedule.is_out(body):
            # With no level to remove, the hour passes without an event, and its healing is lost.
            sleep = replace(sleep, healed=max(sleep.healed, _value(self._heals, body, sleep)))
        return _with_sleep(body, sleep)

    def until_healing(self, body: Sleeper) -> int | None:
        """Minutes until a sleeper's next whole hour. None if the rule has no `heals`."""
        sleep = _sleep_of(body)
        return HOUR - (sleep.minutes if sleep else 0) % HOUR if self._heals else None

    def healing_owed(self, body: Sleeper) -> int:
        sleep = _sleep_of(body)
        return max(0, _value(self._heals, body, sleep) - sleep.healed) if sleep else 0

    def healed(self, body: Sleeper) -> Outcome[Sleeper]:
        """Remove the levels that are owed."""
        sleep, owed = _sleep_of(body), self.healing_owed(body)
        assert sleep is not None
        level = body.level if self._schedule.is_out(body) else max(0, body.level - owed)
        after = _with_sleep(replace(body, level=level), replace(sleep, healed=sleep.healed + owed))
        if (body.rest or NO_REST).follows_a_rest and not body.awake:
            # `first` may use `level`, so the first test is worked out again for the new level.
            after = self._schedule.restarted(after)
        return Outcome(after, noteworthy=level < body.level)

    def woken(self, body: Sleeper) -> Outcome[Sleeper]:
        """A sleep ends. If it was short of a full rest, `nap` may put the next test off."""
        rest = body.rest or NO_REST
        if rest.sleep is None:
            return Outcome(body)
        # A full rest restarts `rest.asleep` but not `sleep.minutes`, so they differ after one.
        if rest.sleep.minutes > rest.asleep:
            return Outcome(_with_sleep(body, None))
        # Without a new whole hour, a minute's doze would earn the same nap all over again.
        if (rest.sleep.minutes - rest.this_sleep) // HOUR == rest.sleep.minutes // HOUR:
            return Outcome(body)
        respite = _value(self._nap, body, rest.sleep)
        outcome = Outcome(body, earned="short" if respite or rest.sleep.healed else None)
        if body.next_test is not None and body.next_test < body.awake + respite:
            outcome.body = replace(body, next_test=body.awake + respite)
            outcome.facts = (Ruled("napped", respite),)
        return outcome

    def earns_something(self, body: Sleeper, minutes: int) -> bool:
        """Whether a sleep of this length would heal, or count as a nap."""
        sleep = SleepSoFar(body.level, minutes)
        return bool(_value(self._heals, body, sleep) or _value(self._nap, body, sleep))


def _value(formula: Formula | None, body: Sleeper, sleep: SleepSoFar) -> int:
    """Less than an hour of sleep earns nothing."""
    slept = min(MAX_SLEPT, sleep.minutes // HOUR)
    if formula is None or not slept:
        return 0
    return formula.value_with("slept", slept, body.stats, sleep.level_before)


def _sleep_of(body: Sleeper) -> SleepSoFar | None:
    return body.rest.sleep if body.rest else None


def _with_sleep(body: Sleeper, sleep: SleepSoFar | None) -> Sleeper:
    return replace(body, rest=replace(body.rest or NO_REST, sleep=sleep))
