import pytest

from bot.settings import Settings
from tests.play.promises.games.dice import GameDice
from tests.play.promises.games.running import Club


@pytest.fixture
def settings(database_url):
    # A whole game may be played without a second passing.
    return Settings(database_url=database_url, commands_per_minute=100_000, _env_file=None)


@pytest.fixture
def club(table, monkeypatch):
    return Club(table, GameDice(monkeypatch))
