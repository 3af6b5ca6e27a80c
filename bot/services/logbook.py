"""`/log`: pages of who did what, the whole of it as text, and who was awake when."""

from collections.abc import AsyncIterator, Collection, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import NamedTuple

from bot.services import who
from bot.services.caller import Caller
from bot.services.campaigns import Campaigns, Done
from bot.services.codec import adapter
from bot.services.entries import Audience, Entry
from bot.services.model import Campaign
from bot.services.turn import Turn
from bot.store.queries import Queries
from rules.character import Character
from rules.errors import Refusal
from rules.events import Mark
from rules.gametime import HOUR, WEEK, moment

PAGE_LINES = 10
ENTRIES_AT_ONCE = 500
TIMELINE_SPAN = WEEK
TIMELINE_ENTRIES = 5000


class Reading(NamedTuple):
    """What one caller may read, and about whom."""

    campaign: Campaign
    is_gm: bool
    # None for everyone, with those who have left.
    character_ids: Collection[int] | None

    def lines(self, entry: Entry) -> list[str]:
        veil = entry.veiled and not self.is_gm
        return [f"{moment(event.minute)} · {event.shown(veil=veil)}" for event in entry.events]


class Page(NamedTuple):
    reading: Reading
    entries: Sequence[Entry]
    # Where the page before this one starts, if there is one.
    older: int | None


class Trails(NamedTuple):
    gauge: str
    trails: Sequence[tuple[str, Sequence[Mark]]]
    start: int
    end: int


async def page(campaigns: Campaigns, caller: Caller, names: str, before: int = 0) -> Done[Page]:
    done = await campaigns.play(caller, lambda turn: _reading(turn, names))
    entries: list[Entry] = []
    reading, lines, older = done.result, 0, None
    async for position, entry in _entries(campaigns.queries, reading, before, PAGE_LINES + 1):
        lines += max(1, len(entry.events))
        if entries and lines > PAGE_LINES:
            older = position + 1
            break
        entries.append(entry)
    return done.giving(Page(reading, entries[::-1], older))


async def download(campaigns: Campaigns, caller: Caller, names: str) -> Done[bytes]:
    done = await campaigns.play(caller, lambda turn: _reading(turn, names))
    blocks = []
    async for _, entry in _entries(campaigns.queries, done.result):
        when = f"{datetime.fromtimestamp(entry.at, UTC):%Y-%m-%d %H:%M} UTC"
        actor = f"user {entry.actor}" if entry.actor else "Longwatch"
        rows = [f"  {entry.name} · {line}\n" for line in done.result.lines(entry)]
        blocks.append(f"{when} · {moment(entry.clock)} · {actor} · {entry.action}\n{''.join(rows)}")
    return done.giving("".join(reversed(blocks)).encode())


async def timeline(campaigns: Campaigns, caller: Caller, names: str, most: int) -> Done[Trails]:
    """The last week of up to `most` characters, put together from the log, newest first."""

    def choose(turn: Turn) -> tuple[list[Character], str, int]:
        characters = (who.named(turn, names) if names else who.party(turn))[:most]
        if not characters:
            raise Refusal("There is nobody to draw yet. Add someone with /character add.")
        return characters, turn.rules.gauge(characters[0].body).name, turn.game.clock

    done = await campaigns.play(caller, choose)
    characters, gauge, end = done.result
    trails: dict[int | None, list[Mark]] = {character.id: [] for character in characters}
    known_from = dict.fromkeys(trails, end + 1)
    reading = Reading(done.campaign, done.is_gm, [character.id for character in characters])
    read = 0
    async for _, entry in _entries(campaigns.queries, reading, audience=Audience.NOBODY):
        key = entry.character_id
        if entry.marks and (done.is_gm or not entry.hidden):
            trails[key][:0] = [mark for mark in entry.marks if mark.minute < known_from[key]]
            known_from[key] = min(known_from[key], entry.marks[0].minute)
        if (read := read + 1) >= TIMELINE_ENTRIES or max(
            known_from.values()
        ) <= end - TIMELINE_SPAN:
            break
    start = min(end - HOUR, max(end - TIMELINE_SPAN, min(known_from.values())))
    return done.giving(Trails(gauge, [(c.name, trails[c.id]) for c in characters], start, end))


async def everything(queries: Queries, campaign: Campaign) -> AsyncIterator[Entry]:
    """The whole log, newest first."""
    async for _, entry in _entries(
        queries, Reading(campaign, True, None), audience=Audience.NOBODY
    ):
        yield entry


def _reading(turn: Turn, names: str) -> Reading:
    ids = [character.id for character in who.named(turn, names)] if names else None
    return Reading(turn.campaign, turn.is_gm, ids)


async def _entries(
    queries: Queries,
    reading: Reading,
    before: int = 0,
    at_once: int = ENTRIES_AT_ONCE,
    audience: Audience | None = None,
) -> AsyncIterator[tuple[int, Entry]]:
    campaign, reader = reading.campaign, adapter(Entry)
    before = before or campaign.log_size
    if audience is None:
        audience = Audience.GM if reading.is_gm else Audience.EVERYONE
    while rows := await queries.log_page(
        campaign.id,
        campaign.game.book,
        before=before,
        audience=int(audience),
        limit=at_once,
        character_ids=reading.character_ids,
    ):
        for position, actor, text in rows:
            yield position, replace(reader.validate_json(text), actor=actor)
        if len(rows) < at_once:
            return
        before = rows[-1].position
