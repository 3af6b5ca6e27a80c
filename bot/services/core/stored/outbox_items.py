"""What the outbox holds: messages that are still to be delivered, and timers."""

from typing import Literal

from msgspec import Struct

OutboxKind = Literal[
    "card", "board", "ping", "alert", "nudge", "answered", "deadline", "arrived", "note", "tick",
    "erase",
]  # fmt: skip


class OutboxItem(Struct, frozen=True, omit_defaults=True):
    """Something to deliver, or a timer. It is stored with its cause."""

    kind: OutboxKind
    key: str
    card_id: int = 0
    user: int | None = None
    # The commit that caused it.
    revision: int = 0
    # A note's words, or what a card or a nudge says once it is over.
    text: str = ""
    when: str = ""
    minute: int = 0
    # A card that nobody has seen yet, so it is posted even if its advance has arrived.
    new: bool = False
    channel_id: int = 0
    # A note for `user` by direct message: failing that in the channel, or else nowhere public.
    direct: Literal["no", "if possible", "only"] = "no"
