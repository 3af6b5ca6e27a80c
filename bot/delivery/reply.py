"""Replies to one interaction within Discord's three seconds, and keeps a private reply private.

If the reply is not ready in time, the interaction is deferred: acknowledged now, and answered
later.
"""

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
# Defer once the user acted this many seconds ago, which leaves a second for the deferral to arrive.
LATE_AFTER = 2
# Also defer this many seconds after the interaction reached the bot, in case the host's clock is
# slow.
DEFER_AFTER = 1.5
# Always wait this long before deferring, since Discord allows no form after a deferral.
FORM_SECONDS = 0.25
# Give up on a reply after this long, since its campaign's other messages wait for it.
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
    """Discord has told the user that the bot didn't respond, so the change must not be saved.

    The user will probably try again, and it would then be made twice.
    """


@dataclass(slots=True)
class ClockSkew:
    """An estimate of how many seconds this host's clock is ahead of Discord's.

    An interaction's `age` is the host's time minus the time in the interaction's id, so it includes
    the skew.
    """

    seconds: float = 0

    def lateness(self, age: float) -> float:
        """Return how long ago the user really acted, and lower the estimate if it is too high."""
        # Nothing arrives before it was sent, so the skew can't be more than any age.
        self.seconds = min(self.seconds, age)
        return age - self.seconds

    def note_accepted(self, age: float) -> None:
        """Raise the estimate, given that Discord accepted an answer that seemed this old."""
        if age - self.seconds > ACK_SECONDS:
            # Discord refuses answers that are really this late, so the host's clock must be ahead.
            self.seconds = age
        else:
            # The answer may really have been slow. Assume only as much skew as makes it not late.
            self.seconds = max(self.seconds, age - LATE_AFTER)


class Reply:
    """The reply to one interaction. It defers by itself if `send` is not called in time."""

    def __init__(self, interaction: discord.Interaction[Any], skew: ClockSkew) -> None:
        self._interaction, self._skew = interaction, skew
        self._age = discord_io.now() - interaction.created_at.timestamp()
        time_left = LATE_AFTER - skew.lateness(self._age)
        self._is_late = time_left < 0
        self._timer = asyncio.get_running_loop().call_later(
            min(max(time_left, FORM_SECONDS), DEFER_AFTER), self._start_deferring
        )
        self._deferral: asyncio.Task[bool] | None = None
        # Who can see the "thinking" placeholder of a deferred command. It is None if there is no
        # placeholder, or once the reply has replaced it.
        self._thinking: Privacy | None = None
        # `response.is_done()` won't do: it stays False if our answer arrived but Discord's was
        # lost.
        self._acknowledged = False
        self._expired = False

    def abandon(self) -> None:
        """Send nothing at all, as for an interaction that has been answered before."""
        self._timer.cancel()

    async def require_acknowledged_if_late(self) -> None:
        """Call this before saving a change.

        Raises `Expired` if it is too late to answer the user.
        """
        if self._is_late:
            self._start_deferring()
        if self._deferral and not await self._deferral:
            raise Expired

    async def send(self, message: Message | discord.ui.Modal) -> int | None:
        """Send a message or open a form.

        Return the message's id, or None for a form or a failure.
        """
        self._timer.cancel()
        try:
            if isinstance(message, discord.ui.Modal):
                await self._open_form(message)
                return None
            return await self._send_with_panel(message)
        except discord_io.SEND_ERRORS as error:
            discord_io.log_failure(f"The reply to interaction {self._interaction.id}", error)
            if discord_io.is_bug(error):
                with suppress(*discord_io.SEND_ERRORS):
                    await self._send_one(Message(MALFORMED, private=True))
            return None

    async def follow_up(self, message: Message | None) -> bool:
        """Send a message and each one chained to it by `then`. Return True if all were sent."""
        while message:
            if await self.send(message) is None:
                return False
            message = message.then
        return True

    async def _open_form(self, form: discord.ui.Modal) -> None:
        # The bot routes forms by custom id. Stopping one keeps discord.py from storing it for ever.
        form.stop()
        if self._deferral:
            await self._send_with_panel(Message(NO_FORM, private=True))
        else:
            await self._interaction.response.send_modal(form)

    async def _send_with_panel(self, message: Message) -> int | None:
        """Redraw the message's panel, if any, and send the message. Drop files that are refused."""
        if message.panel:
            await self.send(message.panel)
        if not self._acknowledged and _upload_seconds(message) > LATE_AFTER:
            self._start_deferring(message)
        if self._deferral:
            await self._deferral
        if self._expired:
            return None
        try:
            return await self._send_one(message)
        except discord.HTTPException as error:
            files_refused = (HTTPStatus.FORBIDDEN, HTTPStatus.REQUEST_ENTITY_TOO_LARGE)
            if not (message.files and error.status in files_refused):
                raise
        return await self._send_one(replace(message, content=NO_FILES, files=()))

    async def _send_one(self, message: Message) -> int | None:
        seconds_allowed: float = ANSWER_SECONDS
        if message.files:
            seconds_allowed += FILE_SECONDS + _upload_seconds(message)
        if message.replaces and (tapped := self._interaction.message):
            await self._edit_tapped(message, seconds_allowed)
            return tapped.id
        if not self._acknowledged:
            answer = self._interaction.response.send_message(
                **discord_io.to_send(message), ephemeral=message.private
            )
            return await self._acknowledge(answer, seconds_allowed)
        async with asyncio.timeout(seconds_allowed):
            message_id = await self._send_after_acknowledging(message)
        self._thinking = None
        return message_id

    async def _edit_tapped(self, message: Message, seconds_allowed: float) -> None:
        arguments = discord_io.to_edit(message)
        if self._acknowledged:
            async with asyncio.timeout(seconds_allowed):
                await self._interaction.edit_original_response(**arguments)
        else:
            await self._acknowledge(
                self._interaction.response.edit_message(**arguments), seconds_allowed
            )

    async def _send_after_acknowledging(self, message: Message) -> int:
        interaction = self._interaction
        if self._thinking and self._thinking == _placeholder_privacy_for(message):
            arguments = discord_io.to_edit(message, mention=False)
            return (await interaction.edit_original_response(**arguments)).id
        if self._thinking:
            # Replace the "thinking" placeholder first. Otherwise Discord would put the follow-up in
            # its place, and a private message could become public or the other way round.
            await interaction.edit_original_response(content="Done.")
        sent = await interaction.followup.send(
            **discord_io.to_send(message), ephemeral=message.private, wait=True
        )
        return int(sent.id)

    async def _acknowledge(
        self,
        answer: Awaitable[discord.InteractionCallbackResponse[Any] | None],
        seconds_allowed: float,
    ) -> int | None:
        """Make the interaction's first answer, and give the id of its message."""
        try:
            async with asyncio.timeout(seconds_allowed):
                callback = await answer
            message_id = callback.message_id if callback else None
            self._skew.note_accepted(self._age)
        except discord_io.SEND_ERRORS as error:
            was_a_repeat = discord_io.error_code(error) == discord_io.ALREADY_ACKNOWLEDGED
            if discord_io.is_permanent(error) and not was_a_repeat:
                raise
            # Our answer may have arrived even though Discord's was lost. Fetching it raises if it
            # didn't.
            async with asyncio.timeout(ANSWER_SECONDS):
                message_id = (await self._interaction.original_response()).id
        self._acknowledged = True
        return message_id

    def _start_deferring(self, coming: Message | None = None) -> None:
        self._deferral = self._deferral or asyncio.create_task(self._defer(coming))

    async def _defer(self, coming: Message | None) -> bool:
        """Acknowledge the interaction without answering yet. Return False if that may have failed.

        Deferring a tap shows nothing. Deferring a command shows a "thinking" placeholder, whose
        privacy can't be changed later. So the placeholder is private, unless the `coming` answer is
        known and can replace a public one.
        """
        is_public = coming is not None and _placeholder_privacy_for(coming) == "public"
        if self._interaction.message is None:
            self._thinking = "public" if is_public else "private"
        answer = self._interaction.response.defer(
            ephemeral=not is_public, thinking=bool(self._thinking)
        )
        # Set this even if deferring fails: either it did arrive, or it is too late for a first
        # answer.
        self._acknowledged = True
        try:
            await self._acknowledge(answer, ANSWER_SECONDS)
        except discord_io.SEND_ERRORS as error:
            discord_io.log_failure(f"Deferring interaction {self._interaction.id}", error)
            self._expired = discord_io.is_permanent(error)
            return False
        return True


def _placeholder_privacy_for(message: Message) -> Privacy | None:
    """Return the privacy that a "thinking" placeholder needs for this message to replace it.

    Return None for a public message with pings. Replacing a placeholder is an edit, which notifies
    nobody.
    """
    if message.private:
        return "private"
    return None if message.pings else "public"


def _upload_seconds(message: Message) -> float:
    return sum(len(file.data) for file in message.files) / SLOW_UPLINK
