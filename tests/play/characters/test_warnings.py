"""Each warning comes with the order, and with the button that mends it."""

from tests.table import labels, text

MIRA = {"Mira": "T32 WP35 Int30"}
UQUOI = {"Uq": "Uquoi CON10 END20"}


async def test_a_rest_or_sleep_that_will_earn_nothing(table):
    await table.start(characters=MIRA)
    await table.advance("10h")
    nap = await table.do(table.ann, "sleep", duration="10m")
    assert "⚠️ Mira: this sleep will earn nothing. A full sleep takes 9h." in text(nap)
    assert "(9h more)" in text(await table.tap(table.ann, nap, "Sleep until rested"))

    await table.do(table.ann, "wake")
    await table.do(table.ann, "adjust", fatigue=1)
    assert "⚠️" in text(await table.do(table.ann, "rest", duration="30m"))
    assert "⚠️" not in text(await table.do(table.ann, "rest", duration="1h"))


async def test_a_routine_that_falls_behind(table):
    await table.start("other-suns", UQUOI)
    reply = await table.do(table.ann, "routine", pattern="nightly", at="21:00", asleep="8h")
    assert "8h of sleep falls behind, as each sleep needs" in text(reply)
    mended = await table.tap(table.ann, reply, "Sleep longer")
    assert "sleeps until rested each day at 21:00" in text(mended) and "⚠️" not in text(mended)


async def test_a_certain_collapse_at_the_next_test(table):
    await table.start(characters=MIRA)
    await table.do(table.gm, "adjust", who="Mira", awake="31h")
    reply = await table.do(table.gm, "adjust", who="Mira", fatigue=2)
    assert "collapse or coma is certain by 10:00" in text(reply)
    await table.tap(table.ann, reply, "Sleep until rested")
    assert (await table.character("Mira")).activity.asleep


async def test_under_secret_rolls_that_warning_goes_to_the_gm_alone(table):
    await table.start(characters=MIRA)
    await table.do(table.gm, "campaign settings", secret_rolls=True)
    await table.do(table.gm, "adjust", who="Mira", awake="31h")
    own = await table.slash(table.ann, "adjust", fatigue=2)
    assert "certain" not in text(own) and labels(own) == ["More", "GM"] and not own.followups
    (notice,) = (await table.slash(table.gm, "status")).followups
    assert notice.ephemeral and "certain" in text(notice)


async def test_npcs_who_will_never_go_to_bed(table):
    await table.start()
    reply = await table.do(
        table.gm, "character add", name="Guard", stats=MIRA["Mira"], npc=True, copies=60
    )
    assert reply.ephemeral and "they never go to bed" in text(reply)
    assert (await table.tap(table.gm, reply, "Sleep nightly")).response.ephemeral
    assert sum(bool(each.routine) for each in (await table.game()).world.characters) == 60


async def test_a_deadline_that_has_already_passed(table):
    await table.start(characters=MIRA)
    await table.advance("22h")
    await table.wait(7200)
    reply = await table.do(table.gm, "campaign settings", deadline="1h")
    assert "had already passed" in text(reply) and (await table.game()).world.is_waiting
    await table.tap(table.gm, reply, "Roll the rest")
    assert not (await table.game()).world.is_waiting


async def test_an_import_that_replaced_a_campaign(table):
    await table.start(characters=MIRA)
    export = await table.export()
    await table.advance("1h")
    reply = await table.do(table.gm, "import", file=("vigil.json", export))
    assert "This replaced the campaign that was here, Vigil" in text(reply)
    await table.tap(table.gm, reply, "Undo")
    assert (await table.summary())["clock"] == 540


async def test_sleeping_longer_keeps_each_ones_own_hour(table):
    await table.start(characters=MIRA | {"Vex": MIRA["Mira"]})
    reply = await table.do(table.gm, "routine", who="party", pattern="nightly", asleep="5h")
    await table.do(table.ben, "routine", pattern="nightly", at="04:00", asleep="5h")
    await table.tap(table.gm, reply, "Sleep longer")
    routines = [character.routine for character in (await table.game()).world.characters]
    assert [(routine.at, routine.asleep) for routine in routines] == [(1320, None), (240, None)]


async def test_a_long_sleep_for_one_who_is_rested_is_not_told_to_be_longer(table):
    await table.start(characters=MIRA)
    reply = await table.do(table.ann, "sleep", duration="10h")
    assert "will earn nothing, as they are rested already." in text(reply)
    assert "Sleep until rested" not in labels(reply)


async def test_a_collapse_is_told_apart_from_the_sleep_that_follows_it(table):
    await table.start(characters=MIRA)
    await table.do(table.gm, "adjust", who="Mira", fatigue=3)
    assert "Still collapsed until 16:00" in text(await table.do(table.ann, "sleep", duration="14h"))
    status = text(await table.do(table.ann, "status"))
    assert "collapsed until 16:00, then asleep until 22:00" in status
    assert "collapsed until 16:00, and only" in await table.refused(table.slash(table.ann, "wake"))


async def test_the_next_target_counts_the_fatigue_that_a_rest_will_have_removed(table):
    await table.start(characters=MIRA)
    await table.do(table.ann, "adjust", fatigue=2)
    assert "Next: Toughness vs 32" in text(await table.do(table.ann, "rest", duration="1h"))
    assert "Next: Toughness vs 42" in text(await table.do(table.ann, "rest", duration="2h"))


async def test_a_test_that_cannot_pass_says_so_beside_its_working(table):
    await table.start(characters=MIRA)
    await table.do(table.gm, "adjust", who="Mira", awake="37h")
    assert "= −18: fails with no roll" in text(await table.do(table.ann, "status", who="Mira"))


async def test_death_is_named_before_it_comes_and_needs_no_forecast_after(table):
    await table.start("dnd-5e-2024", {"Bo": "CON 1"})
    assert "Chance of Exhaustion 6 (dies)" in text(await table.do(table.ann, "forecast"))
    await table.do(table.gm, "adjust", who="Bo", fatigue=6)
    forecast = text(await table.do(table.ann, "forecast"))
    assert "Out of play" in forecast and "%" not in forecast
    assert "Out of play: Bo" in await table.refused(table.slash(table.ann, "sleep"))


async def test_a_collapse_that_a_crash_brings_is_not_blamed_on_staying_awake(table):
    await table.start(characters={"Mira": "T32 WP35 Int30"})
    await table.do(table.gm, "effect", who="Mira", name="Stimm", duration="6h", crash=3)
    assert "Collapses by 14:00, awake or asleep" in text(await table.advance("1h"))


async def test_one_who_comes_back_from_the_bench_to_a_repeating_rota_is_warned(table):
    await table.start(characters=dict.fromkeys(["Mira", "John", "Vex"], "T32 WP35 Int30"))
    await table.do(table.gm, "watch", who="party", shift="8h", every="1d")
    await table.do(table.ben, "character edit", bench=True)
    back = await table.do(table.ben, "character edit", bench=False)
    assert "John: with no rota and no routine" in text(back)
