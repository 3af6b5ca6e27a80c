"""A sleep for background work that tests can skip.

SimCord, the tests' fake Discord, would wait out an `asyncio.sleep` in real time. It counts a bot
that is in the client's `wait_for` as idle, and can then move its own clock.
"""

from contextlib import suppress

import discord


async def pause(client: discord.Client, seconds: float) -> None:
    """Sleep for `seconds`.

    Use one pause at a time for a client, since the first to end ends all.
    """
    with suppress(TimeoutError):
        await client.wait_for("pause_over", timeout=seconds)
    # discord.py keeps a timed-out listener until its event fires, so fire it to avoid a leak.
    client.dispatch("pause_over")
