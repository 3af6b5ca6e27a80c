"""Reads an uploaded export, and checks its size and the type and range of every value."""

import re
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from msgspec import Raw

from bot.services.core.stored.codec import Unreadable, read_entry, read_game
from bot.services.core.stored.game import VERSION, Game
from bot.services.core.stored.records import LogEntry
from bot.services.core.stored.upgrades import old_exports
from bot.services.transfer.export_parts import MAX_EXPORT_BYTES, WHAT_WORKS, decode, split
from rules.errors import Refusal, quoted
from rules.registry import RULESETS

_GZIP = b"\x1f\x8b"


class Export(NamedTuple):
    """An export whose game has been read and upgraded. `version` is the file's own format."""

    version: int
    game: Game
    log: Sequence[Raw]

    def entries(self) -> Iterator[LogEntry]:
        """Read and check the log one entry at a time, so that it is never all decoded at once."""
        for index, data in enumerate(self.log):
            with _refuse_if_unreadable(f"log.{index}", self.version):
                entry = read_entry(bytes(data), self.version)
            _require_current_version(entry.version)
            yield entry


def read_export(data: bytes) -> Export:
    """Read a plain or gzipped export, or raise a `Refusal` that says what is wrong with it."""
    version, text, log = split(_gunzip_if_compressed(data))
    if not 1 <= version <= VERSION:
        origin = "a newer Longwatch than this one" if version > VERSION else "no Longwatch"
        raise Refusal(f"That export has format {quoted(str(version))}, from {origin}.")
    ruleset = decode(text, old_exports.GameHead).find_ruleset(version)
    if ruleset not in RULESETS:
        raise Refusal(f"That export uses the ruleset {quoted(ruleset)}, which I lack.")
    with _refuse_if_unreadable("game", version):
        game = read_game(ruleset, text, version)
    _require_current_version(game.version)
    return Export(version, game, log)


def _require_current_version(version: int) -> None:
    """Refuse a part that still has another version after being read as the file's format."""
    if version != VERSION:
        raise Refusal(f"A version inside that export doesn't match its format. {WHAT_WORKS}")


def _gunzip_if_compressed(data: bytes) -> bytes:
    if not data.startswith(_GZIP):
        return data
    # Only the file's first gzip member is read. A file can hold a million empty members, and
    # `gzip.open` would loop over them all in Python.
    stream = zlib.decompressobj(wbits=zlib.MAX_WBITS | 16)
    try:
        data = stream.decompress(data, MAX_EXPORT_BYTES + 1)
    except zlib.error:
        raise Refusal(f"That compressed file is damaged. {WHAT_WORKS}") from None
    if not stream.eof and len(data) <= MAX_EXPORT_BYTES:
        raise Refusal(f"That compressed file is cut short. {WHAT_WORKS}")
    return data


@contextmanager
def _refuse_if_unreadable(part: str, version: int) -> Iterator[None]:
    """Turn `Unreadable` into a `Refusal` that names the place, such as `game.world.clock`."""
    try:
        yield
    except Unreadable as error:
        cause, _, path = str(error).partition(" - at `$")
        path = re.sub(r"\[([0-9]+)\]", r".\1", path.rstrip("`"))
        place = (part + old_exports.path_in_file(path, version))[:200]
        raise Refusal(
            f"That export is wrong at {place}: {cause[:200]}. Nothing was changed."
        ) from None
