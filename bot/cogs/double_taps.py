"""Detects accidental double taps, so that the second tap can be ignored.

The first tap may redraw the message, and the second would then hit whichever button took that
place.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import discord
from cachetools import LRUCache

SECONDS_APART = 1
# A tap matters for only a second, and one process can't take in this many in that time.
CACHE_SIZE = 2000


class _Tap(NamedTuple):
    interaction_id: int
    # When the user tapped, by Discord's clock, so that a delay on the way to the bot doesn't
    # matter.
    time: float
    custom_id: str | None
    # The button's row and column. It is None if an edit has already removed the button.
    position: tuple[int, int] | None


class DoubleTaps:
    def __init__(self) -> None:
        # By user id and message id: the last tap that was not ignored.
        self._latest = LRUCache[tuple[int, int], _Tap](CACHE_SIZE)

    def is_second(self, interaction: discord.Interaction[Any]) -> bool:
        """Whether this user tapped the same spot in this message less than a second ago.

        It also records the tap, so call it once for each interaction.
        """
        message, custom_id = interaction.message, interaction.custom_id
        if interaction.type is not discord.InteractionType.component or message is None:
            return False
        position = next(_positions(message, custom_id), None)
        tap = _Tap(interaction.id, interaction.created_at.timestamp(), custom_id, position)
        key = (interaction.user.id, message.id)
        if (earlier := self._latest.get(key)) and _is_repeat_of(tap, earlier):
            return True
        self._latest[key] = tap
        return False


def _is_repeat_of(tap: _Tap, earlier: _Tap) -> bool:
    # The same interaction delivered twice is not a double tap. The responder deals with that.
    if tap.interaction_id == earlier.interaction_id:
        return False
    same_position = tap.position is not None and tap.position == earlier.position
    same_place = same_position or tap.custom_id == earlier.custom_id
    return same_place and abs(tap.time - earlier.time) < SECONDS_APART


def _positions(message: discord.Message, custom_id: str | None) -> Iterator[tuple[int, int]]:
    rows = (row for row in message.components if isinstance(row, discord.ActionRow))
    for row_number, row in enumerate(rows):
        for place, control in enumerate(row.children):
            if control.custom_id == custom_id:
                yield row_number, place
