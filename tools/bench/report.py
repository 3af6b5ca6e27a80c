"""Writes figures as the Markdown table that docs/performance.md shows."""

from tools.bench.figures import Figure

HEADING = """\
| Row | Work | Ours | Baseline | Ratio | Target | Result |
|---|---|--:|--:|--:|---|---|"""


def line(row: str, figure: Figure, result: str) -> str:
    ours, baseline, ratio = _amount(figure.ours, figure.unit), "", ""
    if figure.baseline is not None:
        baseline, ratio = _amount(figure.baseline, figure.unit), f"{figure.ratio:.2f}×"
    cells = f"`{row}`", figure.work, ours, baseline, ratio, _target(figure), result
    return f"| {' | '.join(cells)} |"


def broken_line(row: str) -> str:
    return f"| `{row}` | could not be measured | | | | | **BROKEN** |"


def _target(figure: Figure) -> str:
    if figure.target is None:
        return "none"
    bound, is_minimum, small_enough = figure.target
    unit = f" {figure.unit}" if figure.baseline is None else "×"
    text = f"{'at least' if is_minimum else 'at most'} {bound:,g}{unit}"
    return f"{text}, or {small_enough:,g} {figure.unit}" if small_enough else text


def _amount(value: float, unit: str) -> str:
    """To about three digits."""
    decimals = 0 if value >= 100 or value == 0 else 1 if value >= 10 else 2
    return f"{value:,.{decimals}f} {unit}"
