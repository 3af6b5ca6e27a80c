"""Simultaneous read-modify-writes through `Campaigns` lose nothing and double nothing."""

import asyncio

import pytest

from bot.services import founding, history
from bot.services.caller import Caller
from bot.services.campaigns import Campaigns
from bot.services.errors import AlreadyDone
from bot.store import tables
from bot.store.queries import Queries
from rules.errors import Refusal
from tests.store.rows import column

pytestmark = pytest.mark.databases


def gm(interaction_id=None, channel_id=1):
    return Caller(7, 0, 1, channel_id, interaction_id=interaction_id)


def tick(turn):
    turn.update(clock=turn.game.clock + 1)
    turn.record("tick", "time")
    return turn.game.clock


def create(campaigns, caller):
    return founding.create(campaigns, caller, "Vigil", "dark-heresy", "00:00", "live")


@pytest.fixture(params=[1, 2], ids=["one process", "two processes"])
async def processes(request, connect):
    """Each has its own connections and locks, as a process would."""
    databases = [await connect() for _ in range(request.param)]
    return [Campaigns(database, Queries(database)) for database in databases]


async def at_once(processes, count, action):
    actions = (action(processes[n % len(processes)], n + 1) for n in range(count))
    return await asyncio.gather(*actions, return_exceptions=True)


async def test_fifty_increments_all_count(processes):
    first = processes[0]
    await create(first, gm())

    async def increment(campaigns, n):
        while True:
            try:
                return await campaigns.play(gm(n), tick)
            except Refusal as refusal:
                # One process can lose every attempt to the other, and its user then tries again.
                assert len(processes) > 1 and "nothing changed" in str(refusal)

    outcomes = await at_once(processes, 50, increment)

    assert sorted(done.result for done in outcomes) == list(range(1, 51))
    assert (await first.find(gm())).game.clock == 50
    assert await column(first.database, tables.steps.c.depth) == list(range(1, 51))
    assert await column(first.database, tables.log.c.position) == list(range(51))
    assert (await history.undo(first, gm())).campaign.game.clock == 49


async def test_busy_campaigns_keep_apart(processes):
    channels = range(1, 8)
    for channel in channels:
        await create(processes[0], gm(channel_id=channel))

    await at_once(processes, 28, lambda campaigns, n: campaigns.play(gm(n, n % 7 + 1), tick))

    found = [await processes[-1].find(gm(channel_id=channel)) for channel in channels]
    assert [campaign.game.clock for campaign in found] == [4] * 7


async def test_an_interaction_delivered_ten_times_counts_once(processes):
    await create(processes[0], gm())

    outcomes = await at_once(processes, 10, lambda campaigns, _: campaigns.play(gm(99), tick))

    assert sum(isinstance(outcome, AlreadyDone) for outcome in outcomes) == 9
    assert (await processes[0].find(gm())).game.clock == 1


async def test_a_channel_gets_one_campaign(processes):
    outcomes = await at_once(processes, 10, lambda campaigns, n: create(campaigns, gm(n)))

    assert sum(isinstance(outcome, Refusal) for outcome in outcomes) == 9
    assert len(await column(processes[0].database, tables.campaigns.c.id)) == 1
