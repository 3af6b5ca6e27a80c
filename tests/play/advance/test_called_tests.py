"""`/test`, and how it meets the other features."""

import pytest

from tests.table import labels, text

PAIR = {"Mira": "T32 WP35 Int30", "John": "T50 WP22 Int30"}
MARCH = {"who": "Mira", "name": "Forced march", "every": "1h", "step": -10}


@pytest.fixture(autouse=True)
async def pair(table):
    await table.start(characters=PAIR)


async def test_one_that_is_due_now_has_a_card_and_costs_fatigue_that_rest_removes(table):
    card = await table.do(table.gm, "test", who="Mira", name="A blow", modifier=-10)
    assert "Now Day 1 08:00\n🎲 Mira to roll\nA blow: Toughness vs 22" in text(card)
    assert "John" not in text(card)
    assert table.pings() == [[table.ann.id]]
    await table.do(table.ann, "roll", dice="23")
    assert (await table.summary())["clock"] == 480
    assert "Next: Toughness vs 32 at Day 2 05:00" in text(await table.do(table.ann, "status"))
    await table.do(table.ann, "rest", duration="1h")
    await table.advance("1h")
    assert (await table.character("Mira")).body.fatigue == 0


async def test_fate_and_undo_work_on_it(table):
    await table.do(table.gm, "test", who="Mira")
    await table.do(table.ann, "roll", dice="99")
    await table.do(table.ann, "roll", fate=True, dice="98")
    assert (await table.character("Mira")).body.fatigue == 1
    await table.do(table.gm, "undo")
    mira = await table.character("Mira")
    assert (mira.body.fatigue, mira.called_tests) == (0, ())


async def test_one_that_repeats_steps_until_its_times_are_up(table, dice):
    dice.always = 1
    await table.do(table.gm, "test", times=3, **MARCH)
    assert "Forced march: Toughness vs 32 at 09:00" in text(await table.do(table.ann, "status"))
    await table.tap(table.ann, await table.advance("6h"), "Roll mine")
    log = text(await table.do(table.ann, "log"))
    assert [f" {target} · rolled" in log for target in (32, 22, 12, 2)] == [True, True, True, False]
    assert not (await table.character("Mira")).called_tests


@pytest.mark.parametrize("way", ["sleep", "off", "button"])
async def test_sleep_or_the_gm_ends_it(table, way):
    await table.do(table.gm, "test", **MARCH)
    if way == "sleep":
        await table.do(table.ann, "sleep")
    elif way == "off":
        await table.do(table.gm, "test", who="party", every="off")
    else:
        await table.tap(table.gm, await table.do(table.gm, "status"), "End tests")
    assert "Roll mine" not in labels(await table.advance("3h"))


async def test_a_forecast_counts_it(table):
    await table.do(table.gm, "adjust", who="Mira", fatigue=2)
    await table.do(table.gm, "test", times=1, **MARCH)
    assert "by 10:00: 78%" in text(await table.do(table.ann, "forecast", time="2h"))


async def test_a_hidden_npcs_test_is_rolled_at_once_and_in_private(table, dice):
    dice.always = 100
    await table.do(table.gm, "character add", name="Lurker", stats=PAIR["Mira"], npc=True)
    seen = len(table.public())
    reply = await table.do(table.gm, "test", who="Lurker")
    assert reply.ephemeral and "Fatigue 1/3" in text(reply)
    assert len(table.public()) == seen


async def test_under_secret_rolls_its_modifier_stays_secret(table):
    await table.do(table.gm, "campaign settings", secret_rolls=True)
    shown = [await table.do(table.gm, "test", modifier=-17, **MARCH), await table.advance("1h")]
    shown += [await table.do(table.ann, command) for command in ("status", "roll", "log")]
    assert not any(
        "17" in text(message).replace(str(table.ann.id), "").split("<t:")[0] for message in shown
    )


async def test_other_suns_points_to_adjust(table):
    table.channel = table.guild.create_text_channel("ship")
    await table.start("other-suns", {"Tal": "Human CON12 END20"})
    assert "/adjust" in await table.refused(table.slash(table.gm, "test", who="Tal"))


async def test_a_stopped_advance_can_be_continued_after_it(table, dice):
    dice.always = 100
    await table.tap(table.gm, await table.advance("3d", mode="auto"), "Stop there")
    card = await table.do(table.gm, "test", who="John")
    await table.tap(table.ben, card, "Roll mine")
    assert (await table.game()).world.clock == 480 + 27 * 60
    await table.tap(table.gm, card, "Continue to Day 4 08:00")
    assert (await table.game()).world.destination == 480 + 72 * 60


async def test_nobody_is_asked_to_roll_while_collapsed(table):
    await table.do(table.gm, "adjust", who="Mira", fatigue=3)
    assert "party except Mira" in await table.refused(table.slash(table.gm, "test", who="party"))
    await table.do(table.gm, "test", who="party except Mira")
    assert (await table.summary())["waiting"] == ["John"]
