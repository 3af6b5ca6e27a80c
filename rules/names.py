"""Names and other lines that users write: how they are tidied, and how they are compared."""

import re
import unicodedata

from rules.errors import Refusal, quoted

MAX_NAME = 60
MAX_GROUP = 30
RESERVED = ("party", "npcs")

# These characters are removed from names: control codes, marks that reorder nearby text, stray
# byte-order marks and lone surrogates.
_UNWANTED = re.compile(r"(?!\s)[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufeff\ud800-\udfff]")
# Emoji and many scripts need these invisible characters, so names keep them. They are ignored when
# names are compared.
_UNSEEN = re.compile(
    r"[\xad\u034f\u061c\u115f\u1160\u180e\u200b-\u200f\u2060-\u2064\u2800\u3164\ufe00-\ufe0f\uffa0]"
)
_APOSTROPHES = re.compile(r"[’‘\u02bc]")
_WORD_BREAK = re.compile(r"(?<=\w)[ \u2010-\u2014-](?=[^\W\d])")
# The Unicode categories of formatting, combining marks and spaces, which show nothing alone.
_INKLESS = ("Cf", "Me", "Mn", "Zs")
# Normalising joins at most this many code points into one character.
_LONGEST_COMPOSITION = 4


def clean_name(text: str) -> str:
    """A character's name, tidied. A blank, long or reserved name is refused."""
    return _refuse_if_reserved(clean_text(text, MAX_NAME, "name"), "name")


def clean_group(text: str) -> str:
    """A group's name, tidied. A blank, long or reserved name is refused."""
    return _refuse_if_reserved(clean_text(text, MAX_GROUP, "group name"), "group name")


def clean_text(text: str, limit: int, what: str) -> str:
    """The text tidied into one line. It is refused if it is blank or over `limit` characters.

    `what` names the text in the refusal, with no article: `effect name`.
    """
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
    """The form in which names are compared, so that capitals and spacing make no difference.

    The key can be longer than the name: `ß` gives `ss`.
    """
    if not text.isascii():
        text = unicodedata.normalize("NFKD", _UNSEEN.sub("", text)).casefold()
        text = _APOSTROPHES.sub("'", unicodedata.normalize("NFKC", text))
    if "," in text:
        # Lists of names are split at commas, so `Vex,` and `Vex` have to count as one name.
        text = ",".join(filter(None, map(str.strip, text.split(","))))
    return " ".join(text.casefold().split())


def effect_key(text: str) -> str:
    """Like `name_key`, but `Re-caf`, `re caf` and `Recaf` all have the same key too."""
    return _WORD_BREAK.sub("", name_key(text))


def means_off(text: str) -> bool:
    """Whether the user typed a word such as `off` or `none`, to switch a setting off."""
    return text.strip().casefold() in ("off", "none", "never", "no", "0")


def _refuse_if_reserved(name: str, what: str) -> str:
    if name_key(name) in RESERVED:
        raise Refusal(
            f"{quoted(name)} can't be a {what}: in commands, party and npcs stand for several"
            " characters at once. Choose another."
        )
    return name
