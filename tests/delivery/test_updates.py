"""A nudge is edited as it is answered, and those rolled for at the deadline are told."""

import pytest

from bot.services.core.commit.transaction import REPLY_SECONDS
from bot.store.database import Database
from tests.delivery.sending import edits, may_mention, roll_mine, sends, shown_now
from tests.table import controls, labels, text

OVER = "-# An earlier call for rolls."


@pytest.fixture
async def card(pair):
    await pair.do(pair.gm, "campaign settings", deadline="1h")
    return await pair.advance("24h")


@pytest.fixture
async def nudge(pair, card):
    await pair.wait(300)
    return pair.public()[-1]


async def test_it_shows_who_is_left_and_then_that_time_has_arrived(pair, card, nudge):
    await roll_mine(pair, pair.ann, card)
    assert shown_now(pair, nudge).content.startswith(f"Waiting for <@{pair.ben.id}> ·")
    assert may_mention(edits(pair, nudge)[-1]) == [pair.ben.id]

    await pair.restart()
    await roll_mine(pair, pair.ben, card)
    done = shown_now(pair, nudge)
    assert text(done).startswith("Now Day 2 08:00 · nothing to roll\n- Mira · ")
    assert "Roll mine" not in labels(done) and len(sends(pair)) == 1


@pytest.mark.parametrize(
    ("command", "options"),
    [
        ("undo", {}),
        ("roll", {"who": "party"}),
        ("advance", {"time": "1h"}),
        ("campaign settings", {"nudge": "off"}),
    ],
)
async def test_it_ends_once_a_reply_carries_the_update(pair, nudge, command, options):
    await pair.do(pair.gm, command, **options)
    over = shown_now(pair, nudge)
    assert (text(over), controls(over)) == (OVER, [])
    assert [row.message_id for row in await pair.rows("updates")] == [pair.public()[-1].id]


async def test_the_deadline_ends_it_and_names_those_rolled_for(pair, card, nudge):
    await roll_mine(pair, pair.ann, card)
    await pair.wait(3300)
    assert text(shown_now(pair, nudge)) == OVER
    assert text(pair.public()[-1]).startswith(
        f"<@{pair.gm.id}> The deadline passed, so I rolled for <@{pair.ben.id}>.\nNow Day 2 08:00"
    )
    assert may_mention(sends(pair)[-1]) == [pair.gm.id, pair.ben.id]


async def test_both_reach_a_player_who_takes_direct_messages(pair):
    await pair.do(pair.gm, "campaign settings", deadline="1h")
    await pair.do(pair.ann, "me", dm=True)
    await pair.advance("24h")
    await pair.wait(3600)
    *calls, news = pair.ann.user.dm_channel.history()
    over = ("Vigil · An earlier call for rolls.", [])
    assert [(text(call), controls(call)) for call in calls] == [over, over]
    assert "The deadline passed, so I rolled for you." in text(news)


async def test_a_direct_message_is_not_edited_for_the_rolls_of_others(pair):
    await pair.do(pair.ann, "me", dm=True)
    await roll_mine(pair, pair.ben, await pair.advance("24h"))
    (letter,) = pair.ann.user.dm_channel.history()
    assert "Tests are due for Mira" in text(letter) and not edits(pair, letter)


async def test_an_edit_that_fails_is_tried_again(pair, nudge):
    pair.env.inject_error("PATCH", f"/channels/*/messages/{nudge.id}", status=503)
    await pair.do(pair.gm, "undo")
    await pair.wait(2)
    assert text(shown_now(pair, nudge)) == OVER


@pytest.mark.parametrize(("status", "code"), [(404, 10008), (403, 50013)])
async def test_one_that_cannot_be_edited_is_let_go_quietly(pair, card, nudge, status, code):
    route = f"/channels/*/messages/{nudge.id}"
    pair.env.inject_error("PATCH", route, status=status, code=code, times=None)
    for player in (pair.ann, pair.ben):
        await roll_mine(pair, player, card)
    assert len(edits(pair, nudge)) == 1
    assert nudge.id not in [row.message_id for row in await pair.rows("updates")]
    assert await pair.rows("notices") == []


async def test_a_user_who_asks_to_be_forgotten_is_in_no_row(pair):
    await pair.do(pair.ann, "me", dm=True)
    await pair.advance("24h")
    await pair.do(pair.ben, "status", who="Mira")

    async def rows_naming_her():
        return [row for row in await pair.rows("updates") if str(pair.ann.id) in row.carrier]

    assert len(await rows_naming_her()) == 2
    await pair.tap(pair.ann, await pair.slash(pair.ann, "me", forget=True), "Remove my data")
    await pair.wait(REPLY_SECONDS)
    assert await rows_naming_her() == []


async def test_a_tap_before_any_nudge_is_one_commit(pair, monkeypatch):
    card, commit, commits = await pair.advance("24h"), Database.commit, []
    await pair.wait(299)
    monkeypatch.setattr(Database, "commit", lambda *a: commits.append(a) or commit(*a))
    await roll_mine(pair, pair.ann, card)
    assert len(commits) == 1
