"""The types of the outbox's items: messages that are still to be delivered, and timers.

`OutboxItem` is their union, tagged by the field `kind`. Apart from a `Note`, an item holds no text.
Its words are chosen when it is sent, from the game as it is then.
"""

from typing import Literal

from msgspec import Struct


class _Item(Struct, frozen=True, omit_defaults=True, tag_field="kind"):
    # No two items of one campaign have the same key.
    key: str


class DrawCard(_Item, frozen=True, tag="card"):
    """Post or edit an advance's card, because what it should show has changed."""

    card_id: int
    # The campaign's revision at the commit that added this item.
    revision: int = 0
    channel_id: int = 0
    # Nobody has seen the card yet, so it is posted even if its advance has already finished.
    new: bool = False
    # The minute at which the advance ends. It is kept here because a later advance may replace this
    # one before the card is drawn.
    end: int | None = None


class WithdrawCard(_Item, frozen=True, tag="withdrawn"):
    """Edit a card to say that its advance was undone, or that an import has replaced it."""

    card_id: int
    revision: int
    # What was taken back. A test that the GM called for is an advance that takes no time.
    # "card" means that the advance stands, and a newer card shows it.
    what: Literal["advance", "test", "campaign", "card"]
    end: int


class DrawUpdate(_Item, frozen=True, tag="update"):
    """Check the messages that say whose rolls are awaited or what the game time is.

    Any that are no longer true are edited.
    """

    # An advance has finished, stopped or got a new end, and the channel must be told so.
    is_news: bool = False


class DrawBoard(_Item, frozen=True, tag="board"):
    """Redraw the board, the one message that shows everyone's state."""


class Ping(_Item, frozen=True, tag="ping"):
    """Notify a user who now has rolls to make, and had none before."""

    card_id: int
    user: int
    revision: int = 0


class Alert(_Item, frozen=True, tag="alert"):
    """Notify a user who has nothing to roll, but whose character has grown more tired."""

    card_id: int
    user: int
    revision: int = 0


class Arrived(_Item, frozen=True, tag="arrived"):
    """Tell the GMs that an advance has finished, or tell `user` that the bot rolled for them."""

    card_id: int
    user: int | None = None
    at_deadline: bool = False


class Note(_Item, frozen=True, tag="note"):
    """Post a reminder that game time has reached, or an announcement that no card shows."""

    text: str
    minute: int = 0
    # The reminder's author, or the player whom the announcement concerns.
    user: int | None = None
    revision: int = 0
    # How often a repeating reminder has come round, and the minute of the last time.
    times: int = 1
    last_minute: int = 0
    # The thread in which the reminder was set, or 0 for the campaign's own channel.
    channel_id: int = 0
    # Whether it goes to `user` by direct message. With "only", it is never posted in the channel.
    direct: Literal["no", "if possible", "only"] = "no"


class Nudge(_Item, frozen=True, tag="nudge"):
    """Remind a user who has still not rolled."""

    card_id: int
    user: int


class Deadline(_Item, frozen=True, tag="deadline"):
    """Roll for everyone whose rolls are still awaited."""

    card_id: int


class Tick(_Item, frozen=True, tag="tick"):
    """Bring the game up to its running clock, because something is due to happen now."""


class Erase(_Item, frozen=True, tag="erase"):
    """Delete the campaign, because the bot was removed from its server long enough ago."""


# These notify someone about the latest advance.
Call = Ping | Alert | Nudge | Arrived
# These wait for a time of their own. All other items are due at once.
Timer = Nudge | Deadline | Tick | Erase
OutboxItem = DrawCard | WithdrawCard | DrawUpdate | DrawBoard | Note | Call | Timer
