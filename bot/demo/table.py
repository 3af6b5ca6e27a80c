"""A simulated server with a GM, players and a sample campaign, set up by the real commands."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import discord
import simcord
from pydantic import SecretStr

from bot.app import create_bot
from bot.cogs.double_taps import SECONDS_APART
from bot.demo import embeds
from bot.demo.samples import Sample
from bot.settings import Settings

# How long SimCord waits for the bot. Its default of five seconds is too short for the first chart,
# or for years of downtime.
SETTLE_SECONDS = 120
TOPIC = "Tap GM, then +8h. Then view as a player, and tap Roll mine."


class Table:
    def __init__(self, env: simcord.Env, sample: Sample) -> None:
        self.env, self.sample = env, sample
        guild = env.create_guild("Longwatch demo")
        self.channel = guild.create_text_channel(sample.ruleset, topic=TOPIC)
        names = ["GM", *(f"{member.name}’s player" for member in sample.party)]
        self.people = [guild.add_member(env.create_user(name)) for name in names]
        self.gm, *self.players = self.people

    async def command(
        self, user: simcord.MemberActor, command: str, /, **options: Any
    ) -> simcord.ResponseMessage:
        reply = (await user.slash(self.channel, command, **options)).response
        assert reply is not None
        return reply

    async def tap(
        self, user: simcord.MemberActor, message: simcord.ResponseMessage, name: str
    ) -> simcord.ResponseMessage:
        """Tap the button of this name, and return the message that answers."""
        # The bot ignores a second tap within a second, and simulated time passes only when told to.
        await self.env.advance_time(SECONDS_APART)
        result = await user.click(message, label=offered(message, name))
        return result.followups[0] if result.followups else result.response or message

    def awaited(self, card: simcord.ResponseMessage) -> list[simcord.MemberActor]:
        """Return the players whom the card is waiting for."""
        line = card.content.partition("\n")[0] if offered(card, "Roll mine") else ""
        return [player for player in self.players if f"<@{player.id}>" in line]

    async def set_up(self) -> None:
        sample = self.sample
        await self.command(
            self.gm, "campaign create", name=sample.campaign, ruleset=sample.ruleset, start="20:00"
        )
        for player, member in zip(self.players, sample.party, strict=True):
            await self.command(player, "character add", **member._asdict())
        await self.command(self.gm, "character add", **sample.npc._asdict(), npc=True)


def labels(message: discord.Message) -> list[str]:
    rows = (row for row in message.components if isinstance(row, discord.ActionRow))
    return [b.label or "" for row in rows for b in row.children if isinstance(b, discord.Button)]


def offered(message: simcord.ResponseMessage, name: str) -> str | None:
    """Return the full label of the button with this name, such as `Stop there: …`, or None."""
    return next((label for label in labels(message.message) if label.split(":")[0] == name), None)


@asynccontextmanager
async def simulation() -> AsyncIterator[simcord.Env]:
    """Run the bot in SimCord, on a temporary database that is deleted afterwards."""
    embeds.draw_as_discord_does()
    with TemporaryDirectory(prefix="longwatch-demo-") as folder:
        # Unlike Settings(), this reads neither .env nor the environment.
        settings = Settings.model_construct(
            database_url=SecretStr(f"sqlite:///{Path(folder, 'longwatch.db')}")
        )
        bot = create_bot(settings)
        try:
            async with simcord.run(bot, settle_timeout=SETTLE_SECONDS) as env:
                assert bot.user is not None
                await bot.user.edit(username="Longwatch")
                yield env
        finally:
            await bot.database.close()
