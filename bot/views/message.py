"""The `Message` that views return. It says what to show, and `bot/delivery` sends it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import discord

from bot.services.core.stored.posted_updates import ShownResults
from bot.views.text import TITLE, clip, plain

NIGHT_BLUE = 0x5865F2
AMBER = 0xF0B232
GREY = 0x80848E

# A button or a menu.
Control = discord.ui.Item[Any]
Row = Sequence[Control]


class File(NamedTuple):
    name: str
    data: bytes
    alt: str | None = None


@dataclass(slots=True)
class Message:
    content: str = ""
    embed: discord.Embed | None = None
    rows: Sequence[Row] = ()
    files: Sequence[File] = ()
    private: bool = False
    # The users to notify. Anyone else who is mentioned in the text is not notified.
    pings: Sequence[int] = ()
    # The card's id, if this message is an advance's card.
    card_id: int | None = None
    # Set if this is a reply whose embed shows rolls or their results. A re-roll or an undo can make
    # those false, and the embed is then replaced.
    results: ShownResults | None = None
    # True if the message must end with the update, which says what time it is and who has to roll.
    needs_update: bool = False
    # The buttons for the end of a public reply that gets no update. The default is More and GM.
    closing_buttons: Row = ()
    # If True, an edit with this message leaves the old embed and files as they are.
    keeps_embed: bool = False
    # If True, the message that was tapped is edited to show this, and nothing new is posted.
    replaces: bool = False
    # The new drawing of the panel that was tapped. The panel is edited before this message is sent.
    panel: "Message | None" = None
    # A further message, which is sent after this one.
    then: "Message | None" = None
    # If set, the command is answered privately with this text, and the message is posted by itself.
    # Discord shows everyone a command's options above a public reply, which could reveal a secret.
    private_answer: str = ""
    # True if `then` holds lines of the same report that only the GM may read.
    has_secret_part: bool = False
    # Slow work that completes the message, such as drawing a chart. It is run in a thread.
    finish: "Callable[[Message], None] | None" = None
    has_chart: bool = False


def embed(
    title: str, description: str, footer: str = "", colour: int = NIGHT_BLUE
) -> discord.Embed:
    """Return an embed. Give `description` as markdown, and `title` and `footer` as plain text."""
    card = discord.Embed(
        title=clip(plain(title), TITLE) or None, description=description, colour=colour
    )
    # Discord shows a footer as it is, with no markdown or mentions.
    return card.set_footer(text=clip(footer, 1000)) if footer else card
