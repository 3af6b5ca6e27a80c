"""Takes apart a stat's number as sheets write it, such as `14`, `+2` or `14 (+2)`."""

import re

from rules.stats.fields import LOWEST_LIKELY_SCORE, whole_number

BRACKET = r"\([^()]{1,12}\)"


def split_bracket(value: str) -> tuple[str, str]:
    """Split `42 (8)` into `42` and `8`. Any other value is returned whole, with an empty string."""
    bracket = re.search(BRACKET, value)
    number = f"{value[: bracket.start()]} {value[bracket.end() :]}".strip() if bracket else ""
    return (number, bracket[0][1:-1].strip()) if bracket and number else (value, "")


def unsigned_number(text: str) -> int | None:
    return whole_number(text) if text.strip()[:1].isdigit() else None


def looks_like_a_score(text: str) -> bool:
    """Whether this number is unsigned, and high enough to be a usual ability score.

    Having no sign is not enough, because a spreadsheet drops the plus sign of a modifier.
    """
    return (unsigned_number(split_bracket(text)[0]) or 0) >= LOWEST_LIKELY_SCORE
