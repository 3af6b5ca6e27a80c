"""`longwatch copy` moves every row from SQLite to PostgreSQL, or none."""

import asyncio
import sys
import tracemalloc
from asyncio.subprocess import PIPE

import pytest
from sqlalchemy import inspect

from bot.store import copying, tables
from bot.store.writes import Op, Write
from tests.store.rows import campaign, column, contents, directly, family, person

pytestmark = pytest.mark.databases("postgresql")

HOLD = """
import asyncio, sys
from bot.store.database import Database

database = Database(sys.argv[1])
asyncio.run(database.open())
print(flush=True)
input()
"""


@pytest.fixture
def source_url(tmp_path):
    return f"sqlite:///{tmp_path / 'source.db'}"


@pytest.fixture
async def source(connect, source_url):
    database = await connect(source_url)
    await database.commit([*family(1), *family(2**63 - 1), *(person(1, n) for n in range(2, 2500))])
    return database


@pytest.fixture
def copy(longwatch, source_url, database_url):
    return lambda: longwatch(source_url, "copy", database_url)


def table_names(url):
    return directly(url, lambda connection: inspect(connection).get_table_names())


@pytest.mark.parametrize("started_before", [False, True])
async def test_every_row_arrives_and_play_goes_on(source, copy, connect, started_before):
    held = await contents(source)
    if started_before:
        await connect()

    status, printed = await copy()

    assert status == 0 and "2,500 people" in printed
    target = await connect()
    assert await contents(target) == await contents(source) == held
    await target.commit(family(3))
    # A table that numbered its own rows would need its sequence moved on as well.
    assert all(table.autoincrement_column is None for table in tables.metadata.sorted_tables)


async def test_a_target_with_rows_is_refused_and_kept(source, copy, database):
    await database.commit([campaign(7)])
    status, printed = await copy()
    assert status == 1 and "not empty" in printed
    assert await column(database, tables.campaigns.c.id) == [7]


async def test_a_running_bot_is_refused(source, source_url, copy, database_url):
    await source.close()
    command = sys.executable, "-c", HOLD, source_url
    bot = await asyncio.create_subprocess_exec(*command, stdin=PIPE, stdout=PIPE)
    await bot.stdout.readline()

    status, printed = await copy()

    await bot.communicate(b"\n")
    assert status == 1 and "another Longwatch is using" in printed
    assert await table_names(database_url) == []


async def test_a_row_that_postgresql_refuses_leaves_nothing(source, copy, database_url):
    await source.commit([Write(Op.ADD_NOTICE, {"campaign_id": 1, "text": "a \0 in text"})])
    status, printed = await copy()
    assert status == 1 and "failed at notices" in printed and "0x00" in printed
    assert await table_names(database_url) == []


async def test_a_row_that_changes_on_the_way_leaves_nothing(source, copy, database, database_url):
    spoil = "RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.audience = 1; RETURN NEW; END'"
    await directly(database_url, f"CREATE FUNCTION spoil() {spoil}")
    when = "BEFORE INSERT ON log FOR EACH ROW"
    await directly(database_url, f"CREATE TRIGGER t {when} EXECUTE FUNCTION spoil()")

    status, printed = await copy()

    assert status == 1 and "log came out different" in printed
    assert not any((await contents(database)).values())


async def test_only_a_slice_is_in_memory(source, copy, database, monkeypatch):
    monkeypatch.setattr(copying, "BYTES_AT_ONCE", 200_000)
    await source.commit([campaign(key, document="x" * 100_000) for key in range(2, 302)])
    tracemalloc.start()
    status, _ = await copy()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert status == 0 and peak < 10_000_000


async def test_other_directions_and_a_missing_file_are_explained(
    longwatch, source_url, database_url, tmp_path
):
    for source, target, said in [
        (source_url, database_url, "there is no database at"),
        (database_url, source_url, "from SQLite to PostgreSQL"),
        (source_url, "sqlite:///other.db", "from SQLite to PostgreSQL"),
        (source_url, "db.example", "the target must be"),
    ]:
        status, printed = await longwatch(source, "copy", target)
        assert status == 1 and said in printed
    assert not list(tmp_path.iterdir())
