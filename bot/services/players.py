"""`/me`: a player's own settings in one campaign."""

import re
from dataclasses import replace
from functools import cache
from zoneinfo import available_timezones

from bot.services import runs
from bot.services.limits import MAX_PLAYERS
from bot.services.model import Player
from bot.services.report import Line, Report
from bot.services.settings import means_off, on_off
from bot.services.turn import Turn
from rules.advance import no_dice
from rules.errors import Refusal, quoted
from rules.gametime import time_of_day
from rules.grammar import parse_time_of_day
from rules.stats import fold


def me(
    turn: Turn, roll_for_me: bool | None, quiet: str | None, timezone: str | None, dm: bool | None
) -> Report:
    user = turn.caller.user_id
    before = player = turn.game.player(user)
    if timezone:
        player = replace(player, timezone=_zone(timezone))
    if quiet:
        player = replace(player, quiet_hours=None if means_off(quiet) else _hours(quiet))
    if roll_for_me is not None:
        player = replace(player, roll_for_me=roll_for_me)
    if dm is not None:
        player = replace(player, direct_messages=dm)
    if user and player != before:
        _save(turn, user, player)
    hours = "–".join(map(time_of_day, player.quiet_hours)) if player.quiet_hours else "none"
    lines = [
        Line("Roll for me", on_off(player.roll_for_me)),
        Line("Quiet hours", hours),
        Line("Time zone", player.timezone),
        Line("Reminders", "by direct message" if player.direct_messages else "in the channel"),
    ]
    return Report(f"You in {turn.game.name}", lines, private=True)


@cache
def timezones() -> dict[str, str]:
    """Each zone by its folded name. This reads the disk, so call it off the event loop."""
    return {fold(zone): zone for zone in sorted(available_timezones()) if "GMT" not in zone}


def _save(turn: Turn, user: int, player: Player) -> None:
    turn.require_confirmed()
    players = turn.game.players | {user: player}
    if len(players) > MAX_PLAYERS:
        raise Refusal(
            f"A campaign keeps the settings of {MAX_PLAYERS} players, and this one is full."
        )
    turn.update(players=players)
    turn.record("/me")
    if (advance := turn.game.advance) and player.roll_for_me and user in turn.game.awaited:
        mine = (run.start for run in advance.waiting if run.start.identity.owner == user)
        runs.carry_on(turn, advance, {character.id: no_dice for character in mine})


def _zone(text: str) -> str:
    zones, key = timezones(), fold(text[:100])
    cities = [zone for zone in zones.values() if fold(zone.rpartition("/")[2]) == key]
    if key == "gmt" or key in zones or cities:
        return "UTC" if key == "gmt" else zones.get(key) or cities[0]
    raise Refusal(f"I don't know the time zone {quoted(text)}. Try a city, such as Europe/Berlin.")


def _hours(text: str) -> tuple[int, int]:
    times = re.split(r"[-–—]|\bto\b|\buntil\b", text[:100].casefold())
    if len(times) != 2:
        raise Refusal(f"I can't read {quoted(text)} as quiet hours. Try 23:00-07:00, or off.")
    start, end = map(parse_time_of_day, times)
    if start == end:
        raise Refusal("Quiet hours must end at another time than they start. Try 23:00-07:00.")
    return start, end
