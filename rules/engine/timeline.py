"""One character moving through game time, from each event straight to the next."""

from collections.abc import Callable, Generator
from typing import Any

from msgspec.structs import replace

from rules.engine import changes, facts, plan
from rules.engine.character import CalledTest
from rules.engine.dice import Roll, Roller, Test, result_of, roll_key
from rules.engine.effort import Effort
from rules.engine.facts import Kind
from rules.engine.live_character import LiveCharacter
from rules.engine.ruleset import Outcome

# A ruleset's method that takes a body, a test and the test's result, and says what comes of it.
Resolver = Callable[[Any, Test, int], Outcome]


class Timeline(LiveCharacter):
    """A character at one minute of game time, who can be moved forward.

    Within a minute, tests come first, then effects end, then the character's plan is followed.
    For a character on the bench, time passes and nothing happens.
    """

    def fork(self, effort: Effort | None = None) -> "Timeline":
        """A copy with no events yet, which can be played ahead without changing this timeline.

        Its work counts against `effort`, or by default against this timeline's own allowance.
        """
        return Timeline(self.rules, self.character, self.now, self.calendar, effort or self.effort)

    def run(self, until: int, roller: Roller) -> Test | None:
        """Go on to `until`. If `roller` has no dice for a test, stop there and return the test."""
        for test in self.tests_until(until):
            roll = roller(self.now, test)
            if roll is None:
                return test
            self.answer(test, roll)
        return None

    def tests_until(self, until: int) -> Generator[Test, None, None]:
        """Go on to `until`, pausing at each test that needs dice. The caller must `answer` it."""
        while test := self.run_to_next_test(until):
            yield test

    def settle(self) -> None:
        """Do whatever is due in this minute, as far as the first test that needs dice."""
        self.run_to_next_test(self.now)

    def run_to_next_test(self, until: int) -> Test | None:
        """Go on to the next test that has dice, or to `until` if none comes by then."""
        while self.benched_at is None:
            self.effort.spend(self.rules.step_cost)
            if test := self.due():
                if test.dice:
                    return test
                self.answer(test, Roll())
            elif not self.do_next_scheduled():
                if self.now >= until:
                    return None
                self.pass_time(until)
        self.now = max(self.now, until)
        return None

    def due(self) -> Test | None:
        """The test to be made in this minute, unless a planned change comes before it."""
        test = self._test_of_this_minute()
        return None if test and self.planned and self._has_change_planned_before(test) else test

    def _has_change_planned_before(self, test: Test | None) -> bool:
        """Whether a change, such as taking a drug, was planned for just before this test."""
        due = (one for one in self.planned if one.minute <= self.now)
        return test is not None and any(one.before_test == test.key for one in due)

    def _test_of_this_minute(self) -> Test | None:
        test = self.simulation.due(self.body, self.situation)
        if test is None and self.called_tests:
            due = (called for called in self.running_called_tests() if called.due <= self.now)
            return next(map(self.test_for, due), None)
        return test

    def running_called_tests(self) -> tuple[CalledTest, ...]:
        """The tests that the GM has called for. Repeating ones pause while the character rests."""
        if self.activity.posture != "resting":
            return self.called_tests
        return tuple(called for called in self.called_tests if not called.every)

    def test_for(self, called: CalledTest) -> Test:
        situation = self.situation
        if called.modifier:
            modifier = (called.name or "from the GM", called.modifier)
            situation = replace(situation, modifiers=(modifier, *situation.modifiers))
        dc = called.dc if self.simulation.takes_dc else None
        # An import may hold a test that these rules can't make. It then passes with no effect.
        test = self.simulation.called_test(self.body, situation, dc)
        return replace(test or Test("", called.name), key=called.key, reason=called.name)

    def next_step(self) -> int | None:
        """The next minute at which the rules or the plan have anything to do. None if never."""
        quiet, planned = self.simulation.quiet_for(self.body, self.situation), self.next_plan()
        if quiet is None or (planned is not None and planned < self.now + quiet):
            return planned
        return self.now + quiet

    def next_plan(self) -> int | None:
        """The next minute at which something is scheduled, apart from the ruleset's own tests.

        That is a bedtime, a waking, an effect's end, a planned change or a test called by the GM.
        """
        soonest = plan.next_change(self)
        if not (self.effects or self.called_tests or self.planned):
            return soonest
        moments = [soonest, *(effect.until for effect in self.effects)]
        moments += [one.minute for one in self.planned[:1]]
        moments += [called.due for called in self.running_called_tests()]
        return min((moment for moment in moments if moment is not None), default=None)

    def answer(self, test: Test, roll: Roll) -> None:
        """Judge the test that is due with these dice, and apply what comes of it."""
        result = result_of(test, roll, self.simulation.judge)
        outcome = self.begin_resolving(test)(self.body, test, result)
        kind: Kind = "alert" if outcome.alert else "note" if outcome.noteworthy else "routine"
        if test.target is not None:
            # The record keeps only a pass or a failure, as a margin would give secret dice away.
            result = max(0, result)
            kind = "passed" if result else "failed"
        elif test.dice and not test.rolled_by_bot:
            kind = "rolled"
        key = roll_key(self.now, test) if roll.faces else ""
        self.apply(outcome, kind, facts.Tested(test, roll, result), key)

    def begin_resolving(self, test: Test) -> Resolver:
        """Take this test off the schedule, and return the ruleset's method for resolving it.

        If the GM called for the test to repeat, its next time is put on the schedule.
        """
        called = next((one for one in self.called_tests if one.key == test.key), None)
        if called is None:
            return self.simulation.resolve
        remaining = (one.next_repeat if one is called else one for one in self.called_tests)
        self.called_tests = tuple(filter(None, remaining))
        return self.simulation.resolve_called_test

    def pass_time(self, until: int) -> None:
        """Skip to the next minute at which anything happens, or to `until` if that is sooner."""
        step = self.next_step()
        minutes = (until if step is None or step > until else step) - self.now
        outcome = self.simulation.elapse(self.body, self.situation, minutes)
        self.now += minutes
        if outcome.alert:
            self.apply(outcome, "alert")
        else:
            self.body = outcome.body

    def do_next_scheduled(self) -> bool:
        """Do one thing that is scheduled for this minute. False if there was nothing to do.

        An effect ends, or the plan is followed, or a planned change is made, in that order. Only a
        change that must come before this minute's test goes first.
        """
        has_change_due = bool(self.planned) and self.planned[0].minute <= self.now
        is_urgent = has_change_due and self._has_change_planned_before(self._test_of_this_minute())
        if not is_urgent and (self._end_one_expired_effect() or plan.follow(self)):
            return True
        if has_change_due:
            changes.make_next_planned_change(self)
        return has_change_due

    def _end_one_expired_effect(self) -> bool:
        for effect in self.effects:
            if not effect.is_running_at(self.now + 1):
                self.end_effect(effect)
                return True
        return False
