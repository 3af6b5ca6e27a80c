"""`/export`: the whole campaign as one JSON file. `docs/export-format.md` describes it."""

import json
from dataclasses import replace
from typing import NamedTuple

from bot.services import logbook, runs
from bot.services.caller import Caller
from bot.services.campaigns import Campaigns, Done
from bot.services.codec import adapter
from bot.services.entries import Entry
from bot.services.export_parts import (
    MAX_EXPORT_BYTES,
    MAX_EXPORT_MARKS,
    MAX_LOG_ENTRIES,
    count_marks,
)
from bot.services.model import Game
from bot.services.turn import Turn

FORMAT = 1


class Exported(NamedTuple):
    data: bytes
    # Only a log too long to import loses its oldest entries.
    log_is_whole: bool


async def export(campaigns: Campaigns, caller: Caller) -> Done[Exported]:
    done = await campaigns.play(caller, _all_but_the_log)
    head, tail, whole = done.result, b"\n]}\n", True
    entries: list[bytes] = []
    size, marks = len(head + tail), count_marks(head + tail)
    async for entry in logbook.everything(campaigns.queries, done.campaign):
        line = adapter(Entry).dump_json(entry, exclude_defaults=True)
        size, marks = size + len(line) + 2, marks + count_marks(line) + 1
        if size > MAX_EXPORT_BYTES or marks > MAX_EXPORT_MARKS or len(entries) == MAX_LOG_ENTRIES:
            whole = False
            break
        entries.append(line)
    log = b",\n".join(reversed(entries))
    return done.giving(Exported(b"".join([head, log, tail]), whole))


def at_rest(game: Game) -> Game:
    """The game cut loose from real time, with no note owed for a minute that has passed."""
    running = game.running and replace(game.running, anchor=None)
    return replace(game, running=running, notes_told_until=max(game.notes_told_until, game.clock))


def summary(turn: Turn) -> dict[str, object]:
    game = turn.game
    waiting = game.advance.waiting if game.advance else []
    characters = {
        timeline.character.name: {
            "asleep": timeline.activity.asleep,
            **turn.rules.summary(timeline.body),
        }
        for timeline in runs.at_clock(turn, game.characters)
    }
    return {
        "clock": game.clock,
        "waiting": [run.start.name for run in waiting],
        "characters": characters,
    }


def _all_but_the_log(turn: Turn) -> bytes:
    turn.require_gm("export it, since an export holds its secrets")
    game = at_rest(turn.game)
    data = adapter(Game, game.ruleset).dump_json(game, exclude={"card", "book", "importer"})
    for_scripts = json.dumps(summary(turn), ensure_ascii=False).encode()
    return b'{"format":%d,\n"summary":%s,\n"game":%s,\n"log":[\n' % (FORMAT, for_scripts, data)
