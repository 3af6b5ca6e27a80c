"""Every read that the bot makes. Lookups that arrive together share one query."""

from collections import defaultdict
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

# This is far fewer callers than can share a commit. So when many commands arrive at once, they
# queue for this lookup, before they have loaded their campaigns into memory.
MOST_CALLERS_PER_LOOKUP = 50
# The page sizes for undo steps and for outbox items that are due.
STEPS_AT_ONCE = 50
DUE_AT_ONCE = 2000
# The log of up to this many characters is read with one index lookup for each character.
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
    """Return the number from which Discord works out a server's shard.

    The shard is this number modulo the number of shards.
    """
    return guild_id >> _BITS_IGNORED_BY_SHARDS


class Queries:
    """Reads rows from the database. Any read may raise `StorageError`."""

    def __init__(self, database: Database, shards: Shards | None = None) -> None:
        """With no `shards`, every server belongs to this process."""
        self._read = database.read
        self._shards = shards
        # These lookups are batched: callers who ask at the same time share one query. `campaign_in`
        # takes a channel's id, `campaign` takes a campaign's id, and `message` takes a pair of a
        # campaign's id and a card's id. Each returns one row or None.
        self.campaign_in = _batched_lookup(partial(self._find_campaigns, _BY_CHANNEL, "channel_id"))
        self.campaign = _batched_lookup(partial(self._find_campaigns, _BY_ID, "id"))
        self.message = _batched_lookup(self._find_messages)
        # This takes a campaign's id, and returns all of its rows in `updates`, oldest first.
        self.updates_of = _batched_lookup(self._find_updates)
        due, ours = outbox.c.due, self._on_our_shards(outbox.c.shard_key)
        overdue = select(outbox).where(due <= bindparam("now"), ours)
        self._due_items_query = overdue.order_by(due).limit(DUE_AT_ONCE)
        self._next_due_query = select(func.min(due)).where(due > bindparam("now"), ours)

    async def campaign_ids(self, guild_id: int) -> list[int]:
        rows = await self._read(select(campaigns.c.id).where(campaigns.c.guild_id == guild_id))
        return [row.id for row in rows]

    async def campaigns_naming(self, user_id: int) -> list[int]:
        """The ids of the campaigns that hold anything about this user."""
        rows = await self._read(select(people.c.campaign_id).where(people.c.user_id == user_id))
        return [row.campaign_id for row in rows]

    async def guild_ids(self, after: int, limit: int) -> list[int]:
        """Return a page of the ids of our shards' servers that have a campaign.

        The page has the lowest `limit` ids that are greater than `after`.
        """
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
        """Return the campaign's undo step with this number, including its snapshot."""
        query = select(steps).where(steps.c.campaign_id == campaign_id, steps.c.number == number)
        return next(iter(await self._read(query)), None)

    async def steps_below(
        self, campaign_id: int, number: int, *, with_snapshots: bool = False
    ) -> Sequence[AnyRow]:
        """Return a page of the undo steps with a lower number than this, newest first.

        Snapshots can be large, so they are left out unless `with_snapshots` is set.
        """
        query = select(steps) if with_snapshots else select(steps.c.number, steps.c.step)
        query = query.where(steps.c.campaign_id == campaign_id, steps.c.number < number)
        return await self._read(query.order_by(steps.c.number.desc()).limit(STEPS_AT_ONCE))

    async def founder(self, campaign_id: int) -> int:
        """Return the user who made the log's first entry, or 0 if that isn't known."""
        query = select(log.c.actor_id).where(log.c.campaign_id == campaign_id)
        rows = await self._read(query.order_by(log.c.epoch, log.c.position).limit(1))
        return int(rows[0].actor_id or 0) if rows else 0

    async def latest_interaction(self, campaign_id: int) -> int:
        """The id of the last interaction that changed the campaign, or 0."""
        latest = select(func.max(receipts.c.interaction_id))
        (row,) = await self._read(latest.where(receipts.c.campaign_id == campaign_id))
        return int(row[0] or 0)

    async def outbox_of(self, *campaign_ids: int) -> Sequence[AnyRow]:
        """Return all outbox items of these campaigns, due or not, in order of due time."""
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
        """Return up to `limit` rows of the log that this audience may read, newest first.

        Only rows that start before the position `before` are returned. With `character_ids`, only
        rows about those characters are.
        """
        query = select(log.c.position, log.c.actor_id, log.c.entries).where(
            log.c.campaign_id == campaign_id,
            log.c.epoch == epoch,
            log.c.position < before,
            log.c.audience <= audience,
        )
        wanted = query if character_ids is None else _filter_by_characters(character_ids, query)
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
        """Return a page of the outbox items that are due on our shards, oldest first."""
        return await self._read(self._due_items_query, now=now)

    async def next_due(self, after: float) -> float | None:
        """Return the first time later than `after` at which an item on our shards is due."""
        due: float | None = (await self._read(self._next_due_query, now=after))[0][0]
        return due

    async def notices(self, guild_id: int | None = None) -> Sequence[AnyRow]:
        """Return the notices that wait for the GMs of one server, or of every server."""
        guild = campaigns.c.guild_id
        query = select(guild, notices).join_from(notices, campaigns)
        return await self._read(query.where(true() if guild_id is None else guild == guild_id))

    def _on_our_shards(self, key: ColumnElement[Any]) -> ColumnElement[bool]:
        """Build the condition that a shard key belongs to a shard that this process serves."""
        return (key % self._shards.total).in_(self._shards.ids) if self._shards else true()

    async def _find_campaigns(
        self, query: Executable, column: str, keys: list[int]
    ) -> list[AnyRow | None]:
        found = {getattr(row, column): row for row in await self._read(query, keys=keys)}
        return [found.get(key) for key in keys]

    async def _find_messages(self, keys: list[tuple[int, int]]) -> list[AnyRow | None]:
        campaign_ids, card_ids = zip(*keys, strict=True)
        rows = await self._read(_MESSAGES, keys=campaign_ids, cards=list(set(card_ids)))
        found = {(row.campaign_id, row.card_id): row for row in rows}
        return [found.get(key) for key in keys]

    async def _find_updates(self, campaign_ids: list[int]) -> list[list[AnyRow]]:
        found = defaultdict[int, list[AnyRow]](list)
        for row in await self._read(_UPDATES, keys=campaign_ids):
            found[row.campaign_id].append(row)
        return [found[key] for key in campaign_ids]


def _filter_by_characters(
    character_ids: Collection[int], log_query: AnySelect
) -> AnySelect | AnyUnion:
    """Narrow a query of the log to these characters.

    With IN, SQLite walks back through the whole log until it has enough rows. That is slow if
    the characters have few entries, so a handful of them are each looked up in the index instead.
    """
    character = log.c.character_id
    if 1 < len(character_ids) <= MOST_CHARACTERS_LOOKED_UP:
        return union_all(*(log_query.where(character == key) for key in set(character_ids)))
    return log_query.where(character.in_(character_ids))


def _batched_lookup(
    look_up_many: Callable[[list[Key]], Awaitable[list[Found]]],
) -> Callable[[Key], Awaitable[Found]]:
    """Turn a function that looks up many keys into a function that looks up one.

    Callers of the new function who are waiting at the same time share one query.
    """
    return Batcher[Key, Found](look_up_many, MOST_CALLERS_PER_LOOKUP).submit
