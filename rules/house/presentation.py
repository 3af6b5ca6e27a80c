"""Puts a rule file's tests and states into words, using the names that the file gives.

A past event is worded only from what was stored with it, because the GM may have replaced the rule
file since then.
"""

from collections.abc import Sequence

from rules.engine.dice import Dice, Test
from rules.engine.facts import Changed, Ruled, Tested
from rules.engine.ruleset import Passage, Presentation, Situation
from rules.gametime import hours
from rules.house import roll_text, rule_text
from rules.house.body import Sleeper
from rules.house.file_format import Rule, Track
from rules.house.simulation import AT_LIMIT, FULL_REST, HEALING, LATE_RECOVERY
from rules.house.targets import TestBuilder


class HousePresentation(Presentation[Sleeper]):
    """The `Presentation` of a rule file. That protocol gives each method's contract.

    A track with a limit of 1 is worded as a condition, such as "Fatigued", and not as levels.
    """

    full_sleep = "full rest"

    def __init__(self, rule: Rule, text: str) -> None:
        self._rule, self._text = rule, text
        name = rule.track.name
        self.reroll, self.crash_unit = rule.test.reroll, f"levels of {name}"
        self.downfall = _describe_being_at_the_limit(rule.track)
        self.dice_example = roll_text.example_faces(_typical_dice(rule))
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
            then = f"; {track.at_limit} when it ends" if at_limit and track.knockout else ""
            return f"no penalty while the effect lasts{then}"
        return track.levels[:level][-1] if level and track.levels else ""

    def knocked_out(self, knockout: str) -> str:
        return "out cold"

    def crash(self, amount: int) -> str:
        track = self._rule.track
        if track.limit.fixed == 1:
            return f"a crash, and the character {track.at_limit}"
        return f"a crash that adds {amount} {track.name}"

    def challenge(self, test: Test) -> str:
        return roll_text.challenge(test, test.dice) if test.dice else test.name

    def explain_target(self, test: Test) -> str:
        if test.dice:
            return roll_text.explain_target(test, test.dice)
        is_recovery = test in (FULL_REST, LATE_RECOVERY, HEALING)
        return test.name if is_recovery else f"{test.name}, with no roll"

    def verdict(self, tested: Tested) -> str:
        test, passed = tested.test, bool(tested.result)
        return roll_text.verdict(test, test.dice, tested.roll, passed=passed) if test.dice else ""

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
            case "napped":
                return f"the next test is now {time} away"
            case "spared":
                return "skipped at the limit"
        return fact.what.removeprefix(AT_LIMIT) + (f" for {time}" if fact.amount else "")

    def recovered(self, name: str, amount: int) -> str:
        is_condition = self._rule.track.limit.fixed == 1
        return f"stopped being {name}" if is_condition else f"shook off {amount} {name}"

    def describe_rules(self) -> Sequence[Passage]:
        return rule_text.describe_rules(self._rule, self._text)


def _describe_being_at_the_limit(track: Track) -> str:
    """Words for being at the limit: `Fatigued`, `Exhaustion 6 (dies)` or `maximum Weariness`."""
    limit = track.limit.fixed
    if limit == 1:
        return track.name
    name = f"{track.name} {limit}" if limit else f"maximum {track.name}"
    return f"{name} ({track.at_limit})" if track.final else name


def _typical_dice(rule: Rule) -> Dice:
    """The dice of a typical character's first test, or a d6 if the file's test has no dice."""
    stats = tuple((key, stat.usual) for key, stat in rule.stats.items())
    return TestBuilder(rule.test).dice_for(stats, 0, 1) if rule.test.dice else Dice(6)
