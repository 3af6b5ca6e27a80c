"""Recognizes the words with which a file says that a character is an NPC, or a player's."""

import re
from enum import Enum, auto

from rules.stats import fold


class Side(Enum):
    """Who plays a character: a player (PC) or the GM (NPC). UNCLEAR means "perhaps an NPC"."""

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
# Text that is longer than this is taken as prose. It may mention an NPC, but is never trusted to
# say that this character is one.
_LONGEST_LABEL = 80


def side_of(text: str, *, is_about_side: bool) -> Side | None:
    """Whether a cell or a title marks a character as a PC or an NPC. None if it says neither.

    `is_about_side` is true for text that is expected to say so, such as a cell under a Type
    heading. There a word such as Enemy marks an NPC, while elsewhere it only raises a doubt.
    """
    if len(text) > _LONGEST_LABEL:
        return Side.UNCLEAR if mentions_npc(text) else None
    clauses = _split_clauses(text) if is_about_side or mentions_npc(text) else [fold(text)]
    says_pc = any(map(_PLAIN_PC.fullmatch, clauses))
    if _says_npc(clauses, foes_count=is_about_side):
        is_in_doubt = says_pc or "?" in text or "no" in clauses or "false" in clauses
        return Side.UNCLEAR if is_in_doubt else Side.NPC
    doubtful_words = _COMPANION if is_about_side else _PLAIN_FOE
    if mentions_npc(text) or doubtful_words.fullmatch(fold(text)):
        return Side.UNCLEAR
    return Side.PC if says_pc else None


def sheet_lists_characters(sheet: str) -> bool:
    """Whether a sheet's name, such as `Party` or `NPCs`, says that its rows are characters."""
    return bool(_CHARACTERS.fullmatch(fold(sheet))) or mentions_npc(sheet)


def mentions_npc(text: str) -> bool:
    return bool(_MENTION.search(text))


def refers_to_gm(text: str) -> bool:
    """Whether the text stands for the GM, as `GM` and `Dave (GM)` do."""
    return len(text) <= _LONGEST_LABEL and any(map(_PLAIN_GM.fullmatch, _split_clauses(text)))


def _says_npc(clauses: list[str], *, foes_count: bool) -> bool:
    """Whether any clause is just words such as `NPC` or `GM`, or, if foes count, `Enemy`."""
    patterns = (_PLAIN_NPC, _PLAIN_GM, _PLAIN_FOE) if foes_count else (_PLAIN_NPC, _PLAIN_GM)
    return any(pattern.fullmatch(clause) for pattern in patterns for clause in clauses)


def _split_clauses(text: str) -> list[str]:
    """Split text at punctuation, and reduce each part to lower-case letters and digits."""
    return [fold(clause) for clause in _CLAUSES.split(text)]
