"""Private messages that say why not, and offer the way forward."""

from collections.abc import Sequence

import discord

from bot.services.errors import AdvanceOpen
from bot.views import controls
from bot.views.controls import AdvanceButtons, button
from bot.views.message import Message
from bot.views.text import CONTENT, clip, plain
from rules.character import Character
from rules.errors import Refusal


def private_text(text: str) -> Message:
    return Message(clip(plain(text), CONTENT), private=True)


def refusal(error: Refusal) -> Message:
    message = private_text(str(error))
    if isinstance(error, AdvanceOpen):
        buttons = AdvanceButtons(error.card_id, 0)
        message.rows = [[buttons.roll_mine(), *(buttons.finish() if error.to_gm else [])]]
    return message


def picker(text: str, target: str, characters: Sequence[Character]) -> Message:
    message = private_text(text)
    choices = [(str(character.id), character.name, "") for character in characters]
    message.rows = [controls.menu(target, "Pick one or more", choices, several=True)]
    return message


def last_chance(warning: str, label: str, action: str, *arguments: object) -> Message:
    """Asks first, for the few things that no undo brings back."""
    message = private_text(warning)
    message.rows = [[button(label, action, *arguments, style=discord.ButtonStyle.danger)]]
    return message


def try_again(error: Refusal, target: str) -> Message:
    """The button reopens a form as it was filled in."""
    message = refusal(error)
    message.rows = [*message.rows, [discord.ui.Button(label="Try again", custom_id=target)]]
    return message
