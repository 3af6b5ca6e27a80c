"""Chooses how much a card says, so that it fits one phone screen."""

from collections.abc import Sequence
from enum import IntEnum

from msgspec import Struct

from bot.views.text import phone_lines

# A phone shows 32 lines. The mentions, the title, the footer and the buttons take the rest.
ROOM = 26
# A larger party needs more than one screen anyway. It gets its bare lines, and this many more.
LARGEST_PARTY_ON_A_SCREEN = 5
EXTRA_ROOM = 12


class Detail(IntEnum):
    """Each level adds its lines for every character, or for none. The lowest always shows."""

    BARE = 0
    LAST_ROLL = 1
    GAPS = 2
    TIMES_OF_NEWS = 3
    WHOLE_STORIES = 4
    HOURS_AWAKE = 5
    STATE_SO_FAR = 6
    LAST_RUN = 7
    OTHER_ROLLS = 8
    WHAT_COMES = 9


class Part(Struct, frozen=True):
    """Some lines of a card, and the levels of detail at which they show."""

    text: str
    since: Detail = Detail.BARE
    # From this level on, a fuller part has taken its place.
    until: int = len(Detail)

    def shows_at(self, detail: Detail) -> bool:
        return self.since <= detail < self.until


def most_that_fits(blocks: Sequence[Sequence[Part]]) -> Detail:
    """`blocks` has the parts of each character."""
    lines_added = [0] * (len(Detail) + 1)
    lines_added[Detail.GAPS] = len(blocks) - 1
    for part in (part for block in blocks for part in block if part.since < part.until):
        height = phone_lines(part.text)
        lines_added[part.since] += height
        lines_added[part.until] -= height
    used, room = lines_added[Detail.BARE], ROOM
    if len(blocks) > LARGEST_PARTY_ON_A_SCREEN:
        room = max(ROOM, used + len(blocks) + EXTRA_ROOM)
    for level in range(1, len(Detail)):
        used += lines_added[level]
        if used > room:
            return Detail(level - 1)
    return max(Detail)
