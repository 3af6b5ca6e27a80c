"""Builds a character's test from a rule file, with its dice and target, and judges a roll."""

from functools import lru_cache, partial

from msgspec import Struct
from msgspec.structs import replace

from rules.engine.dice import MAX_COUNT, Dice, Test, highest_roll, lowest_roll, totals
from rules.engine.ruleset import Situation
from rules.house.body import Sleeper, Stats
from rules.house.file_format import SleepTest
from rules.house.values import FEWEST_SIDES


def judge(test: Test, total: int) -> int:
    """The result of rolling `total`: 1 for a pass, and 0 for a failure.

    If the test goes by margin, a miss by 1 is 0, a miss by 2 is -1, and so on.
    """
    target = test.target or 0
    missed_by = target - total - added_to_roll(test) if test.roll_high else total - target
    if missed_by <= 0:
        return 1
    return 1 - missed_by if test.by_margin else 0


def margin_of(result: int) -> int:
    """How far a roll missed, from `judge`'s result for a failure."""
    return 1 - result


def added_to_roll(test: Test) -> int:
    """The sum of the modifiers that are added to the dice.

    It is 0 for a roll-under test or a pool of dice. There the modifiers have already changed the
    target or the number of dice.
    """
    if not test.roll_high or test.dice is None or test.dice.hits_from:
        return 0
    bonus = 0
    for _, value in test.modifiers:
        bonus += value
    return bonus


class _DiceRange(Struct, frozen=True):
    """Dice, with the lowest and the highest total that they can make."""

    dice: Dice
    lowest: int
    highest: int


class TestBuilder:
    """Builds a character's `Test` from the `[test]` section of a rule file.

    A forecast asks for thousands of tests, so whatever doesn't depend on the character is worked
    out once, in the constructor.
    """

    def __init__(self, test: SleepTest) -> None:
        self.without_dice = Test("test", test.name)
        self._test, self._name = test, test.name
        self._roll_high, self._by_margin = bool(test.at_least), test.by_margin
        self._target = test.at_least or test.at_most
        self._modifiers = [(name, formula.value) for name, formula in test.modifiers.items()]
        self._worst, self._best = test.worst_of_two, test.best_of_two
        parts = [part for part in (*(test.dice or ()), test.hits, test.wild) if part]
        self._dice_vary = any(not part.names.isdisjoint(("level", "n")) for part in parts)
        self._fixed_dice_range = lru_cache(maxsize=1)(partial(self._dice_range_for, level=0, n=1))

    def test_for(self, body: Sleeper, situation: Situation, n: int, dc: int | None = None) -> Test:
        """Build this character's test number `n`. A `dc` takes the place of the file's target.

        Modifiers change the number of dice in a pool, or the target of a roll-under test. Otherwise
        they are added to the roll.
        """
        if self._target is None:
            return self.without_dice
        # An effect that sustains the character removes the penalties of their level.
        stats, level = body.stats, 0 if situation.sustained else body.level
        modifiers, bonus = [], 0
        for name, formula in self._modifiers:
            if value := formula(stats, level, n):
                modifiers.append((name, value))
                bonus += value
        for effect in situation.modifiers:
            modifiers.append(effect)
            bonus += effect[1]

        if self._dice_vary:
            dice_range = self._dice_range_for(stats, level, n)
        else:
            dice_range = self._fixed_dice_range(stats)
        base = target = self._target.value(stats, level, n) if dc is None else dc
        if dice_range.dice.hits_from:
            base = dice_range.dice.count
            dice_range, bonus = _with_more_dice(dice_range, bonus), 0
        elif not self._roll_high:
            target, bonus = target + bonus, 0
        dice = dice_range.dice
        if self._worst or self._best:
            dice = self._apply_best_or_worst_of_two(dice, stats, level, n)
        return Test(
            "test",
            self._name,
            dice,
            target,
            base,
            tuple(modifiers),
            self._is_foregone(dice_range, target - bonus),
            roll_high=self._roll_high,
            by_margin=self._by_margin,
        )

    def dice_for(self, stats: Stats, level: int, n: int) -> Dice:
        """The dice as the file gives them, before any modifier changes a pool."""
        test = self._test
        assert test.dice is not None
        wild = test.wild.value(stats, level, n) if test.wild else 0
        return Dice(
            test.dice.sides.value(stats, level, n),
            test.dice.number.value(stats, level, n),
            hits_from=test.hits.value(stats, level, n) if test.hits else None,
            explodes=test.explode,
            wild=wild if wild >= FEWEST_SIDES else None,
            size_varies=not test.dice.sides.names.isdisjoint(("level", "n")),
        )

    def _dice_range_for(self, stats: Stats, level: int, n: int) -> _DiceRange:
        return _range_of(self.dice_for(stats, level, n), self._roll_high)

    def _apply_best_or_worst_of_two(self, dice: Dice, stats: Stats, level: int, n: int) -> Dice:
        """Mark the dice to be rolled twice if the file says so. Best and worst together cancel."""
        worst = self._worst is not None and self._worst.value(stats, level, n) != 0
        best = self._best is not None and self._best.value(stats, level, n) != 0
        if worst == best or not (dice.count or dice.wild):
            return dice
        return replace(dice, of_two="worst" if worst else "best")

    def _is_foregone(self, dice_range: _DiceRange, needed: int) -> bool:
        """Whether every roll has the same result. `needed` is the total that just passes."""
        lowest, highest = dice_range.lowest, dice_range.highest
        if self._roll_high:
            always_passes, always_fails = lowest >= needed, highest < needed
        else:
            always_passes, always_fails = highest <= needed, lowest > needed
        if always_fails and self._by_margin:
            return lowest == highest
        return always_passes or always_fails


def _with_more_dice(pool: _DiceRange, more: int) -> _DiceRange:
    """A pool with `more` dice added, or taken away if that is negative, within the allowed size."""
    if not more:
        return pool
    return _range_of(replace(pool.dice, count=max(0, min(MAX_COUNT, pool.dice.count + more))), True)


@lru_cache(maxsize=256)
def _range_of(dice: Dice, roll_high: bool) -> _DiceRange:
    test = Test("", "", dice, roll_high=roll_high)
    lowest, highest = (totals(test, roll(test).faces)[0] for roll in (lowest_roll, highest_roll))
    return _DiceRange(dice, lowest, highest)
