"""Game time for callers that have no calendar: "Day N", in days of 24 hours."""

from typing import Annotated

from annotated_types import Interval

from rules.gametime.units import DAY, HOUR, LONGEST, hours

# Far beyond any play: these bounds only keep absurd numbers out of an import. A moment can be
# negative, since setting the date back carries a sleep's start along.
Moment = Annotated[int, Interval(ge=-(10**13), le=10**13)]
Minutes = Annotated[int, Interval(ge=0, le=10**13)]
Duration = Annotated[int, Interval(ge=1, le=LONGEST)]


def time_of_day(minute: int) -> str:
    return f"{minute % DAY // HOUR:02}:{minute % HOUR:02}"


def moment(minute: int, seen_from: int | None = None) -> str:
    """`Day 2 14:00`, or only `14:00` when seen from the same day."""
    if seen_from is not None and seen_from // DAY == minute // DAY:
        return time_of_day(minute)
    return f"Day {minute // DAY + 1} {time_of_day(minute)}"


def span(minutes: int) -> str:
    """Like `hours`, with days from the second day on: `3d 4h`."""
    if minutes < 2 * DAY:
        return hours(minutes)
    days, rest = divmod(minutes, DAY)
    return f"{days}d {hours(rest)}" if rest else f"{days}d"


def next_time_of_day(minute_of_day: int, after: int) -> int:
    """The first moment later than `after` at which a clock shows `minute_of_day`."""
    return after + (minute_of_day - after - 1) % DAY + 1
