"""`/remind`: sets, lists and cancels reminders, which are posted when game time reaches them.

Setting or cancelling a reminder is a secret undo step for a GM. A player can't undo either.
"""

from bot.services.core.consequences import Acted
from bot.services.core.report import Line, Report
from bot.services.core.stored import limits
from bot.services.core.stored.game import Reminder
from bot.services.core.unit_of_work import UnitOfWork
from bot.services.core.use_case import WorkAnd, use_case
from rules.errors import Refusal, quoted
from rules.names import clean_text, name_key
from rules.wording import dotted

# How many reminders are kept after they were sent. An undo that takes time back makes them due
# again.
SENT_REMINDERS_KEPT = 20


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
    """Set a reminder. If no option is given, list the reminders that the caller may see."""
    if not (time or text or every or secret or stop):
        return work, _list_reminders(work)
    work.require_confirmed()
    if secret or stop:
        work.require_gm("set a reminder that is secret, or that stops time")
    new = _make_reminder(work, time, text, every, secret=secret, stop=stop)
    work = work.with_reminders([*_reminders_with_room_for(work, new), new])
    report = Report(
        "Reminder set", [_describe_reminder(work, new)], _who_will_see(new), private=True
    )
    return _log_privately(work, f"/remind at {work.moment(new.at)}"), report


@use_case
def cancel(work: UnitOfWork, text: str) -> WorkAnd[Report]:
    """Cancel the first reminder whose note, or whose label in the suggestions, is `text`."""
    work.require_confirmed()
    key = name_key(text)
    matches = [
        r
        for r in list_visible(work)
        if key in (name_key(suggestion_label(work, r)), name_key(r.text))
    ]
    if not matches:
        raise Refusal(f"You have no reminder {quoted(text)}. /remind alone lists them.")
    work = work.with_reminders(r for r in work.table.reminders if r is not matches[0])
    report = Report("Reminder cancelled", [_describe_reminder(work, matches[0])], private=True)
    return _log_privately(work, "/remind cancel"), report


def list_visible(work: UnitOfWork) -> list[Reminder]:
    """Return the coming reminders that the caller may see: all for a GM, or a player's own."""
    own = (r for r in _still_to_come(work) if r.author == work.caller.user_id and not r.secret)
    return _still_to_come(work) if work.is_gm else list(own)


def suggestion_label(work: UnitOfWork, reminder: Reminder) -> str:
    """Return the text that stands for a reminder in `/remind cancel`'s suggestions."""
    return f"{work.moment(reminder.at)} {reminder.text}"[:90].strip()


def _list_reminders(work: UnitOfWork) -> Report:
    lines = [_describe_reminder(work, reminder) for reminder in list_visible(work)]
    empty = Line("", "None are set. Try /remind time: dawn note: The gates open.")
    return Report("Reminders", lines or [empty], private=True)


def _make_reminder(
    work: UnitOfWork,
    time: str | None,
    text: str | None,
    every: str | None,
    *,
    secret: bool,
    stop: bool,
) -> Reminder:
    """Read the command's options into a reminder, or refuse them."""
    if not text or not (time or every):
        raise Refusal("A reminder needs a note and a time, as in time: dawn note: The gates open.")
    caller, reader = work.caller, work.reader(max(work.world.clock, work.world.reminded_until))
    interval, at = reader.repeat(every, time) if every else (None, reader.future_time(time or ""))
    if stop and at < work.world.destination:
        raise Refusal(
            f"The open advance is already heading past {work.moment(at)}. "
            "Stop it or undo it first, under GM."
        )
    in_thread = caller.channel_id != work.campaign.channel_id
    return Reminder(
        at,
        clean_text(text, limits.MAX_NOTE_TEXT, "note"),
        every=interval,
        author=caller.user_id,
        thread_id=caller.channel_id if in_thread else 0,
        private=in_thread and caller.in_private_thread,
        secret=secret,
        stop=stop,
        typed_time=time or "",
    )


def _reminders_with_room_for(work: UnitOfWork, new: Reminder) -> list[Reminder]:
    """Return the campaign's reminders, dropping the oldest sent ones to make room for `new`."""
    same_secrecy = [reminder for reminder in work.table.reminders if reminder.secret == new.secret]
    sent = [
        reminder
        for reminder in same_secrecy
        if reminder.next_due(work.world.reminded_until) is None
    ]
    room = max(
        0, min(SENT_REMINDERS_KEPT, limits.MAX_REMINDERS - (len(same_secrecy) - len(sent)) - 1)
    )
    dropped = sent[: max(0, len(sent) - room)]
    return [reminder for reminder in work.table.reminders if reminder not in dropped]


def _who_will_see(reminder: Reminder) -> str:
    if reminder.secret:
        return "Only the GM will see it."
    return f"Everyone in this {'thread' if reminder.thread_id else 'channel'} will see it."


def _log_privately(work: UnitOfWork, action: str) -> UnitOfWork:
    # A reminder may be meant as a surprise, so only the GM sees in the log that it was set.
    return work.plus(Acted(action, secret=True, undo_scope="parts" if work.is_gm else None))


def _still_to_come(work: UnitOfWork) -> list[Reminder]:
    return [r for r in work.table.reminders if r.next_due(work.world.reminded_until) is not None]


def _describe_reminder(work: UnitOfWork, reminder: Reminder) -> Line:
    due = reminder.next_due(work.world.reminded_until) or reminder.at
    repeat = f"every {work.table.calendar.span(reminder.every, due)}" if reminder.every else ""
    marks = ("secret" if reminder.secret else "", "time stops there" if reminder.stop else "")
    return Line(work.moment(due), dotted(repeat, *marks, reminder.text))
