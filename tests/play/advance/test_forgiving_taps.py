"""A slip of the thumb costs nothing."""

import pytest

from bot.cogs.button_table import HANDLERS
from bot.cogs.double_taps import SECONDS_APART
from bot.views import buttons
from tests.table import labels, text

PAIR = {"Mira": "T32 WP35 Int30", "John": "T50 WP22 Int30"}


@pytest.fixture
async def pair(table, monkeypatch):
    """With the guard against double taps, which other tests do without."""
    monkeypatch.setattr("bot.cogs.double_taps.SECONDS_APART", SECONDS_APART)
    await table.start(characters=PAIR)
    return table


def test_every_kind_of_button_has_a_handler():
    assert {*HANDLERS, buttons.Resume} == set(buttons.KINDS.values())


async def test_a_second_tap_does_not_land_on_the_button_that_took_the_firsts_place(pair):
    card = await pair.advance("22h")
    await pair.tap(pair.ann, card, "Roll mine")
    await pair.wait(0.5)
    await pair.tap(pair.ann, card, "Sleep")
    assert not (await pair.character("Mira")).activity.asleep

    await pair.tap(pair.ben, card, "Sleep")
    await pair.wait(0.5)
    await pair.tap(pair.ann, card, "Sleep")
    assert all(one.activity.asleep for one in (await pair.game()).world.characters)


async def test_a_double_tap_on_8h_advances_8_hours_and_another_button_still_works(pair):
    panel = await pair.panel(pair.gm, await pair.do(pair.gm, "status"), "GM")
    for label in ("+8h", "+8h", "+1h"):
        await pair.tap(pair.gm, panel, label)
    assert (await pair.game()).world.clock == (8 + 8 + 1) * 60


@pytest.mark.parametrize("label", ["Roll mine", "Enter dice"])
async def test_a_refused_tap_redraws_its_panel(table, label):
    await table.start(characters=PAIR)
    card = await table.advance("24h")
    panel = await table.panel(table.ann, card, "More")
    await table.do(table.ann, "roll")
    assert "Nothing is left to roll" in await table.refused(table.tap(table.ann, panel, label))
    assert label not in labels(panel)
    await table.tap(table.ann, panel, "Sleep")
    assert (await table.game()).world.orders


async def test_no_refusal_of_a_stale_button_says_to_type(table, dice):
    dice.always = 99
    await table.start(characters=PAIR)
    card = await table.advance("30h")
    await table.do(table.ann, "roll", dice="99 99 99 99")
    panels = [(table.ben, "More"), (table.ann, "More"), (table.gm, "GM")]
    stale = [
        (user, await table.panel(user, card, name), label)
        for user, name in panels
        for label in labels(await table.panel(user, card, name))
        if label.startswith(("Roll", "Enter", "Spend", "Stop", "Correct", "Details", "Undo"))
    ]
    await table.do(table.gm, "undo")
    assert len(stale) > 10
    for user, panel, label in [*stale, (table.ann, await table.do(table.ann, "status"), "GM")]:
        refusal = await table.refused(table.tap(user, panel, label))
        assert " /" not in refusal.partition("The latest is")[0], refusal


async def test_more_has_undo_for_a_players_own_latest_change(table):
    await table.start(characters=PAIR)
    reply = await table.do(table.ann, "sleep")
    assert "Undo" not in labels(await table.panel(table.ben, reply, "More"))
    panel = await table.panel(table.ann, reply, "More")
    assert "Undo takes back /sleep Mira" in text(panel)
    await table.tap(table.ann, panel, "Undo")
    assert not (await table.character("Mira")).activity.asleep and "Undo" not in labels(panel)


async def test_more_has_no_undo_that_would_be_refused(table):
    await table.start(characters=PAIR)
    dose = {"name": "Recaf", "duration": "4h", "modifier": 10, "save": True, "players": True}
    await table.do(table.gm, "effect", who="John", **dose)
    card = await table.advance("24h")
    panel = await table.panel(table.ann, card, "More")
    await table.pick(table.ann, panel, "Recaf")
    assert "Undo" in labels(panel)
    await table.tap(table.ann, panel, "Roll one")
    assert "Undo" not in labels(panel)
    assert "only the GM" in await table.refused(table.slash(table.ann, "undo"))


@pytest.mark.parametrize("typo", ["4o", "14 15", "101"])
async def test_a_typo_in_a_correction_keeps_the_form(table, typo):
    await table.start(characters=PAIR)
    card = await table.advance("22h")
    await table.do(table.ann, "roll", dice="94")
    form = await table.tap(table.gm, card, "Correct a die")
    (roll,) = (option["value"] for option in form.modal["components"][0]["component"]["options"])
    refused = await table.gm.submit_modal(form, {"roll": [roll], "dice": typo})

    again = await table.tap(table.gm, refused.followups[0], "Try again")
    which, dice = (field["component"] for field in again.modal["components"])
    assert which["options"][0]["default"] and dice["value"] == typo
    await table.gm.submit_modal(again, {"roll": [roll], "dice": "14"})
    assert (await table.character("Mira")).body.fatigue == 0
