"""`/export`: the whole campaign as one JSON file. `docs/export-format.md` describes it."""

import asyncio
import json
from typing import NamedTuple

from msgspec.structs import replace

from bot.services.advance import replay
from bot.services.core import log_reading
from bot.services.core.caller import Caller
from bot.services.core.campaigns import Campaigns, Done
from bot.services.core.stored.codec import to_json
from bot.services.core.stored.game import VERSION, Campaign, Game
from bot.services.core.unit_of_work import UnitOfWork
from bot.services.core.use_case import query, service
from bot.services.transfer.export_parts import (
    MAX_EXPORT_BYTES,
    MAX_EXPORT_PUNCTUATION,
    MAX_LOG_ENTRIES,
    count_punctuation,
)


class Exported(NamedTuple):
    data: bytes
    # False if the oldest log entries were left out, to keep the file small enough to import.
    log_is_whole: bool


@service
async def export(campaigns: Campaigns, caller: Caller) -> Done[Exported]:
    """Write the campaign as JSON, with as much of its log as an import would accept."""
    done = await _write_up_to_the_log()(campaigns, caller)
    head, tail = done.result, b"\n]}\n"
    entries, log_is_whole = await _write_log_entries(campaigns, done.whole, head + tail)
    lines = entries or [b""]
    lines[0] = head + lines[0]
    lines[-1] += tail
    # Copying tens of megabytes takes a while, and `join` lets the event loop run meanwhile.
    return done.with_result(Exported(await asyncio.to_thread(b",\n".join, lines), log_is_whole))


async def _write_log_entries(
    campaigns: Campaigns, campaign: Campaign, rest_of_file: bytes
) -> tuple[list[bytes], bool]:
    """Return the JSON of the newest entries that fit, oldest first, and whether all of them fit."""
    lines: list[bytes] = []
    size, punctuation = len(rest_of_file), count_punctuation(rest_of_file)
    async for _, entry in log_reading.entries(campaigns.queries, campaign):
        line = to_json(entry).encode()
        # Each entry is followed by a comma and a newline.
        size += len(line) + 2
        punctuation += count_punctuation(line) + 1
        is_too_large = size > MAX_EXPORT_BYTES or punctuation > MAX_EXPORT_PUNCTUATION
        if is_too_large or len(lines) == MAX_LOG_ENTRIES:
            return lines[::-1], False
        lines.append(line)
    return lines[::-1], True


def make_portable(game: Game) -> Game:
    """Return the game without what only holds here and now, such as its card and thread ids."""
    world = game.world
    reminders = tuple(replace(reminder, thread_id=0) for reminder in game.table.reminders)
    reminded = max(world.reminded_until, world.clock)
    return Game(
        replace(game.table, reminders=reminders, log_epoch=0),
        replace(game.people, importer=None),
        replace(
            world, card=None, running=world.stopped_clock, reminded_until=reminded, clock_rolls=()
        ),
    )


def summary(work: UnitOfWork) -> dict[str, object]:
    """Return the export's `summary`, a simple view of the game for other programs to read."""
    world, sheet = work.world, work.rules.sheet
    characters = {
        timeline.character.name: {
            "asleep": timeline.activity.asleep,
            **sheet.summary(timeline.body),
        }
        for timeline in replay.at_clock(work, world.characters)
    }
    waiting = [run.start.name for run in world.advance.waiting] if world.advance else []
    return {"clock": world.clock, "waiting": waiting, "characters": characters}


@query
def _write_up_to_the_log(work: UnitOfWork) -> bytes:
    """Return the start of the file, as far as the opening bracket of its log."""
    work.require_gm("export it, since an export holds its secrets")
    for_scripts, game = (
        json.dumps(summary(work), ensure_ascii=False),
        to_json(make_portable(work.game)),
    )
    return f'{{"format":{VERSION},\n"summary":{for_scripts},\n"game":{game},\n"log":[\n'.encode()
