"""A seat at a sample's table on the loopback Discord, which times all that is done from it."""

import asyncio
import gc
import json
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from time import monotonic
from typing import NamedTuple

from bot.cogs.double_taps import SECONDS_APART
from bot.delivery.command_results import OPTIONS_ARE_SECRET
from bot.views import buttons, custom_ids
from tools.bench import stalls
from tools.bench.figures import Trial
from tools.bench.samples import DATABASE, Sample, store
from tools.loopback import BotProcess, FakeDiscord, Interaction, Message, User
from tools.loopback.client import Value

# After a reply the bot may still edit a card, and any stall from that belongs to the same action.
AFTERMATH_SECONDS = 0.01
# How many seconds any reply may take before the row gives up.
PATIENCE = 120


class Timing(NamedTuple):
    action: str
    # The kind of button, menu or form, if it was one.
    kind: type[buttons.Button] | None
    campaign: str
    start: float
    milliseconds: float
    end: float


class Seat:
    """Acts as the GM unless told otherwise.

    A refusal is an error unless it is expected, because a refused command does none of its work.
    """

    def __init__(self, fake: FakeDiscord, sample: Sample) -> None:
        campaign, self.fake = sample.campaign, fake
        self.game = campaign.game
        self.guild = fake.add_guild(id=campaign.guild_id)
        self.channel = fake.add_channel(self.guild, id=campaign.channel_id)
        self.gm = fake.add_user(self.guild, id=sample.gm)
        self.players = [fake.add_user(self.guild, id=player) for player in sample.players]
        self.timings: list[Timing] = []
        self._tapped: dict[tuple[User, int, tuple[int, int]], float] = {}

    async def slash(self, command: str, user: User | None = None, **options: Value) -> Message:
        return (await self.open(command, user, **options)).original

    async def open(
        self, command: str, user: User | None = None, *, may_refuse: bool = False, **options: Value
    ) -> Interaction:
        typed = (
            f"{key}: {value[:20]}" if isinstance(value, str) else key
            for key, value in options.items()
        )
        sent = self.fake.prepare.slash(user or self.gm, self.channel, command, **options)
        return await self.time(" ".join([f"/{command}", *typed]), sent, may_refuse=may_refuse)

    async def tap(self, message: Message, label: str, user: User | None = None) -> Interaction:
        user = user or message.only_for or self.gm
        await self._avoid_a_double_tap(user, message, label)
        return await self.time(label, self.fake.prepare.click(user, message, label))

    async def panel(self, message: Message, player: User | None = None) -> Message:
        """Open a player's **More** panel or, with no player, the **GM** panel."""
        return (await self.tap(message, "More" if player else "GM", player)).original

    async def pick(self, message: Message, menu: str, choice: Value | None = None) -> Interaction:
        """Choose from the menu whose placeholder has these words: by default, its last entry."""
        (control,) = (each for each in message.controls if menu in each.get("placeholder", ""))
        choice = choice or control["options"][-1]["value"]
        await self._avoid_a_double_tap(message.only_for, message, menu)
        sent = self.fake.prepare.select(message.only_for, message, choice, placeholder=menu)
        return await self.time(f"the menu {menu}", sent)

    async def submit(self, name: str, form: Interaction, answers: dict) -> Interaction:
        return await self.time(f"the {name} form", self.fake.prepare.submit_modal(form, answers))

    async def complete(self, command: str, option: str, typed: str) -> None:
        sent = self.fake.prepare.autocomplete(self.gm, self.channel, command, option, typed)
        await self.time(f"autocomplete of /{command} {option}", sent)

    async def follow_up(self, sent: Interaction, label: str) -> Message:
        """Wait for the follow-up that has this button or menu. Others may come before it."""
        return (await self.fake.until(lambda: [m for m in sent.followups if offers(m, label)]))[0]

    def awaited(self, card: Message) -> list[User]:
        """The players whose rolls the card is waiting for."""
        waiting = card.content.partition("Waiting for")[2].partition("\n")[0]
        return [player for player in self.players if f"<@{player.id}>" in waiting]

    async def time(
        self, action: str, sent: Interaction, *, may_refuse: bool = False
    ) -> Interaction:
        """Send an interaction, and time it to its whole reply. That is put in its `original`."""
        earlier = len(self.channel.history)
        self.fake.deliver(sent)
        if not await sent.acknowledged():
            raise AssertionError(f"{action} was not acknowledged")
        has_reply = sent.modal is None and sent.choices is None
        reply = await sent.reply(PATIENCE) if has_reply else None
        # Each of these two stands in for a result that comes as a message of its own.
        if reply and reply.content == "Done.":
            reply, *_ = await self.fake.until(lambda: sent.followups)
        elif reply and reply.content == OPTIONS_ARE_SECRET:
            reply, *_ = await self.fake.until(lambda: self._posted_after(earlier))
        taken = 1000 * (monotonic() - sent.delivered_at)
        campaign = f"{self.game.table.ruleset}, {len(self.players)}"
        if reply and _is_refusal(reply) and not may_refuse:
            raise AssertionError(f"{action} was refused ({campaign}): {reply.text}")
        sent.original = reply
        await asyncio.sleep(AFTERMATH_SECONDS)
        button = custom_ids.read_button(json.loads(sent.event)["data"].get("custom_id", ""))
        kind = None if button is None else type(button)
        self.timings.append(Timing(action, kind, campaign, sent.delivered_at, taken, monotonic()))
        return sent

    def _posted_after(self, count: int) -> list[Message]:
        """The public messages that have come since the channel had this many."""
        return [message for message in self.channel.history[count:] if not message.private]

    async def _avoid_a_double_tap(self, user: User, message: Message, name: str) -> None:
        """The bot would ignore it. This wait is no part of any timing."""
        place = next(
            (row_number, number)
            for row_number, row in enumerate(message.rows)
            for number, control in enumerate(row["components"])
            if name in (control.get("label") or control.get("placeholder", ""))
        )
        if earlier := self._tapped.get((user, message.id, place)):
            await asyncio.sleep(earlier + 1.1 * SECONDS_APART - monotonic())
        self._tapped[user, message.id, place] = monotonic()


@asynccontextmanager
async def seated(
    trial: Trial, tables: Sequence[Sample], seat: type[Seat] = Seat
) -> AsyncIterator[tuple[BotProcess, list[Seat]]]:
    """A fresh bot whose event loop is watched, and a seat at each of these tables."""
    await store(trial.directory / DATABASE, tables)
    # The fake Discord runs in this process. Its pauses to collect garbage would count as the bot's.
    gc.disable()
    try:
        async with FakeDiscord() as fake:
            if trial.planted:
                # A late answer must show in the row's figures, and not end the row with an error.
                fake.ack_seconds = PATIENCE
            seats = [seat(fake, table) for table in tables]
            async with stalls.watched(fake, trial) as bot:
                yield bot, seats
    finally:
        gc.enable()


def offers(message: Message, label: str) -> bool:
    names = (each.get("label") or each.get("placeholder", "") for each in message.controls)
    return any(name.startswith(label) for name in names)


def _is_refusal(reply: Message) -> bool:
    is_bare = not (reply.embeds or reply.attachments or reply.controls)
    return reply.private and (is_bare or reply.content.startswith("An advance is open"))
