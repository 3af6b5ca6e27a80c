"""Small pieces of plain text that every ruleset shares."""

from collections.abc import Iterable, Sequence


def signed(number: int) -> str:
    """A number that always has its sign: `+2`, `+0` or `−2`."""
    return f"−{-number}" if number < 0 else f"+{number}"


def number(value: int) -> str:
    """A number as text, with a true minus sign if it is negative: `2` or `−2`."""
    return signed(value).removeprefix("+")


def modifiers_text(modifiers: Iterable[tuple[str, int]]) -> str:
    """Modifiers as written after the number that they change: ` −10 third test +5 Recaf`."""
    return "".join(f" {signed(value)} {name}" for name, value in modifiers)


def counted(number: int, noun: str, plural: str = "") -> str:
    """A number with its noun: `1 hit` or `3 hits`. Give `plural` if adding an s is wrong."""
    if number != 1:
        noun = plural or f"{noun}s"
    return f"{number:,} {noun}"


def dotted(*parts: str) -> str:
    """Join the parts that are not empty, with a dot between them: `27h awake · Fatigue 1/3`."""
    return " · ".join(filter(None, parts))


def listed(items: Sequence[str], conjunction: str = "and", most: int = 12) -> str:
    """Items as a sentence lists them: `A, B and C`. Over `most` items, it ends `and 5 more`."""
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1} more"]
    if len(items) < 2:
        return "".join(items)
    return f"{', '.join(items[:-1])} {conjunction} {items[-1]}"


def sentence(text: str) -> str:
    """The text with its first letter as a capital. Unlike `str.capitalize`, it lowers nothing."""
    return text[:1].upper() + text[1:]
