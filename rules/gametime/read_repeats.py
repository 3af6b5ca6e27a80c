"""Reads how often something repeats, as people type it: `daily`, `every 2 days`, `Mondays`."""

import re

from rules.errors import Refusal, quoted
from rules.gametime.dates import WEEKDAYS, Dates, WithMonths
from rules.gametime.read_lengths import UNITS
from rules.gametime.read_month_dates import weekday_called
from rules.wording import listed

_LENGTHS = {
    "hourly": "1 hour",
    **dict.fromkeys(("daily", "nightly", "night", "everyday"), "1 day"),
    "weekly": "1 week",
    "fortnightly": "1 fortnight",
    "monthly": "1 month",
    **dict.fromkeys(("yearly", "annually"), "1 year"),
}
_EVERY = re.compile(r"^(?:every|each|once (?:an?|per|every)|on) ")


def repeat_as_length(words: str) -> str:
    """Reword a repeat as a length: `daily` becomes `1 day`, and `every other week` is `2 week`."""
    words = _EVERY.sub("", words)
    if words in UNITS.values():
        return f"1 {words}"
    return _LENGTHS.get(words) or re.sub("^other ", "2 ", words)


def repeat_weekday(dates: Dates, words: str) -> int | None:
    """The position in the week of the weekday that a repeat names, or None if it names none.

    Raises a `Refusal` if this calendar lacks that weekday, or if it doesn't come at even intervals.
    """
    name = _EVERY.sub("", words)
    weekdays = dates.weekdays if isinstance(dates, WithMonths) else None
    for spelling in (name, name.removesuffix("s")):
        weekday = weekday_called(dates, spelling) if isinstance(dates, WithMonths) else None
        if weekdays and weekday is not None:
            if not weekdays.is_unbroken:
                raise Refusal(
                    f"Festivals or new months break the week here, so a repeat would drift off"
                    f" {weekdays.names[weekday]}. Use days or weeks, such as 1w."
                )
            return weekday
    if name.removesuffix("s").capitalize() in WEEKDAYS:
        own = f"Its weekdays are {listed(weekdays.names)}." if weekdays else "Use weekly."
        raise Refusal(f"This calendar has no {quoted(name.capitalize())}. {own}")
    return None
