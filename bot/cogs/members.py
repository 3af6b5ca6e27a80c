"""Looks up the server members whom a roster file names, without the privileged members intent."""

import asyncio
import re
from collections.abc import Collection
from contextlib import suppress

import discord

from rules.names import name_key

# The most names to look up. Each takes up to three gateway requests, of the bot's 120 a minute.
MOST_NAMES = 25
MOST_FOUND = 100
TIMEOUT_SECONDS = 10

_MENTION_OR_ID = re.compile(r"(?:<@!?)?([0-9]{15,19})>?")
_APOSTROPHE = re.compile("['’‘\u02bc]")


async def find_user_ids(guild: discord.Guild | None, texts: Collection[str]) -> dict[str, int]:
    """Return the user id for each name, mention or id that matches exactly one member.

    Texts that match nobody or several members are left out, as are any that time runs out for.
    """
    found: dict[str, int] = {}
    ids = {text: int(match[1]) for text in texts if (match := _MENTION_OR_ID.fullmatch(text))}
    if guild is None:
        return found
    with suppress(TimeoutError):
        async with asyncio.timeout(TIMEOUT_SECONDS):
            if wanted := list(set(ids.values()))[:MOST_FOUND]:
                members = await guild.query_members(user_ids=wanted, limit=MOST_FOUND, cache=False)
                here = {member.id for member in members if not member.bot}
                found |= {text: user for text, user in ids.items() if user in here}
            for text in sorted(set(texts).difference(ids))[:MOST_NAMES]:
                if user := await _find_member_by_name(guild, text.removeprefix("@") or text):
                    found[text] = user
    return found


async def _find_member_by_name(guild: discord.Guild, name: str) -> int | None:
    """Return the id of the only member with this username, display name or nickname, or None."""
    # Discord's search treats ' and the ’ that phones type as different letters, so try both.
    spellings = {name, *(_APOSTROPHE.sub(apostrophe, name) for apostrophe in "'’")}
    matches = set()
    for spelling in spellings:
        for member in await guild.query_members(spelling, limit=MOST_FOUND, cache=False):
            known_as = filter(None, (member.name, member.global_name, member.nick))
            if not member.bot and name_key(name) in map(name_key, known_as):
                matches.add(member.id)
    return matches.pop() if len(matches) == 1 else None
