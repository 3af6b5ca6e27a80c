"""Real dice, as people type them or paste them from another dice bot."""

import re
import unicodedata

from rules.engine.dice import MAX_SIDES
from rules.errors import Refusal, quoted

MAX_DICE = 500

_NOTATION = re.compile(r"(?<![a-z0-9])([0-9]*)d([0-9]{1,4}|%)", re.IGNORECASE)
_IN_BRACKETS = re.compile(r"[(\[]([0-9][0-9, +]*)[)\]]")
_ONE_DIE = re.compile(r"1?d(?:[0-9]+|%) ?(?:[:=→ ]|->) ?([0-9]+)", re.IGNORECASE)


class Mistyped(Refusal):
    """A mistake in typed dice. A form can then show the text again, for the user to correct."""


def read_dice(text: str, example: str) -> list[int]:
    """The face of each die in text such as `47 83 00` (where `00` is 100) or `1d100 (47)`.

    Raises `Mistyped` for anything else, with `example` to show the user what would work.
    """
    text = re.sub(r"[*_~`]", "", unicodedata.normalize("NFKC", text))
    pasted = _faces_in_brackets(text, example) or _faces_of_named_dice(text)
    words = pasted or re.findall(r"[^\s,;]+", text)
    if not 1 <= len(words) <= MAX_DICE:
        raise Mistyped(f"Give 1 to {MAX_DICE} dice, with spaces between them: {example}.")
    return [_read_face(word, example) for word in words]


def sides_named(text: str) -> set[int]:
    """The sizes of the dice that a pasted roll names, such as 20 for `1d20 (7)`."""
    return {100 if sides == "%" else int(sides) for _, sides in _NOTATION.findall(text)}


def _read_face(word: str, example: str) -> int:
    if word == "00":
        return 100
    if re.fullmatch(r"[0-9]{1,4}", word) and 1 <= int(word) <= MAX_SIDES:
        return int(word)
    advice = " The 0 on a d10 is 10." if word == "0" else ""
    if re.fullmatch(r"[0-9]+(\+[0-9]+)+", word):
        advice = " Leave out any bonus, and add up the rolls of an exploding die."
    raise Mistyped(f"{quoted(word)} is not a die. Type each as it fell: {example}.{advice}")


def _faces_in_brackets(text: str, example: str) -> list[str]:
    """The faces in another bot's roll, such as 3 and 5 in `2d6 (3, 5) + 1 = 9`.

    The list is empty if the text is not of that form.
    """
    groups, rolls = _IN_BRACKETS.findall(text), _NOTATION.findall(text)
    if not (groups and rolls):
        return []
    faces = re.findall(r"[0-9]+", " ".join(groups))
    if len(faces) != sum(int(count[:4] or 1) for count, _ in rolls):
        raise Mistyped(f"I can't tell the dice in {quoted(text)}. Type each as it fell: {example}.")
    return faces


def _faces_of_named_dice(text: str) -> list[str]:
    """The faces in text such as `d100: 47, 1d100 = 8`. Empty if the text holds anything else."""
    has_other_words = _ONE_DIE.sub("", text).strip(" ,;\n")
    return [] if has_other_words else _ONE_DIE.findall(text)
