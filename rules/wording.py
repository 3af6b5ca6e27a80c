"""Small pieces of plain text that every ruleset shares."""

from collections.abc import Callable, Sequence

# Text, or a function that writes it. Forecasts read none, so what is costly to write can wait.
Words = str | Callable[[], str]


def said(words: Words) -> str:
    return words if isinstance(words, str) else words()


def signed(number: int) -> str:
    return f"−{-number}" if number < 0 else f"+{number}"


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def dotted(*parts: str) -> str:
    return " · ".join(filter(None, parts))


def listed(items: Sequence[str], conjunction: str = "and", most: int = 12) -> str:
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1} more"]
    return f"{', '.join(items[:-1])} {conjunction} {items[-1]}" if items[1:] else "".join(items)
