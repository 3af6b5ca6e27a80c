"""Finds the `/remind` reminders whose game time has come."""

from collections.abc import Iterator
from typing import NamedTuple

from bot.services.core.consequences import GmTold
from bot.services.core.stored.game import Game, Reminder
from rules.gametime import Calendar


class Reached(NamedTuple):
    reminder: Reminder
    first_minute: int
    last_minute: int
    times: int


def reached(game: Game) -> Iterator[Reached]:
    """The reminders that have fallen due since the table was last told of any."""
    clock = game.world.clock
    for reminder in game.table.reminders:
        first = reminder.next_due(game.world.reminded_until)
        if first is not None and first <= clock:
            repeats = (clock - first) // reminder.every if reminder.every else 0
            yield Reached(reminder, first, first + repeats * (reminder.every or 0), repeats + 1)


def when(calendar: Calendar, first_minute: int, last_minute: int, times: int) -> str:
    """`Day 2 06:00`, or `3 times, Day 2 06:00 to Day 4 06:00`."""
    first = calendar.moment(first_minute)
    return first if times == 1 else f"{times:,} times, {first} to {calendar.moment(last_minute)}"


def secret_notices(game: Game) -> Iterator[GmTold]:
    """A private notice for the GM for each secret reminder that has fallen due."""
    for reminder, first, last, times in reached(game):
        if reminder.secret:
            time = when(game.table.calendar, first, last, times)
            yield GmTold(f"⏰ {time} · {reminder.text}", first)
