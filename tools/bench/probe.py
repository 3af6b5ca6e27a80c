"""Imported into the bot's process, where it logs each late turn of the event loop."""

import asyncio
from time import monotonic

import discord

PERIOD = 0.002

_connect = discord.AutoShardedClient.connect


def _tick(due: float) -> None:
    now = monotonic()
    if now - due > PERIOD:
        print(f"held {due} {now};")
    asyncio.get_running_loop().call_later(PERIOD, _tick, now + PERIOD)


async def _connect_watched(client: discord.AutoShardedClient, **options: bool) -> None:
    _tick(monotonic())
    await _connect(client, **options)


discord.AutoShardedClient.connect = _connect_watched
