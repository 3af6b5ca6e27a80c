"""The time limit on the bot's own requests, with the real discord.py and the loopback Discord."""

import asyncio

import discord
import pytest

from bot.delivery import discord_io, time_limit
from bot.delivery.time_limit import HeldBack
from bot.views.message import Message
from tools.loopback import FakeDiscord

LIMIT = 0.5
# A request that never ends fails its test after this long.
PATIENCE = 30


@pytest.fixture
async def fake(monkeypatch):
    async with FakeDiscord() as fake:
        monkeypatch.setattr(discord.http.Route, "BASE", fake.api_url)
        monkeypatch.setattr(time_limit, "SEND_SECONDS", LIMIT)
        monkeypatch.setattr(time_limit, "FRESH_SECONDS", LIMIT)
        yield fake


@pytest.fixture
async def post(fake):
    """Posts in a new channel, and gives what that channel then shows."""
    tracing = time_limit.tracing()
    async with discord.Client(intents=discord.Intents.none(), http_trace=tracing) as client:
        await client.login(fake.token)

        async def limited(text, **options):
            channel = fake.add_channel(fake.add_guild())
            async with time_limit.time_limit(**options):
                await discord_io.post(client, channel.id, Message(text), text)
            return [message.text for message in channel.messages]

        def start(text, **options):
            return asyncio.create_task(limited(text, **options))

        yield start


async def outcomes(*tasks):
    _, unfinished = await asyncio.wait(tasks, timeout=PATIENCE)
    assert not unfinished
    return [type(task.exception()) if task.exception() else task.result() for task in tasks]


async def test_a_request_that_hangs_times_out(fake, post):
    fake.inject("hang", route="send")
    assert await outcomes(post("lost")) == [TimeoutError]


async def test_a_global_429_is_waited_out_by_those_behind_it_too(fake, post):
    fake.block_requests(3 * LIMIT)
    first = post("first")
    await fake.until(fake.invalid_requests)
    assert await outcomes(first, post("second")) == [["first"], ["second"]]


async def test_what_was_held_back_is_dropped_unsent_and_later_requests_go(fake, post):
    fake.block_requests(3 * LIMIT)
    assert await outcomes(post("stale", drop_if_held=True)) == [HeldBack]
    assert [request.status for request in fake.requests("send")] == [429]
    assert await outcomes(post("fresh", drop_if_held=True)) == [["fresh"]]


async def test_a_long_limit_on_one_channel_times_out_and_holds_up_no_other(fake, post):
    fake.inject(429, route="send", times=1, retry_after=3600)
    assert await outcomes(post("limited")) == [TimeoutError]
    assert await outcomes(post("free")) == [["free"]]
