"""A consistent copy of the database, which is safe to take while the bot runs."""

import asyncio
import os
import shutil
import sqlite3
import subprocess
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from sqlalchemy import URL, func, select
from sqlalchemy.ext.asyncio import AsyncConnection

from bot.store.copying import copy_to_sqlite
from bot.store.engines import DURABLE, sqlite_file, transaction
from bot.store.errors import StorageError, cause_of
from bot.store.postgres_url import libpq_address


async def back_up(url: URL, target: Path | None = None, label: str = "longwatch") -> Path:
    """Write a backup to `target`, or into `backups/`. It appears whole or not at all."""
    if source := sqlite_file(url):
        if not source.exists():
            raise StorageError(f"there is no database at {source}")
        with _new_file(target := _place(target, source.parent, label, "db")) as draft:
            await asyncio.to_thread(_copy_sqlite, source, draft)
        return target
    async with transaction(url) as connection:
        await connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        # pg_dump changes its session's settings, which a pooler would hand on to the bot.
        if await _is_pooled(connection):
            with _new_file(target := _place(target, Path.cwd(), label, "db")) as draft:
                await copy_to_sqlite(
                    connection, URL.create("sqlite+aiosqlite", database=str(draft))
                )
            return target
    with _new_file(target := _place(target, Path.cwd(), label, "dump")) as draft:
        await asyncio.to_thread(_dump_postgres, url, draft)
    return target


def _place(target: Path | None, home: Path, label: str, suffix: str) -> Path:
    if target is None or target.is_dir():
        name = f"{label}-{datetime.now(UTC):%Y%m%d-%H%M%S-%f}.{suffix}"
        return (target or home / "backups") / name
    if target.exists():
        raise StorageError(f"{target} already exists, and a backup replaces nothing")
    return target


@contextmanager
def _new_file(target: Path) -> Iterator[Path]:
    """A private draft, which takes the target's name only if all goes well."""
    draft = target.with_name(f"{target.name}.partial")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        draft.unlink(missing_ok=True)
        draft.touch(mode=0o600)
        yield draft
        draft.rename(target)
    except sqlite3.Error as error:
        raise StorageError(cause_of(error)) from error
    except OSError as error:
        raise StorageError(f"the backup failed at {error.filename}: {error.strerror}") from error
    finally:
        if draft.is_file():
            draft.unlink()


async def _is_pooled(connection: AsyncConnection) -> bool:
    """A pooler greets its clients with a process id of its own making."""
    driver: Any = (await connection.get_raw_connection()).driver_connection
    return bool(driver.get_server_pid() != await connection.scalar(select(func.pg_backend_pid())))


def _copy_sqlite(source: Path, target: Path) -> None:
    with closing(sqlite3.connect(source)) as live, closing(sqlite3.connect(target)) as copy:
        for setting in DURABLE:
            copy.execute(setting)
        live.backup(copy)
        if copy.execute("PRAGMA quick_check").fetchone() != ("ok",):
            raise StorageError("the database file is corrupt")


def _dump_postgres(url: URL, target: Path) -> None:
    if not shutil.which("pg_dump"):
        raise StorageError("a backup needs pg_dump, so install the PostgreSQL client")
    # The password goes by the environment, where a process list doesn't show it.
    dump = subprocess.run(
        ["pg_dump", "--format=custom", "--no-password", f"--file={target}", libpq_address(url)],
        env=os.environ | ({"PGPASSWORD": url.password} if url.password else {}),
        capture_output=True,
        errors="replace",
        check=False,
    )
    if dump.returncode:
        raise StorageError(f"pg_dump failed: {dump.stderr.strip()}")
