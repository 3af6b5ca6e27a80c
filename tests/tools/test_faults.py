"""`make faults` passes a sound bot, and fails a faulty one."""

import pytest

from tools.faults import __main__ as faults
from tools.faults import bugs, running
from tools.faults.tally import Tally

ROW = ["--short", "--seed", "1", "--only", "deleted card"]


def test_a_sound_bot_passes(capsys):
    assert faults.main(ROW) == 0
    assert "0 of 1 rows failed" in capsys.readouterr().out


def test_a_loss_fails_the_run(capsys, monkeypatch):
    stage = running.Stage

    def with_a_bug(*arguments):
        faulty = stage(*arguments)
        faulty.bug = bugs.failed_edits_count_as_shown.__name__
        return faulty

    monkeypatch.setattr(running, "Stage", with_a_bug)
    assert faults.main(ROW) == 1
    assert "lost: new cards: 0 instead of 1" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("tally", "plain", "planted"),
    [
        (Tally(), True, False),
        (Tally(findings={"doubled": ["a roll"]}), False, True),
        (Tally(findings={"lost": ["a ping"]}, error="the scenario broke"), False, False),
    ],
)
def test_a_planted_bug_must_be_caught_by_a_row_that_ran(tally, plain, planted):
    assert faults.passes(tally, planted=False) == plain
    assert faults.passes(tally, planted=True) == planted
