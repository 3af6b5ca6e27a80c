"""Game time: its units, a campaign's calendar, and the reading of times that people type.

A moment is a whole number of minutes from a fixed zero. A `Calendar` writes a moment as a date and
a time. The `Reader` in `grammar.py` turns typed text into moments and lengths of time.
"""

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
