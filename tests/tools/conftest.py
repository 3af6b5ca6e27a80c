"""The loopback Discord, with a toy bot on it. Its tests share one event loop for each file."""

import json
from types import SimpleNamespace

import aiohttp
import pytest_asyncio

from tools.loopback import BotProcess, FakeDiscord, ForkServer

TOY = "tests.tools.toy_bot:main"


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def forks():
    async with ForkServer() as server:
        yield server


@pytest_asyncio.fixture(loop_scope="module")
async def toy(forks, tmp_path):
    async with FakeDiscord(shard_count=2) as fake:
        guild = fake.add_guild()
        channel, user = fake.add_channel(guild), fake.add_user(guild, "gm", manage_server=True)

        async def post(place=channel, text="hello", **options):
            return (await fake.slash(user, place, "toy post", text=text, **options).reply()).text

        async def where(place):
            return json.loads((await fake.slash(user, place, "toy where").reply()).text)

        async def request(method, path, body=None, token=fake.token):
            """Call the API as a bot would, and give the status and the answer."""
            signed = {"Authorization": f"Bot {token}"}
            async with aiohttp.request(method, fake.api_url + path, json=body, headers=signed) as r:
                return r.status, await r.json()

        async with BotProcess(fake, tmp_path, forks=forks, entry=TOY) as bot:
            card = await fake.slash(user, channel, "toy card").reply()
            yield SimpleNamespace(
                fake=fake,
                guild=guild,
                channel=channel,
                user=user,
                bot=bot,
                card=card,
                post=post,
                where=where,
                request=request,
                entry=TOY,
            )
        assert not fake.requests("unknown")
