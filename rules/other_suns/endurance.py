"""END spent awake at the worst stages, and regained at rest."""

from rules.frozen import changed
from rules.other_suns.body import Spacer
from rules.ruleset import Modifiers, Outcome, Test
from rules.wording import signed

STRAIN_STAGE = 5
# The die spent each hour, by stage. Stage 5 costs a flat 1.
SPENDING_DIE = {5: 0, 6: 4, 7: 6}
# Minutes per die regained resting awake, by stage. Stage 1 has the normal rate.
RESTING_INTERVAL = {2: 30, 3: 60}

REGAIN = Test("regain", "Recovery", "Recovery D6", sides=6, rolled_by_bot=True)


def spending_test(stage: int, effects: Modifiers) -> Test:
    sides = SPENDING_DIE[stage]
    if not sides:
        return Test("spend", f"Stage {stage}", f"Stage {stage}")
    # As in any test, a positive modifier helps: here, by taking from the cost.
    terms = "".join(f" {signed(-value)} {name}" for name, value in effects)
    relief = sum(value for _, value in effects)
    return Test("spend", f"Stage {stage}", f"Stage {stage} D{sides}{terms}", sides, modifier=relief)


def resolve(body: Spacer, test: Test, roll: int) -> Outcome[Spacer]:
    if test is REGAIN:
        return change_end(changed(body, respite=0, regain_due=False), roll)
    cost = max(0, roll - test.modifier) if test.sides else 1
    return change_end(changed(body, strain=0), -cost)


def change_end(body: Spacer, change: int) -> Outcome[Spacer]:
    end = max(0, min(body.max_end, body.end + change))
    after = changed(body, end=end, respite=body.respite if end < body.max_end else 0)
    outcome = Outcome(
        after, f"END {body.end} → {end}", veiled=f"END {end}/{body.max_end}", shift=change
    )
    if body.end > 0 and end == 0:
        outcome.turning_point = "reaches END 0: the GM judges the effect"
    return outcome
