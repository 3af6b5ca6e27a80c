"""Undo, Redo and the log."""

from bot.services import logbook
from bot.services.caller import Caller
from tests.table import labels, text

PAIR = {"Mira": "T32 WP35 Int30", "John": "T50 WP22 Int30"}


async def test_redo_restores_an_advance_with_the_same_dice_at_any_depth(table):
    await table.start(characters=PAIR)
    card = await table.advance("3d")
    for player in (table.ann, table.ben):
        await table.tap(player, card, "Roll mine")
    shown = text(card)
    await table.do(table.gm, "sleep", who="party")
    end = await table.game()

    undos = [await table.do(table.gm, "undo") for _ in range(4)]
    assert (await table.game()).characters == ()
    assert "nothing left" in await table.refused(table.slash(table.gm, "undo"))
    assert "redone first" in await table.refused(table.tap(table.gm, undos[0], "Redo"))
    for undo in reversed(undos):
        await table.tap(table.gm, undo, "Redo")
    assert await table.game() == end
    assert text(card) == shown


async def test_a_new_change_or_a_roll_ends_the_chance_to_redo(table):
    await table.start(characters=PAIR)
    card = await table.advance("24h")
    await table.advance("1h")
    undone = await table.do(table.gm, "undo")
    await table.tap(table.ann, card, "Roll mine")
    assert "can't be redone" in await table.refused(table.tap(table.gm, undone, "Redo"))


async def test_a_player_undoes_their_own_latest_change_but_never_a_roll(table):
    await table.start(characters=PAIR)
    await table.do(table.ann, "sleep")
    await table.refused(table.slash(table.ben, "undo"))
    await table.tap(table.ann, await table.do(table.ann, "undo"), "Redo")
    await table.do(table.ann, "undo")

    card = await table.advance("24h")
    await table.do(table.ann, "me", dm=True)
    await table.tap(table.ann, card, "Roll mine")
    rolled = (await table.game()).advance.runs[0].dice
    await table.do(table.ann, "undo")
    game = await table.game()
    assert (game.players, game.advance.runs[0].dice) == ({}, rolled)
    assert "never a roll" in await table.refused(table.slash(table.ann, "undo"))


async def test_undoing_a_later_change_keeps_a_stop(table):
    await table.start(characters=PAIR)
    card = await table.advance("3d")
    await table.do(table.gm, "campaign settings", entered_dice=False)
    assert "Enter dice" not in labels(card)
    assert "turned entered dice off" in await table.refused(
        table.slash(table.ann, "roll", dice="5")
    )
    await table.tap(table.gm, card, "Stop here")
    stopped = await table.game()
    await table.do(table.gm, "undo")
    game = await table.game()
    assert (game.settings.entered_dice, game.advance) == (True, stopped.advance)


async def test_the_log_pages_through_every_roll_and_downloads_whole(table):
    await table.start(characters=PAIR)
    await table.advance("3d")
    await table.do(table.ann, "roll", dice="7")
    await table.do(table.gm, "roll", who="party")
    dice = sum(len(run.dice) for run in (await table.game()).advance.runs)

    log = await table.do(table.ann, "log")
    pages = [text(log)]
    while "Older" in labels(log):
        await table.tap(table.ann, log, "Older")
        pages.append(text(log))
    whole = "\n".join(pages)
    assert len(pages) > 1
    assert whole.count("· rolled ") == dice - 1
    assert "Toughness 32 +10 first test = 42 · entered 7" in whole
    assert "/campaign create" in pages[-1]

    file = (await table.tap(table.ann, log, "Download")).response.attachments[0]
    assert (await file.read()).decode().count("· rolled ") == dice - 1
    assert "Mira" not in text(await table.do(table.ann, "log", who="John"))


async def test_the_timeline_follows_the_story_as_it_now_stands(table):
    await table.start(characters={"Mira": "T90 WP35 Int30"})
    await table.do(table.ann, "sleep", duration="2h")
    await table.advance("3h")
    await table.do(table.ann, "sleep", duration="1h")
    await table.advance("5h")
    await table.do(table.gm, "undo")
    await table.do(table.gm, "undo")
    await table.advance("4h")

    caller = Caller(table.ann.id, 0, table.guild.id, table.channel.id)
    done = await logbook.timeline(table.env.bot.campaigns, caller, "", most=12)
    ((_, marks),) = done.result.trails
    asleep = {mark.minute: mark.asleep for mark in marks}
    assert [minute for minute in asleep if asleep[minute]] == [480]
    assert asleep[600] is False
    chart = (await table.tap(table.ann, await table.do(table.ann, "log"), "Timeline")).response
    assert "Mira" in chart.attachments[0].description


async def test_undo_and_redo_never_give_a_player_a_second_try(table, dice):
    await table.start(characters={"Mira": "T32 WP90 Int30"})
    await table.do(table.ann, "me", roll_for_me=True)
    dice.queue.extend([99, 1, 99, 99])
    await table.advance("30h")
    await table.do(table.ann, "me", roll_for_me=False)
    await table.do(table.ann, "roll", fate=True, dice="1")
    reopened = (await table.game()).advance
    await table.tap(table.ann, await table.do(table.ann, "undo"), "Redo")
    assert reopened.waiting
    assert (await table.game()).advance == reopened


async def test_undoing_an_auto_extension_gives_back_its_rolls_but_keeps_fate(table):
    await table.start(characters=PAIR)
    await table.advance("23h")
    await table.do(table.ann, "roll", dice="99")
    await table.advance("30m", mode="auto")
    await table.do(table.ann, "roll", fate=True, dice="1")
    await table.do(table.gm, "undo")
    summary = await table.summary()
    assert (summary["waiting"], summary["characters"]["Mira"]["fatigue"]) == (["John"], 0)


async def test_after_a_move_an_undo_leaves_the_card_in_the_new_channel(table):
    await table.start(characters=PAIR)
    await table.advance("24h")
    await table.advance("1h")
    other = table.guild.create_text_channel("elsewhere")
    await table.do(table.gm, "campaign move", channel=other, name="Vigil")
    await table.do(table.gm, "undo", channel=other)
    await table.wait(300)
    assert "Still waiting" in text(table.public(other)[-1])


async def test_an_advance_reopened_after_a_move_and_an_undo_calls_in_the_new_channel(table):
    await table.start(characters={"Mira": "T32 WP90 Int30"})
    await table.advance("30h")
    await table.do(table.ann, "roll", dice="99 1 99 99")
    await table.do(table.gm, "wake", who="Mira")
    other = table.guild.create_text_channel("elsewhere")
    await table.do(table.gm, "campaign move", channel=other, name="Vigil")
    await table.do(table.gm, "undo", channel=other)
    await table.do(table.ann, "roll", channel=other, fate=True, dice="1")
    await table.wait(300)
    assert "Still waiting" in text(table.public(other)[-1])
