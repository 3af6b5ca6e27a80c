"""What happens to a character, as plain text with enough structure to count and chart it."""

from dataclasses import dataclass
from typing import Annotated, Literal, NamedTuple

from annotated_types import Interval, MaxLen

from rules.gametime import Moment

Face = Annotated[int, Interval(ge=1, le=1000)]
Text = Annotated[str, MaxLen(2000)]

# `routine` is the unremarkable: habitual sleeps, and the bot's own dice.
Kind = Literal["routine", "note", "alert", "turning", "passed", "failed", "rolled", "withdrawn"]
ROLLS: tuple[Kind, ...] = ("passed", "failed", "rolled")


class Die(NamedTuple):
    value: Face
    entered: bool = False
    # The failure that a Fate point re-rolled.
    replaces: Face | None = None


@dataclass(frozen=True, slots=True)
class Event:
    minute: Moment
    kind: Kind
    text: Text
    # What players read instead of `text` when rolls are secret.
    veiled: Text = ""
    # The key under which this event's die is stored, if it had one.
    die: Text = ""

    def shown(self, *, veil: bool) -> str:
        return (self.veiled or self.text) if veil else self.text


class Mark(NamedTuple):
    """From `minute` on, a character was asleep or not, and this tired out of 100."""

    minute: Moment
    asleep: bool
    tiredness: Annotated[int, Interval(ge=0, le=100)]


def die_key(minute: int, test_key: str) -> str:
    return f"{minute} {test_key}"
