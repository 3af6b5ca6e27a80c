"""Tries a new file's formulas with the values that they can meet, so that its author hears of a
division by zero now, and not its players in mid-campaign.
"""

from collections.abc import Iterator, Mapping
from itertools import product
from math import prod

from rules.engine.effort import Effort
from rules.house.body import MAX_LEVEL, MAX_N
from rules.house.file_format import Rule
from rules.house.formula import Formula
from rules.house.reading import refusal
from rules.wording import listed, number

# A formula with more combinations than this is tried with a spread of them.
MAX_COMBINATIONS = 5000


def try_formulas(rule: Rule, effort: Effort) -> None:
    mistakes = []
    for key, formula in rule.formulas():
        for values in _cases(rule, key, formula, effort):
            if fault := _fault(key, formula, values):
                given = [f"{name} is {number(values[name])}" for name in sorted(formula.names)]
                when = f" when {listed(given)}" if given else ""
                mistakes.append(f"{key} {fault[0]}{when}. {fault[1]}")
                break
    if mistakes:
        raise refusal(mistakes)


def _fault(key: str, formula: Formula, values: Mapping[str, int]) -> tuple[str, str] | None:
    """What goes wrong, and what would work."""
    bounds = formula.bounds
    try:
        value = formula.unbounded(**values)
    except ZeroDivisionError:
        return "divides by zero", "Keep the divisor from 0, as in 10 / max(1, level)"
    if key == "track.limit":
        value = max(1, value)
    # Many a sound formula grows with `n` without end. It is held at the bound instead.
    has_grown = values["n"] > 1 and (value > bounds.high or value < bounds.low < 0)
    if bounds.low <= value <= bounds.high or has_grown:
        return None
    advice = f"It must be from {bounds.shown(bounds.low)} to {bounds.shown(bounds.high)}"
    if formula.names:
        advice += f": use {'max' if value < bounds.low else 'min'}(…) to keep it there"
    return f"comes to {bounds.shown(value)}", advice


def _cases(rule: Rule, key: str, formula: Formula, effort: Effort) -> Iterator[dict[str, int]]:
    limit, names = rule.track.limit, formula.names
    ranges = {name: range(stat.low, stat.high + 1) for name, stat in rule.stats.items()}
    ranges["level"] = range(1 if key == "track.knockout" else (limit.fixed or MAX_LEVEL) + 1)
    ranges["n"] = range(1, 2 if key == "test.first" else MAX_N + 1)
    usual = {name: stat.usual for name, stat in rule.stats.items()} | {"level": 0, "n": 1}
    varied = names | limit.names if "level" in names else names
    for changes in _combinations({name: ranges[name] for name in sorted(varied)}):
        effort.spend(1 + formula.operations // 10)
        values = usual | changes
        most = limit.value(tuple((name, values[name]) for name in limit.names), 0, 1)
        # A knockout comes only at the limit, and nothing comes above it.
        if key == "track.knockout":
            yield values | {"level": most}
        elif values["level"] <= most:
            yield values


def _combinations(ranges: dict[str, range]) -> Iterator[dict[str, int]]:
    """All of them or, of too many, every value by itself, then the ends and small ones together."""
    kept = {name: _likeliest_first(values) for name, values in ranges.items()}
    if prod(map(len, kept.values())) > MAX_COMBINATIONS:
        yield from ({name: value} for name, values in kept.items() for value in values)
    while prod(map(len, kept.values())) > MAX_COMBINATIONS:
        max(kept.values(), key=len).pop()
    for values in product(*map(sorted, kept.values())):
        yield dict(zip(kept, values, strict=True))


def _likeliest_first(values: range) -> list[int]:
    return sorted(values, key=lambda value: (value not in (values[0], values[-1]), abs(value)))
