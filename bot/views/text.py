"""Turns plain text into Discord's markdown, and keeps it within Discord's limits on length."""

import re
from collections.abc import Iterable, Iterator, Sequence

# The most characters in an embed's description, in an embed's title and in a message's own text.
DESCRIPTION = 4096
TITLE = 256
CONTENT = 2000
# A phone shows about 36 characters a line, and wrapping at words loses a few.
PHONE_WIDTH, WRAPPED_WIDTH = 36, 32

# Finds each character that needs a backslash. `discord.utils.escape_markdown` is not enough: it
# leaves mentions, timestamps, emoji codes and links working. The pattern starts with a simple set
# of characters, because `re` searches for that several times faster.
_MARKUP = re.compile(
    r"""
    [\\*_~`|<>\[\]\#:.]
    (?i:
        (?<![:.])                                        # anything but : and .
      | (?<=:)(?=//|[\w+-]*[a-z_+][\w+-]*:|\d{3,}:|-1:)  # links and emoji codes, but not 06:00:
      | (?<=discord\.)                                   # invites, which need no https://
    )
    """,
    re.VERBOSE,
)
_LIST_MARKER = re.compile(r"^[ \t]*(?:(?=-|\+(?:\s|$))|\d+(?=[.)](?:\s|$)))", re.MULTILINE)
_BEFORE_A_NUMBER = re.compile(r" (?<=[A-Za-z0-9] )(?=[0-9])")


def plain(text: str) -> str:
    """Escape text so that Discord shows it as typed, and it can't ping, link or format."""
    if _MARKUP.search(text):
        text = _MARKUP.sub(r"\\\g<0>", text)
    if "\n" in text or _LIST_MARKER.match(text):
        text = _LIST_MARKER.sub(r"\g<0>\\", text)
    return text.replace("@", "@\u200b")


def bold(text: str) -> str:
    """Escape plain text, and make it bold."""
    return f"**{plain(text)}**"


def keep_numbers_attached(text: str) -> str:
    """Put a no-break space before each number, so that `Day 2 09:00` is never split over lines."""
    return _BEFORE_A_NUMBER.sub("\N{NO-BREAK SPACE}", text)


def list_under_heading(heading: str, lines: Sequence[str]) -> str:
    """Return the heading with the lines as a bulleted list below it."""
    return "\n- ".join([heading, *lines]) + "\n" if lines else heading


def mentions(users: Iterable[int], roles: Iterable[int] = ()) -> str:
    return " ".join([*(f"<@{user}>" for user in users), *(f"<@&{role}>" for role in roles)])


def length(text: str) -> int:
    """Count text in UTF-16 units, since an emoji may count twice towards Discord's limits."""
    return len(text.encode("utf-16-le", "replace")) // 2


def phone_lines(markdown: str) -> int:
    """Estimate how many lines this markdown takes on a phone's screen."""
    lines = 0
    for line in markdown.splitlines():
        width = len(line) - line.count("*")
        lines += 1 if width <= PHONE_WIDTH else -(-width // WRAPPED_WIDTH)
    return lines


def clip(text: str, limit: int) -> str:
    """Shorten text to at most `limit` characters, ending it with … if anything was cut."""
    if length(text) <= limit:
        return text
    return (
        text.encode("utf-16-le", "replace")[: 2 * (limit - 1)].decode("utf-16-le", "ignore") + "…"
    )


def split_into_pages(lines: Iterable[str], limit: int = DESCRIPTION) -> Iterator[list[str]]:
    """Yield the lines in order, in groups that each fit in `limit` characters."""
    page: list[str] = []
    used = 0
    for line in lines:
        line = clip(line, limit - 1)
        if used + (size := length(line) + 1) > limit:
            yield page
            page, used = [], 0
        page.append(line)
        used += size
    yield page


def fit_lines(lines: Sequence[str], limit: int, where: str, left_out: int = 0) -> str:
    """Join as many lines as fit in `limit` characters, and count the rest in a last line.

    That line reads like "…and 12 more in /status", where `where` is "in /status". `left_out` is the
    number of lines that the caller has already dropped.
    """
    if not left_out and length(whole := "\n".join(lines)) <= limit:
        return whole
    page = next(split_into_pages(lines, limit - len(where) - 30))
    return "\n".join([*page, f"…and {left_out + len(lines) - len(page):,} more {where}"])
