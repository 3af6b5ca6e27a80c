"""Sleep rules as TOML files: a GM's own, and the games in `games`.

`docs/house-rules.md` describes the format. The modules that read it are imported on first use,
because their libraries take memory that many bots never need to spend.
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
    """The ruleset that starts from `games/<name>.toml`."""
    path = files(__name__) / "games" / f"{name}.toml"
    return Blueprint(Sleeper, (), _build_ruleset, partial(path.read_text, "utf-8"), _check)


def _build_ruleset(options: Values, text: str) -> Ruleset[Sleeper]:
    from rules.house.presentation import HousePresentation
    from rules.house.reading import read_rule
    from rules.house.sheet import HouseSheet
    from rules.house.simulation import HouseSimulation

    rule = read_rule(text)
    parts = HouseSheet(rule), HouseSimulation(rule), HousePresentation(rule, text)
    return Ruleset(
        rule.title, rule.credit, *parts, text, 1 + rule.operations // OPERATIONS_PER_STEP
    )


def _check(text: str, effort: Effort) -> None:
    from rules.house.reading import read_rule
    from rules.house.trial import try_formulas

    try_formulas(read_rule(text), effort)
