"""`/log`: pages of who did what, the whole of it as text, and who was awake when."""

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
TIMELINE_ENTRIES = 5000


class Page(NamedTuple):
    entries: Sequence[LogEntry]
    # Where the page before this one starts, if there is one.
    older: int | None
    # The timeline chart has only characters who are still in the campaign.
    has_a_chart: bool


class Trails(NamedTuple):
    gauge: str
    trails: Sequence[tuple[str, Sequence[ChartPoint]]]
    start: int
    end: int


@service
async def page(campaigns: Campaigns, caller: Caller, names: str, before: int = 0) -> Done[Page]:
    done = await _subjects(campaigns, caller, names)
    entries: list[LogEntry] = []
    lines, older = 0, None
    async for position, entry in _readable(campaigns, done, before, PAGE_LINES + 1):
        lines += max(1, len(entry.events))
        if entries and lines > PAGE_LINES:
            older = position + 1
            break
        entries.append(entry)
    has_a_chart = _has_a_chart(UnitOfWork.on(done.seen, caller), names)
    return done.with_result(Page(entries[::-1], older, has_a_chart))


@service
async def download(campaigns: Campaigns, caller: Caller, names: str) -> Done[bytes]:
    done = await _subjects(campaigns, caller, names)
    narrator, blocks = narrator_of(done.campaign.game.table, secrets=done.is_gm), []
    moment = narrator.calendar.moment
    async for _, entry in _readable(campaigns, done):
        when = f"{datetime.fromtimestamp(entry.at, UTC):%Y-%m-%d %H:%M} UTC"
        actor = f"user {entry.actor}" if entry.actor else "Longwatch"
        rows = [
            f"  {entry.name} · {moment(e.minute)} · {narrator.describe_event(e)}\n"
            for e in entry.events
        ]
        # The clock's own entries start wherever it last stopped, which may be for a hidden NPC.
        clock = moment(entry.clock if entry.actor or not entry.events else entry.events[0].minute)
        blocks.append(f"{when} · {clock} · {actor} · {entry.action}\n{''.join(rows)}")
    return done.with_result("".join(reversed(blocks)).encode())


@service
async def timeline(campaigns: Campaigns, caller: Caller, names: str, most: int) -> Done[Trails]:
    """The last week of up to `most` characters, put together from the log, newest first."""
    done = await _charted(names, most)(campaigns, caller)
    (characters, gauge), end = done.result, done.campaign.game.world.clock
    ids, read = [character.id for character in characters], 0
    trails: dict[int | None, list[ChartPoint]] = {key: [] for key in ids}
    known_from = dict.fromkeys(trails, end + 1)
    async for _, entry in log_reading.entries(campaigns.queries, done.campaign, character_ids=ids):
        key, read = entry.character_id, read + 1
        if entry.marks and (done.is_gm or not entry.hidden):
            trails[key][:0] = [mark for mark in entry.marks if mark.minute < known_from[key]]
            known_from[key] = min(known_from[key], entry.marks[0].minute)
        if read >= TIMELINE_ENTRIES or max(known_from.values()) <= end - CHARTED:
            break
    start = min(end - HOUR, max(end - CHARTED, min(known_from.values())))
    return done.with_result(Trails(gauge, [(c.name, trails[c.id]) for c in characters], start, end))


async def _subjects(
    campaigns: Campaigns, caller: Caller, names: str
) -> Done[Collection[int] | None]:
    """None for everyone. A name that nobody here has may be that of someone who has left."""
    done = await _known()(campaigns, caller)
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


_known = query(who.known)


@query
def _charted(work: UnitOfWork, names: str, most: int) -> tuple[list[Character], str]:
    characters = (who.named(work, names) if names else who.party(work))[:most]
    if not characters:
        raise Refusal("There is nobody to draw yet. Add someone with /character add.")
    return characters, work.rules.sheet.readings(characters[0].body)[0].name


def _has_a_chart(work: UnitOfWork, names: str) -> bool:
    try:
        _charted.act(work, names, most=1)
    except Refusal:
        return False
    return True


def _readable(
    campaigns: Campaigns,
    done: Done[Collection[int] | None],
    before: int = 0,
    rows_per_query: int = log_reading.ROWS_PER_QUERY,
) -> AsyncIterator[tuple[int, LogEntry]]:
    audience = Audience.GM if done.is_gm else Audience.EVERYONE
    queries, ids = campaigns.queries, done.result
    return log_reading.entries(queries, done.campaign, audience, ids, before, rows_per_query)
