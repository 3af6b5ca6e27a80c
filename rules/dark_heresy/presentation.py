"""Dark Heresy in its own words."""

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

_RULED = {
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
        dulled = f"Int {body.intelligence}/{body.sheet.intelligence}"
        fatigue = _fatigue(body.fatigue, body.sheet.tb)
        return dotted(fatigue, dulled if body.intelligence_loss else "")

    def consequence(self, body: Acolyte, situation: Situation) -> str:
        if not body.fatigue:
            return "−10 to sleep Toughness tests" if body.ladder.failed else ""
        limit = body.sheet.tb
        if situation.sustained:
            falls = "" if body.fatigue < limit else "; collapses when it ends"
            return f"no penalty while the effect lasts{falls}"
        falls = f"at {limit}/{limit}" if body.fatigue < limit else "at any more Fatigue"
        return f"−10 to all tests; collapse {falls}"

    def knocked_out(self, knockout: str) -> str:
        return "in a coma" if knockout == "coma" else "collapsed"

    def crash(self, amount: int) -> str:
        return f"a crash of {amount} Fatigue"

    def challenge(self, test: Test) -> str:
        if test.target is None:
            return test.name
        return f"{test.name} " + ("fails with no roll" if test.foregone else f"vs {test.target}")

    def working(self, test: Test) -> str:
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
        if changed.name == "Fatigue" and changed.after > changed.before:
            return _fatigue(changed.after, changed.limit)
        if changed.name != "Fatigue" and changed.after < changed.before:
            return f"{changed.name} {changed.after}/{changed.limit}"
        return f"{changed.name} {changed.before} → {changed.after}"

    def ruled(self, fact: Ruled) -> str:
        if fact.what == "test repeats":
            nth = dict(enumerate(ORDINALS, 1)).get(fact.amount)
            return f"a short sleep: next comes {f'the {nth} Toughness test' if nth else 'a coma'}"
        return _RULED.get(fact.what, "").format(hours=hours(fact.amount)) or fact.what

    def recovered(self, name: str, amount: int) -> str:
        return f"{'shook off' if name == 'Fatigue' else 'regained'} {amount} {name}"

    def headline(self, turning_point: Ruled) -> Headline:
        if turning_point.what == "coma":
            return Headline(GRAVEST, "falls into a coma")
        if turning_point.what == "collapse":
            return Headline(GRAVE, "collapses")
        return Headline(MINOR, self.ruled(turning_point))

    def passages(self) -> Sequence[Passage]:
        return rule_text.passages(self._options)


def _fatigue(level: int, limit: int) -> str:
    """An effect can hold off the collapse, and Fatigue can then pass its limit."""
    if level > limit:
        return f"Fatigue {level}, past the limit of {limit}"
    return f"Fatigue {level}/{limit}"
