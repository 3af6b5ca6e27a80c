"""A ruleset's stats and options, and how typed text becomes their values."""

from rules.stats.fields import (
    ABILITIES,
    Derived,
    Field,
    FoundrySystem,
    Notation,
    Values,
    field_called,
    fold,
    notation_of,
    usual_values,
    with_defaults,
)
from rules.stats.reading import MAX_STATS_TEXT, StatsReader, read_stats
from rules.stats.writing import require_all, write_stats

__all__ = [
    "ABILITIES",
    "MAX_STATS_TEXT",
    "Derived",
    "Field",
    "FoundrySystem",
    "Notation",
    "StatsReader",
    "Values",
    "field_called",
    "fold",
    "notation_of",
    "read_stats",
    "require_all",
    "usual_values",
    "with_defaults",
    "write_stats",
]
