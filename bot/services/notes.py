"""Reminders in game time: `/remind`."""

from collections.abc import Iterator

from bot.services.limits import MAX_NOTE_TEXT, MAX_NOTES
from bot.services.model import Game, Note
from bot.services.report import Line, Report
from bot.services.turn import Turn
from rules.errors import Refusal, quoted
from rules.gametime import moment, span
from rules.grammar import parse_duration, parse_future
from rules.names import clean_text, name_key
from rules.wording import dotted


def remind(turn: Turn, time: str | None, text: str | None, every: str | None) -> Report:
    """Set a reminder or, given nothing, list the caller's."""
    if not (time or text or every):
        lines = [_line(turn.game, note) for note in readable(turn)]
        empty = Line("", "None are set. Try /remind time: dawn note: The gates open.")
        return Report("Reminders", lines or [empty], private=True)
    turn.require_confirmed()
    if not text or not (time or every):
        raise Refusal("A reminder needs a note and a time, as in time: dawn note: The gates open.")
    game = turn.game
    if len(still_to_come(game)) >= MAX_NOTES:
        raise Refusal(f"A campaign holds {MAX_NOTES} reminders. Remove one with /remind cancel.")
    interval = parse_duration(every) if every else None
    now = max(game.clock, game.notes_told_until)
    at = parse_future(time, now) if time else now + (interval or 0)
    note = Note(at, clean_text(text, MAX_NOTE_TEXT, "note"), interval, turn.caller.user_id)
    # Told notes stay while there is room, since stopping the advance short arms them again.
    kept = game.notes if len(game.notes) < MAX_NOTES else still_to_come(game)
    turn.update(notes=(*kept, note))
    # A note may be the GM's surprise, so it stays private until it is due.
    turn.record(f"/remind at {moment(at)}", secret=True)
    return Report("Reminder set", [_line(game, note)], private=True)


def cancel(turn: Turn, text: str) -> Report:
    turn.require_confirmed()
    key, notes = name_key(text), readable(turn)
    matches = [note for note in notes if key in (name_key(label(note)), name_key(note.text))]
    if not matches:
        raise Refusal(f"You have no reminder {quoted(text)}. /remind alone lists them.")
    turn.update(notes=tuple(note for note in turn.game.notes if note is not matches[0]))
    turn.record("/remind cancel", secret=True)
    return Report("Reminder cancelled", [_line(turn.game, matches[0])], private=True)


def readable(turn: Turn) -> list[Note]:
    notes = still_to_come(turn.game)
    return [note for note in notes if turn.is_gm or note.author == turn.caller.user_id]


def label(note: Note) -> str:
    return f"{moment(note.at)} {note.text}"[:90].strip()


def still_to_come(game: Game) -> tuple[Note, ...]:
    return tuple(note for note in game.notes if note.every or note.at > game.notes_told_until)


def next_due(note: Note, after: int) -> int | None:
    if note.at > after:
        return note.at
    return after + note.every - (after - note.at) % note.every if note.every else None


def passed(game: Game) -> Iterator[tuple[Note, int, str]]:
    """Each untold note that the clock has reached, its first minute, and when it fell."""
    for note in game.notes:
        first = next_due(note, game.notes_told_until)
        if first is None or first > game.clock:
            continue
        when = moment(first)
        if note.every and (repeats := (game.clock - first) // note.every):
            when = f"{repeats + 1:,} times, {when} to {moment(first + repeats * note.every)}"
        yield note, first, when


def _line(game: Game, note: Note) -> Line:
    repeat = f"every {span(note.every)}" if note.every else ""
    return Line(moment(next_due(note, game.notes_told_until) or note.at), dotted(repeat, note.text))
