"""An anonymous forum house rule for Dark Heresy, 1st edition."""

from rules.dark_heresy.ruleset import DarkHeresy

__all__ = ["DarkHeresy"]
