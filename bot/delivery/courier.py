"""Posts and edits the outbox's messages, within Discord's rate limit and with a time limit."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import NamedTuple, Protocol

import discord

from bot.delivery import discord_io
from bot.delivery.pacing import Pacer
from bot.delivery.time_limit import time_limit
from bot.views.message import Message


class Posted(NamedTuple):
    channel_id: int
    message_id: int
    # False if Discord returned the message that an earlier try had posted, and its text is
    # outdated.
    is_current: bool


class Courier(Protocol):
    """Carries the outbox's messages to Discord or, in `longwatch check`, to a list.

    Each method may raise one of `discord_io.SEND_ERRORS`, or `HeldBack` after a long rate limit.
    """

    async def post(
        self, campaign_id: int, channel_id: int, message: Message, identity: object
    ) -> Posted:
        """Post a message. A retry with the same `identity` returns the first try's message."""

    async def edit(
        self, campaign_id: int, channel_id: int, message_id: int, message: Message
    ) -> bool:
        """Replace what a message shows. Return False if it is deleted or can't be edited."""

    async def direct_channel(self, campaign_id: int, user_id: int) -> int:
        """Give the id of the channel for direct messages to a user."""

    async def newest_message_id(self, campaign_id: int, channel_id: int) -> int | None:
        """Give the id of the channel's last message, whoever wrote it. None if that is unknown."""


class DiscordCourier:
    """The `Courier` that really sends to Discord. To edit in an archived thread, it reopens it."""

    def __init__(self, client: discord.Client, pacer: Pacer) -> None:
        self._client, self._pacer = client, pacer
        # When Discord last accepted a request, for the health check.
        self.last_success = discord_io.now()

    async def post(
        self, campaign_id: int, channel_id: int, message: Message, identity: object
    ) -> Posted:
        async with self._request(campaign_id):
            sent = await discord_io.post(self._client, channel_id, message, identity)
        return Posted(channel_id, sent.id, discord_io.has_same_text(sent, message))

    async def edit(
        self, campaign_id: int, channel_id: int, message_id: int, message: Message
    ) -> bool:
        try:
            return await self._edit_once(campaign_id, channel_id, message_id, message)
        except discord.HTTPException as error:
            if error.code != discord_io.THREAD_ARCHIVED:
                raise
            async with self._request(campaign_id):
                thread = await self._client.fetch_channel(channel_id)
            # A thread that went idle may be reopened. One that a moderator locked must stay shut.
            if not isinstance(thread, discord.Thread) or thread.locked:
                raise
        if not await self._reopen(campaign_id, thread):
            return False
        return await self._edit_once(campaign_id, channel_id, message_id, message)

    async def direct_channel(self, campaign_id: int, user_id: int) -> int:
        async with self._request(campaign_id):
            return (await self._client.create_dm(discord.Object(user_id))).id

    async def newest_message_id(self, campaign_id: int, channel_id: int) -> int | None:
        # The bot gets no events for users' messages, so the cached channel's last message is stale.
        try:
            async with self._request(campaign_id):
                channel = await self._client.fetch_channel(channel_id)
        except (discord.Forbidden, discord.NotFound):
            return None
        return getattr(channel, "last_message_id", None)

    async def _edit_once(
        self, campaign_id: int, channel_id: int, message_id: int, message: Message
    ) -> bool:
        async with self._request(campaign_id):
            return await discord_io.edit(self._client, channel_id, message_id, message)

    async def _reopen(self, campaign_id: int, thread: discord.Thread) -> bool:
        """Unarchive a thread.

        Return False if the bot may not, though posting there may still work.
        """
        try:
            async with self._request(campaign_id):
                await thread.edit(archived=False)
        except discord.Forbidden:
            return False
        return True

    @asynccontextmanager
    async def _request(self, campaign_id: int) -> AsyncIterator[None]:
        async with self._pacer.request(campaign_id), time_limit(drop_if_held=True):
            yield
        self.last_success = discord_io.now()
