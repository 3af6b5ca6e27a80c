"""Names and other lines that users write: how they are tidied, and how they are compared."""

import re
import unicodedata

from rules.errors import Refusal, quoted

MAX_NAME = 60
MAX_GROUP = 30
RESERVED = ("party", "npcs")

# Removed: controls, marks that reorder nearby text, stray byte-order marks and lone surrogates.
_UNWANTED = re.compile(r"(?!\s)[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufeff\ud800-\udfff]")
# Invisible characters that emoji and many scripts need. They are kept, but ignored in comparing.
_UNSEEN = re.compile(
    r"[\xad\u034f\u061c\u115f\u1160\u180e\u200b-\u200f\u2060-\u2064\u2800\u3164\ufe00-\ufe0f\uffa0]"
)
_APOSTROPHES = re.compile(r"[’‘\u02bc]")
_WORD_BREAK = re.compile(r"(?<=\w)[ \u2010-\u2014-](?=[^\W\d])")
# The Unicode categories of formatting, combining marks and spaces, which show nothing alone.
_INKLESS = ("Cf", "Me", "Mn", "Zs")
# No character is composed of more code points than this.
_LONGEST_COMPOSITION = 4


def clean_name(text: str) -> str:
    return _unreserved(clean_text(text, MAX_NAME, "name"), "name")


def clean_group(text: str) -> str:
    return _unreserved(clean_text(text, MAX_GROUP, "group name"), "group name")


def clean_text(text: str, limit: int, what: str) -> str:
    """One visible line of at most `limit` characters. `what` is a bare noun: `effect name`."""
    line = " ".join(_UNWANTED.sub("", text).split())
    # Normalising a long pile of accents takes quadratic time, so text that can't fit skips it.
    if len(line) <= limit * _LONGEST_COMPOSITION:
        line = unicodedata.normalize("NFC", line)
    if len(line) > limit:
        raise Refusal(
            f"The {what} can be {limit:,} characters at most, and {quoted(line)} has {len(line):,}."
        )
    if all(unicodedata.category(character) in _INKLESS for character in _UNSEEN.sub("", line)):
        raise Refusal(f"The {what} is blank. Give it at least one letter, digit or emoji.")
    return line


def name_key(text: str) -> str:
    """Equal for two ways of typing one name. It can be longer than the name: `ß` gives `ss`."""
    if not text.isascii():
        text = unicodedata.normalize("NFKD", _UNSEEN.sub("", text)).casefold()
        text = _APOSTROPHES.sub("'", unicodedata.normalize("NFKC", text))
    if "," in text:  # Lists are split at commas, so stray ones must not tell names apart.
        text = ",".join(filter(None, map(str.strip, text.split(","))))
    return " ".join(text.casefold().split())


def effect_key(text: str) -> str:
    """Like `name_key`, and equal for `Re-caf`, `re caf` and `Recaf` too."""
    return _WORD_BREAK.sub("", name_key(text))


def means_off(text: str) -> bool:
    """Whether an option was given a word that switches it off."""
    return text.strip().casefold() in ("off", "none", "never", "no", "0")


def _unreserved(name: str, what: str) -> str:
    if name_key(name) in RESERVED:
        raise Refusal(
            f"{quoted(name)} can't be a {what}: in commands, party and npcs stand for several"
            " characters at once. Choose another."
        )
    return name
