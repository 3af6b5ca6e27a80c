"""A whole ruleset, and the recipe that builds one from what a campaign stores."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple

from rules.engine.character import Body
from rules.engine.effort import Effort
from rules.engine.ruleset.presentation import Presentation
from rules.engine.ruleset.sheet import Sheet
from rules.engine.ruleset.simulation import Simulation
from rules.stats import Field, Values


@dataclass(frozen=True)
class Ruleset(Generic[Body]):
    """One game's sleep rules, set up with one campaign's options."""

    title: str
    # A sentence that says who wrote the original rules.
    credit: str
    sheet: Sheet[Body]
    simulation: Simulation[Body]
    presentation: Presentation[Body]
    # The text of the TOML file that these rules were built from. It is empty for rules in Python.
    rule_file: str = ""
    # Each step of play is charged as this many steps of `Effort`. Long formulas make it higher.
    step_cost: int = 1


class Blueprint(NamedTuple):
    """How to build a `Ruleset` from what a campaign stores."""

    # The struct that each character's stored body is decoded as.
    body_type: type
    # The rule options that a GM can change with `/campaign settings`.
    options: Sequence[Field]
    # Builds the ruleset from the values of those options and the text of the rule file.
    build: Callable[[Values, str], Ruleset]
    # Gives the rule file that a new campaign starts with. It is None for rules in Python.
    rule_file: Callable[[], str] | None = None
    # Raises a `Refusal` if an uploaded rule file has a mistake. This is too slow to do in `build`.
    check_file: Callable[[str, Effort], None] | None = None
