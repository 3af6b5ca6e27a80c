"""Records as the writes that store or remove them."""

from collections.abc import Iterable

from msgspec.structs import replace

from bot.services.core.stored.codec import pack, to_json
from bot.services.core.stored.game import Campaign
from bot.services.core.stored.records import LogEntry, OutboxItem, Snapshot, Step
from bot.store.queries import shard_key
from bot.store.writes import Op, Write


def add_step(campaign_id: int, number: int, step: Step, other_side: Snapshot) -> Write:
    row = {"campaign_id": campaign_id, "number": number, "step": to_json(step)}
    return Write(
        Op.ADD_STEP, row | {"ruleset": other_side.table.ruleset, "snapshot": pack(other_side)}
    )


def drop_step(campaign_id: int, number: int) -> Write:
    return Write(Op.DROP_STEP, {"campaign_id": campaign_id, "number": number})


def add_entries(campaign: Campaign, epoch: int, entries: Iterable[LogEntry]) -> list[Write]:
    return [
        Write(
            Op.ADD_LOG,
            {
                "campaign_id": campaign.id,
                "epoch": epoch,
                "position": position,
                # In a column and not in the entry, so that one statement can forget a user.
                "actor_id": entry.actor,
                "character_id": entry.character_id,
                "audience": int(entry.audience),
                "entry": to_json(replace(entry, actor=None)),
            },
        )
        for position, entry in enumerate(entries, campaign.log_size)
    ]


def add_item(campaign_id: int, guild_id: int, item: OutboxItem, due: float) -> Write:
    row = {"campaign_id": campaign_id, "key": item.key, "shard_key": shard_key(guild_id)}
    return Write(Op.ADD_OUTBOX_ITEM, row | {"due": due, "attempts": 0, "item": to_json(item)})


def drop_item(campaign_id: int, key: str) -> Write:
    return Write(Op.DROP_OUTBOX_ITEM, {"campaign_id": campaign_id, "key": key})


def move_item(campaign_id: int, key: str, due: float, attempts: int = 0) -> Write:
    row = {"campaign": campaign_id, "name": key, "due": due, "attempts": attempts}
    return Write(Op.MOVE_OUTBOX_ITEM, row)


def add_notice(campaign_id: int, text: str, author: int | None = None) -> list[Write]:
    """`author` is the user whose words it quotes, and who may ask to be forgotten."""
    row = {"campaign_id": campaign_id, "text": text, "author_id": author}
    return [drop_notice(campaign_id, text), Write(Op.ADD_NOTICE, row)]


def drop_notice(campaign_id: int, text: str) -> Write:
    return Write(Op.DROP_NOTICE, {"campaign_id": campaign_id, "text": text})
