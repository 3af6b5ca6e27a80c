"""Bugs in answering a command or a tap."""

import asyncio
from math import inf

import discord

from bot.delivery import reply
from bot.delivery.access import Access

from .planting import overwrite, shows_as, wrap


@shows_as("the table sees the change")
def failed_replies_count_as_shown() -> None:
    @wrap(reply.Reply, "send")
    async def _(send, *args):
        return await send(*args) or 1


@shows_as("a slow command defers")
def nothing_is_deferred() -> None:
    overwrite(reply, "DEFER_AFTER", 3600)
    overwrite(reply, "LATE_AFTER", 3600)


@shows_as("an expired one changes nothing")
def late_interactions_count() -> None:
    overwrite(reply.Reply, "require_acknowledged_if_late", lambda _: asyncio.sleep(0))


@shows_as("it defers first")
def files_go_with_the_acknowledgement() -> None:
    overwrite(reply, "SLOW_UPLINK", inf)


@shows_as("only the GM sees them")
def follow_ups_are_public() -> None:
    @wrap(discord.Webhook, "send")
    def _(send, *args, **options):
        return send(*args, **options | {"ephemeral": False})


@shows_as("a warning at the first command")
def access_is_not_checked() -> None:
    overwrite(Access, "warning", lambda *_: None)
