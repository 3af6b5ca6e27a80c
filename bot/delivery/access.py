"""Tells people where the bot can't post, and what would let it.

Replies to commands work in any channel, so nobody would guess why their reminders don't come.
"""

from typing import Any

import discord
from cachetools import LRUCache

from bot.delivery import discord_io
from bot.services.core.campaigns import Done
from bot.services.core.stored.game import Campaign
from bot.views.controls import link_button
from bot.views.message import Message
from rules.wording import listed

CHANNELS_REMEMBERED = 10_000
# Stands in for a user's id once any GM has been warned, after which nobody else need be.
_ANY_GM = "GM"

_NAMES = {
    "view_channel": "View Channel",
    "send_messages": "Send Messages",
    "send_messages_in_threads": "Send Messages in Threads",
    "embed_links": "Embed Links",
    "attach_files": "Attach Files",
    "connect": "Connect",
}
_IN_A_CHANNEL = discord.Permissions(view_channel=True, send_messages=True, embed_links=True)
_IN_A_THREAD = discord.Permissions(
    view_channel=True, send_messages_in_threads=True, embed_links=True
)
_IN_VOICE = _IN_A_CHANNEL | discord.Permissions(connect=True)

_LOCKED = "its thread is locked. Unlock it, or use /campaign move"
_CAUSES: dict[int | None, str] = {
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
    """Remembers who has been warned about each channel, so that nobody hears it twice."""

    def __init__(self) -> None:
        # By channel: who was warned, and in which words.
        self._warned = LRUCache[int, set[tuple[int | str, str]]](CHANNELS_REMEMBERED)

    def warning(self, interaction: discord.Interaction[Any], done: Done[Any]) -> str | None:
        """What keeps the campaign's messages out of this channel, if the caller is yet to hear."""
        channel_id = interaction.channel_id or 0
        if (cure := _cure(interaction)) is None:
            self.forget_warnings(channel_id)
            return None
        if channel_id not in _channels_posted_in(done.campaign):
            return None
        text = (
            f"I can't post here by myself, so reminders won't arrive and cards fall behind. {cure}"
        )
        warned = self._warned.get(channel_id, set())
        return None if (_ANY_GM, text) in warned or (interaction.user.id, text) in warned else text

    def note_warned(self, interaction: discord.Interaction[Any], text: str, *, gm: bool) -> None:
        listener = _ANY_GM if gm else interaction.user.id
        self._warned.setdefault(interaction.channel_id or 0, set()).add((listener, text))

    def gm_was_warned(self, channel_id: int | None) -> bool:
        warned = self._warned.get(channel_id, ()) if channel_id else ()
        return any(listener == _ANY_GM for listener, _ in warned)

    def forget_warnings(self, channel_id: int) -> None:
        """The bot can post there again, so the next trouble is worth a new warning."""
        self._warned.pop(channel_id, None)


def cause(error: BaseException) -> str:
    """Why Discord refused a message for good, in words for a GM."""
    if discord_io.is_bug(error):
        return "Discord would not take what I wrote. Whoever hosts the bot has it in the log"
    return _CAUSES.get(discord_io.code_of(error), "Discord refused. /status there may say why")


def needed_in(channel: object) -> discord.Permissions:
    """What the bot needs to post its cards in this kind of channel."""
    if isinstance(channel, discord.Thread):
        return _IN_A_THREAD
    is_voice = isinstance(channel, discord.VoiceChannel | discord.StageChannel)
    return _IN_VOICE if is_voice else _IN_A_CHANNEL


def how_to_allow(channel: object, lacking: discord.Permissions) -> str:
    """Where in Discord to give the bot these permissions."""
    names = [name for key, name in _NAMES.items() if getattr(lacking, key)]
    where = "this thread's channel" if isinstance(channel, discord.Thread) else "this channel"
    return f"In the settings of {where}, under Permissions, allow me {listed(names)}."


def invitation(interaction: discord.Interaction[Any], permissions: discord.Permissions) -> Message:
    """The answer to any command in a server that has the app without its bot."""
    server = discord.Object(interaction.guild_id or 0)
    url = discord.utils.oauth_url(interaction.application_id, permissions=permissions, guild=server)
    text = (
        "This server has my commands but not my bot, so I could send no reminders here. Nothing "
        f"was changed. Someone with Manage Server can add the bot: <{url}>"
    )
    return Message(text, rows=[[link_button("Add the bot", url)]], private=True)


def _channels_posted_in(campaign: Campaign) -> set[int]:
    card, reminders = campaign.game.world.card, campaign.game.table.reminders
    channels = {campaign.channel_id, *(reminder.thread_id for reminder in reminders)}
    return channels | {card.channel_id} if card else channels


def _cure(interaction: discord.Interaction[Any]) -> str | None:
    """What would let the bot post where this interaction is, or None if it already can."""
    channel, guild, held = interaction.channel, interaction.guild, interaction.app_permissions
    needed = needed_in(channel)
    if not (held >= needed or held.administrator):
        return how_to_allow(channel, needed & ~held)
    if not isinstance(channel, discord.Thread) or held.manage_threads:
        return None
    if guild is None or guild.unavailable:
        return None
    # Discord tells a bot only of the private threads that it is in.
    if channel.is_private() and guild.get_thread(channel.id) is None:
        return "Mention me in a message here, which adds me to this private thread."
    return "Unlock this thread, or use /campaign move in another." if channel.locked else None
