"""Warns users when the bot can't post in a channel, and says what would allow it.

Replies to commands need no permissions. Without a warning, the bot would seem to work, and nobody
would know why its reminders never come.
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
# Stored in place of a user's id when a GM is warned. After that, nobody else gets the warning.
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
    """Remembers who has been warned about each channel, so that nobody is warned twice."""

    def __init__(self) -> None:
        # By channel: who was warned, and in which words.
        self._warned = LRUCache[int, set[tuple[int | str, str]]](CHANNELS_REMEMBERED)

    def warning(self, interaction: discord.Interaction[Any], done: Done[Any]) -> str | None:
        """Return a warning if the bot can't post here, unless the user or a GM has had it."""
        channel_id = interaction.channel_id or 0
        if (advice := _how_to_get_access(interaction)) is None:
            self.forget_warnings(channel_id)
            return None
        if channel_id not in _channels_posted_in(done.campaign):
            return None
        problem = "I can't post here by myself, so reminders won't arrive and cards fall behind."
        text = f"{problem} {advice}"
        warned = self._warned.get(channel_id, set())
        return None if (_ANY_GM, text) in warned or (interaction.user.id, text) in warned else text

    def note_warned(self, interaction: discord.Interaction[Any], text: str, *, gm: bool) -> None:
        who = _ANY_GM if gm else interaction.user.id
        self._warned.setdefault(interaction.channel_id or 0, set()).add((who, text))

    def gm_was_warned(self, channel_id: int | None) -> bool:
        warned = self._warned.get(channel_id, ()) if channel_id else ()
        return any(who == _ANY_GM for who, _ in warned)

    def forget_warnings(self, channel_id: int) -> None:
        """Call this when the bot can post in the channel, so that a new problem is reported."""
        self._warned.pop(channel_id, None)


def explain_refusal(error: BaseException) -> str:
    """Explain to a GM why Discord refused a message that will not be tried again."""
    if discord_io.is_bug(error):
        return "Discord would not take what I wrote. Whoever hosts the bot has it in the log"
    return _CAUSES.get(discord_io.error_code(error), "Discord refused. /status there may say why")


def permissions_needed_in(channel: object) -> discord.Permissions:
    """Return the permissions that the bot needs to post cards in this kind of channel."""
    if isinstance(channel, discord.Thread):
        return _IN_A_THREAD
    is_voice = isinstance(channel, discord.VoiceChannel | discord.StageChannel)
    return _IN_VOICE if is_voice else _IN_A_CHANNEL


def explain_how_to_allow(channel: object, lacking: discord.Permissions) -> str:
    """Say where in Discord's settings to give the bot these permissions."""
    names = [name for key, name in _NAMES.items() if getattr(lacking, key)]
    where = "this thread's channel" if isinstance(channel, discord.Thread) else "this channel"
    return f"In the settings of {where}, under Permissions, allow me {listed(names)}."


def ask_to_add_the_bot(
    interaction: discord.Interaction[Any], permissions: discord.Permissions
) -> Message:
    """Return the reply for a server that has installed the app's commands, but not its bot user."""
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


def _how_to_get_access(interaction: discord.Interaction[Any]) -> str | None:
    """Say what would let the bot post in this interaction's channel, or None if it already can."""
    channel, guild, held = interaction.channel, interaction.guild, interaction.app_permissions
    needed = permissions_needed_in(channel)
    if not (held >= needed or held.administrator):
        return explain_how_to_allow(channel, needed & ~held)
    if not isinstance(channel, discord.Thread) or held.manage_threads:
        return None
    if guild is None or guild.unavailable:
        return None
    # Discord sends a bot only the private threads that it is in, so a missing one means no access.
    if channel.is_private() and guild.get_thread(channel.id) is None:
        return "Mention me in a message here, which adds me to this private thread."
    return "Unlock this thread, or use /campaign move in another." if channel.locked else None
