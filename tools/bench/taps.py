"""A thousand tables tap Roll mine within one second, on a real process."""

import asyncio
from math import inf
from time import monotonic

from bot.delivery import discord_io
from bot.services.notifications import outbox
from bot.views.advance.card import card
from tools.bench import samples, stalls
from tools.bench.figures import Figure, Trial
from tools.loopback import BotProcess, FakeDiscord, Interaction, Message
from tools.loopback.interactions import ACK_SECONDS

TAPS = 1000
SECONDS = 1


async def measure(trial: Trial) -> list[Figure]:
    tables = samples.awaiting_rolls(trial.chance, TAPS)
    async with FakeDiscord() as fake:
        taps = [_prepare_tap(fake, table) for table in tables]
        await samples.store(trial.directory / samples.DATABASE, tables)
        async with BotProcess(fake, trial.directory, prelude=stalls.PROBE) as bot:
            started = monotonic()
            for number, tap in enumerate(taps):
                # Counted from its place in the second, even if this process sends it late.
                tap.delivered_at = started + SECONDS * number / TAPS
                if (early := tap.delivered_at - monotonic()) > 0:
                    await asyncio.sleep(early)
                fake.deliver(tap)
            for tap in taps:
                if await tap.acknowledged() and await tap.reply(within=30) is not tap.source:
                    raise AssertionError(f"A tap did not redraw its card: {tap.reply_text}")
            stall = stalls.longest(stalls.read(bot.log), started, monotonic())
    slowest = max(tap.ack_latency if tap.response else inf for tap in taps)
    return [
        Figure("slowest of 1,000 taps in a second", 1000 * slowest, 1000 * ACK_SECONDS, "ms"),
        Figure("longest stall among those taps", stall, stalls.LONGEST_MS, "ms"),
    ]


def _prepare_tap(fake: FakeDiscord, table: samples.Sample) -> Interaction:
    """Put the table on the fake Discord, with its card as the bot draws it."""
    campaign = table.campaign
    guild = fake.add_guild(id=campaign.guild_id)
    posted = Message(fake.add_channel(guild, id=campaign.channel_id))
    drawn = discord_io.to_edit(card(campaign))
    body = {"embeds": [drawn["embed"].to_dict()], "components": drawn["view"].to_components()}
    posted.post(body | {"content": drawn["content"]}, [])
    table.writes += outbox.placed(
        campaign.id, campaign.game.world.card.id, campaign.channel_id, posted.id
    )
    player = fake.add_user(guild, id=campaign.game.world.awaited[0])
    return fake.prepare.click(player, posted, "Roll mine")
