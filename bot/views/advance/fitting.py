"""Chooses how much a card says, so that it fits one phone screen."""

from collections.abc import Sequence
from enum import IntEnum

from msgspec import Struct

from bot.views.text import phone_lines

# A phone shows 32 lines. The mentions, the title, the footer and the buttons take the rest.
LINES_OF_ROOM = 26
# A party larger than this can't fit on one screen. Its limit in lines is the card's height at
# `Detail.BARE`, plus one line for each character, plus EXTRA_ROOM.
LARGEST_PARTY_ON_A_SCREEN = 5
EXTRA_ROOM = 12


class Detail(IntEnum):
    """The levels of detail on a card. Each level adds to those below it, for all characters."""

    # Names, conditions and the tests to roll, which always show.
    BARE = 0
    # The latest roll, and any re-roll.
    LAST_ROLL = 1
    # A blank line between characters.
    GAPS = 2
    # The time of each turning point, in the one-line outline of a character's story.
    OUTLINE_TIMES = 3
    # A line for each milestone, in place of the outline.
    WHOLE_STORIES = 4
    HOURS_AWAKE = 5
    # A character's condition at the test that they have to roll.
    STATE_SO_FAR = 6
    # The other events of the character who rolled last.
    LAST_RUN = 7
    # The events of the other characters.
    OTHER_ROLLS = 8
    # Each character's next test or bedtime.
    WHAT_COMES = 9


class Part(Struct, frozen=True):
    """Some lines of a card, and the levels of detail at which they show."""

    text: str
    since: Detail = Detail.BARE
    # At this level and above, the part is hidden, because a fuller part takes its place.
    until: int = len(Detail)

    def shows_at(self, detail: Detail) -> bool:
        return self.since <= detail < self.until


def most_detail_that_fits(blocks: Sequence[Sequence[Part]]) -> Detail:
    """Return the highest level at which the card fits. `blocks` holds each character's parts."""
    lines_added = [0] * (len(Detail) + 1)
    lines_added[Detail.GAPS] = len(blocks) - 1
    for part in (part for block in blocks for part in block if part.since < part.until):
        height = phone_lines(part.text)
        lines_added[part.since] += height
        lines_added[part.until] -= height
    used, room = lines_added[Detail.BARE], LINES_OF_ROOM
    if len(blocks) > LARGEST_PARTY_ON_A_SCREEN:
        room = max(LINES_OF_ROOM, used + len(blocks) + EXTRA_ROOM)
    for level in range(1, len(Detail)):
        used += lines_added[level]
        if used > room:
            return Detail(level - 1)
    return max(Detail)
