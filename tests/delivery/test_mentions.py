"""Who is mentioned, and that no crowd takes a message past Discord's limits."""

import re

import pytest
from msgspec.structs import replace

from bot.delivery import discord_io
from bot.services.core.stored.outbox_items import Arrived, Note
from bot.views import notes
from bot.views.advance import update
from bot.views.message import Message
from bot.views.text import CONTENT, length, mentions
from tests.delivery.sending import edits, may_mention, roll_mine

PLAYERS = [2**63 - number for number in range(1, 251)]
GMS = [2**62 + number for number in range(25)]


def notified(messages):
    for message in messages:
        assert length(message.content) <= CONTENT
        assert len(message.pings) <= discord_io.MAX_MENTIONS
    return sorted(user for message in messages for user in discord_io.users_notified_by(message))


async def test_those_still_awaited_keep_their_mention_after_a_tap(pair):
    await roll_mine(pair, pair.ann, await pair.advance("24h"))
    assert may_mention(pair.env.http_requests[-1]) == [pair.ben.id]


async def test_they_keep_it_when_a_command_redraws_the_card(pair):
    card = await pair.advance("24h")
    await pair.do(pair.ben, "roll")
    assert may_mention(edits(pair, card)[-1]) == [pair.ann.id]


@pytest.mark.parametrize("count", [1, 80, 250])
async def test_a_deadline_tells_every_player_and_gm_once(pair, count):
    await pair.advance("24h")
    campaign = await pair.campaign()
    game = replace(campaign.game, people=replace(campaign.game.people, gms=tuple(GMS)))
    campaign, messages = replace(campaign, game=game), []
    left = [Arrived(str(user), 1, user, at_deadline=True) for user in (None, *PLAYERS[:count])]
    while left:
        carrier = update.carrier_for_lone_update(campaign, left, "")
        calls = update.calls_that_fit(campaign, carrier, left)
        messages.append(update.draw_with_update(campaign, carrier, calls).message)
        left = left[len(calls) :]
    assert notified(messages) == sorted([*GMS, pair.gm.id, *PLAYERS[:count]])


async def test_every_author_of_a_note_is_pinged(pair):
    due = [Note(str(user), "x", user=user) for user in PLAYERS[:100]]
    messages = [message for _, message in notes.pack_into_messages(await pair.campaign(), due)]
    assert notified(messages) == sorted(PLAYERS[:100])


@pytest.mark.parametrize("users", [PLAYERS, range(1, 251)])
def test_a_view_that_overflows_is_cut_between_mentions_and_counts_only_those_kept(users):
    message = Message(mentions(users), pings=users)
    sent = discord_io.to_send(message)
    allowed = [user.id for user in sent["allowed_mentions"].users]
    assert length(sent["content"]) <= CONTENT
    assert re.fullmatch(r"(<@\d+> ?)+…?", sent["content"])
    assert allowed == discord_io.users_notified_by(message) == list(users[: len(allowed)])
    assert 80 < len(allowed) <= discord_io.MAX_MENTIONS
