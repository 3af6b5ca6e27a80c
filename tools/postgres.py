"""A PostgreSQL server or a PgBouncer of its own for a test or a benchmark, gone when it ends."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

USER = "longwatch"
# What PgBouncer asks of its clients. The server itself asks for none.
PASSWORD = "hush-hush"
# Neither will run as root. Debian's packages make this account for them.
_ACCOUNT = "postgres"


def postgres_available() -> bool:
    return _programs() is not None


def pgbouncer_available() -> bool:
    return _pgbouncer() is not None


@contextmanager
def throwaway_postgres() -> Iterator[str]:
    """Start a fresh cluster on a free loopback port, and yield the URL of its empty database."""
    programs = _programs()
    if programs is None:
        raise RuntimeError("PostgreSQL is not installed. On Debian: apt-get install postgresql")

    with _workplace() as (folder, place):
        data, log = folder / "data", folder / "log"

        def run(program: str, *arguments: str) -> None:
            command = [programs / program, f"--pgdata={data}", *arguments]
            done = subprocess.run(command, capture_output=True, text=True, **place)
            if done.returncode:
                said = log.read_text() if log.exists() else ""
                raise RuntimeError(f"{program} failed: {done.stderr}{said}")

        run("initdb", f"--username={USER}", "--auth=trust", "--encoding=UTF8", "--no-locale", "-N")
        port = _free_port()
        options = f"-h 127.0.0.1 -p {port} -c unix_socket_directories=''"
        run("pg_ctl", "start", "--wait", f"--log={log}", f"--options={options}")
        try:
            yield f"postgresql://{USER}@127.0.0.1:{port}/postgres"
        finally:
            run("pg_ctl", "stop", "--wait", "--mode=immediate")


@contextmanager
def throwaway_pgbouncer(url: str, **settings: object) -> Iterator[str]:
    """Put a PgBouncer before a throwaway database, and yield the URL that goes through it.

    `settings` are lines of its ini file, such as `pool_mode="transaction"`.
    """
    program = _pgbouncer()
    if program is None:
        raise RuntimeError("PgBouncer is not installed. On Debian: apt-get install pgbouncer")
    server, port = urlsplit(url), _free_port()
    settings |= {"listen_addr": "127.0.0.1", "listen_port": port, "unix_socket_dir": ""}
    settings |= {"auth_type": "scram-sha-256", "auth_file": "users"}
    lines = ["[databases]", f"* = host={server.hostname} port={server.port}", "[pgbouncer]"]
    lines += [f"{name} = {value}" for name, value in settings.items()]

    with _workplace() as (folder, place), (folder / "log").open("w") as log:
        (folder / "users").write_text(f'"{USER}" "{PASSWORD}"\n')
        (folder / "pgbouncer.ini").write_text("\n".join(lines))
        with subprocess.Popen([program, "pgbouncer.ini"], stderr=log, **place) as process:
            try:
                while "process up" not in (said := (folder / "log").read_text()):
                    if process.poll() is not None:
                        raise RuntimeError(f"pgbouncer failed: {said}")
                    time.sleep(0.01)
                yield f"postgresql://{USER}:{PASSWORD}@127.0.0.1:{port}{server.path}"
            finally:
                process.kill()


@contextmanager
def _workplace() -> Iterator[tuple[Path, dict[str, Any]]]:
    """A folder, and what `subprocess` needs to run a server there."""
    with tempfile.TemporaryDirectory(prefix="longwatch-postgres-") as folder:
        place: dict[str, Any] = {"cwd": folder}
        if os.geteuid() == 0:
            shutil.chown(folder, _ACCOUNT)
            place |= {"user": _ACCOUNT, "group": _ACCOUNT, "extra_groups": []}
        yield Path(folder), place


def _programs() -> Path | None:
    """The folder of the server's programs, which Debian keeps off the PATH."""
    debian = Path("/usr/lib/postgresql").glob("*/bin/initdb")
    newest = max(debian, key=lambda initdb: float(initdb.parts[-3]), default=None)
    initdb = newest or shutil.which("initdb")
    return Path(initdb).resolve().parent if initdb else None


def _pgbouncer() -> str | None:
    return shutil.which("pgbouncer") or shutil.which("pgbouncer", path="/usr/sbin")


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]
