"""Everything that exists on the fake Discord, and what its people can do to it."""

import json

from discord import Permissions

from .application import sound_application
from .basics import Json
from .content import Attachment
from .gateway import Gateway
from .interactions import Interaction
from .model import BOT, Channel, Guild, Message, Role, User

# A server's shard depends on the time in its id, so the ids are made one millisecond apart.
_FIRST_GUILD_TIME = 1 << 36


class World:
    """A change made here reaches a running bot as the event that Discord would send.

    `application` is the app as the portal has set it up, in Discord's JSON: edit it before a start.
    `commands` is the registered list.
    """

    def __init__(self, token: str, shard_count: int) -> None:
        self.token = token
        self.shard_count = shard_count
        self.url = ""
        self.application = sound_application()
        self.commands: list[Json] = []
        self.guilds: list[Guild] = []
        self.channels: dict[int, Channel] = {}
        self.users: dict[int, User] = {}
        self.attachments: dict[int, Attachment] = {}
        self.interactions: dict[int, Interaction] = {}
        self.nonces: dict[str, Message] = {}
        self.gateway = Gateway(token, self.guilds)

    def add_guild(
        self, name: str = "server", *, id: int | None = None, has_bot: bool = True
    ) -> Guild:
        """A server with the app in it. Successive servers fall on successive shards.

        Without `has_bot` it has only the commands, as after `remove_bot`.
        """
        guild = Guild(name, id or (_FIRST_GUILD_TIME + len(self.guilds)) << 22, members={BOT: []})
        self.guilds.append(guild)
        guild.has_bot = has_bot
        self._emit(guild, "GUILD_CREATE", guild.payload())
        return guild

    def add_channel(
        self,
        guild: Guild,
        name: str = "table",
        *,
        id: int | None = None,
        private: bool = False,
        voice: bool = False,
    ) -> Channel:
        """The bot lacks View Channel in a `private` one, until `admit`."""
        denied = Permissions(view_channel=private).value
        channel = Channel(name, guild, voice=voice, private=private, denied=denied)
        channel.id = id or channel.id
        return self._open(channel, "CHANNEL_CREATE")

    def add_thread(
        self, parent: Channel, name: str = "thread", *, private: bool = False
    ) -> Channel:
        """Requests to a `private` one get 50001 until `admit`, whatever the bot's permissions."""
        return self._open(Channel(name, parent.guild, parent, private=private), "THREAD_CREATE")

    def add_role(self, guild: Guild, name: str = "role") -> Role:
        guild.roles.append(role := Role(name))
        self._emit(guild, "GUILD_ROLE_CREATE", {"guild_id": str(guild.id), "role": role.payload()})
        return role

    def add_user(
        self,
        guild: Guild,
        name: str = "user",
        *,
        nick: str | None = None,
        manage_server: bool = False,
        id: int | None = None,
    ) -> User:
        """A member of `guild`. `guild.members` maps users to roles: edit it to join or leave."""
        user = User(name, nick=nick)
        user.id = id or user.id
        self.users[user.id] = user
        self.channels[user.dm.id] = user.dm
        guild.members[user] = [guild.managers] if manage_server else []
        return user

    def upload(self, filename: str, data: bytes) -> Attachment:
        """A file to pass as a command's option, which the bot can then download."""
        attachment = Attachment(filename, data, self.url)
        self.attachments[attachment.id] = attachment
        return attachment

    def delete_message(self, message: Message) -> None:
        """Edits get 10008. The guilds intent carries no event for this."""
        message.deleted = True

    def delete_channel(self, channel: Channel) -> None:
        """Requests to the channel, or to its threads, get 10003."""
        for each in channel.guild.channels:
            if channel in (each, each.parent):
                each.deleted = True
        event = "THREAD_DELETE" if channel.parent else "CHANNEL_DELETE"
        self._emit_about(channel, event)

    def archive(self, thread: Channel, *, locked: bool = False) -> None:
        """Edits get 50083. A send or a request reopens the thread, or gets 160005 if locked."""
        thread.archived, thread.locked = True, locked
        self._emit_about(thread, "THREAD_UPDATE")

    def unarchive(self, thread: Channel) -> None:
        thread.archived = thread.locked = False
        self._emit_about(thread, "THREAD_UPDATE")

    def deny(self, channel: Channel, *permissions: str) -> None:
        """Set what the bot lacks in a channel and its threads, by discord.py's names.

        Without "view_channel", or "connect" in a voice channel, requests get 50001. Without
        "send_messages", "send_messages_in_threads", "embed_links" or "attach_files", those that
        need it get 50013. Replies to interactions need none, and `app_permissions` shows what is
        left. Name none to restore them all.
        """
        channel = channel.parent or channel
        channel.denied = Permissions(**dict.fromkeys(permissions, True)).value
        self._emit_about(channel, "CHANNEL_UPDATE")

    def admit(self, channel: Channel) -> None:
        """Let the bot into a private channel, or into a thread, as a user's @mention of it does."""
        if channel.parent:
            channel.joined = True
            self._emit_about(channel, "THREAD_CREATE")
        else:
            self.deny(channel)

    def close_dms(self, user: User) -> None:
        """Sends to `user.dm` get 50007, until `user.accepts_dms` is set again."""
        user.accepts_dms = False

    def remove_bot(self, guild: Guild) -> None:
        """Requests to the server's channels get 50001, and READY omits it. Commands still come."""
        self._emit(guild, "GUILD_DELETE", {"id": str(guild.id)})
        guild.has_bot = False

    def invite_bot(self, guild: Guild) -> None:
        guild.has_bot = True
        self._emit(guild, "GUILD_CREATE", guild.payload())

    def set_unavailable(self, guild: Guild, unavailable: bool = True) -> None:
        """An outage of one server: READY lists it, and no GUILD_CREATE follows until it is over."""
        guild.unavailable = unavailable
        name, data = ("GUILD_DELETE", {}) if unavailable else ("GUILD_CREATE", guild.payload())
        self._emit(guild, name, data | {"id": str(guild.id), "unavailable": unavailable})

    def forget_nonces(self) -> None:
        """Act as if the few minutes for which Discord remembers a nonce had passed."""
        self.nonces.clear()

    def _open(self, channel: Channel, event: str) -> Channel:
        self.channels[channel.id] = channel
        channel.guild.channels.append(channel)
        self._emit_about(channel, event)
        return channel

    def _emit_about(self, channel: Channel, event: str) -> None:
        if not channel.excludes_bot:
            self._emit(channel.guild, event, channel.payload())

    def _emit(self, guild: Guild, name: str, data: Json) -> None:
        if guild.has_bot:
            self.gateway.dispatch((guild, name, json.dumps(data)))
