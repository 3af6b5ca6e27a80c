"""The futures that a forecast has yet to follow.

A future is one way that the dice can have fallen so far. Futures that reach the same state in the
same minute are merged, which is what keeps a forecast from doubling with every roll.

Futures that differ only in their `Tally`, such as END 7 and END 8, are merged too. The merged
future is played with one stand-in value, and each shift of that value is made to all the real ones.
"""

from collections import defaultdict
from collections.abc import Iterator
from math import lcm
from typing import Any

from msgspec import Struct

from rules.engine.live_character import Circumstances
from rules.engine.orders import Order
from rules.engine.ruleset import Tally

# For a ruleset that has no tally. Its value is always 0.
NO_TALLY = Tally("", 0, 0, range(1), lambda body, value: body)


class Context(Struct, frozen=True, cache_hash=True):
    """All of a future's state, apart from the body and the minute."""

    circumstances: Circumstances
    # The orders that will be carried out when an open advance arrives.
    orders: tuple[Order, ...]
    # The character was down when the forecast began, and has not recovered since.
    is_still_down: bool


class Likelihood(Struct, gc=False):
    """How likely a future is: for each value of its tally, so many shares out of `total`.

    These are not `Fraction`s, because reducing a fraction at every step is slow.
    """

    shares: dict[int, int]
    total: int


class Branch(Struct, gc=False):
    """One way into a state: from an earlier future, by so many `ways` of the dice `out_of` all."""

    earlier: Likelihood
    # What this adds to the tally.
    shift: int = 0
    ways: int = 1
    out_of: int = 1


class Group(Struct, gc=False):
    """Futures that differ only in their body."""

    minute: int
    context: Context
    # All the ways into each body's state. `merged` adds them up.
    bodies: dict[Any, list[Branch]]


class Futures:
    def __init__(self, tally: Tally) -> None:
        self._tally = tally
        self._stand_in = (tally.alike.start + tally.alike.stop) // 2
        # By minute, then by context, then by body.
        self._branches: dict[int, dict[Context, dict[Any, list[Branch]]]] = defaultdict(
            lambda: defaultdict(dict)
        )
        self._minutes_with_shifts: set[int] = set()

    def add(self, minute: int, body: Any, context: Context, branch: Branch) -> None:
        if branch.shift:
            body = self._tally.put(body, self._stand_in)
            self._minutes_with_shifts.add(minute)
        self._branches[minute][context].setdefault(body, []).append(branch)

    def add_one_value(
        self, minute: int, body: Any, context: Context, value: int, share: int = 1, total: int = 1
    ) -> None:
        """Add a future with just this value of the tally, which the stand-in may not cover."""
        body = self._tally.put(body, self._stand_in if value in self._tally.alike else value)
        self.add(minute, body, context, Branch(Likelihood({value: share}, total)))

    def __iter__(self) -> Iterator[Group]:
        """Take them out earliest first, so that all the ways into a state are known.

        Futures may be added while this is under way.
        """
        while self._branches:
            minute = min(self._branches)
            if minute in self._minutes_with_shifts:
                self._minutes_with_shifts.remove(minute)
                self._split_off_special_values(minute)
            for context, bodies in self._branches.pop(minute).items():
                yield Group(minute, context, bodies)

    def _split_off_special_values(self, minute: int) -> None:
        """A shift may have led to values that play differently, such as END 0."""
        for context, bodies in self._branches.pop(minute).items():
            for body, branches in bodies.items():
                self._add_split_up(minute, body, context, merged(branches))

    def _add_split_up(self, minute: int, body: Any, context: Context, whole: Likelihood) -> None:
        tally, alike = self._tally, self._tally.alike
        special: dict[int, int] = defaultdict(int)
        for value in [value for value in whole.shares if value not in alike]:
            special[max(tally.low, min(tally.high, value))] += whole.shares[value]
        for value, share in special.items():
            self.add_one_value(minute, body, context, value, share, whole.total)
        if special:
            ordinary = {value: share for value, share in whole.shares.items() if value in alike}
            whole = Likelihood(ordinary, whole.total)
        if whole.shares:
            self.add(minute, body, context, Branch(whole))


def merged(branches: list[Branch]) -> Likelihood:
    """The sum of their likelihoods, over a common total."""
    first = branches[0]
    if len(branches) == 1 and first.out_of == 1 and not first.shift:
        return first.earlier
    shares: dict[int, int] = {}
    total = first.earlier.total * first.out_of
    for branch in branches:
        ways, shift = branch.ways, branch.shift
        if (own_total := branch.earlier.total * branch.out_of) != total:
            common = lcm(total, own_total)
            if (scale := common // total) > 1:
                shares = {value: share * scale for value, share in shares.items()}
            total, ways = common, ways * (common // own_total)
        for value, share in branch.earlier.shares.items():
            value += shift
            shares[value] = shares.get(value, 0) + share * ways
    return Likelihood(shares, total)
