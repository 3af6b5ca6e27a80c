"""`make faults` passes a sound bot and fails a faulty one, and `--planted` takes no credit."""

import signal

import pytest

from tools.faults import __main__ as faults
from tools.faults import running
from tools.faults.__main__ import Verdict
from tools.faults.bugs import in_delivery
from tools.faults.rows import ROWS, Row
from tools.faults.tally import Tally

ROW = ["--short", "--seed", "1", "--only", "deleted card"]
BUG = in_delivery.gm_is_not_told
SYMPTOM = "the GM is told"


def test_a_sound_bot_passes(capsys):
    assert faults.main(ROW) == 0
    assert "0 of 1 rows failed" in capsys.readouterr().out


def test_a_planted_bug_is_caught(capsys):
    assert faults.main([*ROW, "--planted"]) == 0
    assert "caught: failed edits count as shown" in capsys.readouterr().out


def test_a_loss_fails_the_run(capsys, monkeypatch):
    stage = running.Stage

    def with_a_bug(*arguments):
        faulty = stage(*arguments)
        faulty.bug = in_delivery.failed_edits_count_as_shown.address
        return faulty

    monkeypatch.setattr(running, "Stage", with_a_bug)
    assert faults.main(ROW) == 1
    assert "lost: new cards: 0 instead of 1" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("tally", "plain", "planted"),
    [
        (Tally(), Verdict.OK, Verdict.MISSED),
        (Tally(findings={"lost": [SYMPTOM]}), Verdict.FAILED, Verdict.CAUGHT),
        (Tally(findings={"lost": ["something else"]}), Verdict.FAILED, Verdict.MISSED),
        (Tally(findings={"lost": [SYMPTOM]}, error="it broke"), *[Verdict.COULD_NOT_RUN] * 2),
        (Tally(skipped="no PostgreSQL"), Verdict.SKIPPED, Verdict.COULD_NOT_RUN),
    ],
)
def test_a_planted_bug_must_show_its_own_symptom_in_a_row_that_ran(tally, plain, planted):
    row = ROWS[0]._replace(bug=BUG)
    assert faults.verdict(row, tally, planted=False) == plain
    assert faults.verdict(row, tally, planted=True) == planted


@pytest.mark.parametrize(
    ("freezes", "cause"), [(True, "No answer from the bot"), (False, "without the bug too")]
)
def test_a_time_out_that_the_bug_did_not_cause_is_no_catch(monkeypatch, capsys, freezes, cause):
    async def wait_in_vain(stage):
        bot = await stage.open()
        stage.tally.faults += 1
        if freezes:
            bot.send_signal(signal.SIGSTOP)
        stage.patience = 0
        await stage.eventually(lambda: False, SYMPTOM)

    monkeypatch.setattr(faults, "ROWS", [Row("waiting", wait_in_vain, BUG)])
    assert faults.main(["--planted"]) == 1
    output = capsys.readouterr().out
    assert "COULD NOT RUN" in output and cause in output
