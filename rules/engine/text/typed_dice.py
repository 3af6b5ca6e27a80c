"""Real dice, as people type them or paste them from another dice bot."""

import re
import unicodedata

from rules.errors import Refusal, quoted

MAX_DICE = 500

_NOTATION = re.compile(r"(?<![a-z0-9])([0-9]*)d([0-9]{1,4}|%)", re.IGNORECASE)
_IN_BRACKETS = re.compile(r"[(\[]([0-9][0-9, +]*)[)\]]")
_ONE_DIE = re.compile(r"1?d(?:[0-9]+|%) ?(?:[:=→ ]|->) ?([0-9]+)", re.IGNORECASE)


class Mistyped(Refusal):
    """The dice are at fault, so a form can offer them back to be put right."""


def read_dice(text: str, example: str) -> list[int]:
    """Faces in the order rolled: `47 83 00`, where `00` is 100, or `1d100 (47)`."""
    text = re.sub(r"[*_~`]", "", unicodedata.normalize("NFKC", text))
    words = _pasted(text, example) or re.findall(r"[^\s,;]+", text)
    if not 1 <= len(words) <= MAX_DICE:
        raise Mistyped(f"Give 1 to {MAX_DICE} dice, with spaces between them: {example}.")
    for word in words:
        if not re.fullmatch(r"[0-9]{1,4}", word) or not (0 < int(word) < 1001 or word == "00"):
            raise Mistyped(f"{quoted(word)} is not a die. Type each as it fell: {example}.")
    return [int(word) or 100 for word in words]


def sides_named(text: str) -> set[int]:
    """Which dice a pasted roll says that it used."""
    return {100 if sides == "%" else int(sides) for _, sides in _NOTATION.findall(text)}


def _pasted(text: str, example: str) -> list[str]:
    """A bot shows each face in brackets. Its modifiers and totals are not dice."""
    groups = _IN_BRACKETS.findall(text)
    if not (groups and (counts := _NOTATION.findall(text))):
        return _ONE_DIE.findall(text) if not _ONE_DIE.sub("", text).strip(" ,;\n") else []
    faces = re.findall(r"[0-9]+", " ".join(groups))
    if len(faces) != sum(int(count[:4] or 1) for count, _ in counts):
        raise Mistyped(f"I can't tell the dice in {quoted(text)}. Type each as it fell: {example}.")
    return faces
