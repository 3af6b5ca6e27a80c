"""The Toughness ladder and the daily Willpower test: targets, and what a result costs."""

from dataclasses import replace

from rules.dark_heresy.body import COMA_STEP, Acolyte
from rules.gametime import DAY, HOUR, hours
from rules.ruleset import Knockout, Modifiers, Outcome, Test
from rules.wording import counted, dotted, signed

LADDER = (10, 0, -10, -20, -30, -40, -50, -60, -60)
ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth")
MODIFIER_CAP = 60
FATIGUED = -10
INTELLIGENCE_STEP = 10
COLLAPSE = Knockout("collapse", 8 * HOUR)
COMA = Test("coma", "Coma", "Tenth step of the ladder")


def ladder_test(body: Acolyte, effects: Modifiers) -> Test:
    step = body.ladder.step
    if step == COMA_STEP:
        return COMA
    modifiers = [(f"{ORDINALS[step - 1]} test", LADDER[step - 1])]
    if body.fatigue or body.ladder.failed:
        modifiers.append(("fatigued" if body.fatigue else "failed before", FATIGUED))
    return _d100("Toughness", body.sheet.toughness, [*modifiers, *effects])


def willpower_test(body: Acolyte, effects: Modifiers) -> Test:
    day = body.willpower_tests + 1
    modifiers = [(f"day {day}", 30 - 10 * day)]
    if body.fatigue:
        modifiers.append(("fatigued", FATIGUED))
    return _d100("Willpower", body.sheet.willpower, [*modifiers, *effects])


def take_test(body: Acolyte, test: Test, roll: int) -> Outcome[Acolyte]:
    passed = test.passes(roll)
    if test.key == "willpower":
        body = replace(body, willpower_tests=body.willpower_awake // DAY)
        outcome = Outcome(body) if passed else change_intelligence(body, -INTELLIGENCE_STEP)
    else:
        body = replace(body, ladder=body.ladder.taken(body.sheet, body.awake, failed=not passed))
        outcome = Outcome(body) if passed else change_fatigue(body, 1)
    verdict = "passed" if passed else "failed"
    outcome.veiled = dotted(verdict, outcome.text)
    if not roll:
        verdict = "failed with no roll"
    elif degrees := abs((test.target or 0) - roll) // 10:
        verdict += f" by {counted(degrees, 'degree')}"
    outcome.text = dotted(verdict, outcome.text)
    return outcome


def fall_into_coma(body: Acolyte, *, long: bool) -> Outcome[Acolyte]:
    tb = body.sheet.tb
    minutes = max(1, (24 - tb) * 2 if long else 24 - 2 * tb) * HOUR
    return Outcome(
        replace(body, ladder=body.ladder.taken(body.sheet, body.awake)),
        turning_point=f"falls into a coma for {hours(minutes)}",
        knockout=Knockout("coma", minutes),
    )


def change_fatigue(body: Acolyte, change: int) -> Outcome[Acolyte]:
    fatigue, tb = max(0, body.fatigue + change), body.sheet.tb
    outcome = Outcome(replace(body, fatigue=fatigue), f"Fatigue {fatigue}/{tb}")
    if change > 0 and fatigue >= tb:
        outcome.turning_point = f"collapses for {hours(COLLAPSE.minutes)}"
        outcome.knockout = COLLAPSE
    return outcome


def change_intelligence(body: Acolyte, change: int) -> Outcome[Acolyte]:
    after = replace(body, intelligence_loss=max(0, body.intelligence_loss - change))
    outcome = Outcome(after, f"Int {after.intelligence}/{body.sheet.intelligence}")
    if body.intelligence > 0 and after.intelligence == 0:
        outcome.turning_point = "reaches Int 0"
    return outcome


def _d100(name: str, stat: int, modifiers: Modifiers) -> Test:
    total = sum(value for _, value in modifiers)
    capped = max(-MODIFIER_CAP, min(MODIFIER_CAP, total))
    target = stat + capped
    terms = " ".join(f"{signed(value)} {reason}" for reason, value in modifiers)
    cap = f" (capped at {signed(capped)})" if capped != total else ""
    working = f"{name} {stat} {terms}{cap} = {target if target >= 0 else signed(target)}"
    return Test(name.lower(), name, working, sides=100 if target > 0 else 0, target=target)
