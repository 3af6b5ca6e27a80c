"""How each Other Suns species tires and recovers.

A character's sleep debt and CON put them in a zone, from 0 to 9. Their species then turns that
zone into a stage of tiredness, from 1 to 7.
"""

from bisect import bisect_right
from fractions import Fraction
from functools import cache
from math import lcm
from typing import NamedTuple

from rules.gametime import HOUR


class Species(NamedTuple):
    # One digit for each zone, which is the stage in that zone.
    stage_by_zone: str
    # Each `period` minutes of sleep take CON / `divisor` hours off the sleep debt.
    divisor: int
    period: int
    # The species sleeps once a day, where the others take many naps.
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

# Where zones 0 to 9 start, in half hours per point of CON, for each value of the
# rule option `zone_gap`.
ZONE_STARTS = {"extend": (0, 1, 3, 4, 5, 6, 7, 8, 9, 10), "shift": (0, 1, 2, 3, 4, 5, 6, 7, 8, 9)}

# Sleep takes a fraction of a minute off the debt each minute. To avoid rounding, the debt is
# counted in ticks, which are so small that every species recovers a whole number of them a minute.
TICKS_PER_MINUTE = lcm(
    *(Fraction(HOUR, s.divisor * s.period).denominator for s in SPECIES.values())
)


class NextStage(NamedTuple):
    # How many more minutes awake it takes to reach the stage.
    minutes: int
    stage: int


class Stages(NamedTuple):
    """The stages that one character passes through, and the debt in ticks at which each starts."""

    starts: tuple[int, ...]
    stages: tuple[int, ...]

    def stage_at(self, debt: int) -> int:
        return self.stages[bisect_right(self.starts, max(0, debt)) - 1]

    def next_stage(self, debt: int) -> NextStage | None:
        """The stage that staying awake leads to next, or None from the last stage."""
        index = bisect_right(self.starts, debt)
        if index == len(self.starts):
            return None
        minutes = divide_rounding_up(self.starts[index] - debt, TICKS_PER_MINUTE)
        return NextStage(minutes, self.stages[index])

    def start_of(self, stage: int) -> int:
        """The debt in ticks at which a stage starts, or the next one if the species skips it."""
        return self.starts[bisect_right(self.stages, stage - 1)]


def divide_rounding_up(dividend: int, divisor: int) -> int:
    return (dividend + divisor - 1) // divisor


@cache
def stages_for(species: str, con: int, zone_gap: str) -> Stages:
    starts: dict[int, int] = {}
    zones = zip(SPECIES[species].stage_by_zone, ZONE_STARTS[zone_gap], strict=True)
    for stage, half_hours in zones:
        # Several zones can have the same stage, which then starts with the first of them.
        starts.setdefault(int(stage), con * half_hours * HOUR // 2 * TICKS_PER_MINUTE)
    return Stages(tuple(starts.values()), tuple(starts))


def ticks_per_minute_asleep(species: str, con: int) -> int:
    """How many ticks of sleep debt one minute of sleep takes away."""
    kind = SPECIES[species]
    return con * HOUR * TICKS_PER_MINUTE // (kind.divisor * kind.period)
