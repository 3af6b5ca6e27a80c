"""A consistent copy of the database, which is safe to take while the bot runs."""

import os
import shutil
import sqlite3
import subprocess
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from sqlalchemy import URL

from bot.store.engines import libpq_address, sqlite_file
from bot.store.errors import StorageError, cause_of


def back_up(url: URL, target: Path | None = None, label: str = "longwatch") -> Path:
    """Write a backup to `target`, or into `backups/`. It appears whole or not at all."""
    source = sqlite_file(url)
    if source and not source.exists():
        raise StorageError(f"there is no database at {source}")
    if target is None or target.is_dir():
        folder = target or (source.parent if source else Path.cwd()) / "backups"
        target = (
            folder / f"{label}-{datetime.now(UTC):%Y%m%d-%H%M%S-%f}.{'db' if source else 'dump'}"
        )
    if target.exists():
        raise StorageError(f"{target} already exists, and a backup replaces nothing")
    partial = target.with_name(f"{target.name}.partial")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        partial.unlink(missing_ok=True)
        partial.touch(mode=0o600)
        if source:
            _copy_sqlite(source, partial)
        else:
            _dump_postgres(url, partial)
        return partial.rename(target)
    except sqlite3.Error as error:
        raise StorageError(cause_of(error)) from error
    except OSError as error:
        raise StorageError(f"the backup failed at {error.filename}: {error.strerror}") from error
    finally:
        if partial.is_file():
            partial.unlink()


def _copy_sqlite(source: Path, target: Path) -> None:
    with closing(sqlite3.connect(source)) as live, closing(sqlite3.connect(target)) as copy:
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
        text=True,
        check=False,
    )
    if dump.returncode:
        raise StorageError(f"pg_dump failed: {dump.stderr.strip()}")
