"""Dark Heresy's tests against sleeplessness: their targets, and what a failure costs.

The "ladder" is the series of ever harder Toughness tests. Willpower is tested once a day.
"""

from msgspec.structs import replace

from rules.dark_heresy.body import COMA_STEP, Acolyte
from rules.engine.dice import Dice, Modifiers, Test
from rules.engine.facts import Ruled
from rules.engine.ruleset import Outcome, Situation

# The modifier of each Toughness test on the ladder, from the first to the ninth.
LADDER = (10, 0, -10, -20, -30, -40, -50, -60, -60)
ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth")
STEPS = tuple((f"{nth} test", modifier) for nth, modifier in zip(ORDINALS, LADDER, strict=True))
MODIFIER_CAP = 60
FATIGUED = ("fatigued", -10)
FAILED_BEFORE = ("failed before", -10)
# A failed Willpower test costs this much Int, and a full sleep gives as much back.
INTELLIGENCE_STEP = 10
D100 = Dice(100)
COMA = Test("coma", "coma")


def ladder_test(body: Acolyte, situation: Situation) -> Test:
    """The character's next Toughness test on the ladder, or the coma if they have reached that."""
    if body.ladder.step == COMA_STEP:
        return COMA
    modifiers: Modifiers = (STEPS[body.ladder.step - 1],)
    if body.fatigue and not situation.sustained:
        modifiers += (FATIGUED,)
    elif body.ladder.failed:
        modifiers += (FAILED_BEFORE,)
    return _d100_test(
        "toughness", "Toughness", body.sheet.toughness, modifiers + situation.modifiers
    )


def willpower_test(body: Acolyte, situation: Situation) -> Test:
    """The character's next daily Willpower test. It is at +20 on day 1, and 10 harder each day."""
    day = body.willpower_tests + 1
    modifiers: Modifiers = ((f"day {day}", 30 - 10 * day),)
    if body.fatigue and not situation.sustained:
        modifiers += (FATIGUED,)
    return _d100_test(
        "willpower", "Willpower", body.sheet.willpower, modifiers + situation.modifiers
    )


def toughness_test(body: Acolyte, situation: Situation) -> Test:
    """The plain Toughness test that the GM calls for with `/test`. It is no part of the ladder."""
    fatigued = (FATIGUED,) if body.fatigue and not situation.sustained else ()
    return _d100_test(
        "toughness", "Toughness", body.sheet.toughness, fatigued + situation.modifiers
    )


def change_fatigue(
    body: Acolyte, change: int, collapse: int, *, exertion: bool
) -> Outcome[Acolyte]:
    """Add Fatigue, or remove some. If it rises to the Toughness Bonus, the character collapses.

    `collapse` is how many minutes that would last. Fatigue from exertion is counted apart, because
    rest removes only that kind. `exertion` says whether this change is of that kind. Other losses,
    as from sleep, remove the other kind first.
    """
    fatigue = max(0, body.fatigue + change)
    from_exertion = max(0, body.exertion + change) if exertion else min(body.exertion, fatigue)
    outcome = Outcome(replace(body, fatigue=fatigue, exertion=from_exertion))
    if change > 0 and fatigue >= body.sheet.tb:
        outcome.knockout = Ruled("collapse", collapse)
    return outcome


def change_intelligence(body: Acolyte, change: int) -> Outcome[Acolyte]:
    """Give Int back, or take some if `change` is negative. Reaching Int 0 is a turning point."""
    after = replace(body, intelligence_loss=max(0, body.intelligence_loss - change))
    reaches_zero = after.intelligence == 0 and body.intelligence > 0
    return Outcome(after, turning_points=(Ruled("Int 0"),) if reaches_zero else (), shift=-change)


def _d100_test(key: str, name: str, stat: int, modifiers: Modifiers) -> Test:
    """A d100 test against a stat, with modifiers capped at ±60. A target of 0 always fails."""
    # Forecasts make thousands of these tests, and this loop is faster than `sum`.
    total = 0
    for _, value in modifiers:
        total += value
    if abs(total) > MODIFIER_CAP:
        total = MODIFIER_CAP if total > 0 else -MODIFIER_CAP
    return Test(key, name, D100, stat + total, stat, modifiers, foregone=stat + total <= 0)
