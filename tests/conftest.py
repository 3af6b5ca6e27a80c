import logging
import random
from collections import deque

import pytest

from bot.app import create_bot
from bot.services import runs
from bot.settings import Settings
from tests.table import Table


class LoadedDice:
    """Rolls the faces in `queue`, then `always` if it is set, or else seeded random ones."""

    def __init__(self):
        self.queue, self.always, self._random = deque(), None, random.Random(1)

    def randint(self, low, high):
        face = self.queue.popleft() if self.queue else self.always
        return min(face, high) if face else self._random.randint(low, high)


@pytest.fixture
def dice(monkeypatch):
    loaded = LoadedDice()
    monkeypatch.setattr(runs, "_system_random", loaded)
    return loaded


@pytest.fixture
def database_url(tmp_path):
    return f"sqlite:///{tmp_path / 'longwatch.db'}"


@pytest.fixture
def settings(database_url):
    return Settings(database_url=database_url, _env_file=None)


@pytest.fixture
def simcord_bot(settings):
    return create_bot(settings)


@pytest.fixture
async def table(simcord_env, settings, dice, caplog):
    """A server with a GM and five players. An error in the bot's log fails the test."""
    simcord_env.settle_timeout = 60
    yield Table(simcord_env, settings)
    await simcord_env.bot.dispatcher.stop(grace=1)
    await simcord_env.bot.database.close()
    errors = [record for record in caplog.get_records("call") if record.levelno >= logging.ERROR]
    assert not errors, errors
