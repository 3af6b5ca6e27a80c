"""What a command can tell a character to do, as data that can be stored and carried out later.

A deed says what to do, and an `Order` adds who is to do it. `rules.engine.obeying` carries them
out. Each deed is stored under its class name.
"""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from rules.engine.character import (
    Change,
    CharacterId,
    Deed,
    DiscordId,
    EndTests,
    Name,
    Pattern,
    Spans,
)
from rules.gametime import Duration, Minutes
from rules.names import MAX_GROUP


class _Lasting(Deed, frozen=True):
    """A deed that lasts for `minutes`, or up to the minute `until`. Both may be left out."""

    minutes: Duration | None = None
    until: Minutes | None = None

    def lapses_by(self, minute: int) -> bool:
        """Whether the deed's end has come by this minute, as when the GM advances past it."""
        return self.until is not None and self.until <= minute


class Sleep(_Lasting, frozen=True):
    """Go to sleep. With no length, the character sleeps until rested."""


class Rest(_Lasting, frozen=True):
    """Rest awake. With no length, the character rests until their next sleep or order."""

    # Only an order from the GM can end a knockout.
    by_gm: bool = False


class Wake(_Lasting, frozen=True):
    """Get up. With a length, the character stays up that long, then follows their plan again."""

    by_gm: bool = False
    # Everyone on the character's rota is being woken, so the rota is put on hold.
    holds_rota: bool = False


class BackToSleep(Deed, frozen=True):
    """Resume the sleep or the rota that a `Wake` interrupted."""

    # If a whole rota resumes: the minutes that all of them add to the night, to stay in step.
    added_for_rota: Minutes | None = None


class StayUp(Deed, frozen=True):
    """Skip the next night's sleep that a routine or a rota has planned."""


class SetRoutine(Deed, frozen=True):
    """Take up a sleeping habit. The fields are those of `Routine`."""

    # None ends the routine.
    pattern: Pattern | None = None
    at: Minutes | None = None
    awake: Duration | None = None
    asleep: Duration | None = None


class JoinRota(Deed, frozen=True):
    """Stand these shifts on a rota that starts now, and sleep between them."""

    # The start and end of each shift, in minutes from the start of the rota.
    shifts: Spans
    length: Duration
    rota_id: int
    every: Duration | None = None


class LeaveRota(Deed, frozen=True):
    """Leave the rota, because it was ended ("left") or because a new one "replaced" it."""

    why: Literal["left", "replaced"]


class TakePlace(Deed, frozen=True):
    """Take new shifts on the same rota, after it has been shared out among `teams` teams."""

    # Which turn the character's team takes, counting from 0.
    place: Annotated[int, Meta(ge=0)]
    teams: Annotated[int, Meta(ge=1, le=1000)]
    shift: Duration | None = None


class Unbench(Deed, frozen=True):
    """Bring a benched character back into play."""

    # A character who is added during an advance is kept on the bench until the advance arrives.
    is_newcomer: bool = False


class Rename(Deed, frozen=True):
    """Change the name or the group. None changes nothing, and a group of "" means no group."""

    name: Name | None = None
    group: Annotated[str, Meta(max_length=MAX_GROUP)] | None = None


class HandOver(Deed, frozen=True):
    """Give the character to this player. An NPC becomes a player character."""

    player: DiscordId


class SetHidden(Deed, frozen=True):
    hidden: bool


class Leave(Deed, frozen=True):
    """Leave the campaign."""


# The deeds that decide when a character sleeps. They change none of the character's numbers, so
# earlier rolls can still be re-rolled afterwards.
SleepPlan = (
    Sleep | Rest | Wake | BackToSleep | StayUp | SetRoutine | JoinRota | LeaveRota | TakePlace
)
AnyDeed = SleepPlan | Change | Unbench | Rename | HandOver | SetHidden | Leave


class Order(Struct, frozen=True, omit_defaults=True):
    """A deed, and the character who is to do it."""

    character_id: CharacterId
    deed: AnyDeed
    # The game time at which it was given. None if it waits for an open advance to arrive.
    given_at: Minutes | None = None

    @property
    def still_allows_rerolls(self) -> bool:
        """Whether the character may still re-roll the last advance's tests after this order.

        They may unless it changes their numbers.
        """
        return isinstance(self.deed, SleepPlan | EndTests)

    def lapses_by(self, minute: int) -> bool:
        """Whether it is too late to carry out the order at this minute."""
        return isinstance(self.deed, _Lasting) and self.deed.lapses_by(minute)
