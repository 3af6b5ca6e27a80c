"""Works out the log entries for a finished unit of work."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from bot.services.core.consequences import Acted, CharacterEvents, Named
from bot.services.core.projection import is_secret
from bot.services.core.stored.game import VERSION
from bot.services.core.stored.records import EVENTS_PER_ENTRY, MARKS_PER_ENTRY, Audience, LogEntry
from bot.services.core.unit_of_work import UnitOfWork
from rules.engine.facts import ChartPoint
from rules.wording import dotted


class _Heading(NamedTuple):
    """The first fields of a `LogEntry`, which say who did what, and when."""

    version: int
    at: float
    clock: int
    action: str
    actor: int | None


def caused_by(work: UnitOfWork, acted: Acted) -> Iterator[LogEntry]:
    """Yield entries for what happened to each character, then for the action and other users."""
    action = dotted(acted.action, *(roll.text for roll in work.time_rolls))
    heading = _Heading(
        VERSION, work.caller.now, work.before.world.clock, action, work.caller.user_id
    )
    for happened in work.all_of(CharacterEvents):
        yield from _character_entries(heading, happened, is_secret_action=acted.secret)
    if _action_needs_its_own_entry(work, acted):
        yield LogEntry(*heading, Audience.GM if acted.secret else Audience.EVERYONE)
    for named in work.all_of(Named):
        yield LogEntry(*heading._replace(action=named.action, actor=named.user))


def _character_entries(
    heading: _Heading, happened: CharacterEvents, *, is_secret_action: bool
) -> Iterator[LogEntry]:
    """Split one character's events into entries. The first entry also holds the chart's marks."""
    character, events = happened.character, happened.events
    hidden, marks = is_secret(character), _trim_marks(happened.marks)
    if not events:
        if marks:
            yield LogEntry(
                *heading, Audience.NOBODY, character.id, character.name, hidden, (), marks
            )
        return
    audience = Audience.GM if hidden or is_secret_action else Audience.EVERYONE
    for start in range(0, len(events), EVENTS_PER_ENTRY):
        yield LogEntry(
            *heading,
            audience,
            character.id,
            character.name,
            hidden,
            events=tuple(events[start : start + EVENTS_PER_ENTRY]),
            marks=marks if start == 0 else (),
        )


def _trim_marks(marks: Sequence[ChartPoint]) -> tuple[ChartPoint, ...]:
    """Keep the first mark and as many of the latest as fit into one entry.

    The first is kept because its minute says from when these marks replace earlier ones.
    """
    if len(marks) <= MARKS_PER_ENTRY:
        return tuple(marks)
    return (marks[0], *marks[-(MARKS_PER_ENTRY - 1) :])


def _action_needs_its_own_entry(work: UnitOfWork, acted: Acted) -> bool:
    """Whether the action is worth logging, and no character's entry shows it to its audience."""
    is_worth_logging = bool(acted.action and (acted.undo_scope or work.caller.user_id))
    is_shown = any(
        happened.events and (acted.secret or not is_secret(happened.character))
        for happened in work.all_of(CharacterEvents)
    )
    return is_worth_logging and not is_shown
