"""Every read. The lookups that each command makes are batched, like the commits."""

from collections.abc import Awaitable, Callable, Collection, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeVar

from sqlalchemy import (
    ColumnElement,
    CompoundSelect,
    Executable,
    Select,
    bindparam,
    desc,
    func,
    select,
    true,
    union_all,
)

from bot.store.batcher import Batcher
from bot.store.database import AnyRow, Database
from bot.store.tables import (
    campaigns,
    log,
    messages,
    notices,
    nudges,
    outbox,
    people,
    receipts,
    steps,
)

Key = TypeVar("Key")
AnySelect = Select[*tuple[Any, ...]]
AnyUnion = CompoundSelect[*tuple[Any, ...]]

# Far below a commit's size, so that a rush waits here, before its campaigns fill the memory.
LARGEST_LOOKUP = 50
STEPS_AT_ONCE = 50
DUE_AT_ONCE = 2000
MOST_CHARACTERS_LOOKED_UP = 20

_KEYS: Any = bindparam("keys", expanding=True)
_BY_CHANNEL = select(campaigns).where(campaigns.c.channel_id.in_(_KEYS))
_BY_ID = select(campaigns).where(campaigns.c.id.in_(_KEYS))
_MESSAGES = select(messages).where(
    messages.c.campaign_id.in_(_KEYS), messages.c.card_id.in_(bindparam("cards", expanding=True))
)
_OUTBOX = select(outbox).where(outbox.c.campaign_id.in_(_KEYS)).order_by(outbox.c.due)
_NUDGES = select(nudges).where(nudges.c.campaign_id == bindparam("campaign"))


class Shards(NamedTuple):
    """The share of all servers that one process serves."""

    total: int
    ids: Sequence[int]


def shard_key(guild_id: int) -> int:
    return guild_id >> 22


class Queries:
    def __init__(self, database: Database, shards: Shards | None = None) -> None:
        self._read = database.read
        self._shards = shards
        self.campaign_in = _batched(partial(self._each, _BY_CHANNEL, "channel_id"))
        self.campaign = _batched(partial(self._each, _BY_ID, "id"))
        self.message = _batched(self._messages)
        due, ours = outbox.c.due, self._ours(outbox.c.shard_key)
        overdue = select(outbox).where(due <= bindparam("now"), ours)
        self._overdue = overdue.order_by(due).limit(DUE_AT_ONCE)
        self._upcoming = select(func.min(due)).where(due > bindparam("now"), ours)

    async def campaign_ids(self, guild_id: int) -> list[int]:
        rows = await self._read(select(campaigns.c.id).where(campaigns.c.guild_id == guild_id))
        return [row.id for row in rows]

    async def campaigns_naming(self, user_id: int) -> list[int]:
        rows = await self._read(select(people.c.campaign_id).where(people.c.user_id == user_id))
        return [row.campaign_id for row in rows]

    async def guild_ids(self, after: int, limit: int) -> list[int]:
        """A page of the servers on these shards that have a campaign."""
        guild = campaigns.c.guild_id
        query = select(guild).distinct().where(guild > after, self._ours(guild // (1 << 22)))
        return [row.guild_id for row in await self._read(query.order_by(guild).limit(limit))]

    async def guilds_with_item(self, key: str) -> set[int]:
        query = select(campaigns.c.guild_id).join(outbox).where(outbox.c.key == key)
        rows = await self._read(query.where(self._ours(outbox.c.shard_key)).distinct())
        return {row.guild_id for row in rows}

    async def has_receipt(self, interaction_id: int) -> bool:
        return bool(
            await self._read(select(receipts).where(receipts.c.interaction_id == interaction_id))
        )

    async def step(self, campaign_id: int, number: int) -> AnyRow | None:
        query = select(steps).where(steps.c.campaign_id == campaign_id, steps.c.number == number)
        return next(iter(await self._read(query)), None)

    async def steps_below(
        self, campaign_id: int, number: int, *, whole: bool = False
    ) -> Sequence[AnyRow]:
        """A page of them, the highest first. Only `whole` ones have their snapshots."""
        query = select(steps) if whole else select(steps.c.number, steps.c.step)
        query = query.where(steps.c.campaign_id == campaign_id, steps.c.number < number)
        return await self._read(query.order_by(steps.c.number.desc()).limit(STEPS_AT_ONCE))

    async def founder(self, campaign_id: int) -> int:
        query = select(log.c.actor_id).where(log.c.campaign_id == campaign_id)
        rows = await self._read(query.order_by(log.c.epoch, log.c.position).limit(1))
        return int(rows[0].actor_id or 0) if rows else 0

    async def latest_interaction(self, campaign_id: int) -> int:
        """The id of the last one that changed the campaign, or 0."""
        latest = select(func.max(receipts.c.interaction_id))
        return int(
            (await self._read(latest.where(receipts.c.campaign_id == campaign_id)))[0][0] or 0
        )

    async def outbox_of(self, *campaign_ids: int) -> Sequence[AnyRow]:
        return await self._read(_OUTBOX, keys=campaign_ids)

    async def nudges_of(self, campaign_id: int) -> Sequence[AnyRow]:
        return await self._read(_NUDGES, campaign=campaign_id)

    async def log_page(
        self,
        campaign_id: int,
        epoch: int,
        *,
        before: int,
        audience: int,
        limit: int,
        character_ids: Collection[int] | None = None,
    ) -> Sequence[AnyRow]:
        """Entries for at most this audience, newest first."""
        query = select(log.c.position, log.c.actor_id, log.c.entry).where(
            log.c.campaign_id == campaign_id,
            log.c.epoch == epoch,
            log.c.position < before,
            log.c.audience <= audience,
        )
        wanted = query if character_ids is None else _about(character_ids, query)
        return await self._read(wanted.order_by(desc("position")).limit(limit))

    async def last_entries(self, campaign_id: int, epoch: int, audience: int) -> Sequence[AnyRow]:
        """Each character's newest entry for at most this audience."""
        ours = (log.c.campaign_id == campaign_id, log.c.epoch == epoch)
        newest = select(func.max(log.c.position)).where(*ours, log.c.audience <= audience)
        newest = newest.where(log.c.character_id.is_not(None)).group_by(log.c.character_id)
        query = select(log.c.character_id, log.c.entry).where(*ours, log.c.position.in_(newest))
        return await self._read(query.order_by(log.c.position.desc()))

    async def outbox_due(self, now: float) -> Sequence[AnyRow]:
        """A page of what is due on these shards, oldest first."""
        return await self._read(self._overdue, now=now)

    async def next_due(self, after: float) -> float | None:
        due: float | None = (await self._read(self._upcoming, now=after))[0][0]
        return due

    async def notices(self, guild_id: int | None = None) -> Sequence[AnyRow]:
        guild = campaigns.c.guild_id
        query = select(guild, notices).join_from(notices, campaigns)
        return await self._read(query.where(true() if guild_id is None else guild == guild_id))

    def _ours(self, key: ColumnElement[Any]) -> ColumnElement[bool]:
        return (key % self._shards.total).in_(self._shards.ids) if self._shards else true()

    async def _each(self, query: Executable, by: str, keys: list[int]) -> list[AnyRow | None]:
        found = {getattr(row, by): row for row in await self._read(query, keys=keys)}
        return [found.get(key) for key in keys]

    async def _messages(self, keys: list[tuple[int, int]]) -> list[AnyRow | None]:
        campaign_ids, card_ids = zip(*keys, strict=True)
        rows = await self._read(_MESSAGES, keys=campaign_ids, cards=list(set(card_ids)))
        found = {(row.campaign_id, row.card_id): row for row in rows}
        return [found.get(key) for key in keys]


def _about(character_ids: Collection[int], log_query: AnySelect) -> AnySelect | AnyUnion:
    """Narrow a query of the log to these characters.

    With IN, SQLite walks back through the whole log until it has enough rows. That is slow if
    the characters have few entries, so a handful of them are each looked up in the index instead.
    """
    character = log.c.character_id
    if 1 < len(character_ids) <= MOST_CHARACTERS_LOOKED_UP:
        return union_all(*(log_query.where(character == key) for key in set(character_ids)))
    return log_query.where(character.in_(character_ids))


def _batched(
    look_up: Callable[[list[Key]], Awaitable[list[AnyRow | None]]],
) -> Callable[[Key], Awaitable[AnyRow | None]]:
    return Batcher[Key, AnyRow | None](look_up, LARGEST_LOOKUP).submit
