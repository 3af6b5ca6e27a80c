"""The HTTP side of the fake REST API: reads a request, applies any injected fault, and answers."""

import asyncio
import json
from functools import partial
from math import ceil
from typing import Any

from aiohttp import web

from .content import Attachment
from .errors import ApiError, Code
from .faults import Fault, LoggedRequest
from .limits import UPLOAD_BYTES
from .rates import GlobalLimit, Uplink
from .routes import ROUTES, ApiRequest, Endpoint
from .world import World

API_PATH = "/api/v10"

_HEADERS = {
    # discord.py parses the body only if the type is exactly this, with no charset.
    "Content-Type": "application/json",
    # discord.py takes a 429 without this header for a ban.
    "Via": "1.1 loopback",
    # Without these, discord.py sends one request at a time to a channel, which would hide races.
    "X-RateLimit-Limit": "5",
    "X-RateLimit-Remaining": "4",
    "X-RateLimit-Reset-After": "0.001",
}


class Rest:
    def __init__(self, world: World) -> None:
        self.faults: list[Fault] = []
        self.log: list[LoggedRequest] = []
        self.limit, self.uplink = GlobalLimit(), Uplink()
        # While this event is not set, requests made with the bot's token are held up before
        # arriving.
        self.flowing = asyncio.Event()
        self.flowing.set()
        # How many of the stuck requests the bot has stopped waiting for.
        self.given_up_in_stall = 0
        self._world = world

    def application(self) -> web.Application:
        app = web.Application(client_max_size=10 * UPLOAD_BYTES)
        app.router.add_get("/gateway", self._world.gateway.serve)
        download = Endpoint("GET", "/attachments/{attachment}/{filename}", self.download)
        app.router.add_get(download.path, partial(self._serve, download))
        for route in ROUTES:
            app.router.add_route(route.method, API_PATH + route.path, partial(self._serve, route))
        app.router.add_route("*", "/{path:.*}", self._unknown)
        return app

    def download(self, call: ApiRequest) -> bytes:
        return self._world.attachments[int(call.params["attachment"])].data

    async def _unknown(self, request: web.Request) -> web.Response:
        self.log.append(LoggedRequest(request.method, "unknown", request.path, status=404))
        return _json({"code": 0, "message": "The loopback Discord has no such route"}, 404)

    async def _serve(self, route: Endpoint, request: web.Request) -> web.Response:
        call = await self._read(request)
        entry = LoggedRequest(route.method, route.name, request.path, call.channel, call.body)
        self.log.append(entry)
        await self.uplink.carry(sum(len(file.data) for file in call.files))
        if _uses_bot_token(call):
            await self._wait_while_stalled()
            if wait := self.limit.count_request():
                entry.status = 429
                return _over_global_limit(wait)
        fault = next((each for each in self.faults if each.apply_to(entry)), None)
        if entry.fault == "hang":
            await fault.cleared.wait()

        if entry.fault == 429:
            response = _json({"retry_after": fault.retry_after, "global": False}, 429)
        elif isinstance(entry.fault, int):
            response = web.Response(status=entry.fault, text="Injected fault")
        else:
            response = self._answer(route, request, call, entry)

        if entry.fault == "lose_answer":
            await fault.cleared.wait()
        if entry.fault in ("lose_answer", "cut"):
            request.transport.abort()
        else:
            entry.status = response.status
        return response

    async def _wait_while_stalled(self) -> None:
        try:
            await self.flowing.wait()
        except asyncio.CancelledError:
            self.given_up_in_stall += 1
            raise

    def _answer(
        self, route: Endpoint, request: web.Request, call: ApiRequest, entry: LoggedRequest
    ) -> web.Response:
        try:
            signed = request.headers.get("Authorization") == f"Bot {self._world.token}"
            if _uses_bot_token(call) and not signed:
                raise ApiError(Code.UNAUTHORIZED)
            if any(len(file.data) > UPLOAD_BYTES for file in call.files):
                raise ApiError(Code.TOO_LARGE)
            result = route.handle(call)
        except ApiError as error:
            entry.code = error.code
            return _json({"code": error.code, "message": str(error)}, error.status)
        if result is None:
            return web.Response(status=204)
        return web.Response(body=result) if isinstance(result, bytes) else _json(result)

    async def _read(self, request: web.Request) -> ApiRequest:
        body: Any = {}
        files: list[Attachment] = []
        if request.content_type == "multipart/form-data":
            async for part in await request.multipart():
                if part.name == "payload_json":
                    body = await part.json()
                else:
                    files.append(self._world.upload(part.filename, bytes(await part.read())))
        elif raw := await request.read():
            body = json.loads(raw)
        params = {**request.query, **request.match_info}
        interaction = self._world.interactions.get(int(params.get("token", 0)))
        channel = self._world.channels.get(int(params.get("channel", 0)))
        if interaction:
            channel = interaction.channel
        return ApiRequest(self._world, params, body, files, channel, interaction)


def _uses_bot_token(call: ApiRequest) -> bool:
    """Whether the request needs the bot's token and counts towards its global rate limit.

    Replies to interactions and downloads do neither.
    """
    return "token" not in call.params and "attachment" not in call.params


def _over_global_limit(wait: float) -> web.Response:
    body = {"message": "You are being rate limited.", "retry_after": wait, "global": True}
    headers = {name: _HEADERS[name] for name in ("Content-Type", "Via")}
    headers |= {"X-RateLimit-Global": "true", "X-RateLimit-Scope": "global"}
    headers |= {"Retry-After": str(ceil(wait))}
    return web.Response(status=429, body=json.dumps(body).encode(), headers=headers)


def _json(data: Any, status: int = 200) -> web.Response:
    return web.Response(status=status, body=json.dumps(data).encode(), headers=_HEADERS)
