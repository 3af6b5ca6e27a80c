"""How a full rest builds up under a rule file, survives breaks, and removes levels.

The "awake clock" is the minutes awake since the last full rest, and tests fall due by it. A "break"
is time spent up and about in the middle of a rest. These keys of the file's `[sleep]` section
matter here:

`pause` is the total of breaks at which a rest is lost, and `pause_costs` is the time that each
break adds to the rest. `wait` is the time that must pass before a rest can remove levels again.
"""

from typing import NamedTuple

from msgspec.structs import replace

from rules.engine.ruleset import KeptRest, Outcome, Situation
from rules.house.body import MAX_BREAKS, MOST_EXTRA_SLEEP, RestSoFar, Sleeper
from rules.house.file_format import Rule
from rules.house.formula import Formula
from rules.house.schedule import TestSchedule

NO_REST = RestSoFar()


class RestLength(NamedTuple):
    """The minutes that a full rest takes in all, and how many of those must be spent asleep."""

    total: int
    asleep: int


def is_resting(situation: Situation) -> bool:
    """Whether time now counts towards a full rest: asleep, in `/rest` or on a watch rota."""
    return situation.posture != "awake" or situation.on_watch


class Rests:
    """Applies one rule file's rules for a full rest to a character."""

    def __init__(self, rule: Rule, schedule: TestSchedule) -> None:
        self._sleep, self._schedule = rule.sleep, schedule

    def length_needed(self, body: Sleeper) -> RestLength:
        """How long this character's full rest must be, with `pause_costs` for each break so far."""
        sleep, breaks = self._sleep, body.rest.breaks if body.rest else 0
        total = _value_or_zero(sleep.hours, body) + (
            breaks and breaks * _value_or_zero(sleep.pause_costs, body)
        )
        return RestLength(total, _value_or_zero(sleep.asleep, body) if sleep.asleep else total)

    def sleep_left(self, body: Sleeper) -> int:
        """Minutes of sleep that would complete the rest."""
        rest, (total, asleep) = body.rest or NO_REST, self.length_needed(body)
        return max(0, total - rest.minutes, asleep - rest.asleep)

    def pass_time_resting(self, body: Sleeper, situation: Situation, minutes: int) -> Sleeper:
        """Let time pass asleep, in `/rest` or on a watch rota, and add it to the rest.

        Time that is not spent asleep runs the awake clock, apart from the first hours on watch.
        """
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

    def pass_time_up(self, body: Sleeper, situation: Situation, minutes: int) -> Sleeper:
        """Let time pass up and about. A rest is lost once its breaks add up to `pause`."""
        counted = 0 if situation.suspended else minutes
        if body.rest is None:
            return replace(body, awake=body.awake + counted)
        body = self.get_up(body)
        rest = body.rest
        if rest and rest.time_up + minutes < _value_or_zero(self._sleep.pause, body):
            clock_ran = (rest.clock_ran or 0) + counted
            rest = replace(rest, time_up=rest.time_up + minutes, clock_ran=clock_ran)
        else:
            rest = None
        return replace(body, awake=body.awake + counted, rest=rest)

    def get_up(self, body: Sleeper) -> Sleeper:
        """Start a break in the rest, as `/wake` does, because the character is now up and about.

        A rest that has had no sleep in it is dropped instead, unless it still has levels to remove.
        """
        rest = body.rest
        if rest is None:
            return body
        is_kept = rest.asleep or rest.came_too_soon or body.is_on_break
        return self.start_break(body) if is_kept else replace(body, rest=None)

    def is_under_way(self, body: Sleeper) -> bool:
        """Whether the character has a rest in progress, which waking them would break.

        Sleeping on after a full rest is complete doesn't count as a new rest.
        """
        rest = body.rest or NO_REST
        if body.is_on_break or (rest.came_too_soon and body.level):
            return True
        return rest.minutes > 0 and not (rest.follows_a_rest and body.awake == 0)

    def start_break(self, body: Sleeper) -> Sleeper:
        """Start a break in the rest, or drop the rest if it can't survive one.

        The next test is postponed for as long as the break may last. So that a short doze can't put
        a test off for long, that is at most the time rested, less earlier breaks.
        """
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

    def end_break(self, body: Sleeper) -> Sleeper:
        """End any break, because the character is resting again.

        The time that the break added to the awake clock is taken off, but the clock never goes back
        past a test that has been taken. A test that the break postponed returns to its old time.
        """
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

    def interrupted_rest(self, body: Sleeper) -> KeptRest | None:
        """The rest that a character on a break can still go back to, or None if there is none."""
        rest = body.rest
        if not (rest and body.is_on_break and (left := self._break_left(body, rest)) > 0):
            return None
        return KeptRest(rest.minutes, left, _value_or_zero(self._sleep.pause_costs, body))

    def complete(self, body: Sleeper) -> Outcome[Sleeper]:
        """Finish a full rest.

        The awake clock restarts, and levels are removed if `wait` is over.
        """
        rest, too_soon = body.rest or NO_REST, body.wait > 0
        after = body if too_soon else self._remove_levels(body)
        following = RestSoFar(
            this_sleep=rest.this_sleep,
            follows_a_rest=True,
            came_too_soon=too_soon,
            sleep=rest.sleep if rest.this_sleep else None,
        )
        after = self._schedule.restart_clock(replace(after, rest=following))
        return Outcome(after, noteworthy=after.level < body.level, earned="full")

    def is_wait_over(self, body: Sleeper) -> bool:
        """Whether a full rest that was completed before `wait` ended can now remove its levels."""
        return body.rest is not None and body.rest.came_too_soon and not body.wait

    def recover_late(self, body: Sleeper) -> Outcome[Sleeper]:
        """Remove the levels for a full rest that was completed too soon, now `wait` is over."""
        rest = replace(body.rest or NO_REST, came_too_soon=False)
        after = replace(self._remove_levels(body), rest=rest)
        # The time of the first test may depend on the level, so it is worked out again.
        after = after if after.awake else self._schedule.restart_clock(after)
        return Outcome(after, noteworthy=after.level < body.level)

    def extra_sleep_for_wait(self, body: Sleeper, complete_in: int) -> int:
        """The extra minutes to sleep after a full rest, so that it lasts until `wait` is over.

        The rest will be complete in `complete_in` minutes. Returns 0 if the extra sleep would be
        too long, or if there is no level to remove.
        """
        late = body.wait - complete_in
        return late if 0 < late <= MOST_EXTRA_SLEEP and self._levels_to_remove(body) else 0

    def _levels_to_remove(self, body: Sleeper) -> int:
        if self._schedule.is_out(body):
            return 0
        return min(body.level, _value_or_zero(self._sleep.removes, body))

    def _remove_levels(self, body: Sleeper) -> Sleeper:
        """Remove the levels that a full rest removes, and start a new `wait`."""
        wait = _value_or_zero(self._sleep.wait, body)
        return replace(body, level=body.level - self._levels_to_remove(body), wait=wait)

    def _break_left(self, body: Sleeper, rest: RestSoFar) -> int:
        """Minutes of break left before the rest is lost.

        This is not stored, because `pause` may be a formula of the level, which can change.
        """
        return _value_or_zero(self._sleep.pause, body) - rest.time_up


def _value_or_zero(formula: Formula | None, body: Sleeper) -> int:
    """The result of an optional formula for this character, or 0 if the file leaves it out."""
    return formula.value(body.stats, body.level, 1) if formula else 0
