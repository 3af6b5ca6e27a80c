"""Where undo meets a handover, a running clock, a secret or a changed rule."""

import pytest

from tests.table import text

MIRA = {"Mira": "T32 WP40 Int30"}
PAIR = MIRA | {"John": "T45 WP30 Int30"}
CULTIST = {"name": "Cultist", "stats": "T30 WP30 Int30", "npc": True}


@pytest.mark.parametrize(
    "change",
    [
        {"who": "Mira", "stats": "T40"},
        {"who": "Cultist", "hidden": False},
    ],
)
async def test_after_a_handover_the_old_gm_can_neither_undo_nor_redo(table, change):
    await table.start(characters=MIRA)
    await table.do(table.gm, "character add", **CULTIST)
    await table.do(table.gm, "character add", name="Own", stats="T30 WP30 Int30")
    await table.do(table.gm, "character edit", **change)
    undone = await table.do(table.gm, "undo")
    await table.do(table.gm, "campaign gm", user=table.ben, only=True)
    before = await table.game()
    await table.refused(table.tap(table.gm, undone, "Redo"))
    await table.refused(table.slash(table.gm, "undo"))
    assert await table.game() == before


async def test_undoing_a_new_day_length_in_an_open_advance_puts_all_back(table):
    await table.start(characters=PAIR)
    await table.do(table.gm, "routine", who="John", pattern="nightly", at="22:00")
    await table.advance("2d")
    await table.do(table.ann, "roll", dice="99")
    before = await table.game()
    await table.do(table.gm, "campaign calendar", day_length="20h")
    await table.do(table.gm, "undo")
    game = await table.game()
    assert (game.table, game.world.characters) == (before.table, before.world.characters)
    assert game.world.advance.runs == before.world.advance.runs


async def test_the_time_that_a_clock_has_run_is_undone_first_and_nothing_is_rolled(table, dice):
    await table.start(characters=MIRA)
    await table.do(table.gm, "routine", who="Mira", pattern="nightly")
    start = (await table.game()).world
    await table.do(table.gm, "clock", rate="1440")
    await table.wait(120)
    assert "paused" in text(await table.do(table.gm, "undo"))
    world = (await table.game()).world
    assert (world.clock, world.characters) == (start.clock, start.characters)
    await table.wait(120)
    await table.do(table.gm, "undo")
    await table.do(table.gm, "undo")
    assert (await table.summary())["characters"]["Mira"]["hours_awake"] == 0


async def test_undos_across_a_pause_start_no_clock_and_every_redo_still_works(table):
    await table.start(characters=MIRA)
    await table.do(table.gm, "clock", rate="60")
    await table.wait(60)
    await table.do(table.gm, "clock", action="pause")
    await table.do(table.gm, "adjust", who="Mira", fatigue=1)
    before = (await table.game()).world
    undone = []
    for _ in range(4):
        undone.append(await table.do(table.gm, "undo"))
        await table.wait(24 * 60)
    assert table.pings() == []
    for message in reversed(undone):
        await table.tap(table.gm, message, "Redo")
        await table.wait(60)
    world = (await table.game()).world
    assert (world.clock, world.characters, world.running.paused) == (540, before.characters, True)


@pytest.mark.parametrize(
    ("ruleset", "stats"), [("pathfinder-2e", "REST8"), ("other-suns", "Human CON10 END20")]
)
async def test_a_player_cannot_undo_away_what_a_running_clock_has_done(table, ruleset, stats):
    await table.start(ruleset, {"Mira": stats})
    await table.do(table.gm, "clock", rate="60")
    await table.do(table.ann, "sleep")
    await table.do(table.ann, "wake")
    await table.wait(40 * 60)
    tired = await table.summary()
    await table.refused(table.slash(table.ann, "undo"))
    assert await table.summary() == tired


async def test_an_advance_can_be_redone_after_a_reminder_was_set_and_undone(table):
    await table.start(characters=MIRA)
    await table.advance("8h")
    undone = await table.do(table.gm, "undo")
    await table.do(table.gm, "remind", time="3d", note="The ship leaves")
    await table.do(table.gm, "undo")
    await table.tap(table.gm, undone, "Redo")
    assert (await table.summary())["clock"] == 16 * 60
    assert "/advance" in text(await table.do(table.gm, "undo"))


async def test_the_gm_is_not_told_of_a_collapse_that_they_have_undone(table, dice):
    dice.always = 100
    await table.start()
    await table.do(table.gm, "character add", **CULTIST, awake="19h")
    await table.do(table.gm, "clock", rate="60")
    await table.wait(12 * 60)
    undone = await table.slash(table.gm, "undo")
    later = await table.slash(table.gm, "status")
    told = [text(message) for result in (undone, later) for message in result.followups]
    assert "collapses" not in " ".join([text(undone), *told])


async def test_a_second_dose_renews_with_the_numbers_that_it_has(table):
    await table.start(characters=MIRA)
    await table.do(table.gm, "effect", who="Mira", name="Stim", duration="4h", modifier=10, crash=1)
    await table.advance("1h")
    await table.do(table.gm, "effect", who="Mira", name="stim")
    await table.do(table.gm, "effect", who="Mira", name="stim", modifier=20)
    (effect,) = (await table.character("Mira")).effects
    assert (effect.until, effect.dose.modifier, effect.dose.crash) == (13 * 60, 20, 1)


async def test_a_collapsed_character_cannot_dose_themselves(table):
    await table.start(characters=MIRA)
    preset = {"name": "Stim", "duration": "4h", "modifier": 10, "players": True}
    await table.do(table.gm, "effect", **preset, save=True)
    await table.do(table.gm, "adjust", who="Mira", fatigue=5)
    assert "only the GM" in await table.refused(table.slash(table.ann, "effect", name="Stim"))
