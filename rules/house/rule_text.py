"""A rule file in plain words, for `/rules` and for the reply to an upload.

A comment that starts `# Source:` or `# Ruling:` is shown too, and says on whose word the keys
below it stand, as far as the next such comment or heading.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import cast

from rules.engine.dice import Dice
from rules.engine.ruleset import Authority, Passage, by_topic
from rules.gametime import hours
from rules.gametime.typed_text import one_line
from rules.house.body import FREE_WATCH, LONGEST_LIE_IN, MAX_LEVEL, MAX_N
from rules.house.file_format import Rule
from rules.house.formula import Formula
from rules.wording import listed, number, signed

Statement = tuple[Authority, str]

_SIGNS = {"*": "×", "-": "−", ">=": "≥", "<=": "≤", "==": "=", "!=": "≠"}
_SIGN = re.compile("|".join(map(re.escape, _SIGNS)))


def passages(rule: Rule, text: str) -> list[Passage]:
    notes, authorities = _notes(text)
    words = _Words(rule)

    def sourced(statements: Iterator[tuple[str, str]]) -> list[Statement]:
        return [(authorities[key], statement) for key, statement in statements]

    return by_topic(
        {
            "At a glance": sourced(words.glance()),
            "Levels": sourced(words.levels()),
            "Stats": sourced(words.stats()),
            "Tests": [("Ruling", ruling) for ruling in words.test_rulings()],
            "Rest": [("Ruling", ruling) for ruling in words.rest_rulings()],
            "Broken rests": sourced(words.breaks())
            + [("Ruling", r) for r in words.break_rulings()],
            "Sources and rulings": notes,
        }
    )


def dice_name(dice: Dice) -> str:
    return f"{dice.count if dice.count > 1 else ''}d{dice.sides}"


def _notes(text: str) -> tuple[list[Statement], dict[str, Authority]]:
    """The marked comments, and the authority of each key."""
    notes: list[Statement] = []
    authorities: dict[str, Authority] = defaultdict(lambda: "Source")
    authority: Authority = "Source"
    section, in_note = "", False
    for line in map(one_line, text.split("\n")):
        if mark := re.match(r"# ?(Source|Ruling): ?(.*)", line, re.IGNORECASE):
            authority, in_note = cast(Authority, mark[1].title()), True
            notes.append((authority, mark[2]))
        elif in_note and line.startswith("#"):
            notes[-1] = (authority, f"{notes[-1][1]} {line.lstrip('# ')}".strip())
        else:
            in_note = False
            if heading := re.match(r"\[ ?([\w.]+) ?\]", line):
                section, authority = heading[1].casefold(), "Source"
            elif key := re.match(r"(\w+) ?=", line):
                authorities[f"{section}.{key[1]}"] = authority
    return [note for note in notes if note[1]], authorities


class _Words:
    """Each statement comes with the key that it stands on."""

    def __init__(self, rule: Rule) -> None:
        self._rule, self._name = rule, rule.track.name
        self._defaults = {k: s.default for k, s in rule.stats.items() if s.default is not None}
        # The track is a condition that one has or hasn't.
        self._is_single = rule.track.limit.fixed == 1

    def glance(self) -> Iterator[tuple[str, str]]:
        test, track, sleep = self._rule.test, self._rule.track, self._rule.sleep
        every = f", then every {self._said(test.every)}" if test.every else ""
        unrolled = "" if test.dice else ", with no roll"
        yield "test.first", f"{test.name} at {self._said(test.first)} awake{every}{unrolled}."
        yield from self._roll()

        ending = f" for {self._said(track.knockout)}" if track.knockout else ""
        ending += ", and is out of play" if track.final else ""
        ending = f"a character {track.at_limit}{ending}."
        if self._is_single and test.failure.fixed:
            yield "track.limit", f"{'On a failure' if test.dice else 'Then'}, {ending}"
        else:
            cause = "A failure" if test.dice else "It"
            yield "test.failure", f"{cause} raises {self._name} by {self._said(test.failure)}."
            yield "track.limit", f"When {self._name} reaches {self._said(track.limit)}, {ending}"

        asleep = f", with {self._said(sleep.asleep)} of it" if sleep.asleep else ""
        yield "sleep.hours", f"A full rest is {self._said(sleep.hours)}{asleep} asleep."
        if sleep.removes.text == "level" or (self._is_single and sleep.removes.fixed):
            yield "sleep.removes", f"It clears {self._name}."
        else:
            yield "sleep.removes", f"It lowers {self._name} by {self._said(sleep.removes)}."
        if sleep.wait:
            yield "sleep.wait", f"It does so at most once in {self._said(sleep.wait)}."
        if test.reroll:
            yield "test.reroll", f"{test.reroll} re-rolls a failed test, once."
        if assumed := self._assumed():
            figures = listed([f"{key} {number(self._defaults[key])}" for key in assumed])
            yield f"stats.{assumed[0].casefold()}.default", f"These figures are for {figures}."

    def levels(self) -> Iterator[tuple[str, str]]:
        texts, most = self._rule.track.levels, self._rule.track.limit.fixed or MAX_LEVEL
        for level, text in enumerate(texts[:most], 1):
            label = self._name if self._is_single else f"{self._name} {level}"
            label += " and up" if level == len(texts) < most else ""
            yield "track.levels", f"{label}: {text}"

    def stats(self) -> Iterator[tuple[str, str]]:
        for key, stat in self._rule.stats.items():
            default = "" if stat.default is None else f"; {number(stat.default)} if left out"
            text = f"{key}: {stat.label}, from {number(stat.low)} to {number(stat.high)}{default}."
            yield f"stats.{key.casefold()}.low", text

    def test_rulings(self) -> Iterator[str]:
        test, track = self._rule.test, self._rule.track
        if test.dice:
            yield f"Effects add to the {'roll' if test.at_least else 'target'}. No face is special."
            yield "A test that can't pass, or can't fail, asks for no dice."
            yield "Enter each die by itself, in the order rolled."
        if test.worst_of_two and test.best_of_two:
            yield "The worse of two and the better of two cancel out."
        result = "passed" if test.dice else "failed"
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
        yield "Anything less than a full rest earns nothing."
        if sleep.wait:
            yield "One that comes too soon still restarts the hours awake."
            yield (
                f"It lowers {self._name} as the wait ends, if they are still resting. "
                f"For that, a night goes on for up to {hours(LONGEST_LIE_IN)}."
            )
        if self._rule.sleep.asleep:
            yield "A sleep that is long enough, and ends by itself, goes on as rest until it pays."
        yield f"The first {hours(FREE_WATCH)} on watch in a stretch don't count as hours awake."
        yield "The catnap routine takes a full rest just before the first test."

    def breaks(self) -> Iterator[tuple[str, str]]:
        sleep = self._rule.sleep
        if sleep.pause:
            total = self._said(sleep.pause)
            yield "sleep.pause", f"A rest is kept through breaks that total less than {total}."
        if sleep.pause_costs:
            yield "sleep.pause_costs", f"Each break adds {self._said(sleep.pause_costs)} to it."

    def break_rulings(self) -> Iterator[str]:
        if self._rule.sleep.pause:
            yield "Waking starts a break. Going back to sleep in time takes its hours awake back."
            yield "In a break, tests are held off, for no longer than the rest had lasted."
        else:
            yield "/wake breaks a rest, which must then start again."

    def _roll(self) -> Iterator[tuple[str, str]]:
        test = self._rule.test
        if not (test.dice and (target := test.at_least or test.at_most)):
            return
        way, changed = ("least", "roll") if test.at_least else ("most", "target")
        yield f"test.at_{way}", f"Roll {dice_name(test.dice)} for at {way} {self._said(target)}."
        modifiers = [
            name if formula.text == name else f"{name} ({self._said(formula)})"
            for name, formula in test.modifiers.items()
        ]
        if modifiers:
            yield "test.modifiers", f"Add to the {changed}: {listed(modifiers)}."
        for key, word in (("worst_of_two", "worse"), ("best_of_two", "better")):
            if (condition := getattr(test, key)) and condition.fixed != 0:
                when = "" if condition.fixed else f" when {_spelt(condition)}"
                yield f"test.{key}", f"Roll twice and keep the {word}{when}."

    def _said(self, formula: Formula) -> str:
        """Its value or its first few, where they tell the whole story, or else the formula."""
        bounds, defaults = formula.bounds, tuple(self._defaults.items())
        if self._is_assumed(formula) or not formula.names:
            return bounds.shown(formula.value(defaults, 0, 1))
        if formula.names == {"n"} and _step([formula.value((), 0, n + 1) for n in range(MAX_N)]):
            return (
                ", ".join(bounds.shown(formula.value((), 0, n)) for n in (1, 2, 3)) + " and so on"
            )
        if formula.names == {"level"} and not bounds.of_hours and not formula.value((), 0, 1):
            most = self._rule.track.limit.fixed or MAX_LEVEL
            if step := _step([formula.value((), level, 1) for level in range(most + 1)]):
                return f"{signed(step)} per level"
        return _spelt(formula) + (" hours" if bounds.of_hours else "")

    def _is_assumed(self, formula: Formula) -> bool:
        """A length of time that goes by optional stats is given for their defaults."""
        return formula.bounds.of_hours and formula.names <= self._defaults.keys()

    def _assumed(self) -> list[str]:
        formulas = (formula for _, formula in self._rule.formulas() if self._is_assumed(formula))
        return sorted({name for formula in formulas for name in formula.names})


def _step(values: list[int]) -> int:
    """What each adds to the one before, if that is always the same."""
    steps = {after - before for before, after in pairwise(values)}
    return steps.pop() if len(steps) == 1 else 0


def _spelt(formula: Formula) -> str:
    text = re.sub(r"\bn\b", "test number", _SIGN.sub(lambda sign: _SIGNS[sign[0]], formula.text))
    # In a longer formula, words would hide where the rounding happens.
    return re.sub(r"^([\w ]+?) *// *(\w+)$", r"\1 ÷ \2 (rounded down)", text)
