"""The REST routes that the bot uses. Faults and the request log name each after its function."""

from collections.abc import Callable
from dataclasses import dataclass
from time import monotonic
from typing import Any

from .application import as_registered
from .basics import Json
from .content import Attachment
from .errors import ApiError, Code
from .interactions import Interaction
from .limits import require_at_most
from .model import BOT, Channel, Guild, Message, User
from .world import World

NONCE_SECONDS = 120


@dataclass
class ApiRequest:
    """One request, with the channel and the interaction that its path names, if they exist.

    `params` holds the parameters of both the path and the query string.
    """

    world: World
    params: dict[str, str]
    body: Any
    files: list[Attachment]
    channel: Channel | None
    interaction: Interaction | None


@dataclass(frozen=True)
class Endpoint:
    """One REST route: its method, its path and the function that answers it."""

    method: str
    path: str
    handle: Callable[[ApiRequest], Any]

    @property
    def name(self) -> str:
        return self.handle.__name__


ROUTES: list[Endpoint] = []


def _route(method: str, path: str) -> Callable:
    def register(handle: Callable[[ApiRequest], Any]) -> Callable[[ApiRequest], Any]:
        ROUTES.append(Endpoint(method, path, handle))
        return handle

    return register


@_route("GET", "/users/@me")
def login(call: ApiRequest) -> Json:
    return BOT.payload()


@_route("GET", "/oauth2/applications/@me")
def application(call: ApiRequest) -> Json:
    return call.world.application


@_route("GET", "/gateway/bot")
def gateway(call: ApiRequest) -> Json:
    limit = {"total": 1000, "remaining": 1000, "reset_after": 0, "max_concurrency": 1}
    world = call.world
    return {"url": world.gateway.url, "shards": world.shard_count, "session_start_limit": limit}


@_route("GET", "/applications/{application}/commands")
def list_commands(call: ApiRequest) -> list[Json]:
    return call.world.commands


@_route("PUT", "/applications/{application}/commands")
def sync_commands(call: ApiRequest) -> list[Json]:
    ids = {command["name"]: command["id"] for command in call.world.commands}
    call.world.commands[:] = [as_registered(each, ids.get(each["name"])) for each in call.body]
    return call.world.commands


@_route("POST", "/interactions/{id}/{token}/callback")
def callback(call: ApiRequest) -> Json:
    return _interaction(call, Code.UNKNOWN_INTERACTION).on_callback(call.body, call.files)


@_route("POST", "/webhooks/{application}/{token}")
def followup(call: ApiRequest) -> Json:
    return _interaction(call).on_followup(call.body, call.files).payload()


@_route("GET", "/webhooks/{application}/{token}/messages/{message}")
def get_reply(call: ApiRequest) -> Json:
    return _reply(call).payload()


@_route("PATCH", "/webhooks/{application}/{token}/messages/{message}")
def edit_reply(call: ApiRequest) -> Json:
    return _interaction(call).on_edit(_reply(call), call.body, call.files).payload()


@_route("POST", "/users/@me/channels")
def open_dm(call: ApiRequest) -> Json:
    user = call.world.users.get(int(call.body["recipient_id"]))
    if user is None:
        raise ApiError(Code.UNKNOWN_USER)
    return user.dm.payload()


@_route("GET", "/guilds/{guild}")
def get_guild(call: ApiRequest) -> Json:
    """Return the server without its channels and members, which only the gateway sends."""
    whole = _guild(call).payload()
    return {key: whole[key] for key in ("id", "name", "roles")}


@_route("GET", "/guilds/{guild}/members/{user}")
def get_member(call: ApiRequest) -> Json:
    guild = _guild(call)
    for user in guild.members:
        if user.id == int(call.params["user"]):
            return guild.member_payload(user)
    raise ApiError(Code.UNKNOWN_MEMBER)


@_route("GET", "/channels/{channel}")
def get_channel(call: ApiRequest) -> Json:
    return _channel(call).payload()


@_route("PATCH", "/channels/{channel}")
def reopen_thread(call: ApiRequest) -> Json:
    thread = _channel(call)
    if not thread.parent or call.body != {"archived": False}:
        raise ApiError(Code.MISSING_PERMISSIONS)
    if thread.locked:
        raise ApiError(Code.THREAD_LOCKED)
    # Discord's docs say that this needs Send Messages, and not Send Messages in Threads.
    _require(call, "send_messages")
    call.world.unarchive(thread)
    return thread.payload()


@_route("POST", "/channels/{channel}/messages")
def send(call: ApiRequest) -> Json:
    channel = _channel(call)
    _require(call, "send_messages_in_threads" if channel.parent else "send_messages")
    if channel.recipient and not _may_write_to(call.world, channel.recipient):
        raise ApiError(Code.CANNOT_MESSAGE_USER)
    if channel.locked:
        raise ApiError(Code.THREAD_LOCKED)
    nonce = str(call.body["nonce"]) if "nonce" in call.body else None
    require_at_most(25, "nonce", nonce)
    # Discord keeps nonces by author, so a repeat is recognised even in another channel.
    earlier = call.world.nonces.get(nonce) if call.body.get("enforce_nonce") else None
    if earlier and monotonic() - earlier.created_at < NONCE_SECONDS:
        return earlier.payload()
    message = Message(channel, nonce=nonce)
    message.post(call.body, call.files)
    if nonce:
        call.world.nonces[nonce] = message
    if channel.archived:
        call.world.unarchive(channel)
    return message.payload()


@_route("PATCH", "/channels/{channel}/messages/{message}")
def edit(call: ApiRequest) -> Json:
    message = _changeable_message(call)
    message.edit(call.body, call.files)
    return message.payload()


@_route("DELETE", "/channels/{channel}/messages/{message}")
def delete(call: ApiRequest) -> None:
    _message(call).deleted = True


def _interaction(call: ApiRequest, unknown: Code = Code.UNKNOWN_WEBHOOK) -> Interaction:
    if call.interaction is None:
        raise ApiError(unknown)
    return call.interaction


def _reply(call: ApiRequest) -> Message:
    return _interaction(call).find_message(call.params["message"])


def _guild(call: ApiRequest) -> Guild:
    for guild in call.world.guilds:
        if guild.has_bot and guild.id == int(call.params["guild"]):
            return guild
    raise ApiError(Code.UNKNOWN_GUILD)


def _may_write_to(world: World, user: User) -> bool:
    """Whether the user accepts direct messages, and shares a server with the bot."""
    return user.accepts_dms and any(each.has_bot and user in each.members for each in world.guilds)


def _channel(call: ApiRequest) -> Channel:
    channel = call.channel
    if channel is None or channel.deleted:
        raise ApiError(Code.UNKNOWN_CHANNEL)
    if not channel.open_to_bot:
        raise ApiError(Code.MISSING_ACCESS)
    return channel


def _message(call: ApiRequest) -> Message:
    wanted = int(call.params["message"])
    for message in reversed(_channel(call).history):
        if message.id == wanted and not message.private:
            message.require_existing()
            return message
    raise ApiError(Code.UNKNOWN_MESSAGE)


def _changeable_message(call: ApiRequest) -> Message:
    message = _message(call)
    if message.channel.archived:
        raise ApiError(Code.THREAD_ARCHIVED)
    _require(call)
    return message


def _require(call: ApiRequest, *permissions: str) -> None:
    """Refuse unless the bot has these permissions, and those that its embeds and files need."""
    needed = dict.fromkeys(permissions, True)
    needed |= {"embed_links": call.body.get("embeds"), "attach_files": call.files}
    held = call.channel.bot_permissions
    if any(used and not getattr(held, name) for name, used in needed.items()):
        raise ApiError(Code.MISSING_PERMISSIONS)
