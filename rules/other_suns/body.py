"""An Other Suns character's stats, clock and END."""

from functools import partial
from typing import Annotated

from msgspec import Meta, Struct

from rules.gametime import HOUR, Minutes
from rules.other_suns.profile_notation import NOTATION
from rules.other_suns.species import SPECIES, TICKS_PER_MINUTE
from rules.stats import Field

MAX_CON = 100
MAX_END = 999

_stat = partial(Field, low=1, notation=NOTATION)

STATS = (
    Field("species", "Species", aliases=("race",), choices=tuple(SPECIES), usual="Human"),
    _stat("con", "CON", aliases=("constitution",), high=MAX_CON, usual=12),
    _stat("max_end", "END", aliases=("endurance", "max END", "END max"), high=MAX_END, usual=20),
)


class Spacer(Struct, frozen=True):
    species: str
    con: Annotated[int, Meta(ge=1, le=MAX_CON)]
    max_end: Annotated[int, Meta(ge=1, le=MAX_END)]
    end: Annotated[int, Meta(ge=0, le=MAX_END)]
    # The sleep debt, in `TICKS_PER_MINUTE`.
    clock_ticks: Annotated[int, Meta(ge=0, le=10**17)] = 0
    # Minutes towards the next END spent, and the next END regained.
    strain: Annotated[int, Meta(ge=0, le=HOUR)] = 0
    respite: Minutes = 0
    regain_due: bool = False

    def __post_init__(self) -> None:
        if self.species not in SPECIES:
            raise ValueError("there is no such species")
        if self.end > self.max_end:
            raise ValueError("end is above max_end")

    @property
    def debt(self) -> int:
        return self.clock_ticks // TICKS_PER_MINUTE
