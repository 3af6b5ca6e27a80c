"""One interaction's reply: acknowledged in time, and as private as it should be."""

import asyncio
from collections.abc import Awaitable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Literal

import discord

from bot.delivery import discord_io
from bot.views.message import Message

# Both count from the user's act. After the second, there is time for a deferral and no more.
ACK_SECONDS = 3
LATE_AFTER = 2
# From its arrival, in case the host's clock hides how late it is.
DEFER_AFTER = 1.5
# Even a late interaction gets this long, since a form can't follow a deferral.
FORM_SECONDS = 0.25
# A reply that hangs holds back its campaign's reminders, so it is given up on early.
ANSWER_SECONDS = 10
# A slow uplink, in bytes a second. A reply with more than two seconds' worth defers first.
SLOW_UPLINK = 32_000
NO_FILES = "I couldn't attach the file. A server admin can allow me to Attach Files here."
NO_FORM = "I was too slow to open the form. Please try again."
MALFORMED = "Something went wrong in showing my answer. Whoever hosts the bot has it in the log."


class Expired(Exception):
    """The user has been told that the bot didn't respond, and may well do it again."""


@dataclass(slots=True)
class ClockSkew:
    """How far this host's clock is ahead of Discord's, as far as interactions have shown."""

    seconds: float = 0

    def lateness(self, age: float) -> float:
        # Nothing arrives before it was sent.
        self.seconds = min(self.seconds, age)
        return age - self.seconds

    def was_in_time(self, age: float) -> None:
        # Below Discord's limit it may really have been late, so allow for as little as will do.
        too_old = age - self.seconds > ACK_SECONDS
        self.seconds = age if too_old else max(self.seconds, age - LATE_AFTER)


class Reply:
    """Starts the count on creation, and defers by itself if `send` doesn't come in time."""

    def __init__(self, interaction: discord.Interaction[Any], skew: ClockSkew) -> None:
        self._interaction, self._skew = interaction, skew
        # `interaction.response` would tie the two in a cycle, which only a full collection frees.
        self._response = discord.InteractionResponse(interaction)
        self._age = discord_io.now() - interaction.created_at.timestamp()
        time_left = LATE_AFTER - skew.lateness(self._age)
        self._is_late = time_left < 0
        self._timer = asyncio.get_running_loop().call_later(
            min(max(time_left, FORM_SECONDS), DEFER_AFTER), self._start_deferring
        )
        self._deferral: asyncio.Task[bool] | None = None
        # The "thinking" message of a deferred command, which must be filled or cleared.
        self._thinking: Literal["private", "public"] | None = None
        # discord.py knows this only if Discord's answer came back.
        self._acknowledged = False
        self._expired = False

    def abandon(self) -> None:
        self._timer.cancel()

    async def require_acknowledged_if_late(self) -> None:
        """Before a change is stored. Only Discord can say whether the time has run out."""
        if self._is_late:
            self._start_deferring()
        if self._deferral and not await self._deferral:
            raise Expired

    async def send(self, message: Message | discord.ui.Modal) -> int | None:
        """Show it, and return the message's id, or None if Discord wouldn't take it."""
        self._timer.cancel()
        if isinstance(message, Message) and message.panel:
            await self.send(message.panel)
        if isinstance(message, discord.ui.Modal):
            message.stop()
            message = Message(NO_FORM, private=True) if self._deferral else message
        elif not self._acknowledged and _upload_seconds(message) > 2:
            self._start_deferring(message)
        if self._deferral:
            await self._deferral
        if self._expired:
            return None
        try:
            if isinstance(message, discord.ui.Modal):
                await self._response.send_modal(message)
                return None
            return await self._send_whole(message)
        except discord_io.SEND_ERRORS as error:
            discord_io.log_failure(f"The reply to interaction {self._interaction.id}", error)
            if discord_io.is_bug(error):
                with suppress(*discord_io.SEND_ERRORS):
                    await self._send(Message(MALFORMED, private=True))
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
        interaction, response = self._interaction, self._response
        patience: float = ANSWER_SECONDS
        if message.files:
            patience += discord_io.SEND_SECONDS + _upload_seconds(message)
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
            # The first follow-up fills the "thinking" message, keeps its privacy and pings nobody.
            if self._thinking == ("public" if message.private else "private"):
                await interaction.edit_original_response(content="Done.")
            sent = await interaction.followup.send(
                **arguments, ephemeral=message.private, wait=True
            )
        self._thinking = None
        return int(sent.id)

    async def _acknowledge(
        self, answer: Awaitable[discord.InteractionCallbackResponse[Any] | None], patience: float
    ) -> int | None:
        try:
            async with asyncio.timeout(patience):
                callback = await answer
            message_id = callback.message_id if callback else None
            self._skew.was_in_time(self._age)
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

    def _start_deferring(self, coming: Message | None = None) -> None:
        self._deferral = self._deferral or asyncio.create_task(self._defer(coming))

    async def _defer(self, coming: Message | None) -> bool:
        """A tap is deferred silently, and a command privately unless its answer is known."""
        private = coming is None or coming.private or bool(coming.pings)
        if self._interaction.message is None:
            self._thinking = "private" if private else "public"
        answer = self._response.defer(ephemeral=private, thinking=bool(self._thinking))
        # Even if it seems to fail: either it arrived, or the time for a first answer is over.
        self._acknowledged = True
        try:
            await self._acknowledge(answer, ANSWER_SECONDS)
        except discord_io.SEND_ERRORS as error:
            discord_io.log_failure(f"Deferring interaction {self._interaction.id}", error)
            self._expired = discord_io.is_lasting(error)
            return False
        return True


def _upload_seconds(message: Message) -> float:
    return sum(len(file.data) for file in message.files) / SLOW_UPLINK
