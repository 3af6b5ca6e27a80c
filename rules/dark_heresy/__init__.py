"""An anonymous forum house rule for Dark Heresy, 1st edition."""

from rules.dark_heresy.body import Acolyte
from rules.dark_heresy.options import OPTIONS, Options
from rules.dark_heresy.presentation import DarkHeresyPresentation
from rules.dark_heresy.sheet import DarkHeresySheet
from rules.dark_heresy.simulation import DarkHeresySimulation
from rules.engine.ruleset import Blueprint, Ruleset
from rules.stats import Values


def _build_ruleset(values: Values, rule_file: str) -> Ruleset[Acolyte]:
    options = Options.from_values(values)
    return Ruleset(
        "Dark Heresy",
        "A house rule for Dark Heresy, 1st edition, by an anonymous forum author.",
        DarkHeresySheet(options),
        DarkHeresySimulation(options),
        DarkHeresyPresentation(options),
    )


DARK_HERESY = Blueprint(Acolyte, OPTIONS, _build_ruleset)
