"""Starts and cancels the countdown to erasing a server's data, as the bot leaves and joins."""

import discord
from discord.ext import commands

from bot.delivery import wire
from bot.services import privacy
from bot.services.campaigns import Campaigns


class ServersCog(commands.Cog):
    def __init__(self, client: discord.Client, campaigns: Campaigns) -> None:
        self._client, self._campaigns = client, campaigns

    @commands.Cog.listener()
    async def on_ready(self) -> None:
        def is_member(guild_id: int) -> bool:
            return self._client.get_guild(guild_id) is not None

        await privacy.reconcile_servers(self._campaigns, is_member, wire.now())

    @commands.Cog.listener()
    async def on_guild_join(self, guild: discord.Guild) -> None:
        await privacy.joined_server(self._campaigns, guild.id)

    @commands.Cog.listener()
    async def on_guild_remove(self, guild: discord.Guild) -> None:
        await privacy.left_server(self._campaigns, guild.id, wire.now())
