"""One interaction's reply: acknowledged in time, and as private as it should be."""

import asyncio
import logging
from collections.abc import Awaitable
from dataclasses import replace
from typing import Any

import discord

from bot.delivery import discord_io
from bot.views.message import Message

log = logging.getLogger(__name__)

# Discord allows three seconds, and the network needs some of them.
DEFER_AFTER = 1.5
# A reply that hangs holds back its campaign's reminders, so it is given up on early.
ANSWER_SECONDS = 10
NO_FILES = "I couldn't attach the file. A server admin can allow me to Attach Files here."


class Reply:
    """Starts the count on creation, and defers by itself if `send` doesn't come in time."""

    def __init__(self, interaction: discord.Interaction[Any]) -> None:
        self._interaction = interaction
        self._deferral: asyncio.Task[None] | None = None
        self._timer = asyncio.get_running_loop().call_later(DEFER_AFTER, self._start_deferring)
        # A tap is deferred silently. A command shows "thinking", which must be cleared.
        self._thinking = False
        # discord.py knows this only if Discord's answer came back.
        self._acknowledged = False

    def abandon(self) -> None:
        self._timer.cancel()

    async def send(self, message: Message | discord.ui.Modal) -> int | None:
        """Show it, and return the message's id, or None if Discord wouldn't take it."""
        self._timer.cancel()
        if self._deferral:
            await self._deferral
        if isinstance(message, discord.ui.Modal):
            message.stop()
            if self._deferral:
                message = Message(
                    "I was too slow to open the form. Please try again.", private=True
                )
        try:
            if isinstance(message, discord.ui.Modal):
                await self._interaction.response.send_modal(message)
                return None
            return await self._send_whole(message)
        except discord_io.SEND_ERRORS as error:
            log.warning(
                "Interaction %s got no reply: %s", self._interaction.id, type(error).__name__
            )
            return None

    async def follow_up(self, message: Message | None) -> bool:
        """Send further messages, and say whether all of them went."""
        while message:
            if await self.send(message) is None:
                return False
            message = message.then
        return True

    async def _send_whole(self, message: Message) -> int | None:
        try:
            return await self._send(message)
        except discord.HTTPException as error:
            if not (message.files and error.status in (403, 413)):
                raise
        return await self._send(replace(message, content=NO_FILES, files=()))

    async def _send(self, message: Message) -> int | None:
        interaction, response = self._interaction, self._interaction.response
        patience = discord_io.SEND_SECONDS if message.files else ANSWER_SECONDS
        tapped = interaction.message if message.replaces else None
        arguments = discord_io.to_edit(message) if tapped else discord_io.to_send(message)
        if not self._acknowledged:
            if tapped:
                await self._acknowledge(response.edit_message(**arguments), patience)
                return tapped.id
            answer = response.send_message(**arguments, ephemeral=message.private)
            return await self._acknowledge(answer, patience)
        async with asyncio.timeout(patience):
            if tapped:
                await interaction.edit_original_response(**arguments)
                return tapped.id
            # The first follow-up would fill the private "thinking" message, and could ping nobody.
            if self._thinking and not message.private:
                await interaction.edit_original_response(content="Done.")
            sent = await interaction.followup.send(
                **arguments, ephemeral=message.private, wait=True
            )
        self._thinking = False
        return int(sent.id)

    async def _acknowledge(
        self, answer: Awaitable[discord.InteractionCallbackResponse[Any] | None], patience: float
    ) -> int | None:
        try:
            async with asyncio.timeout(patience):
                callback = await answer
            message_id = callback.message_id if callback else None
        except discord_io.SEND_ERRORS as error:
            if (
                discord_io.is_lasting(error)
                and getattr(error, "code", 0) != discord_io.ALREADY_ACKNOWLEDGED
            ):
                raise
            # A reply has no nonce, so ask whether it arrived and only Discord's answer was lost.
            async with asyncio.timeout(ANSWER_SECONDS):
                message_id = (await self._interaction.original_response()).id
        self._acknowledged = True
        return message_id

    def _start_deferring(self) -> None:
        self._deferral = asyncio.create_task(self._defer())

    async def _defer(self) -> None:
        # Nobody knows yet whether the answer is secret, so the deferral is private.
        self._thinking = self._interaction.message is None
        # Even if it seems to fail: either it arrived, or the time for a first answer is over.
        self._acknowledged = True
        try:
            async with asyncio.timeout(ANSWER_SECONDS):
                await self._interaction.response.defer(ephemeral=True, thinking=self._thinking)
        except discord_io.SEND_ERRORS as error:
            log.warning(
                "Interaction %s was not deferred: %s", self._interaction.id, type(error).__name__
            )
