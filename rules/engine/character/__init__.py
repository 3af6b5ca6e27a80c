"""The frozen structs in which a character is stored, the same for every ruleset.

To act on a character or let time pass for them, use `rules.engine.timeline.Timeline`.
"""

from rules.engine.character.called_test import (
    MAX_CALLED_TESTS,
    MAX_CALLED_TIMES,
    MAX_DC,
    SHORTEST_CALLED_INTERVAL,
    CalledTest,
)
from rules.engine.character.change import (
    MAX_NUMBERS,
    MAX_PLANNED_CHANGES,
    Adjust,
    Bench,
    CallTest,
    Change,
    Deed,
    EndEffect,
    EndTests,
    NewStats,
    PlannedChange,
    TakeDose,
)
from rules.engine.character.effect import MAX_CRASH, MAX_EFFECTS, Dose, Effect
from rules.engine.character.field_types import MAX_MODIFIER, CharacterId, DiscordId, Label, Name
from rules.engine.character.record import Body, Character, Identity
from rules.engine.character.sleep import (
    MAX_SHIFTS,
    Activity,
    Cause,
    Interruption,
    Pattern,
    Posture,
    RepeatingRota,
    Routine,
    Spans,
    Watch,
    WatchKind,
)

__all__ = [
    "MAX_CALLED_TESTS",
    "MAX_CALLED_TIMES",
    "MAX_CRASH",
    "MAX_DC",
    "MAX_EFFECTS",
    "MAX_MODIFIER",
    "MAX_NUMBERS",
    "MAX_PLANNED_CHANGES",
    "MAX_SHIFTS",
    "SHORTEST_CALLED_INTERVAL",
    "Activity",
    "Adjust",
    "Bench",
    "Body",
    "CallTest",
    "CalledTest",
    "Cause",
    "Change",
    "Character",
    "CharacterId",
    "Deed",
    "DiscordId",
    "Dose",
    "Effect",
    "EndEffect",
    "EndTests",
    "Identity",
    "Interruption",
    "Label",
    "Name",
    "NewStats",
    "Pattern",
    "PlannedChange",
    "Posture",
    "RepeatingRota",
    "Routine",
    "Spans",
    "TakeDose",
    "Watch",
    "WatchKind",
]
