"""What a GM can change with `/campaign settings`."""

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
    long_coma: bool
    short_sleep: str
    # These three are in minutes.
    grace: int
    sleep: int
    collapse: int

    @classmethod
    def of(cls, values: Values) -> "Options":
        minutes = (int(values[f"{key}_hours"]) * HOUR for key in ("awake", "sleep", "collapse"))
        return cls(values["coma"] == "long", str(values["short_sleep"]), *minutes)
