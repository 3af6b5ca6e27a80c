"""Prints the table of faults tried, and exits 1 if anything was lost, doubled or wrong."""

import argparse
import asyncio
import secrets
import sys
from collections import Counter
from collections.abc import Sequence
from time import monotonic

from .rows import ROWS, Row
from .running import Plan, run_rows
from .tally import Tally

KINDS = ("lost", "doubled", "wrong")
FINDINGS_SHOWN = 5


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser("python -m tools.faults", description=__doc__)
    parser.add_argument("--short", action="store_true", help="fewer kills and tables, for CI")
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6))
    parser.add_argument(
        "--planted", action="store_true", help="plant a bug in each row, which it must catch"
    )
    parser.add_argument("--only", default="", metavar="TEXT", help="the rows with this in the name")
    arguments = parser.parse_args(argv)
    rows = [row for row in ROWS if arguments.only.casefold() in row.name.casefold()]
    if not rows:
        parser.error(f"no such row. The rows: {'; '.join(row.name for row in ROWS)}")

    plan = Plan(arguments.seed, arguments.short or arguments.planted, arguments.planted)
    print(f"{len(rows)} rows, seed {plan.seed}, {'short' if plan.short else 'full'} form\n")
    sys.stdout.flush()
    started = monotonic()
    results = list(zip(rows, asyncio.run(run_rows(rows, plan)), strict=True))
    _print_line("", ("tried", "changes", *KINDS, "repeats", "seconds"), "")
    for row, tally in results:
        found = (len(tally.findings[kind]) for kind in KINDS)
        figures = (tally.faults, tally.changes, *found, tally.repeats, round(tally.seconds))
        _print_line(row.name, figures, _verdict(row, tally, plan))
    measured = [f"{row.name}: {figure}" for row, tally in results for figure in tally.measured]
    if measured and not plan.planted:
        print("", *measured, sep="\n")
    failed = [(row, tally) for row, tally in results if not passes(tally, planted=plan.planted)]
    for row, tally in failed:
        _explain(row, tally)
    print(f"\n{len(failed)} of {len(rows)} rows failed, in {monotonic() - started:.0f} s.")
    return int(bool(failed))


def passes(tally: Tally, *, planted: bool) -> bool:
    return bool(tally.skipped) or (not tally.error and tally.found_any == planted)


def _verdict(row: Row, tally: Tally, plan: Plan) -> str:
    if tally.skipped:
        return f"skipped: {tally.skipped}"
    if tally.error:
        return "COULD NOT RUN"
    if plan.planted:
        return f"{'caught' if tally.found_any else 'MISSED'}: {row.bug.__name__.replace('_', ' ')}"
    return "FAILED" if tally.found_any else "ok"


def _print_line(name: str, figures: Sequence[object], verdict: str) -> None:
    print(f"{name:36}{''.join(f'{figure:>8}' for figure in figures)}  {verdict}".rstrip())


def _explain(row: Row, tally: Tally) -> None:
    print(f"\n{row.name}")
    found = Counter(f"{kind}: {text}" for kind in KINDS for text in tally.findings[kind])
    for text, times in found.most_common(FINDINGS_SHOWN):
        print(f"  {times} × {text}")
    print(tally.error, f"The bot's log ends:\n{tally.log}" if tally.log else "", sep="")


if __name__ == "__main__":
    sys.exit(main())
