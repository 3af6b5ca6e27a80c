"""Follow every way the dice can fall, merging the futures that come to the same state."""

from collections import defaultdict
from collections.abc import Hashable
from functools import cache
from math import lcm
from typing import Any

from rules.character import Activity, Character, Effect, Routine, Watch
from rules.errors import Refusal
from rules.events import Event, Kind
from rules.forecast.spread import Odds, Spread
from rules.gametime import DAY, span
from rules.ruleset import Ruleset, Test
from rules.timeline import Timeline

MAX_FORECAST = 30 * DAY
# A step is one result of a die, or one stretch of time, in one future.
MAX_STEPS = 100_000

# All that a timeline can change, and whether the character has been down since the start.
State = tuple[Any, Activity, Routine | None, Watch | None, tuple[Effect, ...], bool]
# A chance as numerator and denominator. Reducing it at each step, as Fraction does, is slow.
Weight = tuple[int, int]

_UNTOLD = Event(0, "routine", "")


def odds(rules: Ruleset, character: Character, now: int, until: int) -> Odds:
    """The odds alone, without a forecast's stages and advice."""
    return Walker(rules, character, now, until).odds(character)


class _Downfall(Exception):
    """Ends a future before time moves on, and a collapse is slept off unnoticed."""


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
        self._still_down = False

    def odds(self, character: Character) -> Odds:
        c = character
        down = self.rules.is_down(c.body, c.activity)
        start: State = (c.body, c.activity, c.routine, c.watch, c.effects, down)
        # Taking the earliest minute first lets every future reach a state before it moves on.
        futures: dict[int, dict[State, Weight]] = defaultdict(dict, {self._from: {start: (1, 1)}})
        endings: list[tuple[int | None, Any, Weight]] = []
        while futures:
            minute = min(futures)
            for state, weight in futures.pop(minute).items():
                self.now = minute
                self._state = state
                try:
                    test = self.next_test(self._until)
                    self._check_downfall()
                except _Downfall:
                    endings.append((self.now, self.body, weight))
                    continue
                if test:
                    self._branch(test, weight, futures[self.now])
                else:
                    endings.append((self._from if self._still_down else None, self.body, weight))
        return self._tally(endings)

    def next_step(self) -> int | None:
        self._check_downfall()
        self._spend(1)
        return super().next_step()

    def tell(self, text: str, kind: Kind = "note", veiled: str = "") -> None:
        """Nobody reads what happens in a future."""

    def _mark(self) -> None:
        """Nor charts it."""

    @property
    def _state(self) -> State:
        return self.body, self.activity, self.routine, self.watch, self.effects, self._still_down

    @_state.setter
    def _state(self, state: State) -> None:
        self.body, self.activity, self.routine, self.watch, self.effects, self._still_down = state

    def _check_downfall(self) -> None:
        if not self.rules.is_down(self.body, self.activity):
            self._still_down = False
        elif not self._still_down:
            raise _Downfall

    def _branch(self, test: Test, weight: Weight, futures: dict[State, Weight]) -> None:
        before, results = self._state, _results(test.sides, test.target)
        self._spend(len(results))
        share, total = weight[0], weight[1] * test.sides
        for roll, ways in results:
            outcome = self.rules.resolve(before[0], test, roll)
            if outcome.knockout:
                self._apply(outcome, _UNTOLD)
                after, self._state = self._state, before
            else:
                after = (outcome.body, *before[1:])
            _add(futures, after, (share * ways, total))

    def _spend(self, steps: int) -> None:
        self._steps_left -= steps
        if self._steps_left < 0:
            raise Refusal(
                f"Exact odds for {self._start.name} would take over {MAX_STEPS:,} steps. "
                f"Try a time shorter than {span(self.now - self._from)}."
            )

    def _tally(self, endings: list[tuple[int | None, Any, Weight]]) -> Odds:
        total = lcm(*{out_of for _, _, (_, out_of) in endings})
        downfalls: dict[int, int] = defaultdict(int)
        measures: dict[str, dict[int, int]] = defaultdict(lambda: defaultdict(int))
        for minute, body, (share, out_of) in endings:
            weight = share * (total // out_of)
            if minute is not None:
                downfalls[minute] += weight
            for name, value in self.rules.measures(body).items():
                measures[name][value] += weight

        def spread(weights: dict[int, int]) -> Spread:
            return Spread(dict(sorted(weights.items())), total)

        return Odds(spread(downfalls), {name: spread(each) for name, each in measures.items()})


@cache
def _results(sides: int, target: int | None) -> tuple[tuple[int, int], ...]:
    """One roll for each distinct result of a die, and how many faces give that result."""
    test = Test("", "", sides=sides, target=target)
    faces: dict[Hashable, list[int]] = defaultdict(list)
    for roll in range(1, sides + 1):
        faces[roll if target is None else test.passes(roll)].append(roll)
    return tuple((rolls[0], len(rolls)) for rolls in faces.values())


def _add(futures: dict[State, Weight], state: State, weight: Weight) -> None:
    known = futures.setdefault(state, weight)
    if known is not weight:
        total = lcm(known[1], weight[1])
        futures[state] = (known[0] * (total // known[1]) + weight[0] * (total // weight[1]), total)
