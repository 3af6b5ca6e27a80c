"""Reads a campaign's log, a little at a time, so that a long one holds up nobody else."""

import asyncio
from collections.abc import AsyncIterator, Collection

from msgspec.structs import replace

from bot.services.core.stored.codec import read_entry, unpack_entries
from bot.services.core.stored.game import Campaign
from bot.services.core.stored.records import Audience, LogEntry
from bot.store.database import AnyRow
from bot.store.queries import Queries

ROWS_PER_QUERY = 150
# Callers often put each entry into words as well, so other tasks get a turn after this many.
ENTRIES_PER_TURN = 100


async def entries(
    queries: Queries,
    campaign: Campaign,
    audience: Audience = Audience.NOBODY,
    character_ids: Collection[int] | None = None,
    before: int = 0,
    rows_per_query: int = ROWS_PER_QUERY,
) -> AsyncIterator[tuple[int, LogEntry]]:
    """The entries that this audience may read, newest first, each with its position.

    They start just below the position `before`, or at the end of the log if that is 0.
    """
    before, given = before or campaign.log_size, 0
    async for row in _rows(queries, campaign, audience, character_ids, before, rows_per_query):
        lines = unpack_entries(row.entries)[: before - row.position]
        for offset in reversed(range(len(lines))):
            yield row.position + offset, replace(read_entry(lines[offset]), actor=row.actor_id)
            given += 1
            if given % ENTRIES_PER_TURN == 0:
                await asyncio.sleep(0)


async def last_names(queries: Queries, campaign: Campaign, audience: Audience) -> dict[int, str]:
    """The name that this audience last saw for each character, by id, most recently seen first."""
    rows = await queries.newest_log_rows(campaign.id, campaign.game.table.log_epoch, int(audience))
    names = {}
    for row in rows:
        names[row.character_id] = read_entry(unpack_entries(row.entries)[-1]).name
        if len(names) % ENTRIES_PER_TURN == 0:
            await asyncio.sleep(0)
    return names


async def _rows(
    queries: Queries,
    campaign: Campaign,
    audience: Audience,
    character_ids: Collection[int] | None,
    before: int,
    rows_per_query: int,
) -> AsyncIterator[AnyRow]:
    while rows := await queries.log_page(
        campaign.id,
        campaign.game.table.log_epoch,
        before=before,
        audience=int(audience),
        limit=rows_per_query,
        character_ids=character_ids,
    ):
        for row in rows:
            yield row
        if len(rows) < rows_per_query:
            return
        before = rows[-1].position
