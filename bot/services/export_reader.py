"""Reads an export from its bytes, checking size, then types and ranges."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from msgspec import Raw
from pydantic import ValidationError
from pydantic_core import SchemaValidator, core_schema

from bot.services.codec import adapter
from bot.services.entries import Entry
from bot.services.export_parts import MAX_EXPORT_BYTES, WHAT_WORKS, decode, split
from bot.services.exporting import FORMAT
from bot.services.model import Game
from rules.errors import Refusal, quoted
from rules.registry import RULESETS

_GZIP = b"\x1f\x8b"


@dataclass(frozen=True, slots=True)
class Export:
    game: Game
    log: Sequence[Raw]

    def entries(self) -> Iterator[Entry]:
        """The log, checked one entry at a time, so that it is never in memory twice."""
        for index, entry in enumerate(self.log):
            yield _validated(_reader(Entry), bytes(entry), f"log.{index}")


@dataclass(frozen=True, slots=True)
class _Rules:
    """Enough of a game to know how to read the rest."""

    ruleset: str


def read_export(data: bytes) -> Export:
    version, game, log = split(_unpacked(data))
    if version != FORMAT:
        origin = "a newer Longwatch than this one" if version > FORMAT else "no Longwatch"
        raise Refusal(f"That export has format {quoted(str(version))}, from {origin}.")
    ruleset = decode(game, _Rules).ruleset
    if ruleset not in RULESETS:
        raise Refusal(f"That export uses the ruleset {quoted(ruleset)}, which I lack.")
    return Export(_validated(_reader(Game, ruleset), game, "game"), log)


def _unpacked(data: bytes) -> bytes:
    if not data.startswith(_GZIP):
        return data
    # One call, on one member: `gzip.open` would go through a million empty ones in Python.
    stream = zlib.decompressobj(wbits=zlib.MAX_WBITS | 16)
    try:
        data = stream.decompress(data, MAX_EXPORT_BYTES + 1)
    except zlib.error:
        raise Refusal(f"That compressed file is damaged. {WHAT_WORKS}") from None
    if not stream.eof and len(data) <= MAX_EXPORT_BYTES:
        raise Refusal(f"That compressed file is cut short. {WHAT_WORKS}")
    return data


@cache
def _reader(model: Any, ruleset: str | None = None) -> SchemaValidator:
    return SchemaValidator(_failing_fast(adapter(model, ruleset).core_schema))


def _failing_fast(schema: Any) -> Any:
    """Pydantic would otherwise collect an error for each of a million wrong items."""
    if type(schema) is list:
        return [_failing_fast(part) for part in schema]
    if type(schema) is not dict:
        return schema
    parts: Any = {key: _failing_fast(part) for key, part in schema.items()}
    if parts.get("type") == "named-tuple":
        # It has no such switch, but a plain tuple stops at the first item too many.
        items = core_schema.tuple_schema([field["schema"] for field in parts["fields"]])
        return core_schema.no_info_after_validator_function(
            parts["cls"]._make, items, ref=parts.get("ref")
        )
    return parts | {"fail_fast": True} if parts.get("type") in ("list", "tuple", "dict") else parts


def _validated(reader: SchemaValidator, text: bytes, place: str) -> Any:
    try:
        return reader.validate_json(text, strict=True)
    except ValidationError as invalid:
        error = invalid.errors(include_url=False, include_input=False)[0]
    place = ".".join([place, *(str(part)[:40] for part in error["loc"])])
    raise Refusal(f"That export is wrong at {place}: {error['msg'][:200]}. Nothing was changed.")
