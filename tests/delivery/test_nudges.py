"""A nudge is edited as it is answered, and those rolled for at the deadline are told."""

import pytest

from bot.store.database import Database
from tests.delivery.sending import edits, may_mention, roll_mine, sends, shown_now
from tests.table import controls, text


@pytest.fixture
async def nudge(pair):
    await pair.do(pair.gm, "campaign settings", deadline="1h")
    await pair.advance("24h")
    await pair.wait(300)
    return pair.public()[-1]


async def test_it_shows_who_is_left_and_then_that_it_is_done(pair, nudge):
    await roll_mine(pair, pair.ann, nudge)
    half = shown_now(pair, nudge)
    assert half.content.startswith(f"Still waiting for <@{pair.ben.id}> ·")
    assert may_mention(edits(pair, nudge)[-1]) == [pair.ben.id]

    await pair.restart()
    await roll_mine(pair, pair.ben, half)
    done = shown_now(pair, nudge)
    assert (text(done), controls(done)) == ("Done: nothing is left to roll.", [])
    assert (len(sends(pair)), await pair.rows("nudges")) == (1, [])


@pytest.mark.parametrize(
    ("command", "options", "ending"),
    [
        ("undo", {}, "This advance was taken back."),
        ("roll", {"who": "party"}, "Done: nothing is left to roll."),
        ("advance", {"time": "1h"}, "This nudge is over. The card has the latest."),
        ("campaign settings", {"nudge": "off"}, "This nudge is over. The card has the latest."),
    ],
)
async def test_it_ends_with_whatever_ends_the_wait(pair, nudge, command, options, ending):
    await pair.do(pair.gm, command, **options)
    over = shown_now(pair, nudge)
    assert (text(over), controls(over)) == (ending, [])


async def test_the_deadline_ends_it_and_names_those_rolled_for(pair, nudge):
    await pair.do(pair.ann, "roll")
    await pair.wait(3300)
    assert text(shown_now(pair, nudge)) == "I rolled these at the deadline."
    assert sends(pair)[-1].json["content"] == (
        f"<@{pair.gm.id}> The deadline passed, so I rolled for <@{pair.ben.id}>. "
        "It is now Day 2 08:00."
    )
    assert may_mention(sends(pair)[-1]) == [pair.gm.id, pair.ben.id]


async def test_both_reach_a_player_who_takes_direct_messages(pair):
    await pair.do(pair.gm, "campaign settings", deadline="1h")
    await pair.do(pair.ann, "me", dm=True)
    await pair.advance("24h")
    await pair.wait(3600)
    _, nudge, news = pair.ann.user.dm_channel.history()
    assert (text(nudge), controls(nudge)) == ("Vigil · I rolled these at the deadline.", [])
    assert "The deadline passed, so I rolled for you. It is now Day 2 08:00." in text(news)


async def test_an_edit_that_fails_is_tried_again(pair, nudge):
    pair.env.inject_error("PATCH", f"/channels/*/messages/{nudge.id}", status=503)
    await pair.do(pair.gm, "undo")
    await pair.wait(2)
    assert "taken back" in text(shown_now(pair, nudge))


@pytest.mark.parametrize(("status", "code"), [(404, 10008), (403, 50013)])
async def test_one_that_cannot_be_edited_is_let_go_quietly(pair, nudge, status, code):
    route = f"/channels/*/messages/{nudge.id}"
    pair.env.inject_error("PATCH", route, status=status, code=code, times=None)
    for player in (pair.ann, pair.ben):
        await pair.do(player, "roll")
    assert len(edits(pair, nudge)) == 1
    assert [*await pair.rows("nudges"), *await pair.rows("notices")] == []


async def test_a_user_who_asks_to_be_forgotten_leaves_no_row(pair, nudge):
    await pair.tap(pair.ann, await pair.slash(pair.ann, "me", forget=True), "Remove my data")
    assert [row.user_id for row in await pair.rows("nudges")] == [pair.ben.id]


async def test_a_tap_before_any_nudge_is_one_commit(pair, monkeypatch):
    card, commit, commits = await pair.advance("24h"), Database.commit, []
    await pair.wait(299)
    monkeypatch.setattr(Database, "commit", lambda *a: commits.append(a) or commit(*a))
    await roll_mine(pair, pair.ann, card)
    assert len(commits) == 1
