"""Reads a list of characters: `Oda`, `Mira and John`, `party except Vex`."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from rules.engine.character import Character
from rules.errors import Refusal, quoted
from rules.names import name_key
from rules.wording import listed

_EXCEPT = r"except(?: for)?|but(?: not)?|without|minus|not"
_SEPARATOR = re.compile(rf"([,;&+]|(?<![^\s,])(?:and|{_EXCEPT})(?=\s))", re.IGNORECASE)
_WORD = re.compile(r'[^\s,."“”()-]+')


class NameMatch(NamedTuple):
    characters: Sequence[Character]
    # The key of the group that was named, if it was one.
    group: str = ""
    # It was joined to the entry before it by a plus.
    paired: bool = False


def read_name_list(
    text: str, characters: Sequence[Character], groups: Mapping[str, Sequence[Character]]
) -> list[NameMatch]:
    """What each entry means, without those excepted. `groups` are by their `name_key`."""
    index = {key: NameMatch(members, key) for key, members in groups.items()}
    index |= {name_key(character.name): NameMatch([character]) for character in characters}
    # Entries and separators in turn. A name may hold separators, so the longest match wins.
    parts = _SEPARATOR.split(text)
    longest = max((len(_SEPARATOR.split(key)) for key in index), default=1)
    wanted: list[NameMatch] = []
    excepted: list[NameMatch] | None = None
    at = 0
    while at < len(parts):
        for end in range(min(len(parts), at + longest + 2), at, -1):
            if (end - at) % 2 and (match := index.get(name_key("".join(parts[at:end])))):
                break
        else:
            end, match = at + 1, _by_part(parts[at], characters) if parts[at].strip() else None
        if match:
            (wanted if excepted is None else excepted).append(
                match._replace(paired=at > 0 and parts[at - 1] == "+")
            )
        if end < len(parts) and re.fullmatch(_EXCEPT, parts[end], re.IGNORECASE):
            excepted = excepted or []
        at = end + 1
    if excepted is None:
        return wanted or [_by_part(text, characters)]
    left_out = {character.id for match in excepted for character in match.characters}
    return [
        m._replace(characters=[c for c in m.characters if c.id not in left_out]) for m in wanted
    ]


def _by_part(text: str, characters: Sequence[Character]) -> NameMatch:
    """The one character whose name holds these whole words."""
    words = _words(text)
    fitting = [
        character for character in characters if words.strip() and words in _words(character.name)
    ]
    if len(fitting) == 1:
        return NameMatch(fitting)
    names = listed([character.name for character in fitting or characters], "or")
    if fitting:
        raise Refusal(f"{quoted(text)} could be {names}. Give more of the name.")
    hint = f"Try {names}." if names else "Add one with /character add."
    raise Refusal(f"No character or group is called {quoted(text)}. {hint}")


def _words(text: str) -> str:
    return f" {' '.join(_WORD.findall(name_key(text)))} "
