"""Tidies typed times before they are read, and defines the refusal for an ambiguous one."""

import re
import unicodedata

from rules.errors import Refusal, quoted
from rules.wording import listed

MAX_TIME_TEXT = 100
# This separates the two parts of an autocomplete suggestion, as in `8h → Day 1 16:00`.
ARROW = "→"


class Ambiguous(Refusal):
    """Refuses text that has several meanings. `spellings` has a clear way to type each one."""

    def __init__(self, text: str, *spellings: str) -> None:
        super().__init__(
            f"{quoted(text)} could mean more than one thing. Write {listed(spellings, 'or')}."
        )
        self.spellings = spellings


def normalize_words(text: str) -> str:
    """Put text in lower case, with single spaces and plain dashes, so that it can be compared."""
    # Unicode normalization would turn `1½` into `11/2`, so `½` is replaced first.
    words = unicodedata.normalize("NFKC", text.replace("½", ".5")).casefold()
    return " ".join(re.sub("[−–]", "-", words).replace("’", "'").split())


def tidy(text: str) -> str:
    """Prepare a typed time for reading. Raises a `Refusal` if it is too long.

    Discord may send a suggestion's whole label, such as `8h → Day 1 16:00`. Only the `8h` is kept.
    """
    if len(text) > MAX_TIME_TEXT:
        raise Refusal(f"A time can be {MAX_TIME_TEXT} characters at most. Give a shorter one.")
    return normalize_words(text.partition(ARROW)[0])


def one_line(name: str) -> str:
    """Tidy a name for storing: single spaces, and no characters that don't print."""
    return " ".join("".join(c for c in name if c.isprintable() or c.isspace()).split())
