import logging
import os
import random
import subprocess
import uuid
from collections import deque

import pytest

from bot.app import create_bot
from bot.delivery.pacing import UNLIMITED
from bot.services.core.dice import BotDice
from bot.settings import Settings
from tests.table import Table
from tools.postgres import postgres_available, throwaway_postgres

DATABASES = ("sqlite", "postgresql")


def pytest_addoption(parser):
    parser.addoption(
        "--database", choices=DATABASES, default="sqlite", help="what the bot stores its games in"
    )


def pytest_configure(config):
    config.addinivalue_line("markers", "databases(*names): run once on each of these, or on both")


def pytest_generate_tests(metafunc):
    marker = metafunc.definition.get_closest_marker("databases")
    if marker and "database_url" in metafunc.fixturenames:
        metafunc.parametrize("database_url", marker.args or DATABASES, indirect=True)


class LoadedDice:
    """Rolls the faces in `queue`, then `always` if it is set, or else seeded random ones."""

    def __init__(self):
        self.queue, self.always, self._random = deque(), None, random.Random(1)

    def face(self, sides):
        face = self.queue.popleft() if self.queue else self.always
        return min(face, sides) if face else self._random.randint(1, sides)


@pytest.fixture
def dice(monkeypatch):
    loaded = LoadedDice()
    monkeypatch.setattr(BotDice, "face", loaded.face)
    return loaded


@pytest.fixture(scope="session")
def postgres_server():
    """One cluster for each test process. In CI, a missing PostgreSQL is a failure."""
    if not postgres_available() and os.environ.get("CI") != "true":
        pytest.skip("PostgreSQL is not installed")
    with throwaway_postgres() as url:
        yield url


@pytest.fixture
def postgres_url(postgres_server):
    name = f"test_{uuid.uuid4().hex}"
    psql = ["psql", "--no-psqlrc", "--quiet", postgres_server, "--command"]
    subprocess.run([*psql, f"CREATE DATABASE {name}"], check=True)
    yield f"{postgres_server.rpartition('/')[0]}/{name}"
    subprocess.run([*psql, f"DROP DATABASE {name} WITH (FORCE)"], check=True)


@pytest.fixture
def database_url(request, tmp_path):
    """An empty database, of the kind that the `databases` marker or `--database` names."""
    if getattr(request, "param", request.config.getoption("database")) == "postgresql":
        return request.getfixturevalue("postgres_url")
    return f"sqlite:///{tmp_path / 'longwatch.db'}"


@pytest.fixture
def settings(database_url):
    return Settings(database_url=database_url, _env_file=None)


@pytest.fixture
def simcord_bot(settings, monkeypatch):
    # Its time stands still while a test plays, so a second would never end.
    monkeypatch.setattr("bot.app.PER_SECOND", UNLIMITED)
    monkeypatch.setattr("bot.cogs.double_taps.SECONDS_APART", 0)
    return create_bot(settings)


@pytest.fixture
async def table(simcord_env, settings, dice, caplog):
    """A server with a GM and five players. An error in the bot's log fails the test."""
    simcord_env.settle_timeout = 60
    yield Table(simcord_env, settings)
    await simcord_env.bot.dispatcher.stop(grace=1)
    await simcord_env.bot.database.close()
    errors = [record for record in caplog.get_records("call") if record.levelno >= logging.ERROR]
    assert not errors, "\n".join(map(logging.Formatter().format, errors))
