"""`/remind`. The GM's reminders are secret undo steps, and a player's are no steps at all."""

from bot.services.core.consequences import Acted
from bot.services.core.report import Line, Report
from bot.services.core.stored import limits
from bot.services.core.stored.game import Reminder
from bot.services.core.unit_of_work import UnitOfWork
from bot.services.core.use_case import WorkAnd, use_case
from rules.errors import Refusal, quoted
from rules.names import clean_text, name_key
from rules.wording import dotted

# Some that have been told are kept, since taking time back arms them again.
TOLD_KEPT = 20


@use_case
def remind(
    work: UnitOfWork,
    time: str | None,
    text: str | None,
    every: str | None,
    *,
    secret: bool = False,
    stop: bool = False,
) -> WorkAnd[Report]:
    """Set a reminder or, given nothing, list the caller's."""
    if not (time or text or every or secret or stop):
        lines = [_line(work, reminder) for reminder in readable(work)]
        empty = Line("", "None are set. Try /remind time: dawn note: The gates open.")
        return work, Report("Reminders", lines or [empty], private=True)
    work.require_confirmed()
    if secret or stop:
        work.require_gm("set a reminder that is secret, or that stops time")
    if not text or not (time or every):
        raise Refusal("A reminder needs a note and a time, as in time: dawn note: The gates open.")
    caller, reader = work.caller, work.reader(max(work.world.clock, work.world.reminded_until))
    interval, at = reader.repeat(every, time) if every else (None, reader.future(time or ""))
    if stop and at < work.world.destination:
        raise Refusal(
            f"The open advance is already heading past {work.moment(at)}. "
            "Stop it or undo it first, under GM."
        )
    thread = caller.channel_id if caller.channel_id != work.campaign.channel_id else 0
    note = clean_text(text, limits.MAX_NOTE_TEXT, "note")
    is_private = bool(thread) and caller.in_private_thread
    new = Reminder(at, note, interval, caller.user_id, thread, is_private, secret, stop, time or "")
    work = work.with_reminders([*_with_room_for(work, new), new])
    report = Report("Reminder set", [_line(work, new)], _who_will_see(new), private=True)
    return _recorded(work, f"/remind at {work.moment(at)}"), report


@use_case
def cancel(work: UnitOfWork, text: str) -> WorkAnd[Report]:
    work.require_confirmed()
    key = name_key(text)
    matches = [r for r in readable(work) if key in (name_key(label(work, r)), name_key(r.text))]
    if not matches:
        raise Refusal(f"You have no reminder {quoted(text)}. /remind alone lists them.")
    work = work.with_reminders(r for r in work.table.reminders if r is not matches[0])
    report = Report("Reminder cancelled", [_line(work, matches[0])], private=True)
    return _recorded(work, "/remind cancel"), report


def readable(work: UnitOfWork) -> list[Reminder]:
    mine = (r for r in _still_to_come(work) if r.author == work.caller.user_id and not r.secret)
    return _still_to_come(work) if work.is_gm else list(mine)


def label(work: UnitOfWork, reminder: Reminder) -> str:
    return f"{work.moment(reminder.at)} {reminder.text}"[:90].strip()


def _with_room_for(work: UnitOfWork, new: Reminder) -> list[Reminder]:
    """The reminders, without the oldest of those that have been told."""
    alike = [reminder for reminder in work.table.reminders if reminder.secret == new.secret]
    told = [reminder for reminder in alike if reminder.next_due(work.world.reminded_until) is None]
    room = max(0, min(TOLD_KEPT, limits.MAX_REMINDERS - (len(alike) - len(told)) - 1))
    dropped = told[: max(0, len(told) - room)]
    return [reminder for reminder in work.table.reminders if reminder not in dropped]


def _who_will_see(reminder: Reminder) -> str:
    if reminder.secret:
        return "Only the GM will see it."
    return f"Everyone in this {'thread' if reminder.thread_id else 'channel'} will see it."


def _recorded(work: UnitOfWork, action: str) -> UnitOfWork:
    # It may be a surprise, so it stays private until it is due.
    return work.plus(Acted(action, secret=True, undo_scope="parts" if work.is_gm else None))


def _still_to_come(work: UnitOfWork) -> list[Reminder]:
    return [r for r in work.table.reminders if r.next_due(work.world.reminded_until) is not None]


def _line(work: UnitOfWork, reminder: Reminder) -> Line:
    due = reminder.next_due(work.world.reminded_until) or reminder.at
    repeat = f"every {work.table.calendar.span(reminder.every, due)}" if reminder.every else ""
    marks = ("secret" if reminder.secret else "", "time stops there" if reminder.stop else "")
    return Line(work.moment(due), dotted(repeat, *marks, reminder.text))
