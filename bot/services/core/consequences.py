"""What a use case adds to its unit of work, to say what has to follow from its change.

The commit turns these into log entries, an undo step and messages in the outbox.
"""

from collections.abc import Sequence

from msgspec import Struct

from bot.services.core.stored.records import Scope
from bot.store.writes import Write
from rules.engine.character import Character, Identity
from rules.engine.facts import ChartPoint, Event


class Acted(Struct, frozen=True):
    """What was done, such as `/sleep Mira`, for the log. Only the GM sees a secret one."""

    action: str
    secret: bool = False
    # Set if this is an undo step: a change that one `/undo` takes back. A roll is not one.
    undo_scope: Scope | None = None


class Named(Struct, frozen=True):
    """Something was done to a user, such as making them GM. It is logged under that user's name."""

    user: int
    action: str


class CharacterEvents(Struct, frozen=True):
    """What happened to one character in the game, for the log and its chart."""

    character: Character
    events: Sequence[Event]
    marks: Sequence[ChartPoint] = ()

    @property
    def identity(self) -> Identity:
        return self.character.identity


class Answered(Struct, frozen=True):
    """Someone rolled. Steps that were undone before this can no longer be redone."""


class RollsCalled(Struct, frozen=True):
    """Everyone who has to roll is pinged, and the nudge and the deadline count from now."""


class DeadlinePassed(Struct, frozen=True):
    """The deadline for rolls passed, so the bot rolled for these users."""

    rolled_for: Sequence[int]


class AdvanceUndone(Struct, frozen=True):
    """An undo has taken the latest advance back."""

    pass


class ClockRan(Struct, frozen=True):
    """The running clock made this change, and not a user."""

    pass


class ClockStep(Struct, frozen=True):
    """The time that the running clock has added becomes an undo step."""

    # What `/undo` calls the step.
    action: str


class Rewound(Struct, frozen=True):
    """A step was undone or redone."""


class Moved(Struct, frozen=True):
    """The campaign is now in another channel."""


class TimerFired(Struct, frozen=True):
    """The stored timer with this key has been dealt with."""

    key: str


class Announced(Struct, frozen=True):
    """News to post in a message of its own, which pings `user` if there is one."""

    minute: int
    text: str
    user: int | None = None


class GmTold(Struct, frozen=True):
    """Private news, which waits for the GM's next command."""

    text: str
    # When in the game it happened, and to whom. An undo that reverses that also drops the notice.
    minute: int | None = None
    character_id: int | None = None


class Stored(Struct, frozen=True):
    """Extra rows to write in the same commit."""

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
