"""`longwatch check`, as a real process against the loopback Discord."""

import signal
from types import SimpleNamespace

import discord
import pytest
import pytest_asyncio

from bot import cli
from tools.loopback import BotProcess, FakeDiscord, ForkServer

pytestmark = pytest.mark.asyncio(loop_scope="module")
PATIENCE = 120

UNPACED = "from bot.check import trials\ntrials.PER_SECOND = 1000\n"
REPEATED_BUTTON = """
from bot.views import buttons, panels

draw = panels.draw_gm_panel

def gm(done):
    message = draw(done)
    message.rows = [[buttons.More().to_control(), buttons.More().to_control()]]
    return message

panels.draw_gm_panel = gm
"""


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def forks():
    async with ForkServer(["bot.cli", "matplotlib.figure"]) as server:
        yield server


@pytest_asyncio.fixture(loop_scope="module")
async def host(forks, tmp_path):
    """A bot that is set up properly and is running, with a way to check it."""
    async with FakeDiscord(token="not-a-real-token", ack_seconds=PATIENCE) as fake:
        channel = fake.add_channel(fake.add_guild())

        async def start(place=channel, prelude="", **env):
            (tmp_path / "prelude.py").write_text(UNPACED + prelude)
            args = ["check", str(place.id)]
            process = BotProcess(fake, tmp_path, env=env, forks=forks, prelude="prelude", args=args)
            await process.start()
            return process

        async def check(*args, **options):
            process = await start(*args, **options)
            status, lines = await process.wait(PATIENCE), process.log.splitlines()
            assert "Traceback" not in process.log and fake.token not in process.log, process.log
            failed = [line.removeprefix("FAILED  ") for line in lines if line.startswith("FAILED")]
            return SimpleNamespace(status=status, lines=lines, failed=failed)

        async with BotProcess(fake, tmp_path, forks=forks) as bot:
            yield SimpleNamespace(fake=fake, channel=channel, bot=bot, start=start, check=check)
        assert not fake.requests("unknown")


async def test_a_sound_set_up_passes_with_a_line_for_each_message(host):
    result = await host.check()
    posted = host.channel.history
    assert (result.status, result.failed) == (0, [])
    assert sum(line.startswith("ok") for line in result.lines) == 4 + len(posted)
    assert {(message.edits, message.deleted) for message in posted} == {(1, True)}

    said = "\n".join(message.text for message in posted)
    for words in ("Waiting for", "Still waiting", "deadline passed", "Tests are due", "⏰", "GM ·"):
        assert words in said
    files = {file.filename.rpartition(".")[2] for m in posted for file in m.attachments}
    assert files >= {"png", "json"}
    controls = {discord.ComponentType(c["type"]).name for m in posted for c in m.controls}
    assert controls == {"button", "select", "user_select"}


async def test_it_pings_nobody_and_leaves_a_running_bot_and_its_data_alone(host, tmp_path):
    fake, gm = host.fake, host.fake.add_user(host.channel.guild)
    options = {"name": "Vigil", "ruleset": "dark-heresy"}
    await fake.slash(gm, host.channel, "campaign create", **options).reply(PATIENCE)
    stored = {file: file.read_bytes() for file in tmp_path.glob("longwatch.db*")}

    assert (await host.check()).status == 0

    assert {file: file.read_bytes() for file in tmp_path.glob("longwatch.db*")} == stored
    assert (fake.gateway.identifies, len(fake.requests("sync_commands"))) == (1, 1)
    assert not fake.requests("open_dm")
    for request in fake.requests(["send", "edit"]):
        assert request.body["allowed_mentions"] == {"parse": []}
    silent = discord.MessageFlags(suppress_notifications=True).value
    assert {request.body["flags"] for request in fake.requests("send")} == {silent}
    assert all(c["disabled"] for message in host.channel.history[1:] for c in message.controls)
    assert "Vigil" in (await fake.slash(gm, host.channel, "campaign settings").reply(PATIENCE)).text


async def test_it_keeps_to_the_requests_that_a_running_bot_leaves_over(host):
    host.fake.limit_requests(5)
    process = await host.start(prelude="import importlib\nimportlib.reload(trials)\n")
    await host.fake.until(lambda: len(host.fake.requests("delete")) >= 4, PATIENCE)
    await process.kill()
    assert not host.fake.invalid_requests()


async def test_mistakes_in_the_portal_and_the_commands_are_named_and_not_mended(host):
    host.fake.application["bot_require_code_grant"] = True
    changed, missing = host.fake.commands[0], host.fake.commands.pop()
    changed["description"] = "From an older release"
    result = await host.check()
    portal, commands = result.failed
    assert result.status == 1 and result.lines[-1] == "2 problems found."
    assert "turn off Requires OAuth2 Code Grant" in portal
    assert f"/{changed['name']}, /{missing['name']}." in commands
    assert len(host.fake.requests("sync_commands")) == 1


async def test_a_missing_permission_is_named_and_fails_just_the_messages_that_need_it(host):
    host.fake.deny(host.channel, "attach_files", "send_messages_in_threads")
    permissions, *messages = (await host.check()).failed
    assert permissions.endswith("allow me Send Messages in Threads and Attach Files.")
    refusal = "could not post it: 403 Forbidden (error code: 50013): Missing Permissions"
    assert messages == [f"/forecast, with a chart: {refusal}", f"/export, with a file: {refusal}"]


async def test_a_thread_needs_no_right_to_post_in_its_channel(host):
    thread = host.fake.add_thread(host.channel)
    host.fake.deny(thread, "send_messages")
    assert (await host.check(thread)).status == 0
    assert thread.history and not thread.messages


async def test_a_message_that_discord_finds_malformed_gets_discords_own_error(host):
    [failure] = (await host.check(prelude=REPEATED_BUTTON)).failed
    assert failure == (
        "the GM panel: could not post it: 400 Bad Request (error code: 50035): "
        "custom_id is repeated"
    )


async def test_a_failed_edit_is_still_deleted_and_a_failed_delete_gives_the_link(host):
    host.fake.inject(503, route="edit", times=1)
    host.fake.inject(503, route="delete", times=1)
    edit, delete = (await host.check()).failed
    [left] = host.channel.messages
    assert "could not edit it: 503" in edit and "could not delete it: 503" in delete
    assert delete.endswith(f"/channels/{host.channel.guild.id}/{host.channel.id}/{left.id}")


async def test_a_post_whose_answer_is_lost_says_that_it_may_have_arrived(host):
    host.fake.inject("cut", route="send", times=1)
    [failure] = (await host.check()).failed
    assert "If it arrived, delete it by hand" in failure and len(host.channel.messages) == 1


async def test_ctrl_c_leaves_no_message_behind(host):
    held = host.fake.inject("hang", route="edit")
    process = await host.start()
    await held.hit(PATIENCE)
    process.send_signal(signal.SIGINT)
    assert await process.wait(PATIENCE) == 1
    assert host.channel.history and not host.channel.messages


@pytest.mark.parametrize(
    ("place", "cause"),
    [("private", "(error code: 50001)"), ("deleted", "(error code: 10003)"), ("dm", "can't play")],
)
async def test_a_channel_that_cannot_be_used_ends_the_check_with_the_cause(host, place, cause):
    fake, guild = host.fake, host.channel.guild
    channel = fake.add_channel(guild, private=place == "private")
    if place == "deleted":
        fake.delete_channel(channel)
    result = await host.check(fake.add_user(guild).dm if place == "dm" else channel)
    [failure] = result.failed
    assert result.status == 1 and cause in failure and not fake.requests("send")


async def test_a_wrong_token_gets_two_lines(host):
    result = await host.check(DISCORD_TOKEN="mistaken")
    assert (result.status, len(result.lines)) == (1, 2) and "did not accept" in result.lines[0]


@pytest.mark.parametrize(
    "typed",
    [
        "123456789012345678",
        " <#123456789012345678>",
        "https://discord.com/channels/876543210987654321/123456789012345678",
        "https://ptb.discord.com/channels/876543210987654321/123456789012345678/555555555555555555",
    ],
)
async def test_a_channel_is_given_by_its_id_or_link(typed):
    assert cli._make_parser().parse_args(["check", typed]).channel == 123456789012345678


@pytest.mark.parametrize(
    "typed", ["#general", "42", "https://discord.com/channels/87654321098765432"]
)
async def test_anything_else_is_refused_with_the_way_to_get_a_link(typed, capsys):
    with pytest.raises(SystemExit):
        cli._make_parser().parse_args(["check", typed])
    assert "Copy Link" in capsys.readouterr().err
