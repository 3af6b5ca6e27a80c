"""Fate, corrections and typos."""

from tests.play.cast import doubtful_reroll
from tests.table import labels, text

MIRA = {"Mira": "T32 WP35 Int30"}


async def test_fate_says_when_it_withdraws_later_dice(table):
    await table.start(characters=MIRA)
    await table.do(table.gm, "adjust", who="Mira", fatigue=2)
    card = await table.advance("50h")
    await table.do(table.ann, "roll", dice="99 1")
    reply = await table.do(table.ann, "roll", fate=True, dice="1")
    assert "1 later test no longer comes, so those dice are withdrawn" in text(reply)
    assert "Roll mine" in labels(card)


async def test_fate_asks_before_it_discards_an_earlier_fate_roll(table, dice):
    await table.start(characters=MIRA)
    question = await doubtful_reroll(table)
    assert "the Fate spent on it is lost" in text(question) and question.response.ephemeral
    assert (
        sum(bool(r.replaces) for r in (await table.game()).world.advance.runs[0].rolls.values())
        == 1
    )
    dice.always = 1
    await table.tap(table.ann, question, "Re-roll anyway")
    assert not (await table.game()).world.advance.runs[0].turning_points


async def test_a_confirmed_reroll_is_shown_in_public_and_on_the_card(table, dice):
    await table.start(characters=MIRA)
    question = await doubtful_reroll(table)
    dice.always = 1
    reply = await table.tap(table.ann, question, "Re-roll anyway")
    assert not reply.response.ephemeral and "passed" in text(reply)
    assert "Nothing is rolled yet" in text(question)


async def test_a_reroll_from_a_panel_asks_first_too(table, dice):
    await table.start(characters=MIRA)
    await doubtful_reroll(table)
    panel = await table.tap(table.ann, await table.do(table.ann, "status"), "More")
    question = await table.tap(table.ann, panel, "Spend Fate")
    dice.always = 1
    await table.tap(table.ann, question, "Re-roll anyway")
    assert not (await table.game()).world.advance.runs[0].turning_points


async def test_the_question_before_a_reroll_keeps_any_number_of_typed_dice(table):
    await table.start(characters=MIRA)
    await doubtful_reroll(table)
    question = await table.slash(table.ann, "roll", fate=True, dice=" ".join(["11"] * 60))
    assert "entered 11" in text(await table.tap(table.ann, question, "Re-roll anyway"))


async def test_an_old_question_does_not_reroll_a_test_of_a_later_advance(table, dice):
    await table.start(characters=MIRA)
    await doubtful_reroll(table)
    question = await table.slash(table.ann, "roll", fate=True)
    dice.always = 99
    await table.advance("3d", mode="auto")
    before = await table.game()
    assert "Play has moved on" in text(await table.tap(table.ann, question, "Re-roll anyway"))
    assert await table.game() == before


async def test_the_gm_corrects_a_mistyped_die_and_the_log_says_so(table):
    await table.start(characters=MIRA)
    card = await table.advance("22h")
    await table.do(table.ann, "roll", dice="74")
    form = await table.tap(table.gm, card, "Correct a die")
    (roll,) = form.modal["components"][0]["component"]["options"]
    assert roll["label"] == "Day 2 05:00 · Mira"
    await table.gm.submit_modal(form, {"roll": [roll["value"]], "dice": "14"})
    assert (await table.character("Mira")).body.fatigue == 0
    for shown in (card, await table.do(table.ben, "log")):
        assert "entered 14, corrected by the GM from 74 · passed" in text(shown)


async def test_a_typo_in_enter_dice_keeps_what_was_typed(table):
    await table.start(characters=MIRA)
    card = await table.advance("24h")
    form = await table.tap(table.ann, card, "Enter dice")
    refusal = await table.ann.submit_modal(form, {"1": "41 9o 12"})
    assert "“9o” is not a die" in text(refusal)
    again = await table.tap(table.ann, refusal, "Try again")
    assert again.modal["components"][0]["component"]["value"] == "41 9o 12"
    await table.ann.submit_modal(again, {"1": "1d100 (41) 1d100 (9) 1d100 (12)"})
    assert "3 tests passed" in text(card)


async def test_a_reroll_that_opens_the_advance_again_hides_nobodys_later_change(table, dice):
    dice.always = 1
    await table.start(characters=MIRA | {"John": "T50 WP22 Int30"})
    card = await table.advance("34h")
    await table.do(table.ann, "roll", dice="99 99 99 99")
    await table.do(table.ben, "roll")
    await table.do(table.ben, "adjust", fatigue=4)
    risk = "by Day 3 02:00: 80%"
    assert risk in text(await table.do(table.ben, "forecast", time="Day 3 02:00"))

    await table.do(table.ann, "roll", fate=True, dice="2")
    assert (await table.game()).world.is_waiting
    for screen in (card, await table.do(table.ben, "status")):
        assert "On arrival: 34h awake · Fatigue 4/5" in text(screen)
    assert risk in text(await table.do(table.ben, "forecast", time="Day 3 02:00"))
