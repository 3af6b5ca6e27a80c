"""Works out when a rule file's tests fall due, and moves a character on from test to test.

Tests fall due by the "awake clock", which is the minutes awake since the last full rest. `n` is a
test's number since that rest. `first` and `every` are the file's keys for the time until the first
test, and the time between later ones.
"""

from msgspec.structs import replace

from rules.house.body import MAX_N, Sleeper
from rules.house.file_format import Rule


class TestSchedule:
    """When one rule file's tests fall due, and what failing them costs."""

    def __init__(self, rule: Rule) -> None:
        test = rule.test
        self.first, self._failure, self._by_margin = test.first.value, test.failure, test.by_margin
        self._every = test.every.value if test.every else None
        self._has_dice, self._has_knockout = bool(test.dice), bool(rule.track.knockout)
        self._is_final = rule.track.final

    def cost_of_failure(self, body: Sleeper, n: int, margin: int = 1) -> int:
        """The levels gained by failing test number `n`, with a roll that missed by `margin`."""
        if self._by_margin:
            return self._failure.value_with("margin", margin, body.stats, body.level, n)
        return self._failure.value(body.stats, body.level, n)

    def is_out(self, body: Sleeper) -> bool:
        """Whether the character is at the limit, under rules where that takes them out of play."""
        return self._is_final and body.level >= body.limit

    def skips_tests(self, body: Sleeper) -> bool:
        """Whether the character takes no more tests, because a failure could do nothing to them.

        That is so at the highest level, unless the rules force a sleep there.
        """
        return body.level >= body.limit and not self._has_knockout

    def is_roll_owed(self, body: Sleeper) -> bool:
        """Whether a test with dice has fallen due. An adjustment must not pass over that one."""
        is_due = body.next_test is not None and body.next_test <= body.awake
        return is_due and self._has_dice and not self.skips_tests(body)

    def restart_clock(self, body: Sleeper) -> Sleeper:
        """Set the awake clock back to 0, with the first test as the next one."""
        first = self.first(body.stats, body.level, 1)
        return replace(body, awake=0, n=1, last_test=0, next_test=first)

    def after_test(self, body: Sleeper, gain: int) -> Sleeper:
        """The body after it has taken the test that was due, and gained `gain` levels from it."""
        stats, limit, awake, n = body.stats, body.limit, body.awake, body.n
        level = body.level + gain if body.level + gain < limit else limit
        next_test = awake + self._every(stats, level, n) if self._every else None
        n = n + 1 if n < MAX_N else n
        # Forecasts call this for every result of every test, and `replace` would be slower.
        return Sleeper(stats, limit, level, next_test, awake, n, awake, body.wait, body.rest)

    def skip_to(self, body: Sleeper, awake: int) -> Sleeper:
        """Set the time awake to `awake` minutes, passing over the tests that would have come.

        Those tests cost nothing, and don't count towards the test number that formulas call `n`.
        """
        due = body.next_test
        if due is None or due > awake:
            return replace(body, awake=awake)
        if not self._every:
            return replace(body, awake=awake, last_test=due, next_test=None)
        gap = self._every(body.stats, body.level, body.n)
        last = awake - (awake - due) % gap
        return replace(body, awake=awake, last_test=last, next_test=last + gap)

    def advance_without_rolls(
        self, body: Sleeper, awake: int, *, costs: bool = True
    ) -> tuple[Sleeper, bool]:
        """Move the awake clock on to `awake`, taking each test on the way without rolling.

        Tests with dice count as passed, and tests without dice as failed. If `costs` is false, all
        count as passed, and they go on being counted at the highest level.

        Returns the new body, and whether any test cost a level.
        """
        fails, failed = costs and not self._has_dice, False
        while body.next_test is not None and body.next_test <= awake:
            if costs and self.skips_tests(body):
                break
            gain = self.cost_of_failure(body, body.n) if fails else 0
            before, body = body, self.after_test(replace(body, awake=body.next_test), gain)
            failed |= gain > 0
            # Every later test would change nothing either, so the rest can be skipped at once.
            if (body.level, body.n) == (before.level, before.n):
                break
        return self.skip_to(body, awake), failed

    def recount_tests(self, body: Sleeper, awake: int) -> Sleeper:
        """Set the awake clock to `awake`, and count its tests again from 0. The level is kept."""
        return self.advance_without_rolls(self.restart_clock(body), awake, costs=False)[0]

    def reschedule_first_test(self, body: Sleeper) -> Sleeper:
        """Work out again when the first test falls.

        If that is already past, it comes in a minute.
        """
        return replace(body, next_test=max(body.awake + 1, self.first(body.stats, body.level, 1)))
