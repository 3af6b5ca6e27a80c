"""Any statement gives through the store's drivers what it gives through SQLAlchemy alone."""

import asyncio
import sqlite3
from contextlib import closing
from datetime import date
from itertools import pairwise

import pytest
import sqlalchemy as sa
from sqlalchemy import bindparam, delete, func, insert, select, update

from bot.store.drivers import Batch
from bot.store.drivers.postgres import PostgresDriver
from bot.store.drivers.sqlite import SqliteDriver, _WriterConnection
from bot.store.engines import parse_url, sqlite_file
from tests.store.rows import directly

pytestmark = pytest.mark.databases

things = sa.Table(
    "things",
    sa.MetaData(),
    sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("key", sa.Text),
    sa.Column("count", sa.Integer, default=7, onupdate=8),
    sa.Column("flag", sa.Boolean, server_default=sa.true()),
    sa.Column("data", sa.LargeBinary),
    sa.Column("more", sa.JSON),
    sa.Column("day", sa.Date),
)
c, other = things.c, things.alias()
ROWS = [
    {"id": n, "key": f"?{n % 3}%", "data": b"\0", "more": {"n": n}, "day": date(2020, 1, n)}
    for n in range(1, 12)
]
LATEST = select(c.id).order_by(c.id.desc()).limit(bindparam("n"))
QUERIES = [
    (select(things), {}),
    (select(c.key, func.max(c.id).label("top")).group_by(c.key), {}),
    (select(c.id, other.c.id).join(other, other.c.id == c.id + bindparam("n")), {"n": 2}),
    (select(c.id).where(c.id.in_(bindparam("ids", expanding=True))), {"ids": (2, 3, 99)}),
    (select(c.id).where(c.id.in_(bindparam("ids", expanding=True))), {"ids": []}),
    (select(c.id).where(c.day.in_([date(2020, 1, 2)]) | (c.day > date(2020, 1, 9))), {}),
    (select(c.id).where(sa.tuple_(c.id, c.key).in_([(1, "?1%"), (2, "")])), {}),
    (select(c.id).where((c.id > bindparam("n")) & (c.id < bindparam("n") * 2)), {"n": 3}),
    (select(sa.exists().where(c.id == 1).label("found"), (c.id > 4).label("big")), {}),
    (sa.union(select(c.id).where(c.id < 3), select(c.id).where(c.id > 9)), {}),
    (LATEST, {"n": 4}),
]
WRITES = [
    (insert(things), [{"id": 20}, {"id": 21}, {"id": 22}]),
    (insert(things).values(key="set", id=bindparam("n") + 50), [{"n": 1}, {"n": 2}]),
    (insert(things).from_select(["id"], select(c.id + bindparam("n"))), [{"n": 100}]),
    (update(things).where(c.id == bindparam("n")), [{"n": 1, "more": [1], "flag": False}]),
    (update(things).where(c.id > bindparam("n")).values(key=None), [{"n": 9}, {"n": 7}]),
    (delete(things).where(c.id.in_(bindparam("ids", expanding=True))), [{"ids": [1, 2]}]),
    (delete(things).where(c.id.not_in([1, 2]), c.key == bindparam("k")), [{"k": "?1%"}]),
    (delete(things).where(c.id.in_(select(LATEST.cte().c.id))), [{"n": 2}, {"n": 3}]),
]


@pytest.fixture
async def driver(database_url):
    await directly(database_url, things.create)
    url = parse_url(database_url)
    driver = (SqliteDriver if sqlite_file(url) else PostgresDriver)(url)
    await driver.write([Batch(insert(things), ROWS)])
    yield driver
    await driver.close()


def named(rows):
    return sorted((repr(row._asdict()), repr(tuple(row))) for row in rows)


@pytest.mark.parametrize(("query", "parameters"), QUERIES)
async def test_reads(driver, database_url, query, parameters):
    expected = await directly(database_url, lambda on: on.execute(query, parameters).all())
    for _ in range(2):
        assert named(await driver.read(query, parameters)) == named(expected)


@pytest.mark.parametrize(("statement", "rows"), WRITES)
async def test_writes(driver, database_url, statement, rows):
    def rehearse(connection):
        connection.execute(delete(things))
        connection.execute(insert(things), ROWS)
        connection.execute(statement, rows)
        return connection.execute(select(things)).all()

    before = named(await driver.read(select(things), {}))
    await driver.write([Batch(statement, rows)])

    stored = named(await driver.read(select(things), {}))
    assert before != stored == named(await directly(database_url, rehearse))


async def test_long_reads_are_whole_and_cancelled_ones_cost_no_connection(driver):
    ids = [*range(100, 5000, 100), 5000]
    await driver.write(
        Batch(insert(things), [{"id": n} for n in range(*span)]) for span in pairwise(ids)
    )
    query = select(c.id).where(c.id >= 100).order_by(c.id)
    await asyncio.gather(*(driver.read(query, {}) for _ in range(8)))
    for _ in range(8):
        reading = asyncio.create_task(driver.read(query, {}))
        await asyncio.sleep(0)
        reading.cancel()

    assert [row.id for row in await driver.read(query, {})] == list(range(100, 5000))


def test_a_transaction_outlasts_the_freeing_of_the_last_ones_cursor():
    """The event loop frees it, at any moment. Here that is just before the statement runs."""
    insert = "INSERT INTO dice VALUES (?)"
    with closing(sqlite3.connect(":memory:", factory=_WriterConnection)) as writer:
        writer.execute("CREATE TABLE dice (face)")
        handed_back = [writer.executescript([(insert, [[1]])])]

        class Two:
            def __conform__(self, _protocol):
                handed_back.clear()
                return 2

        writer.executescript([(insert, [[Two()], [3]])])
        assert writer.execute("SELECT face FROM dice").fetchall() == [(1,), (2,), (3,)]
