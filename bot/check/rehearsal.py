"""Plays a throw-away campaign, and collects every message that the bot would have sent.

`longwatch check` then posts those messages, to see whether Discord accepts each.
"""

from collections.abc import Callable, Iterator
from itertools import count
from typing import NamedTuple, TypeVar

import discord

from bot.delivery import discord_io
from bot.delivery.coordinator import Coordinator
from bot.delivery.courier import Posted
from bot.services.core.caller import Caller
from bot.services.core.campaigns import Campaigns, Done
from bot.services.core.stored.outbox_items import Timer
from bot.services.core.use_case import Request
from bot.services.notifications import outbox
from bot.views import custom_ids, reply_endings
from bot.views.message import Message

T = TypeVar("T")


class Sample(NamedTuple):
    name: str
    message: Message


class _CollectingCourier:
    """A `Courier` that keeps the outbox's messages instead of sending them."""

    def __init__(self) -> None:
        self.kept: list[Message] = []
        self._ids = count(1)

    async def post(
        self, campaign_id: int, channel_id: int, message: Message, identity: object
    ) -> Posted:
        self.kept.append(message)
        return Posted(channel_id, next(self._ids), is_current=True)

    async def edit(
        self, campaign_id: int, channel_id: int, message_id: int, message: Message
    ) -> bool:
        self.kept.append(message)
        return True

    async def direct_channel(self, campaign_id: int, user_id: int) -> int:
        return next(self._ids)

    async def newest_message_id(self, campaign_id: int, channel_id: int) -> int | None:
        return None


class Rehearsal:
    """Runs commands through the real use cases, views and senders, and collects the messages.

    The bot's own user is the GM and the only player, so no message mentions a person.
    """

    def __init__(
        self, client: discord.Client, campaigns: Campaigns, guild_id: int, channel_id: int
    ) -> None:
        assert client.user is not None
        self.samples: list[Sample] = []
        self._campaigns, self._courier = campaigns, _CollectingCourier()
        self._coordinator = Coordinator(client, campaigns, courier=self._courier)
        self._user_id, self._guild_id, self._channel_id = client.user.id, guild_id, channel_id

    async def prepare(self, request: Request[object]) -> None:
        """Carry out a command that only sets the scene, and collect none of its messages."""
        await request(self._campaigns, self._caller())
        await self._send_outbox()

    async def command(self, name: str, request: Request[T], view: Callable[[T], Message]) -> None:
        """Carry out a command or a tap. Keep its reply, and all that the outbox then sends."""
        result = await request(self._campaigns, self._caller())
        reply = view(result)
        if isinstance(result, Done):
            custom_ids.stamp_controls(reply, result.campaign.stamp)
            reply = reply_endings.add_ending(reply, result, may_ping=True).message
        self.keep(name, *_all_messages_in(reply), *await self._send_outbox())

    async def timer(self, name: str, kind: type[Timer]) -> None:
        """Let the campaign's timers of this kind go off now, and keep what they send."""
        self.keep(name, *await self._send_outbox(timer_kind=kind))

    def keep(self, name: str, *messages: Message) -> None:
        """Add these messages to the samples, except any that looks the same as an earlier one."""
        known = [_visible_content(sample.message) for sample in self.samples]
        new = []
        for message in messages:
            if message.finish:
                message.finish(message)
            if _visible_content(message) not in known:
                known.append(_visible_content(message))
                new.append(message)
        for number, message in enumerate(new, 1):
            place = f" ({number} of {len(new)})" if len(new) > 1 else ""
            self.samples.append(Sample(name + place, message))

    def _caller(self) -> Caller:
        return Caller(self._user_id, discord_io.now(), self._guild_id, self._channel_id)

    async def _send_outbox(self, timer_kind: type[Timer] | None = None) -> list[Message]:
        """Deliver the outbox's messages and any timers of this kind, and return what was sent."""
        campaign = await self._campaigns.find(self._caller())
        assert campaign is not None
        self._courier.kept = []
        while due := await self._due(campaign.id, timer_kind):
            await self._coordinator.deliver(campaign.id, due)
            timer_kind = None
        return self._courier.kept

    async def _due(self, campaign_id: int, timer_kind: type[Timer] | None) -> list[outbox.Due]:
        stored = map(outbox.read_due, await self._campaigns.queries.outbox_of(campaign_id))
        return [
            due for due in stored if not isinstance(due.item, Timer) or type(due.item) is timer_kind
        ]


def _all_messages_in(reply: Message | None) -> Iterator[Message]:
    """Yield a reply's redrawn panel, the reply itself, and the messages that follow it."""
    while reply:
        if reply.panel:
            yield reply.panel
        yield reply
        reply = reply.then


def _visible_content(message: Message) -> object:
    controls = [repr(control) for row in message.rows for control in row]
    return message.content, message.embed and message.embed.to_dict(), controls, list(message.files)
