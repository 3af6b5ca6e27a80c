"""Small pieces of plain text that every ruleset shares."""

from collections.abc import Iterable, Sequence


def signed(number: int) -> str:
    return f"−{-number}" if number < 0 else f"+{number}"


def number(value: int) -> str:
    return signed(value).removeprefix("+")


def modifiers_text(modifiers: Iterable[tuple[str, int]]) -> str:
    """` −10 third test +5 Recaf`, to follow the number that they change."""
    return "".join(f" {signed(value)} {name}" for name, value in modifiers)


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def dotted(*parts: str) -> str:
    return " · ".join(filter(None, parts))


def listed(items: Sequence[str], conjunction: str = "and", most: int = 12) -> str:
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1} more"]
    return f"{', '.join(items[:-1])} {conjunction} {items[-1]}" if items[1:] else "".join(items)


def sentence(text: str) -> str:
    """With a capital, and the rest as it is."""
    return text[:1].upper() + text[1:]
