"""The names of a week's days, and which of them a date falls on."""

from msgspec import Struct

from rules.gametime.typed_text import ARROW, normalize_words
from rules.gametime.years import MAX_MONTH_NAME, Years, require


def can_name_weekdays(names: tuple[str, ...]) -> bool:
    """Whether these names are distinct, and could each be typed as a weekday.

    Each must start with a letter. Some calendars use `1st` to `10th`, which would be read as dates.
    """
    return len(set(map(normalize_words, names))) == len(names) > 0 and all(
        len(name) <= MAX_MONTH_NAME
        and name.isprintable()
        and name[:1].isalpha()
        and ARROW not in name
        for name in names
    )


class Weekdays(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A calendar's weekdays. Here a weekday or a month is given by its position, counted from 0."""

    names: tuple[str, ...]
    # The weekday on which year 0 begins.
    first: int = 0
    # Festivals that have no weekday. The week goes on after them where it left off.
    skipped_months: tuple[int, ...] = ()
    # Months that begin on the same weekday every year, each with that weekday.
    fixed_starts: tuple[tuple[int, int], ...] = ()

    def __post_init__(self) -> None:
        require(can_name_weekdays(self.names), "Each weekday needs a short name of its own.")

    @property
    def is_unbroken(self) -> bool:
        """Whether a weekday always comes again exactly a week later."""
        return not (self.skipped_months or self.fixed_starts)

    def fits(self, week: int, years: Years) -> bool:
        """Whether there are `week` names, and each month that is listed here exists in `years`."""
        months = set(range(len(years.months)))
        return len(self.names) == week and all(
            months.issuperset(listed) and len(set(listed)) == len(listed)
            for listed in (self.skipped_months, [month for month, _ in self.fixed_starts])
        )

    def name_on(self, years: Years, day: int) -> str:
        """The name of a day's weekday, or "" on a festival that has none."""
        weekday = self.position_on(years, day)
        return "" if weekday is None else self.names[weekday]

    def position_on(self, years: Years, day: int) -> int | None:
        """The weekday of a day that is counted from the start of year 0. None if it has none."""
        if self.is_unbroken:
            return (self.first + day) % len(self.names)
        date = years.date(day)
        if date.month in self.skipped_months:
            return None
        start = dict(self.fixed_starts).get(date.month)
        if start is not None:
            return (start + date.day) % len(self.names)
        skipped = years.days_in(self.skipped_months, date.year, before_month=date.month)
        return (self.first + day - skipped) % len(self.names)
