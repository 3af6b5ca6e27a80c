"""Where views and services meet discord.py: its arguments, its errors and its clock."""

import asyncio
import io
from hashlib import blake2b
from typing import Any

import aiohttp
import discord

from bot.views.message import Message

# What sending can raise. Only some of it is worth another try.
SEND_ERRORS = (discord.HTTPException, aiohttp.ClientError, OSError, TimeoutError)

# Short enough that Discord still knows the nonce at the next try.
SEND_SECONDS = 60

UNKNOWN_CHANNEL = 10003
UNKNOWN_MESSAGE = 10008
ALREADY_ACKNOWLEDGED = 40060
THREAD_ARCHIVED = 50083
THREAD_LOCKED = 160005

_NOBODY = discord.AllowedMentions.none()


def now() -> float:
    return discord.utils.utcnow().timestamp()


def is_lasting(error: BaseException) -> bool:
    status = error.status if isinstance(error, discord.HTTPException) else 500
    return status < 500 and status not in (401, 408, 429)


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


def to_send(message: Message) -> dict[str, Any]:
    arguments = {key: value for key, value in to_edit(message).items() if value is not None}
    if message.pings:
        users = [discord.Object(user) for user in message.pings]
        arguments["allowed_mentions"] = _NOBODY.merge(discord.AllowedMentions(users=users))
    if message.files:
        arguments["files"] = [
            discord.File(io.BytesIO(file.data), file.name, description=file.alt)
            for file in message.files
        ]
    return arguments


def to_edit(message: Message) -> dict[str, Any]:
    """Every part is given, so that nothing of the old message stays."""
    return {
        "content": message.content or None,
        "embed": message.embed,
        "view": _view(message),
        "allowed_mentions": _NOBODY,
    }


def _view(message: Message) -> discord.ui.View | None:
    rows = [row for row in message.rows if row]
    if not rows:
        return None
    view = discord.ui.View(timeout=None)
    for number, row in enumerate(rows):
        for item in row:
            item.row = number
            view.add_item(item)
    # Taps are routed by custom id, so discord.py need not keep the view in memory.
    view.stop()
    return view
