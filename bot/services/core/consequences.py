"""What a use case says has happened. The commit derives the log, undo step and outbox from it."""

from collections.abc import Sequence

from msgspec import Struct

from bot.services.core.stored.records import Scope
from bot.store.writes import Write
from rules.engine.character import Character, Identity
from rules.engine.facts import ChartPoint, Event


class Acted(Struct, frozen=True):
    """What the log calls this unit of work. A secret one is for the GM's eyes."""

    action: str
    secret: bool = False
    # Set if it is a change of its own, which one `/undo` takes back.
    undo_scope: Scope | None = None


class Named(Struct, frozen=True):
    """What became of another user, such as being made GM. The log tells it under their name."""

    user: int
    action: str


class CharacterEvents(Struct, frozen=True):
    """Part of one character's story, for the log and the timeline chart."""

    character: Character
    events: Sequence[Event]
    marks: Sequence[ChartPoint] = ()

    @property
    def identity(self) -> Identity:
        return self.character.identity


class Answered(Struct, frozen=True):
    """The advance was rolled for, so nothing undone before can be redone."""


class RollsCalled(Struct, frozen=True):
    """Everyone awaited is pinged, and their timers start afresh."""


class DeadlinePassed(Struct, frozen=True):
    rolled_for: Sequence[int]


class AdvanceUndone(Struct, frozen=True):
    pass


class ClockRan(Struct, frozen=True):
    pass


class ClockStep(Struct, frozen=True):
    """The time that the running clock has added becomes an undo step."""


class Rewound(Struct, frozen=True):
    """A step was undone or redone."""


class Moved(Struct, frozen=True):
    """The campaign is now in another channel."""


class TimerFired(Struct, frozen=True):
    key: str


class Announced(Struct, frozen=True):
    """News with no card to stand on, for one user or for the channel."""

    minute: int
    text: str
    user: int | None = None


class GmTold(Struct, frozen=True):
    """Private news, which waits for the GM's next command."""

    text: str
    # When it happened in the game, and to whom, if an undo could make it untrue.
    minute: int | None = None
    character_id: int | None = None


class Stored(Struct, frozen=True):
    """Rows that only this use case knows how to write."""

    writes: Sequence[Write]


Consequence = (
    Acted
    | Named
    | CharacterEvents
    | Answered
    | RollsCalled
    | DeadlinePassed
    | AdvanceUndone
    | ClockRan
    | ClockStep
    | Rewound
    | Moved
    | TimerFired
    | Announced
    | GmTold
    | Stored
)
