"""A timeline for looking ahead, which is faster for keeping no record."""

from rules.engine.character import Dose, Effect
from rules.engine.facts import Fact, Kind
from rules.engine.ruleset import Outcome, Reading
from rules.engine.timeline import Timeline

_HELD = Effect(Dose("held", None, suspends=True), None)


class SilentTimeline(Timeline):
    @classmethod
    def held_still(cls, start: Timeline) -> "SilentTimeline":
        """A copy whose awake clocks stand still, so that no test comes."""
        later = cls(start.rules, start.character, start.now, start.calendar, start.effort)
        later.effects, later.called_tests = (_HELD,), ()
        return later

    def tell(self, fact: Fact, kind: Kind = "note") -> None:
        """Nobody reads what happens here."""

    def _mark(self, gauge: Reading | None = None) -> None:
        """Nor charts it."""

    def _apply(
        self, outcome: Outcome, kind: Kind, cause: Fact | None = None, key: str = ""
    ) -> None:
        self._undergo(outcome)
