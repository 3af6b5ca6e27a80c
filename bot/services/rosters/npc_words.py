"""The words with which a file says that a character is an NPC, or a player's."""

import re
from enum import Enum, auto

from rules.stats import fold


class Side(Enum):
    """Whose a character is: a player's or the GM's."""

    PC = auto()
    NPC = auto()
    UNCLEAR = auto()


# These match folded text, which has only lower-case letters and digits.
_NPC = r"(?:gm|dm)?npcs?|[gd]mpcs?|nonplay(?:er|able)(?:characters?)?"
_PC = r"pcs?|players?|playercharacters?"
_GM = r"(?:the)?(?:gm|dm|games?master|dungeonmaster|referee)s?(?:only|run|controlled|characters?)?"
_FOE = (
    r"enem(?:y|ies)|adversar(?:y|ies)|hostiles?|foes?|villains?|antagonists?|boss(?:es)?|nemesis"
    r"|monsters?|creatures?|minions?|mooks?|hordes?"
)
_SECRET = r"hidden|secret"
_QUALIFIER = rf"an?|the|is|major|minor|named|friendly|allied|ally|{_SECRET}|{_FOE}|{_GM}"

_PLAIN_NPC = re.compile(rf"(?:{_QUALIFIER}){{0,2}}(?:{_NPC})(?:roster|list|stats|name|ally|\d+)?")
_PLAIN_PC = re.compile(_PC)
_PLAIN_GM = re.compile(rf"(?:(?:run|played|controlled)by)?{_GM}")
_PLAIN_FOE = re.compile(f"{_FOE}|{_SECRET}")
_CHARACTERS = re.compile(rf"(?:the)?party|characters|roster|{_PC}|{_FOE}")
_COMPANION = re.compile(r"all(?:y|ies)|contacts?|companions?|followers?|hirelings?|neutral")
_MENTION = re.compile(
    r"(?<![a-z])(?:(?:[gd]m)?n\.?p\.?c|[gd]mpc|non[\W_]?play(?:er|able))s?(?![a-z])", re.I
)
_CLAUSES = re.compile(r"[,;:/()\[\]|\n]|\s[-–—]\s")
# A longer text is prose. It can mention an NPC, but can't plainly say that this is one.
_LONGEST_MARK = 80


def side_of(text: str, *, is_about_side: bool) -> Side | None:
    """Whose a cell or a title says a character is, or None if it doesn't say.

    `is_about_side` is true for text that is expected to say so, as under a Type heading. There,
    words such as Enemy count too.
    """
    if len(text) > _LONGEST_MARK:
        return Side.UNCLEAR if mentions_npc(text) else None
    clauses = _clauses(text) if is_about_side or mentions_npc(text) else [fold(text)]
    says_pc = any(map(_PLAIN_PC.fullmatch, clauses))
    plain = (_PLAIN_NPC, _PLAIN_GM, _PLAIN_FOE) if is_about_side else (_PLAIN_NPC, _PLAIN_GM)
    if any(pattern.fullmatch(clause) for pattern in plain for clause in clauses):
        is_denied = says_pc or "?" in text or not {"no", "false"}.isdisjoint(clauses)
        return Side.UNCLEAR if is_denied else Side.NPC
    if mentions_npc(text) or (_COMPANION if is_about_side else _PLAIN_FOE).fullmatch(fold(text)):
        return Side.UNCLEAR
    return Side.PC if says_pc else None


def names_characters(sheet: str) -> bool:
    """Whether a sheet's name, such as `Party` or `NPCs`, says that its rows are characters."""
    return bool(_CHARACTERS.fullmatch(fold(sheet))) or mentions_npc(sheet)


def mentions_npc(text: str) -> bool:
    return bool(_MENTION.search(text))


def names_gm(text: str) -> bool:
    """True of `GM` and of `Dave (GM)`."""
    return len(text) <= _LONGEST_MARK and any(map(_PLAIN_GM.fullmatch, _clauses(text)))


def _clauses(text: str) -> list[str]:
    return [fold(clause) for clause in _CLAUSES.split(text)]
