"""A seat at a sample's table on the loopback Discord, which times all that is done from it."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from time import monotonic
from typing import NamedTuple

from tools.bench.figures import Trial
from tools.bench.samples import DATABASE, Sample, store
from tools.bench.stalls import PROBE
from tools.loopback import BotProcess, FakeDiscord, Interaction, Message, User
from tools.loopback.client import Value

# After a reply the bot may still edit a card, and any stall from that belongs to the same action.
AFTERMATH_SECONDS = 0.04
PATIENCE = 120


class Timing(NamedTuple):
    action: str
    campaign: str
    start: float
    milliseconds: float
    end: float


class Seat:
    """Acts as the GM unless told otherwise. A refusal is an error, since it would time nothing."""

    def __init__(self, fake: FakeDiscord, sample: Sample) -> None:
        campaign, self.fake = sample.campaign, fake
        self.game = campaign.game
        self.guild = fake.add_guild(id=campaign.guild_id)
        self.channel = fake.add_channel(self.guild, id=campaign.channel_id)
        self.gm = fake.add_user(self.guild, id=sample.gm)
        self.players = [fake.add_user(self.guild, id=player) for player in sample.players]
        self.timings: list[Timing] = []

    async def slash(self, command: str, user: User | None = None, **options: Value) -> Message:
        return (await self.open(command, user, **options)).original

    async def open(self, command: str, user: User | None = None, **options: Value) -> Interaction:
        typed = (
            f"{key}: {value}" if isinstance(value, str) else key for key, value in options.items()
        )
        sent = self.fake.prepare.slash(user or self.gm, self.channel, command, **options)
        return await self.time(" ".join([f"/{command}", *typed]), sent)

    async def tap(self, message: Message, label: str, user: User | None = None) -> Interaction:
        return await self.time(label, self.fake.prepare.click(user or self.gm, message, label))

    async def time(self, action: str, sent: Interaction) -> Interaction:
        """Time it until its whole reply is there. `original` is then that reply."""
        self.fake.deliver(sent)
        if not await sent.acknowledged():
            raise AssertionError(f"{action} was not acknowledged")
        if sent.modal is None and sent.choices is None:
            reply = await sent.reply(PATIENCE)
        else:
            reply = None
        taken = 1000 * (monotonic() - sent.delivered_at)
        if reply and reply.content == "Done.":
            reply = (await self.fake.until(lambda: sent.followups))[0]
        if reply and _is_refusal(reply) and action != "Remove my data":
            raise AssertionError(f"{action} was refused: {reply.text}")
        sent.original = reply
        await asyncio.sleep(AFTERMATH_SECONDS)
        campaign = f"{self.game.table.ruleset}, {len(self.game.world.characters)}"
        self.timings.append(Timing(action, campaign, sent.delivered_at, taken, monotonic()))
        return sent


@asynccontextmanager
async def seated(
    trial: Trial, tables: Sequence[Sample]
) -> AsyncIterator[tuple[BotProcess, list[Seat]]]:
    """A fresh bot whose event loop is watched, and a seat at each of these tables."""
    await store(trial.directory / DATABASE, tables)
    async with FakeDiscord() as fake:
        seats = [Seat(fake, table) for table in tables]
        async with BotProcess(fake, trial.directory, prelude=PROBE) as bot:
            yield bot, seats


def offers(message: Message, label: str) -> bool:
    return any(control.get("label") == label for control in message.controls)


def _is_refusal(reply: Message) -> bool:
    return reply.private and not (reply.embeds or reply.attachments or reply.controls)
