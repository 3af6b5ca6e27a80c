"""Whole scenes, each in a command or two, in both rulesets."""

import pytest

from tests.table import text

ACOLYTES = dict.fromkeys(("Ash", "Bel", "Cor", "Dun"), "T40 WP60 Int30")
CREW = {
    "Ash": "Human CON12 END20",
    "Bel": "Altani CON11 END20",
    "Cor": "Skiltaire CON9 END20",
    "Dun": "Ata'a CON14 END20",
}
BOTH = pytest.mark.parametrize(
    ("ruleset", "party"), [("dark-heresy", ACOLYTES), ("other-suns", CREW)]
)


async def hours_awake(table):
    return {name: c["hours_awake"] for name, c in (await table.summary())["characters"].items()}


async def camp_with_ambush(table, ruleset, party):
    await table.start(ruleset, start="22:00")
    for name, stats in party.items():
        await table.do(table.gm, "character add", name=name, stats=stats, awake="14h")
    table.interactions = 0
    plan = await table.do(table.gm, "watch", who="ash, BEL,Cor, Dun")
    await table.advance("03:00")
    await table.do(table.gm, "wake", who="party")
    assert table.interactions == 3
    assert not any(c.watch or c.activity.asleep for c in (await table.game()).world.characters)
    return text(plan)


async def test_a_dark_heresy_camp_credits_exactly_what_was_slept(table):
    plan = await camp_with_ambush(table, "dark-heresy", ACOLYTES)
    assert "Ash · watches 22:00–00:00 · a full sleep (6h)" in plan
    assert "Bel · watches 00:00–02:00 · a short sleep (2h and 4h)" in plan
    # Ash and Bel only napped. Of the 6 hours they need, Cor slept 4 and Dun 5.
    assert await hours_awake(table) == {"Ash": 16, "Bel": 16, "Cor": 3, "Dun": 1}


async def test_an_other_suns_camp_credits_exactly_what_was_slept(table):
    await camp_with_ambush(table, "other-suns", CREW)
    assert await hours_awake(table) == pytest.approx(
        {
            "Ash": 16 - 6 * 180 / 165,
            "Bel": 16 - 180 / 15 * 11 / 22,
            "Cor": 15 - 240 / 10 * 9 / 33,
            "Dun": 14 - 300 / 37 * 14 / 9,
        }
    )


async def test_a_watcher_who_collapses_sleeps_on_watch_and_nobody_is_woken(table, dice):
    await table.start(start="22:00", characters={"Bel": "T40 WP60 Int30"})
    await table.do(table.ben, "character add", name="Ash", stats="T19 WP60 Int30", awake="18h")
    await table.do(table.gm, "watch", who="Ash, Bel")
    dice.always = 100
    card = await table.advance("02:00", mode="auto")
    assert "Day 1 23:00 · ⚠️ collapses on watch" in text(card)
    assert (await table.character("Bel")).activity.since == 22 * 60 + 240
    assert (await table.character("Ash")).activity.until == 23 * 60 + 480


@BOTH
async def test_a_three_week_voyage_is_one_command(table, ruleset, party):
    await table.start(ruleset, party)
    drain = {"intelligence": -30, "fatigue": 4} if ruleset == "dark-heresy" else {"end": -20}
    await table.do(table.gm, "adjust", who="party", awake="40h", **drain)
    table.interactions = 0
    await table.advance("3w", mode="downtime")

    assert table.interactions == 1
    summary = await table.summary()
    assert (summary["clock"], summary["waiting"]) == (480 + 21 * 1440, [])
    well = (
        {"fatigue": 0, "intelligence_loss": 0}
        if ruleset == "dark-heresy"
        else {"stage": 1, "end": 20}
    )
    assert list(summary["characters"].values()) == [{"asleep": False, "hours_awake": 0, **well}] * 4


@BOTH
async def test_five_days_of_catnaps_are_two_commands(table, ruleset, party):
    await table.start(ruleset, party)
    await table.do(table.gm, "routine", who="party", pattern="catnap")
    await table.advance("5d")

    assert table.interactions == 2
    summary = await table.summary()
    assert (summary["clock"], summary["waiting"]) == (480 + 5 * 1440, [])
    # Each game has one of the two measures.
    states = [(one.get("stage"), one.get("fatigue")) for one in summary["characters"].values()]
    assert set(states) in ({(1, None)}, {(None, 0)})
    assert table.pings() == []


@BOTH
async def test_a_wrong_advance_is_repaired_by_one_command(table, ruleset, party):
    await table.start(ruleset, party)
    before = await table.game()
    card = await table.advance("3w", mode="auto")
    table.interactions = 0
    await table.do(table.gm, "undo")

    assert table.interactions == 1
    assert await table.game() == before
    assert "taken back" in text(card)
    assert not card.components


async def test_an_explicit_sleep_or_wake_overrides_a_routine_once(table):
    await table.start(characters={"Ash": "T90 WP40 Int30"})
    await table.do(table.ann, "routine", pattern="nightly", at="11pm")
    await table.advance("04:00")
    await table.do(table.ann, "wake")
    await table.advance("22:59")
    assert not (await table.character("Ash")).activity.asleep
    await table.advance("1m")
    assert (await table.character("Ash")).activity.until == 1440 + 23 * 60 + 480


async def test_an_effect_is_named_in_rolls_crashes_at_its_end_and_can_be_a_preset(table, dice):
    await table.start(characters={"Ash": "T40 WP60 Int30", "Bel": "T40 WP60 Int30"})
    await table.do(
        table.gm, "effect", name="Recaf", duration="23h", modifier=20, crash=2, save=True
    )
    assert [
        c["value"] for c in await table.gm.autocomplete(table.channel, "effect", "name", "re")
    ] == ["Recaf"]
    await table.do(table.gm, "effect", who="Ash", name="recaf")
    await table.do(table.gm, "effect", who="Bel", name="Cryosleep", duration="20h", suspend=True)
    await table.advance("23h")
    reply = await table.do(table.ann, "roll", dice="70")

    assert "Toughness 40 +10 first test +20 Recaf = 70 · entered 70 · passed" in text(reply)
    characters = (await table.summary())["characters"]
    assert (characters["Ash"]["fatigue"], characters["Bel"]["hours_awake"]) == (2, 3)


async def test_an_effect_ended_early_still_crashes(table):
    await table.start("other-suns", {"Ash": "Human CON12 END20"})
    await table.do(
        table.gm, "effect", who="Ash", name="Stimm", duration="8h", suspend=True, crash=5
    )
    await table.do(table.gm, "effect", who="Ash", name="stimm", action="end")
    ash = await table.character("Ash")
    assert (ash.effects, ash.body.end) == ((), 15)


async def test_only_the_gm_ends_a_collapse(table):
    await table.start(characters={"Ash": "T30 WP60 Int30"})
    await table.do(table.gm, "adjust", who="Ash", fatigue=3, note="A brawl")
    for command in ("wake", "rest"):
        assert "only the GM" in await table.refused(table.slash(table.ann, command))
    await table.do(table.ann, "sleep", duration="1m")
    await table.do(table.ann, "watch", who="Ash")
    assert (await table.character("Ash")).activity.until == 480 + 480
    assert "gets up again" in text(await table.do(table.gm, "wake", who="Ash"))


async def test_resting_regains_end_with_the_bots_logged_dice(table, dice):
    await table.start("other-suns", {"Ash": "Human CON12 END20"})
    await table.do(table.gm, "adjust", who="Ash", end=-15)
    await table.do(table.ann, "rest", duration="30m")
    dice.queue.extend([4, 6])
    await table.advance("2h")
    assert (await table.character("Ash")).body.end == 15
    assert "Regains 1D6 END · rolled 6" in text(await table.do(table.ann, "log"))


@BOTH
async def test_those_who_start_catnapping_tired_get_no_worse(table, ruleset, party):
    await table.start(ruleset, party)
    await table.do(table.gm, "adjust", who="party", awake="14h")
    await table.do(table.gm, "routine", who="party", pattern="catnap")
    await table.advance("5d")
    assert table.pings() == []
    assert (await table.summary())["waiting"] == []


async def test_only_naming_a_character_ends_their_coma(table):
    await table.start(characters={"Bel": "T40 WP60 Int30"})
    await table.do(table.ben, "character add", name="Ash", stats="T32 WP90 Int30", awake="47h")
    await table.do(table.ann, "sleep")
    await table.advance("2h", mode="auto")
    for command in ("rest", "wake"):
        reply = await table.do(table.gm, command, who="party")
        assert "Ash · is in a coma until Day 2 03:00, which ends only if you name" in text(reply)
        assert (await table.character("Ash")).activity.asleep
    await table.do(table.gm, "wake", who="party, Ash")
    assert not (await table.character("Ash")).activity.asleep


async def test_one_imported_past_their_limit_collapses_and_rest_does_not_help(table):
    await table.start()
    roster = b"Name,T,WP,Int,Fatigue\nAsh,32,35,30,6\nBel,42,35,30,2\n"
    await table.do(table.gm, "character import", file=("r.csv", roster))
    assert (await table.character("Ash")).activity.knockout == "collapse"
    await table.do(table.gm, "adjust", who="Bel", fatigue=1)
    await table.do(table.gm, "rest", who="Bel")
    await table.advance("3h")
    assert (await table.summary())["characters"]["Bel"]["fatigue"] == 2


async def test_two_spellings_of_an_effect_renew_it(table):
    await table.start(characters={"Ash": "T32 WP35 Int30"})
    for name in ("Witch’s Brew", "WITCH'S  BREW"):
        await table.do(table.gm, "effect", who="Ash", name=name, duration="1h", modifier=5)
    assert len((await table.character("Ash")).effects) == 1


async def test_a_rota_warns_of_a_collapse_dates_its_days_and_replaces_the_last_whole(table):
    await table.start(characters=ACOLYTES)
    await table.do(table.gm, "adjust", who="Ash", fatigue=9)
    plan = text(await table.do(table.gm, "watch", who="party", duration="4d"))
    assert "Nobody on the rota is awake 08:00–16:00" in plan
    assert "Bel · watches Day 2 08:00–Day 3 08:00" in plan
    assert "Dun leave the earlier rota" in text(await table.do(table.gm, "watch", who="Bel, Cor"))
    assert [bool(c.watch) for c in (await table.game()).world.characters] == [
        False,
        True,
        True,
        False,
    ]


async def test_a_card_says_once_that_a_night_was_a_full_rest(table):
    await table.start("dnd-5e-2024", characters={"Mira": "CON2"})
    await table.do(table.gm, "adjust", who="Mira", awake="14h")
    await table.do(table.gm, "sleep", who="Mira")
    assert "has had no sleep yet" in text(await table.do(table.gm, "status", who="Mira"))
    card = await table.advance("10h")
    assert text(card).lower().count("a full rest") == 1


async def test_a_rota_says_who_will_crash_and_collapse_on_their_shift(table):
    await table.start(characters={"Mira": "T32 WP35 Int30", "John": "T45 WP28 Int34"})
    await table.do(table.gm, "adjust", who="Mira", fatigue=2)
    await table.do(table.gm, "effect", who="Mira", name="Stimm", duration="2h", crash=1)
    reply = text(await table.do(table.gm, "watch", who="Mira, John"))
    assert "Mira · watches 08:00–12:00 · ⚠️ collapse or coma on watch, whatever the dice" in reply
    assert "Nobody on the rota is awake 10:00–12:00" in reply
