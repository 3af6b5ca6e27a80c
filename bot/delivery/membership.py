"""Which servers the bot is in. Data is erased on the strength of this, so it errs towards "in"."""

from collections import defaultdict

import discord


class Membership:
    """Adds what discord.py's cache of servers misses.

    If a gateway session is lost, so are its events. The new session lists the bot's servers, and
    discord.py makes a new `Guild` for each, but keeps the old one of any that is not listed. We
    take a server for gone only on two signs: its old `Guild` is still there, and the new session
    never announced it.
    """

    def __init__(self, client: discord.Client) -> None:
        self._client = client
        # By shard, while it is offline: the servers that it had.
        self._offline: dict[int, list[discord.Guild]] = {}
        # By shard: the servers that its new session did not list, and has yet to announce.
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
        """The shard has a new session, whose list of servers is now in the cache."""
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
        """The new session has finished announcing its servers."""
        self._gone |= self._unlisted.pop(shard_id, set())

    def _shard_of(self, guild_id: int) -> int:
        return (guild_id >> 22) % (self._client.shard_count or 1)
