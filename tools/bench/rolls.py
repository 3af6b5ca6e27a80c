"""Durable rolls a second through the service, beside one ORM unit of work a command."""

import asyncio
import shutil
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from statistics import median

from bot.services.advance import rolling
from bot.services.core.caller import Caller
from tools.bench import samples
from tools.bench.figures import Figure, Trial, milliseconds
from tools.bench.stock_orm import StockOrm

CAMPAIGNS = 1000
AT_ONCE = 100

Roll = tuple[Caller, Callable]


async def measure(trial: Trial) -> list[Figure]:
    tables = samples.awaiting_rolls(trial.chance, CAMPAIGNS)
    our_file, their_file = trial.directory / "ours.db", trial.directory / "theirs.db"
    await samples.store(our_file, tables)
    shutil.copy(our_file, their_file)
    ours, theirs, orm = [], [], StockOrm(their_file)
    async with samples.opened(our_file) as campaigns:
        for rolls in _rounds(tables):
            ours.append(await _rate(campaigns.run, rolls))
            theirs.append(await _rate(orm.play, rolls))
    await orm.engine.dispose()
    return [Figure("rolls, beside a stock ORM", median(ours), median(theirs), "/s", 2, True)]


def _rounds(tables: Sequence[samples.Sample]) -> list[list[Roll]]:
    """In each round, one more player at every table taps Roll mine."""
    rounds: list[list[Roll]] = [[] for _ in range(samples.PARTY)]
    for table in tables:
        game = table.campaign.game
        act = partial(rolling.roll_mine.act, card_id=game.world.card.id)
        for rolls, player in zip(rounds, game.world.awaited, strict=False):
            rolls.append((table.caller(player), act))
    return rounds


async def _rate(play: Callable[..., Awaitable[object]], rolls: Sequence[Roll]) -> float:
    left = iter(rolls)

    async def keep_rolling() -> None:
        for caller, act in left:
            await play(caller, act)

    taken = await milliseconds(asyncio.gather(*(keep_rolling() for _ in range(AT_ONCE))))
    return 1000 * len(rolls) / taken
