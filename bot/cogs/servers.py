"""Follows the bot joining and leaving servers.

Leaving a server starts a countdown to erasing its data, and joining it again cancels that.
"""

import asyncio

import discord
from discord.ext import commands

from bot.delivery import discord_io
from bot.delivery.membership import Membership
from bot.services.campaign import data_removal
from bot.services.core.campaigns import Campaigns


class ServersCog(commands.Cog):
    def __init__(
        self, client: discord.Client, membership: Membership, campaigns: Campaigns
    ) -> None:
        self._client, self._membership, self._campaigns = client, membership, campaigns
        self._catching_up = asyncio.Lock()

    @commands.Cog.listener()
    async def on_ready(self) -> None:
        await self._catch_up()

    @commands.Cog.listener()
    async def on_shard_connect(self, shard_id: int) -> None:
        self._membership.session_started(shard_id)

    @commands.Cog.listener()
    async def on_shard_ready(self, shard_id: int) -> None:
        self._membership.session_ready(shard_id)
        # At start-up, `on_ready` catches up for all shards at once.
        if self._client.is_ready():
            await self._catch_up()

    @commands.Cog.listener()
    async def on_shard_disconnect(self, shard_id: int) -> None:
        self._membership.shard_disconnected(shard_id)

    @commands.Cog.listener()
    async def on_shard_resumed(self, shard_id: int) -> None:
        self._membership.shard_resumed(shard_id)

    @commands.Cog.listener()
    async def on_guild_available(self, guild: discord.Guild) -> None:
        self._membership.server_announced(guild)

    @commands.Cog.listener()
    async def on_guild_join(self, guild: discord.Guild) -> None:
        self._membership.server_announced(guild)
        await data_removal.cancel_countdown(self._campaigns, guild.id)

    @commands.Cog.listener()
    async def on_guild_remove(self, guild: discord.Guild) -> None:
        await data_removal.start_countdown(self._campaigns, guild.id, discord_io.now())

    async def _catch_up(self) -> None:
        """Find the servers that removed or re-added the bot while it was disconnected."""
        async with self._catching_up:
            is_member = self._membership.is_member
            await data_removal.reconcile_servers(self._campaigns, is_member, discord_io.now())
