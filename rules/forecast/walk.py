"""Follows every way that the dice can fall, on the same timeline that plays the game."""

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
from rules.forecast.endings import Ending, summed_up
from rules.forecast.futures import NO_TALLY, Branch, Context, Futures, Group, Likelihood, merged
from rules.forecast.odds import Odds
from rules.gametime import DAY

MAX_FORECAST = 30 * DAY
# A step is one result of a roll, or one stretch of time, in one future.
MAX_STEPS = 100_000
# Shifting this many values of a tally takes about as long as a step.
VALUES_PER_STEP = 32
# So does dividing numbers of this many bits. That work grows with the square of their length.
BITS_PER_STEP = 2048
# A future with no rolls is set down after this many steps, so that the limit is checked in time.
STEPS_AT_ONCE = 100

_WITHOUT_DICE = Chances({0: 1}, 1)


def odds(start: Timeline, until: int) -> Odds:
    """The odds alone, without a forecast's stages and advice."""
    return Walker(start, until).odds(start)


class Settled(NamedTuple):
    """What an open advance has already decided: rolls by key, and orders for its arrival."""

    rolls: Mapping[str, Roll] = {}
    arrival: int = 0
    orders: tuple[Order, ...] = ()


NOTHING_SETTLED = Settled()


class Walker(SilentTimeline):
    """A timeline that takes on the state of each future in turn, and plays it a little further.

    All calls of `odds` share one limit of steps. Going over it raises a `Refusal`.
    """

    def __init__(self, start: Timeline, until: int, settled: Settled = NOTHING_SETTLED) -> None:
        if not 0 < until - start.now <= MAX_FORECAST:
            most = start.calendar.span(MAX_FORECAST, start.now)
            raise Refusal(f"A forecast looks from 1m to {most} ahead. Try 24h, or dawn.")
        super().__init__(start.rules, start.character, start.now, start.calendar, start.effort)
        self._from, self._until, self._settled = start.now, until, settled
        self._steps_left = MAX_STEPS
        self._counted_dice: set[Dice] = set()
        # Many futures meet the very same test.
        self._chances_of: dict[Test, Chances] = {}
        self._tally = self.simulation.tally(self.body) or NO_TALLY
        self._futures, self._endings = Futures(self._tally), list[Ending]()
        # These belong to the future that is being played.
        self._orders, self._is_still_down, self._shift = settled.orders, False, 0

    def odds(self, start: Timeline) -> Odds:
        """`start` is the character as the walker was given them, or after an order to sleep."""
        self._futures, self._endings = Futures(self._tally), []
        is_down = self.simulation.is_down(start.body, start.activity)
        context = Context(start.circumstances, self._settled.orders, is_down)
        tally_value = self.simulation.measures(start.body).get(self._tally.measure, 0)
        self._futures.add_one_value(self._from, start.body, context, tally_value)
        for group in self._futures:
            self._follow_all(group)
        return summed_up(self.simulation, self._tally.measure, self._endings)

    def next_plan(self) -> int:
        """An open advance's arrival counts too. With no plan, it is the minute after the end."""
        plan = super().next_plan()
        if plan is None:
            plan = self._until + 1
        return min(plan, self._settled.arrival) if self._orders else plan

    def keep_appointment(self) -> bool:
        """The orders for an open advance's arrival come after all else in that minute."""
        if super().keep_appointment():
            return True
        if not self._orders or self.now < self._settled.arrival:
            return False
        order, self._orders = self._orders[0], self._orders[1:]
        obey(self, order)
        return True

    def apply(self, outcome: Outcome, kind: Kind, cause: Fact | None = None, key: str = "") -> None:
        self._shift += outcome.shift
        self.apply_silently(outcome)

    def _enter(self, context: Context) -> None:
        self.circumstances = context.circumstances
        self._orders, self._is_still_down = context.orders, context.is_still_down

    def _context(self) -> Context:
        return Context(self.circumstances, self._orders, self._is_still_down)

    def _follow_all(self, group: Group) -> None:
        minute, context = group.minute, group.context
        self.now = minute
        self._enter(context)
        situation, plan = self.situation, self.next_plan()
        for body, ways_in in group.bodies.items():
            self.now, likelihood = minute, merged(ways_in)
            steps, branches = self._follow(body, likelihood, context, situation, plan)
            self._spend(steps + (branches and branches * _steps_per_branch(likelihood)))

    def _follow(
        self, body: Any, likelihood: Likelihood, context: Context, situation: Situation, plan: int
    ) -> tuple[int, int]:
        """Play one future until it ends, or branches, or may meet others.

        Before the minute of the next `plan` only the body can change, so for speed this calls the
        simulation directly. Returns the steps taken, and the number of branches added.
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
                return steps, self._branch(body, test, simulation.resolve, context, likelihood)
            else:
                outcome = simulation.resolve(body, test, foregone_result(test, simulation.judge))
            body, steps = outcome.body, steps + 1
            if outcome.knockout:
                self._add_knocked_out(outcome, context, Branch(likelihood, outcome.shift))
                return steps, 1
            if outcome.shift or steps == STEPS_AT_ONCE:
                self._futures.add(self.now, body, context, Branch(likelihood, outcome.shift))
                return steps, 1
        return steps, self._reach_a_change(body, likelihood, context, plan)

    def _reach_a_change(
        self, body: Any, likelihood: Likelihood, context: Context, plan: int
    ) -> int:
        """They have gone down or recovered, or a plan is due. Returns the branches added."""
        if self.now < plan and not context.is_still_down:
            self._endings.append(Ending(self.now, body, likelihood))
            return 0
        self.body = body
        branches = self._step_the_timeline(likelihood)
        self._enter(context)
        return branches

    def _step_the_timeline(self, likelihood: Likelihood) -> int:
        """Do the one thing that is due, or note a downfall or a recovery. Returns the branches."""
        test = self.due()
        if test or not self.keep_appointment():
            is_down = self.simulation.is_down(self.body, self.activity)
            if is_down and not self._is_still_down:
                self._endings.append(Ending(self.now, self.body, likelihood))
                return 0
            self._is_still_down = is_down
            if test:
                resolve = self.take_up(test)
                return self._branch(self.body, test, resolve, self._context(), likelihood)
        self._futures.add(self.now, self.body, self._context(), Branch(likelihood, self._shift))
        self._shift = 0
        return 1

    def _branch(
        self, body: Any, test: Test, resolve: Resolver, context: Context, likelihood: Likelihood
    ) -> int:
        """Add a branch for each result that the test can have, and return how many there are."""
        results = self._chances(test)
        for result, ways in results.ways.items():
            outcome = resolve(body, test, result)
            branch = Branch(likelihood, outcome.shift, ways, results.out_of)
            if outcome.knockout:
                self._add_knocked_out(outcome, context, branch)
            else:
                self._futures.add(self.now, outcome.body, context, branch)
        return len(results.ways)

    def _chances(self, test: Test) -> Chances:
        dice, rolls = test.dice, self._settled.rolls
        if dice is None:
            return _WITHOUT_DICE
        if rolls:
            test = with_kept_faces(test, rolls.get(roll_key(self.now, test)))
        if known := self._chances_of.get(test):
            return known
        if dice.explodes and dice not in self._counted_dice:
            self._counted_dice.add(dice)
            self._spend(steps_to_count(dice))
        self._chances_of[test] = found = chances(test, self.simulation.judge)
        return found

    def _add_knocked_out(self, outcome: Outcome, context: Context, branch: Branch) -> None:
        """Falling asleep changes the context, so it is then put back for the next future."""
        self.apply_silently(outcome)
        self._futures.add(self.now, self.body, self._context(), branch)
        self._enter(context)

    def _spend(self, steps: int) -> None:
        self.effort.spend(steps * self.rules.step_cost)
        self._steps_left -= steps
        if self._steps_left < 0:
            raise Refusal(
                f"Exact odds for {self.identity.name} would take over {MAX_STEPS:,} steps. "
                f"Try a time shorter than {self.calendar.span(self.now - self._from, self.now)}."
            )


def _steps_per_branch(likelihood: Likelihood) -> int:
    for_values = len(likelihood.shares) // VALUES_PER_STEP
    return 1 + for_values + (likelihood.total.bit_length() // BITS_PER_STEP) ** 2
