"""Makes a Dark Heresy body from a character's stats, and reads their numbers off it."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType

from msgspec import convert, to_builtins
from msgspec.structs import replace

from rules.dark_heresy.body import STATS, Acolyte, Characteristics, rested_body
from rules.dark_heresy.options import Options
from rules.engine.ruleset import Adjustable, Reading, Sheet
from rules.gametime import HOUR
from rules.stats import Values, without_ordinary_bonuses


class DarkHeresySheet(Sheet[Acolyte]):
    stats = STATS
    adjustable = MappingProxyType(
        {"fatigue": Adjustable("Fatigue", 1), "intelligence": Adjustable("Int", -1)}
    )

    def __init__(self, options: Options) -> None:
        self._waking_day = options.waking_day

    def create(self, stats: Values, awake: int) -> Acolyte:
        body = rested_body(_characteristics_from(stats), self._waking_day)
        return body.with_clocks_moved(awake, self._waking_day) if awake else body

    def stats_of(self, body: Acolyte) -> Values:
        return dict(to_builtins(body.sheet))

    def with_stats(self, body: Acolyte, stats: Values) -> Acolyte:
        return replace(body, sheet=_characteristics_from(stats))

    def adapt_to_new_rules(self, body: Acolyte, previous: Sheet[Acolyte]) -> Acolyte:
        """If the GM changes `awake_hours`, the next Toughness test moves by the same amount."""
        assert isinstance(previous, DarkHeresySheet)
        moved_by = self._waking_day - previous._waking_day
        ladder = replace(body.ladder, due=max(0, body.ladder.due + moved_by))
        # Moving the clocks by 0 counts any test that is now in the past as passed.
        return replace(body, ladder=ladder).with_clocks_moved(0, self._waking_day)

    def minutes_awake(self, body: Acolyte) -> int:
        return body.awake

    def readings(self, body: Acolyte) -> Sequence[Reading]:
        """The numbers whose changes are reported to players."""
        return (
            Reading("Fatigue", body.fatigue, 0, body.sheet.tb),
            Reading("Int", body.intelligence, 0, body.sheet.intelligence),
        )

    def summary(self, body: Acolyte) -> Mapping[str, int | float]:
        """This character's numbers in the summary of an export."""
        return {
            "hours_awake": body.awake / HOUR,
            "fatigue": body.fatigue,
            "intelligence_loss": body.intelligence_loss,
        }


def _characteristics_from(stats: Values) -> Characteristics:
    return convert(without_ordinary_bonuses(STATS, stats), Characteristics)
