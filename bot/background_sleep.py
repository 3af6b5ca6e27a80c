"""A sleep for background work that tests can skip.

SimCord would sit out an `asyncio.sleep` in real seconds. In `wait_for` it sees an idle bot.
"""

from contextlib import suppress

import discord


async def pause(client: discord.Client, seconds: float) -> None:
    """Use only one at a time for each client: the end of one pause ends any other too."""
    with suppress(TimeoutError):
        await client.wait_for("pause_over", timeout=seconds)
    # discord.py keeps a listener that has timed out until its event next happens.
    client.dispatch("pause_over")
