"""A whole evening of each ruleset, on each database, with every statement run by SQLAlchemy."""

import json
import re
import sqlite3
from collections import Counter

import pytest
from sqlalchemy import Engine, event

from bot.store import tables
from rules import registry
from rules.stats import usual_values
from tests.transfer.play import carried, exported

NAMES = ("Mira", "John")
# What sqlite3 runs at the edges of a transaction, and the settings of a new connection.
HOUSEKEEPING = ("BEGIN", "COMMIT", "ROLLBACK", "PRAGMA")


def usual_stats(ruleset):
    stats = registry.ruleset(ruleset).sheet.stats
    fields = [field for field in stats if field.required] or stats[:1]
    values = usual_values(fields)
    return " ".join(
        str(values[field.key]) if field.choices else f"{field.label} {values[field.key]}"
        for field in fields
    )


async def play_an_evening(table, ruleset):
    """Stay up, get nudged, roll, survive a restart, sleep, undo, and move to another channel."""
    gm = table.gm
    rule_file = ("rules.toml", registry.ruleset(ruleset).rule_file.encode())
    options = {"rules": rule_file} if ruleset == registry.HOUSE else {}
    await table.start(ruleset, dict.fromkeys(NAMES, usual_stats(ruleset)), **options)
    await table.do(table.ann, "remind", time="2h", note="Bells")
    await table.advance("3d")
    await table.wait(6 * 60)
    await table.tap_if_offered(table.ann, table.channel, "Roll mine")
    await table.restart()
    await table.tap_if_offered(gm, table.channel, "Roll the rest")
    await table.slash(gm, "sleep", who="party")
    await table.advance("8h", mode="auto")
    await table.tap(gm, await table.do(gm, "undo"), "Redo")
    await table.do(table.ben, "log", who=", ".join(NAMES))
    await table.do(table.ben, "status")
    return await carried(table, await exported(table))


@pytest.mark.databases
@pytest.mark.parametrize("ruleset", registry.RULESETS)
async def test_each_ruleset_plays_on_each_database(table, database_url, ruleset):
    elsewhere = await play_an_evening(table, ruleset)

    assert database_url.startswith(table.env.bot.database.url.get_backend_name())
    here, there = [json.loads(await exported(table, at)) for at in (table.channel, elsewhere)]
    began = here["log"][0]["clock"]
    assert here["summary"]["clock"] == began + (3 * 24 + 8) * 60
    assert here["summary"]["waiting"] == []
    assert here["summary"] == there["summary"]
    assert here["log"] == there["log"][: len(here["log"])]
    assert {entry["name"] for entry in here["log"] if entry.get("events")} == set(NAMES)


def kind_of(sql):
    """Its verb and its first table, which stay the same when SQLite fills in the values."""
    return sql.split()[0], re.search(r"(?:FROM|INTO|UPDATE) (\w+)", sql)[1]


@pytest.fixture
def run_by_sqlite(monkeypatch):
    """All that SQLite itself runs, on any connection that anything opens."""
    statements, connect = [], sqlite3.connect

    def connect_and_trace(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.set_trace_callback(statements.append)
        return connection

    monkeypatch.setattr(sqlite3, "connect", connect_and_trace)
    return statements


@pytest.fixture
def heard_by_listener():
    """All that `before_cursor_execute` reports, with a statement repeated for each of its rows."""
    statements = []

    def listen(_connection, _cursor, sql, parameters, _context, many):
        statements.extend([sql] * (len(parameters) if many else 1))

    event.listen(Engine, "before_cursor_execute", listen)
    yield statements
    event.remove(Engine, "before_cursor_execute", listen)


@pytest.mark.databases("sqlite")
async def test_a_listener_hears_every_statement_of_an_evening(
    run_by_sqlite, heard_by_listener, table
):
    run_by_sqlite.clear()
    heard_by_listener.clear()

    await play_an_evening(table, "dark-heresy")

    ran, heard = (
        Counter(kind_of(sql) for sql in statements if not sql.startswith(HOUSEKEEPING))
        for statements in (run_by_sqlite, heard_by_listener)
    )
    assert ran == heard
    written = {name for verb, name in ran if verb == "INSERT"}
    assert written == tables.metadata.tables.keys() - {"notices"}
    assert {verb for verb, _ in ran} == {"SELECT", "INSERT", "UPDATE", "DELETE"}
    assert {sql for sql in run_by_sqlite if sql.startswith("BEGIN")} == {"BEGIN IMMEDIATE"}
