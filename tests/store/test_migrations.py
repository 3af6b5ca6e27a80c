"""Migrations give the schema that the code expects, and never cost a row."""

import asyncio
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import inspect

import migrations
from bot.store import tables
from bot.store.errors import StorageError
from tests.store.restoring import restore
from tests.store.rows import contents, directly, family

pytestmark = pytest.mark.databases

FOLDER = Path(migrations.__file__).parent
LATEST = migrations.REVISIONS[-1]


@pytest.fixture
async def populated(database, tmp_path, monkeypatch):
    """What a closed database with two campaigns holds."""
    monkeypatch.chdir(tmp_path)
    await database.commit([*family(1), *family(2)])
    held = await contents(database)
    await database.close()
    return held


async def version(url):
    return (await directly(url, "SELECT version_num FROM alembic_version")).scalar()


def differences(connection):
    context = MigrationContext.configure(connection, opts={"compare_server_default": True})
    return compare_metadata(context, tables.metadata)


def test_the_list_of_revisions_is_alembics():
    scripts = reversed(list(ScriptDirectory(FOLDER).walk_revisions()))
    assert tuple(script.revision for script in scripts) == migrations.REVISIONS


async def test_migrations_give_the_declared_tables(database, database_url):
    assert await directly(database_url, differences) == []
    # Alembic doesn't compare primary keys.
    keys = await directly(database_url, lambda c: inspect(c).get_multi_pk_constraint())
    for name, table in tables.metadata.tables.items():
        assert keys[None, name]["name"] == table.primary_key.name
        assert keys[None, name]["constrained_columns"] == [c.name for c in table.primary_key]


async def test_only_a_start_that_migrates_data_takes_a_backup(populated, connect, tmp_path):
    assert await contents(await connect()) == populated
    assert not (tmp_path / "backups").exists()


async def test_a_later_migration_keeps_every_row_after_a_backup(
    populated, release, connect, database_url, tmp_path
):
    release()

    database = await connect()

    assert await version(database_url) == "later"
    assert await directly(database_url, differences)
    assert await contents(database) == populated
    await database.close()
    (backup,) = (tmp_path / "backups").iterdir()
    restore(backup, database_url)
    assert await version(database_url) == LATEST
    assert await directly(database_url, differences) == []
    assert await contents(await connect()) == populated


@pytest.mark.parametrize(
    "fault",
    ["SELECT * FROM nowhere", "INSERT INTO people VALUES (1, 1)", "UPDATE campaigns SET id = -id"],
)
async def test_a_failed_migration_is_rolled_back_whole(
    populated, release, connect, database_url, monkeypatch, fault
):
    release(then=fault)

    with pytest.raises(StorageError, match="migration failed, and was rolled back"):
        await connect()

    monkeypatch.undo()
    assert await version(database_url) == LATEST
    assert await directly(database_url, differences) == []
    assert await contents(await connect()) == populated


async def test_no_backup_means_no_migration(populated, release, connect, database_url, tmp_path):
    release()
    (tmp_path / "backups").touch()

    with pytest.raises(StorageError, match=r"backup failed at .*backups"):
        await connect()

    assert await version(database_url) == LATEST


async def test_a_newer_schema_is_refused(populated, connect, database_url):
    await directly(database_url, "UPDATE alembic_version SET version_num = '9999'")

    with pytest.raises(StorageError, match="newer Longwatch"):
        await connect()

    await directly(database_url, f"UPDATE alembic_version SET version_num = '{LATEST}'")
    assert await contents(await connect()) == populated


@pytest.mark.databases("postgresql")
async def test_processes_that_start_together_migrate_once(populated, release, connect, tmp_path):
    release()

    databases = await asyncio.gather(connect(), connect(), connect())

    assert len(list((tmp_path / "backups").iterdir())) == 1
    assert await contents(databases[-1]) == populated
