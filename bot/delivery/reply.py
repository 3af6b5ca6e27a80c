"""One interaction's reply: acknowledged in time, and as private as it should be."""

import asyncio
import logging
from dataclasses import replace
from typing import Any

import discord

from bot.delivery import wire
from bot.views.message import Message

log = logging.getLogger(__name__)

# Discord allows three seconds, and the network needs some of them.
DEFER_AFTER = 1.5
NO_FILES = "I couldn't attach the file. A server admin can allow me to Attach Files here."


class Reply:
    """Starts the count on creation, and defers by itself if `send` doesn't come in time."""

    def __init__(self, interaction: discord.Interaction[Any]) -> None:
        self._interaction = interaction
        self._deferral: asyncio.Task[None] | None = None
        self._timer = asyncio.get_running_loop().call_later(DEFER_AFTER, self._start_deferring)
        # A tap is deferred silently. A command shows "thinking", which must be cleared.
        self._thinking = False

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
        except wire.SEND_ERRORS as error:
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
            if error.code == wire.ALREADY_ACKNOWLEDGED:
                # An earlier try arrived, and only its answer was lost.
                return (await self._interaction.original_response()).id
            if not (message.files and error.status in (403, 413)):
                raise
        return await self._send(replace(message, content=NO_FILES, files=()))

    async def _send(self, message: Message) -> int | None:
        interaction, response = self._interaction, self._interaction.response
        if message.replaces and interaction.message:
            if response.is_done():
                await interaction.edit_original_response(**wire.to_edit(message))
            else:
                await response.edit_message(**wire.to_edit(message))
            return interaction.message.id
        arguments = wire.to_send(message)
        if not response.is_done():
            return (await response.send_message(**arguments, ephemeral=message.private)).message_id
        # The first follow-up would fill the private "thinking" message, and could ping nobody.
        if self._thinking and not message.private:
            await interaction.edit_original_response(content="Done.")
        sent = await interaction.followup.send(**arguments, ephemeral=message.private, wait=True)
        self._thinking = False
        return int(sent.id)

    def _start_deferring(self) -> None:
        self._deferral = asyncio.create_task(self._defer())

    async def _defer(self) -> None:
        # Nobody knows yet whether the answer is secret, so the deferral is private.
        self._thinking = self._interaction.message is None
        try:
            await self._interaction.response.defer(ephemeral=True, thinking=self._thinking)
        except wire.SEND_ERRORS as error:
            log.warning(
                "Interaction %s was not deferred: %s", self._interaction.id, type(error).__name__
            )
