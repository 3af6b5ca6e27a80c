"""Answers every interaction the same way, and is the one place where errors become messages."""

import asyncio
import logging
import secrets
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

import discord
from cachetools import LRUCache
from discord import app_commands

from bot.delivery import wire
from bot.delivery.aftermath import show_result
from bot.delivery.courier import Courier
from bot.delivery.reply import Reply
from bot.services import notices, outbox
from bot.services.caller import Caller
from bot.services.campaigns import Campaigns, Done
from bot.services.errors import AlreadyDone, WhichCharacter
from bot.services.report import Report
from bot.services.turn import Turn
from bot.store.errors import StorageError
from bot.views import controls, refusals, reports
from bot.views.message import Message
from rules.errors import Refusal

log = logging.getLogger(__name__)

T = TypeVar("T")
Interaction = discord.Interaction[Any]
Shown = Message | discord.ui.Modal

# How many users' rates, interaction ids and unfinished forms are remembered.
MEMORY = 10_000


class Continuation(NamedTuple):
    user_id: int
    resume: Callable[[Interaction], Awaitable[None]]
    once: bool


class Host:
    def __init__(self, campaigns: Campaigns, courier: Courier, commands_per_minute: int) -> None:
        self.campaigns = campaigns
        self._courier = courier
        self._commands_per_minute = commands_per_minute
        self._rates = LRUCache[int, app_commands.Cooldown](MEMORY)
        self._seen = LRUCache[int, bool](MEMORY)
        self._continuations = LRUCache[str, Continuation](MEMORY)
        self._answering: set[asyncio.Task[Any]] = set()

    async def report(
        self, interaction: Interaction, act: Callable[[Turn], Report], *, slow: bool = False
    ) -> None:
        await self.play(interaction, act, reports.show, slow=slow)

    async def play(
        self,
        interaction: Interaction,
        act: Callable[[Turn], T],
        view: Callable[[Done[T]], Shown],
        *,
        catch_up: bool = True,
        slow: bool = False,
    ) -> None:
        """Take a turn in the channel's campaign, and show the result."""
        await self.answer(
            interaction,
            lambda caller: self.campaigns.play(caller, act, catch_up=catch_up, slow=slow),
            view,
        )

    async def answer(
        self,
        interaction: Interaction,
        service: Callable[[Caller], Awaitable[T]],
        view: Callable[[T], Shown],
        *,
        slow_view: bool = False,
        picked: tuple[int, ...] = (),
        refused: Callable[[Refusal], Message] = refusals.refusal,
    ) -> None:
        if interaction.id in self._seen:
            return
        self._seen[interaction.id] = True
        if task := asyncio.current_task():
            self._answering.add(task)
            task.add_done_callback(self._answering.discard)
        caller, reply = replace(caller_of(interaction), picked=picked), Reply(interaction)
        result: T | None = None
        try:
            self._count_against(caller)
            result = await service(caller)
            shown = await asyncio.to_thread(view, result) if slow_view else view(result)
        except AlreadyDone:
            reply.abandon()
            return
        except WhichCharacter as question:

            async def again(pick: Interaction) -> None:
                ids = tuple(int(value) for value in chosen(pick) if value.isdecimal())
                await self.answer(pick, service, view, slow_view=slow_view, picked=ids)

            shown = refusals.picker(str(question), self.later(interaction, again), question.choices)
        except Refusal as refusal:
            shown = refused(refusal)
        except Exception as error:
            shown = apology(error, saved=isinstance(result, Done) and result.saved)
        try:
            await self._show(interaction, caller, reply, shown, result)
        except StorageError as error:
            log.error("Could not record the reply to interaction %s: %s", interaction.id, error)

    def later(
        self,
        interaction: Interaction,
        resume: Callable[[Interaction], Awaitable[None]],
        *,
        once: bool = True,
    ) -> str:
        """A custom id for a picker or form that goes on with a command, until the next restart."""
        token = secrets.token_hex(8)
        self._continuations[token] = Continuation(interaction.user.id, resume, once)
        return controls.custom_id("later", token)

    async def resume(self, interaction: Interaction, token: str) -> None:
        continuation = self._continuations.get(token)
        if continuation is None or continuation.user_id != interaction.user.id:
            await self.say(
                interaction,
                refusals.private_text(
                    "That was already used, or has expired. Run the command again."
                ),
            )
            return
        if continuation.once:
            del self._continuations[token]
        await continuation.resume(interaction)

    async def say(self, interaction: Interaction, shown: Shown) -> None:
        """Answer with something that needs no service."""
        await self.answer(interaction, lambda caller: asyncio.sleep(0), lambda _: shown)

    async def drain(self, grace: float) -> None:
        if self._answering:
            await asyncio.wait(self._answering, timeout=grace)

    def _count_against(self, caller: Caller) -> None:
        user, limit = caller.user_id or 0, self._commands_per_minute
        if (rate := self._rates.get(user)) is None:
            rate = self._rates[user] = app_commands.Cooldown(limit, 60)
        if wait := rate.update_rate_limit(caller.now):
            raise Refusal(
                f"That is more than {limit} commands in a minute. Try again in {wait:.0f} s."
            )

    async def _show(
        self, interaction: Interaction, caller: Caller, reply: Reply, shown: Shown, result: object
    ) -> None:
        if isinstance(shown, discord.ui.Modal):
            await reply.send(shown)
            return
        if isinstance(result, Done):
            await show_result(self._courier, interaction, reply, shown, result)
        else:
            await reply.send(shown)
        await reply.follow_up(shown.then)
        if caller.guild_id in self.campaigns.guilds_with_notices:
            lines, receipts = await notices.waiting_for(self.campaigns, caller)
            report = Report("For the GM", lines, private=True)
            if lines and await reply.follow_up(reports.message_for(report)):
                await outbox.save(self.campaigns, receipts)


def caller_of(interaction: Interaction) -> Caller:
    user, channel = interaction.user, interaction.channel
    return Caller(
        user.id,
        wire.now(),
        interaction.guild_id or 0,
        interaction.channel_id or 0,
        channel.parent_id if isinstance(channel, discord.Thread) else None,
        frozenset(role.id for role in user.roles)
        if isinstance(user, discord.Member)
        else frozenset(),
        interaction.permissions.manage_guild or interaction.permissions.administrator,
        interaction.id,
    )


def chosen(interaction: Interaction) -> list[str]:
    """What was picked in a menu."""
    data: Any = interaction.data or {}
    return list(data.get("values", ()))


def apology(error: BaseException, *, saved: bool = False) -> Message:
    """Log an unexpected error under a short id, and tell the user that id."""
    incident = secrets.token_hex(3)
    log.error("Error %s", incident, exc_info=error)
    if isinstance(error, StorageError):
        text = f"That did not go through, because {error}."
    elif saved:
        text = "That was saved, but something went wrong in showing it. /status has the result."
    else:
        text = "Something went wrong, and nothing was changed."
    return refusals.private_text(f"{text} Whoever hosts the bot can look up error {incident}.")
