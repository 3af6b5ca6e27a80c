"""A sleep for background work, during which SimCord sees an idle bot and keeps virtual time."""

from contextlib import suppress

import discord


async def pause(client: discord.Client, seconds: float) -> None:
    """One at a time for each client. In `asyncio.sleep`, SimCord would sit out the real seconds."""
    with suppress(TimeoutError):
        await client.wait_for("pause_over", timeout=seconds)
    # discord.py forgets a listener that timed out only at its event.
    client.dispatch("pause_over")
