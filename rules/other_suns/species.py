"""How each species tires and recovers."""

from bisect import bisect_right
from fractions import Fraction
from functools import cache
from math import lcm
from typing import NamedTuple

from rules.gametime import HOUR


class Species(NamedTuple):
    stage_by_zone: str
    # Each `period` minutes of sleep take CON / `divisor` hours off the clock.
    divisor: int
    period: int
    long_sleeper: bool = False


SPECIES = {
    "Altani": Species("1234677777", 22, 15),
    "Ata'a": Species("1122334567", 9, 37),
    "Auuri": Species("1112233467", 5, 66),
    "Bjora": Species("1112345667", 2, 165, long_sleeper=True),
    "H'Reli": Species("1234566777", 22, 15),
    "Human": Species("1123456777", 2, 165, long_sleeper=True),
    "Korli": Species("1112233467", 5, 66),
    "L'Drey": Species("1234677777", 22, 15),
    "Sanchenzii": Species("1234567777", 22, 15),
    "Silithii": Species("1233456777", 11, 30),
    "Skiltaire": Species("1234667777", 33, 10),
    "Uquoi": Species("1123456777", 2, 165, long_sleeper=True),
}

# Where zones 0 to 9 start, in half hours per point of CON, for each `zone_gap`.
ZONE_STARTS = {"extend": (0, 1, 3, 4, 5, 6, 7, 8, 9, 10), "shift": (0, 1, 2, 3, 4, 5, 6, 7, 8, 9)}

# The clock is an exact fraction. In ticks, every species recovers a whole number each minute.
TICKS_PER_MINUTE = lcm(
    *(Fraction(HOUR, s.divisor * s.period).denominator for s in SPECIES.values())
)


class Stages(NamedTuple):
    """The clock readings, in ticks, at which one character's stages begin."""

    starts: tuple[int, ...]
    stages: tuple[int, ...]

    def at(self, clock: int) -> int:
        return self.stages[bisect_right(self.starts, max(0, clock)) - 1]

    def after(self, clock: int) -> tuple[int, int] | None:
        """Waking minutes until the next stage, and that stage."""
        index = bisect_right(self.starts, clock)
        if index == len(self.starts):
            return None
        return -((clock - self.starts[index]) // TICKS_PER_MINUTE), self.stages[index]

    def start_of(self, least_stage: int) -> int:
        return self.starts[bisect_right(self.stages, least_stage - 1)]


@cache
def stages_for(species: str, con: int, zone_gap: str) -> Stages:
    starts: dict[int, int] = {}
    for stage, half_hours in zip(
        SPECIES[species].stage_by_zone, ZONE_STARTS[zone_gap], strict=True
    ):
        starts.setdefault(int(stage), con * half_hours * HOUR // 2 * TICKS_PER_MINUTE)
    return Stages(tuple(starts.values()), tuple(starts))


def ticks_per_minute_asleep(species: str, con: int) -> int:
    kind = SPECIES[species]
    return con * HOUR * TICKS_PER_MINUTE // (kind.divisor * kind.period)
