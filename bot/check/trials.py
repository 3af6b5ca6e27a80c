"""The checks that `longwatch check` makes against Discord. Each returns the problems it found."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, TypeVar

import discord
from discord import app_commands

from bot import command_sync, portal
from bot.app import PERMISSIONS
from bot.delivery import access, discord_io
from bot.delivery.pacing import Pacer
from bot.delivery.time_limit import time_limit
from bot.views.message import Message

T = TypeVar("T")
Channel = discord.TextChannel | discord.VoiceChannel | discord.StageChannel | discord.Thread

# A running bot stays five requests a second below Discord's rate limit. The check's own login uses
# two of those five, which leaves three.
PER_SECOND = 3


class Failed(Exception):
    """A trial can't go on. The text says which step failed, with Discord's own error."""


class Unanswered(Failed):
    """No answer came from Discord, so the step may have taken effect."""


class Trials:
    """Makes the checks over REST only, so that a bot that is already running is not disturbed."""

    def __init__(self, client: discord.Client) -> None:
        self._client, self._pacer = client, Pacer(PER_SECOND)

    async def check_portal(self) -> list[str]:
        app = await self._ask("read the app's settings", self._client.application_info)
        return list(portal.find_mistakes(app, PERMISSIONS))

    async def check_commands(self, tree: app_commands.CommandTree[Any]) -> list[str]:
        names = await self._ask("list them", partial(command_sync.names_of_changed_commands, tree))
        if not names:
            return []
        return [
            f"Discord lacks these, or has another version of them: /{', /'.join(names)}. "
            "longwatch run registers them at each start, and logs it if that fails."
        ]

    async def find_channel(self, channel_id: int) -> Channel:
        try:
            channel = await self._ask("open it", partial(self._client.fetch_channel, channel_id))
        except Failed as failed:
            invite = portal.invite_url(self._client, PERMISSIONS)
            raise Failed(
                f"{failed}. Check the id, and that the bot is in that server and can view the "
                f"channel. To invite it: {invite}"
            ) from None
        if not isinstance(channel, Channel):
            raise Failed("the bot can't play there. Give a server's text channel or thread.")
        return channel

    async def check_permissions(self, channel: Channel) -> list[str]:
        needed = access.permissions_needed_in(channel) | discord.Permissions(attach_files=True)
        if isinstance(channel, discord.TextChannel):
            # The campaign can also be played in the channel's threads, so check their permissions
            # too.
            needed |= PERMISSIONS
        lacking = needed & ~await self._permissions_in(channel)
        return [access.explain_how_to_allow(channel, lacking)] if lacking.value else []

    async def check_message(self, channel: Channel, message: Message) -> list[str]:
        """Post the message, edit it and delete it, and return what went wrong."""
        _disable_controls(message)
        # Discord must not take this for a repeat of an earlier check's message.
        identity = discord_io.now(), id(message)
        post = partial(discord_io.post, self._client, channel.id, message, identity, quietly=True)
        try:
            posted = await self._ask("post it", post)
        except Unanswered as failed:
            return [f"{failed}. If it arrived, delete it by hand."]
        problems = []
        try:
            arguments = discord_io.to_edit(message, mention=False)
            await self._ask("edit it", partial(posted.edit, **arguments))
        except Failed as failed:
            problems.append(str(failed))
        finally:
            problems += await self._delete(channel, posted)
        return problems

    async def _delete(self, channel: Channel, posted: discord.Message) -> list[str]:
        try:
            await self._ask("delete it", posted.delete)
        except Failed as failed:
            return [f"{failed}. Delete it by hand: {channel.jump_url}/{posted.id}"]
        return []

    async def _permissions_in(self, channel: Channel) -> discord.Permissions:
        """Fetch the roles and work out the bot's permissions. With no gateway, none is cached."""
        client, step = self._client, "read them"
        assert client.user is not None
        guild = await self._ask(step, partial(client.fetch_guild, channel.guild.id))
        member = await self._ask(step, partial(guild.fetch_member, client.user.id))
        # A thread has no permissions of its own.
        holder_id = channel.parent_id if isinstance(channel, discord.Thread) else channel.id
        holder = await self._ask(step, partial(guild.fetch_channel, holder_id))
        assert isinstance(holder, discord.abc.GuildChannel)
        # Use the base class's method. Without Send Messages, a text channel's own method also drops
        # permissions such as Embed Links, though they still work in its threads.
        return discord.abc.GuildChannel.permissions_for(holder, member)

    async def _ask(self, step: str, request: Callable[[], Awaitable[T]]) -> T:
        """Make one request. If it fails, raise `Failed` with "could not <step>" and the reason."""
        try:
            async with self._pacer.request(campaign_id=0), time_limit():
                return await request()
        except discord_io.SEND_ERRORS as error:
            reason = " ".join(discord_io.describe_error(error).split())
            is_refusal = isinstance(error, discord.HTTPException | discord_io.Malformed)
            raise (Failed if is_refusal else Unanswered)(f"could not {step}: {reason}") from None


def _disable_controls(message: Message) -> None:
    """Disable the buttons and menus, since a tap would act on this channel's real campaign."""
    for row in message.rows:
        for control in row:
            control.disabled = True  # type: ignore[attr-defined]
