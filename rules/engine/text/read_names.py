"""Reads a list of characters: `Oda`, `Mira and John`, `party except Vex`."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from rules.engine.character import Character
from rules.errors import Refusal, quoted
from rules.names import name_key
from rules.wording import listed

_EXCEPT = r"except(?: for)?|but(?: not)?|without|minus|not"
_SEPARATOR = re.compile(rf"([,;&+]|(?<![^\s,])(?:and|{_EXCEPT})(?=\s))", re.IGNORECASE)
_WORD = re.compile(r'[^\s,."“”()-]+')


class NameMatch(NamedTuple):
    """What one entry in a typed list means: a character, or the members of a group."""

    characters: Sequence[Character]
    # If the entry named a group, this is the `name_key` of the group's name.
    group: str = ""
    # A plus sign joins this entry to the one before it, as in `Mira+John`.
    paired: bool = False


class _Entry(NamedTuple):
    # None for a blank entry, such as the one between two commas.
    match: NameMatch | None
    separator_after: str


def read_name_list(
    text: str, characters: Sequence[Character], groups: Mapping[str, Sequence[Character]]
) -> list[NameMatch]:
    """The characters meant by each entry in the text, less any who are named after `except`.

    `groups` has each group's members, by the `name_key` of its name. An unknown name is refused.
    """
    known = {key: NameMatch(members, key) for key, members in groups.items()}
    known |= {name_key(character.name): NameMatch([character]) for character in characters}
    # This splits into words and separators in turn: ["Mira ", "and", " John"].
    parts = _SEPARATOR.split(text)
    wanted: list[NameMatch] = []
    excepted: list[NameMatch] = []
    is_after_except = False
    for entry in _entries(parts, known, characters):
        if entry.match and is_after_except:
            excepted.append(entry.match)
        elif entry.match:
            wanted.append(entry.match)
        if re.fullmatch(_EXCEPT, entry.separator_after, re.IGNORECASE):
            is_after_except = True
    if is_after_except:
        return _without(wanted, excepted)
    return wanted or [_match_part_of_name(text, characters)]


def _entries(
    parts: Sequence[str], known: Mapping[str, NameMatch], characters: Sequence[Character]
) -> Iterator[_Entry]:
    """Read the split text from left to right, one name at a time.

    A name can have a separator in it, as `Salt and Pepper` does. So each entry is the longest run
    of parts that is a known name, or else a single part that is some of one character's name.
    """
    # The two extra parts allow for a stray comma, which `name_key` ignores.
    most_parts = max((len(_SEPARATOR.split(key)) for key in known), default=1) + 2
    start = 0
    while start < len(parts):
        match, end = None, start + 1
        for possible_end in reversed(range(start + 1, min(len(parts), start + most_parts) + 1, 2)):
            if match := known.get(name_key("".join(parts[start:possible_end]))):
                end = possible_end
                break
        if match is None and parts[start].strip():
            match = _match_part_of_name(parts[start], characters)
        if match and start > 0 and parts[start - 1] == "+":
            match = match._replace(paired=True)
        yield _Entry(match, parts[end] if end < len(parts) else "")
        start = end + 1


def _without(wanted: Sequence[NameMatch], excepted: Sequence[NameMatch]) -> list[NameMatch]:
    """The wanted entries, with every excepted character taken out of them."""
    left_out = {character.id for match in excepted for character in match.characters}
    remaining = []
    for match in wanted:
        kept = [character for character in match.characters if character.id not in left_out]
        remaining.append(match._replace(characters=kept))
    return remaining


def _match_part_of_name(text: str, characters: Sequence[Character]) -> NameMatch:
    """The one character whose name has these whole words in it, as `Oda Venn` has `Oda`.

    The text is refused if it fits no character, or several.
    """
    words = _spaced_words(text)
    fitting = [
        character
        for character in characters
        if words.strip() and words in _spaced_words(character.name)
    ]
    if len(fitting) == 1:
        return NameMatch(fitting)
    names = listed([character.name for character in fitting or characters], "or")
    if fitting:
        raise Refusal(f"{quoted(text)} could be {names}. Give more of the name.")
    hint = f"Try {names}." if names else "Add one with /character add."
    raise Refusal(f"No character or group is called {quoted(text)}. {hint}")


def _spaced_words(text: str) -> str:
    """The words of a name with a space on each side, so that `in` finds only whole words."""
    return f" {' '.join(_WORD.findall(name_key(text)))} "
