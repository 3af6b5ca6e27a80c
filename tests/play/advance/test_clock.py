"""Game-time notes, the running clock and the board."""

import re

from tests.table import labels, text

MIRA = {"Mira": "T32 WP35 Int30"}


def notes(table):
    return [text(message) for message in table.public() if "⏰" in text(message)]


async def test_a_long_jump_skips_no_note_and_sums_up_repeats(table):
    await table.start()
    await table.do(table.gm, "remind", time="dusk", note="The gates close")
    await table.do(table.gm, "remind", time="dawn", note="Bells", every="1d")
    await table.advance("1h")
    assert notes(table) == []
    await table.advance("3w", mode="downtime")
    (told,) = notes(table)
    assert "Day 1 18:00 · The gates close" in told
    assert "21 times, Day 2 06:00 to Day 22 06:00 · Bells" in told
    await table.advance("dawn")
    assert "Day 23 06:00 · Bells" in notes(table)[1]
    assert "gates" not in notes(table)[1]


async def test_undoing_a_jump_arms_its_notes_again(table):
    await table.start()
    await table.do(table.gm, "remind", time="2h", note="Ambush")
    await table.advance("3h")
    await table.do(table.gm, "undo")
    await table.advance("1h")
    assert len(notes(table)) == 1
    await table.advance("1h")
    assert len(notes(table)) == 2


async def test_a_note_waits_for_the_campaign_clock_and_can_be_cancelled(table):
    await table.start(characters=MIRA)
    await table.do(table.gm, "remind", time="22h", note="Later")
    await table.do(table.gm, "remind", time="22h", note="Never")
    assert "no reminder" in await table.refused(table.slash(table.ann, "remind", cancel="Never"))
    offers = await table.gm.autocomplete(table.channel, "remind", "cancel", "nev")
    await table.do(table.gm, "remind", cancel=offers[0]["value"])
    card = await table.advance("23h")
    assert notes(table) == []
    await table.tap(table.ann, card, "Roll mine")
    assert len(notes(table)) == 1
    assert "Never" not in notes(table)[0]


async def test_each_command_catches_up_first_and_quiet_time_is_no_undo_step(table):
    await table.start(characters=MIRA)
    await table.do(table.gm, "clock", rate="60")
    await table.wait(90)
    assert "Day 1 09:30" in text(await table.do(table.ann, "status"))
    await table.do(table.ann, "sleep", duration="3h")
    await table.wait(120)
    assert "/sleep Mira" in text(await table.do(table.ann, "undo"))
    summary = await table.summary()
    assert (summary["clock"], summary["characters"]["Mira"]["hours_awake"]) == (690, 3.5)


async def test_the_clock_wakes_only_for_a_test_and_holds_until_it_is_rolled(table, dice):
    await table.start(characters=MIRA)
    await table.do(table.gm, "clock", rate="60")
    revision = (await table.campaign()).revision
    await table.wait(21 * 60 + 200)
    # One commit makes the clock's time an undo step, and one posts the card.
    assert (await table.campaign()).revision == revision + 2
    card = table.public()[-1]
    assert table.pings() == [[table.ann.id]]
    assert (await table.summary())["clock"] == 480 + 21 * 60

    dice.always = 100
    await table.tap(table.ann, card, "Roll mine")
    await table.wait(30)
    assert (await table.summary())["clock"] == 480 + 21 * 60 + 30
    dice.always = 1
    await table.tap(table.ann, table.public()[-1], "Spend Fate")
    assert (await table.summary())["characters"]["Mira"]["fatigue"] == 0


async def test_after_an_outage_the_clock_holds_at_the_first_test(table):
    await table.start(characters=MIRA)
    await table.do(table.gm, "clock", rate="1440")
    await table.env.bot.dispatcher.stop(grace=0)
    await table.wait(3600)
    await table.restart()
    await table.env.settle()
    assert (await table.game()).world.advance.end == 480 + 21 * 60
    assert len(table.pings()) == 1


async def test_undoing_an_advance_pauses_the_clock_and_a_pause_survives_a_restart(table):
    await table.start(characters=MIRA)
    await table.do(table.gm, "clock", rate="60")
    await table.advance("2h")
    assert "paused" in text(await table.do(table.gm, "undo"))
    await table.restart()
    await table.wait(600)
    assert (await table.summary())["clock"] == 480
    await table.do(table.gm, "clock", action="resume")
    await table.wait(60)
    assert (await table.summary())["clock"] == 540


async def test_undoing_a_pause_starts_no_clock(table):
    await table.start()
    await table.do(table.gm, "clock", rate="60")
    await table.wait(60)
    await table.do(table.gm, "clock", action="pause")
    await table.wait(6000)
    assert "The running clock is paused" in text(await table.do(table.gm, "undo"))
    await table.wait(60)
    assert (await table.summary())["clock"] == 540


async def test_a_note_is_not_told_twice_when_an_earlier_change_is_undone(table):
    await table.start(characters=MIRA)
    await table.do(table.gm, "remind", time="1h", note="Once")
    await table.do(table.gm, "clock", rate="60")
    await table.do(table.ann, "rest")
    await table.wait(120)
    await table.do(table.ann, "undo")
    await table.wait(120)
    assert len(notes(table)) == 1


async def test_setting_the_date_passes_no_time(table):
    await table.start(characters=MIRA)
    await table.advance("5h")
    await table.do(table.ann, "sleep", duration="2h")
    await table.do(table.gm, "clock", date="Day 40 12:00")
    await table.advance("next")
    summary = await table.summary()
    assert summary["clock"] == 39 * 1440 + 14 * 60
    assert summary["characters"]["Mira"]["hours_awake"] == 5


async def test_the_board_keeps_itself_current_across_a_restart_and_a_deletion(table):
    await table.start(characters=MIRA)
    await table.do(table.gm, "campaign settings", board=True)
    board = table.public()[-1]
    await table.restart()
    await table.advance("2h")
    (current,) = [message for message in table.public() if message.id == board.id]
    assert "Mira · 2h awake" in text(current)
    assert labels(current) == ["Sleep", "More", "GM"]

    table.env.backend.delete_message(table.channel.id, board.id)
    await table.do(table.ann, "sleep")
    assert "Mira · asleep until" in text(table.public()[-1])


async def test_undoing_a_setting_leaves_the_clock_and_its_notes_alone(table):
    await table.start(characters=MIRA)
    await table.do(table.gm, "remind", time="22h", note="Once")
    await table.do(table.gm, "clock", rate="60")
    await table.wait(21 * 60 + 1)
    await table.do(table.gm, "campaign settings", nudge="off")
    await table.tap_if_offered(table.ann, table.channel, "Roll mine")
    await table.wait(120)
    await table.do(table.gm, "undo")
    await table.wait(30)
    assert (await table.summary())["clock"] == 480 + 23 * 60 + 30
    assert len(notes(table)) == 1


async def test_an_undo_under_a_running_clock_rolls_nothing_afresh_and_betrays_nobody(table, dice):
    await table.start(characters=MIRA)
    lurker = {"name": "Lurker", "stats": "T19 WP35 Int30", "npc": True, "awake": "18h"}
    await table.do(table.gm, "character add", **lurker)
    await table.do(table.gm, "clock", rate="60")
    await table.do(table.ann, "sleep")
    dice.always = 100
    await table.wait(90)
    dice.always = 1
    undone = await table.do(table.ann, "undo")
    await table.wait(5)
    characters = (await table.summary())["characters"]
    assert (characters["Mira"]["asleep"], characters["Lurker"]["asleep"]) == (False, True)
    await table.tap(table.ann, undone, "Redo")
    assert (await table.summary())["characters"]["Mira"]["asleep"]


async def test_a_player_cannot_rewind_a_paused_clock(table):
    await table.start(characters=MIRA)
    await table.do(table.gm, "clock", rate="60")
    await table.do(table.ann, "rest")
    await table.wait(360)
    await table.advance("1h")
    await table.do(table.gm, "undo")
    await table.do(table.ann, "undo")
    summary = await table.summary()
    assert (summary["clock"], summary["characters"]["Mira"]["hours_awake"]) == (840, 6)


async def test_a_drifting_clock_loses_no_note_that_a_stop_arms_again(table, dice):
    await table.start(characters=MIRA)
    await table.do(table.gm, "remind", time="40h", note="Again")
    await table.do(table.gm, "clock", rate="1")
    dice.always = 100
    card = await table.advance("42h", mode="auto")
    await table.wait(120)
    await table.do(table.ann, "me", dm=True)
    await table.tap(table.gm, card, "Stop there")
    await table.tap(table.gm, card, "Continue")
    assert len(notes(table)) == 2


async def test_redoing_an_import_tells_none_of_its_old_notes(table):
    await table.start()
    await table.do(table.gm, "remind", every="1d", note="Bells")
    await table.advance("10d")
    exported = await table.export()
    await table.do(table.gm, "undo")
    await table.do(table.gm, "import", file=("vigil.json", exported))
    await table.tap(table.gm, await table.do(table.gm, "undo"), "Redo")
    assert len(notes(table)) == 1


async def test_a_second_undo_leaves_the_clock_paused(table):
    await table.start(characters=MIRA)
    await table.do(table.gm, "clock", rate="60")
    await table.do(table.ann, "rest")
    await table.advance("2h")
    await table.do(table.gm, "undo")
    await table.do(table.ann, "undo")
    await table.wait(600)
    assert (await table.summary())["clock"] == 480


async def test_undoing_a_change_of_rate_at_once_goes_on_at_the_old_rate(table):
    await table.start()
    await table.do(table.gm, "clock", rate="60")
    await table.do(table.gm, "clock", rate="1")
    await table.do(table.gm, "undo")
    await table.wait(10)
    assert (await table.summary())["clock"] == 490


async def test_fate_outlasts_a_running_clocks_drift_and_other_peoples_settings(table, dice):
    await table.start(characters=MIRA)
    await table.do(table.gm, "clock", rate="60")
    dice.queue.extend([100, 1])
    card = await table.advance("21h", mode="auto")
    await table.wait(30)
    await table.do(table.ben, "me", dm=True)
    await table.do(table.gm, "campaign settings", nudge="off")
    await table.do(table.gm, "undo")
    await table.tap(table.ann, card, "Spend Fate")
    assert (await table.summary())["characters"]["Mira"]["fatigue"] == 0


async def test_a_stage_change_under_a_running_clock_pings_and_makes_an_undo_step(table):
    await table.start("other-suns", {"Ada": "Altani CON2 END20"})
    await table.do(table.gm, "clock", rate="60")
    await table.do(table.gm, "adjust", who="Ada", end=-1)
    await table.wait(70)
    assert table.pings() == [[table.ann.id]]
    assert "the clock running on from Day 1 08:00" in text(await table.do(table.gm, "undo"))
    await table.wait(10)
    (told,) = notes(table)
    assert "Day 1 09:00 · Ada · stage 1 → 2" in told


async def test_setting_the_date_skips_a_notes_repeats(table):
    await table.start()
    await table.do(table.gm, "remind", time="dawn", note="Bells", every="1d")
    await table.do(table.gm, "clock", date="Day 40 12:00")
    assert notes(table) == []
    await table.advance("1d")
    assert "Day 41 06:00 · Bells" in notes(table)[0]


async def test_a_clock_that_cannot_be_heard_pauses_and_the_gm_is_told(table):
    await table.start()
    await table.do(table.gm, "remind", every="1h", note="Bells")
    await table.do(table.gm, "clock", rate="60")
    route = f"/channels/{table.channel.id}/messages"
    table.env.inject_error("POST", route, status=403, code=50013, times=None)
    await table.wait(600)
    assert (await table.summary())["clock"] == 540
    assert sum(request.path == route for request in table.env.http_requests) == 1
    assert any(
        "paused the running clock" in text(m) for m in table.channel.history(viewer=table.gm)
    )


async def test_an_import_inherits_none_of_the_old_clocks_dice(table):
    await table.start(characters=MIRA)
    exported = await table.export()
    table.channel = table.guild.create_text_channel("other")
    await table.start()
    # The NPC gets the id and the test times that Mira has in the file.
    await table.do(table.gm, "character add", name="Lurker", stats=MIRA["Mira"], npc=True)
    await table.do(table.gm, "clock", rate="60")
    await table.wait(21 * 60 + 1)

    imported = await table.do(table.gm, "import", file=("vigil.json", exported))
    await table.tap(table.gm, imported, "Confirm players")
    await table.do(table.gm, "clock", rate="60")
    await table.wait(21 * 60 + 1)
    assert (await table.summary())["waiting"] == ["Mira"]


async def test_a_players_undo_never_moves_a_running_clock_or_logs_anything_twice(table):
    await table.start(characters=MIRA | {"John": "T50 WP22 Int30"})
    await table.do(table.ben, "sleep", duration="1h")
    await table.do(table.ann, "sleep", duration="2h")
    await table.do(table.gm, "clock", rate="60")
    await table.wait(3 * 60)
    await table.do(table.ann, "character edit", stats="T40")
    await table.wait(2 * 60)
    assert "It is" not in text(await table.do(table.ann, "undo"))
    await table.wait(2)

    assert (await table.summary())["clock"] == 480 + 5 * 60 + 2
    log = await table.tap(table.ann, await table.do(table.ann, "log"), "Download")
    assert (await log.response.attachments[0].read()).count(b"wakes from") == 2


async def test_an_undo_that_brings_missed_tests_is_the_gms_and_counts_them_as_passed(table, dice):
    await table.start()
    await table.do(table.ann, "character add", name="Mira", stats=MIRA["Mira"], awake="20h")
    await table.do(table.gm, "clock", rate="60")
    await table.do(table.ann, "sleep")
    await table.wait(120)
    assert "tests would have come" in await table.refused(table.slash(table.ann, "undo"))
    dice.always = 100
    assert "a test since, which I count as passed" in text(await table.do(table.gm, "undo"))
    summary = await table.summary()
    assert (summary["clock"], summary["characters"]["Mira"]["fatigue"]) == (600, 0)


async def test_the_board_follows_a_running_clock_and_the_undoing_of_a_hidden_change(table):
    await table.start(characters=MIRA)
    await table.do(table.gm, "character add", name="Spy", stats=MIRA["Mira"], npc=True)
    await table.do(table.gm, "character edit", who="Spy", hidden=False)
    await table.do(table.gm, "campaign settings", board=True)
    key = table.public()[-1].id

    def board():
        return next(text(message) for message in table.public() if message.id == key)

    await table.do(table.gm, "character edit", who="Spy", hidden=True)
    await table.do(table.gm, "undo")
    assert "Spy" in board()
    await table.do(table.gm, "clock", rate="1")
    await table.wait(601)
    assert "Day 1 08:10" in board()
    assert f"As of <t:{int(table.env.now().timestamp()) - 1}:t>" in board()


async def test_a_running_clock_tells_of_a_crash_and_tells_the_gm_of_a_hidden_collapse(table):
    await table.start(characters=MIRA)
    await table.do(table.gm, "character add", name="Spy", stats="T12 WP30 Int30", npc=True)
    await table.do(table.gm, "effect", who="Mira, Spy", name="Stimm", duration="1h", crash=1)
    await table.do(table.gm, "clock", rate="60")
    await table.wait(61)
    assert "Day 1 09:00 · Mira · Stimm wears off · Fatigue 1/3" in notes(table)[0]
    assert "Spy" not in "".join(map(text, table.public()))
    assert "Spy · collapses" in text((await table.slash(table.gm, "help")).followups[0])


async def test_a_stage_change_under_a_running_clock_follows_the_players_choice(table):
    await table.start("other-suns", {"Ada": "Altani CON2 END20"})
    await table.do(table.ann, "me", dm=True)
    await table.do(table.gm, "clock", rate="60")
    await table.wait(61)
    assert notes(table) == []
    assert "stage 1 → 2" in text(table.ann.user.dm_channel.history()[0])


async def test_a_new_rate_says_that_it_resumes_a_paused_clock(table):
    await table.start()
    await table.do(table.gm, "clock", rate="60", action="pause")
    assert "has resumed" in text(await table.do(table.gm, "clock", rate="10"))


async def test_a_clock_left_alone_merges_its_cards_and_pauses_after_90_game_days(table):
    await table.start(characters=MIRA)
    await table.do(table.ann, "me", roll_for_me=True)
    await table.do(table.gm, "clock", rate="1440")
    before, steps = len(table.public()), (await table.campaign()).last_step
    await table.wait(2 * 3600)

    world = (await table.game()).world
    assert (world.clock, world.running.paused) == (480 + 90 * 1440, True)
    assert len(table.public()) - before <= 14
    assert (await table.campaign()).last_step - steps <= 13
    assert "nobody has played" in notes(table)[-1]
    assert table.pings() == [[table.gm.id]]
    _, _, log = (await table.export()).partition(b'\n"log":')
    keys = re.findall(rb'"roll_key":"([^"]+)"', log)
    assert len(set(keys)) == len(keys) > 100


async def test_a_slow_clock_pauses_after_14_real_days(table):
    await table.start()
    await table.do(table.gm, "clock", rate="1")
    await table.wait(13 * 86400)
    await table.do(table.ann, "me", dm=True)
    await table.wait(15 * 86400)
    world = (await table.game()).world
    assert (world.clock, world.running.paused) == (480 + 27 * 1440, True)


async def test_the_board_shows_that_a_running_clock_is_held_for_a_roll(table):
    await table.start(characters=MIRA)
    await table.do(table.gm, "campaign settings", board=True)
    key = table.public()[-1].id
    await table.do(table.gm, "clock", rate="60")
    await table.wait(21 * 60 + 1)
    board = next(text(message) for message in table.public() if message.id == key)
    assert "Day 2 05:00" in board and "Waiting for Mira" in board
