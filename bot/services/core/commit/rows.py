"""Turns undo steps, log entries, outbox items and notices into the store's writes.

Each function only builds writes. Nothing is stored until they are committed.
"""

from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from operator import attrgetter

from msgspec.structs import replace

from bot.services.core.stored.codec import pack_entries, pack_snapshot, to_json
from bot.services.core.stored.game import Campaign
from bot.services.core.stored.outbox_items import OutboxItem
from bot.services.core.stored.records import LogEntry, Snapshot, Step
from bot.store.queries import shard_key
from bot.store.writes import Op, Write

# Putting more log entries in a row would compress little better, and the whole row has to be
# unpacked to read any entry in it.
ENTRIES_PER_ROW = 32


def add_step(campaign_id: int, number: int, step: Step, snapshot: Snapshot) -> Write:
    row = {"campaign_id": campaign_id, "number": number, "step": to_json(step)}
    return Write(
        Op.ADD_STEP, row | {"ruleset": snapshot.table.ruleset, "snapshot": pack_snapshot(snapshot)}
    )


def drop_step(campaign_id: int, number: int) -> Write:
    return Write(Op.DROP_STEP, {"campaign_id": campaign_id, "number": number})


def add_entries(campaign: Campaign, epoch: int, entries: Iterable[LogEntry]) -> list[Write]:
    """Append entries to the campaign's log. Several entries may share one row and one write."""
    writes, position = [], campaign.log_size
    for in_row in _group_into_rows(entries):
        row = {
            "campaign_id": campaign.id,
            "epoch": epoch,
            "position": position,
            # The actor is kept only in this column, so that one statement can forget a user.
            "actor_id": in_row[0].actor,
            "character_id": in_row[0].character_id,
            "audience": int(in_row[0].audience),
            "entries": pack_entries(replace(entry, actor=None) for entry in in_row),
        }
        writes.append(Write(Op.ADD_LOG, row))
        position += len(in_row)
    return writes


def _group_into_rows(entries: Iterable[LogEntry]) -> Iterator[list[LogEntry]]:
    """Group consecutive entries that agree on everything that the log is searched by."""
    for _, alike in groupby(entries, attrgetter("actor", "character_id", "audience")):
        while in_row := list(islice(alike, ENTRIES_PER_ROW)):
            yield in_row


def add_item(campaign_id: int, guild_id: int, item: OutboxItem, due: float) -> Write:
    row = {"campaign_id": campaign_id, "key": item.key, "shard_key": shard_key(guild_id)}
    return Write(Op.ADD_OUTBOX_ITEM, row | {"due": due, "attempts": 0, "item": to_json(item)})


def drop_item(campaign_id: int, key: str) -> Write:
    return Write(Op.DROP_OUTBOX_ITEM, {"campaign_id": campaign_id, "key": key})


def move_item(campaign_id: int, key: str, due: float, attempts: int = 0) -> Write:
    """Change when an outbox item is due, and its count of failed attempts."""
    row = {"campaign": campaign_id, "item_key": key, "due": due, "attempts": attempts}
    return Write(Op.MOVE_OUTBOX_ITEM, row)


def add_notice(campaign_id: int, text: str, author: int | None = None) -> list[Write]:
    """Leave a private message for the GM, in place of any waiting one with the same text.

    `author` is the user whose words the notice quotes. It is deleted if they ask to be forgotten.
    """
    row = {"campaign_id": campaign_id, "text": text, "author_id": author}
    return [drop_notice(campaign_id, text), Write(Op.ADD_NOTICE, row)]


def add_person(campaign_id: int, user: int) -> Write:
    """Record that the campaign holds data about this user."""
    return Write(Op.ADD_PERSON, {"campaign_id": campaign_id, "user_id": user})


def drop_notice(campaign_id: int, text: str) -> Write:
    return Write(Op.DROP_NOTICE, {"campaign_id": campaign_id, "text": text})
