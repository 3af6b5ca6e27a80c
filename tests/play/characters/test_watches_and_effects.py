"""Teams, repeating rotas, the best rota, traits, and effects that sustain."""

import pytest

from tests.table import entries, labels, text

FOUR = dict.fromkeys(("Mira", "John", "Vex", "Kell"), "T32 WP45 Int30")
MIRA = {"Mira": "T32 WP35 Int30"}


async def asleep(table):
    return [c.name for c in (await table.game()).world.characters if c.activity.asleep]


async def test_pairs_stand_a_shift_together(table):
    await table.start(characters=FOUR)
    await table.do(table.gm, "watch", who="Mira + John, Vex + Kell")
    assert await asleep(table) == ["Vex", "Kell"]
    await table.advance("5h")
    assert await asleep(table) == ["Mira", "John"]


async def test_a_week_of_shifts_is_one_command_and_needs_no_test(table):
    await table.start(characters=FOUR)
    await table.do(table.gm, "character edit", who="Mira, John", group="Port")
    await table.do(table.gm, "character edit", who="Vex, Kell", group="Starboard")
    await table.do(table.gm, "watch", who="Port, Starboard", shift="12h", every="1d")
    card = await table.advance("7d 1h")
    assert "Roll mine" not in labels(card) and await asleep(table) == ["Vex", "Kell"]
    assert all(c.body.fatigue == 0 for c in (await table.game()).world.characters)
    await table.tap(table.gm, card, "End rotas")
    assert not any(c.rota or c.watch for c in (await table.game()).world.characters)


async def test_the_reply_offers_the_shortest_night_and_one_tap_takes_it(table):
    await table.start(characters={"Mira": "T32 WP45 Int30", "John": "T32 WP65 Int30"})
    reply = await table.do(table.gm, "watch", who="party")
    assert "The shortest night with a full sleep for everyone is 16h" in text(reply)
    taken = await table.tap(table.gm, reply, "Take that rota")
    assert text(taken).count("a full sleep (") == 2 and labels(taken) == ["More", "GM"]


async def test_it_says_when_there_is_no_such_night_and_what_the_best_costs(table):
    await table.start(
        characters=dict.fromkeys(("Mira", "John", "Vex"), "T32 WP5 Int30")
        | {"Kell": "T32 WP5 Int30"}
    )
    await table.do(table.gm, "campaign calendar", day_length="20h")
    await table.advance("20h", mode="auto")
    reply = await table.do(table.gm, "watch", who="Mira, John")
    assert "No night of up to a day gives everyone a full sleep" in text(reply)


async def test_a_trait_lasts_until_it_is_ended(table):
    await table.start(characters=MIRA)
    await table.do(
        table.gm, "effect", who="Mira", name="Hardy", duration="until ended", modifier=10
    )
    await table.advance("1y", mode="downtime")
    assert "Hardy" in text(await table.do(table.ann, "status"))
    await table.do(table.gm, "effect", who="Mira", name="Hardy", action="end")
    assert not (await table.character("Mira")).effects


async def test_a_sustaining_effect_puts_the_collapse_off_until_it_ends(table):
    await table.start(characters=MIRA)
    await table.do(table.gm, "effect", who="Mira", name="Stimm", duration="2h", sustain=True)
    assert "No penalty while the effect lasts; collapses when it ends" in text(
        await table.do(table.ann, "adjust", fatigue=3)
    )
    assert "10:00 · ⚠️ collapses" in text(await table.advance("3h"))


async def test_a_player_takes_only_the_presets_that_the_gm_allows(table):
    await table.start(characters=MIRA)
    await table.do(
        table.gm, "effect", name="Recaf", duration="4h", modifier=10, save=True, players=True
    )
    await table.do(table.gm, "effect", name="Stimm", duration="4h", sustain=True, save=True)
    panel = await table.panel(table.ann, await table.do(table.ann, "status"), "More")
    assert entries(panel) == ["Recaf"]
    taken = await table.pick(table.ann, panel, "Recaf")
    assert "Recaf for 4h" in text(taken.followups[0]) and not taken.followups[0].ephemeral
    for options in ({"name": "Stimm"}, {"name": "Recaf", "modifier": 60}):
        assert "GM" in await table.refused(table.slash(table.ann, "effect", **options))


async def test_a_coma_on_watch_is_not_called_a_full_sleep(table):
    await table.start(characters={"Mira": "T32 WP35 Int30", "John": "T50 WP22 Int30"})
    await table.do(table.gm, "adjust", who="Mira", awake="46h")
    reply = text(await table.do(table.gm, "watch", who="party"))
    assert "Mira · watches 08:00–12:00 · ⚠️ collapse or coma on watch, whatever the dice" in reply
    assert "in the order John, Mira" in reply


@pytest.mark.parametrize("count", [2, 3, 5])
@pytest.mark.parametrize(
    ("ruleset", "stats"),
    [
        ("dark-heresy", ["T62 WP35 Int30", "T60 WP55 Int30"]),
        ("other-suns", ["Human CON12 END20", "Altani CON12 END20"]),
        ("dnd-5e-2014", ["CON2", "CON0 REST4"]),
        ("dnd-5e-2024", ["CON2", "CON0 REST4"]),
        ("pathfinder-2e", ["REST8", "REST8"]),
    ],
)
async def test_the_offered_rota_really_rests_everyone(table, dice, ruleset, stats, count):
    dice.always = 1 if ruleset == "dark-heresy" else 20
    await table.start(ruleset, {f"Watcher {n}": stats[n % 2] for n in range(count)})
    await table.advance("6h")
    await table.tap(
        table.gm, await table.do(table.gm, "watch", who="party", duration="1h"), "Take that rota"
    )
    world, rested = (await table.game()).world, set()
    for _ in range(world.clock, world.characters[0].watch.until + 2 * 60 + 1, 10):
        await table.advance("10m", mode="auto")
        awake = (await table.summary())["characters"]
        rested |= {name for name, state in awake.items() if state["hours_awake"] < 0.2}
    assert len(rested) == count


async def test_next_and_its_warning_know_when_a_held_off_collapse_comes(table):
    await table.start(characters=MIRA)
    await table.do(table.gm, "effect", who="Mira", name="Stimm", duration="2h", sustain=True)
    reply = text(await table.do(table.ann, "adjust", fatigue=3))
    assert "Next: collapses as Stimm ends at 10:00" in reply
    assert "certain by 10:00, and sleep would not help." in reply
    assert "Now Day 1 10:00" in text(await table.advance("next"))


async def test_benching_takes_a_character_off_the_rota(table):
    await table.start(characters=FOUR)
    await table.do(table.gm, "watch", who="Mira, John", shift="12h", every="1d")
    benched = await table.do(table.ann, "character edit", bench=True)
    assert "Nobody stands the shifts of Mira" in text(benched)
    mira = await table.character("Mira")
    assert (mira.watch, mira.rota) == (None, None)


async def test_a_longer_day_leaves_no_gap_in_a_rota_round_the_clock(table):
    await table.start(characters=dict.fromkeys(("Mira", "John"), "T32 WP45 Int30"))
    await table.do(table.gm, "watch", who="party", shift="12h", every="1d")
    await table.do(table.gm, "campaign calendar", day_length="31h")
    await table.advance("26h")
    assert await asleep(table) == ["John"]


async def test_next_knows_the_bedtime_of_a_rota_to_come_and_of_a_routine_after_a_watch(table):
    await table.start(characters=FOUR)
    await table.do(table.gm, "watch", who="Mira, John", duration="16h", every="1d")
    await table.advance("17h", mode="auto")
    assert "Next: sleeps at 08:00" in text(await table.do(table.ben, "status", who="John"))

    await table.do(table.gm, "sleep", who="Vex")
    await table.advance("15h", mode="auto")
    await table.do(table.gm, "routine", who="Vex", pattern="nightly")
    await table.do(table.gm, "watch", who="Vex", duration="1h")
    assert "Next: sleeps at 22:00" in text(await table.do(table.cat, "status", who="Vex"))


@pytest.mark.parametrize(
    ("downtime", "sleepers"),
    [("1w", ["Vex", "Kell"]), ("54h", ["Vex", "Kell"]), ("62h", ["Mira", "John"])],
)
async def test_a_rota_goes_on_after_downtime_from_where_its_round_stands(table, downtime, sleepers):
    await table.start(characters=FOUR)
    await table.do(table.gm, "watch", who="Mira + John, Vex + Kell", shift="12h", every="1d")
    await table.advance(downtime, mode="downtime")
    await table.advance("1h")
    assert await asleep(table) == sleepers


async def test_one_who_is_named_twice_stands_two_shifts_and_no_rota_is_offered(table):
    await table.start(characters=FOUR)
    reply = await table.do(table.gm, "watch", who="Mira, John, Vex, Mira")
    assert "watches 08:00–10:00 and 14:00–16:00" in text(reply)
    assert "Take that rota" not in labels(reply)


@pytest.mark.parametrize("duration", ["3d10 minutes", "until dawn"])
async def test_a_preset_refuses_a_length_that_would_differ_each_time(table, duration):
    await table.start(characters=MIRA)
    saving = table.slash(
        table.gm, "effect", name="Stimm", duration=duration, modifier=10, save=True
    )
    assert "one fixed length" in await table.refused(saving)


async def test_hyphens_and_spaces_make_no_new_effect_but_numbers_and_signs_do(table):
    await table.start(characters=MIRA)
    for name in ("Re-caf", "re caf", "Recaf", "Stim 1-2", "Stim 12", "Stim", "Stim-"):
        await table.do(table.gm, "effect", who="Mira", name=name, duration="4h", modifier=1)
    names = [effect.dose.name for effect in (await table.character("Mira")).effects]
    assert names == ["Re-caf", "Stim 1-2", "Stim 12", "Stim", "Stim-"]


async def test_an_other_suns_effect_is_told_as_what_it_does_to_end(table):
    await table.start("other-suns", {"Ada": "Human CON12 END20"})
    reply = await table.do(table.gm, "effect", who="Ada", name="Stim", duration="4h", modifier=2)
    assert "−2 to each END loss die" in text(reply)
