"""Taps of Roll mine on a real process, alone and a thousand in a second, beside the floor bot."""

import asyncio
import gc
from collections.abc import Sequence
from statistics import median
from time import monotonic

from bot.delivery import discord_io
from bot.services.notifications import placed_messages
from bot.views.advance.card import draw_card
from tools.bench import samples, stalls
from tools.bench.figures import IN_TIME, Figure, Trial, at_most, cpu_seconds
from tools.loopback import BotProcess, FakeDiscord, Interaction, Message

FLOOR = "tools.bench.baselines.floor_bot:main"
TAPS = 1000
SECONDS = 1
ROUNDS = 3
LONE_TAPS = 100
LONE_PAUSE = 0.005
# This is a tenth easier than what the bot reaches. docs/performance.md has the profile.
CPU = at_most(5.4)


class Side:
    """One bot on a fake of its own, and the tables whose players tap there."""

    bot: BotProcess

    def __init__(self, fake: FakeDiscord, tables: Sequence[samples.Sample]) -> None:
        self._fake = fake
        self.cards = [_post_card(fake, table) for table in tables]
        self._players = [
            [fake.add_user(posted.channel.guild, id=player) for player in world.awaited]
            for posted, world in zip(
                self.cards, (t.campaign.game.world for t in tables), strict=True
            )
        ]
        self.lone_ms, self.cpu_ms, self.slowest_ms = [], [], []

    async def tap_alone(self, table: int) -> Interaction:
        self._fake.deliver(tap := self._next_tap(table))
        await _redrawn(tap)
        await asyncio.sleep(LONE_PAUSE)
        return tap

    async def rush(self) -> None:
        taps = [self._next_tap(table) for table in range(TAPS)]
        started, cpu = monotonic(), cpu_seconds(self.bot.pid)
        for number, tap in enumerate(taps):
            # A tap is timed from when it should have been sent, even if this process is late.
            tap.delivered_at = started + SECONDS * number / TAPS
            if (early := tap.delivered_at - monotonic()) > 0:
                await asyncio.sleep(early)
            self._fake.deliver(tap)
        for tap in taps:
            await _redrawn(tap)
        # One more tap makes the bot store its postponed writes, so that their cost is counted.
        await self.tap_alone(TAPS)
        self.cpu_ms.append(1000 * (cpu_seconds(self.bot.pid) - cpu) / (TAPS + 1))
        self.slowest_ms.append(1000 * max(tap.ack_latency for tap in taps))

    def _next_tap(self, table: int) -> Interaction:
        return self._fake.prepare.click(self._players[table].pop(0), self.cards[table], "Roll mine")


async def measure(trial: Trial) -> list[Figure]:
    """The sides take turns, so that a slow spell on the machine affects both."""
    tables = samples.awaiting_rolls(trial.chance, TAPS + 1 + LONE_TAPS, players=ROUNDS)
    async with FakeDiscord() as our_fake, FakeDiscord() as floor_fake:
        if trial.planted:
            our_fake.ack_seconds = 60
        ours, floor = sides = Side(our_fake, tables), Side(floor_fake, tables)
        for table, posted in zip(tables, ours.cards, strict=True):
            campaign = table.campaign
            where = campaign.game.world.card.id, campaign.channel_id, posted.id
            table.writes += placed_messages.remember_card(campaign.id, *where)
        await samples.store(trial.directory / samples.DATABASE, tables)
        gc.disable()
        async with (
            stalls.watched(our_fake, trial) as ours.bot,
            stalls.watched(floor_fake, trial._replace(planted=""), entry=FLOOR) as floor.bot,
        ):
            started = monotonic()
            for _ in range(ROUNDS):
                for side in sides:
                    for table in range(TAPS + 1, len(tables)):
                        side.lone_ms.append(1000 * (await side.tap_alone(table)).ack_latency)
                    await side.rush()
    our_cpu, floor_cpu = (median(side.cpu_ms) for side in sides)
    our_lone, floor_lone = (median(side.lone_ms) for side in sides)
    return [
        Figure("CPU for a tap among 1,000, against the floor", our_cpu, "ms", CPU, floor_cpu),
        Figure("a lone tap to its answer, against the floor", our_lone, "ms", baseline=floor_lone),
        Figure("slowest of 1,000 taps in a second", max(ours.slowest_ms), "ms", IN_TIME),
        stalls.figure("among those taps", ours.bot, started, monotonic()),
    ]


async def _redrawn(tap: Interaction) -> None:
    if await tap.reply(within=30) is not tap.source:
        raise AssertionError(f"A tap did not redraw its card: {tap.reply_text}")


def _post_card(fake: FakeDiscord, table: samples.Sample) -> Message:
    """Put the table on the fake Discord, with its card as the bot draws it."""
    campaign = table.campaign
    guild = fake.add_guild(id=campaign.guild_id)
    posted = Message(fake.add_channel(guild, id=campaign.channel_id))
    drawn = discord_io.to_edit(draw_card(campaign))
    body = {"embeds": [drawn["embed"].to_dict()], "components": drawn["view"].to_components()}
    posted.post(body | {"content": drawn["content"]}, [])
    return posted
