"""A player who has finished rolling waits on nobody."""

import pytest

from tests.table import labels, text

PAIR = {"Mira": "T32 WP35 Int30", "John": "T50 WP22 Int30"}


@pytest.fixture
async def card(table, dice):
    """An advance to Day 2 07:00 in which Mira has failed her one test, and John is awaited."""
    await table.start(characters=PAIR)
    card = await table.advance("23h")
    await table.do(table.ann, "roll", dice="99")
    dice.always = 1
    return card


async def test_an_order_for_several_is_said_once_and_reads_as_a_sentence(table, card):
    said = text(await table.do(table.gm, "sleep", who="party", duration="4h"))
    assert "Mira and John · on arrival, at 07:00, each sleeps for 4h" in said


async def test_an_order_shows_on_the_card_and_is_carried_out_on_arrival(table, card):
    assert "on arrival, at 07:00, sleeps for 4h" in text(
        await table.do(table.ann, "sleep", duration="4h")
    )
    await table.do(table.ann, "routine", pattern="nightly")
    assert "Then sleeps for 4h\nThen takes up a nightly routine" in text(card)
    await table.restart()
    await table.tap(table.ben, card, "Roll mine")
    mira = await table.character("Mira")
    assert (mira.activity.since, mira.activity.until, mira.routine.pattern) == (
        1860,
        2100,
        "nightly",
    )


async def test_it_moves_with_an_extension(table, card):
    await table.do(table.ann, "sleep", duration="until noon")
    await table.advance("30m")
    await table.tap(table.gm, card, "Roll the rest")
    activity = (await table.character("Mira")).activity
    assert (activity.since, activity.until) == (1890, 2160)


async def test_it_lapses_with_a_stop_and_the_table_is_told(table, card):
    await table.advance("30m")
    await table.tap(table.ann, card, "Sleep")
    stopped = await table.tap(table.gm, card, "Stop here")
    assert (
        "are cancelled for Mira" in text(stopped.followups[0])
        and not stopped.followups[0].ephemeral
    )
    assert not (await table.character("Mira")).activity.asleep


async def test_it_leaves_fate_open_and_is_obeyed_again_after_a_reroll(table, card):
    await table.do(table.ann, "sleep")
    assert "Spend Fate" in labels(await table.panel(table.ann, card, "More"))
    await table.tap(table.ben, card, "Roll mine")
    assert "Spend Fate" in labels(card)
    await table.do(table.ann, "roll", fate=True, dice="1")
    mira = await table.character("Mira")
    assert (mira.body.fatigue, mira.activity.posture, mira.activity.since) == (0, "asleep", 1860)


async def test_fate_leaves_the_order_standing(table, card):
    await table.do(table.ann, "sleep")
    await table.do(table.ann, "roll", fate=True)
    await table.tap(table.ben, card, "Roll mine")
    mira = await table.character("Mira")
    assert (mira.body.fatigue, mira.activity.asleep) == (0, True)


@pytest.mark.parametrize("way_back", ["undo", "wake"])
async def test_the_player_can_take_it_back(table, card, way_back):
    await table.do(table.ann, "sleep")
    await table.do(table.ann, way_back)
    await table.tap(table.ben, card, "Roll mine")
    mira = await table.character("Mira")
    assert (mira.body.fatigue, mira.activity.asleep) == (1, False)


async def test_undoing_it_after_the_arrival_wakes_them_and_keeps_everyones_rolls(table, card):
    await table.do(table.ann, "sleep")
    await table.tap(table.ben, card, "Roll mine")
    await table.do(table.gm, "undo")
    game = await table.game()
    assert (game.world.clock, game.world.is_waiting) == (1860, False)
    assert not (await table.character("Mira")).activity.asleep


async def test_a_player_records_harm_in_public_and_nothing_that_helps(table):
    await table.start(characters=PAIR)
    harm = await table.do(table.ann, "adjust", fatigue=1, note="a blow")
    assert not harm.ephemeral and "−10 to all tests; collapse at 3/3" in text(harm)
    for change in ({"fatigue": -1}, {"awake": "-1h"}, {"fatigue": 1, "who": "John"}):
        assert "GM" in await table.refused(table.slash(table.ann, "adjust", **change))


async def test_an_extension_past_its_end_lapses_it_and_the_card_says_so(table, card):
    await table.do(table.ann, "sleep", duration="until 07:20")
    await table.advance("30m")
    lapse = "Then does nothing, as it is too late to sleep until 07:20"
    assert lapse in text(card)
    await table.tap(table.ben, card, "Roll mine")
    assert lapse in text(card) and not (await table.character("Mira")).activity.asleep


async def test_the_arrived_card_shows_the_order_carried_out(table, card):
    await table.do(table.ann, "sleep", duration="4h")
    await table.tap(table.ben, card, "Roll mine")
    assert "Now: asleep until 11:00" in text(card) and "Then" not in text(card)


async def test_the_picker_offers_those_who_are_still_to_roll_too(table):
    await table.start(characters=PAIR)
    await table.do(table.ann, "character add", name="Kell", stats="T90 WP30 Int30")
    card = await table.advance("22h")
    await table.pick(table.ann, await table.tap(table.ann, card, "Sleep"), "Mira")
    assert [order.character_id for order in (await table.game()).world.orders] == [1]


async def test_undoing_one_order_does_not_log_the_other_again(table, card):
    await table.do(table.ann, "sleep", duration="6h")
    await table.do(table.ann, "routine", pattern="nightly")
    await table.tap(table.ben, card, "Roll mine")
    await table.do(table.gm, "undo")
    mira = await table.character("Mira")
    assert (mira.activity.asleep, mira.routine) == (True, None)
    assert text(await table.do(table.ann, "log", who="Mira")).count("(6h)") == 1


async def test_an_order_that_would_do_nothing_says_why_and_not_that_others_are_awaited(table, card):
    assert "Already awake: Mira" in await table.refused(table.slash(table.ann, "wake"))
