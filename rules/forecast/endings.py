"""Adds up how all of a forecast's futures ended, to give the odds.

A future is one way that the dice can fall. It ends at the character's downfall, such as a collapse,
or else at the end of the forecast.
"""

from collections import defaultdict
from math import lcm
from typing import Any

from msgspec import Struct

from rules.engine.ruleset import Simulation
from rules.forecast.futures import Likelihood
from rules.forecast.odds import Odds, Spread


class Ending(Struct, gc=False):
    """The state in which one future ended, and how likely that future is."""

    # The minute of the downfall, or None if the character lasted to the end.
    down_at: int | None
    body: Any
    likelihood: Likelihood


def odds_from_endings(simulation: Simulation, tally_name: str, endings: list[Ending]) -> Odds:
    """Add up the chance of going down in each minute, and of each final value of each measure.

    `tally_name` names the one measure, such as END, that is not read from the bodies. They hold
    only a stand-in for it, and its real values are the keys of `Likelihood.shares`.
    """
    total = lcm(*{ending.likelihood.total for ending in endings})
    downfalls: dict[int, int] = defaultdict(int)
    measures: dict[str, dict[int, int]] = defaultdict(lambda: defaultdict(int))
    for ending in endings:
        shares, scale = ending.likelihood.shares, total // ending.likelihood.total
        weight = sum(shares.values()) * scale
        if ending.down_at is not None:
            downfalls[ending.down_at] += weight
        for name, value in simulation.measures(ending.body).items():
            if name == tally_name:
                for real_value, share in shares.items():
                    measures[name][real_value] += share * scale
            else:
                measures[name][value] += weight

    def to_spread(weights: dict[int, int]) -> Spread:
        return Spread(dict(sorted(weights.items())), total)

    return Odds(to_spread(downfalls), {name: to_spread(each) for name, each in measures.items()})
