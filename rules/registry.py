"""Every ruleset, by the key that `/campaign create` offers."""

from functools import lru_cache

from rules.dark_heresy import DARK_HERESY
from rules.engine.ruleset import Blueprint, Ruleset
from rules.house import game
from rules.other_suns import OTHER_SUNS
from rules.stats import Values, usual_values

# A GM's own file. Its default is only an example to start from.
HOUSE = "house"

RULESETS: dict[str, Blueprint] = {
    "dark-heresy": DARK_HERESY,
    "other-suns": OTHER_SUNS,
    **{key: game(key) for key in (HOUSE, "dnd-5e-2014", "dnd-5e-2024", "pathfinder-2e")},
}


def ruleset(key: str, options: Values | None = None, rule_file: str = "") -> Ruleset:
    """The rules with these options and this file, and the defaults for the rest."""
    return _built(key, tuple(options.items()) if options else (), rule_file)


@lru_cache(maxsize=256)
def _built(key: str, options: tuple[tuple[str, int | str], ...], rule_file: str) -> Ruleset:
    blueprint = RULESETS[key]
    text = rule_file or (blueprint.rule_file() if blueprint.rule_file else "")
    return blueprint.build(usual_values(blueprint.options) | dict(options), text)
