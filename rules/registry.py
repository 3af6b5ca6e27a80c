"""Every ruleset, by the key that `/campaign create` offers."""

from functools import lru_cache

from rules.dark_heresy import DARK_HERESY
from rules.engine.ruleset import Blueprint, Ruleset
from rules.house import file_blueprint
from rules.other_suns import OTHER_SUNS
from rules.stats import Values, usual_values

# The key of the ruleset that plays a GM's own file. The file shipped for it is only an example.
HOUSE = "house"

RULESETS: dict[str, Blueprint] = {
    "dark-heresy": DARK_HERESY,
    "other-suns": OTHER_SUNS,
    HOUSE: file_blueprint(HOUSE),
    "dnd-5e-2014": file_blueprint("dnd-5e-2014"),
    "dnd-5e-2024": file_blueprint("dnd-5e-2024"),
    "pathfinder-2e": file_blueprint("pathfinder-2e"),
}


def ruleset(key: str, options: Values | None = None, rule_file: str = "") -> Ruleset:
    """The ruleset with this key. Options or a rule file that are left out get their defaults."""
    return _build_ruleset(key, tuple(options.items()) if options else (), rule_file)


@lru_cache(maxsize=256)
def _build_ruleset(key: str, options: tuple[tuple[str, int | str], ...], rule_file: str) -> Ruleset:
    """Every command needs its ruleset, and building one can mean parsing a file, so this caches."""
    blueprint = RULESETS[key]
    if not rule_file and blueprint.rule_file:
        rule_file = blueprint.rule_file()
    return blueprint.build(usual_values(blueprint.options) | dict(options), rule_file)
