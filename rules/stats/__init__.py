"""Describes a ruleset's stats and options, and reads their values from what people type."""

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
from rules.stats.numbers import looks_like_a_score
from rules.stats.reading import MAX_STATS_TEXT, StatsReader, read_stats
from rules.stats.scores import NumberKind, ScoreOrBonus
from rules.stats.stat_names import NumberRole, StatName, stat_names
from rules.stats.writing import hint, require_all, write_each, write_stats

__all__ = [
    "MAX_STATS_TEXT",
    "Derived",
    "Field",
    "FoundrySystem",
    "Notation",
    "NumberKind",
    "NumberRole",
    "ScoreOrBonus",
    "StatName",
    "StatsReader",
    "Values",
    "changed_bonuses",
    "changed_stats",
    "field_called",
    "fold",
    "hint",
    "looks_like_a_score",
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
