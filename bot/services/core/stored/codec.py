"""Converts stored values to and from JSON.

Whatever an earlier version wrote is upgraded as it is read. The `read_` and `unpack_` functions
raise `Unreadable` for data that they can't use.
"""

import zlib
from collections.abc import Iterable
from functools import cache
from typing import Any, TypeVar, cast

import msgspec

from bot.services.core.stored.game import VERSION, Campaign, Game
from bot.services.core.stored.records import LogEntry, Snapshot
from bot.services.core.stored.upgrades import chain
from rules.registry import RULESETS

T = TypeVar("T")

_encode = msgspec.json.Encoder().encode


class Unreadable(Exception):
    """Stored data that is damaged, or of a ruleset or version that this release lacks."""


class _Versioned(msgspec.Struct):
    """Reads a stored value's version and skips the rest. Version 1 did not write its number."""

    version: int = 1


class _Document(msgspec.Struct):
    """Reads the version of a campaign's document, which is kept in its game."""

    game: _Versioned


def to_json(value: object) -> str:
    return _encode(value).decode()


def from_json(model: type[T], data: str | bytes) -> T:
    """Decode a type that has no versions, such as a `Step`. Nothing is upgraded."""
    return msgspec.json.decode(data, type=model)


def read_campaign(ruleset: str, document: str) -> Campaign:
    """Decode a campaign's document. `ruleset` decides the type of its characters' bodies."""
    return cast(Campaign, _read(Campaign, ruleset, document))


def read_game(ruleset: str, data: bytes, version: int) -> Game:
    """Decode the game of an export whose format is `version`."""
    return cast(Game, _read(Game, ruleset, data, version))


def read_entry(data: str | bytes, version: int | None = None) -> LogEntry:
    """Decode a log entry. With no `version`, the entry's own version field is used."""
    return cast(LogEntry, _read(LogEntry, None, data, version))


def pack_entries(entries: Iterable[LogEntry]) -> bytes:
    """Encode each entry as a line of JSON, and compress the lines together.

    One character's entries are much alike, so they compress far better together than one by one.
    """
    return zlib.compress(b"\n".join(map(_encode, entries)))


def unpack_entries(data: bytes) -> list[bytes]:
    """Return the JSON of each packed entry, oldest first, ready for `read_entry`."""
    return _decompress(data).split(b"\n")


def pack_snapshot(snapshot: Snapshot) -> bytes:
    """Encode and compress an undo snapshot. It can be megabytes, so the fastest level is used."""
    return zlib.compress(_encode(snapshot), level=1)


def unpack_snapshot(ruleset: str, data: bytes) -> Snapshot:
    return cast(Snapshot, _read(Snapshot, ruleset, _decompress(data)))


def _decompress(data: bytes) -> bytes:
    try:
        return zlib.decompress(data)
    except zlib.error as error:
        raise Unreadable(error) from error


def _read(model: Any, ruleset: str | None, data: str | bytes, version: int | None = None) -> Any:
    """Decode a value, upgrading it if it is old. With no `version`, the data's own is used."""
    try:
        decoder = _decoder(model, RULESETS[ruleset].body_type if ruleset else None)
        if version is None:
            version = _version_of(model, data)
        if version != VERSION:
            data = _encode(chain.upgrade(model, msgspec.json.decode(data), version))
        return decoder.decode(data)
    except (ValueError, KeyError, RecursionError) as error:
        raise Unreadable(error) from error


def _version_of(model: Any, data: str | bytes) -> int:
    if model is Campaign:
        return from_json(_Document, data).game.version
    return from_json(_Versioned, data).version


@cache
def _decoder(model: Any, body_type: type | None = None) -> msgspec.json.Decoder[Any]:
    return msgspec.json.Decoder(model[body_type] if body_type else model)
