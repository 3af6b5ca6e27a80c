"""Units of time, in minutes, and how to write lengths and times of day.

The game rules count in these, so a `DAY` is 24 hours even if the campaign's own days are not.
"""

from typing import Annotated

from msgspec import Meta

HOUR = 60
DAY = 24 * HOUR
WEEK = 7 * DAY
YEAR = 365 * DAY
# The longest length of time that can be typed: ten years, leap days included.
LONGEST = 10 * YEAR + 3 * DAY
TEN_YEARS = f"ten years ({LONGEST // HOUR:,} hours)"

# These bounds are far beyond any play, and only keep absurd numbers out of an import. A moment can
# be negative, because setting the date back also moves back the start of a sleep.
Moment = Annotated[int, Meta(ge=-(10**13), le=10**13)]
Minutes = Annotated[int, Meta(ge=0, le=10**13)]
Duration = Annotated[int, Meta(ge=1, le=LONGEST)]


def hours(minutes: int) -> str:
    """Write a length like `45m`, `27h` or `1h30`.

    It never uses days, since rules count in hours.
    """
    whole, rest = divmod(minutes, HOUR)
    if not rest:
        return f"{whole}h"
    return f"{whole}h{rest:02}" if whole else f"{rest}m"


def time_of_day(minute_of_day: int) -> str:
    """Write minutes after midnight like `06:00`, or `28:00` in a long day.

    For the time of a moment, use `Calendar.time`.
    """
    return f"{minute_of_day // HOUR:02}:{minute_of_day % HOUR:02}"
