"""A PostgreSQL server of its own for a test or a benchmark, gone when it ends."""

import os
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

USER = "longwatch"
# PostgreSQL won't run as root. Debian's package makes this account for it.
_ACCOUNT = "postgres"


def postgres_available() -> bool:
    return _programs() is not None


@contextmanager
def throwaway_postgres() -> Iterator[str]:
    """Start a fresh cluster on a free loopback port, and yield the URL of its empty database."""
    programs = _programs()
    if programs is None:
        raise RuntimeError("PostgreSQL is not installed. On Debian: apt-get install postgresql")
    as_root = os.geteuid() == 0
    account = {"user": _ACCOUNT, "group": _ACCOUNT, "extra_groups": []} if as_root else {}

    with tempfile.TemporaryDirectory(prefix="longwatch-postgres-") as folder:
        data, log = Path(folder, "data"), Path(folder, "log")

        def run(program: str, *arguments: str) -> None:
            command = [programs / program, f"--pgdata={data}", *arguments]
            done = subprocess.run(command, cwd=folder, capture_output=True, text=True, **account)
            if done.returncode:
                said = log.read_text() if log.exists() else ""
                raise RuntimeError(f"{program} failed: {done.stderr}{said}")

        if as_root:
            shutil.chown(folder, _ACCOUNT)
        run("initdb", f"--username={USER}", "--auth=trust", "--encoding=UTF8", "--no-locale", "-N")
        port = _free_port()
        options = f"-h 127.0.0.1 -p {port} -c unix_socket_directories=''"
        run("pg_ctl", "start", "--wait", f"--log={log}", f"--options={options}")
        try:
            yield f"postgresql://{USER}@127.0.0.1:{port}/postgres"
        finally:
            run("pg_ctl", "stop", "--wait", "--mode=immediate")


def _programs() -> Path | None:
    """The folder of the server's programs, which Debian keeps off the PATH."""
    debian = Path("/usr/lib/postgresql").glob("*/bin/initdb")
    newest = max(debian, key=lambda initdb: float(initdb.parts[-3]), default=None)
    initdb = newest or shutil.which("initdb")
    return Path(initdb).resolve().parent if initdb else None


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]
