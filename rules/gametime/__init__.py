"""Game time is whole minutes from a fixed zero. A `Calendar` writes it, and a `Reader` reads it."""

from rules.gametime.old import (
    Duration,
    Minutes,
    Moment,
    moment,
    next_time_of_day,
    span,
    time_of_day,
)
from rules.gametime.units import DAY, HOUR, LONGEST, WEEK, YEAR, hours

__all__ = [
    "DAY",
    "HOUR",
    "LONGEST",
    "WEEK",
    "YEAR",
    "Duration",
    "Minutes",
    "Moment",
    "hours",
    "moment",
    "next_time_of_day",
    "span",
    "time_of_day",
]
