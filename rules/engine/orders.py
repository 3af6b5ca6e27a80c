"""All that a command can have a character do or undergo, as data that can wait for its time."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from rules.engine.character import (
    Change,
    CharacterId,
    Deed,
    DiscordId,
    Name,
    Pattern,
    Spans,
)
from rules.gametime import Duration, Minutes
from rules.names import MAX_GROUP


class _Lasting(Deed, frozen=True):
    """It lasts this long, or to this minute. With neither, it has its usual end."""

    minutes: Duration | None = None
    until: Minutes | None = None

    def lapses_by(self, minute: int) -> bool:
        """Whether an extension has taken the arrival past its end."""
        return self.until is not None and self.until <= minute


class Sleep(_Lasting, frozen=True):
    pass


class Rest(_Lasting, frozen=True):
    # Only the GM's word can end a knockout.
    by_gm: bool = False


class Wake(_Lasting, frozen=True):
    """With an end, they stay up until then and follow their plan again."""

    by_gm: bool = False
    # The whole rota is woken, and so goes on hold.
    holds_rota: bool = False


class BackToSleep(Deed, frozen=True):
    # The whole rota goes back to sleep, and its night is this much longer.
    added_for_rota: Minutes | None = None


class StayUp(Deed, frozen=True):
    pass


class SetRoutine(Deed, frozen=True):
    # None ends the routine.
    pattern: Pattern | None = None
    at: Minutes | None = None
    awake: Duration | None = None
    asleep: Duration | None = None


class JoinRota(Deed, frozen=True):
    # Counted from the minute in which the rota starts.
    shifts: Spans
    length: Duration
    rota_id: int
    every: Duration | None = None


class LeaveRota(Deed, frozen=True):
    why: Literal["left", "replaced"]


class TakePlace(Deed, frozen=True):
    """Stand another turn on the same rota, which is now shared among this many teams."""

    place: Annotated[int, Meta(ge=0)]
    teams: Annotated[int, Meta(ge=1, le=1000)]
    shift: Duration | None = None


class Unbench(Deed, frozen=True):
    # One who joins during an advance waits on the bench until it arrives.
    is_newcomer: bool = False


class Rename(Deed, frozen=True):
    """None leaves a thing as it is. A group of "" takes them out of theirs."""

    name: Name | None = None
    group: Annotated[str, Meta(max_length=MAX_GROUP)] | None = None


class HandOver(Deed, frozen=True):
    player: DiscordId


class SetHidden(Deed, frozen=True):
    hidden: bool


class Leave(Deed, frozen=True):
    pass


# These decide when a character sleeps. They leave the rolls before them open to a re-roll.
SleepPlan = (
    Sleep | Rest | Wake | BackToSleep | StayUp | SetRoutine | JoinRota | LeaveRota | TakePlace
)
AnyDeed = SleepPlan | Change | Unbench | Rename | HandOver | SetHidden | Leave


class Order(Struct, frozen=True, omit_defaults=True):
    character_id: CharacterId
    deed: AnyDeed
    # None for one that was given during an advance, to be carried out on its arrival.
    given_at: Minutes | None = None

    @property
    def keeps_rolls_open(self) -> bool:
        """Whether a re-roll is still allowed once it has been carried out."""
        return isinstance(self.deed, SleepPlan)

    def lapses_by(self, minute: int) -> bool:
        return isinstance(self.deed, _Lasting) and self.deed.lapses_by(minute)
