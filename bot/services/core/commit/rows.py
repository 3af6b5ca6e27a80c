"""Turns undo steps, log entries, outbox items and notices into the store's writes."""

from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from operator import attrgetter

from msgspec.structs import replace

from bot.services.core.stored.codec import pack, pack_entries, to_json
from bot.services.core.stored.game import Campaign
from bot.services.core.stored.outbox_items import OutboxItem
from bot.services.core.stored.records import LogEntry, Snapshot, Step
from bot.store.queries import shard_key
from bot.store.writes import Op, Write

# Longer runs compress little better, and a row is unpacked whole to read any entry in it.
ENTRIES_PER_ROW = 32


def add_step(campaign_id: int, number: int, step: Step, other_side: Snapshot) -> Write:
    row = {"campaign_id": campaign_id, "number": number, "step": to_json(step)}
    return Write(
        Op.ADD_STEP, row | {"ruleset": other_side.table.ruleset, "snapshot": pack(other_side)}
    )


def drop_step(campaign_id: int, number: int) -> Write:
    return Write(Op.DROP_STEP, {"campaign_id": campaign_id, "number": number})


def add_entries(campaign: Campaign, epoch: int, entries: Iterable[LogEntry]) -> list[Write]:
    """Append to the log. There may be fewer writes than entries, since a row holds a run."""
    writes, position = [], campaign.log_size
    for run in _runs(entries):
        row = {
            "campaign_id": campaign.id,
            "epoch": epoch,
            "position": position,
            # The actor is kept only in this column, so that one statement can forget a user.
            "actor_id": run[0].actor,
            "character_id": run[0].character_id,
            "audience": int(run[0].audience),
            "entries": pack_entries(replace(entry, actor=None) for entry in run),
        }
        writes.append(Write(Op.ADD_LOG, row))
        position += len(run)
    return writes


def _runs(entries: Iterable[LogEntry]) -> Iterator[list[LogEntry]]:
    """Neighbours can share a row if they agree on everything that the log is searched by."""
    for _, alike in groupby(entries, attrgetter("actor", "character_id", "audience")):
        while run := list(islice(alike, ENTRIES_PER_ROW)):
            yield run


def add_item(campaign_id: int, guild_id: int, item: OutboxItem, due: float) -> Write:
    row = {"campaign_id": campaign_id, "key": item.key, "shard_key": shard_key(guild_id)}
    return Write(Op.ADD_OUTBOX_ITEM, row | {"due": due, "attempts": 0, "item": to_json(item)})


def drop_item(campaign_id: int, key: str) -> Write:
    return Write(Op.DROP_OUTBOX_ITEM, {"campaign_id": campaign_id, "key": key})


def move_item(campaign_id: int, key: str, due: float, attempts: int = 0) -> Write:
    row = {"campaign": campaign_id, "item_key": key, "due": due, "attempts": attempts}
    return Write(Op.MOVE_OUTBOX_ITEM, row)


def add_notice(campaign_id: int, text: str, author: int | None = None) -> list[Write]:
    """`author` is the user whose words it quotes, and who may ask to be forgotten."""
    row = {"campaign_id": campaign_id, "text": text, "author_id": author}
    return [drop_notice(campaign_id, text), Write(Op.ADD_NOTICE, row)]


def drop_notice(campaign_id: int, text: str) -> Write:
    return Write(Op.DROP_NOTICE, {"campaign_id": campaign_id, "text": text})
