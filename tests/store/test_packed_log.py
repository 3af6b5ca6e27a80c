"""The log's rows hold runs of entries, and readers can't tell: not even after the migration."""

import json
import sqlite3
import zlib
from contextlib import closing
from pathlib import Path
from random import Random

import pytest
from msgspec.structs import replace
from sqlalchemy import MetaData, select

from bot.services.core import log_reading
from bot.services.core.commit import rows
from bot.services.core.stored.codec import Unreadable
from bot.services.core.stored.game import VERSION, Campaign, Game, People, Table, World
from bot.services.core.stored.records import Audience, LogEntry
from bot.store import revisions, tables
from bot.store.queries import Queries
from tests.store.rows import campaign, column, directly, log_row

pytestmark = pytest.mark.databases

FIXTURES = Path(__file__).parents[1] / "fixtures"
EMPTY = Campaign(1, 1, 1, Game(Table("Vigil", "dark-heresy"), People(), World(0)))


def random_entries(chance):
    """Runs of many lengths. The text has every kind of line break, and each entry's own number."""
    entries = []
    for length in chance.choices([1, 1, 2, 5, rows.ENTRIES_PER_ROW, 70], k=30):
        alike = chance.choice([None, 7, 8]), chance.choice(list(Audience)), chance.randint(1, 3)
        for n in range(len(entries), len(entries) + length):
            entries.append(LogEntry(VERSION, 0, n, "a\nb\r\u2028", *alike, name=f"Name {n}"))
    return entries


async def read(database, log_size, *arguments):
    stored = replace(EMPTY, log_size=log_size)
    return [pair async for pair in log_reading.entries(Queries(database), stored, *arguments)]


async def test_reading_from_any_position_gives_just_the_entries_before_it(database):
    chance = Random(1)
    entries = random_entries(chance)
    writes = rows.add_entries(EMPTY, 0, entries[:100])
    writes += rows.add_entries(replace(EMPTY, log_size=100), 0, entries[100:])
    await database.commit([campaign(1), *writes])
    assert len(writes) < len(entries) / 10

    assert await read(database, len(entries)) == list(enumerate(entries))[::-1]
    for _ in range(40):
        audience, ids = chance.choice(list(Audience)), chance.choice([None, [1], [2, 3]])
        before, rows_per_query = chance.randint(1, len(entries)), chance.choice([1, 3, 150])
        expected = [
            (position, entry)
            for position, entry in enumerate(entries[:before])
            if entry.audience <= audience and (ids is None or entry.character_id in ids)
        ]
        found = await read(database, len(entries), audience, ids, before, rows_per_query)
        assert found == expected[::-1]


@pytest.mark.parametrize("audience", [Audience.EVERYONE, Audience.GM])
async def test_a_characters_last_name_is_from_the_last_entry_that_may_be_read(database, audience):
    entries = random_entries(Random(2))
    await database.commit([campaign(1), *rows.add_entries(EMPTY, 0, entries)])

    names = await log_reading.last_names(Queries(database), EMPTY, audience)

    assert names == {e.character_id: e.name for e in entries if e.audience <= audience} != {}


async def test_a_damaged_row_is_reported_as_unreadable(database):
    await database.commit([campaign(1), log_row(1, 0, character_id=1)])
    with pytest.raises(Unreadable):
        await read(database, 1)


def fill_from(fixture, revision):
    """Give a database an old schema and a fixture's rows, with a longer log. Gives that log."""

    def fill(connection):
        revisions.migrate(connection, revision)
        schema = MetaData()
        schema.reflect(connection, only=lambda name, _: name != "alembic_version")
        with closing(sqlite3.connect(":memory:")) as saved:
            saved.executescript((FIXTURES / fixture / "database.sql").read_text("utf-8"))
            saved.row_factory = sqlite3.Row
            for table in schema.sorted_tables:
                if found := saved.execute(f"SELECT * FROM {table.name}").fetchall():
                    connection.execute(table.insert(), list(map(dict, found)))
        log = schema.tables["log"]
        originals = [row._asdict() for row in connection.execute(select(log))]
        for epoch in range(1, 10):
            connection.execute(log.insert(), [row | {"book": epoch} for row in originals])
        connection.execute(log.insert(), originals[0] | {"book": 10, "entry": "Dämaged {"})
        return connection.execute(select(log).order_by(*log.primary_key)).all()

    return fill


@pytest.mark.parametrize(("fixture", "revision"), [("format-1", "0001"), ("format-2", "0002")])
async def test_the_migration_keeps_every_entry_as_it_was(
    connect, database_url, fixture, revision, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    old_log = await directly(database_url, fill_from(fixture, revision))

    database = await connect()

    packed = await database.read(select(tables.log).order_by(*tables.log.primary_key))
    assert [(*row[:-1], zlib.decompress(row.entries).decode()) for row in packed] == old_log
    assert len(old_log) > 400
    saved = [json.loads(file.read_bytes()) for file in (FIXTURES / fixture).glob("*.expected.json")]
    assert await column(database, tables.campaigns.c.id) == sorted(each["id"] for each in saved)
