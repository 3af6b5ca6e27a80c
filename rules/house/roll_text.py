"""Puts a rule file's tests and rolls into words.

Only the stored `Test` is used, so that an old roll still reads right after the file is replaced.
"""

from msgspec.structs import replace

from rules.engine.dice import MAX_COUNT, Dice, Roll, Test, can_pass, totals
from rules.house.targets import added_to_roll, judge, margin_of
from rules.wording import counted, modifiers_text, number, signed

_OF_TWO = {None: "", "worst": ", worse of two", "best": ", better of two"}
_PLAIN_D20 = Dice(20)


def challenge(test: Test, dice: Dice) -> str:
    """Say briefly what is to be rolled: `Grit test 3d6 vs 10`."""
    if test.foregone:
        return f"{test.name} {'passes' if can_pass(test, judge) else 'fails'} with no roll"
    target, bonus = number(test.target or 0), added_to_roll(test)
    roll = f"{dice_name(dice)} {signed(bonus)}" if bonus else dice_name(dice)
    if dice.hits_from:
        goal = f"{_write_dice_count(dice.count)} for {_describe_hits_needed(test)}"
    elif _is_a_cost(test):
        goal = f"costs {roll}"
    elif not test.roll_high:
        goal = f"{roll} vs {target}"
    else:
        goal = f"DC {target}: {roll}" if _has_a_dc(dice) else f"{roll} for {target}+"
    return f"{test.name} {goal}{_OF_TWO[dice.of_two]}"


def explain_target(test: Test, dice: Dice) -> str:
    """Show the test with each of its modifiers: `Grit test: 3d6 vs 12 −2 strained = 10`."""
    name, target, modifiers = (
        dice_name(dice),
        number(test.target or 0),
        modifiers_text(test.modifiers),
    )
    if dice.hits_from:
        roll = (
            f": {_describe_pool(test, dice)} for {_describe_hits_needed(test)} on {dice.hits_from}+"
        )
    elif _is_a_cost(test):
        roll = f": costs {name}"
    elif not test.roll_high:
        base = f"{number(test.base)}{modifiers} = " if modifiers else ""
        roll = f": {name} vs {base}{target}"
    elif _has_a_dc(dice):
        roll = f" DC {target}: d20{modifiers}"
    else:
        roll = f": {name}{modifiers} for {target}+"
    return f"{test.name}{roll}{_OF_TWO[dice.of_two]}"


def verdict(test: Test, dice: Dice, roll: Roll, *, passed: bool) -> str:
    """Say what the dice came to, and the result: `total 13: failed`."""
    result = "passed" if passed else "failed"
    if not roll.faces:
        return f"{result} with no roll"
    keep = max if test.roll_high == (dice.of_two == "best") else min
    total = keep(totals(test, roll.faces))
    if test.by_margin and not passed:
        margin = margin_of(judge(test, total))
        result = f"costs {margin}" if _is_a_cost(test) else f"failed by {margin}"
    steps = (
        _describe_hits_rolled(test, total)
        if dice.hits_from
        else _describe_total(test, dice, roll, total)
    )
    return f"{steps}: {result}" if steps else result


def dice_name(dice: Dice) -> str:
    """Name the dice, like `3d6` or `exploding d8 or wild d6`."""
    name = f"{'' if dice.count == 1 else dice.count}d{dice.sides}"
    return f"{'exploding ' if dice.explodes else ''}{name}" + (
        f" or wild d{dice.wild}" if dice.wild else ""
    )


def example_faces(dice: Dice) -> str:
    """Make up varied faces that these dice could show, as an example of how to type a roll."""
    each = enumerate(dice.sides_of_each)
    faces = ((1 + sides * (2 + 3 * place) // 5 % sides, sides) for place, sides in each)
    return " ".join(str(face if dice.can_show(face, sides) else 1) for face, sides in faces)


def _has_a_dc(dice: Dice) -> bool:
    """Whether the roll is one d20, whose target players know as a DC (difficulty class)."""
    return replace(dice, of_two=None) == _PLAIN_D20


def _is_a_cost(test: Test) -> bool:
    """Whether the dice only say how many levels are gained, with no way to pass.

    A file writes that as `at_most = 0` with a failure by margin, so a roll misses by its own total.
    """
    is_sum = not (test.roll_high or (test.dice and test.dice.hits_from))
    return is_sum and test.by_margin and test.target == 0 and not test.modifiers


def _write_dice_count(count: int) -> str:
    return counted(count, "die", "dice")


def _describe_pool(test: Test, dice: Dice) -> str:
    """Say how many dice are rolled for hits: `8 dice`, or `8 −1 tired = 7 dice`."""
    if not test.modifiers:
        return _write_dice_count(dice.count)
    is_capped = test.base + sum(value for _, value in test.modifiers) > MAX_COUNT
    pool = f"{test.base}{modifiers_text(test.modifiers)} = {_write_dice_count(dice.count)}"
    return f"{pool} (the most)" if is_capped else pool


def _describe_hits_needed(test: Test) -> str:
    hits = counted(test.target or 0, "hit")
    return hits if test.roll_high else f"at most {hits}"


def _describe_hits_rolled(test: Test, hits: int) -> str:
    return f"{counted(hits, 'hit')} of {test.target} {'needed' if test.roll_high else 'allowed'}"


def _describe_total(test: Test, dice: Dice, roll: Roll, total: int) -> str:
    """Say which die or throw counts, if there was a choice, and give the total with modifiers."""
    steps, bonus = [], added_to_roll(test)
    if dice.explodes and dice.count == 1 and (rolls := _describe_explosion(total, dice, roll)):
        steps.append(f"{total} ({rolls}) counts")
    elif dice.of_two or dice.wild:
        steps.append(f"{total} counts")
    if bonus or (dice.count > 1 and not steps and not _is_a_cost(test)):
        steps.append(f"total {number(total + bonus)}")
    return ", ".join(steps)


def _describe_explosion(total: int, dice: Dice, roll: Roll) -> str:
    """Write `6+6+2` for an exploding d6 that came to 14. It is empty if the die didn't explode."""
    each = zip(roll.faces, dice.sides_of_each, strict=False)
    sides = next((sides for face, sides in each if face == total), total)
    tops = (total - 1) // sides
    return "+".join(map(str, [sides] * tops + [total - tops * sides])) if tops else ""
