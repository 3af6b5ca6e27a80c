"""A timeline for looking ahead, which is faster for keeping no record."""

from rules.engine.facts import Fact, Kind
from rules.engine.ruleset import Outcome, Reading
from rules.engine.timeline import Timeline


class SilentTimeline(Timeline):
    def tell(self, fact: Fact, kind: Kind = "note") -> None:
        """Nobody reads what happens here."""

    def _mark(self, gauge: Reading | None = None) -> None:
        """Nor charts it."""

    def _apply(
        self, outcome: Outcome, kind: Kind, cause: Fact | None = None, key: str = ""
    ) -> None:
        self._undergo(outcome)
