"""Rulesets that are written as TOML rule files: a GM's own, and the built-in ones in `games`.

`docs/house-rules.md` describes the format. In short, a character who stays awake takes tests, a
failed test adds levels of tiredness up to a limit, and a full rest removes levels.

The modules that read a file are imported on first use, because their libraries take memory that a
bot with no such campaign need not spend.
"""

from functools import partial
from importlib.resources import files

from rules.engine.effort import Effort
from rules.engine.ruleset import Blueprint, Ruleset
from rules.house.body import Sleeper
from rules.stats import Values

# This many operations in a file's formulas take about as long as one step of `Effort`.
OPERATIONS_PER_STEP = 15


def file_blueprint(name: str) -> Blueprint:
    """The blueprint of a ruleset whose campaigns start with the rule file `games/<name>.toml`."""
    path = files(__name__) / "games" / f"{name}.toml"
    return Blueprint(Sleeper, (), _build_ruleset, partial(path.read_text, "utf-8"), _check_file)


def _build_ruleset(options: Values, text: str) -> Ruleset[Sleeper]:
    from rules.house.presentation import HousePresentation
    from rules.house.reading import read_rule
    from rules.house.sheet import HouseSheet
    from rules.house.simulation import HouseSimulation

    rule = read_rule(text)
    return Ruleset(
        rule.title,
        rule.credit,
        HouseSheet(rule),
        HouseSimulation(rule),
        HousePresentation(rule, text),
        rule_file=text,
        step_cost=1 + rule.operations // OPERATIONS_PER_STEP,
    )


def _check_file(text: str, effort: Effort) -> None:
    """Raise a `Refusal` if an uploaded rule file has a mistake, such as a division by zero."""
    from rules.house.reading import read_rule
    from rules.house.trial import try_formulas

    try_formulas(read_rule(text), effort)
