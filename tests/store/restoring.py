"""Restores a backup by the steps in docs/hosting.md."""

import shutil
import subprocess
from pathlib import Path

from bot.store.engines import parse_url, sqlite_file


def restore(backup, url):
    if file := sqlite_file(parse_url(url)):
        for suffix in ("", "-wal", "-shm"):
            Path(f"{file}{suffix}").unlink(missing_ok=True)
        shutil.copy(backup, file)
    else:
        server, _, name = url.rpartition("/")
        for program in ("dropdb", "createdb"):
            subprocess.run([program, f"--maintenance-db={server}/postgres", name], check=True)
        options = ["--single-transaction", "--no-owner", f"--dbname={url}"]
        subprocess.run(["pg_restore", *options, backup], check=True)
