"""Splits an export file into its game and its log entries, and checks the size of each part.

The parts are left as JSON text. Decoding a whole file at once could take a great deal of memory,
and would hold the GIL, and so stall the bot, until it was done.
"""

import codecs
import re
from typing import NamedTuple, TypeVar

import msgspec

from rules.errors import Refusal

MAX_EXPORT_BYTES = 64 * 2**20
MAX_EXPORT_PUNCTUATION = 12_000_000
MAX_LOG_ENTRIES = 150_000
MAX_PART_BYTES = 16 * 2**20
MAX_PART_PUNCTUATION = 1_500_000
MAX_ENTRY_BYTES = 256 * 2**10

WHAT_WORKS = "Send a file as /export made it."
_FOR_CHARACTERS = "For a roster or a Foundry actor, use /character import."

_STARTS_AN_OBJECT = re.compile(rb"\s*\{")
_NOT_PUNCTUATION = bytes(set(range(256)).difference(b'{}[],"\\'))
_BYTES_AT_ONCE = 2**20

T = TypeVar("T")


class Parts(NamedTuple):
    format: int
    game: bytes
    log: list[msgspec.Raw]


class _CountedEntry(msgspec.Struct, gc=False):
    """A log entry whose fields are all skipped, so that the entries can be counted cheaply."""


class _Outline(msgspec.Struct):
    """The top level of an export, read only to see that its parts are there."""

    format: int | None = None
    game: msgspec.Raw = msgspec.Raw()
    log: list[_CountedEntry] | None = None


class _Log(msgspec.Struct):
    log: list[msgspec.Raw]


def count_punctuation(data: bytes) -> int:
    """Count the quotes, commas, brackets and backslashes in some JSON.

    The time that decoding takes depends more on this count than on the number of bytes.
    """
    pieces = (data[start : start + _BYTES_AT_ONCE] for start in range(0, len(data), _BYTES_AT_ONCE))
    return sum(len(piece.translate(None, _NOT_PUNCTUATION)) for piece in pieces)


def split(data: bytes) -> Parts:
    """Return an export's format, and its game and log entries as JSON text.

    Raises `Refusal` if the file is not an export, or if any part is over its limit.
    """
    _require_size(data, MAX_EXPORT_BYTES, MAX_EXPORT_PUNCTUATION, "An import, once unpacked,")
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
    _require_size(game, MAX_PART_BYTES, MAX_PART_PUNCTUATION, "All but the log")
    if max(map(len, log), default=0) > MAX_ENTRY_BYTES:
        raise Refusal(f"A log entry is over {MAX_ENTRY_BYTES // 2**10} KiB. {WHAT_WORKS}")
    return Parts(outline.format, game, log)


def decode(data: bytes, shape: type[T]) -> T:
    """Decode JSON as the type `shape`, or raise a `Refusal` that says what is wrong with it."""
    try:
        return msgspec.json.decode(data, type=shape)
    except msgspec.ValidationError as error:
        fault = f"is not a Longwatch export: {error}"
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        fault = f"is cut short, or is not JSON in UTF-8: {error}"
    except RecursionError:
        fault = "is nested too deeply"
    raise Refusal(f"That file {fault}. {WHAT_WORKS}")


def _require_size(data: bytes, most_bytes: int, most_punctuation: int, what: str) -> None:
    if len(data) > most_bytes or count_punctuation(data) > most_punctuation:
        raise Refusal(
            f"{what} can hold {most_bytes // 2**20} MiB and {most_punctuation:,} quotes, commas "
            f"and brackets, and this file holds more. {WHAT_WORKS}"
        )
