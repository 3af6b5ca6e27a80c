"""Users, servers, channels and messages, and the JSON in which Discord describes them."""

from __future__ import annotations

from dataclasses import dataclass, field
from time import monotonic

from discord import ChannelType, Permissions

from .basics import LONG_AGO, Json, snowflake
from .content import Attachment, Content
from .errors import ApiError, Code

EVERYDAY_PERMISSIONS = Permissions(
    view_channel=True,
    send_messages=True,
    send_messages_in_threads=True,
    embed_links=True,
    attach_files=True,
    read_message_history=True,
    pin_messages=True,
    connect=True,
).value
MANAGE_SERVER = Permissions(manage_guild=True).value

# A message's flags.
EPHEMERAL = 1 << 6
LOADING = 1 << 7


@dataclass(eq=False)
class User:
    name: str
    id: int = field(default_factory=snowflake)
    bot: bool = False
    nick: str | None = None
    accepts_dms: bool = True
    dm: Channel = field(init=False, repr=False)

    def __post_init__(self) -> None:
        self.dm = Channel(self.name, recipient=self)

    def payload(self) -> Json:
        return {
            "id": str(self.id),
            "username": self.name,
            "discriminator": "0",
            "avatar": None,
            "bot": self.bot,
        }


@dataclass(eq=False)
class Role:
    name: str
    permissions: int = 0
    id: int = field(default_factory=snowflake)

    def payload(self) -> Json:
        return {"id": str(self.id), "name": self.name, "permissions": str(self.permissions)}


@dataclass(eq=False)
class Guild:
    name: str
    id: int
    has_bot: bool = True
    unavailable: bool = False
    managers: Role = field(default_factory=lambda: Role("managers", MANAGE_SERVER), repr=False)
    roles: list[Role] = field(default_factory=list, repr=False)
    members: dict[User, list[Role]] = field(default_factory=dict, repr=False)
    channels: list[Channel] = field(default_factory=list, repr=False)

    def member_payload(self, user: User) -> Json:
        permissions = EVERYDAY_PERMISSIONS
        for role in self.members[user]:
            permissions |= role.permissions
        return {
            "user": user.payload(),
            "nick": user.nick,
            "roles": [str(role.id) for role in self.members[user]],
            "permissions": str(permissions),
            "joined_at": LONG_AGO,
            "flags": 0,
        }

    def search(self, start: str, limit: int) -> list[Json]:
        """Return the members whose name or nickname begins with `start`, ignoring case."""
        return [
            self.member_payload(user)
            for user in self.members
            if any(name.lower().startswith(start.lower()) for name in (user.name, user.nick or ""))
        ][:limit]

    def payload(self) -> Json:
        everyone = Role("@everyone", EVERYDAY_PERMISSIONS, self.id)
        visible = [
            each
            for each in self.channels
            if not (each.deleted or each.archived or each.excludes_bot)
        ]
        return {
            "id": str(self.id),
            "name": self.name,
            "member_count": len(self.members),
            "members": [self.member_payload(BOT)],
            "roles": [role.payload() for role in (everyone, self.managers, *self.roles)],
            "channels": [each.payload() for each in visible if not each.parent],
            "threads": [each.payload() for each in visible if each.parent],
        }


@dataclass(eq=False)
class Channel:
    """A server's channel, a thread (it has a `parent`) or a direct one (it has a `recipient`)."""

    name: str
    guild: Guild | None = field(default=None, repr=False)
    parent: Channel | None = field(default=None, repr=False)
    recipient: User | None = field(default=None, repr=False)
    id: int = field(default_factory=snowflake)
    voice: bool = False
    private: bool = False
    # Whether the bot is a member of this thread.
    joined: bool = False
    deleted: bool = False
    archived: bool = False
    locked: bool = False
    # The permissions that the bot lacks here, as bits.
    denied: int = 0
    # Everything the bot ever posted here, oldest first: private and deleted messages too.
    history: list[Message] = field(default_factory=list, repr=False)

    @property
    def messages(self) -> list[Message]:
        """What everyone in the channel can see now, oldest first."""
        return [each for each in self.history if not each.private and not each.deleted]

    @property
    def bot_permissions(self) -> Permissions:
        return Permissions(EVERYDAY_PERMISSIONS & ~(self.parent or self).denied)

    @property
    def excludes_bot(self) -> bool:
        """Whether this is a private thread that the bot is not in, and gets no events about."""
        return self.parent is not None and self.private and not self.joined

    @property
    def open_to_bot(self) -> bool:
        if self.guild is None:
            return True
        held = self.bot_permissions
        enters = held.view_channel and (held.connect or not self.voice)
        return self.guild.has_bot and enters and not self.excludes_bot

    def payload(self) -> Json:
        if self.recipient:
            return {
                "id": str(self.id),
                "type": ChannelType.private.value,
                "recipients": [self.recipient.payload()],
            }
        common = {
            "id": str(self.id),
            "guild_id": str(self.guild.id),
            "name": self.name,
            "permissions": str(EVERYDAY_PERMISSIONS),
            "last_message_id": next(
                (str(m.id) for m in reversed(self.history) if not m.private), None
            ),
        }
        if self.parent:
            if self.joined:
                common["member"] = {"join_timestamp": LONG_AGO, "flags": 0}
            kind = ChannelType.private_thread if self.private else ChannelType.public_thread
            return common | {
                "type": kind.value,
                "parent_id": str(self.parent.id),
                "owner_id": str(BOT.id),
                "message_count": 0,
                "member_count": 0,
                "thread_metadata": {
                    "archived": self.archived,
                    "locked": self.locked,
                    "auto_archive_duration": 1440,
                    "archive_timestamp": LONG_AGO,
                },
            }
        overwrite = {"id": str(BOT.id), "type": 1, "allow": "0", "deny": str(self.denied)}
        if self.voice:
            common |= {"bitrate": 64000, "user_limit": 0}
        return common | {
            "type": (ChannelType.voice if self.voice else ChannelType.text).value,
            "position": 0,
            "permission_overwrites": [overwrite],
        }


@dataclass(eq=False)
class Message(Content):
    """A message of the bot's. Edits change it in place. Times are `time.monotonic()` readings."""

    channel: Channel
    only_for: User | None = None
    nonce: str | None = None
    id: int = field(default_factory=snowflake)
    created_at: float = field(default_factory=monotonic)
    # The text, buttons and menus that it was posted with, whatever edits came later.
    first_text: str = field(default="", repr=False)
    first_controls: list[Json] = field(default_factory=list, repr=False)
    # It is a deferred command's "thinking" message, and has not been filled yet.
    loading: bool = False
    deleted: bool = False
    edits: int = 0
    # Who was notified. Only posting notifies, so an edit never changes these.
    pinged_user_ids: frozenset[int] = frozenset()

    @property
    def private(self) -> bool:
        return self.only_for is not None

    def post(self, body: Json, files: list[Attachment]) -> None:
        self.write(body, files)
        self.first_text, self.first_controls = self.text, self.controls
        self.pinged_user_ids = self.mentioned_user_ids
        if self.only_for:
            self.pinged_user_ids &= {self.only_for.id}
        self.channel.history.append(self)

    def edit(self, body: Json, files: list[Attachment]) -> None:
        self.require_existing()
        self.write(body, files)
        self.loading = False
        self.edits += 1

    def require_existing(self) -> None:
        if self.deleted or self.channel.deleted:
            raise ApiError(Code.UNKNOWN_MESSAGE)

    def payload(self) -> Json:
        return {
            "id": str(self.id),
            "channel_id": str(self.channel.id),
            "type": 0,
            "author": BOT.payload(),
            "content": self.content,
            "embeds": self.embeds,
            "components": self.rows,
            "attachments": [each.payload() for each in self.attachments],
            "flags": EPHEMERAL * self.private | LOADING * self.loading,
            "nonce": self.nonce,
            "pinned": False,
            "timestamp": LONG_AGO,
            "edited_timestamp": None,
        }


# The bot's id is fixed, as a real app's is, so that one database can be used in several runs.
BOT = User("Longwatch", id=1 << 59, bot=True)
