"""A rule file in its own words.

Facts are worded from themselves alone, since the file may have been replaced since they happened.
"""

from collections.abc import Sequence

from rules.engine.dice import Dice, Test, totals
from rules.engine.facts import Changed, Ruled, Tested
from rules.engine.ruleset import Passage, Presentation, Situation
from rules.gametime import hours
from rules.house import rule_text
from rules.house.body import Sleeper
from rules.house.file_format import Rule
from rules.house.rule_text import dice_name
from rules.house.simulation import AT_LIMIT, FULL_REST, LATE_RECOVERY
from rules.house.targets import judge
from rules.wording import number, signed, terms

_OF_TWO = {None: "", "worst": ", worse of two", "best": ", better of two"}


class HousePresentation(Presentation[Sleeper]):
    full_sleep = "full rest"

    def __init__(self, rule: Rule, text: str) -> None:
        self._rule, self._text = rule, text
        name, most, dice = rule.track.name, rule.track.limit.fixed, rule.test.dice or Dice(6)
        self.reroll, self.crash_unit = rule.test.reroll, f"levels of {name}"
        self.downfall = name if most == 1 else f"{name} {most or 'at its limit'}"
        if rule.track.final and most != 1:
            self.downfall += f" ({rule.track.at_limit})"
        faces = (1 + dice.sides * (2 + 3 * die) // 5 % dice.sides for die in range(dice.count))
        self.dice_example = " ".join(map(str, faces))
        self.sustain = f"no {name} penalty{' or forced sleep' if rule.track.knockout else ''}"

    def awake(self, minutes: int) -> str:
        return f"{hours(minutes)} awake"

    def condition(self, body: Sleeper) -> str:
        name, most = self._rule.track.name, self._rule.track.limit.fixed
        if most == 1:
            return name if body.level else "fine"
        return f"{name} {body.level}/{body.limit}"

    def consequence(self, body: Sleeper, situation: Situation) -> str:
        track, level = self._rule.track, body.level
        at_limit = level >= body.limit
        if at_limit and track.final:
            return track.levels[level - 1] if level <= len(track.levels) else ""
        if level and situation.sustained:
            then = f"; then {track.at_limit}" if at_limit and track.knockout else ""
            return f"no penalty for now{then}"
        return track.levels[:level][-1] if level and track.levels else ""

    def knocked_out(self, knockout: str) -> str:
        return "out cold"

    def crash(self, amount: int) -> str:
        track = self._rule.track
        if track.limit.fixed == 1:
            return f"a crash, and the character {track.at_limit}"
        return f"a crash that adds {amount} {track.name}"

    def challenge(self, test: Test) -> str:
        if not test.dice or test.target is None:
            return test.name
        if test.foregone:
            verb = "passes" if judge(test, test.dice.count) else "fails"
            return f"{test.name} {verb} with no roll"
        dice, target = dice_name(test.dice), number(test.target)
        if test.roll_high:
            bonus = sum(value for _, value in test.modifiers)
            roll = f"{dice} {signed(bonus)}" if bonus else dice
            goal = f"DC {target}: {roll}" if dice == "d20" else f"{roll} for {target}+"
        else:
            goal = f"{dice} vs {target}"
        return f"{test.name} {goal}{_OF_TWO[test.dice.of_two]}"

    def working(self, test: Test) -> str:
        if not test.dice or test.target is None:
            return test.name if test in (FULL_REST, LATE_RECOVERY) else f"{test.name}, with no roll"
        dice, target, modifiers = dice_name(test.dice), number(test.target), terms(test.modifiers)
        if not test.roll_high:
            working = f"{number(test.base)}{modifiers} = " if modifiers else ""
            roll = f": {dice} vs {working}{target}"
        elif dice == "d20":
            roll = f" DC {target}: d20{modifiers}"
        else:
            roll = f": {dice}{modifiers} for {target}+"
        return f"{test.name}{roll}{_OF_TWO[test.dice.of_two]}"

    def verdict(self, tested: Tested) -> str:
        test, verdict = tested.test, "passed" if tested.result else "failed"
        if not test.dice:
            return ""
        if not tested.roll.faces:
            return f"{verdict} with no roll"
        keep = max if test.roll_high == (test.dice.of_two == "best") else min
        kept, bonus = keep(totals(test, tested.roll.faces)), _bonus(test)
        parts = [f"{kept} counts"] if test.dice.of_two else []
        if bonus or (test.dice.count > 1 and not parts):
            parts.append(f"total {number(kept + bonus)}")
        return f"{', '.join(parts)}: {verdict}" if parts else verdict

    def change(self, changed: Changed) -> str:
        name, before, after = changed.name, changed.before, changed.after
        if changed.limit == 1:
            return name if after else f"{name} ends"
        return f"{name} {after}/{changed.limit}" if after > before else f"{name} {before} → {after}"

    def ruled(self, fact: Ruled) -> str:
        time = hours(fact.amount)
        match fact.what:
            case "rested" if fact.amount:
                return f"a full rest; no more recovery for {time}"
            case "rested":
                return "a full rest"
            case "too soon":
                return f"a full rest, but {time} too soon after the last one to recover"
            case "not rested":
                return f"{time} short of a full rest"
            case "spared":
                return "skipped at the limit"
        return fact.what.removeprefix(AT_LIMIT) + (f" for {time}" if fact.amount else "")

    def recovered(self, name: str, amount: int) -> str:
        is_condition = self._rule.track.limit.fixed == 1
        return f"stopped being {name}" if is_condition else f"shook off {amount} {name}"

    def passages(self) -> Sequence[Passage]:
        return rule_text.passages(self._rule, self._text)


def _bonus(test: Test) -> int:
    """What is added to the dice."""
    return sum(value for _, value in test.modifiers) if test.roll_high else 0
