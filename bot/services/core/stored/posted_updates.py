"""What is kept about a message that carries an update, so that it can be edited later.

An update says who is awaited, or where time stands. See `bot/views/advance/update.py`.
"""

from msgspec import Struct


class KeptButton(Struct, frozen=True):
    label: str
    custom_id: str
    style: int


class ShownResults(Struct, frozen=True, omit_defaults=True):
    """A reply's embed shows these characters' part in the latest advance, which may yet change."""

    character_ids: tuple[int, ...]
    # A hash of that part as it was shown.
    fingerprint: str
    # What the embed says instead, once that part has changed. The description is markdown.
    description: str
    title: str = ""
    # The embed says how these characters stand, so the update need not.
    has_standings: bool = False


class Carrier(Struct, frozen=True, omit_defaults=True):
    """All that a message has apart from its update and its embed."""

    # The card that was the latest when the message was posted, if there was one.
    card_id: int | None = None
    # A reply's own text, which stands above the update.
    text: str = ""
    # All of its text once the update has been taken away.
    old_text: str = ""
    # A reply's own buttons, such as Redo, which stay when the update goes.
    rows: tuple[tuple[KeptButton, ...], ...] = ()
    results: ShownResults | None = None
    # The update names each awaited test. It doesn't under a reply that is about something else.
    lists_tests: bool = False
    # A message that is nothing but an update links to the card.
    card_url: str = ""
    # Set if it is a direct message to this user.
    direct_to: int | None = None


class PostedUpdate(Struct, frozen=True):
    channel_id: int
    message_id: int
    carrier: Carrier
    # A hash of what it shows now, which spares an edit that would change nothing.
    fingerprint: str
