"""A rule file's test for one character: its dice, target and modifiers, and what passes it."""

from msgspec.structs import replace

from rules.engine.dice import Test
from rules.engine.ruleset import Situation
from rules.house.body import Sleeper
from rules.house.file_format import SleepTest


def judge(test: Test, total: int) -> int:
    if not test.roll_high:
        return 1 if total <= (test.target or 0) else 0
    for _, value in test.modifiers:
        total += value
    return 1 if total >= (test.target or 0) else 0


class Targets:
    def __init__(self, test: SleepTest) -> None:
        self.without_dice = Test("test", test.name)
        self._name, self._dice, self._roll_high = test.name, test.dice, bool(test.at_least)
        self._modifiers = [(name, formula.value) for name, formula in test.modifiers.items()]
        self._target, self._worst, self._best = (
            formula.value if formula else None
            for formula in (test.at_least or test.at_most, test.worst_of_two, test.best_of_two)
        )

    def test_for(self, body: Sleeper, situation: Situation, n: int, dc: int | None = None) -> Test:
        dice = self._dice
        if dice is None or self._target is None:
            return self.without_dice
        stats, level = body.stats, 0 if situation.sustained else body.level
        modifiers, bonus = [], 0
        for name, formula in self._modifiers:
            if value := formula(stats, level, n):
                modifiers.append((name, value))
                bonus += value
        for modifier in situation.modifiers:
            modifiers.append(modifier)
            bonus += modifier[1]
        worst = self._worst is not None and self._worst(stats, level, n) != 0
        best = self._best is not None and self._best(stats, level, n) != 0
        if worst != best:
            dice = replace(dice, of_two="worst" if worst else "best")
        base, high = self._target(stats, level, n) if dc is None else dc, self._roll_high
        # The highest total on the low side of the line between passing and failing.
        edge = base - bonus - 1 if high else base + bonus
        foregone = not dice.count <= edge < dice.count * dice.sides
        target, named = base if high else edge, tuple(modifiers)
        return Test("test", self._name, dice, target, base, named, foregone, roll_high=high)
