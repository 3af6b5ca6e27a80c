"""`/me`: a player's own settings in one campaign. Changing them is not an undo step."""

import re
from functools import cache
from zoneinfo import available_timezones

from msgspec.structs import replace

from bot.services.advance import rolling
from bot.services.core.caller import Caller
from bot.services.core.campaigns import Campaigns
from bot.services.core.consequences import Acted
from bot.services.core.report import Line, Report, on_off
from bot.services.core.stored.game import Player
from bot.services.core.stored.limits import MAX_PLAYERS
from bot.services.core.unit_of_work import UnitOfWork
from bot.services.core.use_case import WorkAnd, service, slow_use_case
from rules.errors import Refusal, quoted
from rules.gametime import time_of_day
from rules.gametime.grammar import real_time_of_day
from rules.names import means_off
from rules.stats import fold

# The time zone for each common abbreviation. Someone who types "EST" means New York's time, with
# daylight saving. In the time zone database, "EST" is a fixed offset without it.
_REGIONS = {
    abbreviation: zone
    for zone, abbreviations in {
        "America/New_York": "est edt et eastern est5edt",
        "America/Chicago": "cst cdt ct central cst6cdt",
        "America/Denver": "mst mdt mt mountain mst7mdt",
        "America/Los_Angeles": "pst pdt pt pacific pst8pdt",
        "America/Anchorage": "akst akdt",
        "America/Halifax": "adt atlantic",
        "Pacific/Honolulu": "hst",
        "Europe/London": "bst uk",
        "Europe/Lisbon": "wet west",
        "Europe/Berlin": "cet cest met",
        "Europe/Athens": "eet eest",
        "Australia/Sydney": "aest aedt aet",
        "Australia/Adelaide": "acst acdt",
        "Australia/Perth": "awst",
        "Pacific/Auckland": "nzst nzdt",
        "Asia/Tokyo": "jst",
        "UTC": "gmt",
    }.items()
    for abbreviation in abbreviations.split()
}


@slow_use_case
def change_my_settings(
    work: UnitOfWork,
    roll_for_me: bool | None,
    quiet: str | None,
    timezone: str | None,
    dm: bool | None,
) -> WorkAnd[Report]:
    """Change the settings that are not None, and show all of the caller's settings."""
    user = work.caller.user_id
    before = player = work.game.player(user)
    if timezone:
        player = replace(player, timezone=_read_time_zone(timezone))
    if quiet:
        player = replace(player, quiet_hours=None if means_off(quiet) else _read_quiet_hours(quiet))
    if roll_for_me is not None:
        player = replace(player, roll_for_me=roll_for_me)
    if dm is not None:
        player = replace(player, direct_messages=dm)
    if user and player != before:
        work = _save_settings(work, user, player)
    hours = "–".join(map(time_of_day, player.quiet_hours)) if player.quiet_hours else "none"
    lines = [
        Line("Roll for me", on_off(player.roll_for_me)),
        Line("Quiet hours", hours),
        Line("Time zone", player.timezone),
        Line("Reminders", "by direct message" if player.direct_messages else "in the channel"),
    ]
    return work, Report(f"You in {work.table.name}", lines, private=True)


@cache
def timezones() -> dict[str, str]:
    """Map each zone's `fold`ed name to its proper name.

    The first call reads the disk, so call this off the event loop.
    """
    return {fold(zone): zone for zone in sorted(available_timezones()) if _is_a_place(zone)}


def _save_settings(work: UnitOfWork, user: int, player: Player) -> UnitOfWork:
    work.require_confirmed()
    players = work.game.people.players | {user: player}
    if len(players) > MAX_PLAYERS:
        raise Refusal(
            f"A campaign keeps the settings of {MAX_PLAYERS} players, and this one is full."
        )
    work = work.with_people(players=players).plus(Acted("/me"))
    return rolling.roll_for(work, user) if player.roll_for_me else work


def _is_a_place(zone: str) -> bool:
    """Whether a zone is worth offering. Fixed offsets and abbreviations would mislead."""
    return "GMT" not in zone and fold(zone) not in _REGIONS


def _read_time_zone(text: str) -> str:
    """Find the time zone for an abbreviation, a full name such as Europe/Berlin, or a city."""
    zones, key = timezones(), fold(text[:100])
    region = _REGIONS.get(re.sub("(standard|daylight)?time$", "", key))
    cities = (zone for zone in zones.values() if fold(zone.rpartition("/")[2]) == key)
    if zone := region or zones.get(key) or next(cities, None):
        return zone
    raise Refusal(f"I don't know the time zone {quoted(text)}. Try a city, such as Europe/Berlin.")


def _read_quiet_hours(text: str) -> tuple[int, int]:
    """Read text such as "23:00-07:00" as a start and an end, in minutes after midnight."""
    times = re.split(r"[-–—]|\bto\b|\buntil\b", text[:100].casefold())
    if len(times) != 2:
        raise Refusal(f"I can't read {quoted(text)} as quiet hours. Try 23:00-07:00, or off.")
    start, end = map(real_time_of_day, times)
    if start == end:
        raise Refusal("Quiet hours must end at another time than they start. Try 23:00-07:00.")
    return start, end


@service
async def campaigns_run_only_by_caller(campaigns: Campaigns, caller: Caller) -> list[str]:
    """The names of the campaigns, on any server, whose only GM is the caller."""
    ids = await campaigns.queries.campaigns_naming(caller.user_id or 0)
    loaded = [await campaigns.load_if_readable(campaign_id) for campaign_id in ids]
    games = (campaign.game for campaign in loaded if campaign)
    return [g.table.name for g in games if (*g.people.gms, *g.people.gm_roles) == (caller.user_id,)]
