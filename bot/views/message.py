"""What a view makes: a message, before anyone decides how it is sent."""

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
    # The only users whom it may notify.
    pings: Sequence[int] = ()
    # Set if this is an advance's card.
    card_id: int | None = None
    # Set if its embed shows rolls, or what came of them, in a reply that is not the card.
    results: ShownResults | None = None
    # It is about where time stands, and so makes sense only with the update.
    needs_update: bool = False
    # The buttons that end it in public if no update does, where More and GM are not enough.
    ways_on: Row = ()
    # As an edit, it changes only the text and the buttons.
    keeps_embed: bool = False
    # It takes the place of the message that was tapped.
    replaces: bool = False
    # The panel that was tapped, which is redrawn before this is sent.
    panel: "Message | None" = None
    then: "Message | None" = None
    # The command is answered with these words in private, and this is posted by itself.
    private_answer: str = ""
    # A private message follows with the lines that players may not read.
    has_secret_part: bool = False
    # Slow work, such as drawing a chart, which completes the message in a thread.
    finish: "Callable[[Message], None] | None" = None
    has_chart: bool = False


def embed(
    title: str, description: str, footer: str = "", colour: int = NIGHT_BLUE
) -> discord.Embed:
    """`description` is markdown. A title and a footer are plain text."""
    card = discord.Embed(
        title=clip(plain(title), TITLE) or None, description=description, colour=colour
    )
    # Discord shows a footer as it is, with no markdown or mentions.
    return card.set_footer(text=clip(footer, 1000)) if footer else card
