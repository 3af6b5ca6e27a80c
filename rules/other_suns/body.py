"""An Other Suns character's stats, sleep debt and END (endurance)."""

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


class Spacer(Struct, frozen=True, gc=False):
    """Everything that these rules know about one character: their stats and their tiredness."""

    species: str
    con: Annotated[int, Meta(ge=1, le=MAX_CON)]
    max_end: Annotated[int, Meta(ge=1, le=MAX_END)]
    end: Annotated[int, Meta(ge=0, le=MAX_END)]
    # The sleep debt, in ticks. A tick is a small fraction of a minute: see `TICKS_PER_MINUTE`.
    clock_ticks: Annotated[int, Meta(ge=0, le=10**17)] = 0
    # Minutes awake at stage 5 or worse since END was last spent. At 60, more END is spent.
    strain: Annotated[int, Meta(ge=0, le=HOUR)] = 0
    # Minutes of unbroken rest or sleep since END was last regained.
    respite: Minutes = 0
    # The character has rested long enough, and the die for regaining END has yet to be rolled.
    regain_due: bool = False

    def __post_init__(self) -> None:
        if self.species not in SPECIES:
            raise ValueError("there is no such species")
        if self.end > self.max_end:
            raise ValueError("end is above max_end")

    @property
    def debt(self) -> int:
        """The sleep debt in whole minutes."""
        return self.clock_ticks // TICKS_PER_MINUTE
