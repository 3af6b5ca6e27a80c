"""`longwatch run` and `longwatch health`, as real processes against the loopback Discord."""

import asyncio
import re
import signal
import socket
import sqlite3
import ssl
from contextlib import closing
from urllib.parse import parse_qs, urlsplit

import discord
import pytest
import pytest_asyncio

from tests.certificates import self_signed
from tools.loopback import BotProcess, FakeDiscord, ForkServer

pytestmark = pytest.mark.asyncio(loop_scope="module")
PATIENCE = 60

FAULTY_STATUS = """
import os
from bot.services.characters import status

def fail(*_):
    raise RuntimeError("a bug that quotes " + os.environ["DISCORD_TOKEN"])

status.status.act = fail
"""


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def forks():
    async with ForkServer(["bot.cli"]) as server:
        yield server


@pytest_asyncio.fixture(loop_scope="module")
async def fake():
    async with FakeDiscord(token="not-a-real-token", ack_seconds=PATIENCE) as discord_:
        yield discord_


@pytest.fixture
def process(fake, forks, tmp_path):
    def make(*args, prelude=None, **env):
        return BotProcess(
            fake, tmp_path, env=env, forks=forks, prelude=prelude, args=args or ["run"]
        )

    return make


@pytest.fixture
def listener():
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield server


async def outcome(bot):
    await bot.start()
    return await bot.wait(PATIENCE), bot.log.splitlines()


async def create_campaign(fake):
    guild = fake.add_guild()
    channel, gm = fake.add_channel(guild), fake.add_user(guild)
    options = {"name": "Vigil", "ruleset": "dark-heresy"}
    await fake.slash(gm, channel, "campaign create", **options).reply(PATIENCE)
    return gm, channel


async def test_it_logs_an_invite_link_with_five_permissions(process):
    async with process() as bot:
        query = parse_qs(urlsplit(re.search(r"https://discord.com/oauth2\S+", bot.log)[0]).query)
    asked = {name for name, on in discord.Permissions(int(query["permissions"][0])) if on}
    assert asked == {
        "read_messages",  # discord.py's name for View Channel
        "send_messages",
        "send_messages_in_threads",
        "embed_links",
        "attach_files",
    }
    assert query["scope"] == ["bot applications.commands"]


@pytest.mark.parametrize(
    ("token", "cause"), [("", "not set"), ("mistaken", "did not accept"), ("two words", "spaces")]
)
async def test_a_missing_or_wrong_token_gets_two_lines(process, token, cause):
    code, (what, advice) = await outcome(process(DISCORD_TOKEN=token))
    assert code == 1
    assert cause in what and "DISCORD_TOKEN=" in advice
    assert not token or token not in what + advice


async def test_an_unreachable_discord_gets_two_lines(process, fake):
    fake.inject(503, route="login")
    code, (what, _) = await outcome(process())
    assert code == 1 and "can't be reached" in what


async def test_sigterm_lets_a_reply_finish_and_exits_with_0(process, fake, tmp_path):
    async with process() as bot:
        gm, channel = await create_campaign(fake)
        fault = fake.inject("hang", route="callback")
        advance = fake.slash(gm, channel, "advance", time="1h")
        await fault.hit(PATIENCE)
        bot.send_signal(signal.SIGTERM)
        fault.clear()
        assert await bot.wait(PATIENCE) == 0
    assert await advance.acknowledged()
    assert bot.log.endswith("Stopped\n") and "Traceback" not in bot.log
    assert not (tmp_path / "longwatch.db-wal").exists()


async def test_a_command_that_comes_while_it_stops_is_not_taken(process, fake, tmp_path):
    async with process() as bot:
        gm, channel = await create_campaign(fake)
        fault = fake.inject("hang", route="callback")
        early = fake.slash(gm, channel, "status")
        await fault.hit(PATIENCE)
        bot.send_signal(signal.SIGTERM)
        await fake.until(lambda: not fake.gateway.is_connected)
        late = fake.slash(gm, channel, "advance", time="1h")
        fault.clear()
        assert await bot.wait(PATIENCE) == 0
    with closing(sqlite3.connect(tmp_path / "longwatch.db")) as stored:
        assert (late.id,) not in stored.execute("SELECT interaction_id FROM receipts").fetchall()
    assert await early.acknowledged() and "Traceback" not in bot.log


async def test_an_error_has_one_id_on_discord_and_in_a_log_without_tokens(process, fake, tmp_path):
    (tmp_path / "faulty.py").write_text(FAULTY_STATUS)
    async with process(prelude="faulty", LOG_LEVEL="debug") as bot:
        gm, channel = await create_campaign(fake)
        asking = fake.slash(gm, channel, "status")
        reply = await asking.reply(PATIENCE)
        await bot.terminate()
    incident = re.search(r"error (\w{6})\.", reply.text)[1]
    assert reply.private and fake.token not in reply.text
    assert f"Error {incident}\nTraceback" in bot.log
    assert "a bug that quotes [token]" in bot.log
    assert fake.token not in bot.log


async def test_the_health_check_follows_the_bot(process, fake, listener):
    port = str(listener.getsockname()[1])
    listener.close()

    async def health():
        return await outcome(process("health", HEALTH_PORT=port))

    bot, connecting = process(HEALTH_PORT=port), fake.inject("hang", route="gateway")
    await bot.start()
    await connecting.hit(PATIENCE)
    assert await health() == (1, ["not connected to Discord"])
    connecting.clear()
    await bot.ready()
    assert await health() == (0, ["ok"])
    await bot.kill()
    assert await health() == (1, [f"no answer on port {port}"])


async def test_a_health_port_in_use_gets_two_lines(process, listener):
    code, (what, _) = await outcome(process(HEALTH_PORT=str(listener.getsockname()[1])))
    assert code == 1 and "HEALTH_PORT" in what


async def test_it_says_what_is_wrong_with_the_portal_and_only_then(process, fake):
    async with process(PRIVACY_POLICY_URL="https://example.org/privacy") as sound:
        assert "WARNING" not in sound.log
    fake.application["bot_require_code_grant"] = True
    async with process() as bot:
        grant, policy = re.findall("WARNING longwatch: (.*)", bot.log)
    assert grant.startswith("In the Developer Portal, under Bot: turn off Requires OAuth2")
    assert policy.startswith("PRIVACY_POLICY_URL is not set")


async def test_commands_are_synced_only_when_discords_differ(process, fake):
    async def syncs_after_a_start():
        async with process():
            return len(fake.requests("sync_commands"))

    assert [await syncs_after_a_start(), await syncs_after_a_start()] == [1, 1]
    fake.commands[0]["description"] = "From an older release"
    assert [await syncs_after_a_start(), await syncs_after_a_start()] == [2, 2]


async def test_with_no_shard_count_it_takes_as_many_as_discord_recommends(process, fake):
    fake.shard_count = 3
    async with process():
        assert fake.gateway.identifies == 3


async def test_a_quoted_token_logs_in(process, fake):
    async with process(DISCORD_TOKEN=f'"{fake.token}"') as bot:
        assert "Logged in" in bot.log


async def test_missing_root_certificates_get_two_lines(process, tmp_path):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    with self_signed() as files:
        context.load_cert_chain(*files)
    async with await asyncio.start_server(print, "127.0.0.1", 0, ssl=context) as server:
        address = f"https://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        (tmp_path / "tls.py").write_text(f"import discord\ndiscord.http.Route.BASE = {address!r}")
        code, (what, advice) = await outcome(process(prelude="tls"))
    assert code == 1 and "certificate verify failed" in what
    assert "Install Certificates.command" in advice
