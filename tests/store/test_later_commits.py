"""`commit_later` costs no commit of its own, and keeps the order of what it is given."""

import asyncio
from functools import partial

import discord
import pytest
import simcord
from sqlalchemy import Engine, event

from bot.background_sleep import pause
from bot.store import tables
from bot.store.database import LATER_SECONDS, Database
from bot.store.errors import Conflict, StorageError
from bot.store.writes import Op, Write
from tests.store.rows import campaign, column, directly, person, receipt

pytestmark = pytest.mark.databases


def drop(key, user_id):
    return Write(Op.DROP_PERSON, person(key, user_id).row)


def people(database):
    return column(database, tables.people.c.user_id)


@pytest.fixture
def statements():
    """All that SQLite runs on the connections opened from now on."""
    run = []

    def trace(connection, _record):
        connection.run_async(lambda driver: driver.set_trace_callback(run.append))

    event.listen(Engine, "connect", trace)
    yield run
    event.remove(Engine, "connect", trace)


@pytest.mark.databases("sqlite")
async def test_later_writes_ride_along_with_the_next_commit(statements, database):
    await database.commit([campaign(1)])
    statements.clear()

    database.commit_later([person(1, 1)])
    database.commit_later([person(1, 2)])
    assert await people(database) == []
    await database.commit([campaign(2)])

    assert await people(database) == [1, 2]
    assert statements.count("COMMIT") == 1


async def test_they_are_stored_in_turn_and_ahead_of_the_commit(database):
    await database.commit([campaign(1), person(1, 1)])
    for unit in ([drop(1, 1)], [person(1, 1)], [person(1, 2)], [drop(1, 2)], [person(1, 3)]):
        database.commit_later(unit)

    await database.commit([drop(1, 3)])

    assert await people(database) == [1]


async def test_neither_fails_the_other_and_only_a_bug_is_logged(database, caplog):
    await database.commit([campaign(1), receipt(1, 1), person(1, 1)])
    for unit in ([person(1, 2)], [person(404, 3)], [person(1, 1)], [person(1, 4)]):
        database.commit_later(unit)

    stale, fresh = await asyncio.gather(
        database.commit([receipt(1, 1)]), database.commit([person(1, 5)]), return_exceptions=True
    )

    assert (type(stale), fresh) == (Conflict, None)
    assert await people(database) == [1, 2, 4, 5]
    (logged,) = caplog.records
    assert logged.levelname == "ERROR" and "people" in str(logged.exc_info[1])


async def test_they_outwait_an_outage_and_go_at_close(database, connect, database_url):
    await database.commit([campaign(1)])
    await directly(database_url, "ALTER TABLE people RENAME TO away")
    database.commit_later([person(1, 1)])
    with pytest.raises(StorageError):
        await database.flush()
    await directly(database_url, "ALTER TABLE away RENAME TO people")

    await database.close()

    assert await people(await connect()) == [1]


@pytest.mark.databases("sqlite")
async def test_they_go_by_themselves_in_virtual_time_and_then_cost_nothing(
    statements, database_url
):
    client = discord.Client(intents=discord.Intents(guilds=True))
    database = Database(database_url, sleep=partial(pause, client))
    await database.open()
    await database.commit([campaign(1)])

    @client.event
    async def on_guild_channel_create(channel):
        database.commit_later([person(1, len(channel.guild.channels))])

    async with simcord.run(client, settle_timeout=60) as env:
        guild = env.create_guild()
        await env.settle()
        for stored in ([], [1]):
            guild.create_text_channel("table")
            await env.advance_time(LATER_SECONDS - 1)
            assert await people(database) == stored
            await env.advance_time(1)
        assert await people(database) == [1, 2]
        statements.clear()
        await env.advance_time(3600)
        assert statements == []
    await database.close()
