"""Replies that are late, large, refused, or whose answer from Discord is lost."""

import asyncio
from datetime import timedelta
from types import SimpleNamespace
from unittest.mock import AsyncMock

import discord
import pytest

from bot.delivery import discord_io, reply
from bot.views import buttons
from bot.views.message import File, Message
from tests.table import text

ORIGINAL, FOLLOW_UP = 1, 2
DEFERRED = discord.InteractionResponseType.deferred_channel_message.value
CALLBACK = ("POST", "/interactions/*/*/callback")


@pytest.fixture
def interaction():
    lost = ConnectionResetError
    return SimpleNamespace(
        id=7,
        message=None,
        created_at=discord.utils.utcnow(),
        response=SimpleNamespace(
            send_message=AsyncMock(side_effect=lost), defer=AsyncMock(side_effect=lost)
        ),
        original_response=AsyncMock(return_value=SimpleNamespace(id=ORIGINAL)),
        edit_original_response=AsyncMock(return_value=SimpleNamespace(id=ORIGINAL)),
        followup=SimpleNamespace(send=AsyncMock(return_value=SimpleNamespace(id=FOLLOW_UP))),
    )


@pytest.fixture
def delay(monkeypatch):
    """Makes each interaction look this many seconds old to the bot."""
    now = discord_io.now
    return lambda seconds: monkeypatch.setattr(discord_io, "now", lambda: now() + seconds)


def deferrals(table):
    callbacks = (r for r in table.env.http_requests if r.path.endswith("/callback"))
    return sum(request.json["type"] == DEFERRED for request in callbacks)


async def test_it_counts_as_shown_and_what_follows_is_a_follow_up(interaction):
    answer = reply.Reply(interaction, reply.ClockSkew())
    assert await answer.send(Message("first")) == ORIGINAL
    assert await answer.send(Message("second")) == FOLLOW_UP


async def test_it_counts_as_lost_if_discord_cannot_confirm_it(interaction):
    interaction.original_response.side_effect = ConnectionResetError
    assert await reply.Reply(interaction, reply.ClockSkew()).send(Message("first")) is None


async def test_one_that_hangs_is_given_up_on(interaction, monkeypatch):
    monkeypatch.setattr(reply, "ANSWER_SECONDS", 0)
    interaction.response.send_message = lambda **_: asyncio.Event().wait()
    assert await reply.Reply(interaction, reply.ClockSkew()).send(Message("first")) == ORIGINAL


async def test_a_deferral_is_not_taken_for_the_reply(interaction, monkeypatch):
    monkeypatch.setattr(reply, "DEFER_AFTER", 0)
    answer = reply.Reply(interaction, reply.ClockSkew())
    await asyncio.sleep(0.001)
    assert await answer.send(Message("the card")) == FOLLOW_UP


async def test_a_late_change_is_dropped_if_its_deferral_cannot_be_confirmed(interaction):
    interaction.created_at -= timedelta(seconds=2.5)
    interaction.original_response.side_effect = ConnectionResetError
    with pytest.raises(reply.Expired):
        await reply.Reply(interaction, reply.ClockSkew()).require_acknowledged_if_late()


@pytest.mark.parametrize("private", [True, False])
async def test_a_large_file_defers_first_as_privately_as_its_message(interaction, private):
    message = Message(files=[File("export.json", bytes(2_000_000))], private=private)
    assert await reply.Reply(interaction, reply.ClockSkew()).send(message) == ORIGINAL
    interaction.response.defer.assert_awaited_once_with(ephemeral=private, thinking=True)
    [file] = interaction.edit_original_response.await_args.kwargs["attachments"]
    assert file.filename == "export.json"
    interaction.followup.send.assert_not_awaited()


async def test_a_large_file_with_pings_is_a_new_message(interaction):
    message = Message("<@5>", files=[File("export.json", bytes(2_000_000))], pings=[5])
    assert await reply.Reply(interaction, reply.ClockSkew()).send(message) == FOLLOW_UP
    interaction.response.defer.assert_awaited_once_with(ephemeral=True, thinking=True)


async def test_an_expired_advance_is_dropped_so_that_retyping_it_counts_once(pair, delay):
    delay(40)
    pair.env.inject_error(*CALLBACK, status=404, code=10062)
    await pair.gm.slash(pair.channel, "advance", time="1h")
    delay(0)
    await pair.advance("1h")
    assert (await pair.game()).world.clock == 9 * 60


async def test_a_late_one_that_is_still_in_time_is_acknowledged_first_and_counts(pair, delay):
    delay(2.5)
    await pair.slash(pair.gm, "advance", time="1h")
    assert deferrals(pair) == 1
    assert (await pair.game()).world.clock == 9 * 60


async def test_a_late_command_still_opens_its_form(pair, delay):
    delay(2.5)
    assert (await pair.slash(pair.cat, "character add", name="Vex")).modal


@pytest.mark.parametrize("ahead", [2.5, 10, 3600])
async def test_a_host_whose_clock_is_fast_defers_only_once(pair, delay, ahead):
    delay(ahead)
    for _ in range(3):
        await pair.slash(pair.gm, "advance", time="1h")
    assert deferrals(pair) == 1


async def test_a_host_whose_clock_is_slow_still_knows_a_late_one(pair, delay):
    delay(-60)
    await pair.do(pair.ann, "status")
    delay(-57.5)
    await pair.slash(pair.gm, "advance", time="1h")
    assert deferrals(pair) == 1


async def test_a_malformed_reply_is_logged_as_a_bug_and_owned_up_to(pair, caplog):
    pair.env.inject_error(*CALLBACK, status=400, code=50035)
    assert text(await pair.slash(pair.ann, "status")) == reply.MALFORMED
    assert "which is a bug" in caplog.text
    caplog.clear()


async def test_a_row_that_discord_py_will_not_send_is_owned_up_to(interaction, caplog):
    interaction.response.send_message = AsyncMock(return_value=None)
    row = [buttons.Redo(step).to_control() for step in range(6)]
    assert await reply.Reply(interaction, reply.ClockSkew()).send(Message(rows=[row])) is None
    assert interaction.response.send_message.await_args.kwargs["content"] == reply.MALFORMED
    assert "which is a bug" in caplog.text


@pytest.fixture
def slow(pair, monkeypatch):
    """Every command is deferred before its change is stored."""
    monkeypatch.setattr(reply, "LATE_AFTER", -1)
    monkeypatch.setattr(reply.ClockSkew, "note_accepted", lambda *_: None)
    monkeypatch.setattr(reply, "_upload_seconds", lambda _: -1)
    return pair


async def test_a_deferred_private_answer_fills_the_thinking_message(slow):
    before = len(slow.env.http_requests)
    result = await slow.slash(slow.ann, "me", quiet="23:00-07:00")
    assert [request.method for request in slow.env.http_requests[before:]] == ["POST", "PATCH"]
    assert result.response.ephemeral and "23:00" in text(result) and not result.followups


async def test_a_deferred_card_is_a_new_public_message_that_pings(slow):
    result = await slow.slash(slow.gm, "advance", time="24h")
    [card] = result.followups
    assert (text(result), result.response.ephemeral, card.ephemeral) == ("Done.", True, False)
    assert slow.pings() == [[slow.ann.id, slow.ben.id]]
