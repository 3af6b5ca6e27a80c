"""One interaction's reply: acknowledged in time, and as private as it should be."""

import asyncio
from collections.abc import Awaitable
from contextlib import suppress
from dataclasses import dataclass, replace
from http import HTTPStatus
from typing import Any, Literal

import discord

from bot.delivery import discord_io
from bot.views.message import Message

# Discord drops an interaction that is not acknowledged this long after the user's act.
ACK_SECONDS = 3
# Once the user's act is this old, there is time left for a deferral and no more.
LATE_AFTER = 2
# We also defer this long after it reached us, in case the host's clock hides how late it is.
DEFER_AFTER = 1.5
# Even a late interaction gets this long before we defer, since a form can't follow a deferral.
FORM_SECONDS = 0.25
# A reply that hangs holds back its campaign's reminders, so we give up on it early.
ANSWER_SECONDS = 10
# A reply with files gets this much longer, besides the time to upload them.
FILE_SECONDS = 60
# The slowest uplink that we allow for, in bytes a second.
SLOW_UPLINK = 32_000

NO_FILES = "I couldn't attach the file. A server admin can allow me to Attach Files here."
NO_FORM = "I was too slow to open the form. Please try again."
MALFORMED = "Something went wrong in showing my answer. Whoever hosts the bot has it in the log."

Privacy = Literal["private", "public"]


class Expired(Exception):
    """The user has been told that the bot didn't respond, and may well do it again."""


@dataclass(slots=True)
class ClockSkew:
    """How far this host's clock is ahead of Discord's, as far as interactions have shown.

    An interaction's `age` is the host's time minus the time in its id, so it includes the skew.
    """

    seconds: float = 0

    def lateness(self, age: float) -> float:
        """How long ago the user really acted."""
        # Nothing arrives before it was sent, so the skew can't be more than any age.
        self.seconds = min(self.seconds, age)
        return age - self.seconds

    def note_accepted(self, age: float) -> None:
        """Discord has accepted an answer to an interaction that looked this old."""
        if age - self.seconds > ACK_SECONDS:
            # It can't have been that old, so our clock is fast.
            self.seconds = age
        else:
            # It may really have been late, so assume only enough skew to stop calling it that.
            self.seconds = max(self.seconds, age - LATE_AFTER)


class Reply:
    """Starts counting when it is made, and defers by itself if `send` isn't called in time."""

    def __init__(self, interaction: discord.Interaction[Any], skew: ClockSkew) -> None:
        self._interaction, self._skew = interaction, skew
        self._age = discord_io.now() - interaction.created_at.timestamp()
        time_left = LATE_AFTER - skew.lateness(self._age)
        self._is_late = time_left < 0
        self._timer = asyncio.get_running_loop().call_later(
            min(max(time_left, FORM_SECONDS), DEFER_AFTER), self._start_deferring
        )
        self._deferral: asyncio.Task[bool] | None = None
        # Who can see a deferred command's "thinking" message, for as long as that is unfilled.
        self._thinking: Privacy | None = None
        # Not `response.is_done()`, which stays False if only Discord's answer was lost.
        self._acknowledged = False
        self._expired = False

    def abandon(self) -> None:
        """Send nothing at all, as for an interaction that has been answered before."""
        self._timer.cancel()

    async def require_acknowledged_if_late(self) -> None:
        """Call before storing a change. Raises `Expired` if Discord says that the time ran out."""
        if self._is_late:
            self._start_deferring()
        if self._deferral and not await self._deferral:
            raise Expired

    async def send(self, message: Message | discord.ui.Modal) -> int | None:
        """Show it. Gives the message's id, or None for a form or if Discord wouldn't take it."""
        self._timer.cancel()
        try:
            if isinstance(message, discord.ui.Modal):
                await self._open_form(message)
                return None
            return await self._show(message)
        except discord_io.SEND_ERRORS as error:
            discord_io.log_failure(f"The reply to interaction {self._interaction.id}", error)
            if discord_io.is_bug(error):
                with suppress(*discord_io.SEND_ERRORS):
                    await self._send(Message(MALFORMED, private=True))
            return None

    async def follow_up(self, message: Message | None) -> bool:
        """Send a further message and those that follow it. True if all of them went."""
        while message:
            if await self.send(message) is None:
                return False
            message = message.then
        return True

    async def _open_form(self, form: discord.ui.Modal) -> None:
        # Forms are routed by custom id. Stopping one keeps discord.py from holding it for ever.
        form.stop()
        if self._deferral:
            await self._show(Message(NO_FORM, private=True))
        else:
            await self._interaction.response.send_modal(form)

    async def _show(self, message: Message) -> int | None:
        if message.panel:
            await self.send(message.panel)
        if not self._acknowledged and _upload_seconds(message) > LATE_AFTER:
            self._start_deferring(message)
        if self._deferral:
            await self._deferral
        if self._expired:
            return None
        try:
            return await self._send(message)
        except discord.HTTPException as error:
            files_refused = (HTTPStatus.FORBIDDEN, HTTPStatus.REQUEST_ENTITY_TOO_LARGE)
            if not (message.files and error.status in files_refused):
                raise
        return await self._send(replace(message, content=NO_FILES, files=()))

    async def _send(self, message: Message) -> int | None:
        patience: float = ANSWER_SECONDS
        if message.files:
            patience += FILE_SECONDS + _upload_seconds(message)
        if message.replaces and (tapped := self._interaction.message):
            await self._edit_tapped(message, patience)
            return tapped.id
        if not self._acknowledged:
            answer = self._interaction.response.send_message(
                **discord_io.to_send(message), ephemeral=message.private
            )
            return await self._acknowledge(answer, patience)
        async with asyncio.timeout(patience):
            message_id = await self._send_after_acknowledging(message)
        self._thinking = None
        return message_id

    async def _edit_tapped(self, message: Message, patience: float) -> None:
        arguments = discord_io.to_edit(message)
        if self._acknowledged:
            async with asyncio.timeout(patience):
                await self._interaction.edit_original_response(**arguments)
        else:
            await self._acknowledge(self._interaction.response.edit_message(**arguments), patience)

    async def _send_after_acknowledging(self, message: Message) -> int:
        interaction = self._interaction
        if self._thinking and self._thinking == _privacy_needed_to_fill(message):
            arguments = discord_io.to_edit(message, mention=False)
            return (await interaction.edit_original_response(**arguments)).id
        if self._thinking:
            # While it is unfilled, Discord would put a follow-up into it, with its privacy.
            await interaction.edit_original_response(content="Done.")
        sent = await interaction.followup.send(
            **discord_io.to_send(message), ephemeral=message.private, wait=True
        )
        return int(sent.id)

    async def _acknowledge(
        self, answer: Awaitable[discord.InteractionCallbackResponse[Any] | None], patience: float
    ) -> int | None:
        """Make the interaction's first answer, and give the id of its message."""
        try:
            async with asyncio.timeout(patience):
                callback = await answer
            message_id = callback.message_id if callback else None
            self._skew.note_accepted(self._age)
        except discord_io.SEND_ERRORS as error:
            was_a_repeat = discord_io.code_of(error) == discord_io.ALREADY_ACKNOWLEDGED
            if discord_io.is_lasting(error) and not was_a_repeat:
                raise
            # It may have arrived, with only Discord's answer lost. If it didn't, this raises.
            async with asyncio.timeout(ANSWER_SECONDS):
                message_id = (await self._interaction.original_response()).id
        self._acknowledged = True
        return message_id

    def _start_deferring(self, coming: Message | None = None) -> None:
        self._deferral = self._deferral or asyncio.create_task(self._defer(coming))

    async def _defer(self, coming: Message | None) -> bool:
        """Acknowledge with no answer yet. False if that can't be shown to have worked.

        A tap is deferred invisibly. A command shows "thinking", whose privacy can't be changed
        later. So that is private, unless the `coming` answer is known and can fill a public one.
        """
        is_public = coming is not None and _privacy_needed_to_fill(coming) == "public"
        if self._interaction.message is None:
            self._thinking = "public" if is_public else "private"
        answer = self._interaction.response.defer(
            ephemeral=not is_public, thinking=bool(self._thinking)
        )
        # Even if it seems to fail: either it arrived, or the time for a first answer is over.
        self._acknowledged = True
        try:
            await self._acknowledge(answer, ANSWER_SECONDS)
        except discord_io.SEND_ERRORS as error:
            discord_io.log_failure(f"Deferring interaction {self._interaction.id}", error)
            self._expired = discord_io.is_lasting(error)
            return False
        return True


def _privacy_needed_to_fill(message: Message) -> Privacy | None:
    """None if it can't fill a "thinking" message: that is an edit, which notifies nobody."""
    if message.private:
        return "private"
    return None if message.pings else "public"


def _upload_seconds(message: Message) -> float:
    return sum(len(file.data) for file in message.files) / SLOW_UPLINK
