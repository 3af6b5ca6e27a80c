"""`make bench`: measures each row beside its baseline, and exits 1 if any fails."""

import argparse
import secrets
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic

from tools.bench.figures import Figure
from tools.bench.rows import ROWS, SOAK, run_row

COLUMNS = "{:<11}{:<54}{:>13}{:>13}{:>8}{:>9}  {}"


def main(argv: Sequence[str] | None = None) -> int:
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

    print(f"Seed {arguments.seed}\n")
    print(COLUMNS.format("row", "work", "ours", "baseline", "ratio", "target", ""), flush=True)
    started, counted = monotonic(), []
    for name, figures in _results(arguments.rows or offered, arguments):
        for figure in figures[: ROWS[name].catchers] if arguments.planted else figures:
            counted.append(figure)
            verdict = _catch(name, figure) if arguments.planted else _verdict(figure)
            print(_line(name, figure, verdict), flush=True)
    failed = sum(figure.passes == arguments.planted for figure in counted)
    if not arguments.planted:
        print(f"\n{sum(figure.met for figure in counted)} of {len(counted)} targets met.", end="")
    print(f"\n{failed} of {len(counted)} figures failed, in {monotonic() - started:.0f} s.")
    return int(bool(failed))


def _results(names: list[str], arguments: argparse.Namespace) -> Iterator[tuple[str, list[Figure]]]:
    def result(name: str) -> tuple[str, list[Figure]]:
        # A process for each row, so that none inherits another's heap or SimCord's clock.
        with (
            TemporaryDirectory(dir=arguments.directory) as directory,
            ProcessPoolExecutor(1, get_context("spawn")) as process,
        ):
            job = name, arguments.seed, Path(directory)
            return name, process.submit(run_row, *job, plant=arguments.planted).result()

    yield from map(result, (name for name in names if not (ROWS[name].shares or name == SOAK)))
    with ThreadPoolExecutor(1) as background:
        soaked = background.map(result, [SOAK] if SOAK in names else [])
        yield from map(result, (name for name in names if ROWS[name].shares))
        yield from soaked


def _verdict(figure: Figure) -> str:
    if figure.met:
        return "met"
    return f"missed, within its guard of {figure.guard:g}×" if figure.passes else "FAILED"


def _catch(name: str, figure: Figure) -> str:
    fault = ROWS[name].fault.__name__.replace("_", " ")
    return f"{'NOT CAUGHT' if figure.passes else 'caught'}: {fault}"


def _line(name: str, figure: Figure, verdict: str) -> str:
    ours, baseline = (
        f"{value:,.{2 if 0 < value < 100 else 0}f} {figure.unit}"
        for value in (figure.ours, figure.baseline)
    )
    ratio = "" if figure.ratio is None else f"{figure.ratio:.2f}×"
    target = f"{'≥' if figure.at_least else '≤'} {figure.target:g}×" if figure.baseline else "none"
    return COLUMNS.format(name, figure.work, ours, baseline, ratio, target, verdict)


if __name__ == "__main__":
    sys.exit(main())
