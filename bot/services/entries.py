"""The log's entries: who did what to whom, with every die."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Annotated

from annotated_types import Interval, MaxLen

from rules.character import MAX_NAME, Id
from rules.events import Event, Mark, Text
from rules.gametime import Minutes

EVENTS_PER_ENTRY = 8
MARKS_PER_ENTRY = 1000


class Audience(IntEnum):
    EVERYONE = 0
    GM = 1
    # The entry only feeds the timeline chart.
    NOBODY = 2


@dataclass(frozen=True, slots=True)
class Entry:
    at: Annotated[float, Interval(ge=0, le=10**11)]
    clock: Minutes
    action: Text
    actor: Id | None = None
    audience: Audience = Audience.EVERYONE
    character_id: Annotated[int, Interval(ge=1, lt=2**31 - 1)] | None = None
    name: Annotated[str, MaxLen(MAX_NAME)] = ""
    # The character was hidden, or rolls were secret, at the time.
    hidden: bool = False
    veiled: bool = False
    events: Annotated[tuple[Event, ...], MaxLen(EVENTS_PER_ENTRY)] = ()
    # These replace all of the character's earlier marks from their first minute on.
    marks: Annotated[tuple[Mark, ...], MaxLen(MARKS_PER_ENTRY)] = ()
