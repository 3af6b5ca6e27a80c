"""Parses a formula, as people type it in a rule file, into a Python syntax tree.

The text of a `ValueError` here is shown to the GM after the formula's key, as in "test.first has a
decimal".
"""

import ast
import re

# Each Python version knows more Unicode letters and digits than the last. Every version also has
# this old table, so using it means that a formula loads either on all of them or on none.
from unicodedata import ucd_3_2_0 as unicode

from rules.errors import quoted

MAX_FORMULA = 200
WHAT_WORKS = (
    "A formula has whole numbers, + - * / //, comparisons, and, or, not, x if c else y, min and max"
)

_PRINTED_SIGNS = str.maketrans(
    {"−": "-", "–": "-", "×": "*", "÷": "/", "≥": ">=", "≤": "<=", "≠": "!="}
)
# These are the names of Unicode categories.
_UNKNOWN_CHARACTER, _RAISED_DIGIT_OR_FRACTION = "Cn", "No"


def parse_formula(text: str) -> ast.AST:
    """Parse a formula. Common mistakes, such as a decimal or dice, get advice of their own."""
    text = _tidy(text)
    if re.search(r"\d\.\d", text):
        raise ValueError("has a decimal, but a formula has whole numbers. Write 3/2 for 1.5")
    if stray := re.search(r"[^\w +\-*/()<>=!,]", text):
        raise ValueError(f"has a {quoted(stray[0])}. {WHAT_WORKS}")
    if dice := re.search(r"\b\d+d\d+\b", text, re.IGNORECASE):
        raise ValueError(
            f"has {quoted(dice[0])}, but only test.dice takes dice. To roll what a test costs,"
            f' write dice = "{dice[0]}", at_most = 0 and failure = "margin"'
        )
    if joined := re.search(r"\b\d+[^\W\d]\w*", text):
        raise ValueError(
            f"has {quoted(joined[0])}, which is no number. Write hours as a bare number, and a"
            " product as 2 * n"
        )
    try:
        return ast.parse(text, mode="eval")
    except (SyntaxError, MemoryError):
        raise ValueError(f"is {quoted(text)}, which I can't read. {WHAT_WORKS}") from None


def _tidy(text: str) -> str:
    """Put a formula on one line, and replace printed signs such as `×` with a keyboard's."""
    if len(text) > MAX_FORMULA:
        raise ValueError(f"has {len(text):,} characters, and a formula can have {MAX_FORMULA}")
    for character in text:
        if unicode.category(character) == _RAISED_DIGIT_OR_FRACTION:
            raise ValueError("has a raised digit or a fraction sign. Write n * n, or 1/2")
        if unicode.category(character) == _UNKNOWN_CHARACTER:
            raise ValueError(f"has a {quoted(character)}. {WHAT_WORKS}")
    return " ".join(unicode.normalize("NFKC", text).translate(_PRINTED_SIGNS).split())
