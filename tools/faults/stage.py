"""One row's own Discord, database and bot."""

import asyncio
import inspect
import os
import signal
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from time import monotonic, time
from typing import Any

from tools.loopback import BotExited, BotProcess, FakeDiscord, ForkServer

from .prelude import BUG, CLOCK_FILE
from .stored import Stored
from .tally import Kind, Tally

# A bot that answers a command within this time is neither hung nor starved of CPU.
PROMPT_SECONDS = 3
LAST_LOOK_SECONDS = 1


async def together(*steps: Awaitable[Any]) -> list[Any]:
    """Like `gather`, but lets all of them end before raising the first failure."""
    outcomes = await asyncio.gather(*steps, return_exceptions=True)
    for outcome in outcomes:
        if isinstance(outcome, Exception):
            raise outcome
    return outcomes


@dataclass
class Stage:
    fake: FakeDiscord
    forks: ForkServer
    directory: Path
    random: Random
    short: bool
    # How long anything may take to happen before it counts as lost.
    patience: float
    # The address of the bug to plant, or "".
    bug: str
    tally: Tally
    bots: list[BotProcess] = field(default_factory=list)
    # Unless this is set, an error in the bot's log is a finding.
    expects_errors: bool = False
    _skipped: float = 0

    def __post_init__(self) -> None:
        self.stored = Stored(self.directory / "longwatch.db")

    @property
    def bot(self) -> BotProcess:
        return self.bots[0]

    @property
    def now(self) -> float:
        """The time by the bot's clock."""
        return time() + self._skipped

    @property
    def cpu_seconds(self) -> float:
        """The CPU time that the bot has used, which a busy machine hardly changes."""
        fields = Path(f"/proc/{self.bot.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    @property
    def resident_mebibytes(self) -> float:
        pages = int(Path(f"/proc/{self.bot.pid}/statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGE_SIZE") / 2**20

    def size(self, full: int, short: int) -> int:
        """How much to try, in the full form and in the short one."""
        return short if self.short else full

    def add_bot(self, **env: str) -> BotProcess:
        env |= {BUG: self.bug, "COMMANDS_PER_MINUTE": "100000"}
        prelude = f"{__package__}.prelude:prepare"
        self.bots.append(
            BotProcess(self.fake, self.directory, env=env, forks=self.forks, entry=prelude)
        )
        return self.bots[-1]

    async def open(self, **env: str) -> BotProcess:
        """Add a bot, and wait until it is ready."""
        bot = self.add_bot(**env)
        await self.start(bot)
        return bot

    async def start(self, bot: BotProcess) -> None:
        await bot.start()
        try:
            await bot.ready()
        except BotExited:
            if not self.tally.faults:
                raise
            self.tally.require(bot.running, f"the bot starts again; it said: {bot.log[-300:]}")

    async def restart(self) -> None:
        await self.bot.kill()
        await self.start(self.bot)

    def skip(self, seconds: float, *, unnoticed: bool = False) -> None:
        """Move Discord's clock and every bot's. If `unnoticed`, no bot's timer moves with it."""
        self._skipped += seconds
        self.fake.skip(seconds)
        draft = self.directory / f"{CLOCK_FILE}.new"
        draft.write_text(str(self._skipped))
        draft.replace(self.directory / CLOCK_FILE)
        for bot in () if unnoticed else self.bots:
            bot.send_signal(signal.SIGUSR1)

    async def eventually(self, look: Callable[[], Any], promise: str, kind: Kind = "lost") -> Any:
        """Wait until `look`, which may be async, gives something true, and return that.

        Running out of patience is a finding only if the bot then shows that it is awake, and
        still hasn't done it. Otherwise the machine may be to blame, and this raises TimeoutError.
        """
        if seen := await _watch(look, self.patience):
            return seen
        if not await self._bots_answer():
            raise TimeoutError(f"No answer from the bot, while waiting until: {promise}")
        seen = await _watch(look, LAST_LOOK_SECONDS)
        self.tally.waited_in_vain |= not seen
        self.tally.require(seen, promise, kind)
        return seen

    async def _bots_answer(self) -> bool:
        """Whether each running bot promptly answers `/help`, in a new server of its own shard."""
        running = [bot for bot in self.bots if bot.running]
        asked = []
        for bot in running:
            shards, shard = int(bot.env.get("SHARD_COUNT", 1)), int(bot.env.get("SHARD_IDS", 0))
            while ((guild := self.fake.add_guild()).id >> 22) % shards != shard:
                pass
            user, channel = self.fake.add_user(guild), self.fake.add_channel(guild)
            asked.append(self.fake.slash(user, channel, "help"))
        return await _watch(lambda: asked and all(one.reply_text for one in asked), PROMPT_SECONDS)


async def _watch(look: Callable[[], Any], seconds: float) -> Any:
    """What `look` gives, as soon as that is true or the time is up."""
    deadline = monotonic() + seconds
    while True:
        is_last_look = monotonic() >= deadline
        seen = look()
        if inspect.isawaitable(seen):
            seen = await seen
        if seen or is_last_look:
            return seen
        await asyncio.sleep(0.03)
