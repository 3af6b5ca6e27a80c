"""Answers every interaction the same way, and is the one place where errors become messages."""

import asyncio
import logging
import secrets
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from enum import Enum, auto
from functools import partial
from typing import Any, NamedTuple, TypeVar

import discord
from cachetools import LRUCache
from discord import app_commands
from msgspec.structs import replace

from bot.delivery import access, discord_io
from bot.delivery.command_results import show_result
from bot.delivery.coordinator import Coordinator
from bot.delivery.reply import ClockSkew, Expired, Reply
from bot.services.campaign import data_removal
from bot.services.core.caller import Caller
from bot.services.core.campaigns import Campaigns, Done
from bot.services.core.errors import AlreadyDone, AreYouSure, Damaged, WhichCharacter
from bot.services.core.report import Report
from bot.services.core.use_case import Request
from bot.services.notifications import gm_notices, outbox
from bot.store.database import before_commit
from bot.store.errors import AnswerLost, StorageError
from bot.views import buttons, custom_ids, refusals, reports
from bot.views.message import Message
from rules.errors import Refusal

log = logging.getLogger(__name__)

T = TypeVar("T")
Interaction = discord.Interaction[Any]
Shown = Message | discord.ui.Modal

# How many users' rates, interaction ids and unfinished forms are remembered.
CACHE_SIZE = 10_000
# At shutdown, an interaction that has just arrived needs this long to reach `answer`.
ARRIVAL_SECONDS = 0.01
TOO_LATE = "That reached me too late, so nothing was changed. Please try again."


class NoBotUser(Exception):
    """The app was added to the server without its bot."""


class _Outcome(Enum):
    """What became of an interaction."""

    TAKEN = auto()
    TOO_LATE = auto()


class Continuation(NamedTuple):
    """The rest of a command, which waits for its user to answer a picker or a form."""

    user_id: int
    resume: Callable[[Interaction], Awaitable[None]]
    once: bool


class Responder:
    def __init__(
        self, coordinator: Coordinator, commands_per_minute: int, permissions: discord.Permissions
    ) -> None:
        """`permissions` are what the invite link asks for."""
        self.campaigns: Campaigns = coordinator.campaigns
        self._coordinator, self._access = coordinator, coordinator.access
        self._commands_per_minute, self._permissions = commands_per_minute, permissions
        self._skew = ClockSkew()
        self._rates = LRUCache[int, app_commands.Cooldown](CACHE_SIZE)
        self._seen = LRUCache[int, _Outcome](CACHE_SIZE)
        self._continuations = LRUCache[str, Continuation](CACHE_SIZE)
        self._answering: set[asyncio.Task[Any]] = set()
        # A server's id, once for each command that is reading its notices for GMs.
        self._reading_notices: list[int] = []

    async def answer(
        self,
        interaction: Interaction,
        request: Request[T],
        view: Callable[[T], Shown],
        *,
        picked: tuple[int, ...] = (),
        refused: Callable[[Refusal], Message] = refusals.draw_refusal,
        sure_about: str | None = None,
    ) -> None:
        """Carry out a request, and reply with `view` of its result or with what went wrong.

        `picked` are the characters that a button or a picker is about. `refused` words a refusal.
        """
        # Discord may deliver an interaction twice.
        if interaction.id in self._seen:
            return
        self._seen[interaction.id] = _Outcome.TAKEN
        self._track_this_task()
        caller, reply = caller_of(interaction, picked), Reply(interaction, self._skew)
        caller = replace(caller, sure_about=sure_about)
        result: T | None = None
        try:
            self._check_rate(caller)
            _refuse_bots(interaction)
            await self._require_membership(caller)
            with _checking_before_commits(reply.require_acknowledged_if_late):
                result = await request(self.campaigns, caller)
            shown = view(result)
            await self._finish_drawing(shown, caller)
        except AlreadyDone:
            reply.abandon()
            return
        except Expired:
            log.info("Interaction %s came too late, and was dropped", interaction.id)
            self._seen[interaction.id], shown = _Outcome.TOO_LATE, refusals.private_text(TOO_LATE)
        except NoBotUser:
            shown = access.ask_to_add_the_bot(interaction, self._permissions)
        except WhichCharacter as question:
            shown = self._picker(interaction, question, request, view)
        except AreYouSure as question:
            anyway = partial(
                self.answer, request=request, view=view, picked=picked, sure_about=question.about
            )
            shown = refusals.ask_if_sure(question, self.later(interaction, anyway))
        except Refusal as refusal:
            shown = refused(refusal)
        except Exception as error:
            shown = apology(error, saved=isinstance(result, Done) and result.saved)
        try:
            await self._stamp(shown, caller, result)
            await self._show(interaction, caller, reply, shown, result)
        except StorageError as error:
            log.error("Could not record the reply to interaction %s: %s", interaction.id, error)

    async def say(self, interaction: Interaction, shown: Shown) -> None:
        """Answer with something that needs no use case."""
        await self.answer(interaction, ready(shown), lambda same: same)

    def later(
        self,
        interaction: Interaction,
        resume: Callable[[Interaction], Awaitable[None]],
        *,
        once: bool = True,
    ) -> buttons.Resume:
        """A button, menu or form that calls `resume` for this user. It lasts until a restart."""
        token = secrets.token_hex(8)
        self._continuations[token] = Continuation(interaction.user.id, resume, once)
        return buttons.Resume(token)

    async def resume(self, interaction: Interaction, token: str) -> None:
        continuation = self._continuations.get(token)
        if continuation is None or continuation.user_id != interaction.user.id:
            expired = "That was already used, or has expired. Please start again."
            await self.say(interaction, refusals.private_text(expired))
            return
        if continuation.once:
            del self._continuations[token]
        await continuation.resume(interaction)
        if self._seen.get(interaction.id) is _Outcome.TOO_LATE:
            # Nothing was done, so the user may try the same button again.
            self._continuations[token] = continuation

    async def drain(self, grace: float) -> None:
        """Wait up to `grace` seconds for the answers that are under way."""
        await asyncio.sleep(ARRIVAL_SECONDS)
        if self._answering:
            await asyncio.wait(self._answering, timeout=grace)

    def _track_this_task(self) -> None:
        if task := asyncio.current_task():
            self._answering.add(task)
            task.add_done_callback(self._answering.discard)

    def _picker(
        self,
        interaction: Interaction,
        question: WhichCharacter,
        request: Request[T],
        view: Callable[[T], Shown],
    ) -> Message:
        """Ask which characters are meant, and carry out the request again with the answer."""

        async def again(pick: Interaction) -> None:
            ids = tuple(int(value) for value in chosen(pick) if value.isdecimal())
            await self.answer(pick, request, view, picked=ids)

        return refusals.ask_which_characters(
            str(question), self.later(interaction, again), question.choices
        )

    async def _finish_drawing(self, shown: Shown, caller: Caller) -> None:
        """Do a message's slow part, such as a chart, off the event loop."""
        if isinstance(shown, Message) and shown.finish:
            workers = self.campaigns.workers
            lane = workers.charts if shown.has_chart else workers.brief
            await lane.run(partial(shown.finish, shown), caller.guild_id, must=True)

    async def _require_membership(self, caller: Caller) -> None:
        """Refuse a command from a server that has the app's commands, but not its bot."""
        is_member = not caller.guild_id or self._coordinator.membership.is_member(caller.guild_id)
        if not is_member:
            # The bot seems to have left, but people still play. Put off erasing their campaigns.
            await data_removal.start_countdown(self.campaigns, caller.guild_id, caller.now)
        if is_member is False:
            raise NoBotUser

    async def _stamp(self, shown: Shown, caller: Caller, result: object) -> None:
        """Mark the reply's buttons with their campaign, so that they never act on a later one."""
        if isinstance(result, Done):
            custom_ids.stamp_controls(shown, result.campaign.stamp)
        elif caller.stamp:
            custom_ids.stamp_controls(shown, caller.stamp)
        elif result is None and isinstance(shown, Message) and shown.rows:
            # A refusal's buttons go on with the command, in the campaign that refused it.
            with suppress(Damaged, StorageError):
                if campaign := await self.campaigns.find(caller):
                    custom_ids.stamp_controls(shown, campaign.stamp)

    def _check_rate(self, caller: Caller) -> None:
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
            await show_result(self._coordinator, interaction, reply, shown, result)
        else:
            await reply.send(shown)
        await reply.follow_up(shown.then)
        if isinstance(result, Done):
            await self._warn_of_no_access(interaction, reply, result)
        await self._give_notices(caller, reply)

    async def _warn_of_no_access(
        self, interaction: Interaction, reply: Reply, done: Done[Any]
    ) -> None:
        warning = self._access.warning(interaction, done)
        if warning and await reply.follow_up(refusals.private_text(warning)):
            self._access.note_warned(interaction, warning, gm=done.is_gm)

    async def _give_notices(self, caller: Caller, reply: Reply) -> None:
        """If the caller is a GM, send them the private notices that were waiting for them."""
        guild_id, readers = caller.guild_id, self._reading_notices
        # A command that reads a server's notices takes the server out of `guilds_with_notices`
        # for a moment. A second command in that moment must still look.
        if guild_id not in self.campaigns.guilds_with_notices and guild_id not in readers:
            return
        readers.append(guild_id)
        try:
            lines, removals = await gm_notices.load_notices(self.campaigns, caller)
        finally:
            readers.remove(guild_id)
        report = Report("For the GM", lines, private=True)
        if lines and await reply.follow_up(reports.show_without_campaign(report)):
            await outbox.save(self.campaigns, removals)


@contextmanager
def _checking_before_commits(check: Callable[[], Awaitable[None]]) -> Iterator[None]:
    """Have the database call `check` before each commit that this task makes in the block."""
    token = before_commit.set(check)
    try:
        yield
    finally:
        before_commit.reset(token)


def ready(result: T) -> Request[T]:
    """A request for an answer that needs no use case."""
    return lambda _campaigns, _caller: asyncio.sleep(0, result)


def caller_of(interaction: Interaction, picked: tuple[int, ...] = ()) -> Caller:
    user, channel, permissions = interaction.user, interaction.channel, interaction.permissions
    thread = channel if isinstance(channel, discord.Thread) else None
    return Caller(
        user.id,
        discord_io.now(),
        interaction.guild_id or 0,
        interaction.channel_id or 0,
        thread.parent_id if thread else None,
        frozenset(role.id for role in (user.roles if isinstance(user, discord.Member) else ())),
        permissions.manage_guild or permissions.administrator,
        interaction.id,
        picked,
        in_private_thread=thread is not None and thread.is_private(),
        options={name: str(value) for name, value in interaction.namespace},
        stamp=custom_ids.read_stamp(interaction.custom_id or ""),
    )


def _refuse_bots(interaction: Interaction) -> None:
    """Refuse an option or a menu that names a bot or its role, unless it is being removed."""
    data: Any = interaction.data or {}
    resolved = data.get("resolved", {})
    is_a_bot = any(user.get("bot") for user in resolved.get("users", {}).values())
    is_a_bots_role = any(
        "bot_id" in (r.get("tags") or {}) for r in resolved.get("roles", {}).values()
    )
    if (is_a_bot or is_a_bots_role) and not interaction.namespace.remove:
        raise Refusal("That is a bot, which can neither play nor run a game. Choose a person.")


def chosen(interaction: Interaction) -> list[str]:
    """What was picked in a menu."""
    data: Any = interaction.data or {}
    return list(data.get("values", ()))


def apology(error: BaseException, *, saved: bool = False) -> Message:
    """Log an unexpected error under a short id, and tell the user that id."""
    incident = secrets.token_hex(3)
    log.error("Error %s", incident, exc_info=error)
    if isinstance(error, AnswerLost):
        text = f"I can't tell whether that was saved, because {error}. See /log before you retry."
    elif isinstance(error, StorageError):
        text = f"That did not go through, because {error}."
    elif isinstance(error, Damaged):
        text = "I can't read this campaign. Its GM can /import a copy, or use /campaign delete."
    elif saved:
        text = "That was saved, but something went wrong in showing it. /status has the result."
    else:
        text = "Something went wrong, and nothing was changed."
    return refusals.private_text(f"{text} Whoever hosts the bot can look up error {incident}.")
