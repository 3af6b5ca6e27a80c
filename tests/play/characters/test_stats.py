"""Scores that are asked about, and bonuses that follow their stats."""

import json

import pytest

from tests.table import controls, labels, text
from tests.transfer.play import carried

ANSWERS = pytest.mark.parametrize(("answer", "bonus"), [("Score", 2), ("Bonus", 15)])


async def con(table, name):
    return dict((await table.character(name)).body.stats)["CON"]


@ANSWERS
@pytest.mark.parametrize("way", ["typed", "form", "roster"])
async def test_a_number_that_could_be_a_score_is_asked_about(table, way, answer, bonus):
    await table.start("dnd-5e-2014")
    if way == "typed":
        question = await table.slash(table.ann, "character add", name="Cy", stats="CON 15")
    elif way == "form":
        form = await table.slash(table.ann, "character add", name="Cy")
        question = await table.ann.submit_modal(form, {"CON": "15"})
    else:
        file = ("party.csv", b"Name,AC,Con\nCy,17,15")
        question = await table.slash(table.ann, "character import", file=file)
    assert question.response.ephemeral and not (await table.game()).world.characters
    assert labels(question) == ["Score: CON +2", "Bonus: CON +15"]

    result = await table.tap(table.ann, question, answer)
    assert await con(table, "Cy") == bonus and not result.response.ephemeral
    said = "".join(map(text, [result, *result.followups]))
    assert ("Proficiency is not counted" in said) == (answer == "Score")


@ANSWERS
async def test_the_answer_goes_to_the_character_who_was_picked(table, answer, bonus):
    await table.start("dnd-5e-2014", {"Cy": "CON1"})
    await table.do(table.ann, "character add", name="Di", stats="CON1")
    picker = await table.slash(table.ann, "character edit", stats="CON 15")
    question = await table.ann.select(picker.response, [controls(picker)[0]["options"][1]["value"]])
    await table.tap(table.ann, question, answer)
    assert (await con(table, "Cy"), await con(table, "Di")) == (1, bonus)


async def test_a_high_bonus_is_not_asked_about_again_in_the_form(table):
    await table.start("dnd-5e-2014", {"Cy": "CON+9"})
    form = await table.slash(table.ann, "character edit")
    assert "'+9'" in repr(form.modal)
    assert "CON+9 REST4" in text(await table.ann.submit_modal(form, {"CON": "+9", "REST": "4"}))


@pytest.mark.parametrize("way", ["typed", "form", "roster"])
@pytest.mark.parametrize(
    ("stats", "in_form", "tb"),
    [("T38", "", 4), ("T38 TB3", "", 4), ("T38 (x2)", "x2", 8), ("T38 TB6", "6", 7)],
)
async def test_a_bonus_follows_its_stat(table, way, stats, in_form, tb):
    await table.start(characters={"Mira": f"{stats} WP35 Int30"})
    if way == "typed":
        reply = await table.do(table.ann, "character edit", stats="T43")
    elif way == "form":
        form = await table.slash(table.ann, "character edit")
        assert not in_form or repr(in_form) in repr(form.modal)
        boxes = {"toughness": "43", "willpower": "35", "intelligence": "30"}
        reply = await table.ann.submit_modal(form, boxes | {"toughness_bonus": in_form})
    else:
        file = ("party.csv", b"Name,T,WP,Int\nMira,43,35,30")
        preview = await table.do(table.ann, "character import", file=file)
        reply = await table.tap(table.ann, preview, "Update")
    assert f"Toughness Bonus is now {tb}" in text(reply) and f"Fatigue 0/{tb}" in text(reply)


async def test_a_bonus_that_an_edit_gives_is_taken_as_given(table):
    await table.start(characters={"Mira": "T38 (x2) WP35 Int30"})
    assert "T43 WP35 Int30 TB5" in text(
        await table.do(table.ann, "character edit", stats="T43 TB5")
    )
    await table.do(table.ann, "character edit", stats="TB4")
    assert (await table.character("Mira")).body.sheet.toughness_bonus is None


async def test_an_edit_that_would_take_a_bonus_past_its_limit_is_refused(table):
    await table.start(characters={"Mira": "T38 (x3) WP35 Int30"})
    edit = table.slash(table.ann, "character edit", stats="T150")
    assert "Toughness Bonus must be a whole number from 0 to 40" in await table.refused(edit)


async def test_the_form_takes_a_bonus_in_brackets(table):
    await table.start()
    form = await table.slash(table.ann, "character add", name="Vex")
    boxes = {"toughness": "42 (8)", "willpower": "30", "intelligence": "28"}
    assert "T42 WP30 Int28 TB8" in text(await table.ann.submit_modal(form, boxes))


async def test_a_multiple_survives_an_export_with_an_open_advance(table):
    await table.start(characters={"Mira": "T25 (x2) WP35 Int30"})
    await table.advance("30h")
    assert (await table.game()).world.open_advance
    channel = await carried(table, json.loads(await table.export()))
    (mira,) = (await table.campaign(channel)).game.world.characters
    assert (mira.body.sheet.toughness_bonus, mira.body.sheet.tb) == ("x2", 4)
