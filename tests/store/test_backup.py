"""`longwatch backup`, and restoring from it."""

import asyncio
from functools import partial
from pathlib import Path

import pytest

from tests.store.restoring import restore
from tests.store.rows import contents, family

pytestmark = pytest.mark.databases


@pytest.fixture
def backup(longwatch, database_url):
    return partial(longwatch, database_url, "backup")


async def test_a_backup_taken_while_writing_restores_whole_commits(
    database, connect, backup, database_url, tmp_path
):
    await database.commit([write for key in range(1, 501) for write in family(key)])
    backing_up, last = asyncio.create_task(backup()), 500
    while not backing_up.done():
        await database.commit(family(last := last + 1))
    await database.commit(family(last := last + 1))
    live = await contents(database)
    await database.close()
    status, printed = backing_up.result()

    assert (status, Path(printed).parent) == (0, tmp_path / "backups")
    restore(printed, database_url)

    database = await connect()
    restored = await contents(database)
    count = len(restored["campaigns"])
    assert 500 <= count < last
    assert restored == {name: rows[:count] for name, rows in live.items()}
    await database.commit(family(last))


async def test_a_backup_is_private_and_replaces_nothing(database, backup, tmp_path):
    assert await backup("kept/copy") == (0, "kept/copy")
    copy = tmp_path / "kept" / "copy"
    taken = copy.read_bytes()
    await database.commit(family(1))

    status, printed = await backup("kept/copy")

    assert status == 1 and "already exists" in printed
    assert copy.read_bytes() == taken
    assert copy.stat().st_mode & 0o077 == 0
    assert (await backup("kept"))[0] == 0
    assert len(list(copy.parent.iterdir())) == 2


async def test_a_final_slash_means_a_folder_even_if_it_is_new(database, backup, tmp_path):
    status, printed = await backup("new/")
    assert (status, Path(printed).parent.name) == (0, "new")


async def test_an_interrupted_backup_is_no_success(backup, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("bot.cli.back_up", interrupt)
    assert await backup() == (1, "Interrupted before it was done. Run it again.")


async def test_a_port_out_of_range_is_named(longwatch):
    status, printed = await longwatch("postgresql://127.0.0.1:99999/name", "backup")
    assert status == 1 and "a port of 65535 at most" in printed


async def test_a_failed_backup_says_why_and_leaves_no_file(longwatch, database_url, tmp_path):
    status, printed = await longwatch(f"{database_url}_missing".replace("@", ":hush@"), "backup")

    assert status == 1 and "_missing" in printed and "hush" not in printed
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


@pytest.mark.databases("postgresql")
async def test_a_missing_pg_dump_is_named(backup, tmp_path):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", str(tmp_path))
        status, printed = await backup()
    assert status == 1 and "install the PostgreSQL client" in printed
