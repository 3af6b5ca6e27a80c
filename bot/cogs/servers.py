"""Starts and cancels the countdown to erasing a server's data, as the bot leaves and joins."""

import discord
from discord.ext import commands

from bot.delivery import discord_io
from bot.delivery.access import Access
from bot.services.campaign import data_removal
from bot.services.core.campaigns import Campaigns


class ServersCog(commands.Cog):
    def __init__(self, access: Access, campaigns: Campaigns) -> None:
        self._access, self._campaigns = access, campaigns

    @commands.Cog.listener()
    async def on_ready(self) -> None:
        is_member = self._access.is_member
        await data_removal.reconcile_servers(self._campaigns, is_member, discord_io.now())

    @commands.Cog.listener()
    async def on_shard_disconnect(self, shard_id: int) -> None:
        self._access.offline_shards.add(shard_id)

    @commands.Cog.listener("on_shard_connect")
    @commands.Cog.listener("on_shard_resumed")
    async def on_shard_back(self, shard_id: int) -> None:
        self._access.offline_shards.discard(shard_id)

    @commands.Cog.listener()
    async def on_guild_join(self, guild: discord.Guild) -> None:
        await data_removal.joined_server(self._campaigns, guild.id)

    @commands.Cog.listener()
    async def on_guild_remove(self, guild: discord.Guild) -> None:
        await data_removal.left_server(self._campaigns, guild.id, discord_io.now())
