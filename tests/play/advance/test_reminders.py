"""Pings, nudges and deadlines, and a player's own say in them."""

import discord

from bot.services.advance import size
from tests.table import labels, text

PAIR = {"Mira": "T32 WP35 Int30", "John": "T50 WP22 Int30"}
HOUR = 3600


async def test_live_play_pings_once_and_nudges_the_late_once(table):
    await table.start(characters=PAIR)
    card = await table.advance("24h")
    await table.tap(table.ann, card, "Roll mine")
    await table.wait(299)
    assert table.pings() == [[table.ann.id, table.ben.id]]
    await table.wait(1)
    assert table.pings()[1:] == [[table.ben.id]]
    await table.wait(100 * HOUR)
    assert len(table.pings()) == 2
    assert (await table.summary())["waiting"] == ["John"]


async def test_post_play_nudges_after_a_day_and_rolls_after_two_without_fate(table, dice):
    await table.start(characters=PAIR, pace="post")
    dice.always = 100
    card = await table.advance("24h")
    assert f"<t:{int(table.env.now().timestamp()) + 48 * HOUR}:R>" in card.content
    await table.wait(24 * HOUR)
    assert "Still waiting" in text(table.public()[-1])
    await table.wait(24 * HOUR)

    game = await table.game()
    assert not game.world.is_waiting
    rolls = [roll for run in game.world.advance.runs for roll in run.rolls.values()]
    assert rolls and not any(roll.replaces for roll in rolls)
    assert table.pings()[-1] == [table.gm.id, table.ann.id, table.ben.id]
    assert "Spend Fate" in labels(card)
    assert not await table.rows("outbox")


async def test_the_gm_is_told_when_the_last_answer_arrives_by_post(table):
    await table.start(characters=PAIR, pace="post")
    card = await table.advance("24h")
    for player in (table.ann, table.ben):
        await table.tap(player, card, "Roll mine")
    assert table.pings()[1:] == [[table.gm.id]]


async def test_a_restart_in_the_middle_of_an_advance_loses_neither_roll_nor_reminder(table):
    await table.start(characters=PAIR)
    card = await table.advance("24h")
    await table.tap(table.ann, card, "Roll mine")
    rolled = (await table.game()).world.advance.runs[0].rolls
    await table.wait(100)
    await table.restart()
    await table.wait(200)
    assert table.pings()[1:] == [[table.ben.id]]
    await table.tap(table.ben, card, "Roll mine")
    game = await table.game()
    assert (game.world.is_waiting, game.world.advance.runs[0].rolls) == (False, rolled)


async def test_after_an_outage_there_is_one_catch_up_message(table):
    await table.start(characters=PAIR, pace="post")
    await table.advance("24h")
    await table.env.bot.dispatcher.stop(grace=0)
    await table.wait(72 * HOUR)
    before = len(table.public())
    await table.restart()
    await table.env.settle()
    assert len(table.public()) == before + 1
    assert "deadline passed" in text(table.public()[-1])


async def test_undo_cancels_reminders_and_redo_restarts_them(table):
    await table.start(characters=PAIR, pace="post")
    await table.advance("24h")
    undone = await table.do(table.gm, "undo")
    await table.wait(72 * HOUR)
    assert len(table.pings()) == 1
    await table.tap(table.gm, undone, "Redo")
    assert len(table.pings()) == 2
    await table.wait(47 * HOUR)
    assert (await table.game()).world.is_waiting
    await table.wait(HOUR)
    assert not (await table.game()).world.is_waiting


async def test_an_extension_restarts_the_deadline(table):
    await table.start(characters=PAIR)
    await table.do(table.gm, "campaign settings", nudge="off", deadline="10m")
    await table.advance("24h")
    await table.wait(500)
    await table.advance("1h")
    await table.wait(500)
    assert (await table.game()).world.is_waiting
    await table.wait(100)
    assert not (await table.game()).world.is_waiting


async def test_roll_for_me_answers_now_and_from_then_on(table):
    await table.start(characters=PAIR)
    await table.advance("24h")
    await table.do(table.ann, "me", roll_for_me=True)
    assert (await table.summary())["waiting"] == ["John"]
    await table.do(table.ben, "roll")
    await table.advance("24h")
    assert table.pings()[-1] == [table.ben.id]


async def test_quiet_hours_put_off_a_nudge_and_the_whole_deadline(table):
    await table.start(characters=PAIR)
    await table.do(table.gm, "campaign settings", deadline="1h")
    # SimCord starts at midnight UTC, which is 01:00 in Berlin.
    await table.do(table.ann, "me", quiet="11pm to 7", timezone="berlin")
    card = await table.advance("24h")
    assert f"<t:{int(table.env.now().timestamp()) + 6 * HOUR}:R>" in card.content
    await table.wait(6 * HOUR - 1)
    assert table.pings()[1:] == [[table.ben.id]]
    assert (await table.game()).world.is_waiting
    await table.wait(1)
    assert not (await table.game()).world.is_waiting


async def test_a_direct_message_carries_a_link_to_the_card(table):
    await table.start(characters=PAIR)
    await table.do(table.ann, "me", dm=True)
    card = await table.advance("24h")
    for count in (1, 2):
        letters = table.ann.user.dm_channel.history()
        assert len(letters) == count and f"/{table.channel.id}/{card.id}" in letters[-1].content
        await table.wait(300)
    assert table.pings() == [[table.ben.id], [table.ben.id]]


async def test_a_refused_direct_message_falls_back_to_the_channel(table):
    await table.start(characters=PAIR)
    await table.do(table.ann, "me", dm=True)
    route = f"/channels/{table.ann.user.dm_channel.id}/messages"
    table.env.inject_error("POST", route, status=403, code=50007, times=None)
    await table.advance("24h")
    assert table.pings() == [[table.ben.id], [table.ann.id]]
    assert not table.ann.user.dm_channel.history()


async def test_a_gm_by_role_is_told_of_the_arrival_too(table):
    await table.start(characters={"Mira": PAIR["Mira"]}, pace="post")
    role = table.guild.create_role("Storytellers")
    deputy = table.join("Deputy", roles=[role])
    await table.do(table.gm, "campaign gm", role=role)
    await table.tap(table.ann, await table.do(deputy, "advance", time="24h"), "Roll mine")
    assert table.pings()[-1] == [table.gm.id, deputy.id]


async def test_the_quiet_hours_of_one_who_has_rolled_put_off_nobodys_deadline(table):
    await table.start(characters=PAIR)
    await table.do(table.gm, "campaign settings", deadline="1h")
    await table.do(table.ann, "me", quiet="23-7")
    await table.tap(table.ann, await table.advance("24h"), "Roll mine")
    await table.wait(HOUR)
    assert not (await table.game()).world.is_waiting


async def private_thread(table):
    channel = table.env.bot.get_channel(table.channel.id)
    await channel.create_thread(name="aside", type=discord.ChannelType.private_thread)
    await table.env.settle()
    (thread,) = table.channel.threads
    await (await table.env.bot.fetch_channel(thread.id)).add_user(table.ann)
    return thread


async def test_a_reminder_is_posted_where_it_was_set_and_never_in_the_open(table):
    await table.start()
    thread = await private_thread(table)
    await table.do(table.ann, "remind", channel=thread, every="1h", note="Poison the well")
    await table.advance("1h")
    assert "Poison" in text(table.public(thread)[-1])

    imported = await table.do(table.gm, "import", file=("v.json", await table.export()))
    await table.tap(table.gm, imported, "Confirm players")
    await table.advance("1h")
    assert "Poison" in text(table.ann.user.dm_channel.history()[-1])
    assert "Poison" not in "".join(map(text, table.public()))


async def test_an_advance_that_could_pass_the_limit_on_dice_is_refused_as_it_starts(
    table, monkeypatch
):
    await table.start("other-suns", {"Ada": "Human CON1 END900"})
    monkeypatch.setattr(size, "ALWAYS_SMALL", 0)
    monkeypatch.setattr(size.limits, "MAX_ADVANCE_DICE", 20)
    assert "20 dice" in await table.refused(table.slash(table.gm, "advance", time="2d"))
    await table.do(table.gm, "campaign settings", deadline="1h")
    await table.advance("20h")
    monkeypatch.setattr(size.limits, "MAX_ADVANCE_DICE", 1)
    await table.wait(HOUR)
    assert not (await table.game()).world.is_waiting
