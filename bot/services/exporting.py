"""`/export`: the whole campaign as one JSON file. `docs/export-format.md` describes it."""

import json
from dataclasses import replace
from typing import NamedTuple

from bot.services import logbook, runs
from bot.services.caller import Caller
from bot.services.campaigns import Campaigns, Done
from bot.services.codec import adapter
from bot.services.entries import Entry
from bot.services.model import Game
from bot.services.turn import Turn

FORMAT = 1
# What `/import` accepts. An export stays inside both, so that it always imports again.
MAX_EXPORT_BYTES = 64 * 2**20
MAX_EXPORT_VALUES = 5_000_000


class Exported(NamedTuple):
    data: bytes
    # Only a log too long to import loses its oldest entries.
    log_is_whole: bool


async def export(campaigns: Campaigns, caller: Caller) -> Done[Exported]:
    done = await campaigns.play(caller, _all_but_the_log)
    head, entries, whole = done.result, [], True
    size, values = len(head) + 100, count_values(head) + 100
    async for entry in logbook.everything(campaigns.queries, done.campaign):
        line = adapter(Entry).dump_json(entry, exclude_defaults=True)
        size, values = size + len(line) + 2, values + count_values(line) + 1
        if not (whole := size <= MAX_EXPORT_BYTES and values <= MAX_EXPORT_VALUES):
            break
        entries.append(line)
    log = b",\n".join(reversed(entries))
    return done.giving(Exported(b'{%s,\n"log":[\n%s\n]}\n' % (head, log), whole))


def count_values(data: bytes) -> int:
    """At least the number of JSON values in `data`, which is what parsing it costs in memory."""
    return sum(map(data.count, (b",", b"[", b"{")))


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
    game = turn.game
    game = replace(game, running=game.running and replace(game.running, anchor=None))
    data = adapter(Game, game.ruleset).dump_json(game, exclude={"card", "book", "importer"})
    for_scripts = json.dumps(summary(turn), ensure_ascii=False).encode()
    return b'"format":%d,\n"summary":%s,\n"game":%s' % (FORMAT, for_scripts, data)
