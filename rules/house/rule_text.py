"""Explains a rule file in plain words, for `/rules` and for the reply to an upload.

Each statement is labelled as a Source (the game's own rule) or a Ruling (a decision made where the
game is silent). A comment in the file that starts `# Source:` or `# Ruling:` is shown as it stands.
It also gives that label to the keys below it, as far as the next such comment or heading.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple, cast

from rules.engine.dice import MAX_COUNT, MAX_EXPLODING_ROLLS
from rules.engine.ruleset import Authority, Passage, by_topic
from rules.gametime import HOUR, hours
from rules.gametime.typed_text import one_line
from rules.house.body import FREE_WATCH, MAX_LEVEL, MOST_EXTRA_SLEEP
from rules.house.file_format import LONGEST_SLEEP, Rule
from rules.house.formula import Formula
from rules.house.formula_words import FormulaWords, write_formula
from rules.house.values import DiceFormula
from rules.wording import listed, number

# The key that a sentence explains, and the sentence: `("sleep.hours", "A full rest is…")`.
KeyedSentence = tuple[str, str]
Statement = tuple[Authority, str]


class Notes(NamedTuple):
    """What a file's `# Source:` and `# Ruling:` comments say."""

    statements: list[Statement]
    authority_of_key: dict[str, Authority]


def describe_rules(rule: Rule, text: str) -> list[Passage]:
    """All the statements about a rule, by topic. `text` is the file, whose comments are read."""
    notes, words = _read_notes(text), _RuleWords(rule)

    def from_file(sentences: Iterator[KeyedSentence]) -> list[Statement]:
        return [(notes.authority_of_key[key], sentence) for key, sentence in sentences]

    def rulings(sentences: Iterator[str]) -> list[Statement]:
        return [("Ruling", sentence) for sentence in sentences]

    return by_topic(
        {
            "At a glance": from_file(words.summary()),
            "Levels": from_file(words.describe_levels()),
            "Stats": from_file(words.describe_stats()),
            "Dice": rulings(words.dice_rulings()),
            "Tests": rulings(words.test_rulings()),
            "Rest": rulings(words.rest_rulings()),
            "Partial sleep": rulings(words.partial_sleep_rulings()),
            "Broken rests": from_file(words.describe_breaks()) + rulings(words.break_rulings()),
            "Sources and rulings": notes.statements,
        }
    )


def _read_notes(text: str) -> Notes:
    """Collect the `# Source:` and `# Ruling:` comments, and the label that each key comes under."""
    statements: list[Statement] = []
    authorities: dict[str, Authority] = defaultdict(lambda: "Source")
    authority: Authority = "Source"
    section, in_note = "", False
    for line in map(one_line, text.split("\n")):
        if mark := re.match(r"# ?(Source|Ruling): ?(.*)", line, re.IGNORECASE):
            authority, in_note = cast(Authority, mark[1].title()), True
            statements.append((authority, mark[2]))
        elif in_note and line.startswith("#"):
            statements[-1] = (authority, f"{statements[-1][1]} {line.lstrip('# ')}".strip())
        else:
            in_note = False
            if heading := re.match(r"\[ ?([\w.]+) ?\]", line):
                section, authority = heading[1], "Source"
            elif key := re.match(r"(\w+) ?=", line):
                authorities[f"{section}.{key[1]}".casefold()] = authority
    return Notes([(authority, words) for authority, words in statements if words], authorities)


class _RuleWords:
    """Writes the sentences of `/rules`, with one public method for each topic.

    A method that is named for rulings yields what the bot decides for every rule file. The others
    yield what this file says, each sentence with the key that it comes from.
    """

    def __init__(self, rule: Rule) -> None:
        self._rule, self._name = rule, rule.track.name
        self._formulas = FormulaWords(rule)
        self._describe = self._formulas.describe
        # With a limit of 1, the track is a condition that a character either has or hasn't.
        self._is_condition = rule.track.limit.fixed == 1

    def summary(self) -> Iterator[KeyedSentence]:
        """The whole rule in brief: the test, what a failure costs, and what a rest does."""
        test = self._rule.test
        every = f", then every {self._describe(test.every)}" if test.every else ""
        unrolled = "" if test.dice else ", with no roll"
        yield "test.first", f"{test.name} at {self._describe(test.first)} awake{every}{unrolled}."
        if test.dice:
            yield from self._describe_roll(test.dice)
            yield from self._describe_modifiers()
        yield from self._describe_failure()
        yield from self._describe_full_rest()
        yield from self._describe_partial_sleep()
        if test.reroll:
            yield "test.reroll", f"{test.reroll} re-rolls a failed test, once."
        if assumed := self._formulas.assumed_stats():
            key = f"stats.{min(assumed).casefold()}.default"
            yield key, f"These figures are for {listed(list(assumed.values()))}."

    def describe_levels(self) -> Iterator[KeyedSentence]:
        texts, most = self._rule.track.levels, self._rule.track.limit.fixed or MAX_LEVEL
        for level, text in enumerate(texts[:most], 1):
            label = self._name if self._is_condition else f"{self._name} {level}"
            label += " and up" if level == len(texts) < most else ""
            yield "track.levels", f"{label}: {text}"

    def describe_stats(self) -> Iterator[KeyedSentence]:
        for key, stat in self._rule.stats.items():
            default = "" if stat.default is None else f"; {number(stat.default)} if left out"
            text = f"{key}: {stat.label}, from {number(stat.low)} to {number(stat.high)}{default}."
            yield f"stats.{key.casefold()}.low", text

    def dice_rulings(self) -> Iterator[str]:
        test = self._rule.test
        if not test.dice:
            return
        if test.hits:
            yield f"Effects add dice, up to {MAX_COUNT} in all. No dice is no hits."
        else:
            yield f"Effects add to the {'roll' if test.at_least else 'target'}."
        if test.explode:
            yield f"A die is rolled at most {MAX_EXPLODING_ROLLS} times. There are no fumbles."
        else:
            yield "There are no criticals or fumbles."
        if test.by_margin:
            yield "A test that can't fail asks for no dice. One that can't pass still does."
        else:
            yield "A test that can't pass, or can't fail, asks for no dice."
        each = "each die's total" if test.explode else "each die by itself"
        yield f"Enter {each}, {'with the wild die last' if test.wild else 'in the order rolled'}."
        if test.worst_of_two and test.best_of_two:
            yield "The worse of two and the better of two cancel out."

    def test_rulings(self) -> Iterator[str]:
        track = self._rule.track
        result = "passed" if self._rule.test.dice else "failed"
        yield f"Someone who joins at, or is set to, N hours awake has {result} the tests so far."
        if track.knockout:
            yield "Every rise that ends at the limit forces the sleep, even from the limit itself."
            yield "It earns what any sleep of its length does. Only the GM can end it early."
        else:
            yield "At the limit, tests are skipped."
        if track.final:
            yield "Only the GM brings a character back into play, with /adjust."

    def rest_rulings(self) -> Iterator[str]:
        sleep = self._rule.sleep
        yield "A full rest is time asleep, in /rest or on a /watch rota."
        yield "It pays in the minute that it is long enough, and the hours awake start from 0."
        if not (sleep.heals or sleep.nap):
            yield "Anything less than a full rest earns nothing."
        if sleep.wait:
            yield "One that comes too soon still restarts the hours awake."
            yield (
                f"It lowers {self._name} as the wait ends, if they are still resting. "
                f"For that, a night goes on for up to {hours(MOST_EXTRA_SLEEP)}."
            )
        if sleep.asleep:
            yield "A sleep that is long enough, and ends by itself, goes on as rest until it pays."
        yield f"The first {hours(FREE_WATCH)} on watch in a stretch don't count as hours awake."
        yield "The catnap routine takes a full rest just before the first test."

    def partial_sleep_rulings(self) -> Iterator[str]:
        sleep = self._rule.sleep
        if sleep.heals or sleep.nap:
            yield "Only whole hours asleep count."
            yield "They add up across a watch, and across any break that the rest survives."
            yield "They start again from 0 on waking from a full rest."
        if sleep.heals:
            yield f"{self._name} falls as each hour ends. To heal more, /sleep for longer."
        if sleep.nap:
            yield "A short sleep never brings a test closer, and leaves the hours awake alone."

    def describe_breaks(self) -> Iterator[KeyedSentence]:
        sleep = self._rule.sleep
        if sleep.pause:
            total = self._describe(sleep.pause)
            yield "sleep.pause", f"A rest is kept through breaks that total less than {total}."
        if sleep.pause_costs:
            yield "sleep.pause_costs", f"Each break adds {self._describe(sleep.pause_costs)} to it."

    def break_rulings(self) -> Iterator[str]:
        if self._rule.sleep.pause:
            yield "Waking starts a break. Going back to sleep in time takes its hours awake back."
            yield "In a break, tests are held off, for no longer than the rest had lasted."
        else:
            yield "/wake breaks a rest, which must then start again."

    def _describe_roll(self, dice: DiceFormula) -> Iterator[KeyedSentence]:
        test = self._rule.test
        target = test.at_least or test.at_most
        assert target is not None
        way = "least" if test.at_least else "most"
        goal = f"at {way} {self._describe(target)}"
        if test.hits:
            yield (
                "test.hits",
                f"Roll {_write_dice(dice)}. Each {write_formula(test.hits)}+ is a hit.",
            )
            yield f"test.at_{way}", f"Hits needed: {goal}."
        else:
            yield f"test.at_{way}", f"Roll {_write_dice(dice)} for {goal}."
        if test.wild and test.wild.fixed != 0:
            sides = _write_dice_part(test.wild)
            yield "test.wild", f"Also roll a wild d{sides}, and keep the better."
        if test.explode:
            yield "test.explode", "A die that shows its top face is rolled again and added."

    def _describe_modifiers(self) -> Iterator[KeyedSentence]:
        test = self._rule.test
        changed = "number of dice" if test.hits else "roll" if test.at_least else "target"
        modifiers = [
            name if formula.text == name else f"{name} ({self._describe(formula)})"
            for name, formula in test.modifiers.items()
        ]
        if modifiers:
            yield "test.modifiers", f"Add to the {changed}: {listed(modifiers)}."
        for key, word in (("worst_of_two", "worse"), ("best_of_two", "better")):
            if (condition := getattr(test, key)) and condition.fixed != 0:
                when = "" if condition.fixed else f" when {write_formula(condition)}"
                yield f"test.{key}", f"Roll twice and keep the {word}{when}."

    def _describe_failure(self) -> Iterator[KeyedSentence]:
        test, track = self._rule.test, self._rule.track
        ending = f" for {self._describe(track.knockout)}" if track.knockout else ""
        ending += ", and is out of play" if track.final else ""
        ending = f"a character {track.at_limit}{ending}."
        if self._is_condition and test.failure.fixed:
            yield "track.limit", f"{'On a failure' if test.dice else 'Then'}, {ending}"
            return
        cause, cost = "A failure" if test.dice else "It", self._describe(test.failure)
        if test.failure.text == "margin":
            cost = "as much as the roll missed by"
        elif test.by_margin:
            cost += ", where margin is how far the roll missed"
        yield "test.failure", f"{cause} raises {self._name} by {cost}."
        yield "track.limit", f"When {self._name} reaches {self._describe(track.limit)}, {ending}"

    def _describe_full_rest(self) -> Iterator[KeyedSentence]:
        sleep = self._rule.sleep
        asleep = f", with {self._describe(sleep.asleep)} of it" if sleep.asleep else ""
        yield "sleep.hours", f"A full rest is {self._describe(sleep.hours)}{asleep} asleep."
        if sleep.removes.fixed == 0:
            yield "sleep.removes", "It restarts the hours awake."
            return
        if sleep.removes.text == "level" or (self._is_condition and sleep.removes.fixed):
            yield "sleep.removes", f"It clears {self._name}."
        else:
            yield "sleep.removes", f"It lowers {self._name} by {self._describe(sleep.removes)}."
        if sleep.wait:
            yield "sleep.wait", f"It does so at most once in {self._describe(sleep.wait)}."

    def _describe_partial_sleep(self) -> Iterator[KeyedSentence]:
        sleep = self._rule.sleep
        if sleep.heals:
            healed = self._formulas.describe_by_hours_slept(sleep.heals)
            yield "sleep.heals", f"In all, one sleep lowers {self._name} by {healed}."
        if sleep.nap:
            longest_nap = ((sleep.hours.fixed or LONGEST_SLEEP) - 1) // HOUR
            respite = self._formulas.describe_by_hours_slept(sleep.nap, longest_nap)
            yield "sleep.nap", f"A shorter sleep keeps the next test away for {respite}."


def _write_dice(dice: DiceFormula) -> str:
    """Write dice like `3d6`, `d20` or `(GRIT + 2)d6`."""
    how_many = "" if dice.number.fixed == 1 else _write_dice_part(dice.number)
    return f"{how_many}d{_write_dice_part(dice.sides)}"


def _write_dice_part(formula: Formula) -> str:
    """Write a number of dice or of sides: as a plain number, or as a formula in brackets."""
    return f"({write_formula(formula)})" if formula.names else str(formula.fixed)
