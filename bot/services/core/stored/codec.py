"""Stored values to and from JSON. What an earlier version wrote is upgraded as it is read."""

import zlib
from functools import cache
from typing import Any, TypeVar, cast

import msgspec

from bot.services.core.stored import upgrades
from bot.services.core.stored.game import VERSION, Campaign, Game
from bot.services.core.stored.records import LogEntry, Snapshot
from rules.registry import RULESETS

T = TypeVar("T")

_encode = msgspec.json.Encoder().encode


class Unreadable(Exception):
    """Stored data that is damaged, or of a ruleset or version that this release lacks."""


class _Versioned(msgspec.Struct):
    version: int = 1


class _Document(msgspec.Struct):
    game: _Versioned


def to_json(value: object) -> str:
    return _encode(value).decode()


def from_json(model: type[T], data: str | bytes) -> T:
    return msgspec.json.decode(data, type=model)


def read_campaign(ruleset: str, document: str) -> Campaign:
    return cast(Campaign, _read(Campaign, ruleset, document))


def read_game(ruleset: str, data: bytes, version: int) -> Game:
    return cast(Game, _read(Game, ruleset, data, version))


def read_entry(data: str | bytes, version: int | None = None) -> LogEntry:
    return cast(LogEntry, _read(LogEntry, None, data, version))


def pack(snapshot: Snapshot) -> bytes:
    return zlib.compress(_encode(snapshot), level=1)


def unpack(ruleset: str, data: bytes) -> Snapshot:
    try:
        return cast(Snapshot, _read(Snapshot, ruleset, zlib.decompress(data)))
    except zlib.error as error:
        raise Unreadable(error) from error


def _read(model: Any, ruleset: str | None, data: str | bytes, version: int | None = None) -> Any:
    try:
        decoder = _decoder(model, RULESETS[ruleset].body_type if ruleset else None)
        if version is None:
            head = (
                from_json(_Document, data).game
                if model is Campaign
                else from_json(_Versioned, data)
            )
            version = head.version
        if version != VERSION:
            data = _encode(upgrades.upgrade(model, msgspec.json.decode(data), version))
        return decoder.decode(data)
    except (ValueError, KeyError, RecursionError) as error:
        raise Unreadable(error) from error


@cache
def _decoder(model: Any, body_type: type | None = None) -> msgspec.json.Decoder[Any]:
    return msgspec.json.Decoder(model[body_type] if body_type else model)
