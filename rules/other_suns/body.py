"""An Other Suns character's stats, clock and END."""

from dataclasses import dataclass
from functools import partial
from typing import Annotated

from annotated_types import Interval, Predicate

from rules.gametime import HOUR, Minutes
from rules.other_suns.profile import NOTATION
from rules.other_suns.species import SPECIES
from rules.stats import Field

MAX_CON = 100
MAX_END = 999

_stat = partial(Field, low=1, notation=NOTATION)

STATS = (
    Field("species", "Species", aliases=("race",), choices=tuple(SPECIES), usual="Human"),
    _stat("con", "CON", aliases=("constitution",), high=MAX_CON, usual=12),
    _stat("max_end", "END", aliases=("endurance", "max END", "END max"), high=MAX_END, usual=20),
)


def is_species(name: str) -> bool:
    return name in SPECIES


@dataclass(frozen=True)
class Spacer:
    species: Annotated[str, Predicate(is_species)]
    con: Annotated[int, Interval(ge=1, le=MAX_CON)]
    max_end: Annotated[int, Interval(ge=1, le=MAX_END)]
    end: Annotated[int, Interval(ge=0, le=MAX_END)]
    clock_ticks: Annotated[int, Interval(ge=0, le=10**17)] = 0
    # Minutes towards the next END spent, and the next END regained.
    strain: Annotated[int, Interval(ge=0, le=HOUR)] = 0
    respite: Minutes = 0
    regain_due: bool = False

    def __post_init__(self) -> None:
        if self.end > self.max_end:
            raise ValueError("end is above max_end")
