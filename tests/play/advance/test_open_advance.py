"""An open advance locks nobody out, and no die that has been rolled changes its meaning."""

import json

import pytest

from tests.table import labels, text

MIRA = {"Mira": "T32 WP40 Int30"}
PAIR = MIRA | {"John": "T45 WP30 Int30"}
ARRIVAL = 480 + 23 * 60
RECAF = {"name": "Recaf", "duration": "4h", "modifier": 10}


@pytest.fixture
async def card(table):
    """Mira owes a test at 05:00, and John one at 06:00. It arrives at 07:00."""
    await table.start(characters=PAIR)
    await table.do(table.gm, "effect", **RECAF, save=True, players=True)
    return await table.advance("23h")


async def run_of(table, name):
    return next(run for run in (await table.game()).world.advance.runs if run.start.name == name)


async def survives_an_export(table):
    exported, home = await table.export(), table.channel
    table.channel = table.guild.create_text_channel("elsewhere")
    await table.do(table.gm, "import", file=("vigil.json", exported))
    same = await table.summary() == json.loads(exported)["summary"]
    table.channel = home
    return same


async def test_a_player_takes_their_recaf_just_before_the_test_that_they_owe(table, card):
    target = (await run_of(table, "Mira")).waiting_for.target
    assert "just before the test at 05:00" in text(
        await table.do(table.ann, "effect", name="Recaf")
    )
    assert (await run_of(table, "Mira")).waiting_for.target == target + 10
    assert await survives_an_export(table)


async def test_a_change_never_reaches_back_to_a_die_already_rolled(table, card):
    target = (await run_of(table, "Mira")).waiting_for.target
    await table.do(table.ann, "roll", dice=str(target + 1))
    await table.do(table.gm, "effect", who="Mira", name="Recaf")
    assert (await run_of(table, "Mira")).failed == 1
    await table.tap(table.gm, card, "Roll the rest")
    assert (await table.character("Mira")).body.fatigue == 1


async def test_once_a_die_is_rolled_only_the_gm_undoes_the_change_and_the_die_is_kept(table, card):
    target = (await run_of(table, "Mira")).waiting_for.target
    await table.do(table.ann, "effect", name="Recaf")
    await table.do(table.ann, "roll", dice=str(target + 5))
    assert (await run_of(table, "Mira")).passed == 1
    assert "only the GM" in await table.refused(table.slash(table.ann, "undo"))
    await table.do(table.gm, "undo")
    run = await run_of(table, "Mira")
    assert (run.passed, run.failed, run.end.effects) == (0, 1, ())


async def test_a_player_undoes_their_dose_while_they_have_rolled_nothing(table, card):
    before = (await table.game()).world.advance
    await table.do(table.ann, "effect", name="Recaf")
    undone = await table.do(table.ann, "undo")
    assert (await table.game()).world.advance.runs == before.runs
    await table.tap(table.ann, undone, "Redo")
    assert (await table.character("Mira")).effects


@pytest.mark.parametrize(
    ("command", "options"),
    [
        ("sleep", {}),
        ("character edit", {"stats": "T90"}),
        ("character edit", {"bench": True}),
        ("character remove", {"who": "Mira"}),
        ("adjust", {"fatigue": 1}),
    ],
)
async def test_a_player_cannot_dodge_a_test(table, card, command, options):
    before = await run_of(table, "Mira")
    assert "on arrival, at 07:00" in text(await table.do(table.ann, command, **options))
    assert await run_of(table, "Mira") == before
    assert await survives_an_export(table)
    await table.tap(table.gm, card, "Roll the rest")
    mira = (await table.game()).world.character(1)
    assert mira != (await run_of(table, "Mira")).end
    assert await survives_an_export(table)


async def test_benching_the_absent_player_ends_the_wait(table, card):
    await table.tap(table.ben, card, "Roll mine")
    await table.do(table.gm, "character edit", who="Mira", bench=True)
    world = (await table.game()).world
    assert (world.is_waiting, world.clock) == (False, ARRIVAL)

    await table.advance("1h", mode="auto")
    await table.do(table.gm, "character edit", who="Mira", bench=False)
    assert (await table.summary())["characters"]["Mira"]["hours_awake"] == 21
    assert await survives_an_export(table)
    await table.advance("1m")
    assert (await run_of(table, "Mira")).waiting_at == ARRIVAL + 60


async def test_a_newcomer_joins_on_arrival_and_can_plan_at_once(table, card):
    joined = await table.do(table.cat, "character add", name="Vex", stats="T30 WP30 Int30")
    assert "join on arrival, at Day 2 07:00" in text(joined)
    await table.do(table.cat, "sleep")
    await table.advance("1h")
    await table.tap(table.gm, card, "Roll the rest")
    vex = await table.character("Vex")
    assert (vex.benched, vex.body.awake, vex.activity.since) == (False, 0, ARRIVAL + 60)
    assert vex.activity.asleep


async def test_the_card_says_when_a_newcomer_joins(table, card):
    await table.do(table.cat, "character add", name="Vex", stats="T30 WP30 Int30")
    await table.do(table.cat, "sleep")
    assert "Vex · joins at Day 2 07:00\nThen sleeps until rested" in text(card)


async def test_no_reply_calls_a_newcomer_benched(table, card):
    joins = "joins on arrival, at 07:00 · Fatigue 0/3"
    await table.do(table.cat, "character add", name="Vex", stats="T30 WP30 Int30")
    await table.tap(table.gm, await table.do(table.gm, "undo"), "Redo")
    assert any(f"Vex · {joins}" in text(message) for message in table.public()[-2:])
    await table.do(table.cat, "sleep")
    replies = [
        text(await table.do(table.cat, "status")),
        text(await table.do(table.cat, "status", who="Vex")),
        text(await table.do(table.cat, "character edit", name="Vexa")),
    ]
    for reply in replies:
        assert joins in reply and "benched" not in reply
    assert f"Vex · {joins}\nThen sleeps until rested" in replies[1]
    details = text(await table.tap(table.cat, card, "Details"))
    assert "Vexa · joins on arrival" in details and "benched" not in details


async def test_a_newcomer_who_is_benched_after_joining_is_called_benched(table, card):
    await table.do(table.cat, "character add", name="Vex", stats="T30 WP30 Int30")
    await table.tap(table.ann, card, "Roll mine")
    await table.tap(table.ben, card, "Roll mine")
    await table.do(table.gm, "character edit", who="Vex", bench=True)
    assert "Vex · benched" in text(await table.do(table.cat, "status"))


async def test_a_newcomer_is_not_shown_as_benched_when_the_advance_opens_again(table):
    await table.start(characters=MIRA)
    await table.do(table.gm, "adjust", who="Mira", fatigue=2)
    card = await table.advance("26h")
    await table.do(table.cat, "character add", name="Vex", stats="T30 WP30 Int30")
    await table.do(table.ann, "roll", dice="99")
    assert not (await table.character("Vex")).benched
    await table.do(table.ann, "roll", fate=True, dice="1")
    assert (await table.game()).world.is_waiting
    assert "benched" not in text(card) and "Vex\nOn arrival: 0h awake" in text(card)
    status = text(await table.do(table.cat, "status"))
    assert "benched" not in status and "Vex · joins on arrival" in status


async def test_the_card_shows_who_was_benched_during_the_advance(table, card):
    await table.do(table.gm, "character edit", who="Mira", bench=True)
    assert "Mira\n• Day 2 05:00 · is benched\nOn arrival: benched" in text(card)
    await table.tap(table.ben, card, "Roll mine")
    assert "Now: benched" in text(card)


async def test_a_test_called_for_one_who_had_finished_asks_them_again(table, card):
    await table.tap(table.ben, card, "Roll mine")
    await table.do(table.gm, "test", who="John", name="Swim")
    assert (await run_of(table, "John")).waiting_for.reason == "Swim"
    assert table.pings()[-1] == [table.ben.id]


async def test_a_hidden_npc_can_be_given_anything_and_players_see_none_of_it(table, dice):
    await table.start(characters=MIRA)
    await table.do(table.gm, "character add", name="Cultist", stats="T30 WP30 Int30", npc=True)
    card = await table.advance("22h")
    seen = [text(message) for message in table.public()]
    dice.always = 100
    assert "failed" in text(await table.do(table.gm, "test", who="Cultist")).lower()
    await table.do(table.gm, "effect", who="Cultist", **RECAF)
    await table.do(table.gm, "sleep", who="Cultist")
    await table.do(table.gm, "character edit", who="Cultist", name="Ado", hidden=False)
    assert [text(message) for message in table.public()] == seen
    await table.tap(table.ann, card, "Roll mine")
    await table.wait(30)
    public = " ".join(text(message) for message in table.public())
    assert "Ado appears" in public
    assert "Cultist" not in public
    assert "Recaf" not in public + text(await table.do(table.ann, "log"))


async def test_a_stop_makes_a_waiting_change_there_and_says_which_plans_it_cancels(table, card):
    await table.tap(table.ben, card, "Roll mine")
    await table.do(table.gm, "effect", who="John", name="Recaf")
    await table.do(table.ben, "character edit", stats="T60")
    await table.do(table.ben, "sleep")
    await table.tap(table.gm, card, "Stop here")
    john, stop = await table.character("John"), ARRIVAL - 120
    assert (john.effects[0].until, john.body.sheet.toughness) == (
        stop + 240,
        60,
    )
    assert not john.activity.asleep
    assert "are cancelled for John" in text(table.public()[-1])


async def test_a_stop_puts_later_dice_aside_until_time_moves_again(table, card):
    target = (await run_of(table, "John")).waiting_for.target
    await table.do(table.ben, "roll", dice=str(target + 5))
    await table.tap(table.gm, card, "Stop here")
    assert "John had rolled for later tests" in text(table.public()[-1])
    await table.do(table.ben, "effect", name="Recaf")
    await table.advance("30m", mode="auto")
    await table.advance("30m")
    run = await run_of(table, "John")
    assert (run.waiting_at, run.passed) == (None, 1)
    assert [roll.faces for roll in run.rolls.values()] == [(target + 5,)]


async def test_a_watch_starts_on_arrival(table, card):
    assert "from the arrival" in text(await table.do(table.gm, "watch", who="Mira, John"))
    await table.tap(table.gm, card, "Roll the rest")
    mira, john = await table.character("Mira"), await table.character("John")
    assert (mira.watch.until, john.activity.since, john.activity.by) == (
        ARRIVAL + 480,
        ARRIVAL,
        "rota",
    )


async def test_a_new_name_shows_at_once(table, card):
    await table.do(table.ann, "character edit", name="Myra")
    assert "Myra" in text(card)
    assert await survives_an_export(table)


@pytest.mark.parametrize(
    ("command", "options"),
    [
        ("sleep", {"who": "Mira"}),
        ("character edit", {"who": "Mira", "name": "Myra"}),
        ("campaign settings", {"option": "coma", "value": "long"}),
    ],
)
async def test_what_leaves_their_rolls_alone_leaves_fate_open(table, dice, command, options):
    await table.start(characters=MIRA)
    dice.always = 100
    card = await table.advance("21h", mode="auto")
    await table.do(table.gm, command, **options)
    dice.always = 1
    await table.tap(table.ann, card, "Spend Fate")
    (mira,) = (await table.game()).world.characters
    assert (mira.body.fatigue, mira.activity.asleep) == (0, command == "sleep")
    assert mira.name == options.get("name", "Mira")


async def test_a_week_by_post_with_one_absent_and_one_joining_meets_no_refusal(table):
    """`table.do` and `table.tap` fail on any refusal."""
    await table.start(characters=PAIR, pace="post")
    await table.do(table.gm, "effect", **RECAF, save=True, players=True)
    await table.advance("1d")
    await table.do(table.ann, "effect", name="Recaf")
    await table.do(table.ann, "roll")
    await table.do(table.ann, "routine", pattern="nightly")
    await table.wait(20 * 3600)
    await table.do(table.cat, "character add", name="Vex", stats="T30 WP30 Int30", awake="10h")
    await table.do(table.gm, "adjust", who="party", fatigue=1, note="a cold river")
    await table.do(table.gm, "character edit", who="John", bench=True)
    for _ in range(6):
        await table.wait(24 * 3600)
        await table.advance("14h")
        await table.do(table.gm, "test", who="party", name="March")
        await table.do(table.gm, "watch", who="party", duration="16h")
        for player in (table.ann, table.cat):
            await table.do(player, "roll")
        await table.advance("16h", mode="auto")
    await table.do(table.gm, "character edit", who="John", bench=False)

    world = (await table.game()).world
    assert [one.name for one in world.playing] == ["Mira", "John", "Vex"]
    assert (world.is_waiting, world.clock) == (False, 480 + (24 + 6 * 30) * 60)
    assert "Roll mine" not in labels(table.public()[-1])


async def test_harm_that_waits_for_the_arrival_is_shown_with_its_amount(table, card):
    reply = await table.do(table.ben, "adjust", fatigue=1)
    assert "gets Fatigue +1" in text(reply)
    assert "Then gets Fatigue +1" in text(card)


async def test_an_earlier_time_is_answered_with_how_to_stop_the_advance(table, card):
    reply = await table.refused(table.slash(table.gm, "advance", time="Day 1 09:00"))
    assert "To end it sooner, tap Stop here or Undo" in reply


async def test_ending_a_march_leaves_a_failure_open_to_fate(table, dice):
    dice.always = 99
    await table.start(characters={"Mira": "T52 WP35 Int30"})
    await table.do(table.gm, "test", who="Mira", every="1h")
    await table.advance("1h", mode="auto")
    await table.do(table.gm, "test", who="Mira", every="off")
    await table.do(table.ann, "roll", dice="1", fate=True)
    mira = await table.character("Mira")
    assert (mira.body.fatigue, mira.called_tests) == (0, ())


async def test_a_dose_names_the_test_that_is_owed_when_two_fall_together(table, dice):
    await table.start(characters={"Mira": "T32 WP35 Int30"})
    await table.advance("28h")
    await table.do(table.ann, "roll", dice="99")
    dosed = await table.do(table.gm, "effect", who="Mira", **RECAF)
    assert "Next: Willpower vs 55 at 08:00" in text(dosed)
    assert "/effect Recaf · Mira" in text(await table.do(table.gm, "undo"))
