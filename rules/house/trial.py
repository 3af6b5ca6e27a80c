"""Tries a newly uploaded rule file's formulas with the values that they can meet in play.

The author then hears of a division by zero or a result out of range at once, and not in the middle
of a campaign.
"""

from collections.abc import Iterator, Mapping
from itertools import product
from math import prod
from typing import NamedTuple

from rules.engine.effort import Effort
from rules.gametime import HOUR
from rules.house.body import MAX_LEVEL, MAX_N
from rules.house.file_format import Rule
from rules.house.formula import Formula
from rules.house.partial_sleep import MAX_SLEPT
from rules.house.reading import refusal_for_mistakes
from rules.wording import listed, number

# A formula with more combinations of values than this is tried with a sample of them.
MAX_COMBINATIONS = 5000
LARGEST_MARGIN_TRIED = 100

# A value for each name that a formula can use.
Case = Mapping[str, int]


class Fault(NamedTuple):
    """What goes wrong with a formula, such as "divides by zero", and how to put it right."""

    what_happens: str
    advice: str


def try_formulas(rule: Rule, effort: Effort) -> None:
    """Raise a `Refusal` that names the first fault of each formula that has one."""
    mistakes = [
        mistake
        for key, formula in rule.formulas()
        if (mistake := _describe_first_fault(rule, key, formula, effort))
    ]
    if mistakes:
        raise refusal_for_mistakes(mistakes)


def _describe_first_fault(rule: Rule, key: str, formula: Formula, effort: Effort) -> str | None:
    """Say what goes wrong with the formula under `key`, and for which values. None if nothing."""
    for case in _cases_to_try(rule, key, formula, effort):
        if fault := _find_fault(rule, key, formula, case):
            given = [f"{name} is {number(case[name])}" for name in sorted(formula.names)]
            when = f" when {listed(given)}" if given else ""
            return f"{key} {fault.what_happens}{when}. {fault.advice}"
    return None


def _find_fault(rule: Rule, key: str, formula: Formula, case: Case) -> Fault | None:
    """Work the formula out for one case, and return what is wrong with the result, if anything."""
    try:
        value = formula.unbounded(**case)
    except ZeroDivisionError:
        return Fault("divides by zero", "Keep the divisor from 0, as in 10 / max(1, level)")
    if key == "test.wild" and value == 1:
        return Fault("comes to 1", "It is the wild die's sides, as in wild = 6, or 0 for none")
    sides = rule.test.dice and rule.test.dice.sides.fixed
    is_first_test_when_rested = case["n"] == 1 and case["level"] == 0
    if key == "test.hits" and sides and is_first_test_when_rested and value > sides:
        return Fault(f"comes to {value}", "It is the lowest face that hits, and no die has it")
    return _find_bounds_fault(formula, max(1, value) if key == "track.limit" else value, case)


def _find_bounds_fault(formula: Formula, value: int, case: Case) -> Fault | None:
    bounds = formula.bounds
    # Many good formulas, such as `5 * n`, grow without end, and in play they stop at the bound. So
    # growing past a bound after the first test is no fault.
    has_grown = case["n"] > 1 and (value > bounds.high or value < bounds.low < 0)
    if bounds.low <= value <= bounds.high or has_grown:
        return None
    advice = f"It must be from {bounds.write(bounds.low)} to {bounds.write(bounds.high)}"
    if formula.names:
        advice += f": use {'max' if value < bounds.low else 'min'}(…) to keep it there"
    return Fault(f"comes to {bounds.write(value)}", advice)


def _cases_to_try(rule: Rule, key: str, formula: Formula, effort: Effort) -> Iterator[Case]:
    """Yield the sets of values to try a formula with, leaving out any that play can't reach."""
    limit, ranges = rule.track.limit, _possible_values(rule, key)
    usual = {name: stat.usual for name, stat in rule.stats.items()}
    usual |= {"level": 0, "n": 1, "margin": 1, "slept": 1}
    # The highest level depends on the stats in `limit`, so those are varied along with `level`.
    varied = formula.names | limit.names if "level" in formula.names else formula.names
    for changes in _combinations({name: ranges[name] for name in sorted(varied)}):
        effort.spend(1 + formula.operations // 10)
        case = usual | changes
        highest = limit.value(tuple((name, case[name]) for name in limit.names), 0, 1)
        if key == "track.knockout":
            # A knockout comes only at the limit.
            yield case | {"level": highest}
        elif case["level"] <= highest and not (key == "sleep.nap" and _is_full_rest(rule, case)):
            yield case


def _possible_values(rule: Rule, key: str) -> dict[str, range]:
    """The values that each name can have in the formula under `key`."""
    highest_level = 0 if key == "track.knockout" else rule.track.limit.fixed or MAX_LEVEL
    return {name: range(stat.low, stat.high + 1) for name, stat in rule.stats.items()} | {
        "level": range(highest_level + 1),
        "n": range(1, 2 if key == "test.first" else MAX_N + 1),
        "margin": range(1, LARGEST_MARGIN_TRIED + 1),
        "slept": range(1, MAX_SLEPT + 1),
    }


def _is_full_rest(rule: Rule, case: Case) -> bool:
    """Whether the hours slept in this case make a full rest, for which `nap` is never used."""
    stats = tuple((name, case[name]) for name in rule.stats)
    return case["slept"] * HOUR >= rule.sleep.hours.value(stats, case["level"], 1)


def _combinations(ranges: dict[str, range]) -> Iterator[dict[str, int]]:
    """Yield every combination of the names' values, or a sample if there are too many.

    The sample has each value of each name on its own, and then the combinations of the values that
    are likeliest to cause a fault.
    """
    kept = {name: _likeliest_faults_first(values) for name, values in ranges.items()}
    if prod(map(len, kept.values())) > MAX_COMBINATIONS:
        yield from ({name: value} for name, values in kept.items() for value in values)
    while prod(map(len, kept.values())) > MAX_COMBINATIONS:
        max(kept.values(), key=len).pop()
    for values in product(*map(sorted, kept.values())):
        yield dict(zip(kept, values, strict=True))


def _likeliest_faults_first(values: range) -> list[int]:
    """Sort values by how likely they are to break a formula: the two ends, then those nearest 0."""
    return sorted(values, key=lambda value: (value not in (values[0], values[-1]), abs(value)))
