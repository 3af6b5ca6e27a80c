"""A re-roll or a correction changes how many dice a later test takes."""

from tests.rules.house.files import night_shift
from tests.table import text

# A d20 under 12 at 20, 24 and 28 hours. With any Strain, the worse of two counts.
WORSE_WHEN_STRAINED = night_shift(
    dice='"d20"', limit=3, modifiers='\nworst_of_two = "level"', knockout=None
)


async def begin(table, rule=WORSE_WHEN_STRAINED, time="28h"):
    await table.start("house", {"Mira": "GRIT12"}, rules=("rule.toml", rule.encode()))
    return await table.advance(time)


async def correct_first_roll(table, card, dice):
    form = await table.tap(table.gm, card, "Correct a die")
    first = form.modal["components"][0]["component"]["options"][-1]
    return await table.gm.submit_modal(form, {"roll": [first["value"]], "dice": dice})


async def faces(table):
    (run,) = (await table.game()).world.advance.runs
    return [roll.faces for roll in run.rolls.values()]


async def test_a_reroll_keeps_the_first_of_two_dice(table, dice):
    await begin(table, time="24h")
    dice.queue += [20, 3, 5, 2]
    await table.do(table.ann, "roll")
    reply = await table.do(table.ann, "roll", fate=True)
    assert await faces(table) == [(2,), (3,)]
    assert "rolled 3 (5 set aside) · passed" in text(reply)


async def test_dice_that_were_set_aside_come_back(table):
    card = await begin(table)
    await table.do(table.ann, "roll", dice="20 3 15 4 5")
    await correct_first_roll(table, card, "2")
    assert await faces(table) == [(2,), (3,), (4,)]
    await correct_first_roll(table, card, "19")
    assert await faces(table) == [(19,), (3, 15), (4, 5)]
    assert (await table.character("Mira")).body.level == 2


async def test_one_more_die_is_asked_for_and_later_dice_wait_for_it(table, dice):
    card = await begin(table)
    await table.do(table.ann, "roll", dice="2 15 3 4")
    await correct_first_roll(table, card, "20")
    assert "worse of two (1 more die)" in text(card)
    said = "\n".join(map(text, table.public()))
    assert "The dice already rolled are kept" in said
    assert "no longer comes" not in said

    dice.queue += [1]
    await table.tap(table.ann, card, "Roll mine")
    assert await faces(table) == [(20,), (15, 1), (3, 4)]
    assert "entered 15, 1 · 15 counts: failed" in text(await table.do(table.ben, "log"))


async def test_a_forecast_and_an_export_count_the_kept_dice(table):
    card = await begin(table)
    await table.do(table.ann, "roll", dice="2 3 15")
    await correct_first_roll(table, card, "20")
    # The 3 leaves the second test to one die, which fails on 13 to 20. The 15 fails the third.
    risk = "Strain 3 by 12:00: 40%"
    assert risk in text(await table.do(table.ann, "forecast", time="Day 2 12:00"))

    exported, table.channel = await table.export(), table.guild.create_text_channel("elsewhere")
    await table.do(table.gm, "import", file=("vigil.json", exported))
    assert risk in text(await table.do(table.gm, "forecast", time="Day 2 12:00"))
    await table.do(table.gm, "roll", who="Mira", dice="13 1")
    assert await faces(table) == [(20,), (3, 13), (15, 1)]


async def test_a_test_that_could_not_pass_for_a_while_gets_its_dice_back(table):
    rule = night_shift(dice='"d20"', limit=5, modifiers='{ strained = "-20 * level" }')
    card = await begin(table, rule)
    await table.do(table.ann, "roll", dice="2 3 4")
    await correct_first_roll(table, card, "20")
    assert await faces(table) == [(20,), (), ()]
    await correct_first_roll(table, card, "1")
    assert await faces(table) == [(1,), (3,), (4,)]


async def test_undoing_an_extension_withdraws_its_dice_for_good(table):
    await begin(table, time="20h")
    await table.advance("8h")
    await table.do(table.ann, "roll", dice="2 3 4")
    await table.do(table.gm, "undo")
    (run,) = (await table.game()).world.advance.runs
    assert [roll.faces for roll in run.known_rolls.values()] == [(2,)]
