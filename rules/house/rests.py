"""A full rest under a rule file: how it builds up, survives breaks, and pays."""

from typing import NamedTuple

from msgspec.structs import replace

from rules.engine.ruleset import KeptRest, Outcome, Situation
from rules.house.body import LONGEST_LIE_IN, MAX_BREAKS, RestSoFar, Sleeper
from rules.house.file_format import Rule
from rules.house.formula import Formula
from rules.house.schedule import Schedule

NO_REST = RestSoFar()


class RestLength(NamedTuple):
    """The minutes that a full rest takes."""

    total: int
    asleep: int


def is_resting(situation: Situation) -> bool:
    """Sleep, `/rest` and a rota all count towards a full rest."""
    return situation.posture != "awake" or situation.on_watch


class Rests:
    """A rest "pays" when it restarts the awake clock and removes levels."""

    def __init__(self, rule: Rule, schedule: Schedule) -> None:
        self._sleep, self._schedule = rule.sleep, schedule

    def needs(self, body: Sleeper) -> RestLength:
        """Each break so far has added `pause_costs` to the total."""
        sleep, breaks = self._sleep, body.rest.breaks if body.rest else 0
        total = _value(sleep.hours, body) + (breaks and breaks * _value(sleep.pause_costs, body))
        return RestLength(total, _value(sleep.asleep, body) if sleep.asleep else total)

    def sleep_left(self, body: Sleeper) -> int:
        """Minutes of sleep that would complete the rest."""
        rest, (total, asleep) = body.rest or NO_REST, self.needs(body)
        return max(0, total - rest.minutes, asleep - rest.asleep)

    def rested_for(self, body: Sleeper, situation: Situation, minutes: int) -> Sleeper:
        """Time passes asleep, in `/rest` or on a rota."""
        rest, counted = body.rest or NO_REST, 0
        total = rest.minutes + minutes
        if situation.posture == "asleep":
            asleep, this_sleep = rest.asleep + minutes, rest.this_sleep + minutes
            rest = replace(rest, minutes=total, asleep=asleep, this_sleep=this_sleep)
        else:
            free = min(minutes, rest.free_watch_left) if situation.on_watch else 0
            counted = 0 if situation.suspended else minutes - free
            rest = replace(
                rest, minutes=total, free_watch_left=rest.free_watch_left - free, this_sleep=0
            )
        return replace(body, awake=body.awake + counted, rest=rest)

    def up_for(self, body: Sleeper, situation: Situation, minutes: int) -> Sleeper:
        """Time passes up and about, which uses up what is left of a break."""
        counted = 0 if situation.suspended else minutes
        if body.rest is None:
            return replace(body, awake=body.awake + counted)
        body = self.got_up(body)
        rest = body.rest
        if rest and rest.time_up + minutes < _value(self._sleep.pause, body):
            clock_ran = (rest.clock_ran or 0) + counted
            rest = replace(rest, time_up=rest.time_up + minutes, clock_ran=clock_ran)
        else:
            rest = None
        return replace(body, awake=body.awake + counted, rest=rest)

    def got_up(self, body: Sleeper) -> Sleeper:
        """Time is about to pass with them up. That starts a break, just as `/wake` does."""
        rest = body.rest
        if rest is None:
            return body
        is_kept = rest.asleep or rest.came_too_soon or body.is_on_break
        return self.broken(body) if is_kept else replace(body, rest=None)

    def is_under_way(self, body: Sleeper) -> bool:
        """Whether waking them would break a rest. Lying in after a full rest isn't a new one."""
        rest = body.rest or NO_REST
        if body.is_on_break or (rest.came_too_soon and body.level):
            return True
        return rest.minutes > 0 and not (rest.follows_a_rest and body.awake == 0)

    def broken(self, body: Sleeper) -> Sleeper:
        """Start a break in the rest, unless one is under way, and hold the next test off."""
        rest, next_test = body.rest, body.next_test
        if rest is None or not self.is_under_way(body) or self._break_left(body, rest) <= 0:
            return replace(body, rest=None)
        if body.is_on_break:
            return body
        hold = min(self._break_left(body, rest), rest.minutes - rest.time_up)
        breaks = min(MAX_BREAKS, rest.breaks + 1)
        rest = replace(rest, breaks=breaks, clock_ran=0, test_was_at=next_test)
        next_test = next_test and max(next_test, body.awake + hold)
        return replace(body, rest=rest, next_test=next_test)

    def resumed(self, body: Sleeper) -> Sleeper:
        """End a break. The awake clock goes back, but not past a test that has been taken."""
        rest = body.rest
        if rest is None or rest.clock_ran is None:
            return body
        if self._break_left(body, rest) <= 0:
            return replace(body, rest=None)
        awake, next_test = max(body.last_test, body.awake - rest.clock_ran), body.next_test
        if next_test and rest.test_was_at and rest.test_was_at > awake:
            next_test = min(next_test, rest.test_was_at)
        rest = replace(rest, clock_ran=None, test_was_at=None)
        return replace(body, awake=awake, next_test=next_test, rest=rest)

    def kept(self, body: Sleeper) -> KeptRest | None:
        rest = body.rest
        if not (rest and body.is_on_break and (left := self._break_left(body, rest)) > 0):
            return None
        return KeptRest(rest.minutes, left, _value(self._sleep.pause_costs, body))

    def completed(self, body: Sleeper) -> Outcome[Sleeper]:
        """The rest is long enough. The clock restarts, and levels go unless it came too soon."""
        rest, too_soon = body.rest or NO_REST, body.wait > 0
        after = body if too_soon else self._recovered(body)
        following = RestSoFar(
            this_sleep=rest.this_sleep,
            follows_a_rest=True,
            came_too_soon=too_soon,
            sleep=rest.sleep if rest.this_sleep else None,
        )
        after = self._schedule.restarted(replace(after, rest=following))
        return Outcome(after, noteworthy=after.level < body.level, earned="full")

    def is_wait_over(self, body: Sleeper) -> bool:
        """Whether a rest that came too soon can pay now."""
        return body.rest is not None and body.rest.came_too_soon and not body.wait

    def paid_late(self, body: Sleeper) -> Outcome[Sleeper]:
        """The wait is over, so the rest that came too soon removes its levels."""
        rest = replace(body.rest or NO_REST, came_too_soon=False)
        after = replace(self._recovered(body), rest=rest)
        # `first` may use `level`, so the first test is worked out again for the new level.
        after = after if after.awake else self._schedule.restarted(after)
        return Outcome(after, noteworthy=after.level < body.level)

    def lie_in(self, body: Sleeper, complete_in: int) -> int:
        """Minutes to sleep on, after a rest is complete, so that it lasts until the wait ends."""
        late = body.wait - complete_in
        return late if 0 < late <= LONGEST_LIE_IN and self._removes(body) else 0

    def _removes(self, body: Sleeper) -> int:
        if self._schedule.is_out(body):
            return 0
        return min(body.level, _value(self._sleep.removes, body))

    def _recovered(self, body: Sleeper) -> Sleeper:
        wait = _value(self._sleep.wait, body)
        return replace(body, level=body.level - self._removes(body), wait=wait)

    def _break_left(self, body: Sleeper, rest: RestSoFar) -> int:
        """Minutes of `pause` left. It isn't stored, since `pause` may change with the level."""
        return _value(self._sleep.pause, body) - rest.time_up


def _value(formula: Formula | None, body: Sleeper) -> int:
    return formula.value(body.stats, body.level, 1) if formula else 0
