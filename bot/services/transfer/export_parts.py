"""Finds the parts of an export without parsing them, and holds each to its limit.

Reading a whole file at once would hold all of it in memory, and keep the GIL until it is done.
"""

import codecs
import re
from typing import NamedTuple, TypeVar

import msgspec

from rules.errors import Refusal

MAX_EXPORT_BYTES = 64 * 2**20
MAX_EXPORT_MARKS = 12_000_000
MAX_LOG_ENTRIES = 150_000
MAX_PART_BYTES = 16 * 2**20
MAX_PART_MARKS = 1_500_000
MAX_ENTRY_BYTES = 256 * 2**10

WHAT_WORKS = "Send a file as /export made it."
_FOR_CHARACTERS = "For a roster or a Foundry actor, use /character import."

_STARTS_AN_OBJECT = re.compile(rb"\s*\{")
_NOT_MARKS = bytes(set(range(256)).difference(b'{}[],"\\'))
_AT_ONCE = 2**20

T = TypeVar("T")


class Parts(NamedTuple):
    format: int
    game: bytes
    log: list[msgspec.Raw]


class _Skipped(msgspec.Struct, gc=False):
    """A log entry that is only counted."""


class _Outline(msgspec.Struct):
    format: int | None = None
    game: msgspec.Raw = msgspec.Raw()
    log: list[_Skipped] | None = None


class _Log(msgspec.Struct):
    log: list[msgspec.Raw]


def count_marks(data: bytes) -> int:
    """How many quotes, commas and brackets there are. They, not size, make JSON slow."""
    pieces = (data[start : start + _AT_ONCE] for start in range(0, len(data), _AT_ONCE))
    return sum(len(piece.translate(None, _NOT_MARKS)) for piece in pieces)


def split(data: bytes) -> Parts:
    """An export's format, game and log entries, the last two still as JSON text."""
    _require_size(data, MAX_EXPORT_BYTES, MAX_EXPORT_MARKS, "An import, once unpacked,")
    data = data.removeprefix(codecs.BOM_UTF8)
    if data and not _STARTS_AN_OBJECT.match(data):
        raise Refusal(f"That file is not JSON in UTF-8 as /export writes it. {_FOR_CHARACTERS}")
    outline = decode(data, _Outline)
    if outline.format is None or not outline.game:
        raise Refusal(f"That is not a Longwatch export. {_FOR_CHARACTERS}")
    if outline.log is None:
        raise Refusal(f"That export has no log, not even an empty list. {WHAT_WORKS}")
    if len(outline.log) > MAX_LOG_ENTRIES:
        raise Refusal(f"An import holds {MAX_LOG_ENTRIES:,} log entries at most. {WHAT_WORKS}")
    game, log = bytes(outline.game), decode(data, _Log).log
    _require_size(game, MAX_PART_BYTES, MAX_PART_MARKS, "All but the log")
    if max(map(len, log), default=0) > MAX_ENTRY_BYTES:
        raise Refusal(f"A log entry is over {MAX_ENTRY_BYTES // 2**10} KiB. {WHAT_WORKS}")
    return Parts(outline.format, game, log)


def decode(data: bytes, shape: type[T]) -> T:
    """The JSON as that type, or else a refusal that says what is wrong with it."""
    try:
        return msgspec.json.decode(data, type=shape)
    except msgspec.ValidationError as error:
        fault = f"is not a Longwatch export: {error}"
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        fault = f"is cut short, or is not JSON in UTF-8: {error}"
    except RecursionError:
        fault = "is nested too deeply"
    raise Refusal(f"That file {fault}. {WHAT_WORKS}")


def _require_size(data: bytes, most_bytes: int, most_marks: int, what: str) -> None:
    if len(data) > most_bytes or count_marks(data) > most_marks:
        raise Refusal(
            f"{what} can hold {most_bytes // 2**20} MiB and {most_marks:,} quotes, commas and "
            f"brackets, and this file holds more. {WHAT_WORKS}"
        )
