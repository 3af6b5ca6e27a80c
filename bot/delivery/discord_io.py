"""Thin wrappers around discord.py: sending a view's `Message`, judging errors, and telling time."""

import io
import logging
import re
from collections.abc import Sequence
from hashlib import blake2b
from http import HTTPStatus
from typing import Any

import aiohttp
import discord

from bot.views.message import Message
from bot.views.text import CONTENT, clip, length

log = logging.getLogger(__name__)


class Malformed(Exception):
    """A view made a message that breaks Discord's limits, and discord.py would not send it."""


# Every error that sending can raise. `is_permanent` says whether a retry is pointless.
SEND_ERRORS = (discord.HTTPException, aiohttp.ClientError, OSError, TimeoutError, Malformed)

# Discord's error codes.
UNKNOWN_CHANNEL = 10003
UNKNOWN_MESSAGE = 10008
ALREADY_ACKNOWLEDGED = 40060
MISSING_ACCESS = 50001
CANNOT_MESSAGE_USER = 50007
MISSING_PERMISSIONS = 50013
THREAD_ARCHIVED = 50083
THREAD_LOCKED = 160005

MAX_MENTIONS = 100

# 401 is included because the host can fix a bad token, and messages should be kept until then.
_WORTH_A_RETRY = (HTTPStatus.UNAUTHORIZED, HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)
# Views escape users' text, so this finds only the mentions that a view meant to make.
_MENTION = re.compile(r"<@(\d+)>")


def now() -> float:
    """Return the real time in seconds. Use this and not `time.time`, which tests can't move."""
    return discord.utils.utcnow().timestamp()


def error_code(error: BaseException) -> int | None:
    """Discord's code for the error, if it came from Discord."""
    return error.code if isinstance(error, discord.HTTPException) else None


def is_permanent(error: BaseException) -> bool:
    """Whether trying again would only get the same refusal."""
    if isinstance(error, discord.HTTPException):
        return error.status < 500 and error.status not in _WORTH_A_RETRY
    return isinstance(error, Malformed)


def is_bug(error: BaseException) -> bool:
    """Whether the bot's request was invalid, as opposed to refused for its channel or user."""
    if isinstance(error, discord.HTTPException) and error.status == HTTPStatus.BAD_REQUEST:
        return error.code not in (ALREADY_ACKNOWLEDGED, CANNOT_MESSAGE_USER, THREAD_ARCHIVED)
    return isinstance(error, Malformed)


def describe_error(error: BaseException) -> str:
    """Describe an error for the log.

    For a network error give only its type, because its text may hold an interaction's secret token.
    """
    is_safe = isinstance(error, discord.HTTPException | Malformed)
    return str(error) if is_safe else type(error).__name__


def log_failure(what: str, error: BaseException) -> None:
    if is_bug(error):
        log.error("%s was malformed, which is a bug: %s", what, describe_error(error))
    else:
        log.warning("%s failed: %s", what, describe_error(error))


async def post(
    client: discord.Client,
    channel_id: int,
    message: Message,
    identity: object,
    *,
    quietly: bool = False,
) -> discord.Message:
    """Post a message. A retry with the same `identity` is safe: Discord returns the first message.

    With `quietly`, nobody is notified, not even users who follow every message in the channel.
    """
    nonce = blake2b(repr((channel_id, identity)).encode(), digest_size=12).hexdigest()
    channel = client.get_partial_messageable(channel_id)
    return await channel.send(**to_send(message, mention=not quietly), nonce=nonce, silent=quietly)


async def edit(client: discord.Client, channel_id: int, message_id: int, message: Message) -> bool:
    """Edit a message, and return True. Return False if the message has been deleted."""
    old = client.get_partial_messageable(channel_id).get_partial_message(message_id)
    try:
        await old.edit(**to_edit(message))
    except discord.HTTPException as error:
        if error.code != UNKNOWN_MESSAGE:
            raise
        return False
    return True


def has_same_text(sent: discord.Message, message: Message) -> bool:
    """Whether the message that Discord returned has the text of `message`."""
    if message.embed is None:
        return sent.content.split() == _clipped_content(message).split()
    return _words_in_embeds(sent.embeds) == _words_in_embeds([message.embed])


def users_notified_by(message: Message) -> list[int]:
    """Return the users whom posting this notifies: those in `pings` whom its text mentions."""
    if not message.pings:
        return []
    named = _mentioned_users(_clipped_content(message))
    return [user for user in dict.fromkeys(message.pings) if user in named]


def to_send(message: Message, *, mention: bool = True) -> dict[str, Any]:
    """The keyword arguments for any of discord.py's ways to send a message."""
    users = users_notified_by(message) if mention else []
    arguments = _common_arguments(message, users) | {"files": _files(message) or None}
    return {name: value for name, value in arguments.items() if value is not None}


def to_edit(message: Message, *, mention: bool = True) -> dict[str, Any]:
    """Return the keyword arguments for an edit.

    It replaces everything, unless `keeps_embed` is set.

    An edit notifies nobody. Mentions are still allowed, because Discord would otherwise stop
    highlighting the message for the users whom it names.
    """
    users = _mentioned_users(_clipped_content(message)) if mention else []
    arguments = _common_arguments(message, users)
    if message.keeps_embed:
        del arguments["embed"]
        return arguments
    return arguments | {"attachments": _files(message)}


def _common_arguments(message: Message, may_mention: Sequence[int]) -> dict[str, Any]:
    allowed = discord.AllowedMentions.none()
    allowed.users = [discord.Object(user) for user in may_mention] or False
    return {
        "content": _clipped_content(message) or None,
        "embed": message.embed,
        "view": _make_view(message),
        "allowed_mentions": allowed,
    }


def _clipped_content(message: Message) -> str:
    """Return the message's text, cut to Discord's limit without leaving half of a mention."""
    if length(message.content) <= CONTENT:
        return message.content
    return re.sub(r"<@?\d*…$", "…", clip(message.content, CONTENT))


def _mentioned_users(content: str) -> list[int]:
    return list(dict.fromkeys(map(int, _MENTION.findall(content))))[:MAX_MENTIONS]


def _words_in_embeds(embeds: Sequence[discord.Embed]) -> list[str]:
    """Discord trims the white space of what it stores, so texts are compared word by word."""
    texts = (f"{embed.title or ''} {embed.description or ''}" for embed in embeds)
    return [word for text in texts for word in text.split()]


def _files(message: Message) -> list[discord.File]:
    return [
        discord.File(io.BytesIO(file.data), file.name, description=file.alt)
        for file in message.files
    ]


def _make_view(message: Message) -> discord.ui.View | None:
    rows = [row for row in message.rows if row]
    if not rows:
        return None
    view = discord.ui.View(timeout=None)
    try:
        for number, row in enumerate(rows):
            for control in row:
                control.row = number
                view.add_item(control)
    except ValueError as error:
        raise Malformed(error) from error
    # The bot routes taps by custom id. Stopping the view keeps discord.py from storing it for ever.
    view.stop()
    return view
