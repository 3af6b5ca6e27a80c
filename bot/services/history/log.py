"""`/log`: the log a page at a time, the whole log as a text file, and the timeline chart's data."""

import asyncio
from collections.abc import AsyncIterator, Collection, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from bot.services.core import log_reading, who
from bot.services.core.caller import Caller
from bot.services.core.campaigns import Campaigns, Done
from bot.services.core.stored.records import Audience, LogEntry
from bot.services.core.unit_of_work import UnitOfWork, narrator_of
from bot.services.core.use_case import query, service
from rules.engine.character import Character, Identity
from rules.engine.downtime import CHARTED
from rules.engine.facts import ChartPoint
from rules.engine.text.read_names import read_name_list
from rules.errors import Refusal
from rules.gametime import HOUR

PAGE_LINES = 10
# The most log entries that are read to draw one timeline chart.
TIMELINE_ENTRIES = 5000


class Page(NamedTuple):
    entries: Sequence[LogEntry]
    # The `before` that gives the next older page, if there is one.
    older: int | None
    # Whether to offer the timeline chart, which shows only characters who are still in the
    # campaign.
    has_a_chart: bool


class ChartData(NamedTuple):
    """The data for the timeline chart, from the game minute `start` to `end`."""

    # The ruleset's name for its measure of tiredness, such as fatigue.
    gauge: str
    # Each character's name, and their points on the chart.
    trails: Sequence[tuple[str, Sequence[ChartPoint]]]
    start: int
    end: int


@service
async def page(campaigns: Campaigns, caller: Caller, names: str, before: int = 0) -> Done[Page]:
    """Return a page of the log about the characters in `names`, or about everyone if it is empty.

    The page ends just before the position `before`. With 0, it is the newest page.
    """
    done = await _find_character_ids(campaigns, caller, names)
    entries: list[LogEntry] = []
    lines, older = 0, None
    async for position, entry in _read_entries(campaigns, done, before, PAGE_LINES + 1):
        lines += max(1, len(entry.events))
        if entries and lines > PAGE_LINES:
            older = position + 1
            break
        entries.append(entry)
    has_a_chart = _has_a_chart(UnitOfWork.on(done.seen, caller), names)
    return done.with_result(Page(entries[::-1], older, has_a_chart))


@service
async def download(campaigns: Campaigns, caller: Caller, names: str) -> Done[bytes]:
    """Return all of the log that the caller may read as UTF-8 text, oldest entry first."""
    done = await _find_character_ids(campaigns, caller, names)
    narrator, blocks = narrator_of(done.campaign.game.table, secrets=done.is_gm), []
    moment = narrator.calendar.moment
    async for _, entry in _read_entries(campaigns, done):
        when = f"{datetime.fromtimestamp(entry.at, UTC):%Y-%m-%d %H:%M} UTC"
        actor = f"user {entry.actor}" if entry.actor else "Longwatch"
        rows = [
            f"  {entry.name} · {moment(e.minute)} · {narrator.describe_event(e)}\n"
            for e in entry.events
        ]
        # An entry made by the running clock starts at the clock's last stop, which may have been
        # for a hidden NPC. So the time of its first event is shown instead.
        clock = moment(entry.clock if entry.actor or not entry.events else entry.events[0].minute)
        blocks.append(f"{when} · {clock} · {actor} · {entry.action}\n{''.join(rows)}".encode())
    # A long log is tens of megabytes, so it is joined in a thread while the event loop runs on.
    return done.with_result(await asyncio.to_thread(b"".join, reversed(blocks)))


@service
async def timeline(campaigns: Campaigns, caller: Caller, names: str, most: int) -> Done[ChartData]:
    """Collect the last week of chart points for up to `most` characters from the log."""
    done = await _find_charted_characters(names, most)(campaigns, caller)
    (characters, gauge), end = done.result, done.campaign.game.world.clock
    ids, entries_read = [character.id for character in characters], 0
    points: dict[int | None, list[ChartPoint]] = {key: [] for key in ids}
    # The log is read newest first, and newer points replace older ones. So an entry adds only its
    # points from before the minute at which that character's chart starts so far.
    starts_at = dict.fromkeys(points, end + 1)
    async for _, entry in log_reading.entries(campaigns.queries, done.campaign, character_ids=ids):
        key = entry.character_id
        if entry.marks and (done.is_gm or not entry.hidden):
            points[key][:0] = [point for point in entry.marks if point.minute < starts_at[key]]
            starts_at[key] = min(starts_at[key], entry.marks[0].minute)
        entries_read += 1
        if entries_read >= TIMELINE_ENTRIES or max(starts_at.values()) <= end - CHARTED:
            break
    start = min(end - HOUR, max(end - CHARTED, min(starts_at.values())))
    return done.with_result(
        ChartData(gauge, [(c.name, points[c.id]) for c in characters], start, end)
    )


async def _find_character_ids(
    campaigns: Campaigns, caller: Caller, names: str
) -> Done[Collection[int] | None]:
    """Return the ids of the characters in `names`, or None for everyone if it is empty.

    A name that matches nobody in the campaign is looked for in the log, since its character may
    have left.
    """
    done = await _find_known_characters()(campaigns, caller)
    work = UnitOfWork.on(done.seen, caller)
    try:
        characters = who.named(work, names) if names else None
    except Refusal as refusal:
        campaign, here = done.campaign, {character.id for character in done.result}
        audience = Audience.GM if done.is_gm else Audience.EVERYONE
        logged = await log_reading.last_names(campaigns.queries, campaign, audience)
        gone = [
            Character(Identity(key, name), None) for key, name in logged.items() if key not in here
        ]
        try:
            matches = read_name_list(names, [*gone, *done.result], {})
        except Refusal:
            raise refusal from None
        characters = [character for match in matches for character in match.characters]
    return done.with_result([character.id for character in characters] if characters else None)


_find_known_characters = query(who.known)


@query
def _find_charted_characters(
    work: UnitOfWork, names: str, most: int
) -> tuple[list[Character], str]:
    """Return the characters to chart, and the ruleset's name for its measure of tiredness."""
    characters = (who.named(work, names) if names else who.party(work))[:most]
    if not characters:
        raise Refusal("There is nobody to draw yet. Add someone with /character add.")
    return characters, work.rules.sheet.readings(characters[0].body)[0].name


def _has_a_chart(work: UnitOfWork, names: str) -> bool:
    try:
        _find_charted_characters.act(work, names, most=1)
    except Refusal:
        return False
    return True


def _read_entries(
    campaigns: Campaigns,
    done: Done[Collection[int] | None],
    before: int = 0,
    rows_per_query: int = log_reading.ROWS_PER_QUERY,
) -> AsyncIterator[tuple[int, LogEntry]]:
    """Read the entries that the caller may see about the ids in `done.result`, newest first."""
    audience = Audience.GM if done.is_gm else Audience.EVERYONE
    queries, ids = campaigns.queries, done.result
    return log_reading.entries(queries, done.campaign, audience, ids, before, rows_per_query)
