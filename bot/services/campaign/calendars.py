"""`/campaign calendar`: what the campaign's days are called, and how long they are."""

from collections.abc import Awaitable, Callable
from typing import NamedTuple

from bot.services.advance.changed_rules import under_new_day_length
from bot.services.core.caller import Caller
from bot.services.core.campaigns import Campaigns, Done
from bot.services.core.report import Line, Report
from bot.services.core.unit_of_work import UnitOfWork
from bot.services.core.use_case import Change, service, slow_use_case
from rules.gametime.change import Kind, change_calendar


class CalendarChange(NamedTuple):
    """What the GM typed. None leaves a thing as it is."""

    kind: Kind | None = None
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
    return await _set_calendar(change, await fetch() if fetch else None)(campaigns, caller)


@slow_use_case
def _set_calendar(work: UnitOfWork, change: CalendarChange, file: bytes | None) -> Change[Report]:
    now, old, remarks = work.world.clock, work.table.calendar, list[str]()
    changing = file is not None or change != CalendarChange()
    if changing:
        work.require_gm("change its calendar")
        calendar, remarks = change_calendar(old, now, file=file, **change._asdict())
        work = work.with_table(calendar=calendar)
        work = work.as_step(f"/campaign calendar · {work.moment(now)} · {calendar.describe(now)}")
        if calendar.stretches != old.stretches:
            work = under_new_day_length(work, old)
    lines = [
        Line("Calendar", work.table.calendar.describe(now)),
        *(Line("", text) for text in remarks),
    ]
    return work, Report(work.moment(now), lines, private=not changing)
