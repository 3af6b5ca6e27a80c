"""Servers take turns at the threads, however much one of them asks for."""

import asyncio
import threading
from functools import partial
from types import SimpleNamespace

import pytest

from bot.services.core import workers
from bot.services.core.workers import Lane, Workers
from rules.errors import Refusal


async def queue_up(lane, *jobs):
    """Each job is a server and its options. None finishes until all have been handed in."""
    handed_in, order = threading.Event(), []

    def job(server):
        handed_in.wait()
        order.append(server)

    runs = (lane.run(partial(job, server), server, **options) for server, options in jobs)
    results = asyncio.gather(*runs, return_exceptions=True)
    await asyncio.sleep(0)
    handed_in.set()
    return await results, order


async def test_another_servers_job_waits_for_one_job_of_a_busy_one():
    _, order = await queue_up(Lane(1), *[(1, {})] * 20, (2, {}))
    assert order.index(2) == 1


async def test_a_full_queue_refuses_only_that_server_and_never_a_timer():
    lane = Lane(1, most_per_server=2)
    results, order = await queue_up(lane, *[(1, {})] * 3, (1, {"must": True}), (2, {}))
    assert [isinstance(result, Refusal) for result in results] == [False, False, True, False, False]
    assert sorted(order) == [1, 1, 1, 2]
    assert await lane.run(str, 1) == ""


@pytest.mark.parametrize(("steps", "tries"), [(10, 1), (10_000, 2), (100_000, 3)])
async def test_a_job_is_run_again_until_its_allowance_is_enough(steps, tries):
    allowances = []

    def job(effort):
        allowances.append(effort.left)
        effort.spend(steps)

    await Workers(lambda: False).run(job, 1)
    assert len(allowances) == tries


@pytest.fixture
def naps(monkeypatch):
    """Each millisecond for which a job would have paused."""
    taken = []
    monkeypatch.setattr(workers, "time", SimpleNamespace(sleep=taken.append))
    return taken


def working(steps):
    def job(effort):
        for _ in range(steps):
            effort.spend(1)
        return "done"

    return job


@pytest.mark.parametrize(
    ("steps", "database_is_busy", "pauses"),
    [
        (workers.STEPS_BEFORE_PAUSING - 1, True, 0),
        (workers.STEPS_BEFORE_PAUSING + 2 * workers.STEPS_BETWEEN_PAUSES, True, 3),
        (2 * workers.STEPS_IN_A_THREAD, False, 0),
    ],
)
async def test_long_work_pauses_for_the_database_and_still_finishes(
    naps, steps, database_is_busy, pauses
):
    assert await Workers(lambda: database_is_busy).run(working(steps), 1) == "done"
    assert len(naps) == pauses * workers.LONGEST_PAUSE_MS


@pytest.mark.parametrize(
    ("lane", "steps", "pauses"),
    [
        ("charts", workers.STEPS_IN_A_THREAD, True),
        ("brief", workers.STEPS_IN_A_THREAD, False),
        ("brief", 2 * workers.STEPS_IN_A_THREAD, True),
    ],
)
async def test_work_pauses_only_for_lighter_work(naps, lane, steps, pauses):
    threads, over = Workers(lambda: False), threading.Event()
    other = asyncio.create_task(getattr(threads, lane).run(over.wait, 2))
    await asyncio.sleep(0)

    await threads.run(working(steps), 1)

    over.set()
    await other
    assert bool(naps) == pauses


async def test_work_that_never_ends_is_refused():
    def endless(effort):
        while True:
            effort.spend(100_000)

    with pytest.raises(Refusal, match="more than I can work out"):
        await Workers(lambda: False).run(endless, 1)
