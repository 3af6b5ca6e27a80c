"""Reads a campaign's log, a page at a time."""

from collections.abc import AsyncIterator, Collection

from msgspec.structs import replace

from bot.services.core.stored.codec import read_entry
from bot.services.core.stored.game import Campaign
from bot.services.core.stored.records import Audience, LogEntry
from bot.store.queries import Queries

# They are read, and often worded, in one turn of the event loop.
AT_ONCE = 150


async def entries(
    queries: Queries,
    campaign: Campaign,
    audience: Audience = Audience.NOBODY,
    character_ids: Collection[int] | None = None,
    before: int = 0,
    at_once: int = AT_ONCE,
) -> AsyncIterator[tuple[int, LogEntry]]:
    """Those for at most this audience, newest first, with their positions."""
    before = before or campaign.log_size
    while rows := await queries.log_page(
        campaign.id,
        campaign.game.table.log_epoch,
        before=before,
        audience=int(audience),
        limit=at_once,
        character_ids=character_ids,
    ):
        for position, actor, text in rows:
            yield position, replace(read_entry(text), actor=actor)
        if len(rows) < at_once:
            return
        before = rows[-1].position
