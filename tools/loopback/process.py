"""Start, watch and kill the bot as a real process."""

import asyncio
import json
import os
import signal
import sys
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

from .basics import Json, snowflake
from .server import FakeDiscord

ROOT = Path(__file__).resolve().parents[2]
LIBRARIES = (
    "aiosqlite",
    "alembic.command",
    "alembic.config",
    "alembic.ddl",
    "discord.ext.commands",
    "filelock",
    "pydantic_settings",
    "sqlalchemy.dialects.postgresql",
    "sqlalchemy.dialects.sqlite",
    "sqlalchemy.ext.asyncio",
    "sqlalchemy.orm",
)


class BotExited(Exception):
    """The bot ended before it was ready. The message holds its log."""


def _base_environment() -> dict[str, str]:
    # Little is inherited, so that a developer's own token or database is never used.
    inherited = ("PATH", "HOME", "LANG", "TMPDIR", "LD_LIBRARY_PATH", "PYTHONDONTWRITEBYTECODE")
    kept = {name: os.environ[name] for name in inherited if name in os.environ}
    return kept | {"PYTHONPATH": str(ROOT), "PYTHONUNBUFFERED": "1"}


class ForkServer:
    """Starts bots quickly, by forking a process that has already imported the libraries.

    `preload` names more modules to import before forking. Don't list the bot's own modules if a
    prelude has to run before they are imported. Forked bots share memory, so to measure memory,
    start a bot without a fork server.
    """

    def __init__(self, preload: Iterable[str] = ()) -> None:
        self._preload = [*LIBRARIES, *preload]
        self._running: dict[int, asyncio.Future[int]] = {}
        self._started: asyncio.Queue[tuple[int, asyncio.Future[int]] | None] = asyncio.Queue()
        self._turn = asyncio.Lock()

    async def __aenter__(self) -> Self:
        self._bytecode = TemporaryDirectory()
        self._process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", f"{__package__}.forker"),
            *(self._bytecode.name, *self._preload),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            env=_base_environment(),
        )
        self._reader = asyncio.create_task(self._read_reports())
        return self

    async def __aexit__(self, *_: object) -> None:
        self._process.stdin.close()
        for pid in self._running:
            _signal(pid, signal.SIGKILL)
        await self._reader
        await self._process.wait()
        self._bytecode.cleanup()

    async def fork(self, plan: Json) -> tuple[int, asyncio.Future[int]]:
        async with self._turn:
            self._process.stdin.write(f"{json.dumps(plan)}\n".encode())
            started = None if self._reader.done() else await self._started.get()
        if started is None:
            raise RuntimeError("The fork server has ended; its error is on stderr")
        return started

    async def _read_reports(self) -> None:
        async for line in self._process.stdout:
            pid, exit_code = json.loads(line)
            if exit_code is None:
                self._running[pid] = asyncio.get_running_loop().create_future()
                self._started.put_nowait((pid, self._running[pid]))
            else:
                self._running.pop(pid).set_result(exit_code)
        self._started.put_nowait(None)


class BotProcess:
    """One bot, which can be started again after it ends.

    `async with` starts it, waits until it is ready, and kills it at the end. It works in
    `directory`, which holds its log and, unless `env` sets DATABASE_URL, its database.

    `prelude` names a module to import before the product, such as one that plants a bug. It may be
    in the repository or in `directory`. `entry` names the function to call, with `args`. Without
    `forks`, the bot runs in a fresh interpreter.
    """

    def __init__(
        self,
        fake: FakeDiscord,
        directory: Path,
        *,
        env: Mapping[str, str] | None = None,
        forks: ForkServer | None = None,
        prelude: str | None = None,
        entry: str = "bot.cli:main",
        args: Sequence[str] = ("run",),
    ) -> None:
        self.directory = directory.resolve()
        self.env = {
            "DISCORD_TOKEN": fake.token,
            "DATABASE_URL": f"sqlite:///{self.directory / 'longwatch.db'}",
            **(env or {}),
        }
        self.prelude = prelude
        self.pid: int | None = None
        self.log_file = self.directory / f"bot-{snowflake()}.log"
        self._ready_file = self.log_file.with_suffix(".ready")
        self._fake, self._forks, self._entry, self._args = fake, forks, entry, list(args)
        self._exit: asyncio.Future[int] | None = None

    async def __aenter__(self) -> Self:
        await self.start()
        try:
            await self.ready()
        except BaseException:
            await self.kill()
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.kill()

    @property
    def running(self) -> bool:
        return self._exit is not None and not self._exit.done()

    @property
    def log(self) -> str:
        """The output and errors of every run so far."""
        return self.log_file.read_text(errors="replace")

    async def start(self) -> None:
        """Return as soon as the process exists, so that it can be killed during start-up."""
        if self.running:
            raise RuntimeError("The bot is already running")
        self._ready_file.unlink(missing_ok=True)
        self.log_file.touch()
        plan = {
            "api_url": self._fake.api_url,
            "gateway_url": self._fake.gateway.url,
            "ready_file": str(self._ready_file),
            "prelude": self.prelude,
            "entry": self._entry,
            "args": self._args,
        }
        if self._forks:
            place = {"directory": str(self.directory), "log_file": str(self.log_file)}
            self.pid, self._exit = await self._forks.fork(plan | place | {"env": self.env})
            return
        with self.log_file.open("ab") as log:
            process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", Path(__file__).with_name("launcher.py"), json.dumps(plan)),
                stdin=asyncio.subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                cwd=self.directory,
                env=_base_environment() | self.env,
            )
        self.pid, self._exit = process.pid, asyncio.create_task(process.wait())

    async def ready(self, within: float = 60) -> None:
        """Wait until all its shards are ready. Raises BotExited or TimeoutError."""
        await self._fake.until(lambda: self._ready_file.exists() or not self.running, within)
        if not self.running:
            raise BotExited(f"The bot exited with {self._exit.result()}:\n{self.log}")

    async def wait(self, within: float = 30) -> int:
        """Wait for its exit code, which is minus the signal's number if a signal ended it."""
        return await asyncio.wait_for(asyncio.shield(self._exit), within)

    async def kill(self) -> int:
        """Send SIGKILL and wait for the exit code."""
        return await self._end(signal.SIGKILL)

    async def terminate(self) -> int:
        """Send SIGTERM and wait for the exit code."""
        return await self._end(signal.SIGTERM)

    def send_signal(self, how: signal.Signals) -> None:
        if self.running:
            _signal(self.pid, how)

    async def _end(self, how: signal.Signals) -> int:
        self.send_signal(how)
        return await self.wait()


def _signal(pid: int, how: signal.Signals) -> None:
    with suppress(ProcessLookupError):
        os.kill(pid, how)
