"""Adds up how all the futures ended, into the odds."""

from collections import defaultdict
from math import lcm
from typing import Any

from msgspec import Struct

from rules.engine.ruleset import Simulation
from rules.forecast.futures import Likelihood
from rules.forecast.odds import Odds, Spread


class Ending(Struct, gc=False):
    # The minute of the downfall, or None if the character lasted to the end.
    down_at: int | None
    body: Any
    likelihood: Likelihood


def summed_up(simulation: Simulation, tallied: str, endings: list[Ending]) -> Odds:
    """`tallied` names the measure whose real values are in the likelihoods, and not in the body."""
    total = lcm(*{ending.likelihood.total for ending in endings})
    downfalls: dict[int, int] = defaultdict(int)
    measures: dict[str, dict[int, int]] = defaultdict(lambda: defaultdict(int))
    for ending in endings:
        shares, scale = ending.likelihood.shares, total // ending.likelihood.total
        weight = sum(shares.values()) * scale
        if ending.down_at is not None:
            downfalls[ending.down_at] += weight
        for name, value in simulation.measures(ending.body).items():
            if name == tallied:
                for real_value, share in shares.items():
                    measures[name][real_value] += share * scale
            else:
                measures[name][value] += weight

    def spread(weights: dict[int, int]) -> Spread:
        return Spread(dict(sorted(weights.items())), total)

    return Odds(spread(downfalls), {name: spread(each) for name, each in measures.items()})
