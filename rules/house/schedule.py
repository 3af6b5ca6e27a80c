"""When a rule file's tests fall due on the awake clock, and what passing over them does."""

from msgspec.structs import replace

from rules.house.body import MAX_N, Sleeper
from rules.house.file_format import Rule


class Schedule:
    def __init__(self, rule: Rule) -> None:
        test = rule.test
        self.first, self.failure = test.first.value, test.failure.value
        self._every = test.every.value if test.every else None
        self._has_dice, self._has_knockout = bool(test.dice), bool(rule.track.knockout)
        self._is_final = rule.track.final

    def is_out(self, body: Sleeper) -> bool:
        return self._is_final and body.level >= body.limit

    def is_spared(self, body: Sleeper) -> bool:
        """With no knockout to come, a test at the limit could change nothing."""
        return body.level >= body.limit and not self._has_knockout

    def restarted(self, body: Sleeper) -> Sleeper:
        first = self.first(body.stats, body.level, 1)
        return replace(body, awake=0, n=1, last_test=0, next_test=first)

    def after_test(self, body: Sleeper, gain: int) -> Sleeper:
        """One has fallen just now, and cost `gain` levels."""
        stats, limit, awake, n = body.stats, body.limit, body.awake, body.n
        level = body.level + gain if body.level + gain < limit else limit
        next_test = awake + self._every(stats, level, n) if self._every else None
        n = n + 1 if n < MAX_N else n
        return Sleeper(stats, limit, level, next_test, awake, n, awake, body.wait, body.stretch)

    def skipped_to(self, body: Sleeper, awake: int) -> Sleeper:
        """The clock moves on, past tests that change neither the level nor `n`."""
        due = body.next_test
        if due is None or due > awake:
            return replace(body, awake=awake)
        if not self._every:
            return replace(body, awake=awake, last_test=due, next_test=None)
        gap = self._every(body.stats, body.level, body.n)
        last = awake - (awake - due) % gap
        return replace(body, awake=awake, last_test=last, next_test=last + gap)

    def moved_on(self, body: Sleeper, awake: int, *, costs: bool = True) -> tuple[Sleeper, bool]:
        """Pass the tests with dice up to `awake`, fail the others, and say if any cost levels.

        Without `costs`, every test is passed, even at the limit.
        """
        fails, failed = costs and not self._has_dice, False
        while body.next_test is not None and body.next_test <= awake:
            if costs and self.is_spared(body):
                break
            gain = self.failure(body.stats, body.level, body.n) if fails else 0
            before, body = body, self.after_test(replace(body, awake=body.next_test), gain)
            failed |= gain > 0
            if (body.level, body.n) == (before.level, before.n):
                break
        return self.skipped_to(body, awake), failed

    def recounted(self, body: Sleeper, awake: int) -> Sleeper:
        """The tests counted afresh up to `awake`, with the level left alone."""
        return self.moved_on(self.restarted(body), awake, costs=False)[0]

    def first_test_moved(self, body: Sleeper) -> Sleeper:
        """For one who has had no test yet. If it is now overdue, it comes in the next minute."""
        return replace(body, next_test=max(body.awake + 1, self.first(body.stats, body.level, 1)))
