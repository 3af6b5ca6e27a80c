"""A rule file's formulas in words, for `/rules`."""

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
    def __init__(self, rule: Rule) -> None:
        self._rule = rule
        self._defaults = {k: s.default for k, s in rule.stats.items() if s.default is not None}

    def said(self, formula: Formula) -> str:
        """Its value, or its first few if they rise evenly, or else the formula itself."""
        bounds = formula.bounds
        if self._assumes_defaults(formula) or not formula.names:
            return bounds.shown(formula.value(tuple(self._defaults.items()), 0, 1))
        if formula.names == {"n"}:
            values = [formula.value((), 0, n + 1) for n in range(MAX_N)]
            if _even_step(values):
                return ", ".join(map(bounds.shown, values[:EXAMPLES_SHOWN])) + " and so on"
        if formula.names == {"level"} and not bounds.of_hours and not formula.value((), 0, 1):
            most = self._rule.track.limit.fixed or MAX_LEVEL
            if step := _even_step([formula.value((), level, 1) for level in range(most + 1)]):
                return f"{signed(step)} per level"
        return spelt(formula) + (" hours" if bounds.of_hours else "")

    def by_hours_slept(self, formula: Formula, up_to: int = MAX_SLEPT) -> str:
        """`1 after 8h, 2 after 9h, 3 after 10h and so on`, if it depends on `slept` alone."""
        if not formula.names <= {"slept"}:
            return self.said(formula)
        changes, last = [], 0
        for slept in range(1, up_to + 1):
            if (value := formula.value_with("slept", slept, (), 0)) != last:
                changes.append(f"{formula.bounds.shown(value)} after {hours(slept * HOUR)}")
                last = value
        if changes[EXAMPLES_SHOWN:]:
            changes = [*changes[:EXAMPLES_SHOWN], "so on"]
        return listed(changes) or formula.bounds.shown(0)

    def assumed_stats(self) -> dict[str, str]:
        """The optional stats whose defaults `said` uses, each with its words: `REST 8`."""
        formulas = (one for _, one in self._rule.formulas() if self._assumes_defaults(one))
        names = sorted({name for formula in formulas for name in formula.names})
        return {name: f"{name} {number(self._defaults[name])}" for name in names}

    def _assumes_defaults(self, formula: Formula) -> bool:
        """A length of time that depends only on optional stats reads better as a number."""
        return formula.bounds.of_hours and formula.names <= self._defaults.keys()


def spelt(formula: Formula) -> str:
    """The formula with printed signs, and with words for its short names."""
    text = _SIGN.sub(lambda sign: _SIGNS[sign[0]], formula.text)
    text = re.sub(r"\w+", lambda name: _NAMES.get(name[0], name[0]), text)
    # Only a simple `a // b` is reworded. In a longer formula, words would hide what is rounded.
    return re.sub(r"^([\w ]+?) *// *(\w+)$", r"\1 ÷ \2 (rounded down)", text)


def _even_step(values: list[int]) -> int:
    """What each value adds to the one before, if that is always the same. Otherwise 0."""
    steps = {after - before for before, after in pairwise(values)}
    return steps.pop() if len(steps) == 1 else 0
