"""PostgreSQL across a network that breaks, or that falls silent."""

import asyncio
from contextlib import suppress

import pytest
from sqlalchemy import make_url

from bot import health
from bot.settings import Settings
from bot.store import engines
from bot.store.errors import StorageError
from tests.store.rows import family
from tests.table import text


class Network:
    """Forwards on loopback to the test's own server."""

    def __init__(self, url):
        self._url = make_url(url)
        self._ends, self._silent = [], []
        self.is_down = self.breaks_at_commit = False

    async def open(self):
        self.server = await asyncio.start_server(self._connect, "127.0.0.1", 0)
        url = self._url.set(port=self.server.sockets[0].getsockname()[1])
        self.url = url.render_as_string(hide_password=False)

    def fall_silent(self):
        """New connections still work."""
        self._silent = list(self._ends)

    def cut(self):
        for end in self._ends:
            end.close()

    async def _connect(self, from_bot, to_bot):
        if self.is_down:
            to_bot.close()
            return
        from_server, to_server = await asyncio.open_connection("127.0.0.1", self._url.port)
        self._ends += [to_bot, to_server]
        await asyncio.gather(self._carry(from_bot, to_server), self._carry(from_server, to_bot))

    async def _carry(self, source, end):
        with suppress(OSError):
            while data := await source.read(65536):
                # The server's word that a transaction is committed.
                if self.breaks_at_commit and b"C\0\0\0\x0bCOMMIT" in data:
                    self.breaks_at_commit = False
                    break
                if end not in self._silent:
                    end.write(data)
        end.close()


@pytest.fixture
async def network(postgres_url):
    network = Network(postgres_url)
    await network.open()
    yield network
    network.server.close()
    network.cut()


@pytest.fixture
def settings(network):
    return Settings(database_url=network.url, _env_file=None)


async def test_a_silent_connection_is_given_up_on(network, connect, monkeypatch):
    monkeypatch.setattr(engines, "STATEMENT_SECONDS", 1)
    database = await connect(network.url)
    await database.commit(family(1))
    network.fall_silent()
    with pytest.raises(StorageError, match="can't be reached"):
        await database.commit(family(2))
    await database.commit(family(2))
    assert database.failure is None


async def test_a_commit_whose_answer_is_lost_is_not_called_a_failure(table, network, caplog):
    await table.start(characters={"Mira": "T32 WP35 Int30"})
    network.breaks_at_commit = True
    reply = await table.slash(table.gm, "advance", time="30h")
    assert "I can't tell whether that was saved" in text(reply)
    caplog.clear()
    await table.wait(21)
    assert "Mira to roll" in text(table.public()[-1])


async def test_the_health_check_finds_a_database_that_is_down(table, network):
    unreachable = "the database can't be reached"
    assert unreachable not in "".join(await health.find_problems(table.env.bot))
    network.is_down = True
    network.cut()
    assert unreachable in "".join(await health.find_problems(table.env.bot))
