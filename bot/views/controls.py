"""Buttons and menus. Each carries all that its handler needs, so it works after a restart."""

from collections.abc import Sequence
from typing import Any

import discord
from discord import ButtonStyle

from bot.views.message import Row
from bot.views.text import clip

PREFIX = "lw"
MAX_CHOICES = 25

Button = discord.ui.Button[Any]


def custom_id(action: str, *arguments: object) -> str:
    return ":".join([PREFIX, action, *map(str, arguments)])


def button(
    label: str, action: str, *arguments: object, style: ButtonStyle = ButtonStyle.secondary
) -> Button:
    return discord.ui.Button(label=label, style=style, custom_id=custom_id(action, *arguments))


def link(label: str, url: str) -> Button:
    return discord.ui.Button(label=label, url=url)


def menu(
    target: str, prompt: str, choices: Sequence[tuple[str, str, str]], *, several: bool = False
) -> Row:
    """A menu of (value, label, description). Menus show plain text."""
    options = [
        discord.SelectOption(
            value=value, label=clip(label, 100), description=clip(about, 100) or None
        )
        for value, label, about in choices[:MAX_CHOICES]
    ]
    most = len(options) if several else 1
    return [
        discord.ui.Select(custom_id=target, placeholder=prompt, options=options, max_values=most)
    ]


class AdvanceButtons:
    """An advance's buttons, for its card or for a message that points to it."""

    def __init__(self, card_id: int, revision: int, *, on_card: bool = False) -> None:
        self.arguments = (card_id, revision, int(on_card))

    def roll(self, *, entered_dice: bool) -> list[Button]:
        buttons = [self.roll_mine(), self.plain("Roll one", "one")]
        return [*buttons, self.plain("Enter dice", "dice")] if entered_dice else buttons

    def roll_mine(self) -> Button:
        return self.primary("Roll mine", "mine")

    def finish(self) -> list[Button]:
        return [self.plain("Roll the rest", "rest"), self.plain("Stop here", "here")]

    def primary(self, label: str, action: str) -> Button:
        return button(label, action, *self.arguments, style=ButtonStyle.primary)

    def plain(self, label: str, action: str) -> Button:
        return button(label, action, *self.arguments)
