"""The words that replies use for Other Suns' tests, states and events."""

from collections.abc import Sequence

from rules.engine.dice import Test
from rules.engine.facts import Changed, Ruled, Tested
from rules.engine.ruleset import GRAVE, MINOR, Headline, Passage, Presentation, Situation
from rules.gametime import hours
from rules.other_suns import rule_text
from rules.other_suns.body import Spacer
from rules.other_suns.options import Options
from rules.wording import counted, modifiers_text, signed

_EFFECT_OF_STAGE = {
    2: "rest regains only 1D6 END per 30m",
    3: "rest regains only 1D6 END an hour",
    4: "rest regains no END; only sleep does",
    5: "loses 1 END each hour awake",
    6: "loses 1D4 END each hour awake",
    7: "loses 1D6 END each hour awake",
}


class OtherSunsPresentation(Presentation[Spacer]):
    reroll = ""
    crash_unit = "END"
    downfall = "END 0"
    dice_example = "3 1 4"
    sustain = ""

    def __init__(self, options: Options) -> None:
        self._options = options

    def awake(self, minutes: int) -> str:
        return f"{hours(minutes)} sleep debt"

    def condition(self, body: Spacer) -> str:
        """The character's stage and END, for a status line."""
        return f"stage {self._options.stage(body)} of 7 · END {body.end}/{body.max_end}"

    def consequence(self, body: Spacer, situation: Situation) -> str:
        """What the character's stage does to their END. It is empty at stage 1."""
        if not body.end:
            return "out of END: the GM rules the effect"
        return _EFFECT_OF_STAGE.get(self._options.stage(body), "")

    def knocked_out(self, knockout: str) -> str:
        return "asleep"

    def modifier(self, amount: int | None) -> str:
        """What an effect's modifier does. `amount` is None if players may not know its size."""
        return "modifies END loss" if amount is None else f"{signed(-amount)} to each END loss die"

    def crash(self, amount: int) -> str:
        return f"a crash that costs {amount} END"

    def title(self, test: Test) -> str:
        """The name of a test without its die, for when rolls are secret."""
        return "END loss die" if test.key == "spend" else test.name

    def challenge(self, test: Test) -> str:
        """What the player must roll, in brief: `1D4 END loss`."""
        return f"1D{test.dice.sides} END loss" if test.dice else test.name

    def explain_target(self, test: Test) -> str:
        """Why a stage begins, or why END is spent or regained, and how much."""
        if test.key == "stage":
            return f"{test.name.capitalize()} begins at {self.awake(test.base)}"
        cost = f"1D{test.dice.sides}" if test.dice else "1"
        if test.key == "regain":
            return f"Regains {cost} END"
        relief = modifiers_text((name, -value) for name, value in test.modifiers)
        return f"An hour at stage {test.base} costs {cost} END{relief}"

    def verdict(self, tested: Tested) -> str:
        """Nothing, since Other Suns' rolls give an amount and are never passed or failed."""
        return ""

    def change(self, changed: Changed) -> str:
        return f"{changed.name} {changed.before} → {changed.after}"

    def ruled(self, fact: Ruled) -> str:
        """Words for an event of these rules, such as running out of END."""
        return {
            "wasted": f"{counted(fact.amount, 'minute')} earned nothing",
            "strained": f"reaches stage {fact.amount} and starts to spend END",
            "END 0": "reaches END 0: the GM judges the effect",
        }.get(fact.what, fact.what)

    def recovered(self, name: str, amount: int) -> str:
        """How much END many sleeps gave back. For stages it is empty, as a total means nothing."""
        return f"regained {amount} END" if name == "END" else ""

    def headline(self, turning_point: Ruled) -> Headline:
        if turning_point.what == "END 0":
            return Headline(GRAVE, "runs out of END")
        return Headline(MINOR, "starts losing END")

    def describe_rules(self) -> Sequence[Passage]:
        return rule_text.describe_rules(self._options)
