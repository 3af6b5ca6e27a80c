"""A ruleset's stats and options, and how typed text becomes their values."""

from rules.stats.bonuses import changed_bonuses, changed_stats, without_ordinary_bonuses
from rules.stats.fields import (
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
from rules.stats.scores import NumberKind, ScoreOrBonus
from rules.stats.stat_names import Gives, StatName, stat_names
from rules.stats.writing import hint, require_all, write_each, write_stats

__all__ = [
    "MAX_STATS_TEXT",
    "Derived",
    "Field",
    "FoundrySystem",
    "Gives",
    "Notation",
    "NumberKind",
    "ScoreOrBonus",
    "StatName",
    "StatsReader",
    "Values",
    "changed_bonuses",
    "changed_stats",
    "field_called",
    "fold",
    "hint",
    "notation_of",
    "read_stats",
    "require_all",
    "stat_names",
    "usual_values",
    "with_defaults",
    "without_ordinary_bonuses",
    "write_each",
    "write_stats",
]
