"""PostgreSQL as hosts offer it: a URL full of options, and a pooler in front."""

import asyncio
import os
from contextlib import ExitStack

import pytest

import migrations
from bot.store import engines, revisions, tables
from bot.store.backup import back_up
from bot.store.engines import parse_url
from bot.store.errors import Conflict, StorageError
from bot.store.postgres_url import unmet_safeguards
from tests.certificates import self_signed
from tests.store.rows import campaign, column, contents, directly, family, receipt
from tools.postgres import PASSWORD, pgbouncer_available, throwaway_pgbouncer

pytestmark = pytest.mark.databases("postgresql")


@pytest.fixture
def pgbouncer(database_url):
    if not pgbouncer_available() and os.environ.get("CI") != "true":
        pytest.skip("PgBouncer is not installed")
    with ExitStack() as stack:
        yield lambda **settings: stack.enter_context(throwaway_pgbouncer(database_url, **settings))


@pytest.fixture
def certificate():
    with self_signed() as files:
        yield files


@pytest.fixture(params=["session", "transaction"])
def pooled_url(request, pgbouncer):
    """With transaction pooling, clients take turns on few sessions."""
    size = 2 if request.param == "transaction" else 20
    return pgbouncer(pool_mode=request.param, default_pool_size=size, server_round_robin=1)


@pytest.mark.parametrize(
    "options",
    [
        "sslmode=prefer&channel_binding=prefer&connect_timeout=15",
        "keepalives=1&keepalives_idle=30&gssencmode=disable&target_session_attrs=read-write",
        "pgbouncer=true&connection_limit=1&supa=base-pooler.x&ssl=false&password=hush&schema=public",
        "application_name=my%20bot&options=-c%20statement_timeout%3D9000",
    ],
)
async def test_a_hosts_options_suit_the_bot_and_its_backups(
    connect, database_url, tmp_path, options
):
    database = await connect(f"{database_url}?{options}")
    await database.commit([campaign(1)])
    assert await column(database, tables.campaigns.c.id) == [1]
    assert (await back_up(database.url, tmp_path)).read_bytes().startswith(b"PGDMP")


async def test_tls_is_required_and_checked_as_the_url_says(
    connect, pgbouncer, certificate, monkeypatch
):
    cert, key = certificate
    url = pgbouncer(
        client_tls_sslmode="require", client_tls_cert_file=cert, client_tls_key_file=key
    )
    checked = f"{url}?sslmode=verify-full&sslrootcert="

    await connect(f"{url}?sslmode=require&channel_binding=require")
    await connect(f"{checked}{cert}")
    with pytest.raises(StorageError) as refused:
        await connect(f"{checked}system")
    assert "certificate verify failed" in refused.value.driver_message
    monkeypatch.setenv("SSL_CERT_FILE", str(cert))
    await connect(f"{checked}system")


@pytest.mark.parametrize(
    ("options", "unmet"),
    [
        ("sslmode=require&channel_binding=require", ["channel_binding"]),
        ("sslmode=verify-full&channel_binding=require", []),
        ("channel_binding=prefer&connect_timeout=5", []),
    ],
)
def test_a_safeguard_that_is_dropped_is_named(options, unmet):
    assert unmet_safeguards(parse_url(f"postgresql://host/name?{options}")) == unmet


@pytest.mark.parametrize(
    ("ending", "said"),
    [
        ("_missing", '_missing" does not exist'),
        ("?sslmode=require", "rejected SSL upgrade"),
        ("?ssl=true", "rejected SSL upgrade"),
        ("?sslmode=surely", "must be one of"),
        ("?sslmode=verify-full&sslrootcert=lost.crt", "No such file"),
        ("?colour=red", 'unrecognized configuration parameter "colour"'),
        ("?work_mem=hush", 'invalid value for parameter "work_mem": "[password]"'),
        ("?connect_timeout=soon", "whole seconds"),
    ],
)
async def test_a_failed_start_gives_the_drivers_message_and_no_password(
    longwatch, database_url, ending, said
):
    status, printed = await longwatch(database_url.replace("@", ":hush@") + ending, "backup")
    assert status == 1 and said in printed and "hush" not in printed


async def test_a_pooler_says_why_it_refuses(connect, pooled_url):
    with pytest.raises(StorageError) as refused:
        await connect(pooled_url.replace(PASSWORD, "mistaken"))
    assert "authentication failed" in refused.value.driver_message


async def test_busy_processes_share_a_pooler(connect, pooled_url):
    processes = await asyncio.gather(*(connect(pooled_url) for _ in range(3)))

    async def play(key):
        database = processes[key % 3]
        await database.commit(family(key))
        for _ in range(5):
            assert key in await column(database, tables.campaigns.c.id)
            assert -key not in await column(database, tables.people.c.user_id)
        with pytest.raises(Conflict):
            await database.commit([receipt(key, key)])

    await asyncio.gather(*map(play, range(1, 31)))

    assert {len(rows) for rows in (await contents(processes[0])).values()} == {30}


async def test_a_lock_is_named_through_a_pooler(connect, pooled_url, database_url, monkeypatch):
    monkeypatch.setattr(engines, "BUSY_SECONDS", 0.2)
    database = await connect(pooled_url)
    async with engines.own_connection(parse_url(database_url)) as other:
        await other.exec_driver_sql("LOCK TABLE campaigns IN EXCLUSIVE MODE")
        with pytest.raises(StorageError, match="another program has locked"):
            await database.commit([campaign(1)])


async def test_a_backup_through_a_pooler_leaves_the_bot_working_and_restores(
    connect, pooled_url, longwatch
):
    database = await connect(pooled_url)
    await database.commit([*family(1), *family(2)])
    held = await contents(database)

    status, file = await longwatch(pooled_url, "backup")

    assert (status, await contents(database)) == (0, held)
    await directly(pooled_url, "DROP SCHEMA public CASCADE")
    await directly(pooled_url, "CREATE SCHEMA public")
    assert (await longwatch(f"sqlite:///{file}", "copy", pooled_url))[0] == 0
    assert await contents(database) == held


async def test_an_upgrade_through_a_pooler_backs_up_the_old_schema(
    connect, pooled_url, release, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    old = await connect(pooled_url)
    await old.commit(family(1))
    held, latest = await contents(old), migrations.REVISIONS[-1]
    release()

    assert await contents(await connect(pooled_url)) == held

    (backup,) = (tmp_path / "backups").iterdir()
    assert await directly(f"sqlite:///{backup}", revisions.current) == latest
    assert await contents(await connect(f"sqlite:///{backup}")) == held
