"""The gateway: shards, heartbeats, events and resuming."""

import asyncio
import json
import struct
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from aiohttp import WSMsgType, web
from discord.gateway import DiscordWebSocket as Op

from .basics import Json, snowflake
from .model import BOT, Guild

AUTHENTICATION_FAILED = 4004

# A gateway event: the server that it concerns (None for a direct message), its name and its JSON.
Event = tuple[Guild | None, str, str]


@dataclass(eq=False)
class Session:
    shard_id: int
    shard_count: int
    transport: asyncio.Transport
    id: str = field(default_factory=lambda: str(snowflake()))
    sequence: int = 0
    # By sequence number: the frames that a resume would have to send again.
    unconfirmed: dict[int, bytes] = field(default_factory=dict)

    def serves(self, guild: Guild | None) -> bool:
        return self.shard_id == ((guild.id >> 22) % self.shard_count if guild else 0)

    def send(self, events: Iterable[Event]) -> None:
        frames = []
        for _, name, data in events:
            self.sequence += 1
            frames.append(_frame(f'{{"op":0,"s":{self.sequence},"t":"{name}","d":{data}}}'))
            self.unconfirmed[self.sequence] = frames[-1]
        if not self.transport.is_closing():
            self.transport.write(b"".join(frames))

    def confirm(self, sequence: int | None) -> None:
        self.unconfirmed = {n: each for n, each in self.unconfirmed.items() if n > (sequence or 0)}


class Gateway:
    """The fake's WebSocket gateway. `identifies` and `resumes` count new and resumed sessions."""

    def __init__(self, token: str, guilds: list[Guild]) -> None:
        self.url = ""
        self.identifies = 0
        self.resumes = 0
        self._token, self._guilds = token, guilds
        self._sessions: dict[str, Session] = {}
        self._reachable = asyncio.Event()
        self._reachable.set()

    @property
    def is_connected(self) -> bool:
        return any(not session.transport.is_closing() for session in self._sessions.values())

    def dispatch(self, *events: Event) -> None:
        """Send each shard its events in one write. A dropped shard gets them when it resumes."""
        for session in self._sessions.values():
            session.send(event for event in events if session.serves(event[0]))

    def drop(self, shard_id: int | None = None, *, resumable: bool = True) -> None:
        """Cut one shard's connection, or all. If not resumable, events in the gap are lost."""
        for session in list(self._sessions.values()):
            if shard_id in (None, session.shard_id):
                session.transport.abort()
                if not resumable:
                    del self._sessions[session.id]

    @contextmanager
    def outage(self, *, resumable: bool = True) -> Iterator[None]:
        """Disconnect every shard until the block ends.

        If not `resumable`, missed events are lost.
        """
        self._reachable.clear()
        self.drop(resumable=resumable)
        try:
            yield
        finally:
            self._reachable.set()

    async def serve(self, request: web.Request) -> web.WebSocketResponse:
        await self._reachable.wait()
        socket = web.WebSocketResponse(compress=False)
        await socket.prepare(request)
        await socket.send_json({"op": Op.HELLO, "d": {"heartbeat_interval": 41250}})
        session = None
        async for frame in socket:
            if frame.type is not WSMsgType.TEXT:
                break
            packet = frame.json()
            op, data = packet["op"], packet["d"]
            if op == Op.HEARTBEAT:
                if session:
                    session.confirm(data)
                await socket.send_json({"op": Op.HEARTBEAT_ACK})
            elif op in (Op.IDENTIFY, Op.RESUME) and data["token"] != self._token:
                await socket.close(code=AUTHENTICATION_FAILED)
            elif op == Op.IDENTIFY:
                session = self._identify(data, request.transport)
            elif op == Op.RESUME and data["session_id"] in self._sessions:
                session = self._resume(data, request.transport)
            elif op == Op.RESUME:
                await socket.send_json({"op": Op.INVALIDATE_SESSION, "d": False})
            elif op == Op.REQUEST_MEMBERS and session:
                session.send(self._members(data))
        return socket

    def _members(self, asked: Json) -> Iterator[Event]:
        """Answer a search for members. As on Discord, a server without the bot never answers."""
        for guild in self._guilds:
            if guild.has_bot and guild.id == int(asked["guild_id"]):
                if ids := set(map(int, asked.get("user_ids", ()))):
                    found = [guild.member_payload(user) for user in guild.members if user.id in ids]
                else:
                    found = guild.search(asked["query"], min(asked["limit"], 100))
                chunk = {"guild_id": str(guild.id), "members": found, "nonce": asked.get("nonce")}
                chunk |= {"chunk_index": 0, "chunk_count": 1}
                yield guild, "GUILD_MEMBERS_CHUNK", json.dumps(chunk)

    def _identify(self, data: Json, transport: asyncio.Transport) -> Session:
        self.identifies += 1
        session = Session(*data.get("shard", (0, 1)), transport)
        for old in list(self._sessions.values()):
            if old.shard_id == session.shard_id and old.transport.is_closing():
                del self._sessions[old.id]
        self._sessions[session.id] = session
        guilds = [guild for guild in self._guilds if guild.has_bot and session.serves(guild)]
        ready = {
            "user": BOT.payload(),
            "application": {"id": str(BOT.id), "flags": 0},
            "session_id": session.id,
            "resume_gateway_url": self.url,
            "shard": [session.shard_id, session.shard_count],
            "guilds": [{"id": str(guild.id), "unavailable": True} for guild in guilds],
        }
        arrivals = [
            (guild, "GUILD_CREATE", json.dumps(guild.payload() | {"unavailable": False}))
            for guild in guilds
            if not guild.unavailable
        ]
        session.send([(None, "READY", json.dumps(ready)), *arrivals])
        return session

    def _resume(self, data: Json, transport: asyncio.Transport) -> Session:
        self.resumes += 1
        session = self._sessions[data["session_id"]]
        session.transport = transport
        session.confirm(data["seq"])
        transport.write(b"".join(session.unconfirmed.values()))
        session.send([(None, "RESUMED", "{}")])
        return session


def _frame(text: str) -> bytes:
    """Make a WebSocket text frame, so that many can share one write, which aiohttp can't do."""
    data = text.encode()
    if len(data) < 126:
        return struct.pack("!BB", 0x81, len(data)) + data
    if len(data) < 1 << 16:
        return struct.pack("!BBH", 0x81, 126, len(data)) + data
    return struct.pack("!BBQ", 0x81, 127, len(data)) + data
