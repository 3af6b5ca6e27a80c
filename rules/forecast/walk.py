"""Works out a forecast's odds by following every way that the dice can fall.

Each way is called a future. Futures are played on the same timeline that plays the real game, so
the odds can't disagree with the rules. A ruleset's "tally" is explained in `futures.py`.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

from rules.engine.chances import Chances, chances, steps_to_count
from rules.engine.dice import Dice, Roll, Test, foregone_result, roll_key
from rules.engine.facts import Fact, Kind
from rules.engine.kept_dice import with_kept_faces
from rules.engine.obeying import obey
from rules.engine.orders import Order
from rules.engine.ruleset import Outcome, Situation
from rules.engine.silent_timeline import SilentTimeline
from rules.engine.timeline import Resolver, Timeline
from rules.errors import Refusal
from rules.forecast.endings import Ending, odds_from_endings
from rules.forecast.futures import (
    NO_TALLY,
    Branch,
    FutureContext,
    FutureGroup,
    Futures,
    Likelihood,
    merge_branches,
)
from rules.forecast.odds import Odds
from rules.gametime import DAY

MAX_FORECAST = 30 * DAY
# The most work that one forecast may do. A step is one result of a roll, or one wait between
# events, in one future.
MAX_STEPS = 100_000
# Shifting this many values of a tally takes about as long as a step.
VALUES_PER_STEP = 32
# Dividing numbers of this many bits takes about as long as a step. That work grows with the square
# of their length.
BITS_PER_STEP = 2048
# A future that meets no roll is put back in the queue after this many steps. `MAX_STEPS` is checked
# only between futures, so a long one could otherwise run far past it.
STEPS_AT_ONCE = 100

# A test that has no dice has one certain result, which is 0.
_WITHOUT_DICE = Chances({0: 1}, 1)


def odds(start: Timeline, until: int) -> Odds:
    """Work out only the odds up to `until`. This is quicker than a whole `forecast`."""
    return Walker(start, until).odds(start)


class Settled(NamedTuple):
    """What an advance has already decided: one that waits for rolls, or one that was stopped."""

    # The dice that have been rolled for tests still to come, by `roll_key`.
    rolls: Mapping[str, Roll] = {}
    # The minute at which an open advance ends, and the orders to be carried out in that minute.
    arrival: int = 0
    orders: tuple[Order, ...] = ()
    is_open: bool = False


NOTHING_SETTLED = Settled()


class Walker(SilentTimeline):
    """A timeline that loads each future in turn, and plays it a little further.

    All calls of `odds` share one limit of steps. Going over it raises a `Refusal`.
    """

    def __init__(self, start: Timeline, until: int, settled: Settled = NOTHING_SETTLED) -> None:
        if not 0 < until - start.now <= MAX_FORECAST:
            most = start.calendar.span(MAX_FORECAST, start.now)
            raise Refusal(f"A forecast looks from 1m to {most} ahead. Try 24h, or dawn.")
        super().__init__(start.rules, start.character, start.now, start.calendar, start.effort)
        self._from, self._until, self._settled = start.now, until, settled
        self._steps_left = MAX_STEPS
        # Counting the odds of exploding dice is slow, so each kind is charged as steps, once.
        self._counted_dice: set[Dice] = set()
        # Many futures meet the very same test, so the chances of its results are cached.
        self._chances_of: dict[Test, Chances] = {}
        self._tally = self.simulation.tally(self.body) or NO_TALLY
        self._futures, self._endings = Futures(self._tally), list[Ending]()
        # These describe the future that is being played: its remaining orders, whether the
        # character is still down, and how much its tally (see `Simulation.tally`) has changed since
        # this future was taken from the queue.
        self._orders, self._is_still_down, self._shift = settled.orders, False, 0

    def odds(self, start: Timeline) -> Odds:
        """Follow every future from `start` to its end, and add up the odds.

        `start` is the timeline that this walker was made from, or a copy that was put to sleep.
        """
        self._futures, self._endings = Futures(self._tally), []
        is_down = self.simulation.is_down(start.body, start.activity)
        context = FutureContext(start.circumstances, self._settled.orders, is_down)
        tally_value = self.simulation.measures(start.body).get(self._tally.measure, 0)
        self._futures.add_with_tally(self._from, start.body, context, tally_value)
        for group in self._futures:
            self._follow_group(group)
        return odds_from_endings(self.simulation, self._tally.measure, self._endings)

    def next_plan(self) -> int:
        """The minute of the next planned event, which may be the orders that end an open advance.

        If nothing is planned, this is the minute after the forecast ends.
        """
        plan = super().next_plan()
        if plan is None:
            plan = self._until + 1
        return min(plan, self._settled.arrival) if self._orders else plan

    def do_next_scheduled(self) -> bool:
        """Carry out one planned event that is due now, and return whether there was one.

        The orders that end an open advance come after everything else in their minute.
        """
        if super().do_next_scheduled():
            return True
        if not self._orders or self.now < self._settled.arrival:
            return False
        order, self._orders = self._orders[0], self._orders[1:]
        obey(self, order)
        return True

    def apply(self, outcome: Outcome, kind: Kind, cause: Fact | None = None, key: str = "") -> None:
        """Apply an outcome without reporting it, and remember how much it changed the tally."""
        self._shift += outcome.shift
        self.apply_silently(outcome)

    def _load_context(self, context: FutureContext) -> None:
        self.circumstances = context.circumstances
        self._orders, self._is_still_down = context.orders, context.is_still_down

    def _current_context(self) -> FutureContext:
        return FutureContext(self.circumstances, self._orders, self._is_still_down)

    def _follow_group(self, group: FutureGroup) -> None:
        """Play each future in a group a little further, and count the steps that this takes."""
        minute, context = group.minute, group.context
        self.now = minute
        self._load_context(context)
        situation, plan = self.situation, self.next_plan()
        for body, ways_in in group.bodies.items():
            self.now, likelihood = minute, merge_branches(ways_in)
            steps, branches = self._follow_future(body, likelihood, context, situation, plan)
            self._spend_steps(steps + (branches and branches * _steps_per_branch(likelihood)))

    def _follow_future(
        self,
        body: Any,
        likelihood: Likelihood,
        context: FutureContext,
        situation: Situation,
        plan: int,
    ) -> tuple[int, int]:
        """Play one future until it ends, splits at a roll, or goes back in the queue.

        `plan` is the minute of the next planned event, such as a bedtime. Until then only the body
        can change, so for speed this calls the simulation directly and not through the timeline.

        Returns the number of steps taken, and the number of branches queued.
        """
        simulation, activity, was_down = self.simulation, self.activity, context.is_still_down
        stop, steps = min(plan, self._until), 0
        while self.now < plan and simulation.is_down(body, activity) == was_down:
            test = simulation.due(body, situation)
            if test is None and self.now == stop:
                self._endings.append(Ending(self._from if was_down else None, body, likelihood))
                return steps, 0
            if test is None:
                quiet, left = simulation.quiet_for(body, situation), stop - self.now
                minutes = left if quiet is None or quiet > left else quiet
                outcome = simulation.elapse(body, situation, minutes)
                self.now += minutes
            elif test.dice and not test.foregone:
                return steps, self._branch_on_test(
                    body, test, simulation.resolve, context, likelihood
                )
            else:
                outcome = simulation.resolve(body, test, foregone_result(test, simulation.judge))
            body, steps = outcome.body, steps + 1
            if outcome.knockout:
                self._add_knocked_out(outcome, context, Branch(likelihood, outcome.shift))
                return steps, 1
            if outcome.shift or steps == STEPS_AT_ONCE:
                self._futures.add(self.now, body, context, Branch(likelihood, outcome.shift))
                return steps, 1
        return steps, self._handle_downfall_or_plan(body, likelihood, context, plan)

    def _handle_downfall_or_plan(
        self, body: Any, likelihood: Likelihood, context: FutureContext, plan: int
    ) -> int:
        """Go on with a future whose character has gone down or recovered, or has a plan due.

        Returns the number of branches queued.
        """
        if self.now < plan and not context.is_still_down:
            self._endings.append(Ending(self.now, body, likelihood))
            return 0
        self.body = body
        branches = self._step_the_timeline(likelihood)
        self._load_context(context)
        return branches

    def _step_the_timeline(self, likelihood: Likelihood) -> int:
        """Handle the test or planned event that is due now, or record a downfall or a recovery.

        Returns the number of branches queued.
        """
        test = self.due()
        if test or not self.do_next_scheduled():
            is_down = self.simulation.is_down(self.body, self.activity)
            if is_down and not self._is_still_down:
                self._endings.append(Ending(self.now, self.body, likelihood))
                return 0
            self._is_still_down = is_down
            if test:
                resolve = self.begin_resolving(test)
                return self._branch_on_test(
                    self.body, test, resolve, self._current_context(), likelihood
                )
        self._futures.add(
            self.now, self.body, self._current_context(), Branch(likelihood, self._shift)
        )
        self._shift = 0
        return 1

    def _branch_on_test(
        self,
        body: Any,
        test: Test,
        resolve: Resolver,
        context: FutureContext,
        likelihood: Likelihood,
    ) -> int:
        """Add a branch for each result that the test can have, and return how many there are."""
        results = self._chances_of_results(test)
        for result, ways in results.ways.items():
            outcome = resolve(body, test, result)
            branch = Branch(likelihood, outcome.shift, ways, results.out_of)
            if outcome.knockout:
                self._add_knocked_out(outcome, context, branch)
            else:
                self._futures.add(self.now, outcome.body, context, branch)
        return len(results.ways)

    def _chances_of_results(self, test: Test) -> Chances:
        """The chance of each result of a test, given any of its dice that were already rolled."""
        dice, rolls = test.dice, self._settled.rolls
        if dice is None:
            return _WITHOUT_DICE
        if rolls:
            test = with_kept_faces(test, rolls.get(roll_key(self.now, test)))
        if known := self._chances_of.get(test):
            return known
        if dice.explodes and dice not in self._counted_dice:
            self._counted_dice.add(dice)
            self._spend_steps(steps_to_count(dice))
        self._chances_of[test] = found = chances(test, self.simulation.judge)
        return found

    def _add_knocked_out(self, outcome: Outcome, context: FutureContext, branch: Branch) -> None:
        """Queue a future in which the character has just been forced to sleep.

        Falling asleep changes the walker's context, so it is then restored for the next future.
        """
        self.apply_silently(outcome)
        self._futures.add(self.now, self.body, self._current_context(), branch)
        self._load_context(context)

    def _spend_steps(self, steps: int) -> None:
        """Count work that was done, and raise a `Refusal` once the forecast is over its limit."""
        self.effort.spend(steps * self.rules.step_cost)
        self._steps_left -= steps
        if self._steps_left < 0:
            raise Refusal(
                f"Exact odds for {self.identity.name} would take over {MAX_STEPS:,} steps. "
                f"Try a time shorter than {self.calendar.span(self.now - self._from, self.now)}."
            )


def _steps_per_branch(likelihood: Likelihood) -> int:
    """How many steps to charge for a branch. Many tally values or huge numbers make it slower."""
    for_values = len(likelihood.shares) // VALUES_PER_STEP
    return 1 + for_values + (likelihood.total.bit_length() // BITS_PER_STEP) ** 2
