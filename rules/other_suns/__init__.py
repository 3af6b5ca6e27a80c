"""The sleep rules of Other Suns, by Niall Shapero: his numbers, in our words."""

from rules.other_suns.ruleset import OtherSuns

__all__ = ["OtherSuns"]
