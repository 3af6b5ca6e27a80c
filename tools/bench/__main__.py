"""`make bench`: prints the table of docs/performance.md, and exits 1 if any target is missed."""

import argparse
import platform
import secrets
import sqlite3
import sys
import traceback
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

from tools.bench import report
from tools.bench.figures import Figure
from tools.bench.rows import ROWS, SOAK, run_row

# A row's name and its figures, or None if it broke before it had any.
Result = tuple[str, list[Figure] | None]


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parse(argv)
    versions = f"Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}"
    print(f"{versions}, seed {arguments.seed}.\n\n{report.HEADING}", flush=True)
    failures = 0
    for name, figures in _results(arguments):
        if figures is None:
            print(report.broken_line(name), flush=True)
            failures += 1
        elif arguments.planted:
            failures += _print_catches(name, figures)
        else:
            failures += _print_figures(name, figures)
    print(f"\n{failures} failed." if failures else "\nAll passed.")
    return 1 if failures else 0


def _parse(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m tools.bench", description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="row", help=f"any of: {', '.join(ROWS)}")
    parser.add_argument("--seed", type=int, default=secrets.randbits(32), help="default: fresh")
    parser.add_argument("--directory", type=Path, help="a folder on the disk to measure")
    parser.add_argument(
        "--planted", action="store_true", help="plant a slowdown or leak, which its row must catch"
    )
    arguments = parser.parse_args(argv)
    offered = [name for name, row in ROWS.items() if row.fault or not arguments.planted]
    if unknown := [name for name in arguments.rows if name not in offered]:
        parser.error(f"there is no such row as {unknown[0]!r}; try {', '.join(offered)}")
    arguments.rows = arguments.rows or offered
    return arguments


def _results(arguments: argparse.Namespace) -> Iterator[Result]:
    """First the rows that need the machine to themselves, and then the soak beside the rest."""

    def result(name: str) -> Result:
        return name, _measure(name, arguments)

    names = [name for name in arguments.rows if name != SOAK]
    yield from map(result, (name for name in names if not ROWS[name].runs_beside_soak))
    with ThreadPoolExecutor(1) as background:
        soaked = background.map(result, [SOAK] if SOAK in arguments.rows else [])
        yield from map(result, (name for name in names if ROWS[name].runs_beside_soak))
        yield from soaked


def _measure(name: str, arguments: argparse.Namespace) -> list[Figure] | None:
    """Each row gets a new process, so that none inherits another's memory or SimCord's clock."""
    with (
        TemporaryDirectory(dir=arguments.directory) as directory,
        ProcessPoolExecutor(1, get_context("spawn")) as process,
    ):
        job = name, arguments.seed, Path(directory)
        try:
            return process.submit(run_row, *job, plant=arguments.planted).result()
        except Exception:
            traceback.print_exc()
            return None


def _print_figures(name: str, figures: list[Figure]) -> int:
    """Gives how many missed their targets."""
    for figure in figures:
        result = "**MISSED**" if figure.is_missed else "met" if figure.target else ""
        print(report.line(name, figure, result), flush=True)
    return sum(figure.is_missed for figure in figures)


def _print_catches(name: str, figures: list[Figure]) -> int:
    """Gives how many met their targets, although the planted fault should have stopped them."""
    row = ROWS[name]
    fault, catchers = row.fault.__name__.replace("_", " "), figures[: row.catchers]
    for figure in catchers:
        result = "caught" if figure.is_missed else "**NOT CAUGHT**"
        print(report.line(name, figure, f"{result}: {fault}"), flush=True)
    return sum(not figure.is_missed for figure in catchers)


if __name__ == "__main__":
    sys.exit(main())
