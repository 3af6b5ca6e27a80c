"""A reply whose request arrives and whose answer doesn't."""

import asyncio
from types import SimpleNamespace
from unittest.mock import AsyncMock

import pytest

from bot.delivery import reply
from bot.views.message import Message

ORIGINAL, FOLLOW_UP = 1, 2


@pytest.fixture
def interaction():
    lost = ConnectionResetError
    return SimpleNamespace(
        id=7,
        message=None,
        response=SimpleNamespace(
            send_message=AsyncMock(side_effect=lost), defer=AsyncMock(side_effect=lost)
        ),
        original_response=AsyncMock(return_value=SimpleNamespace(id=ORIGINAL)),
        edit_original_response=AsyncMock(),
        followup=SimpleNamespace(send=AsyncMock(return_value=SimpleNamespace(id=FOLLOW_UP))),
    )


async def test_it_counts_as_shown_and_what_follows_is_a_follow_up(interaction):
    answer = reply.Reply(interaction)
    assert await answer.send(Message("first")) == ORIGINAL
    assert await answer.send(Message("second")) == FOLLOW_UP


async def test_it_counts_as_lost_if_discord_cannot_confirm_it(interaction):
    interaction.original_response.side_effect = ConnectionResetError
    assert await reply.Reply(interaction).send(Message("first")) is None


async def test_one_that_hangs_is_given_up_on(interaction, monkeypatch):
    monkeypatch.setattr(reply, "ANSWER_SECONDS", 0)
    interaction.response.send_message = lambda **_: asyncio.Event().wait()
    assert await reply.Reply(interaction).send(Message("first")) == ORIGINAL


async def test_a_deferral_is_not_taken_for_the_reply(interaction, monkeypatch):
    monkeypatch.setattr(reply, "DEFER_AFTER", 0)
    answer = reply.Reply(interaction)
    await asyncio.sleep(0.001)
    assert await answer.send(Message("the card")) == FOLLOW_UP
