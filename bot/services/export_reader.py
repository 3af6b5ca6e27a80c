"""Reads an export from its bytes, checking size, then types and ranges."""

import gzip
import io
import json
import zlib
from dataclasses import dataclass
from typing import Annotated, Any, Generic

from pydantic import FailFast, ValidationError

from bot.services.codec import adapter
from bot.services.entries import Entry
from bot.services.exporting import FORMAT, MAX_EXPORT_BYTES, MAX_EXPORT_VALUES, count_values
from bot.services.model import Game
from rules.character import Body
from rules.errors import Refusal, quoted
from rules.registry import RULESETS

_GZIP = b"\x1f\x8b"
_WHAT_WORKS = "Send a file as /export made it."


@dataclass(frozen=True, slots=True)
class Export(Generic[Body]):
    game: Game[Body]
    log: Annotated[list[Entry], FailFast()]


@dataclass(frozen=True, slots=True)
class _Rules:
    ruleset: str


@dataclass(frozen=True, slots=True)
class _Heading:
    """Enough of a file to know how to read the rest."""

    format: int | None = None
    game: _Rules | None = None


def read_export(data: bytes) -> Export:
    data = _unpacked(data)
    if len(data) > MAX_EXPORT_BYTES or count_values(data) > MAX_EXPORT_VALUES:
        raise Refusal(
            f"An import can hold {MAX_EXPORT_BYTES // 2**20} MiB and {MAX_EXPORT_VALUES:,} values "
            f"once unpacked, and this file holds more. {_WHAT_WORKS}"
        )
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        raise Refusal(f"That file is not JSON text. {_WHAT_WORKS}") from None
    heading: _Heading = _validated(adapter(_Heading), text)
    if heading.format is not None and heading.format > FORMAT:
        raise Refusal(
            f"That export has format {heading.format}, from a newer Longwatch than this one."
        )
    if heading.format != FORMAT or heading.game is None:
        raise Refusal("That is not a Longwatch export. For characters, use /character import.")
    if heading.game.ruleset not in RULESETS:
        raise Refusal(f"That export uses the ruleset {quoted(heading.game.ruleset)}, which I lack.")
    export: Export = _validated(adapter(Export, heading.game.ruleset), text)
    return export


def _unpacked(data: bytes) -> bytes:
    if not data.startswith(_GZIP):
        return data
    try:
        return gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_EXPORT_BYTES + 1)
    except (OSError, EOFError, zlib.error):
        raise Refusal(f"That compressed file is damaged or cut short. {_WHAT_WORKS}") from None


def _validated(reader: Any, text: str) -> Any:
    try:
        return reader.validate_json(text, strict=True)
    except ValidationError as invalid:
        error = invalid.errors(include_url=False, include_input=False)[0]
    if error["type"] == "json_invalid":
        cause = error.get("ctx", {}).get("error")
        raise Refusal(
            f"That file is cut short, nested too deeply or not JSON: {cause}. {_WHAT_WORKS}"
        )
    place = ".".join(str(part)[:40] for part in error["loc"]) or "its top level"
    raise Refusal(f"That export is wrong at {place}: {error['msg'][:200]}. Nothing was changed.")
