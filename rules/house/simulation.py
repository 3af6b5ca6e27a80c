"""What time, dice and sleep do to a character under a rule file."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from rules.engine.character import Activity
from rules.engine.dice import Test
from rules.engine.facts import Ruled
from rules.engine.ruleset import Outcome, Quality, Simulation, Situation, Upcoming
from rules.gametime import HOUR
from rules.house.body import RestSoFar, Sleeper
from rules.house.file_format import Rule
from rules.house.schedule import Schedule
from rules.house.targets import Targets, judge

FULL_REST = Test("rest", "A full rest")
# Before the file's own words, so that they are never taken for another fact.
AT_LIMIT = "limit: "
_NEW_STRETCH = RestSoFar()


class HouseSimulation(Simulation[Sleeper]):
    judge = staticmethod(judge)

    def __init__(self, rule: Rule) -> None:
        self._rule, self._test, self._sleep = rule, rule.test, rule.sleep
        self._schedule, self._targets = Schedule(rule), Targets(rule.test)

    def quiet_for(self, body: Sleeper, situation: Situation) -> int | None:
        is_still = situation.suspended or situation.posture == "asleep"
        quiet = None if is_still else self._until_test(body, situation)
        if (rested := self._until_rested(body, situation)) is not None:
            quiet = rested if quiet is None else min(quiet, rested)
        return quiet if quiet is None or quiet > 0 else 1

    def elapse(self, body: Sleeper, situation: Situation, minutes: int) -> Outcome[Sleeper]:
        counted, stretch = minutes, None
        if _is_in_stretch(situation):
            old = body.stretch or _NEW_STRETCH
            total, free = old.minutes + minutes, old.free_watch_left
            if situation.posture == "asleep":
                counted = 0
                stretch = RestSoFar(total, old.asleep + minutes, free, old.this_sleep + minutes)
            else:
                counted -= min(minutes, free) if situation.on_watch else 0
                stretch = RestSoFar(total, old.asleep, free - (minutes - counted))
        awake = body.awake if situation.suspended else body.awake + counted
        wait = body.wait and max(0, body.wait - minutes)
        body = replace(body, awake=awake, wait=wait, stretch=stretch)
        if self._schedule.is_spared(body):
            body = self._schedule.skipped_to(body, awake)
        return Outcome(body)

    def due(self, body: Sleeper, situation: Situation) -> Test | None:
        is_time = body.next_test is not None and body.next_test <= body.awake
        if is_time and situation.posture != "asleep" and not self._schedule.is_spared(body):
            return self._targets.test_for(body, situation, body.n)
        if body.stretch and _is_in_stretch(situation) and not self._sleep_left(body):
            return FULL_REST
        return None

    def upcoming(self, body: Sleeper, situation: Situation) -> Sequence[Upcoming]:
        test, rested = self._until_test(body, situation), self._until_rested(body, situation)
        if test is None or (rested is not None and rested < test):
            return ()
        return (Upcoming(test, self._targets.test_for(body, situation, body.n)),)

    def resolve(self, body: Sleeper, test: Test, result: int) -> Outcome[Sleeper]:
        if test is FULL_REST:
            return self._full_rest(body)
        gain = 0 if result else self._schedule.failure(body.stats, body.level, body.n)
        after = self._schedule.after_test(body, gain)
        if not gain:
            return Outcome(after)
        outcome = self._risen(body, after)
        outcome.alert = not test.dice
        return outcome

    def called_test(self, body: Sleeper, situation: Situation) -> Test | None:
        if not self._test.dice:
            return None
        if self._schedule.is_spared(body):
            return self._targets.without_dice
        return self._targets.test_for(body, situation, 1)

    def fail_called_test(self, body: Sleeper) -> Outcome[Sleeper]:
        if self._schedule.is_spared(body):
            return Outcome(body, (Ruled("spared"),), noteworthy=True)
        gain = self._schedule.failure(body.stats, body.level, 1) if self._test.dice else 0
        return self.crash(body, gain)

    def knockout_due(self, body: Sleeper) -> Ruled | None:
        track = self._rule.track
        if track.knockout and body.level >= body.limit:
            return Ruled(AT_LIMIT + track.at_limit, track.knockout.value(body.stats, body.level, 1))
        return None

    def finish(self, body: Sleeper, activity: Activity, now: int) -> Outcome[Sleeper]:
        # A change by hand can make a sleep long enough, and it pays even if no more time passes.
        is_owed = activity.asleep and not self._sleep_left(body)
        outcome = self._full_rest(body) if is_owed else Outcome(body)
        body, stretch = outcome.body, outcome.body.stretch or _NEW_STRETCH
        if stretch.minutes < now - activity.since:
            is_held_back = body.level and body.wait
            outcome.facts = (Ruled("rested", body.wait if is_held_back else 0),)
        elif activity.asleep:
            outcome.facts = (Ruled("not rested", self._sleep_left(body)),)
        if stretch.this_sleep:
            outcome.body = replace(body, stretch=replace(stretch, this_sleep=0))
        return outcome

    def rest_owed(self, body: Sleeper, slept: int) -> int:
        stretch, (_, asleep) = body.stretch or _NEW_STRETCH, self._rest_needs(body)
        return self._sleep_left(body) if asleep <= slept <= stretch.asleep else 0

    def roused(self, body: Sleeper) -> Sleeper:
        return replace(body, stretch=None)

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
        stretch = body.stretch or _NEW_STRETCH
        has_paid = stretch.this_sleep > stretch.asleep
        # From the start of the sleep under way to the minute in which it pays, or paid.
        whole = stretch.this_sleep + (-stretch.asleep if has_paid else self._sleep_left(body))
        return max(0, min(whole, max(self._rest_needs(body))) - slept)

    def sleep_quality(self, body: Sleeper, minutes: int) -> Quality:
        """A sleep that goes on as rest is as good as a full one, and any less earns nothing."""
        enough = min(self.sleep_needed(body), max(1, self._rest_needs(body)[1]))
        return "full" if minutes >= enough else "nap"

    def catnap(self, body: Sleeper) -> tuple[int, int | None]:
        safe = self._schedule.first(body.stats, body.level, 1) - 1
        return safe - safe % HOUR or safe, None

    def carried_over(self, body: Sleeper) -> int:
        return body.awake

    def is_down(self, body: Sleeper, activity: Activity) -> bool:
        return body.level >= body.limit

    def is_out(self, body: Sleeper) -> bool:
        return self._schedule.is_out(body)

    def measures(self, body: Sleeper) -> Mapping[str, int]:
        return {self._rule.track.name: body.level}

    def shortest_gap(self, body: Sleeper) -> int | None:
        first, every, rest = self._test.first, self._test.every, self._sleep.hours
        if not self._test.dice:
            return None
        after_a_rest = rest.least(body) + first.least(body)
        return min(after_a_rest, every.least(body)) if every else after_a_rest

    def _risen(self, before: Sleeper, after: Sleeper) -> Outcome[Sleeper]:
        """Something has added levels, though the limit may have held them back."""
        if after.level < after.limit:
            return Outcome(after)
        if knockout := self.knockout_due(after):
            return Outcome(after, knockout=knockout)
        reached = Ruled(AT_LIMIT + self._rule.track.at_limit)
        return Outcome(after, turning_points=(reached,) if before.level < before.limit else ())

    def _full_rest(self, body: Sleeper) -> Outcome[Sleeper]:
        sleep, stats, level = self._sleep, body.stats, body.level
        is_held_back = body.wait or self.is_out(body)
        removed = 0 if is_held_back else min(level, sleep.removes.value(stats, level, 1))
        wait = sleep.wait.value(stats, level, 1) if removed and sleep.wait else body.wait
        stretch = RestSoFar(this_sleep=(body.stretch or _NEW_STRETCH).this_sleep)
        after = replace(body, level=level - removed, wait=wait, stretch=stretch)
        return Outcome(self._schedule.restarted(after), noteworthy=removed > 0)

    def _rest_needs(self, body: Sleeper) -> tuple[int, int]:
        """A full rest's minutes in all, and asleep."""
        total, asleep = self._sleep.hours.value(body.stats, body.level, 1), self._sleep.asleep
        return total, asleep.value(body.stats, body.level, 1) if asleep else total

    def _sleep_left(self, body: Sleeper) -> int:
        stretch, (total, asleep) = body.stretch or _NEW_STRETCH, self._rest_needs(body)
        return max(0, total - stretch.minutes, asleep - stretch.asleep)

    def _until_rested(self, body: Sleeper, situation: Situation) -> int | None:
        if not _is_in_stretch(situation):
            return None
        slept = (body.stretch or _NEW_STRETCH).asleep
        can_pay = situation.posture == "asleep" or slept >= self._rest_needs(body)[1]
        return self._sleep_left(body) if can_pay else None

    def _until_test(self, body: Sleeper, situation: Situation) -> int | None:
        if body.next_test is None or self._schedule.is_spared(body):
            return None
        left = body.next_test - body.awake
        if situation.on_watch and left > 0:
            return left + (body.stretch or _NEW_STRETCH).free_watch_left
        return left


def _is_in_stretch(situation: Situation) -> bool:
    return situation.posture != "awake" or situation.on_watch
