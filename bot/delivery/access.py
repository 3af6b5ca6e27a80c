"""Where the bot can't post, and what would let it. Replies work anywhere, so nobody would guess."""

from typing import Any

import discord
from cachetools import LRUCache

from bot.delivery import discord_io
from bot.services.core.campaigns import Done
from bot.views.buttons import link
from bot.views.message import Message
from rules.wording import listed

MEMORY = 10_000
# Stands for all of a campaign's GMs, among those who have been told.
_GM = 0

_NAMES = {
    "view_channel": "View Channel",
    "send_messages": "Send Messages",
    "send_messages_in_threads": "Send Messages in Threads",
    "embed_links": "Embed Links",
    "connect": "Connect",
}
_IN_A_CHANNEL = discord.Permissions(view_channel=True, send_messages=True, embed_links=True)
_IN_A_THREAD = _IN_A_CHANNEL ^ discord.Permissions(
    send_messages=True, send_messages_in_threads=True
)
_IN_VOICE = _IN_A_CHANNEL | discord.Permissions(connect=True)

_LOCKED = "its thread is locked. Unlock it, or use /campaign move"
_CAUSES = {
    discord_io.UNKNOWN_CHANNEL: "its channel is deleted. Use /campaign move in another channel",
    discord_io.THREAD_ARCHIVED: _LOCKED,
    discord_io.THREAD_LOCKED: _LOCKED,
    discord_io.MISSING_ACCESS: (
        "I can't get into its channel. Allow me View Channel there (and Connect, in a voice "
        "channel), or mention me in it if it is a private thread"
    ),
    discord_io.MISSING_PERMISSIONS: (
        "I lack a permission in its channel. Allow me Send Messages (in threads too) and Embed "
        "Links there"
    ),
}


class Access:
    def __init__(self, client: discord.Client) -> None:
        self._client = client
        # What these shards know of their servers may be out of date.
        self.offline_shards: set[int] = set()
        self._told = LRUCache[int, set[tuple[int, str]]](MEMORY)

    def is_member(self, guild_id: int) -> bool | None:
        """Whether the bot is in a server, or None while it can't know.

        A server that is down stays in discord.py's cache, marked as unavailable.
        """
        if self._client.get_guild(guild_id):
            return True
        shard = (guild_id >> 22) % (self._client.shard_count or 1)
        return False if self._client.is_ready() and shard not in self.offline_shards else None

    def warning(self, interaction: discord.Interaction[Any], done: Done[Any]) -> str | None:
        """What keeps the campaign's messages out of this channel, if the caller is yet to hear."""
        channel_id, game = interaction.channel_id or 0, done.campaign.game
        if (cure := _cure(interaction)) is None:
            self.forget(channel_id)
            return None
        used = [done.campaign.channel_id, game.world.card and game.world.card.channel_id]
        if channel_id not in [*used, *(reminder.thread_id for reminder in game.table.reminders)]:
            return None
        text = (
            f"I can't post here by myself, so reminders won't arrive and cards fall behind. {cure}"
        )
        heard = {(_GM, text), (interaction.user.id, text)} & self._told.get(channel_id, set())
        return None if heard else text

    def note_warned(self, interaction: discord.Interaction[Any], text: str, *, gm: bool) -> None:
        listener = _GM if gm else interaction.user.id
        self._told.setdefault(interaction.channel_id or 0, set()).add((listener, text))

    def gm_knows(self, channel_id: int) -> bool:
        return any(listener == _GM for listener, _ in self._told.get(channel_id, ()))

    def forget(self, channel_id: int) -> None:
        """The bot can post there again, so the next trouble is news."""
        self._told.pop(channel_id, None)


def cause(error: BaseException) -> str:
    """Why Discord refused a message for good, in words for a GM."""
    if discord_io.is_bug(error):
        return "Discord would not take what I wrote. Whoever hosts the bot has it in the log"
    return _CAUSES.get(getattr(error, "code", 0), "Discord refused. /status there may say why")


def invitation(interaction: discord.Interaction[Any], permissions: discord.Permissions) -> Message:
    server = discord.Object(interaction.guild_id or 0)
    url = discord.utils.oauth_url(interaction.application_id, permissions=permissions, guild=server)
    text = (
        "This server has my commands but not my bot, so I could send no reminders here. Nothing "
        f"was changed. Someone with Manage Server can add the bot: <{url}>"
    )
    return Message(text, rows=[[link("Add the bot", url)]], private=True)


def _cure(interaction: discord.Interaction[Any]) -> str | None:
    channel, guild, held = interaction.channel, interaction.guild, interaction.app_permissions
    thread = channel if isinstance(channel, discord.Thread) else None
    voice = isinstance(channel, discord.VoiceChannel | discord.StageChannel)
    needed = _IN_A_THREAD if thread else _IN_VOICE if voice else _IN_A_CHANNEL
    if not (held >= needed or held.administrator):
        names = [text for key, text in _NAMES.items() if getattr(needed & ~held, key)]
        where = "this thread's channel" if thread else "this channel"
        return f"In the settings of {where}, under Permissions, allow me {listed(names)}."
    if thread and guild and not (guild.unavailable or held.manage_threads):
        # Discord tells a bot only of the private threads that it is in.
        if thread.is_private() and guild.get_thread(thread.id) is None:
            return "Mention me in a message here, which adds me to this private thread."
        if thread.locked:
            return "Unlock this thread, or use /campaign move in another."
    return None
