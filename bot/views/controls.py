"""Helpers for menus, link buttons and rows of buttons, within Discord's limits."""

from collections.abc import Sequence
from typing import NamedTuple

import discord
from discord import ui

from bot.views.message import Control, Row
from bot.views.text import clip

# Discord allows this many entries in a menu or an autocomplete list.
MAX_CHOICES = 25
# How many buttons fit side by side on a phone.
MOST_ON_A_PHONE = 4


class MenuEntry(NamedTuple):
    """One entry of a drop-down menu. Discord shows its label and description as plain text."""

    # What the bot receives when the entry is picked.
    value: str
    label: str
    description: str = ""


def select_options(entries: Sequence[MenuEntry]) -> list[discord.SelectOption]:
    """Convert menu entries for discord.py, cutting off whatever passes Discord's limits."""
    return [
        discord.SelectOption(
            value=entry.value,
            label=clip(entry.label, 100),
            description=clip(entry.description, 100) or None,
        )
        for entry in entries[:MAX_CHOICES]
    ]


def link_button(label: str, url: str) -> Control:
    return ui.Button(label=label, url=url)


def append_row(rows: Sequence[Row], new_row: Row) -> list[Row]:
    """Return the rows with `new_row` at the end, merged into the last row if both fit a phone."""
    rows = [row for row in rows if row]
    if rows and len(rows[-1]) + len(new_row) <= MOST_ON_A_PHONE:
        return [*rows[:-1], [*rows[-1], *new_row]]
    return [*rows, new_row]
