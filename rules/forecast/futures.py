"""A queue of the futures that a forecast has yet to follow.

A future is one way that the dice can have fallen so far. Futures that reach the same state in the
same minute are merged, which is what keeps a forecast from doubling with every roll.

A ruleset may have a `Tally`: a number, such as END, whose exact value seldom affects play. Futures
that differ only in the tally, such as END 7 and END 8, are merged too. The merged future is played
once, with a stand-in value in its body. When play shifts the stand-in, say by -1, every real value
is shifted by the same amount.
"""

from collections import defaultdict
from collections.abc import Iterator
from math import lcm
from typing import Any

from msgspec import Struct

from rules.engine.character_state import Circumstances
from rules.engine.orders import Order
from rules.engine.ruleset import Tally

# This is used for a ruleset that has no tally, so that no special case is needed. Its value is
# always 0.
NO_TALLY = Tally("", 0, 0, range(1), lambda body, value: body)


class FutureContext(Struct, frozen=True, cache_hash=True):
    """All of a future's state, apart from the body and the minute."""

    circumstances: Circumstances
    # If an advance is still waiting for rolls: the orders to be carried out when it ends.
    orders: tuple[Order, ...]
    # The character was down when the forecast began, and has not recovered since.
    is_still_down: bool


class Likelihood(Struct, gc=False):
    """How likely a future is. The chance of each value of its tally is its share over `total`.

    These are not `Fraction`s, because reducing a fraction at every step is slow.
    """

    shares: dict[int, int]
    total: int


class Branch(Struct, gc=False):
    """One way to reach a state: from an earlier future, by a roll with chance `ways / out_of`."""

    earlier: Likelihood
    # How much this branch adds to the tally.
    shift: int = 0
    ways: int = 1
    out_of: int = 1


class FutureGroup(Struct, gc=False):
    """Futures that differ only in their body."""

    minute: int
    context: FutureContext
    # For each body, all the branches that lead to it. `merge_branches` adds up their chances.
    bodies: dict[Any, list[Branch]]


class Futures:
    """The futures that are waiting to be played. Iterating removes them, earliest first."""

    def __init__(self, tally: Tally) -> None:
        self._tally = tally
        self._stand_in = (tally.alike.start + tally.alike.stop) // 2
        # By minute, then by context, then by body.
        self._branches: dict[int, dict[FutureContext, dict[Any, list[Branch]]]] = defaultdict(
            lambda: defaultdict(dict)
        )
        self._minutes_with_shifts: set[int] = set()

    def add(self, minute: int, body: Any, context: FutureContext, branch: Branch) -> None:
        """Queue a future.

        It is merged with any other that has the same minute, context and body.
        """
        if branch.shift:
            body = self._tally.put(body, self._stand_in)
            self._minutes_with_shifts.add(minute)
        self._branches[minute][context].setdefault(body, []).append(branch)

    def add_with_tally(
        self,
        minute: int,
        body: Any,
        context: FutureContext,
        value: int,
        share: int = 1,
        total: int = 1,
    ) -> None:
        """Queue a future whose tally is exactly `value`, and whose chance is `share / total`.

        An ordinary value is replaced in the body by the stand-in. A special value, such as END 0,
        plays differently, so the body keeps it.
        """
        body = self._tally.put(body, self._stand_in if value in self._tally.alike else value)
        self.add(minute, body, context, Branch(Likelihood({value: share}, total)))

    def __iter__(self) -> Iterator[FutureGroup]:
        """Remove and yield the futures, earliest first. More may be added during the loop.

        Going in order of time lets the branches that lead to a state be merged before it is played.
        """
        while self._branches:
            minute = min(self._branches)
            if minute in self._minutes_with_shifts:
                self._minutes_with_shifts.remove(minute)
                self._split_off_special_values(minute)
            for context, bodies in self._branches.pop(minute).items():
                yield FutureGroup(minute, context, bodies)

    def _split_off_special_values(self, minute: int) -> None:
        """Queue this minute's futures again, with each special tally value in a future of its own.

        A shift may have led to a value that plays differently from the stand-in, such as END 0.
        """
        for context, bodies in self._branches.pop(minute).items():
            for body, branches in bodies.items():
                self._add_split_by_tally(minute, body, context, merge_branches(branches))

    def _add_split_by_tally(
        self, minute: int, body: Any, context: FutureContext, whole: Likelihood
    ) -> None:
        """Queue one future for each special tally value in `whole`, and one for all the others."""
        tally, alike = self._tally, self._tally.alike
        special: dict[int, int] = defaultdict(int)
        for value in [value for value in whole.shares if value not in alike]:
            special[max(tally.low, min(tally.high, value))] += whole.shares[value]
        for value, share in special.items():
            self.add_with_tally(minute, body, context, value, share, whole.total)
        if special:
            ordinary = {value: share for value, share in whole.shares.items() if value in alike}
            whole = Likelihood(ordinary, whole.total)
        if whole.shares:
            self.add(minute, body, context, Branch(whole))


def merge_branches(branches: list[Branch]) -> Likelihood:
    """Add up the likelihoods of branches that lead to one state, over a common denominator."""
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
