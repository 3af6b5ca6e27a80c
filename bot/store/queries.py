"""Every read that the bot makes. Lookups that arrive together share one query."""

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
    outbox,
    people,
    receipts,
    steps,
    updates,
)

Key = TypeVar("Key")
Found = TypeVar("Found")
AnySelect = Select[*tuple[Any, ...]]
AnyUnion = CompoundSelect[*tuple[Any, ...]]

# This is far fewer than a commit can take. In a rush, commands then wait here, where they have
# not yet loaded their campaigns into memory.
MOST_CALLERS_PER_LOOKUP = 50
STEPS_AT_ONCE = 50
DUE_AT_ONCE = 2000
MOST_CHARACTERS_LOOKED_UP = 20
# Discord picks a server's shard from its id without these low bits.
_BITS_IGNORED_BY_SHARDS = 22

# The queries that run most often are built once, since building one costs as much as running it.
_KEYS: Any = bindparam("keys", expanding=True)
_BY_CHANNEL = select(campaigns).where(campaigns.c.channel_id.in_(_KEYS))
_BY_ID = select(campaigns).where(campaigns.c.id.in_(_KEYS))
_MESSAGES = select(messages).where(
    messages.c.campaign_id.in_(_KEYS), messages.c.card_id.in_(bindparam("cards", expanding=True))
)
_OUTBOX = select(outbox).where(outbox.c.campaign_id.in_(_KEYS)).order_by(outbox.c.due)
_UPDATES = select(updates).where(updates.c.campaign_id.in_(_KEYS)).order_by(updates.c.message_id)


class Shards(NamedTuple):
    """The shards that this process serves, and how many there are in all."""

    total: int
    ids: Sequence[int]


def shard_key(guild_id: int) -> int:
    """Divided by the number of shards, its remainder is the server's shard."""
    return guild_id >> _BITS_IGNORED_BY_SHARDS


class Queries:
    def __init__(self, database: Database, shards: Shards | None = None) -> None:
        """With no `shards`, every server belongs to this process."""
        self._read = database.read
        self._shards = shards
        # Each of these three finds one row or None: by a channel's id, by a campaign's id, and by
        # a campaign's id with a card's.
        self.campaign_in = _shared(partial(self._campaigns, _BY_CHANNEL, "channel_id"))
        self.campaign = _shared(partial(self._campaigns, _BY_ID, "id"))
        self.message = _shared(self._messages)
        # This finds all of a campaign's rows, oldest first.
        self.updates_of = _shared(self._updates)
        due, ours = outbox.c.due, self._on_our_shards(outbox.c.shard_key)
        overdue = select(outbox).where(due <= bindparam("now"), ours)
        self._overdue = overdue.order_by(due).limit(DUE_AT_ONCE)
        self._upcoming = select(func.min(due)).where(due > bindparam("now"), ours)

    async def campaign_ids(self, guild_id: int) -> list[int]:
        rows = await self._read(select(campaigns.c.id).where(campaigns.c.guild_id == guild_id))
        return [row.id for row in rows]

    async def campaigns_naming(self, user_id: int) -> list[int]:
        """The ids of the campaigns that hold anything about this user."""
        rows = await self._read(select(people.c.campaign_id).where(people.c.user_id == user_id))
        return [row.campaign_id for row in rows]

    async def guild_ids(self, after: int, limit: int) -> list[int]:
        """A page of the servers on our shards that have a campaign, in order of id."""
        guild = campaigns.c.guild_id
        ours = self._on_our_shards(guild // 2**_BITS_IGNORED_BY_SHARDS)
        query = select(guild).distinct().where(guild > after, ours)
        return [row.guild_id for row in await self._read(query.order_by(guild).limit(limit))]

    async def guilds_with_item(self, key: str) -> set[int]:
        """The servers on our shards in which some campaign has an outbox item with this key."""
        query = select(campaigns.c.guild_id).join(outbox).where(outbox.c.key == key)
        rows = await self._read(query.where(self._on_our_shards(outbox.c.shard_key)).distinct())
        return {row.guild_id for row in rows}

    async def has_receipt(self, interaction_id: int) -> bool:
        """Whether this interaction's change has already been stored."""
        query = select(receipts).where(receipts.c.interaction_id == interaction_id)
        return bool(await self._read(query))

    async def step(self, campaign_id: int, number: int) -> AnyRow | None:
        query = select(steps).where(steps.c.campaign_id == campaign_id, steps.c.number == number)
        return next(iter(await self._read(query)), None)

    async def steps_below(
        self, campaign_id: int, number: int, *, whole: bool = False
    ) -> Sequence[AnyRow]:
        """A page of the undo steps before this number, newest first. `whole` adds snapshots."""
        query = select(steps) if whole else select(steps.c.number, steps.c.step)
        query = query.where(steps.c.campaign_id == campaign_id, steps.c.number < number)
        return await self._read(query.order_by(steps.c.number.desc()).limit(STEPS_AT_ONCE))

    async def founder(self, campaign_id: int) -> int:
        """The user behind the log's first entry, or 0 if that isn't known."""
        query = select(log.c.actor_id).where(log.c.campaign_id == campaign_id)
        rows = await self._read(query.order_by(log.c.epoch, log.c.position).limit(1))
        return int(rows[0].actor_id or 0) if rows else 0

    async def latest_interaction(self, campaign_id: int) -> int:
        """The id of the last interaction that changed the campaign, or 0."""
        latest = select(func.max(receipts.c.interaction_id))
        (row,) = await self._read(latest.where(receipts.c.campaign_id == campaign_id))
        return int(row[0] or 0)

    async def outbox_of(self, *campaign_ids: int) -> Sequence[AnyRow]:
        """All of their items, due or not, the earliest first."""
        return await self._read(_OUTBOX, keys=campaign_ids)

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
        """Rows that start before this position and that this audience may read, newest first."""
        query = select(log.c.position, log.c.actor_id, log.c.entries).where(
            log.c.campaign_id == campaign_id,
            log.c.epoch == epoch,
            log.c.position < before,
            log.c.audience <= audience,
        )
        wanted = query if character_ids is None else _about(character_ids, query)
        return await self._read(wanted.order_by(desc("position")).limit(limit))

    async def newest_log_rows(
        self, campaign_id: int, epoch: int, audience: int
    ) -> Sequence[AnyRow]:
        """For each character, the newest row that this audience may read. Newest come first."""
        this_log = (log.c.campaign_id == campaign_id, log.c.epoch == epoch)
        newest = select(func.max(log.c.position)).where(*this_log, log.c.audience <= audience)
        newest = newest.where(log.c.character_id.is_not(None)).group_by(log.c.character_id)
        query = select(log.c.character_id, log.c.entries).where(*this_log)
        query = query.where(log.c.position.in_(newest))
        return await self._read(query.order_by(log.c.position.desc()))

    async def outbox_due(self, now: float) -> Sequence[AnyRow]:
        """A page of the items that are due on our shards, oldest first."""
        return await self._read(self._overdue, now=now)

    async def next_due(self, after: float) -> float | None:
        """When the next item on our shards falls due after this time, if any does."""
        due: float | None = (await self._read(self._upcoming, now=after))[0][0]
        return due

    async def notices(self, guild_id: int | None = None) -> Sequence[AnyRow]:
        """What waits to be told to the GMs of one server, or of every server."""
        guild = campaigns.c.guild_id
        query = select(guild, notices).join_from(notices, campaigns)
        return await self._read(query.where(true() if guild_id is None else guild == guild_id))

    def _on_our_shards(self, key: ColumnElement[Any]) -> ColumnElement[bool]:
        return (key % self._shards.total).in_(self._shards.ids) if self._shards else true()

    async def _campaigns(
        self, query: Executable, column: str, keys: list[int]
    ) -> list[AnyRow | None]:
        found = {getattr(row, column): row for row in await self._read(query, keys=keys)}
        return [found.get(key) for key in keys]

    async def _messages(self, keys: list[tuple[int, int]]) -> list[AnyRow | None]:
        campaign_ids, card_ids = zip(*keys, strict=True)
        rows = await self._read(_MESSAGES, keys=campaign_ids, cards=list(set(card_ids)))
        found = {(row.campaign_id, row.card_id): row for row in rows}
        return [found.get(key) for key in keys]

    async def _updates(self, campaign_ids: list[int]) -> list[list[AnyRow]]:
        rows = await self._read(_UPDATES, keys=campaign_ids)
        return [[row for row in rows if row.campaign_id == key] for key in campaign_ids]


def _about(character_ids: Collection[int], log_query: AnySelect) -> AnySelect | AnyUnion:
    """Narrow a query of the log to these characters.

    With IN, SQLite walks back through the whole log until it has enough rows. That is slow if
    the characters have few entries, so a handful of them are each looked up in the index instead.
    """
    character = log.c.character_id
    if 1 < len(character_ids) <= MOST_CHARACTERS_LOOKED_UP:
        return union_all(*(log_query.where(character == key) for key in set(character_ids)))
    return log_query.where(character.in_(character_ids))


def _shared(
    look_up_many: Callable[[list[Key]], Awaitable[list[Found]]],
) -> Callable[[Key], Awaitable[Found]]:
    """Make a lookup of one key, whose callers share a query whenever several are waiting."""
    return Batcher[Key, Found](look_up_many, MOST_CALLERS_PER_LOOKUP).submit
