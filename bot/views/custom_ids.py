"""Reads the custom id of a tapped button, and ties custom ids to their campaign.

A custom id looks like `lw.3fa9c1:undo:3:1207`. Its parts are the bot's prefix, the campaign's
stamp, the tag of a class in `buttons.py`, and that class's fields. The stamp is a short name for
the campaign. It keeps an old button from acting on a newer campaign in the same channel.
"""

from collections.abc import Collection
from typing import NamedTuple

import msgspec
from discord import ui

from bot.views.buttons import KINDS, PREFIX, ApplyRemedy, Button, HandOver, TakeRota
from bot.views.message import Message

# The longest custom id that a view may make. Discord allows 100 characters, and a stamp adds 7.
MAX_CUSTOM_ID = 93


class _Parts(NamedTuple):
    prefix: str
    stamp: str
    tag: str
    fields: str


def read_button(custom_id: str) -> Button | None:
    """Return the button that a custom id stands for, or None if it is outdated or not ours."""
    prefix, stamp, tag, fields = _split(custom_id)
    if prefix != PREFIX or (kind := KINDS.get(tag)) is None:
        return None
    # Version 0.2 added no stamps. The character ids in its buttons could mean other characters in
    # a newer campaign, so those buttons are treated as outdated.
    if not stamp and kind in (HandOver, ApplyRemedy, TakeRota):
        return None
    # Only the last field may hold a colon.
    values = fields.split(":", len(kind.__struct_fields__) - 1)
    try:
        return msgspec.convert([tag, *values], kind, strict=False)
    except msgspec.ValidationError:
        return None


def read_stamp(custom_id: str) -> str:
    """Return the campaign's stamp in a custom id, or "" if it has none."""
    return _split(custom_id).stamp


def add_stamp(custom_id: str, stamp: str) -> str:
    """Return the custom id with the campaign's stamp in it, unless it has one already.

    A button that holds a card's id needs no stamp, since no two campaigns share a card's id.
    """
    parts = _split(custom_id)
    if parts.prefix != PREFIX or parts.stamp or "card_id" in KINDS[parts.tag].__struct_fields__:
        return custom_id
    return custom_id.replace(PREFIX, f"{PREFIX}.{stamp}", 1)


def stamp_controls(shown: Message | ui.Modal | None, stamp: str) -> None:
    """Add the stamp to a form, or to every control of a message, its panel and its follow-ups."""
    if isinstance(shown, ui.Modal):
        shown.custom_id = add_stamp(shown.custom_id, stamp)
    elif shown:
        for control in (control for row in shown.rows for control in row):
            if isinstance(control, ui.Button | ui.Select | ui.UserSelect) and control.custom_id:
                control.custom_id = add_stamp(control.custom_id, stamp)
        stamp_controls(shown.panel, stamp)
        stamp_controls(shown.then, stamp)


def pack_character_ids(ids: Collection[int]) -> str:
    """Write character ids briefly, so that hundreds fit in a custom id.

    The text is the lowest id, a plus, and a hexadecimal mask with a bit for each id from the lowest
    on. For example, 5, 6 and 8 become `5+b`.
    """
    lowest = min(ids)
    mask = sum(1 << (character_id - lowest) for character_id in set(ids))
    return f"{lowest}+{mask:x}"


def unpack_character_ids(text: str) -> tuple[int, ...]:
    """Read the ids that `pack_character_ids` wrote."""
    lowest, mask = text.split("+")
    bits = reversed(f"{int(mask, 16):b}")
    return tuple(character_id for character_id, bit in enumerate(bits, int(lowest)) if bit == "1")


def _split(custom_id: str) -> _Parts:
    start, tag, fields = (*custom_id.split(":", 2), "", "")[:3]
    prefix, _, stamp = start.partition(".")
    return _Parts(prefix, stamp, tag, fields)
