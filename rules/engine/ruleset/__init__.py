"""What a ruleset must supply: a `Sheet`, a `Simulation` and a `Presentation`.

All three work on a "body": a frozen `Struct` that holds one character's stats and tiredness.
The engine does the rest for every ruleset: sleep, watches, routines, effects and rolling dice.
"""

from rules.engine.ruleset.blueprint import Blueprint, Ruleset
from rules.engine.ruleset.presentation import (
    GRAVE,
    GRAVEST,
    MINOR,
    Authority,
    Headline,
    Passage,
    Presentation,
    by_topic,
)
from rules.engine.ruleset.sheet import Adjustable, Reading, Sheet
from rules.engine.ruleset.simulation import (
    CatnapPattern,
    KeptRest,
    Outcome,
    Simulation,
    Situation,
    Tally,
    Upcoming,
)

__all__ = [
    "GRAVE",
    "GRAVEST",
    "MINOR",
    "Adjustable",
    "Authority",
    "Blueprint",
    "CatnapPattern",
    "Headline",
    "KeptRest",
    "Outcome",
    "Passage",
    "Presentation",
    "Reading",
    "Ruleset",
    "Sheet",
    "Simulation",
    "Situation",
    "Tally",
    "Upcoming",
    "by_topic",
]
