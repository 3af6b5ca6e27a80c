"""`/clock`: a game clock tied to real time, and setting the date."""

import re
from typing import Literal

from msgspec.structs import replace

from bot.services.core.consequences import GmTold
from bot.services.core.report import Line, Report
from bot.services.core.settings_lines import clock_state
from bot.services.core.stored.game import RunningClock
from bot.services.core.stored.limits import MAX_CLOCK_RATE
from bot.services.core.unit_of_work import UnitOfWork
from bot.services.core.use_case import WorkAnd, use_case
from rules.engine.schedule import moved_to_date
from rules.errors import Refusal, quoted
from rules.wording import dotted

Action = Literal["start", "pause", "resume", "stop"]


@use_case
def set_clock(
    work: UnitOfWork, action: Action | None, rate: str | None, date: str | None
) -> WorkAnd[Report]:
    if action or rate or date:
        work.require_gm("change the clock")
        if date:
            work = _set_date(work, work.reader().date(date))
        if action or rate:
            work = work.with_world(running=_clock_after(work.world.running, action, rate))
        state = dotted(work.moment(work.world.clock), clock_state(work))
        work = work.as_step(f"/clock {state}", "time" if date else "parts")
    state = clock_state(work) or "moves only with /advance; give /clock a rate to run it"
    was, now = work.before.world.running, work.world.running
    resumed = (
        "It was paused, and has resumed." if was and was.paused and now and not now.paused else ""
    )
    return work, Report(work.moment(work.world.clock), [Line("Clock", state)], resumed)


def pause_unheard(work: UnitOfWork) -> WorkAnd[None]:
    """Pause a running clock because the bot can't post in its channel, and tell the GM why."""
    if (running := work.world.running) and not running.paused:
        told = GmTold("I paused the running clock, since I can't post. /clock resumes it.")
        work = work.with_world(running=replace(running, paused=True)).plus(told)
    return work, None


def _clock_after(
    running: RunningClock | None, action: Action | None, rate: str | None
) -> RunningClock | None:
    if running is None and not rate and action != "start":
        raise Refusal("No clock is running. Start one with /clock rate: 60.")
    if action == "stop":
        return None
    speed = _read_rate(rate) if rate else running.rate if running else 1
    return RunningClock(speed, paused=action == "pause")


def _read_rate(text: str) -> float:
    number = re.fullmatch(r"[x×]? ?([0-9]{1,6}(?:[.,][0-9]{1,2})?) ?[x×]?", text.strip().lower())
    rate = float(number[1].replace(",", ".")) if number else 0
    if not 0 < rate <= MAX_CLOCK_RATE:
        raise Refusal(
            f"The rate is game minutes per real minute, from 0.01 to {MAX_CLOCK_RATE}, "
            f"not {quoted(text)}. 1 is real time, and 60 an hour a minute."
        )
    return rate


def _set_date(work: UnitOfWork, date: int) -> UnitOfWork:
    work.require_arrived()
    world, calendar = work.world, work.table.calendar
    moved = [
        work.timeline(moved_to_date(c, world.clock, date, calendar), date) for c in world.playing
    ]
    # No time passes, so a repeating reminder skips the repeats in between.
    reminders = tuple(
        replace(reminder, at=reminder.next_due(date)) if reminder.every else reminder
        for reminder in work.table.reminders
        if reminder.next_due(world.reminded_until) is not None
    )
    return (
        work.with_timelines(moved)
        .with_reminders(reminders)
        .with_world(clock=date, advance=None, card=None, clock_rolls=(), secret_destination=None)
        .with_world(orders=(), later_orders=(), obeyed=())
        .with_world(reminded_until=min(world.reminded_until, date), running=world.stopped_clock)
    )
