"""Where a night in camp meets a march, a collapse, a routine or a running clock."""

import pytest

from tests.play.characters.test_nights import DND, NAMES, STATS, asleep, evening, gm_taps
from tests.table import text

TRIO = NAMES[:3]
MARCH = {"who": "party", "name": "Forced march", "every": "1h"}


async def marchers(table):
    return [one.name for one in (await table.game()).world.characters if one.called_tests]


@pytest.mark.parametrize("ruleset", ["dark-heresy", DND])
async def test_making_camp_ends_a_march_for_the_first_watch_too(table, ruleset):
    await evening(table, ruleset, awake="2h")
    await table.do(table.gm, "test", **MARCH)
    camp = text(await gm_taps(table, "Set a watch"))
    assert "Mira, John, Vex and Kell · Forced march is over" in camp
    assert camp.count("Forced march") == 1
    await table.advance("1h")
    assert not (await table.game()).world.is_waiting


async def test_each_round_of_a_nightly_rota_ends_the_days_march(table, dice):
    await evening(table)
    await table.do(table.gm, "watch", who="party", every="1d")
    await table.advance("21:30")
    await table.do(table.gm, "test", **MARCH)
    await table.advance("23:00")
    assert await marchers(table) == []
    assert not (await table.game()).world.is_waiting


async def test_a_test_goes_on_for_the_watch_on_duty_round_the_clock(table):
    await evening(table, names=TRIO)
    await table.do(table.gm, "test", **MARCH)
    await table.do(table.gm, "watch", who="party", shift="8h", every="1d")
    assert await marchers(table) == ["Mira"]


async def test_a_rest_that_pauses_a_march_is_not_called_useless(table):
    await evening(table)
    assert "will earn nothing" in text(await table.do(table.ann, "rest", duration="1h"))
    await table.do(table.gm, "test", **MARCH)
    assert "⚠️" not in text(await table.do(table.ben, "rest", duration="1h"))


@pytest.mark.parametrize("camp", ["Set a watch", "Party sleeps"])
async def test_back_to_sleep_takes_one_whom_the_ambush_woke_from_a_collapse(table, camp):
    await evening(table, "dark-heresy", names=TRIO, awake="2h")
    await table.do(table.gm, "adjust", who="Vex", fatigue=5)
    await gm_taps(table, camp)
    await table.advance("1h")
    await gm_taps(table, "Wake party")
    assert await asleep(table) == []
    assert "Vex" in text(await gm_taps(table, "Back to sleep"))
    assert "Vex" in await asleep(table)


async def test_the_night_offered_after_an_ambush_gives_no_shift_to_one_who_collapsed(table):
    await evening(table, "dark-heresy")
    await gm_taps(table, "Set a watch")
    await table.advance("1h")
    await gm_taps(table, "Wake party")
    await table.do(table.gm, "adjust", who="Mira", fatigue=5)
    await table.advance("2h")
    await table.tap(table.gm, await gm_taps(table, "Back to sleep"), "Take that rota")
    characters = (await table.game()).world.characters
    assert [one.name for one in characters if one.watch] == NAMES[1:]
    assert "Mira" in await asleep(table)


async def test_the_card_tells_of_waking_from_a_resumed_sleep_despite_a_routine(table):
    await table.start(characters={"Mira": "T32 WP35 Int30"})
    await table.do(table.gm, "routine", who="party", pattern="nightly")
    await table.advance("03:00")
    await gm_taps(table, "Wake party")
    await gm_taps(table, "Back to sleep")
    assert "07:00 · wakes from 4h of sleep · a short sleep" in text(await table.advance("8h"))


@pytest.mark.parametrize("ruleset", STATS)
@pytest.mark.parametrize("habit", ["routine", "watch"])
async def test_stay_up_is_not_too_late_at_the_minute_of_bedtime(table, ruleset, habit):
    await evening(table, ruleset, awake="2h")
    options = {"pattern": "nightly"} if habit == "routine" else {"every": "1d"}
    await table.do(table.gm, habit, who="party", **options)
    await table.advance("1d", mode="auto")
    assert len(await asleep(table)) >= 3

    assert "stay up until Day 3 06:00" in text(await gm_taps(table, "Stay up"))
    await table.advance("1h", mode="auto")
    assert await asleep(table) == []


async def test_a_running_clock_says_once_that_someone_becomes_fatigued(table):
    await evening(table, "pathfinder-2e", names=["Mira"])
    await table.do(table.gm, "clock", rate="60")
    await table.wait(4 * 60)
    told = [text(message) for message in table.public() if "⏰" in text(message)]
    assert len(told) == 1
    assert told[0].count("⏰") == 1 and "Mira · becomes fatigued" in told[0]


async def test_the_reply_to_an_ambush_says_each_penalty_once(table):
    await evening(table, names=TRIO)
    await table.do(table.gm, "adjust", who="Mira", fatigue=1)
    await gm_taps(table, "Set a watch")
    await table.advance("1h")
    ambush = text(await gm_taps(table, "Wake party"))
    assert ambush.count("Disadvantage on ability checks") == 1
    assert "Next:" not in ambush


async def test_benching_a_pair_names_their_shift_once(table):
    await evening(table)
    await table.do(table.gm, "watch", who="Mira + John, Vex + Kell", shift="12h", every="1d")
    said = text(await table.do(table.gm, "character edit", who="Mira, John", bench=True))
    assert said.count("Nobody stands") == 1 and "the shifts of Mira and John" in said
