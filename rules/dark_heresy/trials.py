"""The Toughness ladder and the daily Willpower test: targets, and what a result costs."""

from functools import partial

from rules.dark_heresy.body import COMA_STEP, Acolyte
from rules.frozen import changed
from rules.gametime import DAY, HOUR, hours
from rules.ruleset import Knockout, Modifiers, Outcome, Test
from rules.wording import counted, dotted, said, signed

LADDER = (10, 0, -10, -20, -30, -40, -50, -60, -60)
ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth")
STEP_NAMES = tuple(f"{ordinal} test" for ordinal in ORDINALS)
MODIFIER_CAP = 60
FATIGUED = -10
INTELLIGENCE_STEP = 10
COLLAPSE = Knockout("collapse", 8 * HOUR)
COMA = Test("coma", "Coma", "Tenth step of the ladder")


def ladder_test(body: Acolyte, effects: Modifiers) -> Test:
    step = body.ladder.step
    if step == COMA_STEP:
        return COMA
    modifiers = [(STEP_NAMES[step - 1], LADDER[step - 1])]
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
        body = changed(body, willpower_tests=body.willpower_awake // DAY)
        outcome = Outcome(body) if passed else change_intelligence(body, -INTELLIGENCE_STEP)
    else:
        body = changed(body, ladder=body.ladder.taken(body.sheet, body.awake, failed=not passed))
        outcome = Outcome(body) if passed else change_fatigue(body, 1)
    cost = outcome.text
    outcome.veiled = lambda: dotted("passed" if passed else "failed", said(cost))
    outcome.text = lambda: dotted(_verdict(test, roll), said(cost))
    return outcome


def fall_into_coma(body: Acolyte, *, long: bool) -> Outcome[Acolyte]:
    tb = body.sheet.tb
    minutes = max(1, (24 - tb) * 2 if long else 24 - 2 * tb) * HOUR
    return Outcome(
        changed(body, ladder=body.ladder.taken(body.sheet, body.awake)),
        turning_point=f"falls into a coma for {hours(minutes)}",
        knockout=Knockout("coma", minutes),
    )


def change_fatigue(body: Acolyte, change: int) -> Outcome[Acolyte]:
    fatigue, tb = max(0, body.fatigue + change), body.sheet.tb
    outcome = Outcome(changed(body, fatigue=fatigue), lambda: f"Fatigue {fatigue}/{tb}")
    if change > 0 and fatigue >= tb:
        outcome.turning_point = f"collapses for {hours(COLLAPSE.minutes)}"
        outcome.knockout = COLLAPSE
    return outcome


def change_intelligence(body: Acolyte, change: int) -> Outcome[Acolyte]:
    after = changed(body, intelligence_loss=max(0, body.intelligence_loss - change))
    left = after.intelligence
    outcome = Outcome(after, lambda: f"Int {left}/{body.sheet.intelligence}", shift=-change)
    if left == 0 and body.intelligence > 0:
        outcome.turning_point = "reaches Int 0"
    return outcome


def _d100(name: str, stat: int, modifiers: Modifiers) -> Test:
    total = 0
    for _, value in modifiers:
        total += value
    if abs(total) > MODIFIER_CAP:
        total = MODIFIER_CAP if total > 0 else -MODIFIER_CAP
    target = stat + total
    working = partial(_working, name, stat, modifiers, target)
    return Test(name.lower(), name, working, 100 if target > 0 else 0, target)


def _working(name: str, stat: int, modifiers: Modifiers, target: int) -> str:
    terms = " ".join(f"{signed(value)} {reason}" for reason, value in modifiers)
    capped = target - stat != sum(value for _, value in modifiers)
    cap = f" (capped at {signed(target - stat)})" if capped else ""
    return f"{name} {stat} {terms}{cap} = {target if target >= 0 else signed(target)}"


def _verdict(test: Test, roll: int) -> str:
    if not roll:
        return "failed with no roll"
    verdict = "passed" if test.passes(roll) else "failed"
    degrees = abs((test.target or 0) - roll) // 10
    return f"{verdict} by {counted(degrees, 'degree')}" if degrees else verdict
