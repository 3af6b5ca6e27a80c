"""What time, dice and sleep do to a character under a rule file."""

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
from rules.house.schedule import Schedule
from rules.house.targets import Targets, judge, margin_of

FULL_REST = Test("rest", "A full rest")
# A full rest that came too soon pays, now that the wait is over.
LATE_RECOVERY = Test("recovery", "The rest now counts")
HEALING = Test("healing", "Sleep")
# This is stored before the file's `at_limit` words, so that words such as "rested" can't be
# mistaken for one of our own facts.
AT_LIMIT = "limit: "


class HouseSimulation(Simulation[Sleeper]):
    judge = staticmethod(judge)

    def __init__(self, rule: Rule) -> None:
        self._rule, self._test, self._sleep = rule, rule.test, rule.sleep
        self._schedule, self._targets = Schedule(rule), Targets(rule.test)
        self._rests = Rests(rule, self._schedule)
        self._partial = PartialSleep(rule, self._schedule)
        self._counts_hours = bool(rule.sleep.heals or rule.sleep.nap)
        self._limit_reached = (Ruled(AT_LIMIT + rule.track.at_limit),)
        self.takes_dc = bool(rule.test.at_least)

    def quiet_for(self, body: Sleeper, situation: Situation) -> int | None:
        is_still = situation.suspended or situation.posture == "asleep"
        quiet = None if is_still else self._until_test(body, situation)
        if is_resting(situation):
            rested, recovery = self._until_rested(body, situation), self._until_late_recovery(body)
            for minutes in (rested, recovery, self._until_healing(body, situation)):
                if minutes is not None and (quiet is None or minutes < quiet):
                    quiet = minutes
        return quiet if quiet is None or quiet > 0 else 1

    def elapse(self, body: Sleeper, situation: Situation, minutes: int) -> Outcome[Sleeper]:
        if is_resting(situation):
            body = self._rests.rested_for(self._rests.resumed(body), situation, minutes)
            if self._counts_hours and situation.posture == "asleep":
                body = self._partial.slept_for(body, minutes)
        else:
            body = self._rests.up_for(body, situation, minutes)
        if body.wait:
            body = replace(body, wait=max(0, body.wait - minutes))
        if self._schedule.is_spared(body):
            body = self._schedule.skipped_to(body, body.awake)
        return Outcome(body)

    def due(self, body: Sleeper, situation: Situation) -> Test | None:
        is_time = body.next_test is not None and body.next_test <= body.awake
        if is_time and situation.posture != "asleep" and not self._schedule.is_spared(body):
            return self._targets.test_for(body, situation, body.n)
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
        return (Upcoming(test, self._targets.test_for(body, situation, body.n)),)

    def resolve(self, body: Sleeper, test: Test, result: int) -> Outcome[Sleeper]:
        if test is FULL_REST:
            return self._rests.completed(body)
        if test is LATE_RECOVERY:
            return self._rests.paid_late(body)
        if test is HEALING:
            return self._partial.healed(body)
        gain = 0 if result > 0 else self._schedule.cost_of_failure(body, body.n, margin_of(result))
        after = self._schedule.after_test(body, gain)
        if not gain:
            return Outcome(after)
        outcome = self._risen(body, after)
        outcome.alert = not test.dice
        return outcome

    def called_test(
        self, body: Sleeper, situation: Situation, dc: int | None = None
    ) -> Test | None:
        if not self._test.dice:
            return None
        if self._schedule.is_spared(body):
            return self._targets.without_dice
        return self._targets.test_for(body, situation, 1, dc)

    def resolve_called_test(self, body: Sleeper, test: Test, result: int) -> Outcome[Sleeper]:
        if result > 0:
            return Outcome(body)
        if self._schedule.is_spared(body):
            return Outcome(body, (Ruled("spared"),), noteworthy=True)
        gain = self._schedule.cost_of_failure(body, 1, margin_of(result)) if self._test.dice else 0
        return self.crash(body, gain)

    def knockout_due(self, body: Sleeper) -> Ruled | None:
        track = self._rule.track
        if track.knockout and body.level >= body.limit:
            return Ruled(AT_LIMIT + track.at_limit, track.knockout.value(body.stats, body.level, 1))
        return None

    def end_sleep_or_rest(self, body: Sleeper, activity: Activity, now: int) -> Outcome[Sleeper]:
        outcome = self._pay_owed(body) if activity.asleep else Outcome(body)
        facts, earned = self._what_it_came_to(outcome.body, activity, now), outcome.earned
        woken = self._partial.woken(outcome.body)
        body, rest = woken.body, woken.body.rest or NO_REST
        if rest.this_sleep:
            body = replace(body, rest=replace(rest, this_sleep=0))
        return Outcome(body, facts + woken.facts, earned=earned or woken.earned)

    def rest_needed_after_sleep(self, body: Sleeper, slept: int) -> int:
        rest, (_, asleep) = body.rest or NO_REST, self._rests.needs(body)
        counted = rest.asleep if rest.breaks else slept
        return self._rests.sleep_left(body) if asleep <= counted <= rest.asleep else 0

    def lie_in_needed(self, body: Sleeper) -> int:
        return self._rests.lie_in(body, 0) if (body.rest or NO_REST).came_too_soon else 0

    def break_rest(self, body: Sleeper) -> Sleeper:
        return self._rests.broken(body)

    def kept_rest(self, body: Sleeper) -> KeptRest | None:
        return self._rests.kept(body)

    def resume_rest(self, body: Sleeper) -> Sleeper:
        return self._rests.resumed(body)

    def after_downtime(self, body: Sleeper) -> Sleeper:
        rest = body.rest and replace(body.rest, came_too_soon=False)
        return replace(body, wait=0, rest=rest)

    def adjust(
        self, body: Sleeper, changes: Mapping[str, int], *, innate: bool
    ) -> Outcome[Sleeper]:
        change = changes.get("fatigue", 0)
        awake = max(0, body.awake + changes.get("awake", 0))
        if awake < body.last_test:
            after, failed = self._schedule.recounted(body, awake), False
        else:
            after, failed = self._schedule.moved_on(body, awake)
        # A sheet's level already includes what its hours awake have cost.
        level = max(after.level, change) if innate else after.level + change
        after = replace(after, level=max(0, min(level, body.limit)))
        if innate:
            after = self._schedule.recounted(after, awake)
        return self._risen(body, after) if failed or change > 0 else Outcome(after)

    def crash(self, body: Sleeper, amount: int) -> Outcome[Sleeper]:
        after = replace(body, level=min(body.level + amount, body.limit))
        return self._risen(body, after) if amount else Outcome(body)

    def sleep_needed(self, body: Sleeper, slept: int = 0) -> int:
        rest, whole = body.rest or NO_REST, self._whole_sleep(body)
        if lie_in := self.lie_in_needed(body):
            whole = rest.this_sleep + lie_in
        elif whole > rest.this_sleep:
            whole += self._rests.lie_in(body, whole - rest.this_sleep)
        return max(0, whole - slept)

    def sleep_quality(self, body: Sleeper, minutes: int) -> Quality:
        # A sleep that meets `asleep` goes on as rest until it pays, so it counts as a full one.
        enough = min(self._whole_sleep(body), max(1, self._rests.needs(body).asleep))
        if minutes >= enough:
            return "full"
        return "short" if self._partial.earns_something(body, minutes) else "nap"

    def state_to_compare(self, body: Sleeper) -> object:
        # A break also puts the next test off, but only a `nap` earns that.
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
        # With a limit of 1, the level would only repeat the chance of reaching it.
        track = self._rule.track
        return {} if track.limit.fixed == 1 else {track.name: body.level}

    def shortest_gap_between_rolls(self, body: Sleeper) -> int | None:
        first, every, rest = self._test.first, self._test.every, self._sleep.hours
        if not self._test.dice:
            return None
        after_a_rest = rest.least(body) + first.least(body)
        return min(after_a_rest, every.least(body)) if every else after_a_rest

    def _risen(self, before: Sleeper, after: Sleeper) -> Outcome[Sleeper]:
        """The outcome of gaining levels, even for one who was at the limit already."""
        if after.level < after.limit:
            return Outcome(after)
        if knockout := self.knockout_due(after):
            return Outcome(after, knockout=knockout)
        is_news = before.level < before.limit
        return Outcome(after, turning_points=self._limit_reached if is_news else ())

    def _what_it_came_to(self, body: Sleeper, activity: Activity, now: int) -> tuple[Ruled, ...]:
        """Whether the sleep or rest that is ending was a full one."""
        rest = body.rest or NO_REST
        if rest.came_too_soon and body.level and body.wait:
            return (Ruled("too soon", body.wait),)
        # The count starts again when a rest pays, and so is shorter than the time spent.
        if rest.minutes < now - activity.since:
            return (Ruled("rested", body.wait if body.level else 0),)
        if activity.asleep and self._rests.is_under_way(body):
            return (Ruled("not rested", self._rests.sleep_left(body)),)
        return ()

    def _pay_owed(self, body: Sleeper) -> Outcome[Sleeper]:
        """An edit can make a sleep long enough. It then pays on waking, even if no time passes."""
        if not self._rests.sleep_left(body):
            return self._rests.completed(body)
        return self._rests.paid_late(body) if self._rests.is_wait_over(body) else Outcome(body)

    def _whole_sleep(self, body: Sleeper) -> int:
        """Minutes from falling asleep until the rest is complete, which may be in the past."""
        rest = body.rest or NO_REST
        has_paid = rest.this_sleep > rest.asleep
        whole = rest.this_sleep + (-rest.asleep if has_paid else self._rests.sleep_left(body))
        return min(whole, max(self._rests.needs(body)))

    def _until_rested(self, body: Sleeper, situation: Situation) -> int | None:
        if not is_resting(situation):
            return None
        slept = (body.rest or NO_REST).asleep
        can_pay = situation.posture == "asleep" or slept >= self._rests.needs(body).asleep
        return self._rests.sleep_left(body) if can_pay else None

    def _until_healing(self, body: Sleeper, situation: Situation) -> int | None:
        return self._partial.until_healing(body) if situation.posture == "asleep" else None

    def _until_late_recovery(self, body: Sleeper) -> int | None:
        return body.wait if body.rest and body.rest.came_too_soon else None

    def _until_test(self, body: Sleeper, situation: Situation) -> int | None:
        if body.next_test is None or self._schedule.is_spared(body):
            return None
        if body.rest and not is_resting(situation):
            return (self._rests.got_up(body).next_test or 0) - body.awake
        left = body.next_test - body.awake
        if situation.on_watch and left > 0:
            return left + (body.rest or NO_REST).free_watch_left
        return left
