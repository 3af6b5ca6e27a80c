"""Tracks which servers the bot is in.

A server's data is erased some time after the bot leaves it. So when in doubt, this never says that
the bot has left.
"""

from collections import defaultdict

import discord


class Membership:
    """Corrects discord.py's cache of servers, which can keep a server that removed the bot.

    If the bot is removed while its gateway session is lost, no event tells it. The new session
    lists the bot's servers, and discord.py makes a new `Guild` for each, but keeps the old `Guild`
    of any that is not listed. So a server counts as gone only if its old `Guild` is still cached
    and the new session never announced it.
    """

    def __init__(self, client: discord.Client) -> None:
        self._client = client
        # For each shard that is offline: the servers that it had when it disconnected.
        self._offline: dict[int, list[discord.Guild]] = {}
        # For each shard: the cached servers that its new session has neither listed nor announced.
        self._unlisted: dict[int, set[int]] = defaultdict(set)
        # Servers that are still in the cache, though the bot is no longer in them.
        self._gone: set[int] = set()

    def is_member(self, guild_id: int) -> bool | None:
        """Whether the bot is in a server, or None while it can't know.

        A server that is down stays in the cache, marked as unavailable, and counts as "in".
        """
        if self._client.get_guild(guild_id) and guild_id not in self._gone:
            return True
        is_online = self._client.is_ready() and self._shard_of(guild_id) not in self._offline
        return False if is_online else None

    def shard_disconnected(self, shard_id: int) -> None:
        guilds = self._client.guilds
        self._offline[shard_id] = [guild for guild in guilds if guild.shard_id == shard_id]

    def shard_resumed(self, shard_id: int) -> None:
        self._offline.pop(shard_id, None)

    def session_started(self, shard_id: int) -> None:
        """After a shard reconnects from scratch, note the servers that Discord didn't list again.

        The bot may have been removed from those while it was offline. discord.py makes a new object
        for each server that is listed, so one whose old object is still cached was left out.
        """
        self._unlisted[shard_id] = set()
        for old in self._offline.pop(shard_id, ()):
            if self._client.get_guild(old.id) is old:
                self._unlisted[shard_id].add(old.id)
            else:
                self._gone.discard(old.id)

    def server_announced(self, guild: discord.Guild) -> None:
        self._unlisted[guild.shard_id].discard(guild.id)
        self._gone.discard(guild.id)

    def session_ready(self, shard_id: int) -> None:
        """Count the servers that the new session never announced as gone."""
        self._gone |= self._unlisted.pop(shard_id, set())

    def _shard_of(self, guild_id: int) -> int:
        return (guild_id >> 22) % (self._client.shard_count or 1)
