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
from bot.services.core.stored.game import VERSION, Game
from bot.services.core.unit_of_work import UnitOfWork
from bot.services.core.use_case import query, service
from bot.services.transfer.export_parts import (
    MAX_EXPORT_BYTES,
    MAX_EXPORT_MARKS,
    MAX_LOG_ENTRIES,
    count_marks,
)


class Exported(NamedTuple):
    data: bytes
    # Only a log too long to import loses its oldest entries.
    log_is_whole: bool


@service
async def export(campaigns: Campaigns, caller: Caller) -> Done[Exported]:
    done = await _all_but_the_log()(campaigns, caller)
    head, tail, whole = done.result, b"\n]}\n", True
    entries: list[bytes] = []
    size, marks = len(head + tail), count_marks(head + tail)
    async for _, entry in log_reading.entries(campaigns.queries, done.whole):
        line = to_json(entry).encode()
        size, marks = size + len(line) + 2, marks + count_marks(line) + 1
        if size > MAX_EXPORT_BYTES or marks > MAX_EXPORT_MARKS or len(entries) == MAX_LOG_ENTRIES:
            whole = False
            break
        entries.append(line)
    lines = entries[::-1] or [b""]
    lines[0] = head + lines[0]
    lines[-1] += tail
    # Copying tens of megabytes takes a while, and `join` lets the event loop run meanwhile.
    return done.with_result(Exported(await asyncio.to_thread(b",\n".join, lines), whole))


def portable(game: Game) -> Game:
    """The game without what ties it to one installation, or to real time."""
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
def _all_but_the_log(work: UnitOfWork) -> bytes:
    work.require_gm("export it, since an export holds its secrets")
    for_scripts, game = json.dumps(summary(work), ensure_ascii=False), to_json(portable(work.game))
    return f'{{"format":{VERSION},\n"summary":{for_scripts},\n"game":{game},\n"log":[\n'.encode()
