import sys

import pytest

from bot import cli
from bot.demo.samples import SAMPLES


@pytest.mark.parametrize("face", [1, 100, None])
def test_every_game_is_played_whatever_the_dice_do(dice, capsys, face):
    dice.always = face
    assert cli.main(["demo", "--transcript"]) == 0
    printed = capsys.readouterr().out
    _, *games = printed.split("=== ")
    assert len(games) == len(SAMPLES)
    for game in games:
        for deed in (
            "GM taps [+8h]",
            "player taps [Roll mine]",
            " · rolled ",
            "player taps [More]",
        ):
            assert deed in game
        assert len(game.splitlines()) < 200
    assert "Still waiting for @John’s player" in printed
    assert "stage 1 → 2" in printed
    assert "<@" not in printed and "**" not in printed and "\\" not in printed
    private = [line for line in printed.splitlines() if line.startswith("    (private)")]
    expected = ("Hidden NPC", "For the GM", "GM · now", ") Now ", "no sleep is planned")
    assert private
    assert all(any(words in line for words in expected) for line in private), "refused"


def test_the_operators_settings_and_database_are_left_alone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DATABASE_URL", f"sqlite:///{tmp_path / 'real.db'}")
    (tmp_path / ".env").write_text("SHARD_COUNT=none\n")
    assert cli.main(["demo", "--transcript"]) == 0
    assert [path.name for path in tmp_path.iterdir()] == [".env"]


def test_without_the_extra_two_lines_say_how_to_get_it(monkeypatch, capsys):
    for name in [name for name in sys.modules if name.startswith("bot.demo")]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.delattr("bot.demo", raising=False)
    monkeypatch.setitem(sys.modules, "simcord", None)
    assert cli.main(["demo"]) == 1
    problem, remedy = capsys.readouterr().err.splitlines()
    assert "simcord" in problem
    assert remedy.endswith("pip install '.[demo]'")
