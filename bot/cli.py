"""The `longwatch` command line: run, check, demo, backup, copy and health."""

import argparse
import asyncio
import http.client
import io
import os
import re
import sys
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path

from pydantic import ValidationError
from sqlalchemy import URL

from bot import running
from bot.running import CannotStart
from bot.settings import Settings
from bot.store.backup import back_up
from bot.store.copying import copy_to_postgres
from bot.store.database import Database
from bot.store.engines import parse_url, sqlite_file
from bot.store.errors import StorageError

# A channel's id: by itself, as a mention, or in a link to the channel or to a message in it.
_CHANNEL = re.compile(r"(?:<#|https://[\w.]+/channels/\d+/)?(\d{15,20})(?:>|/\d*)?", re.ASCII)


def main(argv: Sequence[str] | None = None) -> int:
    # On a console that isn't UTF-8, show a ? for a symbol that it lacks, and don't crash.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    arguments = _make_parser().parse_args(argv)
    try:
        status: int = arguments.command(arguments)
    except CannotStart as error:
        print(error, file=sys.stderr)
    except StorageError as error:
        print(f"Longwatch stopped: {error}.", file=sys.stderr)
        if error.driver_message:
            print(f"The driver said: {error.driver_message}", file=sys.stderr)
        print("Check the database's URL, or see docs/hosting.md.", file=sys.stderr)
    except KeyboardInterrupt:
        if arguments.command in (_run, _demo):
            return 0
        print("Interrupted before it was done. Run it again.", file=sys.stderr)
    except BrokenPipeError:
        return 0
    else:
        return status
    return 1


def _make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "longwatch", description="Sleep deprivation for tabletop campaigns, on Discord."
    )
    commands = parser.add_subparsers(required=True, metavar="command")
    commands.add_parser("run", help="connect to Discord").set_defaults(command=_run)
    check = commands.add_parser(
        "check", help="try the set-up, and post and delete each kind of message in a channel"
    )
    check.add_argument(
        "channel", metavar="CHANNEL", type=_parse_channel_id, help="its link or its id"
    )
    check.set_defaults(command=_check)
    demo = commands.add_parser("demo", help="play at a local table, with no token or network")
    demo.add_argument(
        "--transcript", action="store_true", help="print a short game of each ruleset, and exit"
    )
    demo.set_defaults(command=_demo)
    backup = commands.add_parser("backup", help="copy the database, even while the bot runs")
    backup.add_argument("target", nargs="?", help="a new file or a folder (default: backups/)")
    backup.set_defaults(command=_backup)
    copy = commands.add_parser("copy", help="copy the SQLite database to PostgreSQL, and check it")
    copy.add_argument("url", metavar="URL", help="an empty database, as postgresql://...")
    copy.set_defaults(command=_copy)
    commands.add_parser("health", help="exit 0 if the running bot is well").set_defaults(
        command=_health
    )
    return parser


def _parse_channel_id(typed: str) -> int:
    if match := _CHANNEL.fullmatch(typed.strip()):
        return int(match[1])
    raise argparse.ArgumentTypeError(
        "give the channel's link or id, not its name. In Discord, right-click it and Copy Link."
    )


def _load_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as invalid:
        error = invalid.errors()[0]
        name = str(error["loc"][0]).upper() if error["loc"] else "A setting"
        raise CannotStart(
            f"{name} is wrong: {error['msg']}.\n.env.example explains each setting."
        ) from None
    except UnicodeError:
        raise CannotStart(
            ".env is not UTF-8. PowerShell's > saves a file as UTF-16.\n"
            "Open it in an editor such as Notepad, and save it with the encoding UTF-8."
        ) from None
    except OSError as error:
        raise CannotStart(
            f".env can't be read: {error.strerror}.\nLet this user read it."
        ) from None


def _run(_arguments: argparse.Namespace) -> int:
    return running.run(_load_settings())


def _check(arguments: argparse.Namespace) -> int:
    from bot.check.checking import check

    return check(_load_settings(), arguments.channel)


def _demo(arguments: argparse.Namespace) -> int:
    try:
        from bot.demo import server, transcript
    except ModuleNotFoundError as missing:
        raise CannotStart(
            f"The demo needs {missing.name}, which comes with the demo extra.\n"
            "In a clone of Longwatch, run: pip install '.[demo]'"
        ) from None
    return transcript.print_transcripts() if arguments.transcript else server.serve()


def _backup(arguments: argparse.Namespace) -> int:
    url = parse_url(_load_settings().database_url.get_secret_value())
    target = Path(arguments.target) if arguments.target else None
    # A final slash means a folder, but `Path` drops it. Make the folder now, so that the backup
    # doesn't take it for the name of a new file.
    if target and arguments.target.endswith(("/", os.sep)):
        with suppress(OSError):  # The backup then fails there too, and says why.
            target.mkdir(parents=True)
    print(asyncio.run(back_up(url, target)))
    return 0


def _copy(arguments: argparse.Namespace) -> int:
    source = Database(_load_settings().database_url.get_secret_value())
    file, target = sqlite_file(source.url), parse_url(arguments.url, "the target")
    if file is None or sqlite_file(target):
        raise CannotStart(
            "longwatch copy goes from SQLite to PostgreSQL.\n"
            "DATABASE_URL names the SQLite file, and the command takes a postgresql:// URL."
        )
    if not file.exists():
        raise StorageError(f"there is no database at {file}")
    for table, count in asyncio.run(_copy_all(source, target)).items():
        print(f"{count:>12,} {table}")
    print("Every row was copied and checked. Now set DATABASE_URL to the new database.")
    return 0


async def _copy_all(source: Database, target: URL) -> dict[str, int]:
    try:
        # Opening locks the file. That fails if a bot is using it, and stops one from starting
        # meanwhile.
        await source.open()
        return await copy_to_postgres(source.url, target)
    finally:
        await source.close()


def _health(_arguments: argparse.Namespace) -> int:
    port = _load_settings().health_port
    if port is None:
        raise CannotStart(
            "HEALTH_PORT is not set.\nSet it for both longwatch run and longwatch health."
        )
    try:
        with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=5)) as connection:
            connection.request("GET", "/health")
            answer = connection.getresponse()
            print(answer.read().decode())
            return int(answer.status != http.client.OK)
    except (OSError, http.client.HTTPException):
        print(f"no answer on port {port}")
        return 1
