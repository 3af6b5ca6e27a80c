"""The Dark Heresy rule options, which a GM can change with `/campaign settings`."""

from typing import NamedTuple

from rules.gametime import HOUR
from rules.stats import Field, Values

SHORT_SLEEP_READINGS = ("carry-over", "fresh-day", "delay")

OPTIONS = (
    Field(
        "coma",
        "Length of a coma",
        choices=("short", "long"),
        meanings=("24 − 2 × TB hours", "(24 − TB) × 2 hours"),
        usual="short",
    ),
    Field(
        "short_sleep",
        "After a short sleep",
        choices=SHORT_SLEEP_READINGS,
        meanings=("the hours missed still count", "a fresh day begins", "the next test is put off"),
        usual="carry-over",
    ),
    Field("awake_hours", "Hours awake, before TB", low=1, high=240, usual=18),
    Field("sleep_hours", "Hours of sleep, before WPB", low=1, high=48, usual=12),
    Field("collapse_hours", "Hours of a collapse", low=1, high=240, usual=8),
)


class Options(NamedTuple):
    """A campaign's values for the options above, with hours turned into minutes."""

    long_coma: bool
    # One of `SHORT_SLEEP_READINGS`.
    short_sleep: str
    # The first Toughness test comes TB hours after a character has been awake for this long.
    waking_day: int
    # A full sleep is this long, less WPB hours.
    base_sleep: int
    # How long a collapse lasts.
    collapse: int

    @classmethod
    def from_values(cls, values: Values) -> "Options":
        return cls(
            long_coma=values["coma"] == "long",
            short_sleep=str(values["short_sleep"]),
            waking_day=int(values["awake_hours"]) * HOUR,
            base_sleep=int(values["sleep_hours"]) * HOUR,
            collapse=int(values["collapse_hours"]) * HOUR,
        )
