"""What one row tried, and what it found."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Literal

# "wrong" is any other broken promise, such as a change half applied or a GM left uninformed.
Kind = Literal["lost", "doubled", "wrong"]


class Stuck(Exception):
    """The scenario can't go on, because of something that is already in the tally."""


@dataclass
class Tally:
    # How many faults were tried, and how many acknowledged changes were then checked.
    faults: int = 0
    changes: int = 0
    # Cards that came twice in the one way that docs/reliability.md allows.
    repeats: int = 0
    findings: dict[Kind, list[str]] = field(default_factory=lambda: defaultdict(list))
    # One of the findings is that something never happened.
    waited_in_vain: bool = False
    # Figures for the reader, which pass or fail nothing.
    measured: list[str] = field(default_factory=list)
    # The scenario broke or timed out, which says nothing about the bot either way.
    error: str = ""
    log: str = ""
    # Why the row was not run, if it wasn't.
    skipped: str = ""
    seconds: float = 0

    @property
    def found_any(self) -> bool:
        return any(self.findings.values())

    def has_finding(self, words: str) -> bool:
        return any(words in finding for found in self.findings.values() for finding in found)

    def expect(self, holds: object, promise: str, kind: Kind = "wrong") -> None:
        """Note a finding unless it holds."""
        if not holds:
            self.findings[kind].append(f"expected: {promise}")

    def require(self, holds: object, promise: str, kind: Kind = "wrong") -> None:
        """Like `expect`, where there is no going on without it."""
        self.expect(holds, promise, kind)
        if not holds:
            raise Stuck

    def count(self, found: int, wanted: int, what: str) -> None:
        """Note too few as lost, and too many as doubled."""
        if found != wanted:
            self.findings["lost" if found < wanted else "doubled"].append(
                f"{what}: {found} instead of {wanted}"
            )
