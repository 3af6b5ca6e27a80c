"""How an Other Suns character spends END by staying awake, and regains it by resting."""

from msgspec.structs import replace

from rules.engine.dice import Dice, Modifiers, Test
from rules.engine.facts import Ruled
from rules.engine.ruleset import Outcome
from rules.other_suns.body import Spacer

# From this stage of tiredness on, each hour awake costs END.
STRAIN_STAGE = 5
# The die that says how much END an hour awake costs, by stage. At stage 5 the cost is always 1.
SPENDING_DIE = {6: Dice(4), 7: Dice(6)}
# The minutes of waking rest that regain one die of END, by stage. At stage 1 a rule option sets
# the rate, and from stage 4 on only sleep regains END.
RESTING_INTERVAL = {2: 30, 3: 60}

REGAIN = Test("regain", "END regained", Dice(6), rolled_by_bot=True)


def spending_test(stage: int, effects: Modifiers) -> Test:
    """The roll for the END that an hour awake costs. At stage 5 it has no dice."""
    dice = SPENDING_DIE.get(stage)
    stage = max(STRAIN_STAGE, stage)
    return Test("spend", "END spent", dice, base=stage, modifiers=effects if dice else ())


def change_end(body: Spacer, change: int) -> Outcome[Spacer]:
    """Add or take END, keeping it from 0 to the maximum. Reaching 0 is a turning point."""
    end = max(0, min(body.max_end, body.end + change))
    after = replace(body, end=end, respite=body.respite if end < body.max_end else 0)
    reaches_zero = body.end > 0 and end == 0
    return Outcome(after, turning_points=(Ruled("END 0"),) if reaches_zero else (), shift=change)
