"""Checks and compiles a rule file's formulas, such as `5 + 5 * n` or `3 + VIGOUR // 2`.

A formula can use the character's stats, their `level` of tiredness, and `n`, the number of the test
since their last full rest. A plain number is treated as a formula too.

The evalidate library compiles a formula, and admits only the operations listed here. None of those
can loop or make a huge number, so a formula's cost is bounded by its length.
"""

import ast
from collections.abc import Callable, Mapping
from difflib import get_close_matches
from fractions import Fraction
from functools import lru_cache, partial
from math import ceil, floor
from typing import NamedTuple

from evalidate import EvalException, EvalModel, Expr

from rules.errors import quoted
from rules.gametime import HOUR, hours
from rules.house.body import MAX_N, Sleeper, Stats
from rules.house.formula_text import WHAT_WORKS, parse_formula
from rules.stats import fold
from rules.wording import listed, number

MAX_OPERATIONS = 30
LARGEST_NUMBER = 1_000_000

# A function of the stats, `level` and `n`. Its result is always within the formula's bounds, so no
# formula can crash a campaign.
CompiledFormula = Callable[[Stats, int, int], int]

_ALLOWED = EvalModel(
    nodes=[
        # These are for the lambda that we wrap a formula in. A formula can't have one of its own,
        # because a colon is refused.
        *("Expression", "Lambda", "arguments", "arg"),
        *("Constant", "Name", "Load", "BinOp", "UnaryOp", "BoolOp", "Compare", "IfExp", "Call"),
        *("Add", "Sub", "Mult", "FloorDiv", "UAdd", "USub", "And", "Or", "Not"),
        *("Eq", "NotEq", "Lt", "LtE", "Gt", "GtE"),
    ],
    imported_functions={one.__name__: one for one in (min, max, Fraction, ceil, floor)},
    max_len=None,
)


class Bounds(NamedTuple):
    """The lowest and highest result that a key allows."""

    low: int
    high: int
    # The file gives this key in hours. Its bounds and its results are in minutes.
    of_hours: bool = False

    def write(self, value: int) -> str:
        """Write a result for a reply: as a length of time if the key is in hours, else a number."""
        if not self.of_hours:
            return number(value)
        return f"−{hours(-value)}" if value < 0 else hours(value)


class Formula:
    """A checked and compiled formula. Call `value(stats, level, n)` for its result.

    `usual` holds each name that the formula may use, with a typical value. Text that is not a valid
    formula raises a `ValueError`, in words for the file's author.
    """

    def __init__(self, text: str, bounds: Bounds, usual: Mapping[str, int]) -> None:
        tree = parse_formula(text)
        self.operations = sum(map(_count_operations, ast.walk(tree)))
        if self.operations > MAX_OPERATIONS:
            raise ValueError(f"has {self.operations} operations, and can have {MAX_OPERATIONS}")
        checker = _NameChecker(usual)
        self.text = ast.unparse(checker.visit(tree))
        self.names, self.bounds = frozenset(checker.used), bounds
        stats = {name: usual[name] for name in self.names - {"level", "n"}}
        # This ignores the bounds and lets a division by zero raise, so that an upload can find
        # both.
        self.unbounded = _compile(tree, stats, in_hours=bounds.of_hours)
        self.value = _keep_within_bounds(self.unbounded, bounds, reads_stats=bool(stats))
        # The result if the formula uses no names, and so is always the same. Otherwise it is None.
        self.fixed = None if self.names else self.value((), 0, 1)
        if (fixed := self.fixed) is not None:
            self.value = lambda stats, level, n: fixed

    def value_with(self, name: str, value: int, stats: Stats, level: int, n: int = 1) -> int:
        """Like `value`, for a formula that can also use one extra name, such as `margin`."""
        return self.value((*stats, (name, value)), level, n)

    def lowest_value(self, body: Sleeper) -> int:
        """A value that this character's result never goes below, at any level and for any `n`."""
        if self.names >= {"level", "n"}:
            return self.bounds.low
        levels = range(body.limit + 1) if "level" in self.names else [0]
        numbers = range(1, MAX_N + 1) if "n" in self.names else [1]
        return min(self.value(body.stats, level, n) for level in levels for n in numbers)


def closest_spelling(word: str, known: list[str]) -> str | None:
    """The name in `known` that `word` is probably a misspelling of, or None if none is close."""
    folded = {fold(one): one for one in known}
    return next((folded[one] for one in get_close_matches(fold(word[:40]), folded, 1)), None)


def _compile(tree: ast.AST, stats: Mapping[str, int], *, in_hours: bool) -> Callable[..., int]:
    """Compile a formula to a function of `level`, `n` and, by keyword, the stats.

    The function returns a whole number. Hours become minutes and are rounded up, and any other
    result is rounded down.
    """
    exact = ast.unparse(_ExactDivision().visit(tree))
    # `0 +` turns the True of a comparison into 1, as multiplying by an hour's minutes does.
    rounded = f"({exact}) * {HOUR}" if in_hours else f"0 + ({exact})"
    if "Fraction" in exact:
        rounded = f"ceil({rounded})" if in_hours else f"floor({rounded})"
    # Stats have defaults, and unknown ones are ignored, because a finished advance may be replayed
    # with characters from before the file gained or lost a stat.
    defaults = "".join(f"{name}={value}, " for name, value in stats.items())
    try:
        function: Callable[..., int]
        function = Expr(f"lambda level, n, {defaults}**others: {rounded}", _ALLOWED).eval()
    except EvalException:
        raise ValueError(f"has an operation that I don't take. {WHAT_WORKS}") from None
    return function


def _keep_within_bounds(
    function: Callable[..., int], bounds: Bounds, *, reads_stats: bool
) -> CompiledFormula:
    """Wrap a compiled formula so that its result is within bounds. Dividing by zero counts as 0."""
    low, high = bounds.low, bounds.high

    def value(stats: Stats, level: int, n: int) -> int:
        try:
            result = function(level, n, **dict(stats)) if reads_stats else function(level, n)
        except ZeroDivisionError:
            result = 0
        return low if result < low else high if result > high else result

    return partial(_cached_value, value) if reads_stats else value


@lru_cache(maxsize=4096)
def _cached_value(value: CompiledFormula, stats: Stats, level: int, n: int) -> int:
    """Cache a formula's results, since play asks for the same ones at every step.

    All rule files share this one cache, so that its memory is bounded.
    """
    return value(stats, level, n)


def _count_operations(node: ast.AST) -> int:
    """Count one node's own operations. `a or b or c` and `max(a, b, c)` count as two each."""
    parts = [child for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr)]
    extra = len(parts) - (3 if isinstance(node, ast.IfExp | ast.Call) else 2)
    return 1 + max(0, extra) if parts and not isinstance(node, ast.Expression) else 0


class _NameChecker(ast.NodeTransformer):
    """Checks the names, calls and numbers. It also corrects capitals, so `grit` becomes `GRIT`."""

    def __init__(self, usual: Mapping[str, int]) -> None:
        self._known, self.used = {fold(name): name for name in usual}, set[str]()

    def visit_Name(self, node: ast.Name) -> ast.AST:
        if (name := self._known.get(fold(node.id))) is None:
            known = list(self._known.values())
            meant = closest_spelling(node.id, known)
            advice = f"Did you mean {meant}?" if meant else f"It can use {listed(known)}"
            raise ValueError(f"uses {quoted(node.id)}, which it can't. {advice}")
        self.used.add(name)
        return ast.Name(name)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        name = fold(node.func.id) if isinstance(node.func, ast.Name) else ""
        if name not in ("min", "max") or len(node.args) < 2 or node.keywords:
            raise ValueError("can call only min and max, with two or more values: max(1, level)")
        return ast.Call(ast.Name(name), [self.visit(value) for value in node.args], [])

    def visit_Constant(self, node: ast.Constant) -> ast.AST:
        if type(node.value) is not int or node.value > LARGEST_NUMBER:
            raise ValueError(
                f"has {quoted(str(node.value))}, but takes whole numbers up to {LARGEST_NUMBER:,}"
            )
        return node


class _ExactDivision(ast.NodeTransformer):
    """Turns `a / b` into `Fraction(a, b)`, so that no rounding error can change a result."""

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        is_division = isinstance(node.op, ast.Div)
        return ast.Call(ast.Name("Fraction"), [node.left, node.right], []) if is_division else node
