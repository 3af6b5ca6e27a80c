"""Undo, Redo and the log."""

from bot.services.core.caller import Caller
from bot.services.history import log as logbook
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
    assert (await table.game()).world.characters == ()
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
    assert "never a roll" in await table.refused(table.slash(table.ann, "undo"))


async def test_a_stop_is_undone_before_an_earlier_change(table):
    await table.start(characters=PAIR)
    card = await table.advance("3d")
    await table.do(table.gm, "campaign settings", entered_dice=False)
    assert "Enter dice" not in labels(card)
    assert "turned entered dice off" in await table.refused(
        table.slash(table.ann, "roll", dice="5")
    )
    before = await table.game()
    await table.tap(table.gm, card, "Stop here")
    assert "stopping at Day 2 05:00" in text(await table.do(table.gm, "undo"))
    game = await table.game()
    assert (game.table, game.world.advance) == (before.table, before.world.advance)


async def test_the_log_pages_through_every_roll_and_downloads_whole(table):
    await table.start(characters=PAIR)
    await table.advance("3d")
    await table.do(table.ann, "roll", dice="7")
    await table.do(table.gm, "roll", who="party")
    dice = sum(
        len(r.faces) for run in (await table.game()).world.advance.runs for r in run.rolls.values()
    )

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
    done = await logbook.timeline("", most=12)(table.env.bot.campaigns, caller)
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
    reopened = (await table.game()).world.advance
    assert "never a roll" in await table.refused(table.slash(table.ann, "undo"))
    await table.tap(table.gm, await table.do(table.gm, "undo"), "Redo")
    assert reopened.waiting
    assert (await table.game()).world.advance == reopened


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


async def test_no_undo_or_redo_reverses_a_handover(table):
    await table.start(characters=PAIR)
    imported = await table.do(table.gm, "import", file=("v.json", await table.export()))
    await table.tap(table.gm, imported, "Confirm players")
    await table.do(table.gm, "campaign gm", user=table.ann, only=True)
    await table.refused(table.slash(table.gm, "undo"))

    await table.do(table.ann, "undo")
    people = (await table.game()).people
    assert (people.gms, people.importer) == ((table.ann.id,), table.ann.id)
    undone = await table.do(table.ann, "undo")
    assert (await table.game()).people.gms == (table.ann.id,)

    await table.do(table.ann, "campaign gm", user=table.ben, only=True)
    await table.refused(table.tap(table.ann, undone, "Redo"))
    assert "GMs have changed" in await table.refused(table.tap(table.ben, undone, "Redo"))


async def test_a_players_own_settings_and_reminders_are_outside_the_history(table):
    await table.start(characters=PAIR)
    await table.do(table.gm, "remind", time="5h", note="The GM's")
    await table.advance("2h")
    await table.do(table.ann, "remind", time="1h", note="Ann's")
    undone = await table.do(table.gm, "undo")
    await table.do(table.ann, "me", dm=True)
    await table.do(table.ann, "remind", time="9h", note="Another")
    await table.tap(table.gm, undone, "Redo")
    for _ in range(2):
        await table.do(table.gm, "undo")

    game = await table.game()
    assert [reminder.text for reminder in game.table.reminders] == ["Ann's", "Another"]
    assert game.player(table.ann.id).direct_messages


async def test_a_step_stores_about_what_it_changed(table):
    await table.start(characters=PAIR)
    await table.do(table.gm, "character add", name="G", stats=PAIR["Mira"], npc=True, copies=100)
    await table.advance("20d", mode="auto")
    await table.do(table.ann, "sleep", duration="20h")
    assert len(max(await table.rows("steps"), key=lambda row: row.number).snapshot) < 600


async def test_the_log_of_an_undone_import_goes_once_it_cannot_be_redone(table):
    await table.start(characters=PAIR)
    await table.do(table.gm, "import", file=("v.json", await table.export()))
    await table.do(table.gm, "undo")
    assert len({row.epoch for row in await table.rows("log")}) == 2
    await table.do(table.ann, "sleep")
    assert {row.epoch for row in await table.rows("log")} == {0}


async def test_the_timeline_shows_the_nights_of_a_downtime(table):
    await table.start(characters={"Mira": PAIR["Mira"]})
    await table.advance("3w", mode="downtime")
    chart = (await table.tap(table.ann, await table.do(table.ann, "log"), "Timeline")).response
    assert "Mira: slept 2d 15h" in chart.attachments[0].description


async def test_an_undo_says_what_a_status_line_would_not(table):
    await table.start(characters=PAIR)
    await table.do(table.gm, "character add", name="Spy", stats=PAIR["Mira"], npc=True)
    await table.do(table.ann, "routine", pattern="nightly")

    async def undone(command, **options):
        await table.do(table.gm, command, **options)
        return text(await table.do(table.gm, "undo"))

    assert f"Mira's player · <@{table.ann.id}>" in await undone(
        "character edit", who="Mira", player=table.cat
    )
    assert "each day at 22:00" in await undone("routine", who="Mira", pattern="none")
    assert "Keeps no routine" in await undone("routine", who="John", pattern="nightly")
    assert "T32" in await undone("character edit", who="Mira", stats="T45")
    assert "Spy · is hidden again" in await undone("character edit", who="Spy", hidden=False)
    await table.advance("30h")
    assert "It is Day 2 07:00, heading to 14:00." in await undone("advance", time="2h")


async def test_one_characters_log_shows_that_a_change_was_undone(table):
    await table.start(characters=PAIR)
    await table.do(table.ann, "adjust", fatigue=2)
    await table.do(table.ann, "undo")
    log = text(await table.do(table.ben, "log", who="Mira"))
    assert "undid /adjust" in log and log.strip().endswith("back to Fatigue 0/3")


async def test_a_redo_offers_the_next_one(table):
    await table.start()
    for _ in range(2):
        await table.advance("1h")
    await table.do(table.gm, "undo")
    await table.tap(table.gm, await table.do(table.gm, "undo"), "Redo")
    await table.tap(table.gm, table.public()[-1], "Redo")
    assert (await table.summary())["clock"] == 600
    assert "Redo" not in labels(table.public()[-1])


async def test_an_undo_keeps_the_warning_of_certain_death(table, dice):
    await table.start("dnd-5e-2014", {"Mira": "CON0"})
    dice.always = 1
    assert "Dies by 08:00" in text(await table.advance("140h", mode="auto"))
    await table.advance("1h")
    assert "Dies by 08:00" in text(await table.do(table.gm, "undo"))
