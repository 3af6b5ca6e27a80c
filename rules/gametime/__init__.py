"""Game time is whole minutes from a fixed zero. A `Calendar` writes it, and a `Reader` reads it."""

from rules.gametime.calendar import Calendar
from rules.gametime.units import (
    DAY,
    HOUR,
    LONGEST,
    WEEK,
    YEAR,
    Duration,
    Minutes,
    Moment,
    hours,
    time_of_day,
)

__all__ = [
    "DAY",
    "HOUR",
    "LONGEST",
    "WEEK",
    "YEAR",
    "Calendar",
    "Duration",
    "Minutes",
    "Moment",
    "hours",
    "time_of_day",
]
