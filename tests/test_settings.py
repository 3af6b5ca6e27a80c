"""Settings and output work as Docker, Windows and their editors leave them."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from bot.cli import main
from bot.settings import Settings


@pytest.fixture(autouse=True)
def env_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in Settings.model_fields:
        monkeypatch.delenv(name.upper(), raising=False)
    return tmp_path / ".env"


@pytest.mark.parametrize("form", ["{}", '"{}"', "'{}'", ' "{}" \r'])
def test_quotes_that_docker_keeps_are_dropped(monkeypatch, form):
    given = {
        "discord_token": "abc",
        "database_url": "sqlite:///it's.db",
        "privacy_policy_url": "https://example.org/privacy",
        "shard_count": "4",
        "shard_ids": "0,1",
        "log_level": "debug",
        "health_port": "",
    }
    plain = Settings(**given)
    for name, value in given.items():
        monkeypatch.setenv(name.upper(), form.format(value))

    assert Settings() == plain
    assert (plain.shard_ids, plain.health_port) == ([0, 1], None)
    assert plain.database_url.get_secret_value() == given["database_url"]


def test_a_file_from_notepad_is_read(env_file):
    env_file.write_bytes("DISCORD_TOKEN=abc\r\nSHARD_COUNT=2\r\n".encode("utf-8-sig"))
    assert (Settings().discord_token.get_secret_value(), Settings().shard_count) == ("abc", 2)


@pytest.mark.parametrize(
    ("saved", "said"),
    [
        ("DISCORD_TOKEN=hush".encode("utf-16"), ".env is not UTF-8"),
        ("# café\nDISCORD_TOKEN=hush".encode("cp1252"), ".env is not UTF-8"),
        (b"PRIVACY_POLICY_URL=example.org/privacy", "PRIVACY_POLICY_URL is wrong"),
    ],
)
def test_a_file_that_cannot_be_used_gets_two_lines(env_file, capsys, saved, said):
    env_file.write_bytes(saved)
    assert main(["health"]) == 1
    what, advice = capsys.readouterr().err.splitlines()
    assert said in what and "hush" not in what + advice


def test_the_example_file_has_every_setting():
    example = Path(__file__).parents[1].joinpath(".env.example").read_text()
    assert set(re.findall(r"^#?(\w+)=", example.lower(), re.M)) == set(Settings.model_fields)


def test_a_console_that_is_not_utf_8_gets_no_traceback(tmp_path):
    (tmp_path / "longwatch.db").touch()
    script = "from bot.cli import main; main(['backup', '\\U0001f319.db'])"
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert subprocess.check_output([sys.executable, "-c", script], env=environment) == b"?.db\n"
