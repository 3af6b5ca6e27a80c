"""Builds `Campaigns` with the running clock's code, which `core` can't import."""

from bot.services.advance.catching_up import catch_up
from bot.services.core.campaigns import Campaigns
from bot.store.database import Database
from bot.store.queries import Queries, Shards


def campaigns_in(database: Database, shards: Shards | None = None) -> Campaigns:
    return Campaigns(database, Queries(database, shards), catch_up)
