"""What the bot stores about a posted message that holds an update, so that it can edit it later.

An update is a few lines that say whose rolls are awaited, or what the game time is. It is either
added to a command's reply or posted alone. See `bot/views/advance/update.py`.
"""

from msgspec import Struct


class KeptButton(Struct, frozen=True):
    """One of a reply's own buttons, stored so that an edit can draw it again."""

    label: str
    custom_id: str
    style: int


class ShownResults(Struct, frozen=True, omit_defaults=True):
    """Records that a reply's embed shows some characters' results in the latest advance.

    A re-roll or an undo can change those results, and the embed must then be replaced.
    """

    character_ids: tuple[int, ...]
    # A hash of the results as they were shown.
    fingerprint: str
    # What the embed says instead, once the results have changed. The description is markdown.
    description: str
    title: str = ""
    # Whether the embed gives these characters' present state, so that the update can leave it out.
    has_standings: bool = False


class Carrier(Struct, frozen=True, omit_defaults=True):
    """The parts of a message other than its update, which an edit has to draw again."""

    # The card that was the latest when the message was posted, if there was one.
    card_id: int | None = None
    # A reply's own text, which stands above the update.
    text: str = ""
    # What the message is edited to say once it is old, and a newer one gives the time.
    old_text: str = ""
    # A reply's own buttons, such as Redo, which stay when the update is removed.
    rows: tuple[tuple[KeptButton, ...], ...] = ()
    results: ShownResults | None = None
    # Whether the update names each awaited test. It doesn't if the reply is about something else.
    lists_tests: bool = False
    # The link to the card, for a message that is only an update.
    card_url: str = ""
    # The recipient, if the message is a direct message.
    direct_to: int | None = None


class PostedUpdate(Struct, frozen=True):
    """A message on Discord that holds an update, and so may need to be edited."""

    channel_id: int
    message_id: int
    carrier: Carrier
    # A hash of what the message shows now. An edit that would change nothing is skipped.
    fingerprint: str
