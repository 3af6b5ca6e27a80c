"""The futures still to be walked, merged wherever they come to the same state in the same minute.

Futures that differ only in their `Tally` count as one, which has a stand-in for a body. Each
shift that the rules make to the stand-in's tally is then made to all of theirs.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from math import lcm
from typing import Any

from rules.engine.ruleset import Tally

# What a timeline holds beside the body, in the order that the walker gives.
Setting = tuple[Any, ...]
# How likely a future is: for each value of its tally, so many shares, and the total they are out
# of. They are never reduced, since doing that at each step, as Fraction does, is slow.
Weights = tuple[dict[int, int], int]
# One way into a state: the weights before, the tally's shift, and so many ways out of a total.
Route = tuple[Weights, int, int, int]

NO_TALLY = Tally("", 0, 0, range(1), lambda body, value: body)


class Futures:
    def __init__(self, tally: Tally) -> None:
        self._tally = tally
        self._stand_in = (tally.alike.start + tally.alike.stop) // 2
        self._routes: dict[int, dict[Setting, dict[Any, list[Route]]]] = defaultdict(
            lambda: defaultdict(dict)
        )
        self._shifted_minutes: set[int] = set()

    def add(self, minute: int, body: Any, setting: Setting, route: Route) -> None:
        if route[1]:
            body = self._tally.put(body, self._stand_in)
            self._shifted_minutes.add(minute)
        self._routes[minute][setting].setdefault(body, []).append(route)

    def add_exact(
        self, minute: int, body: Any, setting: Setting, value: int, share: int = 1, total: int = 1
    ) -> None:
        """Add a future whose tally has just one value, which may be unlike the stand-in's."""
        body = self._tally.put(body, self._stand_in if value in self._tally.alike else value)
        self.add(minute, body, setting, (({value: share}, total), 0, 1, 1))

    def __iter__(self) -> Iterator[tuple[int, Setting, Iterable[tuple[Any, Weights]]]]:
        """Take them out earliest first, so that all have reached a state before it moves on."""
        while self._routes:
            minute = min(self._routes)
            if minute in self._shifted_minutes:
                self._shifted_minutes.remove(minute)
                self._part_unlike(minute)
            for setting, bodies in self._routes.pop(minute).items():
                yield minute, setting, zip(bodies, map(_merged, bodies.values()), strict=True)

    def _part_unlike(self, minute: int) -> None:
        """Give a future of its own to each value that the stand-in can't stand for."""
        _, low, high, alike, _ = self._tally
        for setting, bodies in self._routes.pop(minute).items():
            for body, routes in bodies.items():
                shares, total = _merged(routes)
                unlike: dict[int, int] = defaultdict(int)
                for value in [value for value in shares if value not in alike]:
                    unlike[max(low, min(high, value))] += shares[value]
                for value, share in unlike.items():
                    self.add_exact(minute, body, setting, value, share, total)
                if unlike:
                    shares = {value: share for value, share in shares.items() if value in alike}
                if shares:
                    self.add(minute, body, setting, ((shares, total), 0, 1, 1))


def _merged(routes: list[Route]) -> Weights:
    weights, shift, _, sides = routes[0]
    if sides == 1 and not shift and len(routes) == 1:
        return weights
    merged: dict[int, int] = {}
    total = 1
    for (shares, out_of), shift, ways, sides in routes:
        out_of *= sides
        if not merged:
            total = out_of
        elif out_of != total:
            common = lcm(total, out_of)
            if (scale := common // total) > 1:
                merged = {value: share * scale for value, share in merged.items()}
            total, ways = common, ways * (common // out_of)
        for value, share in shares.items():
            value += shift
            merged[value] = merged.get(value, 0) + share * ways
    return merged, total
