"""Simultaneous read-modify-writes through `Campaigns` lose nothing and double nothing."""

import asyncio

import pytest

from bot.services.campaign import lifecycle
from bot.services.core.caller import Caller
from bot.services.core.errors import AlreadyDone
from bot.services.history import undo
from bot.services.wiring import campaigns_in
from bot.store import tables
from rules.errors import Refusal
from tests.store.rows import column

pytestmark = pytest.mark.databases


def gm(interaction_id=None, channel_id=1):
    return Caller(7, 0, 1, channel_id, interaction_id=interaction_id)


def tick(work):
    clock = work.world.clock + 1
    return work.with_world(clock=clock).as_step("tick", "time"), clock


def create(campaigns, caller):
    return lifecycle.create("Vigil", "dark-heresy", "00:00", "live")(campaigns, caller)


@pytest.fixture(params=[1, 2], ids=["one process", "two processes"])
async def processes(request, connect):
    """Each has its own connections and locks, as a process would."""
    databases = [await connect() for _ in range(request.param)]
    return [campaigns_in(database) for database in databases]


async def at_once(processes, count, action):
    actions = (action(processes[n % len(processes)], n + 1) for n in range(count))
    return await asyncio.gather(*actions, return_exceptions=True)


async def test_fifty_increments_all_count(processes):
    first = processes[0]
    await create(first, gm())

    async def increment(campaigns, n):
        while True:
            try:
                return await campaigns.run(gm(n), tick)
            except Refusal as refusal:
                # One process can lose every attempt to the other, and its user then tries again.
                assert len(processes) > 1 and "nothing changed" in str(refusal)

    outcomes = await at_once(processes, 50, increment)

    assert sorted(done.result for done in outcomes) == list(range(1, 51))
    assert (await first.find(gm())).game.world.clock == 50
    assert await column(first.database, tables.steps.c.number) == list(range(1, 51))
    assert await column(first.database, tables.log.c.position) == list(range(51))
    assert (await undo.undo()(first, gm())).campaign.game.world.clock == 49


async def test_busy_campaigns_keep_apart(processes):
    channels = range(1, 8)
    for channel in channels:
        await create(processes[0], gm(channel_id=channel))

    await at_once(processes, 28, lambda campaigns, n: campaigns.run(gm(n, n % 7 + 1), tick))

    found = [await processes[-1].find(gm(channel_id=channel)) for channel in channels]
    assert [campaign.game.world.clock for campaign in found] == [4] * 7


async def test_an_interaction_delivered_ten_times_counts_once(processes):
    await create(processes[0], gm())

    outcomes = await at_once(processes, 10, lambda campaigns, _: campaigns.run(gm(99), tick))

    assert sum(isinstance(outcome, AlreadyDone) for outcome in outcomes) == 9
    assert (await processes[0].find(gm())).game.world.clock == 1


async def test_a_channel_gets_one_campaign(processes):
    outcomes = await at_once(processes, 10, lambda campaigns, n: create(campaigns, gm(n)))

    assert sum(isinstance(outcome, Refusal) for outcome in outcomes) == 9
    assert len(await column(processes[0].database, tables.campaigns.c.id)) == 1
