"""END spent awake at the worst stages, and regained at rest."""

from msgspec.structs import replace

from rules.engine.dice import Dice, Modifiers, Test
from rules.engine.facts import Ruled
from rules.engine.ruleset import Outcome
from rules.other_suns.body import Spacer

STRAIN_STAGE = 5
# The die spent each hour, by stage. Stage 5 costs a flat 1.
SPENDING_DIE = {6: Dice(4), 7: Dice(6)}
# Minutes per die regained resting awake, by stage. Stage 1 has the normal rate.
RESTING_INTERVAL = {2: 30, 3: 60}

REGAIN = Test("regain", "END regained", Dice(6), rolled_by_bot=True)


def spending_test(stage: int, effects: Modifiers) -> Test:
    dice = SPENDING_DIE.get(stage)
    stage = max(STRAIN_STAGE, stage)
    return Test("spend", "END spent", dice, base=stage, modifiers=effects if dice else ())


def change_end(body: Spacer, change: int) -> Outcome[Spacer]:
    end = max(0, min(body.max_end, body.end + change))
    after = replace(body, end=end, respite=body.respite if end < body.max_end else 0)
    spent = body.end > 0 and end == 0
    return Outcome(after, turning_points=(Ruled("END 0"),) if spent else (), shift=change)
