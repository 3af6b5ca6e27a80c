"""The benchmark's verdicts. Nothing here is timed."""

import pytest

from tools.bench import __main__ as bench
from tools.bench.figures import Figure, at_least, at_most


def ms(ours, target, baseline=None):
    return Figure("work", ours, "ms", target, baseline)


@pytest.mark.parametrize(
    ("figures", "status", "shown"),
    [
        ([ms(50, at_most(50))], 0, "| 50.0 ms |  |  | at most 50 ms | met |"),
        ([ms(1, at_most(50)), ms(50.1, at_most(50))], 1, "at most 50 ms | **MISSED** |"),
        ([ms(1, at_most(0))], 1, "**MISSED**"),
        ([ms(500, at_least(5), 100)], 0, "| 500 ms | 100 ms | 5.00× | at least 5× | met |"),
        ([ms(499, at_least(5), 100)], 1, "**MISSED**"),
        ([ms(1000, at_most(4, small_enough=1000), 10)], 0, "at most 4×, or 1,000 ms | met"),
        ([ms(1200, at_most(4, small_enough=1000), 300)], 0, "| met |"),
        ([ms(1201, at_most(4, small_enough=1000), 300)], 1, "**MISSED**"),
        ([ms(9, None, 1)], 0, "| 9.00× | none |  |"),
        (None, 1, "**BROKEN**"),
    ],
)
def test_any_miss_fails_the_run(monkeypatch, capsys, figures, status, shown):
    monkeypatch.setattr(bench, "_measure", lambda *_: figures)
    assert bench.main(["taps"]) == status
    assert shown in capsys.readouterr().out


@pytest.mark.parametrize(
    ("figures", "status"), [([ms(2, at_most(1))], 0), ([ms(1, at_most(1))], 1), (None, 1)]
)
def test_only_a_miss_catches_a_planted_fault(monkeypatch, figures, status):
    monkeypatch.setattr(bench, "_measure", lambda *_: figures)
    assert bench.main(["taps", "--planted"]) == status
