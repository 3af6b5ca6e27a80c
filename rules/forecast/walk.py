"""Follow every way the dice can fall, on the timeline that plays the game."""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from math import lcm
from typing import Any, NamedTuple

from rules.engine.dice import Roll, Test, chances, result_of, roll_key
from rules.engine.facts import Fact, Kind
from rules.engine.orders import Order, obey
from rules.engine.ruleset import Outcome, Simulation
from rules.engine.timeline import Timeline
from rules.errors import Refusal
from rules.forecast.futures import NO_TALLY, Futures, Setting, Weights
from rules.forecast.odds import Odds, Spread
from rules.gametime import DAY

MAX_FORECAST = 30 * DAY
# A step is one result of a die, or one stretch of time, in one future.
MAX_STEPS = 100_000
# Shifting this many values of a tally is about as much work as a step.
VALUES_PER_STEP = 32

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


class Walker(Timeline):
    """One silent timeline that is moved from future to future, on one allowance of steps."""

    def __init__(self, start: Timeline, until: int, settled: Settled = NOTHING_SETTLED) -> None:
        if not 0 < until - start.now <= MAX_FORECAST:
            most = start.calendar.span(MAX_FORECAST, start.now)
            raise Refusal(f"A forecast looks from 1m to {most} ahead. Try 24h, or dawn.")
        super().__init__(start.rules, start.character, start.now, start.calendar, start.effort)
        self._from, self._until = start.now, until
        self._steps_left = MAX_STEPS
        self._tally = self.simulation.tally(self.body) or NO_TALLY
        self._settled, self._orders = settled, settled.orders
        self._shift = 0
        # Whether the character has been down from the start.
        self._still_down = False

    def odds(self, start: Timeline) -> Odds:
        futures, endings = Futures(self._tally), []
        self._still_down = self.simulation.is_down(start.body, start.activity)
        self._orders = self._settled.orders
        tally = self.simulation.measures(start.body).get(self._tally.measure, 0)
        futures.add_exact(self._from, start.body, self._setting(start), tally)
        for minute, body, setting, weights in futures:
            self.now, self.body = minute, body
            self._enter(setting)
            if ending := self._walk(weights, futures):
                endings.append(ending)
        return _sum_up(self.simulation, self._tally.measure, endings)

    def next_step(self) -> int | None:
        step = super().next_step()
        return min(step or self._settled.arrival, self._settled.arrival) if self._orders else step

    def keep_appointment(self) -> bool:
        if super().keep_appointment():
            return True
        if not self._orders or self.now < self._settled.arrival:
            return False
        order, self._orders = self._orders[0], self._orders[1:]
        with suppress(Refusal):
            obey(self, order)
        return True

    def tell(self, fact: Fact, kind: Kind = "note") -> None:
        """Nobody reads what happens in a future."""

    def _mark(self) -> None:
        """Nor charts it."""

    def _apply(
        self, outcome: Outcome, kind: Kind, cause: Fact | None = None, key: str = ""
    ) -> None:
        self._shift += outcome.shift
        self._undergo(outcome)

    def _enter(self, setting: Setting) -> None:
        self.activity, self.routine, self.watch, self.effects, self.rota = setting[:5]
        self.called_tests, self._orders, self._still_down = setting[5:]

    def _setting(self, of: Timeline) -> Setting:
        plans = of.activity, of.routine, of.watch, of.effects, of.rota, of.called_tests
        return *plans, self._orders, self._still_down

    def _walk(self, weights: Weights, futures: Futures) -> Ending | None:
        """Go on until this future ends, branches, or comes to where it may meet others."""
        while True:
            test = self.due()
            if test and not test.dice:
                self._apply(self._resolver(test)(self.body, test, 0), "routine")
                if self._shift:
                    break
                continue
            if not test and self.keep_appointment():
                break
            down = self.simulation.is_down(self.body, self.activity)
            if down and not self._still_down:
                return self.now, self.body, weights
            self._still_down = down
            if test:
                self._branch(test, weights, futures)
                return None
            if self.now >= self._until:
                return self._from if down else None, self.body, weights
            self._spend(1)
            self.pass_time(self._until)
        self._spend(len(weights[0]) // VALUES_PER_STEP)
        futures.add(self.now, self.body, self._setting(self), (weights, self._shift, 1, 1))
        self._shift = 0
        return None

    def _branch(self, test: Test, weights: Weights, futures: Futures) -> None:
        resolve, judge, known = self._resolver(test), self.simulation.judge, self._settled.rolls
        body, before = self.body, self._setting(self)
        if known and (roll := known.get(roll_key(self.now, test))) and roll.fits(test):
            results, out_of = [(result_of(test, roll, judge), 1)], 1
        else:
            results, out_of = chances(test, judge)
        self._spend(len(results) * (1 + len(weights[0]) // VALUES_PER_STEP))
        for result, ways in results:
            outcome = resolve(body, test, result)
            route = weights, outcome.shift, ways, out_of
            if outcome.knockout:
                self._undergo(outcome)
                futures.add(self.now, self.body, self._setting(self), route)
                self._enter(before)
            else:
                futures.add(self.now, outcome.body, before, route)

    def _spend(self, steps: int) -> None:
        self.effort.spend(steps)
        self._steps_left -= steps
        if self._steps_left < 0:
            raise Refusal(
                f"Exact odds for {self._start.name} would take over {MAX_STEPS:,} steps. "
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
