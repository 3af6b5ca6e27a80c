"""Reads are whole, survive being cancelled, and cost no more as a log grows."""

import asyncio

import pytest
from sqlalchemy import Engine, event, select

from bot.store import queries, tables
from bot.store.engines import READERS
from bot.store.errors import Conflict
from bot.store.queries import Queries
from tests.store.rows import campaign, column, log_row, person

pytestmark = pytest.mark.databases


async def test_cancelled_reads_cost_no_connection(database):
    await database.commit([campaign(1), *(person(1, user) for user in range(3000))])
    query = select(tables.people.c.user_id)
    await asyncio.gather(*(database.read(query) for _ in range(2 * READERS)))

    for turns in range(4 * READERS):
        reading = asyncio.create_task(database.read(query))
        for _ in range(turns):
            await asyncio.sleep(0)
        reading.cancel()
        await asyncio.wait([reading])

    assert await column(database, tables.people.c.user_id) == list(range(3000))


@pytest.mark.parametrize("count", [1, 2, queries.MOST_CHARACTERS_LOOKED_UP + 1])
async def test_a_page_of_the_log_has_the_newest_rows_of_its_characters(database, count):
    rows = [log_row(1, n, character_id=n % 30, audience=n % 7 // 5) for n in range(300)]
    await database.commit([campaign(1), *rows])
    wanted = [n for n in range(250) if n % 30 < count and n % 7 < 5]

    page = await Queries(database).log_page(
        1, 0, before=250, audience=0, limit=5, character_ids=range(count)
    )

    assert [row.position for row in page] == wanted[:-6:-1]


@pytest.fixture
def sqlite_work():
    """Grows by one for every hundred instructions that SQLite runs."""
    ticks = []

    def count(connection, _record):
        connection.run_async(
            lambda driver: driver.set_progress_handler(lambda: ticks.append(1), 100)
        )

    event.listen(Engine, "connect", count)
    yield ticks
    event.remove(Engine, "connect", count)


@pytest.mark.databases("sqlite")
@pytest.mark.parametrize("ids", [None, [1], [1, 2], [8], [8, 9], [1, 9]])
async def test_a_page_is_found_without_reading_the_whole_log(sqlite_work, database, ids):
    seldom_seen = [log_row(1, 0, character_id=8), log_row(1, 1, character_id=9)]
    busy = [log_row(1, n, character_id=n % 3) for n in range(2, 5000)]
    await database.commit([campaign(1), *seldom_seen, *busy])
    await column(database, tables.campaigns.c.id)
    sqlite_work.clear()

    page = await Queries(database).log_page(
        1, 0, before=5000, audience=0, limit=10, character_ids=ids
    )

    # Reading every row would take over 300.
    assert page and len(sqlite_work) < 10


async def test_the_database_is_busy_only_while_a_statement_is_under_way(database):
    during = []

    def note(*_):
        during.append(database.is_busy())

    event.listen(Engine, "before_cursor_execute", note)
    try:
        await database.commit([campaign(1)])
        await column(database, tables.campaigns.c.id)
        with pytest.raises(Conflict):
            await database.commit([person(2, 1)])
    finally:
        event.remove(Engine, "before_cursor_execute", note)

    assert len(during) >= 3 and all(during)
    assert not database.is_busy()
