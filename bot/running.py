"""`longwatch run`: connect, say how to invite the bot, and stop cleanly."""

import asyncio
import gc
import logging
import signal
import sys
from collections.abc import Iterator
from contextlib import AsyncExitStack, suppress

import aiohttp
import discord

from bot import portal
from bot.app import PERMISSIONS, Longwatch, create_bot
from bot.settings import Settings
from bot.store.postgres_url import unmet_safeguards

log = logging.getLogger("longwatch")

TOKEN_ADVICE = (
    "Get one at https://discord.com/developers/applications (your app, Bot, Reset Token), "
    "and put it in .env as DISCORD_TOKEN=..."
)
CERTIFICATE_ADVICE = (
    'Python may lack root certificates. On macOS, run "Install Certificates.command" in its '
    "folder under Applications; elsewhere, see docs/hosting.md."
)
# Wait this long before exiting after a crash. A supervisor restarts the bot at once, and Discord
# resets the token of a bot that logs in over 1,000 times a day.
CRASH_PAUSE_SECONDS = 90


class CannotStart(Exception):
    """A mistake in the set-up. Its text is two lines: what is wrong, and what to do."""


class RedactingFormatter(logging.Formatter):
    """Keeps the token out of every log line, tracebacks included."""

    def __init__(self, token: str) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s")
        self._token = token

    def format(self, record: logging.LogRecord) -> str:
        return super().format(record).replace(self._token, "[token]")


def run(settings: Settings) -> int:
    """Serve until stopped, and give the exit status."""
    token = read_token(settings)
    start_logging(token, settings.log_level)
    tune_interpreter()
    return asyncio.run(_serve(create_bot(settings), settings, token))


def read_token(settings: Settings) -> str:
    token = settings.discord_token.get_secret_value().strip().removeprefix("Bot ")
    if not token:
        raise CannotStart(f"DISCORD_TOKEN is not set.\n{TOKEN_ADVICE}")
    if not (token.isascii() and token.isprintable()) or " " in token:
        raise CannotStart(f"DISCORD_TOKEN has spaces or stray characters in it.\n{TOKEN_ADVICE}")
    return token


def start_logging(token: str, level: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(RedactingFormatter(token))
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    # Libraries stay at WARNING: their debug lines hold interaction tokens and players' data.
    for name in ("longwatch", "bot"):
        logging.getLogger(name).setLevel(level)


def tune_interpreter() -> None:
    # Heavy work runs in threads. Switching threads every millisecond keeps the event loop
    # responsive.
    sys.setswitchinterval(0.001)
    # A full garbage collection stops every thread, for 100 ms under load. This makes them rare.
    gc.set_threshold(5_000, 1, 500)


async def _serve(bot: Longwatch, settings: Settings, token: str) -> int:
    main = asyncio.current_task()
    assert main is not None
    with suppress(NotImplementedError):  # Windows has only Ctrl+C, which cancels by itself.
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, main.cancel)
    try:
        async with bot, AsyncExitStack() as stack:
            await bot.database.open()
            if settings.health_port:
                await _serve_health(bot, settings.health_port, stack)
            await log_in(bot, token)
            for warning in _setup_warnings(bot, settings):
                log.warning(warning)
            # With no SHARD_COUNT this is None, and discord.py then asks Discord how many to use.
            bot.shard_count = settings.shard_count  # type: ignore[assignment]
            # The objects made so far live as long as the process, so garbage collections can skip
            # them.
            gc.freeze()
            return await _stay_connected(bot)
    except asyncio.CancelledError:
        log.info("Stopped")
        return 0


async def _serve_health(bot: Longwatch, port: int, stack: AsyncExitStack) -> None:
    # Imported here, so that a bot with no health check keeps no web server in memory.
    from bot import health

    try:
        await stack.enter_async_context(health.serving(bot, port))
    except OSError:
        raise CannotStart(
            f"HEALTH_PORT {port} is taken, or not allowed.\nGive each process a free port."
        ) from None


async def log_in(bot: Longwatch, token: str) -> None:
    try:
        await bot.login(token)
    except discord.LoginFailure:
        raise CannotStart(f"Discord did not accept DISCORD_TOKEN.\n{TOKEN_ADVICE}") from None
    except aiohttp.ClientConnectorCertificateError as error:
        raise CannotStart(
            f"Discord's certificate can't be checked: {error.certificate_error}.\n"
            f"{CERTIFICATE_ADVICE}"
        ) from None
    except (discord.HTTPException, aiohttp.ClientError, OSError) as error:
        raise CannotStart(
            f"Discord can't be reached ({type(error).__name__}).\nCheck the network and try again."
        ) from None
    invite = portal.invite_url(bot, PERMISSIONS)
    log.info("Logged in as %s. Invite it to a server: %s", bot.user, invite)


def _setup_warnings(bot: Longwatch, settings: Settings) -> Iterator[str]:
    if bot.application:
        for mistake in portal.find_mistakes(bot.application, PERMISSIONS):
            yield f"In the Developer Portal, under {mistake}"
    if not settings.privacy_policy_url:
        yield "PRIVACY_POLICY_URL is not set. Discord's terms ask an app to link its policy."
    for option in unmet_safeguards(bot.database.url):
        yield (
            f"DATABASE_URL asks for {option}, which asyncpg lacks. "
            "To check the server's identity, use sslmode=verify-full&sslrootcert=system."
        )


async def _stay_connected(bot: Longwatch) -> int:
    try:
        await bot.connect()
    except Exception:
        log.exception("Lost Discord for good. Exiting in %d seconds", CRASH_PAUSE_SECONDS)
        await asyncio.sleep(CRASH_PAUSE_SECONDS)
        return 1
    return 0
