"""Puts the bot together. `create_bot()` returns it configured, and not yet connected."""

import asyncio
import logging
from functools import partial

import discord
from discord import app_commands
from discord.ext import commands

from bot.background_sleep import pause
from bot.cogs.buttons import ButtonsCog
from bot.cogs.campaign import CampaignCog
from bot.cogs.character import CharacterCog
from bot.cogs.history import HistoryCog
from bot.cogs.information import InformationCog
from bot.cogs.me import MeCog
from bot.cogs.responder import Interaction, Responder, apology
from bot.cogs.servers import ServersCog
from bot.cogs.sleep import SleepCog
from bot.cogs.time import TimeCog
from bot.command_sync import sync_if_changed
from bot.delivery import discord_io, time_limit
from bot.delivery.coordinator import Coordinator
from bot.delivery.courier import DiscordCourier
from bot.delivery.dispatcher import Dispatcher
from bot.delivery.pacing import PER_SECOND, Pacer
from bot.services.notifications import gm_notices
from bot.services.wiring import campaigns_in
from bot.settings import Settings
from bot.store.database import Database
from bot.store.queries import Shards

log = logging.getLogger(__name__)

PERMISSIONS = discord.Permissions(
    view_channel=True,
    send_messages=True,
    send_messages_in_threads=True,
    embed_links=True,
    attach_files=True,
)
COGS = CampaignCog, CharacterCog, TimeCog, SleepCog, InformationCog, HistoryCog, MeCog, ButtonsCog
# At shutdown, wait this long for replies that are being sent, and then again for the outbox.
GRACE_SECONDS = 4


class Longwatch(commands.AutoShardedBot):
    def __init__(self, settings: Settings) -> None:
        # The bot has no use for voice, so discord.py need not warn that its libraries are missing.
        discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False
        shards = (
            Shards(settings.shard_count or 1, settings.shard_ids) if settings.shard_ids else None
        )
        super().__init__(
            commands.when_mentioned,
            help_command=None,
            intents=discord.Intents(guilds=True),
            allowed_mentions=discord.AllowedMentions.none(),
            allowed_contexts=app_commands.AppCommandContext(guild=True),
            allowed_installs=app_commands.AppInstallationType(guild=True),
            max_messages=None,
            http_trace=time_limit.tracing(),
            shard_count=settings.shard_count or 1,
            shard_ids=settings.shard_ids,  # type: ignore[arg-type]
        )
        self.settings = settings
        self.database = Database(settings.database_url.get_secret_value(), partial(pause, self))
        self.campaigns = campaigns_in(self.database, shards)
        # Discord's rate limit is for the whole bot, so each process takes a share, by its shards.
        share = len(set(shards.ids)) / shards.total if shards else 1
        pacer = Pacer(PER_SECOND * share)
        self.courier = DiscordCourier(self, pacer)
        self.coordinator = Coordinator(self, self.campaigns, pacer, self.courier)
        self.dispatcher = Dispatcher(self, self.campaigns.queries, self.coordinator.deliver, pacer)
        self.campaigns.on_outbox_item = self.dispatcher.expect
        self.coordinator.on_leftovers = self.dispatcher.hurry
        self.responder = Responder(self.coordinator, settings.commands_per_minute, PERMISSIONS)
        self.tree.error(self._on_command_error)

    async def setup_hook(self) -> None:
        await self.database.open()
        await gm_notices.load_guilds(self.campaigns)
        await self.add_commands()
        servers = ServersCog(self, self.coordinator.membership, self.campaigns)
        await self.add_cog(servers, override=True)
        self.dispatcher.start()
        if self.shard_ids is None or 0 in self.shard_ids:
            try:
                await sync_if_changed(self.tree)
            except discord_io.SEND_ERRORS as error:
                log.error("Could not update the slash commands, so the old ones stay: %r", error)

    async def add_commands(self) -> None:
        for cog in COGS:
            await self.add_cog(cog(self.responder, self.settings), override=True)

    async def connect(self, *, reconnect: bool = True) -> None:
        # This starts here because SimCord, the tests' fake Discord, never calls `connect`. If it
        # started in `setup_hook`, a test that skips a day would run all of that day's clock checks.
        watch = asyncio.create_task(self.dispatcher.watch_clock())
        try:
            await super().connect(reconnect=reconnect)
        finally:
            watch.cancel()

    async def close(self) -> None:
        # Leave the gateway first, so that no command arrives that there is no time to answer.
        await asyncio.gather(*(shard.disconnect() for shard in self.shards.values()))
        await self.responder.drain(GRACE_SECONDS)
        await self.dispatcher.stop(GRACE_SECONDS)
        await super().close()
        await self.database.close()

    async def _on_command_error(
        self, interaction: Interaction, error: app_commands.AppCommandError
    ) -> None:
        """Apologise for an error raised before the responder runs, as by an outdated command."""
        await self.responder.say(interaction, apology(error))


def create_bot(settings: Settings | None = None) -> Longwatch:
    return Longwatch(settings or Settings())
