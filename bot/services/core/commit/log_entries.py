"""The log entries that a unit of work leaves."""

from collections.abc import Iterator

from bot.services.core.consequences import Acted, CharacterEvents, Named
from bot.services.core.projection import is_secret
from bot.services.core.stored.game import VERSION
from bot.services.core.stored.records import EVENTS_PER_ENTRY, MARKS_PER_ENTRY, Audience, LogEntry
from bot.services.core.unit_of_work import UnitOfWork
from rules.wording import dotted


def caused_by(work: UnitOfWork, acted: Acted) -> Iterator[LogEntry]:
    action = dotted(acted.action, *(roll.text for roll in work.time_rolls))
    head = (VERSION, work.caller.now, work.before.world.clock, action, work.caller.user_id)
    said = False
    for story in work.all_of(CharacterEvents):
        character, events, marks = story.character, story.events, story.marks
        hidden = is_secret(character)
        audience = Audience.GM if hidden or acted.secret else Audience.EVERYONE
        said |= bool(events) and (acted.secret or not hidden)
        if len(marks) > MARKS_PER_ENTRY:
            marks = [marks[0], *marks[1 - MARKS_PER_ENTRY :]]
        for start in range(0, len(events) or bool(marks), EVENTS_PER_ENTRY):
            yield LogEntry(
                *head,
                audience if events else Audience.NOBODY,
                character.id,
                character.name,
                hidden,
                tuple(events[start : start + EVENTS_PER_ENTRY]),
                () if start else tuple(marks),
            )
    if acted.action and not said and (acted.undo_scope or work.caller.user_id):
        yield LogEntry(*head, Audience.GM if acted.secret else Audience.EVERYONE)
    for named in work.all_of(Named):
        yield LogEntry(*head[:3], named.action, named.user)
