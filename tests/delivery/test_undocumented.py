"""What the bot relies on in discord.py without a promise in its docs.

The rest is in test_time_limit.py (how a global 429 is waited out), tests/test_command_sync.py (the
commands as JSON) and tests/test_running.py (the number of shards, and the warnings about voice).
"""

import asyncio
import gc
import weakref

import discord
import pytest
from discord.gateway import DiscordWebSocket
from yarl import URL

from bot.background_sleep import pause
from bot.delivery import discord_io
from bot.delivery.membership import Membership
from bot.delivery.reply import Reply
from tools.loopback import FakeDiscord

PATIENCE = 30


async def test_dispatch_ends_a_wait_for_an_event_of_our_own():
    async with discord.Client(intents=discord.Intents.none()) as client:
        paused = asyncio.create_task(pause(client, 3600))
        await asyncio.sleep(0)
        assert not paused.done()
        client.dispatch("pause_over")
        await asyncio.wait_for(paused, PATIENCE)


async def test_stopped_views_and_forms_are_not_kept(pair, monkeypatch):
    made, view, open_form = [], discord_io._make_view, Reply._open_form

    def watched(thing):
        made.extend([weakref.ref(thing)] if thing else [])
        return thing

    monkeypatch.setattr(discord_io, "_make_view", lambda message: watched(view(message)))
    monkeypatch.setattr(Reply, "_open_form", lambda reply, form: open_form(reply, watched(form)))
    card = await pair.advance("24h")
    await pair.tap(pair.ann, card, "Roll mine")
    await pair.do(pair.ben, "roll")
    assert (await pair.slash(pair.cat, "character add", name="Vex")).modal
    gc.collect()
    assert len(made) >= 4 and not any(reference() for reference in made)


@pytest.fixture
async def connected(monkeypatch):
    """A sharded client in two servers."""
    async with FakeDiscord() as fake:
        monkeypatch.setattr(discord.http.Route, "BASE", fake.api_url)
        monkeypatch.setattr(DiscordWebSocket, "DEFAULT_GATEWAY", URL(fake.gateway.url))
        guilds, intents = [fake.add_guild(), fake.add_guild()], discord.Intents(guilds=True)
        async with discord.AutoShardedClient(intents=intents, guild_ready_timeout=0.05) as client:
            client.before_identify_hook = lambda *_, **__: asyncio.sleep(0)
            await client.login(fake.token)
            connection = asyncio.create_task(client.connect())
            await asyncio.wait_for(client.wait_until_ready(), PATIENCE)
            yield fake, client, guilds
        await connection


async def test_a_new_session_renews_the_servers_that_it_lists_and_keeps_the_others(connected):
    fake, client, (kept, left) = connected
    membership = Membership(client)
    membership.shard_disconnected(0)
    with fake.gateway.outage(resumable=False):
        fake.remove_bot(left)
    await client.wait_for("shard_ready", timeout=PATIENCE)
    membership.session_started(0)
    membership.session_ready(0)
    assert (membership.is_member(kept.id), membership.is_member(left.id)) == (True, False)


async def test_a_server_that_is_announced_stays_even_if_it_was_not_renewed(connected):
    _, client, (kept, _) = connected
    membership = Membership(client)
    membership.shard_disconnected(0)
    membership.session_started(0)
    membership.server_announced(client.get_guild(kept.id))
    membership.session_ready(0)
    assert membership.is_member(kept.id)
