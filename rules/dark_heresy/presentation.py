"""The words that replies use for Dark Heresy's tests, states and events."""

from collections.abc import Sequence

from rules.dark_heresy import rule_text
from rules.dark_heresy.body import Acolyte
from rules.dark_heresy.ladder_and_willpower import COMA, ORDINALS
from rules.dark_heresy.options import Options
from rules.engine.dice import Test
from rules.engine.facts import Changed, Ruled, Tested
from rules.engine.ruleset import GRAVE, GRAVEST, MINOR, Headline, Passage, Presentation, Situation
from rules.gametime import hours
from rules.wording import counted, dotted, modifiers_text, number, signed

# The words for each fact that the simulation reports, by the name that it is stored under.
_WORDS_FOR_FACTS = {
    "collapse": "collapses for {hours}",
    "coma": "falls into a coma for {hours}",
    "Int 0": "reaches Int 0",
    "full sleep": "a full sleep",
    "slept off": "has slept it off",
    "nap": "only a nap: Toughness tests go on as before",
    "test put off": "a short sleep: the next Toughness test is put off by {hours}",
    "coma cut short": "only injury or a dangerous stimulant ends a coma: the GM decides the harm",
}


class DarkHeresyPresentation(Presentation[Acolyte]):
    reroll = "Fate"
    crash_unit = "Fatigue"
    downfall = "collapse or coma"
    dice_example = "47 83 00"
    sustain = "no collapse or Fatigue penalty"

    def __init__(self, options: Options) -> None:
        self._options = options

    def awake(self, minutes: int) -> str:
        return f"{hours(minutes)} awake"

    def condition(self, body: Acolyte) -> str:
        """For a status line: `Fatigue 1/3`, and the character's Int if they have lost any."""
        fatigue = _fatigue_text(body.fatigue, body.sheet.tb)
        if not body.intelligence_loss:
            return fatigue
        return dotted(fatigue, f"Int {body.intelligence}/{body.sheet.intelligence}")

    def consequence(self, body: Acolyte, situation: Situation) -> str:
        """The penalty that the character's tiredness gives in play, and when they will collapse."""
        if not body.fatigue:
            return "−10 to Toughness tests against sleep" if body.ladder.failed else ""
        limit = body.sheet.tb
        if situation.sustained:
            collapse = "" if body.fatigue < limit else "; collapses when it ends"
            return f"no penalty while the effect lasts{collapse}"
        collapse = f"at {limit}/{limit}" if body.fatigue < limit else "at any more Fatigue"
        return f"−10 to all tests; collapse {collapse}"

    def knocked_out(self, knockout: str) -> str:
        return "in a coma" if knockout == "coma" else "collapsed"

    def challenge(self, test: Test) -> str:
        """What the player must roll, in brief: `Toughness vs 42`."""
        if test.target is None:
            return test.name
        if test.foregone:
            return f"{test.name} fails with no roll"
        return f"{test.name} vs {test.target}"

    def explain_target(self, test: Test) -> str:
        """The sum behind a test's target: `Toughness 32 +10 first test = 42`."""
        if test.target is None:
            return "Too long awake: a coma, with no roll" if test == COMA else test.name
        if not test.modifiers:
            return f"{test.name} vs {test.base}"
        change = test.target - test.base
        capped = change != sum(value for _, value in test.modifiers)
        cap = f" (capped at {signed(change)})" if capped else ""
        return (
            f"{test.name} {test.base}{modifiers_text(test.modifiers)}{cap} = {number(test.target)}"
        )

    def verdict(self, tested: Tested) -> str:
        if tested.test.target is None:
            return ""
        if not tested.roll.faces:
            return "failed with no roll"
        verdict = "passed" if tested.result else "failed"
        degrees = abs(tested.test.target - tested.roll.faces[0]) // 10
        return f"{verdict} by {counted(degrees, 'degree')}" if degrees else verdict

    def change(self, changed: Changed) -> str:
        """Words for a change in Fatigue or Int. A change for the worse shows the limit too."""
        if changed.name == "Fatigue" and changed.after > changed.before:
            return _fatigue_text(changed.after, changed.limit)
        if changed.name != "Fatigue" and changed.after < changed.before:
            return f"{changed.name} {changed.after}/{changed.limit}"
        return f"{changed.name} {changed.before} → {changed.after}"

    def ruled(self, fact: Ruled) -> str:
        """Words for an event of these rules, such as a collapse or what a sleep counted as."""
        if fact.what == "test repeats":
            step = fact.amount
            if 1 <= step <= len(ORDINALS):
                return f"a short sleep: back to the {ORDINALS[step - 1]} Toughness test"
            return "a short sleep: a coma is still to come"
        if fact.what in _WORDS_FOR_FACTS:
            return _WORDS_FOR_FACTS[fact.what].format(hours=hours(fact.amount))
        return fact.what

    def recovered(self, name: str, amount: int) -> str:
        return f"{'shook off' if name == 'Fatigue' else 'regained'} {amount} {name}"

    def headline(self, turning_point: Ruled) -> Headline:
        if turning_point.what == "coma":
            return Headline(GRAVEST, "falls into a coma")
        if turning_point.what == "collapse":
            return Headline(GRAVE, "collapses")
        return Headline(MINOR, self.ruled(turning_point))

    def describe_rules(self) -> Sequence[Passage]:
        return rule_text.describe_rules(self._options)


def _fatigue_text(level: int, limit: int) -> str:
    """`Fatigue 2/3`. The level can be above the limit while an effect holds the collapse off."""
    if level > limit:
        return f"Fatigue {level}, past the limit of {limit}"
    return f"Fatigue {level}/{limit}"
