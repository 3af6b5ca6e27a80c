"""What every reader of typed time shares: how text is tidied, and how an unclear one is refused."""

import re
import unicodedata

from rules.errors import Refusal, quoted
from rules.wording import listed

MAX_TIME_TEXT = 100
ARROW = "→"


class Ambiguous(Refusal):
    """Text with several meanings. `spellings` has a clear way to type each."""

    def __init__(self, text: str, *spellings: str) -> None:
        super().__init__(
            f"{quoted(text)} could mean more than one thing. Write {listed(spellings, 'or')}."
        )
        self.spellings = spellings


def fold(text: str) -> str:
    """Equal for two ways of typing the same words."""
    # NFKC would turn 1½ into eleven halves.
    words = unicodedata.normalize("NFKC", text.replace("½", ".5")).casefold()
    return " ".join(re.sub("[−–]", "-", words).replace("’", "'").split())


def tidy(text: str) -> str:
    """A typed time, folded. Of a suggestion's label, `8h → Day 1 16:00`, only the `8h` is kept."""
    if len(text) > MAX_TIME_TEXT:
        raise Refusal(f"A time can be {MAX_TIME_TEXT} characters at most. Give a shorter one.")
    return fold(text.partition(ARROW)[0])


def one_line(name: str) -> str:
    """A name as it is kept: with single spaces, and nothing that doesn't print."""
    return " ".join("".join(c for c in name if c.isprintable() or c.isspace()).split())
