"""The Toughness ladder and the daily Willpower test: their targets, and what a failure costs."""

from msgspec.structs import replace

from rules.dark_heresy.body import COMA_STEP, Acolyte
from rules.engine.dice import Dice, Modifiers, Test
from rules.engine.facts import Ruled
from rules.engine.ruleset import Outcome, Situation

LADDER = (10, 0, -10, -20, -30, -40, -50, -60, -60)
ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth")
STEPS = tuple((f"{nth} test", modifier) for nth, modifier in zip(ORDINALS, LADDER, strict=True))
MODIFIER_CAP = 60
FATIGUED = ("fatigued", -10)
INTELLIGENCE_STEP = 10
D100 = Dice(100)
COMA = Test("coma", "coma")


def ladder_test(body: Acolyte, situation: Situation) -> Test:
    if body.ladder.step == COMA_STEP:
        return COMA
    modifiers: Modifiers = (STEPS[body.ladder.step - 1],)
    if body.fatigue and not situation.sustained:
        modifiers += (FATIGUED,)
    elif body.ladder.failed:
        modifiers += (("failed before", FATIGUED[1]),)
    return _d100("toughness", "Toughness", body.sheet.toughness, modifiers + situation.modifiers)


def willpower_test(body: Acolyte, situation: Situation) -> Test:
    day = body.willpower_tests + 1
    modifiers: Modifiers = ((f"day {day}", 30 - 10 * day),)
    if body.fatigue and not situation.sustained:
        modifiers += (FATIGUED,)
    return _d100("willpower", "Willpower", body.sheet.willpower, modifiers + situation.modifiers)


def toughness_test(body: Acolyte, situation: Situation) -> Test:
    """The rulebook's own fatigue test, apart from the ladder."""
    fatigued = (FATIGUED,) if body.fatigue and not situation.sustained else ()
    return _d100("toughness", "Toughness", body.sheet.toughness, fatigued + situation.modifiers)


def change_fatigue(
    body: Acolyte, change: int, collapse: int, *, exertion: bool
) -> Outcome[Acolyte]:
    """With `exertion`, a gain is of the kind that rest removes, and a loss takes that first."""
    fatigue = max(0, body.fatigue + change)
    restable = max(0, body.exertion + change) if exertion else min(body.exertion, fatigue)
    outcome = Outcome(replace(body, fatigue=fatigue, exertion=restable))
    if change > 0 and fatigue >= body.sheet.tb:
        outcome.knockout = Ruled("collapse", collapse)
    return outcome


def change_intelligence(body: Acolyte, change: int) -> Outcome[Acolyte]:
    after = replace(body, intelligence_loss=max(0, body.intelligence_loss - change))
    spent = after.intelligence == 0 < body.intelligence
    return Outcome(after, turning_points=(Ruled("Int 0"),) if spent else (), shift=-change)


def _d100(key: str, name: str, stat: int, modifiers: Modifiers) -> Test:
    total = 0
    for _, value in modifiers:
        total += value
    if abs(total) > MODIFIER_CAP:
        total = MODIFIER_CAP if total > 0 else -MODIFIER_CAP
    return Test(key, name, D100, stat + total, stat, modifiers, foregone=stat + total <= 0)
