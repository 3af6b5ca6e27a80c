"""Follow every way the dice can fall, on the timeline that plays the game."""

from collections import defaultdict
from collections.abc import Mapping
from math import lcm
from typing import Any, NamedTuple

from rules.engine.chances import chances
from rules.engine.dice import Roll, Test, roll_key
from rules.engine.facts import Fact, Kind
from rules.engine.kept_dice import with_kept_faces
from rules.engine.obeying import obey
from rules.engine.orders import Order
from rules.engine.ruleset import Outcome, Simulation, Situation
from rules.engine.silent_timeline import SilentTimeline
from rules.engine.timeline import Resolver, Timeline
from rules.errors import Refusal
from rules.forecast.futures import NO_TALLY, Futures, Route, Setting, Weights
from rules.forecast.odds import Odds, Spread
from rules.gametime import DAY

MAX_FORECAST = 30 * DAY
# A step is one result of a die, or one stretch of time, in one future.
MAX_STEPS = 100_000
# Shifting this many values of a tally is about as much work as a step.
VALUES_PER_STEP = 32
# So is dividing weights of this length, and that work grows with its square.
BITS_PER_STEP = 2048
# A future that never branches still stops this often, so that its steps are counted in time.
STEPS_AT_ONCE = 100

# The minute of the downfall if it came, the body, and how likely that is.
Ending = tuple[int | None, Any, Weights]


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
    """One timeline that is moved from future to future, on one allowance of steps."""

    def __init__(self, start: Timeline, until: int, settled: Settled = NOTHING_SETTLED) -> None:
        if not 0 < until - start.now <= MAX_FORECAST:
            most = start.calendar.span(MAX_FORECAST, start.now)
            raise Refusal(f"A forecast looks from 1m to {most} ahead. Try 24h, or dawn.")
        super().__init__(start.rules, start.character, start.now, start.calendar, start.effort)
        self._from, self._until = start.now, until
        self._steps_left = MAX_STEPS
        self._tally = self.simulation.tally(self.body) or NO_TALLY
        self._settled, self._orders = settled, settled.orders
        self._futures, self._endings = Futures(self._tally), list[Ending]()
        self._shift = 0
        # Whether the character has been down from the start.
        self._still_down = False

    def odds(self, start: Timeline) -> Odds:
        self._futures, self._endings = Futures(self._tally), []
        self._still_down = self.simulation.is_down(start.body, start.activity)
        self._orders = self._settled.orders
        tally = self.simulation.measures(start.body).get(self._tally.measure, 0)
        self._futures.add_exact(self._from, start.body, self._setting(start), tally)
        for minute, setting, futures in self._futures:
            self.now = minute
            self._enter(setting)
            situation, plan = self.situation, self.next_plan()
            for body, weights in futures:
                self.now, self.body = minute, body
                self._walk(weights, setting, situation, plan)
        return _sum_up(self.simulation, self._tally.measure, self._endings)

    def next_plan(self) -> int:
        """With none in sight, it is just past the end."""
        plan, never = super().next_plan(), self._until + 1
        return min(
            never if plan is None else plan, self._settled.arrival if self._orders else never
        )

    def keep_appointment(self) -> bool:
        if super().keep_appointment():
            return True
        if not self._orders or self.now < self._settled.arrival:
            return False
        order, self._orders = self._orders[0], self._orders[1:]
        obey(self, order)
        return True

    def apply(self, outcome: Outcome, kind: Kind, cause: Fact | None = None, key: str = "") -> None:
        self._shift += outcome.shift
        self.undergo(outcome)

    def _enter(self, setting: Setting) -> None:
        self.circumstances, self._orders, self._still_down = setting

    def _setting(self, of: Timeline) -> Setting:
        return of.circumstances, self._orders, self._still_down

    def _walk(self, weights: Weights, setting: Setting, situation: Situation, plan: int) -> None:
        """Go on until this future ends, branches, or comes to where it may meet others.

        Until the next `plan` only the body changes, so the rest of the timeline is left out.
        """
        simulation, body, activity = self.simulation, self.body, self.activity
        stop, was_down, steps, results = min(plan, self._until), self._still_down, 0, 0
        while self.now < plan and simulation.is_down(body, activity) == was_down:
            test = simulation.due(body, situation)
            if test is None and self.now == stop:
                self._endings.append((self._from if was_down else None, body, weights))
                break
            if test is None:
                quiet, left = simulation.quiet_for(body, situation), stop - self.now
                minutes = left if quiet is None or quiet > left else quiet
                outcome = simulation.elapse(body, situation, minutes)
                self.now += minutes
            elif test.dice and not test.foregone:
                results = self._branch(body, test, simulation.resolve, setting, weights)
                break
            else:
                result = simulation.judge(test, test.dice.count) if test.dice else 0
                outcome = simulation.resolve(body, test, result)
            body, steps = outcome.body, steps + 1
            if outcome.knockout or outcome.shift or steps == STEPS_AT_ONCE:
                self._add(outcome, setting, (weights, outcome.shift, 1, 1))
                results = 1
                break
        else:
            self.body = body
            results = self._take_step(weights)
            self._enter(setting)
        shares, total = weights
        size = 1 + len(shares) // VALUES_PER_STEP + (total.bit_length() // BITS_PER_STEP) ** 2
        self._spend(steps + results * size)

    def _take_step(self, weights: Weights) -> int:
        """Keep a plan, go down or recover. Returns how many futures come of it."""
        test = self.due()
        if test or not self.keep_appointment():
            down = self.simulation.is_down(self.body, self.activity)
            if down and not self._still_down:
                self._endings.append((self.now, self.body, weights))
                return 0
            self._still_down = down
            if test:
                resolve = self.take_up(test)
                return self._branch(self.body, test, resolve, self._setting(self), weights)
        self._futures.add(self.now, self.body, self._setting(self), (weights, self._shift, 1, 1))
        self._shift = 0
        return 1

    def _branch(
        self, body: Any, test: Test, resolve: Resolver, setting: Setting, weights: Weights
    ) -> int:
        judge, known = self.simulation.judge, self._settled.rolls
        if not test.dice:
            results, out_of = {0: 1}, 1
        elif known and (roll := known.get(roll_key(self.now, test))):
            results, out_of = chances(with_kept_faces(test, roll), judge)
        else:
            results, out_of = chances(test, judge)
        for result, ways in results.items():
            outcome = resolve(body, test, result)
            self._add(outcome, setting, (weights, outcome.shift, ways, out_of))
        return len(results)

    def _add(self, outcome: Outcome, setting: Setting, route: Route) -> None:
        if outcome.knockout:
            self.undergo(outcome)
            self._futures.add(self.now, self.body, self._setting(self), route)
            self._enter(setting)
        else:
            self._futures.add(self.now, outcome.body, setting, route)

    def _spend(self, steps: int) -> None:
        self.effort.spend(steps * self.rules.step_cost)
        self._steps_left -= steps
        if self._steps_left < 0:
            raise Refusal(
                f"Exact odds for {self.identity.name} would take over {MAX_STEPS:,} steps. "
                f"Try a time shorter than {self.calendar.span(self.now - self._from, self.now)}."
            )


def _sum_up(simulation: Simulation, tallied: str, endings: list[Ending]) -> Odds:
    total = lcm(*{out_of for _, _, (_, out_of) in endings})
    downfalls: dict[int, int] = defaultdict(int)
    measures: dict[str, dict[int, int]] = defaultdict(lambda: defaultdict(int))
    for minute, body, (shares, out_of) in endings:
        scale = total // out_of
        weight = sum(shares.values()) * scale
        if minute is not None:
            downfalls[minute] += weight
        for name, value in simulation.measures(body).items():
            if name == tallied:
                for tally, share in shares.items():
                    measures[name][tally] += share * scale
            else:
                measures[name][value] += weight

    def spread(weights: dict[int, int]) -> Spread:
        return Spread(dict(sorted(weights.items())), total)

    return Odds(spread(downfalls), {name: spread(each) for name, each in measures.items()})
