"""A database that can't be used says why, and no commit claims a success it didn't have."""

import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from sqlalchemy import Engine, event

from bot.store import engines, tables
from bot.store.backup import back_up
from bot.store.database import Database
from bot.store.errors import Conflict, StorageError
from tests.store.rows import campaign, column, directly, family

pytestmark = pytest.mark.databases("sqlite")

OPEN = """
import asyncio, sys
from bot.store.database import Database

async def main():
    database = Database(sys.argv[1])
    try:
        await database.open()
    finally:
        await database.close()

asyncio.run(main())
"""


@pytest.fixture
def file(tmp_path):
    return tmp_path / "longwatch.db"


async def fail_log_writes(database_url, condition):
    fail = f"RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE {condition}; END'"
    await directly(database_url, f"CREATE FUNCTION fail() {fail}")
    await directly(database_url, "CREATE TRIGGER t AFTER INSERT ON log EXECUTE FUNCTION fail()")


@pytest.mark.parametrize("journal", ["WAL", "DELETE"])
async def test_a_newer_file_is_left_the_same_to_the_byte(database, connect, file, journal):
    await database.commit(family(1))
    await database.close()
    with closing(sqlite3.connect(file, isolation_level=None)) as newer:
        newer.execute(f"PRAGMA journal_mode={journal}")
        newer.execute("UPDATE alembic_version SET version_num = '9999'")
    before = file.read_bytes()

    with pytest.raises(StorageError, match=r"schema 9999.*newer Longwatch"):
        await connect()

    assert file.read_bytes() == before
    assert not file.with_name("backups").exists()


async def test_a_newer_file_that_a_crash_left_is_not_touched_either(
    database, connect, file, tmp_path
):
    await database.commit(family(1))
    await directly(f"sqlite:///{file}", "UPDATE alembic_version SET version_num = '9999'")
    left = {
        tmp_path / f"crashed.db{end}": file.with_suffix(f".db{end}").read_bytes()
        for end in ("", "-wal")
    }
    for path, data in left.items():
        path.write_bytes(data)

    with pytest.raises(StorageError, match="newer Longwatch"):
        await connect(f"sqlite:///{tmp_path / 'crashed.db'}")

    assert {path: path.read_bytes() for path in left} == left


async def test_a_file_that_is_no_database_is_refused_and_kept(connect, file):
    file.write_text(notes := "Session notes\n" * 500)
    with pytest.raises(StorageError, match="corrupt, or is not a database"):
        await connect()
    assert file.read_text() == notes


async def test_damaged_pages_fail_reads_commits_and_backups(database, connect, file):
    await database.commit(family(1))
    await database.close()
    with closing(sqlite3.connect(file)) as raw:
        (page,) = raw.execute(
            "SELECT rootpage FROM sqlite_master WHERE name = 'campaigns'"
        ).fetchone()
        (size,) = raw.execute("PRAGMA page_size").fetchone()
    data = bytearray(file.read_bytes())
    data[(page - 1) * size : page * size] = b"\xff" * size
    file.write_bytes(data)
    database = await connect()

    with pytest.raises(StorageError, match="corrupt"):
        await column(database, tables.campaigns.c.document)
    with pytest.raises(StorageError, match="corrupt"):
        await database.commit([campaign(2)])
    with pytest.raises(StorageError, match="corrupt"):
        await back_up(database.url)
    assert not list(file.with_name("backups").iterdir())


@pytest.mark.databases
async def test_a_locked_database_is_named_and_recovers(connect, database_url, monkeypatch):
    monkeypatch.setattr(engines, "BUSY_SECONDS", 0.2)
    database = await connect()
    other = engines.create_engine(database.url, "migrator")
    async with other.begin() as connection:
        if other.dialect.name == "postgresql":
            await connection.exec_driver_sql("LOCK TABLE campaigns IN EXCLUSIVE MODE")
        with pytest.raises(StorageError, match="another program has locked"):
            await database.commit([campaign(1)])
        assert database.failure
    await other.dispose()

    await database.commit([campaign(2)])
    assert database.failure is None
    assert await column(database, tables.campaigns.c.id) == [2]


async def test_a_full_disk_is_named_and_stores_no_part(connect):
    def fill_disk(connection, _record):
        connection.cursor().execute("PRAGMA max_page_count=100")

    event.listen(Engine, "connect", fill_disk)
    try:
        database = await connect()
        await database.commit([campaign(1)])
    finally:
        event.remove(Engine, "connect", fill_disk)

    with pytest.raises(StorageError, match="the disk is full"):
        await database.commit([campaign(2), campaign(3, document="x" * 2**20)])

    await database.commit([campaign(4)])
    assert await column(database, tables.campaigns.c.id) == [1, 4]


async def test_a_second_process_is_refused_until_the_first_stops(database, database_url, file):
    def second(url):
        return subprocess.run([sys.executable, "-c", OPEN, url], capture_output=True, text=True)

    (link := file.with_name("link.db")).symlink_to(file)
    assert f"another Longwatch is using {file}" in second(f"sqlite:///{link}").stderr
    await database.commit([campaign(1)])
    await database.close()
    assert second(database_url).returncode == 0


@pytest.mark.parametrize(
    "url", ["", "longwatch.db", "mysql://u:hush@h/db", "sqlite://", "postgres://u:a@hush@h/db"]
)
def test_a_bad_url_is_explained_and_not_repeated(url):
    with pytest.raises(StorageError, match="DATABASE_URL must") as refused:
        Database(url)
    assert "hush" not in str(refused.value)


@pytest.mark.databases("postgresql")
@pytest.mark.parametrize(
    ("right", "wrong", "cause"),
    [
        ("/test_", "/missing_", "no database of that name"),
        ("longwatch@", "x:hush@", "user or password"),
    ],
)
async def test_postgresql_says_what_is_wrong_with_its_url(
    connect, database_url, right, wrong, cause
):
    with pytest.raises(StorageError, match=cause):
        await connect(database_url.replace(right, wrong))


@pytest.mark.databases("postgresql")
async def test_dropped_connections_come_back(database, database_url):
    await database.commit([campaign(1)])
    await column(database, tables.campaigns.c.id)
    others = "pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()"
    await directly(database_url, f"SELECT pg_terminate_backend(pid, 5000) FROM {others}")

    await database.commit([campaign(2)])

    assert await column(database, tables.campaigns.c.id) == [1, 2]


@pytest.mark.databases("postgresql")
@pytest.mark.parametrize(
    ("condition", "cause"),
    [
        ("disk_full", "disk is full"),
        ("data_corrupted", "corrupt"),
        ("read_only_sql_transaction", "read-only"),
    ],
)
async def test_postgresql_faults_are_named(database, database_url, condition, cause):
    await fail_log_writes(database_url, condition)

    with pytest.raises(StorageError, match=cause):
        await database.commit(family(1))

    assert await column(database, tables.campaigns.c.id) == []


@pytest.mark.databases("postgresql")
async def test_a_deadlock_is_a_conflict_to_retry_and_no_outage(database, database_url):
    await fail_log_writes(database_url, "deadlock_detected")
    with pytest.raises(Conflict):
        await database.commit(family(1))
    assert database.failure is None


@pytest.mark.parametrize("role", ["reader", "writer", "migrator"])
async def test_every_connection_syncs_past_the_drives_cache(database, role):
    async with engines.own_connection(database.url, role) as connection:
        assert (await connection.exec_driver_sql("PRAGMA synchronous")).scalar() == 2
        assert (await connection.exec_driver_sql("PRAGMA fullfsync")).scalar() == 1


async def test_a_commit_that_sqlite_refuses_is_not_stored_by_the_next_one(database, database_url):
    """A foreign key that is checked at COMMIT makes SQLite refuse, and keep the transaction."""
    late_key = "REFERENCES campaigns (id) DEFERRABLE INITIALLY DEFERRED"
    await directly(database_url, f"CREATE TABLE waiting (campaign_id {late_key})")
    wait_for_2 = "WHEN NEW.id = 1 BEGIN INSERT INTO waiting VALUES (2); END"
    await directly(database_url, f"CREATE TRIGGER t AFTER INSERT ON campaigns {wait_for_2}")

    with pytest.raises(Conflict):
        await database.commit([campaign(1)])
    await database.commit([campaign(2)])

    assert await column(database, tables.campaigns.c.id) == [2]
