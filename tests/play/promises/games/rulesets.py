"""What differs from one ruleset to the next. Every ruleset in the registry needs an entry."""

from typing import NamedTuple


class Samples(NamedTuple):
    # An ordinary character's, a frail one's and a hardy one's.
    stats: tuple[str, str, str]
    # The heading of a roster's stat columns, and some rows under it.
    roster: tuple[str, ...]
    # Options of `/adjust` that do harm. Their opposites heal.
    harm: tuple[dict, ...] = ({"fatigue": 1}, {"fatigue": 2})
    options: tuple[tuple[str, str], ...] = ()
    # A line of the rule file, and what a GM might put in its place.
    file_edits: tuple[tuple[str, str], ...] = ()
    # The size of an effect's modifier.
    modifier: int = 2


_DND = Samples(
    ("CON+2", "CON-1", "CON+6 REST4"),
    ("CON", "+3", "-2", "14"),
    file_edits=(
        ("first = 24", "first = 12"),
        ("5 + 5 * n", "8 + 2 * n"),
        ("every = 24", "every = 8"),
    ),
)

SAMPLES = {
    "dark-heresy": Samples(
        ("T32 WP35 Int30", "T22 WP20 Int12", "T45 WP60 Int40"),
        ("T,WP,Int", "35,30,30", "28,41,33"),
        ({"fatigue": 1}, {"fatigue": 2}, {"intelligence": -5}),
        (("coma", "long"), ("short_sleep", "delay"), ("awake_hours", "10"), ("sleep_hours", "9")),
        modifier=10,
    ),
    "other-suns": Samples(
        ("Human CON12 END20", "Human CON3 END5", "H'Reli CON9 END30"),
        ("Species,CON,END", "Human,9,14", "Altani,11,20"),
        ({"end": -2}, {"end": -9}),
        (("recovery", "periods"), ("rest_minutes", "60"), ("zone_gap", "extend")),
    ),
    "house": Samples(
        ("VIGOUR1", "VIGOUR-2", "VIGOUR4"),
        ("VIGOUR", "2", "0"),
        file_edits=(("first = 18", "first = 10"), ("hours = 7", "hours = 9"), ('"2d6"', '"3d6"')),
    ),
    "dnd-5e-2014": _DND,
    "dnd-5e-2024": _DND,
    "pathfinder-2e": Samples(
        ("REST8", "REST10", "REST4"),
        ("REST", "8", "6"),
        ({"fatigue": 1},),
        file_edits=(("16 + 1/60", "12"), ("wait = 24", "wait = 12")),
    ),
}
