"""What time, dice and sleep do to a character under a rule file.

A "level" is a level of tiredness, and the "limit" is the highest one. Names such as `wait`,
`heals`, `nap` and `asleep` are keys of the file's `[sleep]` section.
"""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from rules.engine.character import Activity
from rules.engine.dice import Test
from rules.engine.facts import Quality, Ruled
from rules.engine.ruleset import CatnapPattern, KeptRest, Outcome, Simulation, Situation, Upcoming
from rules.gametime import HOUR
from rules.house.body import Sleeper
from rules.house.file_format import Rule
from rules.house.partial_sleep import PartialSleep
from rules.house.rests import NO_REST, Rests, is_resting
from rules.house.schedule import TestSchedule
from rules.house.targets import TestBuilder, judge, margin_of

# These three fall due like tests, but have no dice. The first is a rest becoming long enough.
FULL_REST = Test("rest", "A full rest")
# A full rest that was completed before `wait` ended now removes its levels.
LATE_RECOVERY = Test("recovery", "The rest now counts")
# Another hour of sleep removes levels, under a file with `heals`.
HEALING = Test("healing", "Sleep")
# Reaching the limit is stored as a fact with the file's own words for it, such as "nods off". This
# prefix keeps those words from being mistaken for a built-in fact, such as "rested".
AT_LIMIT = "limit: "


class HouseSimulation(Simulation[Sleeper]):
    """The `Simulation` of a rule file. That protocol gives the contract of each public method."""

    judge = staticmethod(judge)

    def __init__(self, rule: Rule) -> None:
        self._rule, self._test, self._sleep = rule, rule.test, rule.sleep
        self._schedule, self._tests = TestSchedule(rule), TestBuilder(rule.test)
        self._rests = Rests(rule, self._schedule)
        self._partial = PartialSleep(rule, self._schedule)
        self._has_partial_sleep = bool(rule.sleep.heals or rule.sleep.nap)
        self._limit_reached = (Ruled(AT_LIMIT + rule.track.at_limit),)
        self.takes_dc = bool(rule.test.at_least)

    def quiet_for(self, body: Sleeper, situation: Situation) -> int | None:
        is_clock_stopped = situation.suspended or situation.posture == "asleep"
        quiet = None if is_clock_stopped else self._until_test(body, situation)
        if is_resting(situation):
            rested, recovery = self._until_rested(body, situation), self._until_late_recovery(body)
            for minutes in (rested, recovery, self._until_healing(body, situation)):
                if minutes is not None and (quiet is None or minutes < quiet):
                    quiet = minutes
        return quiet if quiet is None or quiet > 0 else 1

    def elapse(self, body: Sleeper, situation: Situation, minutes: int) -> Outcome[Sleeper]:
        if is_resting(situation):
            body = self._rests.pass_time_resting(self._rests.end_break(body), situation, minutes)
            if self._has_partial_sleep and situation.posture == "asleep":
                body = self._partial.add_sleep(body, minutes)
        else:
            body = self._rests.pass_time_up(body, situation, minutes)
        if body.wait:
            body = replace(body, wait=max(0, body.wait - minutes))
        if self._schedule.skips_tests(body):
            body = self._schedule.skip_to(body, body.awake)
        return Outcome(body)

    def due(self, body: Sleeper, situation: Situation) -> Test | None:
        is_time = body.next_test is not None and body.next_test <= body.awake
        if is_time and situation.posture != "asleep" and not self._schedule.skips_tests(body):
            return self._tests.test_for(body, situation, body.n)
        if body.rest and is_resting(situation):
            if situation.posture == "asleep" and self._partial.healing_owed(body):
                return HEALING
            if not self._rests.sleep_left(body):
                return FULL_REST
            if self._rests.is_wait_over(body):
                return LATE_RECOVERY
        return None

    def upcoming(self, body: Sleeper, situation: Situation) -> Sequence[Upcoming]:
        test, rested = self._until_test(body, situation), self._until_rested(body, situation)
        if test is None or (rested is not None and rested < test):
            return ()
        return (Upcoming(test, self._tests.test_for(body, situation, body.n)),)

    def resolve(self, body: Sleeper, test: Test, result: int) -> Outcome[Sleeper]:
        if test is FULL_REST:
            return self._rests.complete(body)
        if test is LATE_RECOVERY:
            return self._rests.recover_late(body)
        if test is HEALING:
            return self._partial.heal(body)
        gain = 0 if result > 0 else self._schedule.cost_of_failure(body, body.n, margin_of(result))
        after = self._schedule.after_test(body, gain)
        if not gain:
            return Outcome(after)
        outcome = self._outcome_of_rise(body, after)
        outcome.alert = not test.dice
        return outcome

    def called_test(
        self, body: Sleeper, situation: Situation, dc: int | None = None
    ) -> Test | None:
        if not self._test.dice:
            return None
        if self._schedule.skips_tests(body):
            return self._tests.without_dice
        return self._tests.test_for(body, situation, 1, dc)

    def resolve_called_test(self, body: Sleeper, test: Test, result: int) -> Outcome[Sleeper]:
        if result > 0:
            return Outcome(body)
        if self._schedule.skips_tests(body):
            return Outcome(body, (Ruled("spared"),), noteworthy=True)
        gain = self._schedule.cost_of_failure(body, 1, margin_of(result)) if self._test.dice else 0
        return self.crash(body, gain)

    def knockout_due(self, body: Sleeper) -> Ruled | None:
        track = self._rule.track
        if track.knockout and body.level >= body.limit:
            return Ruled(AT_LIMIT + track.at_limit, track.knockout.value(body.stats, body.level, 1))
        return None

    def end_sleep_or_rest(self, body: Sleeper, activity: Activity, now: int) -> Outcome[Sleeper]:
        outcome = self._complete_rest_if_due(body) if activity.asleep else Outcome(body)
        facts, earned = self._report_end_of_rest(outcome.body, activity, now), outcome.earned
        woken = self._partial.end_sleep(outcome.body)
        body, rest = woken.body, woken.body.rest or NO_REST
        if rest.this_sleep:
            body = replace(body, rest=replace(rest, this_sleep=0))
        return Outcome(body, facts + woken.facts, earned=earned or woken.earned)

    def rest_needed_after_sleep(self, body: Sleeper, slept: int) -> int:
        rest = body.rest or NO_REST
        # After a break, the sleep from before it counts too. Otherwise only this sleep does.
        counted = rest.asleep if rest.breaks else slept
        has_slept_enough = counted >= self._rests.length_needed(body).asleep
        # Completing a full rest sets `rest.asleep` back to 0.
        is_rest_complete = counted > rest.asleep
        return self._rests.sleep_left(body) if has_slept_enough and not is_rest_complete else 0

    def extra_sleep_needed(self, body: Sleeper) -> int:
        return (
            self._rests.extra_sleep_for_wait(body, 0) if (body.rest or NO_REST).came_too_soon else 0
        )

    def break_rest(self, body: Sleeper) -> Sleeper:
        return self._rests.start_break(body)

    def kept_rest(self, body: Sleeper) -> KeptRest | None:
        return self._rests.interrupted_rest(body)

    def resume_rest(self, body: Sleeper) -> Sleeper:
        return self._rests.end_break(body)

    def after_downtime(self, body: Sleeper) -> Sleeper:
        rest = body.rest and replace(body.rest, came_too_soon=False)
        return replace(body, wait=0, rest=rest)

    def adjust(
        self, body: Sleeper, changes: Mapping[str, int], *, innate: bool
    ) -> Outcome[Sleeper]:
        change = changes.get("fatigue", 0)
        awake = max(0, body.awake + changes.get("awake", 0))
        # Setting the awake clock back past a test means that the test must be taken again.
        if awake < body.last_test:
            after, failed = self._schedule.recount_tests(body, awake), False
        elif self._schedule.is_roll_owed(body):
            after, failed = replace(body, awake=awake), False
        else:
            after, failed = self._schedule.advance_without_rolls(body, awake)
        # The level that a character joins with already includes what their hours awake have cost,
        # so the two are not added together.
        level = max(after.level, change) if innate else after.level + change
        after = replace(after, level=max(0, min(level, body.limit)))
        if innate:
            after = self._schedule.recount_tests(after, awake)
        return self._outcome_of_rise(body, after) if failed or change > 0 else Outcome(after)

    def crash(self, body: Sleeper, amount: int) -> Outcome[Sleeper]:
        after = replace(body, level=min(body.level + amount, body.limit))
        return self._outcome_of_rise(body, after) if amount else Outcome(body)

    def sleep_needed(self, body: Sleeper, slept: int = 0) -> int:
        rest, whole = body.rest or NO_REST, self._minutes_of_whole_sleep(body)
        if extra_sleep := self.extra_sleep_needed(body):
            whole = rest.this_sleep + extra_sleep
        elif whole > rest.this_sleep:
            whole += self._rests.extra_sleep_for_wait(body, whole - rest.this_sleep)
        return max(0, whole - slept)

    def sleep_quality(self, body: Sleeper, minutes: int) -> Quality:
        # After sleeping for the file's `asleep`, a character rests awake until the rest is
        # complete. So a sleep of that length counts as a full one.
        enough = min(
            self._minutes_of_whole_sleep(body), max(1, self._rests.length_needed(body).asleep)
        )
        if minutes >= enough:
            return "full"
        return "short" if self._partial.earns_something(body, minutes) else "nap"

    def state_to_compare(self, body: Sleeper) -> object:
        # A break in a rest also postpones the next test, but is no benefit of sleep. So the time of
        # the next test is compared only under a file with `nap`.
        return body.level, body.n, body.next_test if self._sleep.nap else None

    def catnap_pattern(self, body: Sleeper) -> CatnapPattern:
        # Bedtime is the last whole hour before the first test, or else the last minute before it.
        last_minute = self._schedule.first(body.stats, body.level, 1) - 1
        last_whole_hour = last_minute // HOUR * HOUR
        return CatnapPattern(last_whole_hour or last_minute, asleep=None)

    def minutes_towards_catnap(self, body: Sleeper) -> int:
        return body.awake

    def is_down(self, body: Sleeper, activity: Activity) -> bool:
        return body.level >= body.limit

    def is_out(self, body: Sleeper) -> bool:
        return self._schedule.is_out(body)

    def measures(self, body: Sleeper) -> Mapping[str, int]:
        # With a limit of 1, a forecast of the level would only repeat the chance of the downfall.
        track = self._rule.track
        return {} if track.limit.fixed == 1 else {track.name: body.level}

    def shortest_gap_between_rolls(self, body: Sleeper) -> int | None:
        first, every, rest = self._test.first, self._test.every, self._sleep.hours
        if not self._test.dice:
            return None
        after_a_rest = rest.lowest_value(body) + first.lowest_value(body)
        return min(after_a_rest, every.lowest_value(body)) if every else after_a_rest

    def _outcome_of_rise(self, before: Sleeper, after: Sleeper) -> Outcome[Sleeper]:
        """The outcome of gaining levels, with a forced sleep or a turning point at the limit.

        A character who was at the limit already is forced to sleep again.
        """
        if after.level < after.limit:
            return Outcome(after)
        if knockout := self.knockout_due(after):
            return Outcome(after, knockout=knockout)
        is_newly_at_limit = before.level < before.limit
        return Outcome(after, turning_points=self._limit_reached if is_newly_at_limit else ())

    def _report_end_of_rest(self, body: Sleeper, activity: Activity, now: int) -> tuple[Ruled, ...]:
        """The fact to report as a sleep or rest ends: it was full, too soon or too short."""
        rest = body.rest or NO_REST
        if rest.came_too_soon and body.level and body.wait:
            return (Ruled("too soon", body.wait),)
        # `rest.minutes` restarts when a full rest is complete. So if it is less than the time spent
        # lying down, a full rest was completed in that time.
        if rest.minutes < now - activity.since:
            return (Ruled("rested", body.wait if body.level else 0),)
        if activity.asleep and self._rests.is_under_way(body):
            return (Ruled("not rested", self._rests.sleep_left(body)),)
        return ()

    def _complete_rest_if_due(self, body: Sleeper) -> Outcome[Sleeper]:
        """Complete a rest that is long enough already, as the character wakes.

        Normally `due` does this as time passes. But editing a stat can make a rest long enough
        while the clock stands still.
        """
        if not self._rests.sleep_left(body):
            return self._rests.complete(body)
        return self._rests.recover_late(body) if self._rests.is_wait_over(body) else Outcome(body)

    def _minutes_of_whole_sleep(self, body: Sleeper) -> int:
        """Minutes from falling asleep until the rest is complete.

        That moment may be past already.
        """
        rest = body.rest or NO_REST
        needed = self._rests.length_needed(body)
        is_complete = rest.this_sleep > rest.asleep
        whole = rest.this_sleep + (-rest.asleep if is_complete else self._rests.sleep_left(body))
        return min(whole, max(needed.total, needed.asleep))

    def _until_rested(self, body: Sleeper, situation: Situation) -> int | None:
        """Minutes until the full rest is complete, or None if carrying on like this won't do it."""
        if not is_resting(situation):
            return None
        slept = (body.rest or NO_REST).asleep
        can_complete = (
            situation.posture == "asleep" or slept >= self._rests.length_needed(body).asleep
        )
        return self._rests.sleep_left(body) if can_complete else None

    def _until_healing(self, body: Sleeper, situation: Situation) -> int | None:
        return self._partial.minutes_until_healing(body) if situation.posture == "asleep" else None

    def _until_late_recovery(self, body: Sleeper) -> int | None:
        return body.wait if body.rest and body.rest.came_too_soon else None

    def _until_test(self, body: Sleeper, situation: Situation) -> int | None:
        """Minutes until the next test if the character stays awake, or None if none is coming."""
        if body.next_test is None or self._schedule.skips_tests(body):
            return None
        if body.rest and not is_resting(situation):
            return (self._rests.get_up(body).next_test or 0) - body.awake
        left = body.next_test - body.awake
        if situation.on_watch and left > 0:
            return left + (body.rest or NO_REST).free_watch_left
        return left
