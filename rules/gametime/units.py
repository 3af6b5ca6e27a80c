"""The rules' own units of time, in minutes. They are the same on every world."""

from typing import Annotated

from msgspec import Meta

HOUR = 60
DAY = 24 * HOUR
WEEK = 7 * DAY
YEAR = 365 * DAY
LONGEST = 10 * YEAR + 3 * DAY  # Ten years, leap days included.
TEN_YEARS = f"ten years ({LONGEST // HOUR:,} hours)"

# Far beyond any play: these bounds only keep absurd numbers out of an import. A moment can be
# negative: setting the date back moves the start of a sleep back with it, perhaps past minute 0.
Moment = Annotated[int, Meta(ge=-(10**13), le=10**13)]
Minutes = Annotated[int, Meta(ge=0, le=10**13)]
Duration = Annotated[int, Meta(ge=1, le=LONGEST)]


def hours(minutes: int) -> str:
    """`45m`, `27h` or `1h30`: never days, since the rules count in hours."""
    whole, rest = divmod(minutes, HOUR)
    if not rest:
        return f"{whole}h"
    return f"{whole}h{rest:02}" if whole else f"{rest}m"


def time_of_day(minute_of_day: int) -> str:
    """`06:00`, or `28:00` in a long day. For the time of a moment, use `Calendar.time`."""
    return f"{minute_of_day // HOUR:02}:{minute_of_day % HOUR:02}"
