"""Puts a rule file's formulas into words, for `/rules`."""

import re
from itertools import pairwise

from rules.gametime import HOUR, hours
from rules.house.body import MAX_LEVEL, MAX_N
from rules.house.file_format import Rule
from rules.house.formula import Formula
from rules.house.partial_sleep import MAX_SLEPT
from rules.wording import listed, number, signed

EXAMPLES_SHOWN = 3

_SIGNS = {"*": "×", "-": "−", ">=": "≥", "<=": "≤", "==": "=", "!=": "≠"}
_SIGN = re.compile("|".join(map(re.escape, _SIGNS)))
_NAMES = {"n": "test number", "slept": "hours slept"}


class FormulaWords:
    """Describes the formulas of one rule file."""

    def __init__(self, rule: Rule) -> None:
        self._rule = rule
        self._defaults = {k: s.default for k, s in rule.stats.items() if s.default is not None}

    def describe(self, formula: Formula) -> str:
        """Describe a formula in the simplest way that is true.

        That is its value if it has only one, then `10, 15, 20 and so on` or `−2 per level` if it
        changes evenly, and otherwise the formula itself.
        """
        bounds = formula.bounds
        if self._assumes_defaults(formula) or not formula.names:
            return bounds.write(formula.value(tuple(self._defaults.items()), 0, 1))
        if formula.names == {"n"}:
            values = [formula.value((), 0, n + 1) for n in range(MAX_N)]
            if _constant_difference(values):
                return ", ".join(map(bounds.write, values[:EXAMPLES_SHOWN])) + " and so on"
        if formula.names == {"level"} and not bounds.of_hours and not formula.value((), 0, 1):
            most = self._rule.track.limit.fixed or MAX_LEVEL
            if step := _constant_difference(
                [formula.value((), level, 1) for level in range(most + 1)]
            ):
                return f"{signed(step)} per level"
        return write_formula(formula) + (" hours" if bounds.of_hours else "")

    def describe_by_hours_slept(self, formula: Formula, up_to: int = MAX_SLEPT) -> str:
        """Describe a formula of the hours slept like `1 after 8h, 2 after 9h and so on`.

        Sleeps of up to `up_to` hours are tried. A formula with any other name is left to
        `describe`.
        """
        if not formula.names <= {"slept"}:
            return self.describe(formula)
        changes, last = [], 0
        for slept in range(1, up_to + 1):
            if (value := formula.value_with("slept", slept, (), 0)) != last:
                changes.append(f"{formula.bounds.write(value)} after {hours(slept * HOUR)}")
                last = value
        if changes[EXAMPLES_SHOWN:]:
            changes = [*changes[:EXAMPLES_SHOWN], "so on"]
        return listed(changes) or formula.bounds.write(0)

    def assumed_stats(self) -> dict[str, str]:
        """The stats whose default values `describe` assumes, each with words such as `REST 8`."""
        formulas = (one for _, one in self._rule.formulas() if self._assumes_defaults(one))
        names = sorted({name for formula in formulas for name in formula.names})
        return {name: f"{name} {number(self._defaults[name])}" for name in names}

    def _assumes_defaults(self, formula: Formula) -> bool:
        """Whether this is a length of time that depends only on stats that have defaults.

        Such a formula is shown with those defaults filled in, since `8h` reads better than `REST`.
        """
        return formula.bounds.of_hours and formula.names <= self._defaults.keys()


def write_formula(formula: Formula) -> str:
    """Write a formula with printed signs such as `×`, and with words for `n` and `slept`."""
    text = _SIGN.sub(lambda sign: _SIGNS[sign[0]], formula.text)
    text = re.sub(r"\w+", lambda name: _NAMES.get(name[0], name[0]), text)
    # Only a simple `a // b` is reworded. In a longer formula, words would hide what is rounded.
    return re.sub(r"^([\w ]+?) *// *(\w+)$", r"\1 ÷ \2 (rounded down)", text)


def _constant_difference(values: list[int]) -> int:
    """The difference between each value and the next if it is always the same, and otherwise 0."""
    steps = {after - before for before, after in pairwise(values)}
    return steps.pop() if len(steps) == 1 else 0
