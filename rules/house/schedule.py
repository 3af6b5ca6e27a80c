"""When a rule file's tests fall due on the awake clock, and what passing over them does."""

from msgspec.structs import replace

from rules.house.body import MAX_N, Sleeper
from rules.house.file_format import Rule


class Schedule:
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
        return self._is_final and body.level >= body.limit

    def is_spared(self, body: Sleeper) -> bool:
        """Whether their tests are skipped: at the limit, only a knockout could still happen."""
        return body.level >= body.limit and not self._has_knockout

    def restarted(self, body: Sleeper) -> Sleeper:
        """With the awake clock and the count of tests back at their start."""
        first = self.first(body.stats, body.level, 1)
        return replace(body, awake=0, n=1, last_test=0, next_test=first)

    def after_test(self, body: Sleeper, gain: int) -> Sleeper:
        """A test has just been taken, and has cost `gain` levels."""
        stats, limit, awake, n = body.stats, body.limit, body.awake, body.n
        level = body.level + gain if body.level + gain < limit else limit
        next_test = awake + self._every(stats, level, n) if self._every else None
        n = n + 1 if n < MAX_N else n
        # Forecasts call this for every result of every test, and `replace` would be slower.
        return Sleeper(stats, limit, level, next_test, awake, n, awake, body.wait, body.rest)

    def skipped_to(self, body: Sleeper, awake: int) -> Sleeper:
        """Move the clock on to `awake`, past tests that change neither the level nor `n`."""
        due = body.next_test
        if due is None or due > awake:
            return replace(body, awake=awake)
        if not self._every:
            return replace(body, awake=awake, last_test=due, next_test=None)
        gap = self._every(body.stats, body.level, body.n)
        last = awake - (awake - due) % gap
        return replace(body, awake=awake, last_test=last, next_test=last + gap)

    def moved_on(self, body: Sleeper, awake: int, *, costs: bool = True) -> tuple[Sleeper, bool]:
        """Move the clock on to `awake` with no rolls. Also says whether that cost any levels.

        Tests with dice count as passed, and those without as failed. If `costs` is false, all
        count as passed, even at the limit.
        """
        fails, failed = costs and not self._has_dice, False
        while body.next_test is not None and body.next_test <= awake:
            if costs and self.is_spared(body):
                break
            gain = self.cost_of_failure(body, body.n) if fails else 0
            before, body = body, self.after_test(replace(body, awake=body.next_test), gain)
            failed |= gain > 0
            if (body.level, body.n) == (before.level, before.n):
                break
        return self.skipped_to(body, awake), failed

    def recounted(self, body: Sleeper, awake: int) -> Sleeper:
        """Count the tests again from 0 hours up to `awake`, and leave the level alone."""
        return self.moved_on(self.restarted(body), awake, costs=False)[0]

    def first_test_moved(self, body: Sleeper) -> Sleeper:
        """Work out `first` again, before any test. If it is overdue, it comes in a minute."""
        return replace(body, next_test=max(body.awake + 1, self.first(body.stats, body.level, 1)))
