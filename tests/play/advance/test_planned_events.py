"""Reminders that are secret or that stop time, and a forced march with a DC."""

import pytest

from rules.gametime import HOUR
from tests.table import labels, text

START = 8 * HOUR
PARTY = {"Mira": "CON2", "John": "CON0"}


@pytest.fixture(autouse=True)
async def campaign(table):
    await table.start("dnd-5e-2014", PARTY)


async def clock(table):
    return (await table.game()).world.clock


async def gm_panel(table):
    return await table.panel(table.gm, await table.do(table.gm, "status"), "GM")


@pytest.mark.parametrize("option", ["secret", "stop"])
async def test_both_options_are_the_gm_s(table, option):
    attempt = table.slash(table.ann, "remind", time="1h", note="Boo", **{option: True})
    assert "GM" in await table.refused(attempt)


async def test_a_confirmation_says_who_will_see_it(table):
    for_all = await table.do(table.gm, "remind", time="1h", note="Bells")
    secret = await table.do(table.gm, "remind", time="1h", note="Boo", secret=True)
    assert "Everyone in this channel will see it" in text(for_all)
    assert "Only the GM will see it" in text(secret)


@pytest.mark.parametrize("mode", ["play", "auto", "downtime"])
async def test_any_advance_stops_at_a_reminder_and_continue_goes_on(table, mode):
    await table.do(table.gm, "remind", time="3h", note="The gates open", stop=True)
    card = await table.advance("8h", mode=mode)
    assert (await clock(table), "stopped short of" in text(card)) == (START + 3 * HOUR, True)
    assert "The gates open" in text(table.public()[-1])
    await table.tap(table.gm, await gm_panel(table), "Continue")
    assert await clock(table) == START + 8 * HOUR


async def test_to_players_an_advance_cut_short_in_secret_was_aimed_there(table):
    await table.do(table.gm, "remind", time="3h", note="Ambush", secret=True, stop=True)
    before = len(table.public())
    result = await table.slash(table.gm, "advance", time="8h")

    assert result.response.ephemeral
    (card,) = table.public()[before:]
    seen = text(card) + text(await table.do(table.ann, "log"))
    assert "/advance 3h to Day 1 11:00" in seen
    assert not any(word in seen for word in ("Ambush", "16:00", "8h", "stopped"))
    assert any("Ambush" in text(m) for m in table.channel.history(viewer=table.gm))
    assert "Continue to Day 1 16:00" in labels(await gm_panel(table))


async def test_an_extension_can_t_pass_a_stop_nor_a_stop_be_set_behind_one(table):
    await table.do(table.gm, "remind", time="30h", note="Siege", stop=True)
    await table.advance("2d")
    assert "stops time" in await table.refused(table.slash(table.gm, "advance", time="1h"))
    late = table.slash(table.gm, "remind", time="1h", note="Late", stop=True)
    assert "already heading past" in await table.refused(late)


async def test_a_running_clock_pauses_at_a_reminder(table):
    await table.do(table.gm, "remind", time="2h", note="Ambush", secret=True, stop=True)
    await table.do(table.gm, "clock", rate="60")
    await table.wait(300)
    world = (await table.game()).world
    assert (world.clock, world.running.paused) == (START + 2 * HOUR, True)
    assert not any("Ambush" in text(message) for message in table.public())
    assert "The running clock is paused" in text(table.public()[-1])


async def test_a_reminder_set_for_a_date_keeps_it(table):
    months = "Frost 30, Thaw 30, Midsummer 1, Harvest 30"
    await table.do(table.gm, "campaign calendar", months=months, date="1 Frost 100")
    await table.do(table.gm, "remind", time="Midsummer", note="Feast")
    await table.do(table.gm, "remind", time="3d", note="Debt")
    result = await table.slash(table.gm, "campaign calendar", date="11 Thaw 100")
    listed = text(await table.do(table.gm, "remind"))
    assert "Midsummer 100 06:00 · Feast" in listed
    assert "14 Thaw 100 08:00 · Debt" in listed
    assert "Feast" in text(result.followups[0])
    assert "Feast" not in text(result)


async def test_a_forced_march_lists_its_dcs_and_warns_of_one_that_can_t_be_met(table, dice):
    reply = await table.do(table.gm, "test", who="party", dc=11, step=1, every="1h", times=12)
    assert "DC 11, 12, 13" in text(reply)
    assert "John: no roll can meet DC 21" in text(reply)
    assert "Mira: no roll" not in text(reply)
    dice.always = 11
    await table.advance("3h", mode="auto")
    characters = (await table.summary())["characters"]
    assert (characters["Mira"]["level"], characters["John"]["level"]) == (0, 2)


async def test_called_tests_wait_during_a_rest(table):
    await table.do(table.gm, "test", who="party", dc=11, every="1h")
    await table.advance("30m")
    assert "at 11:00" in text(await table.do(table.ann, "rest", duration="2h"))
    await table.advance("2h29")
    assert (await table.summary())["waiting"] == ["John"]


async def test_a_game_that_rolls_under_has_no_dc(table):
    table.channel = table.guild.create_text_channel("other")
    await table.start("dark-heresy", {"Mira": "T32 WP35 Int30"})
    assert "modifier" in await table.refused(table.slash(table.gm, "test", who="Mira", dc=11))


async def test_a_stop_says_that_a_reminder_already_posted_will_come_again(table, dice):
    await table.do(table.gm, "adjust", who="Mira", fatigue=5)
    await table.do(table.gm, "remind", time="47h", note="The gates open")
    await table.do(table.gm, "remind", time="47h", note="The cult attacks", secret=True)
    dice.always = 1
    card = await table.advance("2d", mode="auto")
    await table.tap(table.gm, card, "Stop there")
    assert "1 reminder above is for a later time, and will come again" in text(table.public()[-1])
