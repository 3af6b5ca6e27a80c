"""Finds the members whom a roster names, without the privileged members intent."""

import asyncio
import re
from collections.abc import Collection
from contextlib import suppress

import discord

from rules.names import name_key

# Each is a request over the gateway, which allows 120 a minute for everything.
MOST_NAMES = 25
MOST_FOUND = 100
PATIENCE_SECONDS = 10

_MENTION_OR_ID = re.compile(r"(?:<@!?)?([0-9]{15,19})>?")


async def find(guild: discord.Guild | None, texts: Collection[str]) -> dict[str, int]:
    """Those that mean exactly one member. Whoever imports is asked about the rest."""
    found: dict[str, int] = {}
    ids = {text: int(match[1]) for text in texts if (match := _MENTION_OR_ID.fullmatch(text))}
    if guild is None:
        return found
    with suppress(TimeoutError):
        async with asyncio.timeout(PATIENCE_SECONDS):
            if wanted := list(set(ids.values()))[:MOST_FOUND]:
                members = await guild.query_members(user_ids=wanted, limit=MOST_FOUND, cache=False)
                here = {member.id for member in members if not member.bot}
                found |= {text: user for text, user in ids.items() if user in here}
            for text in sorted(set(texts).difference(ids))[:MOST_NAMES]:
                if user := await _called(guild, text.removeprefix("@") or text):
                    found[text] = user
    return found


async def _called(guild: discord.Guild, name: str) -> int | None:
    members = await guild.query_members(name, limit=MOST_FOUND, cache=False)
    matches = [
        member.id
        for member in members
        if not member.bot
        and name_key(name)
        in map(name_key, filter(None, (member.name, member.global_name, member.nick)))
    ]
    return matches[0] if len(matches) == 1 else None
