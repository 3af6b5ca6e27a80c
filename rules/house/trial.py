"""Tries a new file's formulas with the values that they can meet in play.

Its author then hears of a division by zero on uploading it, and not in the middle of a campaign.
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
from rules.house.reading import refusal
from rules.wording import listed, number

# A formula with more combinations of values than this is tried with a sample of them.
MAX_COMBINATIONS = 5000
LARGEST_MARGIN_TRIED = 100

# A value for each name that a formula can use.
Case = Mapping[str, int]


class Fault(NamedTuple):
    what_happens: str
    advice: str


def try_formulas(rule: Rule, effort: Effort) -> None:
    """Raises a `Refusal` that names the first fault of each formula that has one."""
    mistakes = [
        mistake
        for key, formula in rule.formulas()
        if (mistake := _first_mistake(rule, key, formula, effort))
    ]
    if mistakes:
        raise refusal(mistakes)


def _first_mistake(rule: Rule, key: str, formula: Formula, effort: Effort) -> str | None:
    for case in _cases(rule, key, formula, effort):
        if fault := _fault(rule, key, formula, case):
            given = [f"{name} is {number(case[name])}" for name in sorted(formula.names)]
            when = f" when {listed(given)}" if given else ""
            return f"{key} {fault.what_happens}{when}. {fault.advice}"
    return None


def _fault(rule: Rule, key: str, formula: Formula, case: Case) -> Fault | None:
    try:
        value = formula.unbounded(**case)
    except ZeroDivisionError:
        return Fault("divides by zero", "Keep the divisor from 0, as in 10 / max(1, level)")
    if key == "test.wild" and value == 1:
        return Fault("comes to 1", "It is the wild die's sides, as in wild = 6, or 0 for none")
    sides, is_fresh = rule.test.dice and rule.test.dice.sides.fixed, case["n"] + case["level"] == 1
    if key == "test.hits" and sides and is_fresh and value > sides:
        return Fault(f"comes to {value}", "It is the lowest face that hits, and no die has it")
    return _fault_of_bounds(formula, max(1, value) if key == "track.limit" else value, case)


def _fault_of_bounds(formula: Formula, value: int, case: Case) -> Fault | None:
    bounds = formula.bounds
    # Many good formulas, such as `5 * n`, grow without end. In play they stop at the bound.
    has_grown = case["n"] > 1 and (value > bounds.high or value < bounds.low < 0)
    if bounds.low <= value <= bounds.high or has_grown:
        return None
    advice = f"It must be from {bounds.shown(bounds.low)} to {bounds.shown(bounds.high)}"
    if formula.names:
        advice += f": use {'max' if value < bounds.low else 'min'}(…) to keep it there"
    return Fault(f"comes to {bounds.shown(value)}", advice)


def _cases(rule: Rule, key: str, formula: Formula, effort: Effort) -> Iterator[Case]:
    limit, ranges = rule.track.limit, _ranges(rule, key)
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


def _ranges(rule: Rule, key: str) -> dict[str, range]:
    """The values that each name can have in this key."""
    highest_level = 0 if key == "track.knockout" else rule.track.limit.fixed or MAX_LEVEL
    return {name: range(stat.low, stat.high + 1) for name, stat in rule.stats.items()} | {
        "level": range(highest_level + 1),
        "n": range(1, 2 if key == "test.first" else MAX_N + 1),
        "margin": range(1, LARGEST_MARGIN_TRIED + 1),
        "slept": range(1, MAX_SLEPT + 1),
    }


def _is_full_rest(rule: Rule, case: Case) -> bool:
    stats = tuple((name, case[name]) for name in rule.stats)
    return case["slept"] * HOUR >= rule.sleep.hours.value(stats, case["level"], 1)


def _combinations(ranges: dict[str, range]) -> Iterator[dict[str, int]]:
    """Every combination. If there are too many: each value alone, then the likeliest together."""
    kept = {name: _likeliest_faults_first(values) for name, values in ranges.items()}
    if prod(map(len, kept.values())) > MAX_COMBINATIONS:
        yield from ({name: value} for name, values in kept.items() for value in values)
    while prod(map(len, kept.values())) > MAX_COMBINATIONS:
        max(kept.values(), key=len).pop()
    for values in product(*map(sorted, kept.values())):
        yield dict(zip(kept, values, strict=True))


def _likeliest_faults_first(values: range) -> list[int]:
    """The two ends, and then the values nearest to 0."""
    return sorted(values, key=lambda value: (value not in (values[0], values[-1]), abs(value)))
