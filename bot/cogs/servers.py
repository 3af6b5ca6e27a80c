"""Starts and cancels the countdown to erasing a server's data, as the bot leaves and joins."""

import discord
from discord.ext import commands

from bot.delivery import discord_io
from bot.services.campaign import data_removal
from bot.services.core.campaigns import Campaigns


class ServersCog(commands.Cog):
    def __init__(self, client: discord.Client, campaigns: Campaigns) -> None:
        self._client, self._campaigns = client, campaigns

    @commands.Cog.listener()
    async def on_ready(self) -> None:
        def is_member(guild_id: int) -> bool:
            return self._client.get_guild(guild_id) is not None

        await data_removal.reconcile_servers(self._campaigns, is_member, discord_io.now())

    @commands.Cog.listener()
    async def on_guild_join(self, guild: discord.Guild) -> None:
        await data_removal.joined_server(self._campaigns, guild.id)

    @commands.Cog.listener()
    async def on_guild_remove(self, guild: discord.Guild) -> None:
        await data_removal.left_server(self._campaigns, guild.id, discord_io.now())
