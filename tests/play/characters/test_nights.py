"""A night as tables play it: camp, ambush, back to bed, a stake-out, and a forgotten bedtime."""

import pytest

from bot.services.core.unit_of_work import rules_of
from rules.gametime import HOUR
from tests.table import button, labels, text

NAMES = ["Mira", "John", "Vex", "Kell"]
STATS = {
    "dark-heresy": "T50 WP80 Int30",
    "other-suns": "Human CON12 END20",
    "dnd-5e-2014": "CON2",
    "dnd-5e-2024": "CON2",
    "pathfinder-2e": "REST8",
}
DND = "dnd-5e-2014"


async def evening(table, ruleset=DND, start="22:00", names=NAMES, awake="14h"):
    await table.start(ruleset, dict.fromkeys(names, STATS[ruleset]), start=start)
    await table.do(table.gm, "adjust", who="party", awake=awake)
    return await table.do(table.gm, "status")


async def gm_taps(table, label):
    """On the GM's panel. Returns the newest public message."""
    panel = await table.panel(table.gm, await table.do(table.gm, "status"), "GM")
    await table.tap(table.gm, panel, label)
    await table.wait(2)
    return table.public()[-1]


async def gm_labels(table):
    return labels(await table.panel(table.gm, await table.do(table.gm, "status"), "GM"))


async def asleep(table):
    return [
        name for name, state in (await table.summary())["characters"].items() if state["asleep"]
    ]


async def hours_awake(table):
    game = await table.game()
    sheet = rules_of(game.table).sheet
    return {c.name: sheet.minutes_awake(c.body) / HOUR for c in game.world.characters}


@pytest.mark.parametrize("ruleset", STATS)
async def test_camp_ambush_back_to_bed_and_dawn_from_buttons_alone(table, ruleset):
    await evening(table, ruleset)
    camp = await gm_taps(table, "Set a watch")
    assert text(camp).count("a full") == 4
    await gm_taps(table, "+1h")

    ambush = await gm_taps(table, "Wake party")
    assert "put the rota on hold" in text(ambush)
    assert await asleep(table) == []

    await table.tap(table.gm, ambush, "Back to sleep")
    assert len(await asleep(table)) == 3
    if button(table.public()[-1], "Take that rota"):
        await table.tap(table.gm, table.public()[-1], "Take that rota")
    await gm_taps(table, "Dawn")
    while any(c.watch for c in (await table.game()).world.characters):
        await gm_taps(table, "Next")
    assert await asleep(table) == []
    assert max((await hours_awake(table)).values()) < 10


@pytest.mark.parametrize("ruleset", STATS)
async def test_a_stake_out_skips_one_night_of_a_routine(table, dice, ruleset):
    await evening(table, ruleset, start="20:00", awake="2h")
    await table.do(table.gm, "routine", who="party", pattern="nightly")
    reply = await gm_taps(table, "Stay up")
    assert "Mira, John, Vex and Kell stay up until Day 2 06:00" in text(reply)
    assert "Stay up" not in await gm_labels(table)

    await gm_taps(table, "Dawn")
    assert set((await hours_awake(table)).values()) == {12}
    dice.always = 1 if ruleset == "dark-heresy" else 20
    await table.advance("23:00", mode="auto")
    assert await asleep(table) == NAMES


async def test_the_shifts_come_later_by_the_time_lost_and_the_last_takes_what_was_added(table):
    await evening(table, "dnd-5e-2024")
    await table.do(table.gm, "watch", who="party")
    await table.advance("03:00")
    woken = text(await table.do(table.gm, "wake", who="party"))
    assert "keep 5h towards a full rest, if back asleep before 04:00" in woken
    await table.advance("5m")

    back = text(await gm_taps(table, "Back to sleep"))

    assert "Mira and John sleep until 07:05" in back
    assert "Vex watches 03:05–04:05" in back
    assert "Kell watches 04:05–07:05" in back
    assert "⚠️" not in back
    await table.advance("07:05")
    assert set((await hours_awake(table)).values()) == {0}


async def test_a_night_that_was_lost_says_so_and_offers_one_that_pays(table):
    await evening(table)
    await table.do(table.gm, "sleep", who="party")
    await table.advance("03:00")
    await table.do(table.gm, "wake", who="party")
    await table.advance("1h")
    back = await gm_taps(table, "Back to sleep")
    assert "sleep until 07:00" in text(back)
    assert "that earns no full rest" in text(back)
    assert "sleep until 12:00" in text(await table.tap(table.gm, back, "Sleep until rested"))


@pytest.mark.parametrize(("ruleset", "lapses"), [(DND, "06:30"), ("other-suns", "06:00")])
async def test_a_hold_lasts_for_the_night_or_the_pause_whichever_is_later(table, ruleset, lapses):
    await evening(table, ruleset)
    await table.do(table.gm, "watch", who="party")
    await table.advance("05:30")
    assert f"until {lapses} at the latest" in text(await table.do(table.gm, "wake", who="party"))
    await table.advance("29m" if lapses == "06:00" else "59m")
    assert "Back to sleep" in await gm_labels(table)
    await table.advance("1m")
    assert "Back to sleep" not in await gm_labels(table)


async def test_one_who_is_woken_alone_rejoins_with_sleep(table):
    await evening(table)
    await table.do(table.gm, "watch", who="party")
    await table.advance("23:00")
    await table.do(table.ben, "wake")
    await table.advance("10m")
    assert await asleep(table) == ["Vex", "Kell"]
    assert "John watches 00:00–02:00" in text(await table.do(table.ben, "sleep"))
    await table.advance("06:10")
    assert (await hours_awake(table))["John"] == 0


async def test_round_the_clock_only_the_sleep_under_way_is_lost(table):
    await evening(table, "dark-heresy", start="08:00", awake="1h")
    await table.do(table.gm, "watch", who="Mira + John, Vex + Kell", shift="12h", every="1d")
    await table.advance("2h")
    assert "Mira and John stay on watch" in text(await table.do(table.gm, "wake", who="party"))
    await table.advance("20:30")
    assert await asleep(table) == ["Mira", "John"]


async def test_a_player_who_stays_up_keeps_their_shift(table):
    status = await evening(table)
    await table.do(table.gm, "watch", who="party", every="1d")
    await table.advance("Day 2 12:00")
    await table.tap(table.ben, await table.panel(table.ben, status, "More"), "Stay up")
    await table.advance("Day 3 01:00")
    assert "John · 19h awake · on watch" in text(await table.do(table.ben, "status"))
    await table.advance("2h")
    assert await asleep(table) == ["Mira", "Kell"]


@pytest.mark.parametrize("plan", ["routine", "watch", "sleep"])
async def test_wake_until_sends_them_back_to_bed_if_their_plan_has_them_asleep(table, plan):
    await evening(table)
    await table.do(
        table.gm, plan, who="party", **{"pattern": "nightly"} if plan == "routine" else {}
    )
    assert "stays up until Day 2 02:00" in text(await table.do(table.ann, "wake", until="02:00"))
    await table.advance("01:59")
    assert "Mira" not in await asleep(table)
    await table.advance("1m")
    assert "Mira" in await asleep(table)


async def test_back_to_sleep_and_a_hold_outlast_a_restart_an_undo_and_an_open_advance(table, dice):
    await evening(table)
    await table.do(table.gm, "watch", who="party")
    await table.advance("03:00")
    ambush = await table.do(table.gm, "wake", who="party")
    await table.restart()
    await table.tap(table.gm, ambush, "Back to sleep")
    await table.do(table.gm, "undo")
    assert await asleep(table) == []
    await table.wait(2)
    await table.tap(table.ann, ambush, "Back to sleep")
    assert await asleep(table) == ["Mira"]


async def test_the_gm_hears_once_of_a_forgotten_bedtime_and_one_tap_mends_it(table, dice):
    await evening(table, start="08:00", names=["Pip"], awake="1h")
    dice.always = 1
    result = await table.slash(table.gm, "advance", time="10d", mode="auto")
    (warning,) = result.followups
    assert "⚠️ dies" in text(result)
    assert warning.ephemeral
    assert "Pip: no sleep is planned" in text(warning)

    await table.tap(table.gm, warning, "Sleep nightly, and play it again")

    assert (await table.summary())["characters"]["Pip"]["level"] == 0
    assert "dies" not in text(table.public()[-2])
    await table.do(table.gm, "undo")
    assert (await table.summary())["characters"]["Pip"]["level"] == 6


async def test_the_warning_comes_once_for_each_sleepless_stretch(table, dice):
    await evening(table, start="08:00", names=["Pip"], awake="1h")
    dice.always, warned = 20, []
    for time in ("39h", "1m", "5h", "sleep", "30h", "30h"):
        if time == "sleep":
            await table.do(table.ann, "sleep")
        else:
            warned.append(await table.slash(table.gm, "advance", time=time, mode="auto"))
    assert [len(result.followups) for result in warned] == [0, 1, 0, 0, 1]
    stale = table.tap(table.gm, warned[1].followups[0], "Sleep nightly, and play it again")
    assert "over or undone" in await table.refused(stale)


async def test_whoever_a_rota_leaves_without_a_plan_is_named_with_a_button(table):
    await evening(table)
    await table.do(table.gm, "watch", who="party", every="1d")
    reply = await table.do(table.gm, "watch", who="party except Kell", every="1d")
    assert "Kell: with no rota and no routine" in text(reply)
    await table.tap(table.gm, reply, "Sleep nightly")
    assert (await table.character("Kell")).routine


@pytest.mark.parametrize("leave", ["bench", "remove"])
async def test_an_empty_shift_is_named_and_one_tap_shares_it_out(table, leave):
    await evening(table)
    await table.do(table.gm, "watch", who="party", duration="12h", every="1d")
    command = ("character edit", {"bench": True}) if leave == "bench" else ("character remove", {})
    reply = await table.do(table.gm, command[0], who="John", **command[1])
    assert "Nobody stands the shifts of John" in text(reply)
    assert "Vex watches 02:00–06:00" in text(
        await table.tap(table.gm, reply, "Share the shifts out")
    )
    await table.advance("Day 3 03:00")
    assert "Vex · 12h awake · on watch" in text(await table.do(table.gm, "status"))


async def test_an_order_that_leaves_the_camp_unwatched_says_when(table):
    await evening(table)
    await table.do(table.gm, "watch", who="party")
    assert "Nobody on the rota is awake 00:00–02:00" in text(await table.do(table.ben, "sleep"))


@pytest.mark.parametrize("ruleset", STATS)
@pytest.mark.parametrize(("teams", "shift"), [("A + B, C + D, E + F", "8h"), ("A, B", "12h")])
async def test_a_rota_round_the_clock_is_judged_as_it_repeats(table, ruleset, teams, shift):
    await table.start(ruleset, dict.fromkeys("ABCDEF", STATS[ruleset].replace("WP80", "WP25")))
    reply = text(await table.do(table.gm, "watch", who=teams, shift=shift, every="1d"))
    assert reply.count("a full") == teams.count(",") + teams.count("+") + 1
    assert "💡" not in reply


async def test_a_gap_between_rounds_is_stated(table):
    await evening(table)
    reply = await table.do(table.gm, "watch", who="party", every="1d")
    assert "No watch is kept between rounds: 06:00–22:00" in text(reply)


async def test_pairs_joined_by_and_get_a_hint_and_a_week_of_watches_can_be_ended(table):
    await evening(table)
    pairs = table.slash(table.gm, "watch", who="Mira and John, Vex and Kell")
    assert "Mira + John" in await table.refused(pairs)
    await table.do(table.gm, "watch", who="Mira, John and Vex", duration="1w", shift="4h")
    assert "leave the watch rota" in text(await gm_taps(table, "End rotas"))


async def test_a_catnap_follows_the_hours_awake(table):
    await evening(table, "dark-heresy", start="08:00", names=["Mira"], awake="1h")
    await table.do(table.ann, "routine", pattern="catnap")
    assert "sleeps at 19:00" in text(await table.do(table.gm, "adjust", who="Mira", awake="6h"))
    stasis = await table.do(table.gm, "effect", who="Mira", name="Ice", duration="3h", suspend=True)
    assert "sleeps at 22:00" in text(stasis)
    await table.do(table.gm, "effect", who="Mira", name="Ice", duration="until ended", suspend=True)
    await table.advance("3d")
    assert (await hours_awake(table), await asleep(table)) == ({"Mira": 7}, [])
    ended = await table.do(table.gm, "effect", who="Mira", name="Ice", action="end")
    assert "sleeps at 19:00" in text(ended)


async def test_status_follows_the_plan(table):
    await evening(table)
    await table.do(table.gm, "watch", who="Mira + John, Vex + Kell", shift="12h", every="1d")
    close_up = text(await table.do(table.ann, "status", who="Mira"))
    assert "Plan · on watch until Day 2 10:00, then asleep until 22:00" in close_up
    assert "Constitution save" not in close_up
    await table.advance("3d 2h", mode="downtime")
    assert await asleep(table) == ["Vex", "Kell"]


async def test_recoveries_in_habitual_sleep_are_summed_up_on_the_card_and_in_the_log(table):
    await evening(table, "dark-heresy", names=["Mira"])
    await table.do(table.gm, "adjust", who="Mira", intelligence=-20)
    await table.do(table.ann, "routine", pattern="nightly")
    assert "7 full sleeps · regained 20 Int" in text(await table.advance("Day 8 12:00"))
    assert "7 full sleeps · regained 20 Int" in text(await table.do(table.ann, "log"))


async def test_new_rules_name_what_they_change_and_until_rested_stays_so(table):
    await evening(table, "dark-heresy", names=["Mira", "John"])
    await table.do(table.ann, "sleep")
    reply = await table.do(table.gm, "campaign settings", option="sleep_hours", value="14")
    assert "Mira · asleep until Day 2 04:00" in text(reply)
    assert "John" not in text(reply)
    reply = await table.do(table.gm, "campaign settings", option="awake_hours", value="20")
    assert "John · next: " in text(reply)


async def test_ten_years_of_watches_for_a_crowd_is_little_work(table, monkeypatch):
    await evening(table, names=["Mira"])
    await table.do(table.gm, "character add", name="Guard", stats="CON2", npc=True, copies=100)
    spent = []
    monkeypatch.setattr("rules.engine.effort.Effort.spend", lambda _, steps: spent.append(steps))
    await table.do(table.gm, "watch", who="npcs", duration="10y")
    assert 0 < sum(spent) < 50_000
