"""Finds the parts of an export without parsing them, and holds each to its limit.

A JSON parser builds a whole file in memory and keeps the GIL until it is done. So a file is first
cut into its top-level values and log entries, and the parser only ever sees one of those.
"""

import re
from typing import NamedTuple

from rules.errors import Refusal

MAX_EXPORT_BYTES = 64 * 2**20
MAX_EXPORT_MARKS = 10_000_000
MAX_LOG_ENTRIES = 150_000
MAX_PART_BYTES = 16 * 2**20
MAX_PART_MARKS = 1_500_000
MAX_ENTRY_BYTES = 256 * 2**10
MAX_PARTS = 10
MAX_DEPTH = 12

WHAT_WORKS = "Send a file as /export made it."

_NOT_MARKS = bytes(set(range(256)).difference(b'{}[],"\\'))
_AT_ONCE = 2**20


def _value_pattern() -> bytes:
    """Matches a value by its quotes and brackets alone. It never backtracks, so it is linear."""
    string, between = rb'"[^"\\]*+(?:(?>\\.)[^"\\]*+)*+"', rb'[^"\[\]{}]*+'
    value = string
    for _ in range(MAX_DEPTH):
        value = rb"%s|[\[{]%s(?:(?>%s)%s)*+[\]}]" % (string, between, value, between)
    return rb'(?>%s|[^"\[\]{},\s]++)' % value


_OPENING = re.compile(rb"(?:\xef\xbb\xbf)?\s*+\{")
_KEY = re.compile(rb'\s*+"([^"]*+)"\s*+:\s*+')
_ITEM = re.compile(rb"\s*+(%s)?\s*+([,\]}])" % _value_pattern())


Span = tuple[int, int]


class Parts(NamedTuple):
    values: dict[bytes, bytes]
    # Where each log entry is, or None if there is no such list.
    log: list[Span] | None


def count_marks(data: bytes) -> int:
    """JSON's punctuation. It, more than length, decides the time and memory that reading takes."""
    pieces = (data[start : start + _AT_ONCE] for start in range(0, len(data), _AT_ONCE))
    return sum(len(piece.translate(None, _NOT_MARKS)) for piece in pieces)


def split(data: bytes) -> Parts:
    _require_size(data, MAX_EXPORT_BYTES, MAX_EXPORT_MARKS, "An import, once unpacked,")
    found = _OPENING.match(data, 0, _AT_ONCE)
    if found is None:
        raise Refusal(f"That file is not a JSON object in UTF-8. {WHAT_WORKS}")
    if not data[-_AT_ONCE:].rstrip().endswith(b"}"):
        raise Refusal(f"That file is cut short, or has something after its JSON. {WHAT_WORKS}")
    values, log, at = {}, None, found.end()
    for _ in range(MAX_PARTS):
        key = _KEY.match(data, at, at + _AT_ONCE)
        if key is None:
            raise _malformed(data, at, "a key in double quotes is missing")
        at = key.end()
        if key[1] == b"log" and log is None and data.startswith(b"[", at):
            log, at = _entries(data, at + 1)
        item = _item(data, at, MAX_PART_BYTES)
        values[key[1]], at = item[1] or b"", item.end()
        _require_size(values[key[1]], MAX_PART_BYTES, MAX_PART_MARKS, "All but the log")
        if item[2] != b",":
            if item[2] != b"}" or len(data) - at > _AT_ONCE or data[at:].strip():
                raise _malformed(data, at, "the JSON ends before the file does")
            return Parts(values, log)
    raise Refusal("That is not a Longwatch export. For characters, use /character import.")


def _entries(data: bytes, at: int) -> tuple[list[Span], int]:
    entries: list[Span] = []
    while len(entries) < MAX_LOG_ENTRIES:
        item = _item(data, at, MAX_ENTRY_BYTES)
        (start, end), at = item.span(1), item.end()
        if start < 0 and (entries or item[2] != b"]"):
            raise _malformed(data, at, "a log entry is missing")
        if start >= 0:
            entries.append((start, end))
        if item[2] != b",":
            return entries, at
    raise Refusal(f"An import holds {MAX_LOG_ENTRIES:,} log entries at most. {WHAT_WORKS}")


def _item(data: bytes, at: int, most: int) -> re.Match[bytes]:
    """The value at `at`, and the comma or bracket after it."""
    if item := _ITEM.match(data, at, at + most):
        return item
    fault = f"is cut short, is not JSON, or is nested more than {MAX_DEPTH} deep"
    too_long = f" is over {most // 2**10:,} KiB," if len(data) > at + most else ""
    raise _malformed(data, at, f"the value that starts there{too_long} {fault}")


def _malformed(data: bytes, at: int, fault: str) -> Refusal:
    line = data.count(b"\n", 0, at + 1) + 1
    return Refusal(f"That file is broken at line {line:,}: {fault}. {WHAT_WORKS}")


def _require_size(data: bytes, most_bytes: int, most_marks: int, what: str) -> None:
    if len(data) > most_bytes or count_marks(data) > most_marks:
        raise Refusal(
            f"{what} can hold {most_bytes // 2**20} MiB and {most_marks:,} quotes, commas and "
            f"brackets, and this file holds more. {WHAT_WORKS}"
        )
