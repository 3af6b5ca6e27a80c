"""Servers take turns at the threads, however much one of them asks for."""

import asyncio
from functools import partial

import pytest

from bot.services.core.workers import Lane, Workers
from rules.errors import Refusal


async def test_another_servers_job_waits_for_one_job_of_a_busy_one():
    lane, order = Lane(1), []
    servers = [1] * 20 + [2]
    await asyncio.gather(*(lane.run(partial(order.append, key), key) for key in servers))
    assert order.index(2) == 1


async def test_a_full_queue_refuses_only_that_server_and_never_a_timer():
    lane = Lane(1, most_per_server=2)
    jobs = [lane.run(str, 1), lane.run(str, 1), lane.run(str, 1)]
    jobs += [lane.run(str, 1, must=True), lane.run(str, 2)]
    results = await asyncio.gather(*jobs, return_exceptions=True)
    assert [type(result) for result in results] == [str, str, Refusal, str, str]
    assert await lane.run(str, 1) == ""


@pytest.mark.parametrize(("steps", "tries"), [(10, 1), (10_000, 2), (100_000, 3)])
async def test_a_job_is_run_again_until_its_allowance_is_enough(steps, tries):
    allowances = []

    def job(effort):
        allowances.append(effort.left)
        effort.spend(steps)

    await Workers().run(job, 1)
    assert len(allowances) == tries
