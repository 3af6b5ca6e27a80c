"""What the outbox holds: messages that are still to be delivered, and timers.

An item stores facts. Its words are chosen when it is sent, from the game as it stands then.
"""

from typing import Literal

from msgspec import Struct


class _Item(Struct, frozen=True, omit_defaults=True, tag_field="kind"):
    # No two items of one campaign have the same key.
    key: str


class DrawCard(_Item, frozen=True, tag="card"):
    """What an advance's card should show has changed."""

    card_id: int
    # The commit that caused it.
    revision: int = 0
    channel_id: int = 0
    # Nobody has seen the card yet, so it is posted even if its advance has arrived.
    new: bool = False
    # Where the advance ends, in case a later advance has replaced it before it is drawn.
    end: int | None = None


class WithdrawCard(_Item, frozen=True, tag="withdrawn"):
    """A card's advance was undone, or an import has replaced its whole campaign."""

    card_id: int
    revision: int
    what: Literal["advance", "test", "campaign"]
    end: int


class DrawUpdate(_Item, frozen=True, tag="update"):
    """The messages that say who is awaited, or where time stands, may have become false."""

    # Time has arrived, stopped or changed destination, which the table must not miss.
    is_news: bool = False


class DrawBoard(_Item, frozen=True, tag="board"):
    """What the board should show has changed."""


class Ping(_Item, frozen=True, tag="ping"):
    """A user has rolls to make, and had none before."""

    card_id: int
    user: int
    revision: int = 0


class Alert(_Item, frozen=True, tag="alert"):
    """A user has nothing to roll, but their character has grown more tired."""

    card_id: int
    user: int
    revision: int = 0


class Arrived(_Item, frozen=True, tag="arrived"):
    """Tells the GMs that an advance has arrived or, with `user`, a player who was rolled for."""

    card_id: int
    user: int | None = None
    at_deadline: bool = False


class Note(_Item, frozen=True, tag="note"):
    """A reminder that the clock has reached, or news that has no card to stand on."""

    text: str
    minute: int = 0
    # Its author, or the player whom the news concerns.
    user: int | None = None
    revision: int = 0
    # How often a repeating reminder has come round, and the minute of the last time.
    times: int = 1
    last_minute: int = 0
    # The side thread in which it was set, or 0 for the campaign's own channel.
    channel_id: int = 0
    # Whether it goes to `user` by direct message. With "only", it is never posted in the channel.
    direct: Literal["no", "if possible", "only"] = "no"


class Nudge(_Item, frozen=True, tag="nudge"):
    """Reminds a user who has still not rolled."""

    card_id: int
    user: int


class Deadline(_Item, frozen=True, tag="deadline"):
    """The bot rolls for everyone who is still awaited."""

    card_id: int


class Tick(_Item, frozen=True, tag="tick"):
    """A running clock has reached something, and the game must catch up."""


class Erase(_Item, frozen=True, tag="erase"):
    """The bot left the campaign's server so long ago that the campaign is to be deleted."""


# These notify someone about the latest advance.
Call = Ping | Alert | Nudge | Arrived
# These wait for a time of their own. All other items are due at once.
Timer = Nudge | Deadline | Tick | Erase
OutboxItem = DrawCard | WithdrawCard | DrawUpdate | DrawBoard | Note | Call | Timer
