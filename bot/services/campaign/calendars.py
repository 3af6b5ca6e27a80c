"""`/campaign calendar`: what the campaign's days are called, and how long they are."""

from collections.abc import Awaitable, Callable
from typing import NamedTuple

from msgspec.structs import replace

from bot.services.advance.changed_rules import reschedule_for_new_day_length
from bot.services.core.caller import Caller
from bot.services.core.campaigns import Campaigns, Done
from bot.services.core.report import Line, Report
from bot.services.core.stored.game import Reminder
from bot.services.core.unit_of_work import UnitOfWork
from bot.services.core.use_case import WorkAnd, service, slow_use_case
from rules.errors import Refusal
from rules.gametime import Calendar
from rules.gametime.change import CalendarKind, change_calendar
from rules.gametime.grammar import Reader


class CalendarChange(NamedTuple):
    """What the GM typed. None leaves a thing as it is."""

    kind: CalendarKind | None = None
    months: str | None = None
    date: str | None = None
    day_length: str | None = None
    dawn: str | None = None
    dusk: str | None = None


@service
async def set_calendar(
    campaigns: Campaigns,
    caller: Caller,
    change: CalendarChange,
    fetch: Callable[[], Awaitable[bytes]] | None,
) -> Done[Report]:
    """Change the calendar, or show it if nothing is given. `fetch` downloads an attached file."""
    return await _set_calendar(change, await fetch() if fetch else None)(campaigns, caller)


@slow_use_case
def _set_calendar(work: UnitOfWork, change: CalendarChange, file: bytes | None) -> WorkAnd[Report]:
    now, old, remarks = work.world.clock, work.table.calendar, list[str]()
    moves: list[Line] = []
    changing = file is not None or change != CalendarChange()
    if changing:
        work.require_gm("change its calendar")
        calendar, remarks = change_calendar(old, now, file=file, **change._asdict())
        work = work.with_table(calendar=calendar)
        work = work.as_step(f"/campaign calendar · {work.moment(now)} · {calendar.describe(now)}")
        if calendar.stretches != old.stretches:
            work = reschedule_for_new_day_length(work, old)
        work, moves = _keep_reminder_dates(work)
    lines = [
        Line("Calendar", work.table.calendar.describe(now)),
        *(Line("", text) for text in remarks),
        *moves,
    ]
    return work, Report(work.moment(now), lines, private=not changing)


def _keep_reminder_dates(work: UnitOfWork) -> WorkAnd[list[Line]]:
    """Move each reminder that was set for a date to that date in the new calendar.

    Also returns a line for the GM about each reminder whose time has changed.
    """
    old, new, now = work.before.table.calendar, work.table.calendar, work.world.reminded_until
    # A new day length may already have changed `at` and `every`, so the key leaves those out.
    was_due = {
        replace(one, at=0, every=None): one.next_due(now) for one in work.before.table.reminders
    }
    reminders, lines = [], []
    for reminder in work.table.reminders:
        before = was_due.get(replace(reminder, at=0, every=None))
        # The typed time is taken to be a date if reading it again now gives the same minute. A
        # relative time, such as "8h" or "tomorrow", would give another minute.
        if before is not None and _reread_typed_time(reminder, old, now) == before:
            reminder = replace(reminder, at=_reread_typed_time(reminder, new, now) or reminder.at)
        reminders.append(reminder)
        due = reminder.next_due(now)
        if before and due and (old.moment(before), before) != (new.moment(due), due):
            text = f"is now at {new.moment(due)}, in {new.span(due - now, now)}"
            lines.append(Line(f"Reminder “{reminder.text}”", text, for_gm=True))
    return work.with_reminders(reminders), lines


def _reread_typed_time(reminder: Reminder, calendar: Calendar, now: int) -> int | None:
    """Return the minute that the reminder's typed time means in this calendar, if any."""
    try:
        return Reader(calendar, now).future_time(reminder.typed_time)
    except Refusal:
        return None
