"""Where views and services meet discord.py: its arguments, its errors and its clock."""

import io
from typing import Any

import aiohttp
import discord

from bot.views.message import Message

# What sending can raise. Only some of it is worth another try.
SEND_ERRORS = (discord.HTTPException, aiohttp.ClientError, OSError, TimeoutError)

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
