"""Plain text to Discord's markdown, inside Discord's limits."""

import re
from collections.abc import Iterable, Iterator, Sequence

DESCRIPTION = 4096
TITLE = 256
CONTENT = 2000
# A phone shows about 36 characters a line, and wrapping at words loses a few.
PHONE_WIDTH, WRAPPED_WIDTH = 36, 32

# discord.utils.escape_markdown leaves mentions, timestamps, emoji codes and links alive.
# It starts with a plain set of characters, which `re` finds several times faster.
_MARKUP = re.compile(
    r"""
    [\\*_~`|<>\[\]\#:.]
    (?i:
        (?<![:.])                                        # any of the others
      | (?<=:)(?=//|[\w+-]*[a-z_+][\w+-]*:|\d{3,}:|-1:)  # links and emoji codes, but not 06:00:
      | (?<=discord\.)                                   # invites, which need no https://
    )
    """,
    re.VERBOSE,
)
_LIST_MARKER = re.compile(r"^[ \t]*(?:(?=-|\+(?:\s|$))|\d+(?=[.)](?:\s|$)))", re.MULTILINE)
_BEFORE_A_NUMBER = re.compile(r" (?<=[A-Za-z0-9] )(?=[0-9])")


def plain(text: str) -> str:
    """Text that shows as typed, and can't ping, link or format."""
    if _MARKUP.search(text):
        text = _MARKUP.sub(r"\\\g<0>", text)
    if "\n" in text or _LIST_MARKER.match(text):
        text = _LIST_MARKER.sub(r"\g<0>\\", text)
    return text.replace("@", "@\u200b")


def bold(text: str) -> str:
    return f"**{plain(text)}**"


def unbroken(text: str) -> str:
    """No line breaks between a number and the word before it, as in `Day 2 09:00`."""
    return _BEFORE_A_NUMBER.sub("\N{NO-BREAK SPACE}", text)


def under(heading: str, lines: Sequence[str]) -> str:
    """A list beneath its heading, so that each line starts visibly when they wrap."""
    return "\n- ".join([heading, *lines]) + "\n" if lines else heading


def mentions(users: Iterable[int], roles: Iterable[int] = ()) -> str:
    return " ".join([*(f"<@{user}>" for user in users), *(f"<@&{role}>" for role in roles)])


def length(text: str) -> int:
    """In UTF-16 units: an emoji may count twice towards a limit."""
    return len(text.encode("utf-16-le", "replace")) // 2


def phone_lines(markdown: str) -> int:
    """About how many lines it takes on a phone."""
    lines = 0
    for line in markdown.splitlines():
        width = len(line) - line.count("*")
        lines += 1 if width <= PHONE_WIDTH else -(-width // WRAPPED_WIDTH)
    return lines


def clip(text: str, limit: int) -> str:
    if length(text) <= limit:
        return text
    return (
        text.encode("utf-16-le", "replace")[: 2 * (limit - 1)].decode("utf-16-le", "ignore") + "…"
    )


def pages(lines: Iterable[str], limit: int = DESCRIPTION) -> Iterator[list[str]]:
    """The lines in order, as many to a page as fit."""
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


def fitted(lines: Sequence[str], limit: int, where: str, left_out: int = 0) -> str:
    """As many lines as fit, then a count of the rest and `where` they are."""
    if not left_out and length(whole := "\n".join(lines)) <= limit:
        return whole
    page = next(pages(lines, limit - len(where) - 30))
    return "\n".join([*page, f"…and {left_out + len(lines) - len(page):,} more {where}"])
