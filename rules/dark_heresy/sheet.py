"""Makes a Dark Heresy body from a character's stats, and reads their numbers off it."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType

from msgspec import convert, to_builtins
from msgspec.structs import replace

from rules.dark_heresy.body import STATS, Acolyte, Characteristics, fresh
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
        self._grace = options.grace

    def create(self, stats: Values, awake: int) -> Acolyte:
        body = fresh(_characteristics(stats), self._grace)
        return body.with_clocks_moved(awake, self._grace) if awake else body

    def stats_of(self, body: Acolyte) -> Values:
        return dict(to_builtins(body.sheet))

    def with_stats(self, body: Acolyte, stats: Values) -> Acolyte:
        return replace(body, sheet=_characteristics(stats))

    def adapt_to_new_rules(self, body: Acolyte, previous: Sheet[Acolyte]) -> Acolyte:
        """A change to the hours before the first Toughness test moves the next test as far."""
        assert isinstance(previous, DarkHeresySheet)
        ladder = replace(body.ladder, due=max(0, body.ladder.due + self._grace - previous._grace))
        return replace(body, ladder=ladder).with_clocks_moved(0, self._grace)

    def minutes_awake(self, body: Acolyte) -> int:
        return body.awake

    def readings(self, body: Acolyte) -> Sequence[Reading]:
        return (
            Reading("Fatigue", body.fatigue, 0, body.sheet.tb),
            Reading("Int", body.intelligence, 0, body.sheet.intelligence),
        )

    def summary(self, body: Acolyte) -> Mapping[str, int | float]:
        return {
            "hours_awake": body.awake / HOUR,
            "fatigue": body.fatigue,
            "intelligence_loss": body.intelligence_loss,
        }


def _characteristics(stats: Values) -> Characteristics:
    return convert(without_ordinary_bonuses(STATS, stats), Characteristics)
