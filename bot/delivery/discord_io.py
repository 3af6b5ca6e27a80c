"""Where views and services meet discord.py: its arguments, its errors and its clock."""

import asyncio
import io
import logging
import re
from hashlib import blake2b
from typing import Any

import aiohttp
import discord

from bot.views.message import Message
from bot.views.text import CONTENT, clip, length

log = logging.getLogger(__name__)

# What sending can raise. Only some of it is worth another try.
SEND_ERRORS = (discord.HTTPException, aiohttp.ClientError, OSError, TimeoutError)

# Short enough that Discord still knows the nonce at the next try.
SEND_SECONDS = 60

UNKNOWN_CHANNEL = 10003
UNKNOWN_MESSAGE = 10008
ALREADY_ACKNOWLEDGED = 40060
MISSING_ACCESS = 50001
CANNOT_MESSAGE_USER = 50007
MISSING_PERMISSIONS = 50013
THREAD_ARCHIVED = 50083
THREAD_LOCKED = 160005

MAX_MENTIONS = 100

_NOBODY = discord.AllowedMentions.none()
# Views escape users' text, so only their own mentions match.
_MENTION = re.compile(r"<@(\d+)>")


def now() -> float:
    return discord.utils.utcnow().timestamp()


def is_lasting(error: BaseException) -> bool:
    status = error.status if isinstance(error, discord.HTTPException) else 500
    return status < 500 and status not in (401, 408, 429)


def is_bug(error: BaseException) -> bool:
    """Whether Discord found fault with the request itself, and not with where it was going."""
    if not (isinstance(error, discord.HTTPException) and error.status == 400):
        return False
    return error.code not in (ALREADY_ACKNOWLEDGED, CANNOT_MESSAGE_USER, THREAD_ARCHIVED)


def log_failure(what: str, error: BaseException) -> None:
    # Any other error's text may hold an address with an interaction's token in it.
    detail = str(error) if isinstance(error, discord.HTTPException) else type(error).__name__
    if is_bug(error):
        log.error("%s was malformed, which is a bug: %s", what, detail)
    else:
        log.warning("%s failed: %s", what, detail)


async def post(
    client: discord.Client, channel_id: int, message: Message, identity: object
) -> discord.Message:
    """A second try with the same `identity` is safe: Discord returns the first one's message."""
    nonce = blake2b(repr((channel_id, identity)).encode(), digest_size=12).hexdigest()
    async with asyncio.timeout(SEND_SECONDS):
        return await client.get_partial_messageable(channel_id).send(
            **to_send(message), nonce=nonce
        )


async def edit(client: discord.Client, channel_id: int, message_id: int, message: Message) -> bool:
    """False if the message is gone, or frozen in an archived thread."""
    old = client.get_partial_messageable(channel_id).get_partial_message(message_id)
    try:
        async with asyncio.timeout(SEND_SECONDS):
            await old.edit(**to_edit(message))
    except discord.HTTPException as error:
        if error.code not in (UNKNOWN_MESSAGE, UNKNOWN_CHANNEL, THREAD_ARCHIVED):
            raise
        return False
    return True


async def direct_channel(client: discord.Client, user_id: int) -> int:
    async with asyncio.timeout(SEND_SECONDS):
        return (await client.create_dm(discord.Object(user_id))).id


def shows(sent: discord.Message, message: Message) -> bool:
    """Whether a posted card is this drawing of it, and not an earlier try's."""
    wanted = [message.embed] if message.embed else []
    return _words(sent.embeds) == _words(wanted)


def _words(embeds: list[discord.Embed]) -> list[str]:
    return [word for e in embeds for word in f"{e.title or ''} {e.description or ''}".split()]


def notified_by(message: Message) -> list[int]:
    """Those of its pings that fit in it."""
    if not message.pings:
        return []
    named = _mentioned(_content(message))
    return [user for user in dict.fromkeys(message.pings) if user in named]


def to_send(message: Message) -> dict[str, Any]:
    parts = _parts(message, notified_by(message)) | {"files": _files(message) or None}
    return {key: value for key, value in parts.items() if value is not None}


def to_edit(message: Message) -> dict[str, Any]:
    """Every part is given, so that nothing of the old message stays.

    An edit notifies nobody, but takes the highlight from anyone whom it may not mention.
    """
    return _parts(message, _mentioned(_content(message))) | {"attachments": _files(message)}


def _parts(message: Message, mentions: list[int]) -> dict[str, Any]:
    users = [discord.Object(user) for user in mentions]
    allowed = discord.AllowedMentions(everyone=False, roles=False, replied_user=False, users=users)
    return {
        "content": _content(message) or None,
        "embed": message.embed,
        "view": _view(message),
        "allowed_mentions": allowed if users else _NOBODY,
    }


def _content(message: Message) -> str:
    """A view should keep within the limit. If one doesn't, Discord would refuse all of it."""
    if length(message.content) <= CONTENT:
        return message.content
    return re.sub(r"<@?\d*…$", "…", clip(message.content, CONTENT))


def _mentioned(content: str) -> list[int]:
    return list(dict.fromkeys(map(int, _MENTION.findall(content))))[:MAX_MENTIONS]


def _files(message: Message) -> list[discord.File]:
    return [discord.File(io.BytesIO(f.data), f.name, description=f.alt) for f in message.files]


def _view(message: Message) -> discord.ui.View | None:
    rows = [row for row in message.rows if row]
    if not rows:
        return None
    view = discord.ui.View(timeout=None)
    for number, row in enumerate(rows):
        for control in row:
            control.row = number
            view.add_item(control)
    # Taps are routed by custom id. Stopping the view keeps discord.py from holding it for ever.
    view.stop()
    return view
