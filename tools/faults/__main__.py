"""Prints the table of faults tried, and exits 1 if anything was lost, doubled or wrong."""

import argparse
import asyncio
import secrets
import sys
from collections import Counter
from collections.abc import Sequence
from enum import StrEnum
from time import monotonic

from .rows import ROWS, Row
from .running import Plan, run_rows
from .tally import Tally

KINDS = ("lost", "doubled", "wrong")
FINDINGS_SHOWN = 5


class Verdict(StrEnum):
    OK = "ok"
    SKIPPED = "skipped"
    CAUGHT = "caught"
    FAILED = "FAILED"
    MISSED = "MISSED"
    COULD_NOT_RUN = "COULD NOT RUN"


FAILURES = (Verdict.FAILED, Verdict.MISSED, Verdict.COULD_NOT_RUN)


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
        _print_line(row.name, figures, _in_words(row, tally, plan))
    measured = [f"{row.name}: {figure}" for row, tally in results for figure in tally.measured]
    if measured and not plan.planted:
        print("", *measured, sep="\n")
    verdicts = [verdict(row, tally, planted=plan.planted) for row, tally in results]
    failed = [result for result, one in zip(results, verdicts, strict=True) if one in FAILURES]
    for row, tally in failed:
        _explain(row, tally, planted=plan.planted)
    skipped = verdicts.count(Verdict.SKIPPED)
    unproven = f" and {skipped} were skipped" if skipped else ""
    print(
        f"\n{len(failed)} of {len(rows)} rows failed{unproven}, in {monotonic() - started:.0f} s."
    )
    return int(bool(failed))


def verdict(row: Row, tally: Tally, *, planted: bool) -> Verdict:
    """A planted bug counts as caught only by one of its own symptoms."""
    if tally.error:
        return Verdict.COULD_NOT_RUN
    if tally.skipped:
        return Verdict.COULD_NOT_RUN if planted else Verdict.SKIPPED
    if planted:
        return Verdict.CAUGHT if any(map(tally.has_finding, row.bug.symptoms)) else Verdict.MISSED
    return Verdict.FAILED if tally.found_any else Verdict.OK


def _in_words(row: Row, tally: Tally, plan: Plan) -> str:
    bug = row.bug.name if plan.planted else ""
    parts = (verdict(row, tally, planted=plan.planted), tally.skipped or bug)
    return ": ".join(filter(None, parts))


def _print_line(name: str, figures: Sequence[object], verdict: str) -> None:
    print(f"{name:40}{''.join(f'{figure:>8}' for figure in figures)}  {verdict}".rstrip())


def _explain(row: Row, tally: Tally, *, planted: bool) -> None:
    print(f"\n{row.name}")
    if planted:
        print(f"  The bug should have led to: {' or '.join(row.bug.symptoms)}")
    found = Counter(f"{kind}: {text}" for kind in KINDS for text in tally.findings[kind])
    for text, times in found.most_common(FINDINGS_SHOWN):
        print(f"  {times} × {text}")
    print(tally.error, f"The bot's log ends:\n{tally.log}" if tally.log else "", sep="")


if __name__ == "__main__":
    sys.exit(main())
