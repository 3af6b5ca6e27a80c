"""Every ruleset, by the key that `/campaign create` offers."""

from rules.dark_heresy import DarkHeresy
from rules.other_suns import OtherSuns
from rules.ruleset import Ruleset
from rules.stats import Values, usual_values

RULESETS: dict[str, type[Ruleset]] = {
    DarkHeresy.key: DarkHeresy,
    OtherSuns.key: OtherSuns,
}


def ruleset(key: str, options: Values | None = None) -> Ruleset:
    """The rules with these options, and the defaults for the rest."""
    rules = RULESETS[key]
    return rules({**usual_values(rules.options), **(options or {})})
