"""Durable rolls a second through the bot's services, against one ORM session per command."""

import asyncio
import shutil
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from statistics import median
from typing import NamedTuple

from bot.services.advance import rolling
from bot.services.core.caller import Caller
from tools.bench import samples
from tools.bench.baselines.stock_orm import StockOrm
from tools.bench.figures import Figure, Trial, at_least, milliseconds

ROUNDS = 3
AT_ONCE = 100
# How many tables there are for the rolls that come at once, and for those that come alone.
CROWD, LONERS = 600, 150

ALONE = at_least(1)
TOGETHER = at_least(5)

# A player, and the use case that rolls their tests.
PendingRoll = tuple[Caller, Callable]


class Rates(NamedTuple):
    ours: float
    theirs: float


async def measure(trial: Trial) -> list[Figure]:
    tables = samples.awaiting_rolls(trial.chance, CROWD + LONERS, players=ROUNDS)
    our_file, their_file = trial.directory / "ours.db", trial.directory / "theirs.db"
    await samples.store(our_file, tables)
    shutil.copy(our_file, their_file)
    orm = StockOrm(their_file)
    async with samples.opened(our_file) as campaigns:

        async def rates(tables: Sequence[samples.Sample], at_once: int) -> Rates:
            ours, theirs = [], []
            for turn in range(ROUNDS):
                rolls = [_next_roll(table, turn) for table in tables]
                ours.append(await _rate(campaigns.run, rolls, at_once))
                theirs.append(await _rate(orm.play, rolls, at_once))
            return Rates(median(ours), median(theirs))

        alone, together = await rates(tables[CROWD:], 1), await rates(tables[:CROWD], AT_ONCE)
    await orm.engine.dispose()
    return [
        Figure("lone durable rolls, against the stock ORM", alone.ours, "/s", ALONE, alone.theirs),
        Figure("100 durable rolls at once", together.ours, "/s", TOGETHER, together.theirs),
    ]


def _next_roll(table: samples.Sample, turn: int) -> PendingRoll:
    """In each round, one more player at the table taps Roll mine."""
    world = table.campaign.game.world
    return table.caller(world.awaited[turn]), partial(rolling.roll_mine.act, card_id=world.card.id)


async def _rate(
    play: Callable[..., Awaitable], rolls: Sequence[PendingRoll], at_once: int
) -> float:
    left = iter(rolls)

    async def keep_rolling() -> None:
        for caller, act in left:
            await play(caller, act)

    taken = await milliseconds(asyncio.gather(*(keep_rolling() for _ in range(at_once))))
    return 1000 * len(rolls) / taken
