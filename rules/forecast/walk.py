"""Follow every way the dice can fall, on the timeline that plays the game."""

from collections import defaultdict
from collections.abc import Sequence
from math import lcm
from typing import Any

from rules.character import Character
from rules.errors import Refusal
from rules.events import Kind
from rules.forecast.futures import NO_TALLY, Futures, Setting, Weights
from rules.forecast.spread import Odds, Spread
from rules.gametime import DAY, span
from rules.ruleset import Outcome, Ruleset, Test
from rules.timeline import Timeline
from rules.wording import Words

MAX_FORECAST = 30 * DAY
# A step is one result of a die, or one stretch of time, in one future.
MAX_STEPS = 100_000
# Shifting this many values of a tally is about as much work as a step.
VALUES_PER_STEP = 32

# The minute of the downfall if it came, the body, and how likely that is.
Ending = tuple[int | None, Any, Weights]


def odds(rules: Ruleset, character: Character, now: int, until: int) -> Odds:
    """The odds alone, without a forecast's stages and advice."""
    return Walker(rules, character, now, until).odds(character)


class Walker(Timeline):
    """One silent timeline that is moved from future to future, on one allowance of steps."""

    def __init__(self, rules: Ruleset, character: Character, now: int, until: int) -> None:
        if not 0 < until - now <= MAX_FORECAST:
            raise Refusal(
                f"A forecast looks from 1m to {span(MAX_FORECAST)} ahead. Try 24h, or dawn."
            )
        super().__init__(rules, character, now)
        self._from, self._until = now, until
        self._steps_left = MAX_STEPS
        self._tally = rules.tally(character.body) or NO_TALLY
        self._shift = 0
        self._still_down = False

    def odds(self, character: Character) -> Odds:
        c, futures, endings = character, Futures(self._tally), []
        start = c.activity, c.routine, c.watch, c.effects, self.rules.is_down(c.body, c.activity)
        tally = self.rules.measures(c.body).get(self._tally.measure, 0)
        futures.add_exact(self._from, c.body, start, tally)
        for minute, body, setting, weights in futures:
            self.now, self.body = minute, body
            self._enter(setting)
            if ending := self._walk(weights, futures):
                endings.append(ending)
        return _sum_up(self.rules, self._tally.measure, endings)

    def tell(self, text: Words, kind: Kind = "note", veiled: str = "") -> None:
        """Nobody reads what happens in a future."""

    def _mark(self) -> None:
        """Nor charts it."""

    def _apply(
        self, outcome: Outcome, kind: Kind, lead: Words = "", veiled: str = "", die: str = ""
    ) -> None:
        self._shift += outcome.shift
        self._undergo(outcome)

    def _enter(self, setting: Setting) -> None:
        self.activity, self.routine, self.watch, self.effects, self._still_down = setting

    def _setting(self) -> Setting:
        return self.activity, self.routine, self.watch, self.effects, self._still_down

    def _walk(self, weights: Weights, futures: Futures) -> Ending | None:
        """Go on until this future ends, branches, or comes to where it may meet others."""
        while True:
            test = self.due()
            if test and not test.sides:
                self._apply(self.rules.resolve(self.body, test, 0), "routine")
                if self._shift:
                    break
                continue
            if not test and self.keep_appointment():
                break
            down = self.rules.is_down(self.body, self.activity)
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
        futures.add(self.now, self.body, self._setting(), (weights, self._shift, 1, 1))
        self._shift = 0
        return None

    def _branch(self, test: Test, weights: Weights, futures: Futures) -> None:
        body, before, results = self.body, self._setting(), _results(test)
        self._spend(len(results) * (1 + len(weights[0]) // VALUES_PER_STEP))
        for roll, ways in results:
            outcome = self.rules.resolve(body, test, roll)
            route = weights, outcome.shift, ways, test.sides
            if outcome.knockout:
                self._undergo(outcome)
                futures.add(self.now, self.body, self._setting(), route)
                self._enter(before)
            else:
                futures.add(self.now, outcome.body, before, route)

    def _spend(self, steps: int) -> None:
        self._steps_left -= steps
        if self._steps_left < 0:
            raise Refusal(
                f"Exact odds for {self._start.name} would take over {MAX_STEPS:,} steps. "
                f"Try a time shorter than {span(self.now - self._from)}."
            )


def _sum_up(rules: Ruleset, tallied: str, endings: list[Ending]) -> Odds:
    total = lcm(*{out_of for _, _, (_, out_of) in endings})
    downfalls: dict[int, int] = defaultdict(int)
    measures: dict[str, dict[int, int]] = defaultdict(lambda: defaultdict(int))
    for minute, body, (shares, out_of) in endings:
        scale = total // out_of
        weight = sum(shares.values()) * scale
        if minute is not None:
            downfalls[minute] += weight
        for name, value in rules.measures(body).items():
            if name == tallied:
                for tally, share in shares.items():
                    measures[name][tally] += share * scale
            else:
                measures[name][value] += weight

    def spread(weights: dict[int, int]) -> Spread:
        return Spread(dict(sorted(weights.items())), total)

    return Odds(spread(downfalls), {name: spread(each) for name, each in measures.items()})


def _results(test: Test) -> Sequence[tuple[int, int]]:
    """One roll for each distinct result of a die, and how many faces give that result."""
    sides, target = test.sides, test.target
    if target is None:
        return [(roll, 1) for roll in range(1, sides + 1)]
    return ((target, target), (sides, sides - target)) if 0 < target < sides else ((sides, sides),)
