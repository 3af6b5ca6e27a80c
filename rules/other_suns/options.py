"""The Other Suns rule options, which a GM can change with `/campaign settings`."""

from typing import NamedTuple

from rules.gametime import DAY
from rules.other_suns.body import Spacer
from rules.other_suns.species import ZONE_STARTS, Stages, stages_for
from rules.stats import Field, Values

OPTIONS = (
    Field(
        "zone_gap",
        "The gap after zone 1",
        choices=tuple(ZONE_STARTS),
        meanings=("zone 1 fills it", "later zones start sooner"),
        usual="extend",
    ),
    Field(
        "recovery",
        "Sleep counts by",
        choices=("rate", "periods"),
        meanings=("the minute", "whole periods"),
        usual="rate",
    ),
    Field("rest_minutes", "Minutes of rest for 1D6 END", low=1, high=DAY, usual=15),
)


class Options(NamedTuple):
    """A campaign's values for the options above."""

    zone_gap: str
    whole_periods: bool
    rest_minutes: int

    @classmethod
    def from_values(cls, values: Values) -> "Options":
        periods = values["recovery"] == "periods"
        return cls(str(values["zone_gap"]), periods, int(values["rest_minutes"]))

    def stages(self, body: Spacer) -> Stages:
        """The sleep debt at which each stage of tiredness begins, for this character."""
        return stages_for(body.species, body.con, self.zone_gap)

    def stage(self, body: Spacer) -> int:
        """The stage of tiredness that this character is at now, from 1 to 7."""
        return stages_for(body.species, body.con, self.zone_gap).stage_at(body.clock_ticks)
