"""Words notes: reminders that game time has reached, and other notices that belong on no card."""

from collections.abc import Iterator, Sequence

from bot.services.core.projection import Known
from bot.services.core.reached_reminders import when
from bot.services.core.stored.outbox_items import Note
from bot.views.advance.card import MAX_PINGS
from bot.views.message import Message, embed
from bot.views.text import bold, mentions, plain, split_into_pages
from rules.gametime import Calendar


def pack_into_messages(
    campaign: Known, notes: Sequence[Note]
) -> Iterator[tuple[Sequence[Note], Message]]:
    """Put the notes into as few messages as possible. Yield each message with the notes in it."""
    left, calendar = sorted(notes, key=lambda note: note.minute), campaign.game.table.calendar
    while left:
        page = next(split_into_pages(_describe_note(calendar, note) for note in left))
        while len(users := _users_to_ping(left[: len(page)])) > MAX_PINGS:
            page.pop()
        users = users if campaign.game.people.importer is None else []
        body = embed("", "\n".join(dict.fromkeys(page)))
        yield left[: len(page)], Message(mentions(users), body, pings=users)
        left = left[len(page) :]


def _describe_note(calendar: Calendar, note: Note) -> str:
    time = when(calendar, note.minute, note.last_minute, note.times)
    return f"⏰ {bold(time)} · {plain(note.text)}"


def _users_to_ping(notes: Sequence[Note]) -> list[int]:
    return list(dict.fromkeys(note.user for note in notes if note.user))
