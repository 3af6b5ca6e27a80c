"""The seven points of an advance, through the real commands and buttons."""

from rules.other_suns.species import SPECIES
from tests.table import controls, labels, text

JOHN = {"John": "T50 WP22 Int30"}
PAIR = {"Mira": "T32 WP35 Int30", **JOHN}


async def test_five_players_stay_awake_72_hours_with_one_command_and_one_tap_each(table, dice):
    await table.start(characters={f"Acolyte {n}": "T70 WP70 Int30" for n in range(5)})
    dice.always = 1
    card = await table.advance("72h")
    assert table.pings() == [[player.id for player in table.players]]
    for player in reversed(table.players):
        await table.tap(player, card, "Roll mine")

    assert table.interactions == 6
    summary = await table.summary()
    assert (summary["clock"], summary["waiting"]) == (480 + 72 * 60, [])
    awake = {"asleep": False, "hours_awake": 72.0, "fatigue": 0, "intelligence_loss": 0}
    assert list(summary["characters"].values()) == [awake] * 5
    # Ladder steps at 25, 32, … 67 hours, and Willpower at 24, 48 and 72.
    assert [len(run.rolls) for run in (await table.game()).world.advance.runs] == [10] * 5
    assert "Now Day 4 08:00" in text(card)
    assert "Roll mine" not in labels(card)
    # SimCord takes the GM's private warning for the channel's last message, so the card is buried.
    (update,) = (message for message in table.public() if message.id > card.id)
    assert text(update).startswith("Now Day 4 08:00 · nothing to roll")
    assert not await table.rows("outbox")


async def test_a_crew_of_all_twelve_species_does_the_same(table, dice):
    await table.start("other-suns", {name: f"{name} CON12 END200" for name in SPECIES})
    dice.always = 2
    card = await table.advance("72h")
    for player in table.players:
        await table.tap(player, card, "Roll mine")

    assert table.interactions == 6
    summary = await table.summary()
    assert summary["waiting"] == []
    for name, species in SPECIES.items():
        stages = [species.stage_by_zone[max(0, min(9, hour // 6 - 1))] for hour in range(72)]
        spent = sum({"5": 1, "6": 2, "7": 2}.get(stage, 0) for stage in stages)
        expected = {"asleep": False, "hours_awake": 72.0, "stage": 7, "end": 200 - spent}
        assert summary["characters"][name] == expected, name


async def test_with_nothing_due_the_clock_arrives_at_once_even_in_an_empty_campaign(table):
    await table.start(start="22:00")
    card = await table.advance("dawn")
    assert "Now Day 2 06:00" in text(card)
    assert labels(card) == ["Sleep", "More", "GM"]
    assert table.pings() == []


async def test_entered_dice_are_used_in_order_and_spare_ones_reported(table):
    await table.start(characters=JOHN)
    await table.advance("38h")
    first = await table.do(table.ann, "roll", dice="41, 30")
    assert "Toughness 50 +10 first test = 60 · entered 41 · passed" in text(first)
    assert (await table.summary())["waiting"] == ["John"]

    rest = await table.do(table.ann, "roll", dice="77 12 90 00 5")
    assert "Toughness 50 −10 third test −10 fatigued = 30 · entered 12 · passed" in text(rest)
    assert "not used: 100 and 5" in text(rest)
    assert (await table.summary())["characters"]["John"]["fatigue"] == 2


async def test_the_dice_form_works_across_a_restart(table):
    await table.start(characters=JOHN)
    card = await table.advance("24h")
    form = await table.tap(table.ann, card, "Enter dice")
    await table.restart()
    await table.ann.submit_modal(form, {"1": "41 99"})
    assert (await table.summary())["characters"]["John"]["intelligence_loss"] == 10
    assert "Now Day 2 08:00" in text(card)


async def test_status_shows_everyone_as_at_the_earliest_unanswered_test(table, dice):
    await table.start(characters=PAIR)
    dice.always = 100
    card = await table.advance("3d")
    await table.tap(table.ann, card, "Roll mine")

    summary = await table.summary()
    assert (summary["clock"], summary["waiting"]) == (480 + 23 * 60, ["John"])
    assert summary["characters"]["Mira"]["hours_awake"] == 23
    assert "Mira · 23h awake · Fatigue 1/3" in text(await table.do(table.ben, "status"))


async def test_roll_one_rolls_one_test_at_a_time(table):
    await table.start(characters=JOHN)
    card = await table.advance("28h")
    for rolled in (1, 2, 3):
        await table.tap(table.ann, card, "Roll one")
        assert len((await table.game()).world.advance.runs[0].rolls) == rolled
    assert not (await table.game()).world.is_waiting


async def test_stop_there_withdraws_later_rolls_and_continue_goes_on(table, dice):
    await table.start(characters=PAIR)
    dice.always = 100
    card = await table.advance("3d", mode="auto")
    assert "⚠️ collapses" in text(card).partition("John")[0]
    await table.tap(table.gm, card, "Stop there")

    game = await table.game()
    assert game.world.clock == 480 + 27 * 60
    assert [len(run.rolls) for run in game.world.advance.runs] == [4, 2]
    assert "withdrawn" in text(await table.do(table.ann, "log"))

    await table.do(table.gm, "wake", who="Mira")
    panel, stale = [await table.panel(table.gm, card, "GM") for _ in range(2)]
    onward = await table.tap(table.gm, panel, "Continue to Day 4 08:00")
    assert text(onward.followups[0]).startswith("Now Day 4 08:00")
    assert (await table.game()).world.clock == 480 + 72 * 60
    assert "over or undone" in await table.refused(table.tap(table.gm, stale, "Continue"))


async def test_stop_here_rolls_what_is_due_in_that_minute(table):
    await table.start(characters=PAIR)
    card = await table.advance("3d")
    await table.tap(table.ben, card, "Roll mine")
    await table.tap(table.gm, card, "Stop here")

    game = await table.game()
    assert game.world.clock == 480 + 21 * 60
    assert [len(run.rolls) for run in game.world.advance.runs] == [1, 0]
    assert "Continue to Day 4 08:00" in labels(await table.panel(table.gm, card, "GM"))
    assert not await table.rows("outbox")


async def test_fate_judges_later_dice_again_and_can_reopen_the_advance(table, dice):
    await table.start(characters={"Bob": "T32 WP90 Int30"})
    card = await table.advance("30h")
    await table.do(table.ann, "roll", dice="43 1 30 20")
    assert (await table.summary())["characters"]["Bob"]["asleep"]

    picker = await table.tap(table.ann, card, "Spend Fate")
    options = controls(picker)[0]["options"]
    assert len(options) == 3
    latest_first = [option["value"] for option in options]
    dice.queue.append(5)
    await table.ann.select(picker.response, latest_first[-1:])

    # With no Fatigue, the 30 and the 20 now pass, and the test at 30 hours is new.
    summary = await table.summary()
    assert (summary["waiting"], summary["characters"]["Bob"]["fatigue"]) == (["Bob"], 0)
    assert "Roll mine" in labels(card)
    assert "no failed roll" in await table.refused(
        table.ann.select(picker.response, latest_first[-1:])
    )


async def test_fate_rerolls_the_latest_failure_once_and_the_second_result_stands(table):
    await table.start(characters=JOHN)
    await table.advance("24h")
    await table.do(table.ann, "roll", dice="90 90")
    reply = await table.do(table.ann, "roll", fate=True, dice="99")
    assert "Willpower" in text(reply)
    assert "entered 99 with Fate (was 90)" in text(reply)
    await table.do(table.ann, "roll", fate=True, dice="1")

    john = (await table.summary())["characters"]["John"]
    assert (john["fatigue"], john["intelligence_loss"]) == (0, 10)
    assert "no failed roll" in await table.refused(table.slash(table.ann, "roll", fate=True))


async def test_a_change_to_a_character_ends_their_fate_and_stop_there(table, dice):
    await table.start(characters=PAIR)
    dice.always = 100
    card = await table.advance("30h", mode="auto")
    panel = await table.panel(table.gm, card, "GM")
    await table.do(table.ben, "adjust", fatigue=1)
    assert "too late" in await table.refused(table.tap(table.ben, card, "Spend Fate"))
    assert "Which test?" in text(await table.tap(table.ann, card, "Spend Fate"))
    assert "too late" in await table.refused(table.tap(table.gm, panel, "Stop there"))


async def test_an_extension_counts_from_the_old_destination_and_is_undone_alone(table, dice):
    await table.start(characters=PAIR)
    dice.always = 1
    card = await table.advance("24h")
    await table.tap(table.ann, card, "Roll mine")
    await table.advance("6h")
    assert "Day 1 08:00 → Day 2 14:00" in text(card)
    assert (await table.summary())["waiting"] == ["Mira", "John"]
    assert table.pings()[1:] == [[table.ann.id]]

    await table.tap(table.ben, card, "Roll mine")
    await table.do(table.gm, "undo")
    game = await table.game()
    assert (game.world.clock, game.world.is_waiting) == (480 + 24 * 60, False)
    assert [len(run.rolls) for run in game.world.advance.runs] == [3, 2]
    assert "Now Day 2 08:00" in text(card)


async def test_new_rules_or_a_new_date_are_refused_in_an_open_advance_with_the_way_to_finish(table):
    await table.start(characters=PAIR)
    await table.advance("24h")
    changes = {
        "campaign settings": {"option": "coma", "value": "long"},
        "clock": {"date": "Day 9 08:00"},
        "advance": {"time": "1w", "mode": "downtime"},
    }
    for command, options in changes.items():
        assert "Mira and John" in await table.refused(table.slash(table.gm, command, **options))

    refusal = await table.slash(table.gm, "clock", date="Day 9 08:00")
    await table.tap(table.gm, refusal, "Roll the rest")
    assert not (await table.game()).world.is_waiting


async def test_a_second_tap_an_old_card_or_a_strangers_tap_changes_nothing(table):
    await table.start(characters=PAIR)
    card = await table.advance("24h")
    await table.tap(table.ann, card, "Roll mine")
    assert "Nothing is left" in await table.refused(table.tap(table.ann, card, "Roll mine"))
    assert "no character" in await table.refused(table.tap(table.cat, card, "Roll mine"))
    assert "Only this campaign's GM" in await table.refused(table.tap(table.ben, card, "GM"))

    await table.wait(300)
    nudge = table.public()[-1]
    panel, stale = [await table.panel(table.ben, nudge, "More") for _ in range(2)]
    await table.tap(table.ben, panel, "Roll one")
    assert "already counted" in await table.refused(table.tap(table.ben, stale, "Roll one"))
    await table.tap(table.gm, card, "Roll the rest")
    await table.advance("24h")
    assert "over or undone" in await table.refused(table.tap(table.ben, stale, "Roll mine"))


async def test_next_goes_to_the_next_test_or_waking(table):
    await table.start(characters=PAIR)
    await table.do(table.ben, "sleep", duration="2h")
    await table.advance("next")
    assert (await table.game()).world.clock == 480 + 120
    await table.advance("NEXT")
    assert (await table.game()).world.advance.end == 480 + 21 * 60
    await table.advance("next")
    assert (await table.game()).world.advance.end == 480 + 24 * 60


async def test_other_suns_reports_stages_pings_the_worse_and_takes_only_real_dice(table):
    await table.start("other-suns", {"Ada": "Human CON12 END20", "Oru": "Bjora CON20 END20"})
    card = await table.advance("18h")
    assert "stage 2" in text(card)
    assert "stage 3" in text(card)
    assert table.pings() == [[table.ann.id]]

    await table.advance("25h")
    assert "not on a D4" in await table.refused(table.slash(table.ann, "roll", dice="5"))
    await table.do(table.ann, "roll", dice="3")
    assert (await table.summary())["characters"]["Ada"]["end"] == 20 - 6 - 3
    assert "no re-rolls" in await table.refused(table.slash(table.ann, "roll", fate=True))


async def test_an_advance_that_is_too_much_work_is_refused_before_it_is_done(table):
    await table.start(characters=JOHN)
    await table.do(table.ann, "routine", pattern="cycle", awake="1m", asleep="1m")
    assert "routine sleeps" in await table.refused(table.slash(table.gm, "advance", time="1y"))
    await table.do(
        table.gm, "character add", name="Guard", stats="T30 WP30 Int30", npc=True, copies=99
    )
    assert "25,000 days" in await table.refused(table.slash(table.gm, "advance", time="1y"))
    await table.advance("10y", mode="downtime")
    assert (await table.game()).world.clock == 480 + 3650 * 1440
