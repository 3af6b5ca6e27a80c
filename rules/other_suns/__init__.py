"""The sleep rules of Other Suns, by Niall Shapero: his numbers, in our words."""

from rules.engine.ruleset import Blueprint, Ruleset
from rules.other_suns.body import Spacer
from rules.other_suns.options import OPTIONS, Options
from rules.other_suns.presentation import OtherSunsPresentation
from rules.other_suns.sheet import OtherSunsSheet
from rules.other_suns.simulation import OtherSunsSimulation
from rules.stats import Values


def _build_ruleset(values: Values, rule_file: str) -> Ruleset[Spacer]:
    options = Options.from_values(values)
    return Ruleset(
        "Other Suns",
        "Other Suns is copyright Niall Shapero, and was posted as shareware. "
        "The numbers are his; the words are ours.",
        OtherSunsSheet(options),
        OtherSunsSimulation(options),
        OtherSunsPresentation(options),
    )


OTHER_SUNS = Blueprint(Spacer, OPTIONS, _build_ruleset)
