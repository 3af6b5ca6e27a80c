"""`make bench`: measures each row beside its baseline, and exits 1 if any misses its target."""

import argparse
import secrets
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

from tools.bench.figures import Figure
from tools.bench.rows import ROWS, run_row

COLUMNS = "{:<52}{:>14}{:>14}{:>8}{:>9}  {}"


def main() -> int:
    parser = argparse.ArgumentParser("python -m tools.bench", description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="row", help=f"any of: {', '.join(ROWS)}")
    parser.add_argument("--seed", type=int, default=secrets.randbits(32), help="default: fresh")
    parser.add_argument("--directory", type=Path, help="a folder on the disk to measure")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.rows if name not in ROWS]:
        parser.error(f"there is no row {unknown[0]!r}; try {', '.join(ROWS)}")

    print(f"Seed {arguments.seed}\n")
    print(COLUMNS.format("work", "ours", "baseline", "ratio", "target", ""), flush=True)
    figures = []
    for name in arguments.rows or ROWS:
        # A process for each row, so that none inherits another's heap or SimCord's clock.
        with (
            TemporaryDirectory(dir=arguments.directory) as directory,
            ProcessPoolExecutor(1, get_context("spawn")) as process,
        ):
            for figure in process.submit(run_row, name, arguments.seed, Path(directory)).result():
                figures.append(figure)
                print(_line(figure), flush=True)
    met = sum(figure.met for figure in figures)
    print(f"\n{met} of {len(figures)} targets met.")
    return int(met < len(figures))


def _line(figure: Figure) -> str:
    ours, baseline = (
        f"{value:,.{2 * (0 < value < 100)}f} {figure.unit}"
        for value in (figure.ours, figure.baseline)
    )
    ratio = "" if figure.ratio is None else f"{figure.ratio:.2f}×"
    target = f"{'≥' if figure.at_least else '≤'} {figure.target:g}×" if figure.baseline else "none"
    verdict = "met" if figure.met else "MISSED"
    return COLUMNS.format(figure.work, ours, baseline, ratio, target, verdict)


if __name__ == "__main__":
    sys.exit(main())
