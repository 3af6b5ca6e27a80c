"""Reads the bot's database from outside, with none of the store's own code."""

import json
import sqlite3
import zlib
from contextlib import closing
from pathlib import Path

from bot.services.core.stored.codec import read_campaign
from bot.services.core.stored.game import Campaign
from tools.loopback import Channel

_PACKED = "SELECT snapshot FROM steps UNION ALL SELECT entries FROM log"


class Stored:
    def __init__(self, file: Path) -> None:
        self.file = file
        # An asyncpg pool, where the bot runs on PostgreSQL.
        self.postgres = None

    async def rows(self, query: str) -> list[tuple]:
        if self.postgres:
            return [tuple(row) for row in await self.postgres.fetch(query)]
        # Read-only, so that folding in a killed bot's write-ahead log is left to the next bot.
        with closing(sqlite3.connect(f"{self.file.as_uri()}?mode=ro", uri=True)) as database:
            return database.execute(query).fetchall()

    async def campaign(self, channel: Channel) -> Campaign | None:
        rows = await self.rows(
            f"SELECT ruleset, document FROM campaigns WHERE channel_id = {channel.id}"
        )
        return read_campaign(*rows[0]) if rows else None

    async def of(self, campaign_id: int, table: str, columns: str) -> list[tuple]:
        return await self.rows(f"SELECT {columns} FROM {table} WHERE campaign_id = {campaign_id}")

    async def log(self, campaign_id: int) -> list[tuple[int, int | None, dict]]:
        """Each entry, with its epoch and its character."""
        rows = await self.of(campaign_id, "log", "epoch, character_id, entries")
        return [
            (epoch, character, json.loads(line))
            for epoch, character, packed in rows
            for line in zlib.decompress(packed).splitlines()
        ]

    async def outbox(self, campaign_id: int) -> list[dict]:
        rows = await self.of(campaign_id, "reminders", "reminder, due")
        return [json.loads(item) | {"due": due} for item, due in rows]

    def everything(self) -> str:
        """Every value in a SQLite database, with the snapshots and the log unpacked."""
        with closing(sqlite3.connect(f"{self.file.as_uri()}?mode=ro", uri=True)) as database:
            unpacked = [zlib.decompress(data) for (data,) in database.execute(_PACKED)]
            return repr([*database.iterdump(), *unpacked])
