"""Points discord.py at the fake Discord, and then runs the unchanged bot.

A fresh process runs this file as a script, so that its memory holds the bot and not the fake.
"""

import asyncio
import json
import signal
import sys
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import discord
import yarl
from discord.gateway import DiscordWebSocket
from discord.http import Route

# discord.py waits this long for one more server before it is ready; its default is 2 s.
GUILD_READY_SECONDS = 0.05


def launch(plan: dict[str, Any]) -> None:
    # discord.py's `Route.BASE` is also used for replies to interactions.
    Route.BASE = plan["api_url"]
    DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(plan["gateway_url"])
    # A shell starts a background job with Ctrl+C ignored, and the bot would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    watchers: list[asyncio.Task[None]] = []

    async def report_ready(client: discord.Client) -> None:
        await client.wait_until_ready()
        Path(plan["ready_file"]).touch()  # noqa: ASYNC240 (a thread would cost memory)

    async def identify_at_once(
        client: discord.Client, shard_id: int | None, *, initial: bool = False
    ) -> None:
        client._connection.guild_ready_timeout = GUILD_READY_SECONDS
        if not watchers:
            watchers.append(asyncio.create_task(report_ready(client)))

    discord.Client.before_identify_hook = identify_at_once
    if plan["prelude"]:
        sys.path.append(str(Path.cwd()))
        import_module(plan["prelude"])
    sys.exit(resolve_name(plan["entry"])(plan["args"]))


if __name__ == "__main__":
    launch(json.loads(sys.argv[1]))
