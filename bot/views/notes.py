"""Reminders that the clock has reached, and other news that has no card to stand on."""

from collections.abc import Iterator, Sequence

from bot.services.core.projection import Known
from bot.services.core.reached_reminders import when
from bot.services.core.stored.outbox_items import Note
from bot.views.advance.card import MAX_PINGS
from bot.views.message import Message, embed
from bot.views.text import bold, mentions, pages, plain
from rules.gametime import Calendar


def messages(campaign: Known, notes: Sequence[Note]) -> Iterator[tuple[Sequence[Note], Message]]:
    """As few messages as hold them all, each with the notes that it tells."""
    left, calendar = sorted(notes, key=lambda note: note.minute), campaign.game.table.calendar
    while left:
        page = next(pages(_line(calendar, note) for note in left))
        while len(users := _users(left[: len(page)])) > MAX_PINGS:
            page.pop()
        users = users if campaign.game.people.importer is None else []
        body = embed("", "\n".join(dict.fromkeys(page)))
        yield left[: len(page)], Message(mentions(users), body, pings=users)
        left = left[len(page) :]


def _line(calendar: Calendar, note: Note) -> str:
    time = when(calendar, note.minute, note.last_minute, note.times)
    return f"⏰ {bold(time)} · {plain(note.text)}"


def _users(notes: Sequence[Note]) -> list[int]:
    return list(dict.fromkeys(note.user for note in notes if note.user))
