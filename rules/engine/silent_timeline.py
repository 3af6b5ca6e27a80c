"""A timeline for looking ahead, which is faster because it records no events."""

from typing import Self

from rules.engine.facts import Fact, Kind
from rules.engine.ruleset import Outcome, Reading
from rules.engine.timeline import Timeline


class SilentTimeline(Timeline):
    @classmethod
    def copy_of(cls, start: Timeline) -> Self:
        """A silent copy of a timeline as it is now. It spends the same `Effort`."""
        return cls(start.rules, start.character, start.now, start.calendar, start.effort)

    def record(self, fact: Fact, kind: Kind = "note") -> None:
        """Do nothing, since nobody reads the events of a look ahead."""

    def record_chart_point(self, gauge: Reading | None = None) -> None:
        """Do nothing, since a look ahead is never charted."""

    def apply(self, outcome: Outcome, kind: Kind, cause: Fact | None = None, key: str = "") -> None:
        """Apply the outcome, and record nothing."""
        self.apply_silently(outcome)
