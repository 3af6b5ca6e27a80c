"""The floor for taps: a discord.py bot that answers each with a ready card, and stores nothing."""

import gc
import os

import discord
from discord.ext import commands

from bot.running import tune_interpreter


def main(_arguments: list[str]) -> None:
    bot = commands.AutoShardedBot(
        commands.when_mentioned,
        intents=discord.Intents(guilds=True),
        allowed_mentions=discord.AllowedMentions.none(),
        max_messages=None,
    )
    ready = {}

    @bot.event
    async def on_interaction(tap: discord.Interaction) -> None:
        if not ready:
            # The first card that is tapped, which is one of ours.
            view = discord.ui.View.from_message(tap.message, timeout=None)
            view.stop()
            ready.update(content=tap.message.content, embed=tap.message.embeds[0], view=view)
        await tap.response.edit_message(**ready)

    tune_interpreter()
    gc.freeze()
    bot.run(os.environ["DISCORD_TOKEN"], log_handler=None)
