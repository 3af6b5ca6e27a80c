"""The bottom of the channel is true, leads on, and says no more than it must."""

import pytest

from tests.table import labels, text

PARTY = {"Mira": "T32 WP35 Int30", "John": "T50 WP22 Int30", "Voss": "T40 WP40 Int30"}


@pytest.fixture
async def card(table, dice):
    """An advance that waits for all three, in which every roll will fail."""
    dice.always = 99
    await table.start(characters=PARTY)
    return await table.advance("36h")


def after(table, message):
    return [later for later in table.public() if later.id > message.id]


def asking_for_rolls(table):
    signs = ("aiting for", "o roll:", "🎲")
    return [
        message
        for message in table.public()
        if "Roll mine" in labels(message) or any(sign in text(message) for sign in signs)
    ]


async def test_a_stop_leaves_no_roll_awaited_and_no_later_collapse_standing(table, card):
    assert "⚠️ collapses" in text(await table.do(table.ann, "roll"))
    assert "Already rolled: collapses" in text(await table.do(table.ben, "status"))
    await table.tap(table.gm, card, "Stop here")

    assert not asking_for_rolls(table)
    assert not any("collapses" in text(message) for message in table.public())
    last = table.public()[-1]
    assert "Stopped at Day 2 06:00 · nothing to roll\n- Mira · 22h awake · Fatigue 1/3" in text(
        last
    )
    assert labels(last)[-2:] == ["More", "GM"]


@pytest.mark.parametrize("way", ["Roll the rest", "More", "the card"])
async def test_an_arrival_is_told_below_the_players_chat(table, card, way):
    await table.tap(table.ann, card, "Roll mine")
    await table.tap(table.ben, card, "Roll mine")
    panel = await table.panel(table.cat, card, "More")
    chat = await table.ann.send(table.channel, "I check the door.")
    if way == "Roll the rest":
        await table.tap(table.gm, card, way)
    else:
        await table.tap(table.cat, panel if way == "More" else card, "Roll mine")

    (update,) = after(table, chat)
    assert text(update).startswith("Now Day 2 20:00 · nothing to roll\n- Mira · 1h awake")
    assert "Earlier in this advance: ⚠️ collapses, then wakes" in text(update)
    assert {"More", "GM", "Open the card"} < set(labels(update))
    assert len(table.pings()) == 1


async def test_an_arrival_is_only_an_edit_while_the_card_is_the_newest_message(table, card):
    for player in table.players[:3]:
        await table.tap(player, card, "Roll mine")
    assert text(card).startswith("Now Day 2 20:00") and not after(table, card)


async def test_six_taps_on_8h_make_one_message_and_ping_nobody_again(table, card):
    panel = await table.panel(table.gm, card, "GM")
    for _ in range(6):
        await table.tap(table.gm, panel, "+8h")
    (update,) = after(table, card)
    assert "heading to Day 4 20:00" in text(update)
    assert len(table.pings()) == 1


async def test_a_longer_advance_pings_only_those_who_had_finished(table, card):
    await table.tap(table.ben, card, "Roll mine")
    reply = await table.advance("8h")
    assert [message.id for message in after(table, card)] == [reply.id]
    assert table.pings()[1:] == [[table.ben.id]]


async def test_only_the_newest_update_stays_and_a_reply_keeps_its_own_part(table, card):
    rolled = await table.do(table.ann, "roll", dice="41")
    ordered = await table.do(table.ben, "sleep")
    assert [message.id for message in asking_for_rolls(table)] == [card.id, rolled.id, ordered.id]
    assert text(rolled).startswith("Mira\n• Day 2 05:00 · Toughness") and not labels(rolled)

    await table.tap(table.ann, card, "Roll mine")
    assert [message.id for message in asking_for_rolls(table)] == [card.id, ordered.id]
    assert text(rolled) == "Rolls for Mira. /log has the dice."
    assert ordered.content.startswith(f"Waiting for <@{table.ben.id}> <@{table.cat.id}>\n")
    assert "John · on arrival" in text(ordered)


async def test_a_status_stops_showing_a_roll_as_awaited(table, card):
    status = await table.do(table.ann, "status")
    assert text(status).count("To roll") == 3
    await table.tap(table.ann, card, "Roll mine")
    assert "To roll" not in text(status) and "Mira · 21h awake · Fatigue 0/3" in text(status)
    assert f"<@{table.ann.id}>" not in status.content and "Roll mine" in labels(status)


async def test_undo_and_redo_each_make_one_message_that_leads_on(table, card):
    rolled = await table.do(table.ann, "roll")
    undone = await table.do(table.gm, "undo")
    assert labels(undone) == ["Redo", "Sleep", "More", "GM"]
    assert "collapses" not in text(rolled) and not asking_for_rolls(table)

    redone = (await table.tap(table.gm, undone, "Redo")).response
    assert [message.id for message in after(table, rolled)] == [undone.id, redone.id]
    assert table.pings()[-1] == [table.ben.id, table.cat.id] and "Roll mine" in labels(redone)
    assert text(undone) == "Undone · /advance 36h to Day 2 20:00"


async def test_a_bench_that_ends_the_wait_says_so_in_its_own_reply(table, card):
    await table.tap(table.ann, card, "Roll mine")
    await table.tap(table.ben, card, "Roll mine")
    reply = await table.do(table.gm, "character edit", who="Voss", bench=True)
    assert [message.id for message in after(table, card)] == [reply.id]
    assert text(reply).startswith("Now Day 2 20:00") and not asking_for_rolls(table)


async def test_the_last_roll_by_post_tells_the_gm_in_the_same_message(table):
    await table.start(characters={"Mira": PARTY["Mira"]}, pace="post")
    card = await table.advance("22h")
    reply = await table.do(table.ann, "roll")
    assert [message.id for message in after(table, card)] == [reply.id]
    assert table.pings()[1:] == [[table.gm.id]]


async def test_a_new_card_ends_the_update_of_the_one_before(table, card):
    await table.tap(table.gm, card, "Roll the rest")
    (update,) = after(table, card)
    await table.advance("1h")
    (update,) = (message for message in table.public() if message.id == update.id)
    assert (text(update), labels(update)) == ("-# An earlier update.", [])
    assert not await table.rows("updates")


async def test_a_reply_in_a_side_thread_leaves_its_pings_to_the_table(table, card):
    await table.tap(table.ben, card, "Roll mine")
    await (await card.message.create_thread(name="aside")).join()
    await table.env.settle()
    await table.advance("8h", channel=table.channel.threads[0])
    assert table.pings()[1:] == [[table.ben.id]]
    assert table.public()[-1].content.startswith(f"Waiting for <@{table.ben.id}>")


async def test_a_reply_that_discord_refuses_is_posted_and_kept_true(table, card):
    table.env.inject_error("POST", "/interactions/*", status=404, code=10062)
    await table.ann.slash(table.channel, "roll")
    assert "⚠️ collapses" in text(after(table, card)[0])
    await table.do(table.gm, "undo")
    assert not asking_for_rolls(table) and "collapses" not in text(after(table, card)[0])


async def test_every_public_reply_leads_on(table):
    await table.start(characters=PARTY)
    await table.do(table.gm, "remind", time="1h", note="The bell")
    for command in ("watch", "undo", "sleep", "wake", "status", "forecast"):
        options = {} if command == "undo" else {"who": "party"}
        assert {"More", "GM"} <= set(labels(await table.do(table.gm, command, **options)))
    await table.advance("1h")
    note = table.public()[-1]
    assert "The bell" in text(note) and labels(note) == ["More", "GM"]


async def test_a_board_that_is_turned_on_again_is_posted_anew(table):
    await table.start(characters=PARTY)
    for is_on in (True, False, True):
        await table.do(table.gm, "campaign settings", board=is_on)
    *earlier, board = table.public()
    assert text(board).startswith("Vigil · Day 1 08:00\nMira")
    assert "The board is off." in map(text, earlier)


async def test_the_board_keeps_up_with_a_reminder_under_a_running_clock(table):
    await table.start(characters=PARTY)
    await table.do(table.gm, "remind", time="1h", note="The bell")
    await table.do(table.gm, "campaign settings", board=True)
    board_id = table.public()[-1].id
    await table.do(table.gm, "clock", rate="60")
    await table.wait(61)
    (board,) = (message for message in table.public() if message.id == board_id)
    assert "The bell" in text(table.public()[-1]) and "Vigil · Day 1 09:0" in text(board)


async def test_an_ambush_says_when_it_is_and_how_everyone_stands(table):
    await table.start(characters=PARTY)
    await table.do(table.gm, "sleep", who="party")
    woken = await table.tap(table.gm, await table.advance("2h"), "Wake party")
    assert text(woken.followups[0]).startswith(
        "Now Day 1 10:00 · nothing to roll\n- Mira · 0h awake · Fatigue 0/3\n- John"
    )
