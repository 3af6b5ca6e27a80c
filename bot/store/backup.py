"""Makes a consistent backup of the database. This is safe while the bot is running."""

import asyncio
import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from sqlalchemy import URL, func, select, text
from sqlalchemy.ext.asyncio import AsyncConnection

from bot.store.copying import copy_to_sqlite
from bot.store.engines import own_connection, sqlite_file, sqlite_url
from bot.store.errors import StorageError
from bot.store.postgres_url import libpq_address


async def back_up(url: URL, target: Path | None = None, label: str = "longwatch") -> Path:
    """Write a backup to `target`, or into `backups/`, and return its path.

    A backup that fails leaves no partial file.
    """
    if source := sqlite_file(url):
        if not source.exists():
            raise StorageError(f"there is no database at {source}")
        path = _backup_path(target, source.parent, label, "db")
        with _write_via_draft(path) as draft:
            await _copy_sqlite(url, sqlite_url(draft))
        return path
    async with own_connection(url) as connection:
        await connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        # pg_dump changes the settings of its database session. A connection pooler such as
        # PgBouncer would then hand that session to the bot. So behind a pooler, pg_dump is not
        # used, and the rows are copied into a SQLite file instead.
        if await _is_behind_a_pooler(connection):
            path = _backup_path(target, Path.cwd(), label, "db")
            with _write_via_draft(path) as draft:
                await copy_to_sqlite(connection, sqlite_url(draft))
            return path
    path = _backup_path(target, Path.cwd(), label, "dump")
    with _write_via_draft(path) as draft:
        await asyncio.to_thread(_dump_postgres, url, draft)
    return path


def _backup_path(target: Path | None, home: Path, label: str, suffix: str) -> Path:
    """Choose the backup's file. `target` is either a new file or an existing folder.

    With no `target`, the file goes into the folder `backups` inside `home`.
    """
    if target is None or target.is_dir():
        name = f"{label}-{datetime.now(UTC):%Y%m%d-%H%M%S-%f}.{suffix}"
        return (target or home / "backups") / name
    if target.exists():
        raise StorageError(f"{target} already exists, and a backup replaces nothing")
    return target


@contextmanager
def _write_via_draft(target: Path) -> Iterator[Path]:
    """Yield an empty temporary file, and rename it to `target` if no error is raised.

    Only the file's owner can read it.
    """
    draft = target.with_name(f"{target.name}.partial")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        draft.unlink(missing_ok=True)
        draft.touch(mode=0o600)
        yield draft
        # Not every version of SQLite syncs the copy that it makes.
        with draft.open("r+b") as written:
            os.fsync(written.fileno())
        draft.rename(target)
    except OSError as error:
        raise StorageError(f"the backup failed at {error.filename}: {error.strerror}") from error
    finally:
        if draft.is_file():
            draft.unlink()


async def _is_behind_a_pooler(connection: AsyncConnection) -> bool:
    """Whether the connection goes through a connection pooler such as PgBouncer.

    A pooler tells its clients a made-up process id, which differs from the server's own.
    """
    driver: Any = (await connection.get_raw_connection()).driver_connection
    return bool(driver.get_server_pid() != await connection.scalar(select(func.pg_backend_pid())))


async def _copy_sqlite(url: URL, target: URL) -> None:
    async with own_connection(url, "reader") as original:
        await original.execute(text("VACUUM INTO :file"), {"file": str(sqlite_file(target))})
    async with own_connection(target, "reader") as copy:
        if await copy.scalar(text("PRAGMA quick_check")) != "ok":
            raise StorageError("the database file is corrupt")


def _dump_postgres(url: URL, target: Path) -> None:
    if not shutil.which("pg_dump"):
        raise StorageError("a backup needs pg_dump, so install the PostgreSQL client")
    # The password goes in the environment, because anyone can list a process's arguments.
    dump = subprocess.run(
        ["pg_dump", "--format=custom", "--no-password", f"--file={target}", libpq_address(url)],
        env=os.environ | ({"PGPASSWORD": url.password} if url.password else {}),
        capture_output=True,
        errors="replace",
        check=False,
    )
    if dump.returncode:
        raise StorageError(f"pg_dump failed: {dump.stderr.strip()}")
