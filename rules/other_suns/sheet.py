"""Makes an Other Suns body from a character's stats, and reads their numbers off it."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType

from msgspec.structs import replace

from rules.engine.ruleset import Adjustable, Reading, Sheet
from rules.gametime import HOUR
from rules.other_suns.body import STATS, Spacer
from rules.other_suns.endurance import STRAIN_STAGE
from rules.other_suns.options import Options
from rules.other_suns.species import TICKS_PER_MINUTE
from rules.stats import Values


class OtherSunsSheet(Sheet[Spacer]):
    stats = STATS
    adjustable = MappingProxyType({"end": Adjustable("END", -1)})

    def __init__(self, options: Options) -> None:
        self._options = options

    def create(self, stats: Values, awake: int) -> Spacer:
        """A new character with full END, and a sleep debt of `awake` minutes."""
        end = int(stats["max_end"])
        body = Spacer(str(stats["species"]), int(stats["con"]), end, end, awake * TICKS_PER_MINUTE)
        strain_starts = self._options.stages(body).start_of(STRAIN_STAGE) // TICKS_PER_MINUTE
        # Past hours cost a newcomer no END, but the hour that is under way counts towards the next.
        return replace(body, strain=max(0, awake - strain_starts) % HOUR)

    def stats_of(self, body: Spacer) -> Values:
        return {"species": body.species, "con": body.con, "max_end": body.max_end}

    def with_stats(self, body: Spacer, stats: Values) -> Spacer:
        """The character with new stats and the same sleep debt. Full END follows a new maximum."""
        new = replace(self.create(stats, 0), clock_ticks=body.clock_ticks)
        end = new.end if body.end == body.max_end else min(body.end, new.end)
        strain = body.strain if self._options.stage(new) >= STRAIN_STAGE else 0
        return replace(new, end=end, strain=strain, respite=body.respite if end < new.end else 0)

    def minutes_awake(self, body: Spacer) -> int:
        return body.debt

    def readings(self, body: Spacer) -> Sequence[Reading]:
        """The numbers whose changes are reported to players."""
        stage = self._options.stage(body)
        return Reading("stage", stage, 1, 7), Reading("END", body.end, 0, body.max_end)

    def summary(self, body: Spacer) -> Mapping[str, int | float]:
        """This character's numbers in the summary of an export."""
        return {
            "hours_awake": body.clock_ticks / (TICKS_PER_MINUTE * HOUR),
            "stage": self._options.stage(body),
            "end": body.end,
        }
