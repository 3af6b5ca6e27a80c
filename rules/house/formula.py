"""A number in a rule file, which may be a formula of the stats, `level` and `n`.

evalidate admits only the listed operations, and compiles them. None of them can loop or make a
huge number, so a formula's cost is bounded by its length.
"""

import ast
import re
import unicodedata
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
from rules.stats import fold
from rules.wording import listed, number

MAX_FORMULA = 200
MAX_OPERATIONS = 30
LARGEST_NUMBER = 1_000_000

# From the stats, `level` and `n`. It is always within its bounds, so it never stops a campaign.
Value = Callable[[Stats, int, int], int]

_MODEL = EvalModel(
    nodes=[
        # The function that a formula is wrapped in. Its own text can't hold a colon.
        *("Expression", "Lambda", "arguments", "arg"),
        *("Constant", "Name", "Load", "BinOp", "UnaryOp", "BoolOp", "Compare", "IfExp", "Call"),
        *("Add", "Sub", "Mult", "FloorDiv", "UAdd", "USub", "And", "Or", "Not"),
        *("Eq", "NotEq", "Lt", "LtE", "Gt", "GtE"),
    ],
    imported_functions={one.__name__: one for one in (min, max, Fraction, ceil, floor)},
    max_len=None,
)
_PRINTED_SIGNS = str.maketrans(
    {"−": "-", "–": "-", "×": "*", "÷": "/", "≥": ">=", "≤": "<=", "≠": "!="}
)
_WHAT_WORKS = (
    "A formula has whole numbers, + - * / //, comparisons, and, or, not, x if c else y, min and max"
)


class Bounds(NamedTuple):
    """What a key's results may be. Those of hours are in minutes."""

    low: int
    high: int
    of_hours: bool = False

    def shown(self, value: int) -> str:
        if not self.of_hours:
            return number(value)
        return f"−{hours(-value)}" if value < 0 else hours(value)


class Formula:
    """Raises `ValueError`, in the author's words, for text that is no formula.

    `usual` has each name that it may use, with a typical value.
    """

    def __init__(self, text: str, bounds: Bounds, usual: Mapping[str, int]) -> None:
        tree = _parsed(text)
        self.operations = sum(map(_operations_in, ast.walk(tree)))
        if self.operations > MAX_OPERATIONS:
            raise ValueError(f"has {self.operations} operations, and can have {MAX_OPERATIONS}")
        speller = _Speller(usual)
        self.text = ast.unparse(speller.visit(tree))
        self.names, self.bounds = frozenset(speller.used), bounds
        exact = ast.unparse(_ExactDivision().visit(tree))
        rounded = f"ceil(({exact}) * {HOUR})" if bounds.of_hours else f"floor({exact})"
        # A finished advance is retold with bodies from before a file gained or lost a stat.
        stats = "".join(f"{key}={usual[key]}, " for key in self.names - {"level", "n"})
        try:
            function = Expr(f"lambda level, n, {stats}**others: {rounded}", _MODEL).eval()
        except EvalException:
            raise ValueError(f"has an operation that I don't take. {_WHAT_WORKS}") from None
        self.unbounded: Callable[..., int] = function
        self.value = _bounded(function, bounds, reads_stats=bool(stats))
        self.fixed = None if self.names else self.value((), 0, 1)
        if (fixed := self.fixed) is not None:
            self.value = lambda stats, level, n: fixed

    def least(self, body: Sleeper) -> int:
        """No dice can bring it lower than this."""
        if self.names >= {"level", "n"}:
            return self.bounds.low
        levels = range(body.limit + 1) if "level" in self.names else [0]
        numbers = range(1, MAX_N + 1) if "n" in self.names else [1]
        return min(self.value(body.stats, level, n) for level in levels for n in numbers)


def _bounded(function: Callable[..., int], bounds: Bounds, *, reads_stats: bool) -> Value:
    low, high, _ = bounds

    def value(stats: Stats, level: int, n: int) -> int:
        try:
            result = function(level, n, **dict(stats)) if reads_stats else function(level, n)
        except ZeroDivisionError:
            result = 0
        return low if result < low else high if result > high else result

    return partial(_remembered, value) if reads_stats else value


@lru_cache(maxsize=4096)
def _remembered(value: Value, stats: Stats, level: int, n: int) -> int:
    """A rest's length is asked for at every step. One cache for all files bounds the memory."""
    return value(stats, level, n)


def near(word: str, known: list[str]) -> str | None:
    """The one of `known` that `word` may be a misspelling of."""
    folded = {fold(one): one for one in known}
    return next((folded[one] for one in get_close_matches(fold(word[:40]), folded, 1)), None)


def _parsed(text: str) -> ast.AST:
    if len(text) > MAX_FORMULA:
        raise ValueError(f"has {len(text):,} characters, and a formula can have {MAX_FORMULA}")
    if any(unicodedata.category(character) == "No" for character in text):
        raise ValueError("has a raised digit or a fraction sign. Write n * n, or 1/2")
    text = " ".join(unicodedata.normalize("NFKC", text).translate(_PRINTED_SIGNS).split())
    if re.search(r"\d\.\d", text):
        raise ValueError("has a decimal, but a formula has whole numbers. Write 3/2 for 1.5")
    if stray := re.search(r"[^\w +\-*/()<>=!,]", text):
        raise ValueError(f"has a {quoted(stray[0])}. {_WHAT_WORKS}")
    if joined := re.search(r"\b\d+[^\W\d]\w*", text):
        raise ValueError(
            f"has {quoted(joined[0])}, which is no number. Write hours as a bare number, and a"
            " product as 2 * n. Only test.dice takes dice"
        )
    try:
        return ast.parse(text, mode="eval")
    except (SyntaxError, MemoryError):
        raise ValueError(f"is {quoted(text)}, which I can't read. {_WHAT_WORKS}") from None


def _operations_in(node: ast.AST) -> int:
    """`a or b or c` and `max(a, b, c)` are two each."""
    parts = [child for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr)]
    extra = len(parts) - (3 if isinstance(node, ast.IfExp | ast.Call) else 2)
    return 1 + max(0, extra) if parts and not isinstance(node, ast.Expression) else 0


class _Speller(ast.NodeTransformer):
    """Checks the names, calls and numbers, and spells each name in its one right way."""

    def __init__(self, usual: Mapping[str, int]) -> None:
        self._known, self.used = {fold(name): name for name in usual}, set[str]()

    def visit_Name(self, node: ast.Name) -> ast.AST:
        if (name := self._known.get(fold(node.id))) is None:
            known = list(self._known.values())
            meant = near(node.id, known)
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
    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        is_division = isinstance(node.op, ast.Div)
        return ast.Call(ast.Name("Fraction"), [node.left, node.right], []) if is_division else node
