"""Playing from buttons alone."""

import pytest
from msgspec.structs import replace

from bot.views import buttons
from bot.views.text import phone_lines
from tests.table import controls, entries, labels, text

PAIR = {"Mira": "T32 WP35 Int30", "John": "T50 WP22 Int30"}
FIVE = ("Mira", "John", "Vex", "Kell", "Sister Oda")
TIME = ["+1h", "+8h", "+1d", "Dawn", "Next"]


async def test_an_evening_needs_no_command_but_one_status(table, dice):
    await table.start(characters=PAIR)
    panel = await table.panel(table.gm, await table.do(table.gm, "status"), "GM")
    for _ in range(3):
        card = (await table.tap(table.gm, panel, "+8h")).followups[0]
    assert labels(card) == ["Roll mine", "Enter dice", "More", "GM"]
    assert table.pings() == [[table.ann.id, table.ben.id]]

    dice.queue.extend([99, 1, 1])
    dice.always = 1
    await table.tap(table.ann, card, "Roll mine")
    assert "On arrival: 24h awake · Fatigue 1/3\n−10 to all tests; collapse at 3/3" in text(card)
    await table.tap(table.ben, card, "Roll mine")
    assert labels(card) == ["Sleep", "Spend Fate", "More", "GM"]
    await table.tap(table.ann, card, "Spend Fate")
    assert labels(card) == ["Sleep", "More", "GM"]
    assert (await table.character("Mira")).body.fatigue == 0

    await table.tap(table.ann, card, "Sleep")
    panel = await table.panel(table.gm, card, "GM")
    await table.tap(table.gm, panel, "Party sleeps")
    await table.tap(table.gm, panel, "+8h")
    await table.tap(table.gm, panel, "Undo")
    await table.tap(table.gm, panel, "+1h")
    ambush = await table.tap(table.gm, panel, "Wake party")
    assert "Mira and John wake from 1h of sleep" in text(ambush.followups[0])
    summary = await table.summary()
    assert summary["clock"] == 480 + 25 * 60
    assert not any(character["asleep"] for character in summary["characters"].values())
    assert "Party sleeps" in labels(panel) and "Wake party" not in labels(panel)


async def test_the_panels_offer_only_what_can_be_done_now(table, dice):
    dice.always = 100
    await table.start(characters=PAIR)
    status = await table.do(table.ann, "status")

    async def offers():
        people = [(table.ann, "More"), (table.cat, "More"), (table.gm, "GM")]
        return [labels(await table.panel(user, status, name)) for user, name in people]

    assert await offers() == [
        ["Sleep", "Rest", "Forecast"],
        ["Forecast"],
        [*TIME, "Set a watch", "Party sleeps", "Undo"],
    ]
    await table.advance("2d")
    assert await offers() == [
        ["Roll mine", "Roll one", "Enter dice", "Forecast", "Details"],
        ["Forecast", "Details"],
        ["Roll the rest", "Stop here: Day 2 05:00", *TIME, "Party sleeps", "GM details", "Undo"],
    ]
    await table.do(table.ann, "roll", dice="99 99 99 99")
    mine, _, gms = await offers()
    assert mine == ["Spend Fate", "Sleep", "Rest", "Forecast", "Details"]
    assert {"Stop there: Mira collapses, Day 2 11:00", "Correct a die"} < set(gms)


async def test_a_tap_on_a_panel_redraws_it_and_the_card(table, dice):
    dice.always = 35
    await table.start(characters=PAIR)
    card = await table.advance("22h")
    panel = await table.panel(table.ann, card, "More")
    result = await table.tap(table.ann, panel, "Roll one")
    assert not result.followups
    assert "05:00 · Toughness 32 +10 first test = 42 · rolled 35 · passed" in text(panel)
    assert "Roll one" not in labels(panel)
    assert text(card).startswith("Now Day 2 06:00")


async def test_the_gm_stops_at_any_turning_point_a_hidden_npcs_too(table, dice):
    dice.always = 100
    await table.start(characters=PAIR)
    await table.do(table.gm, "character add", name="Lurker", stats="T15 WP30 Int30", npc=True)
    card = await table.advance("2d", mode="auto")
    panel = await table.panel(table.gm, card, "GM")
    assert "Stop there: Mira collapses, Day 2 11:00" in labels(panel)
    assert entries(panel)[:2] == ["Lurker collapses, Day 2 03:00", "Mira collapses, Day 2 11:00"]
    await table.pick(table.gm, panel, "John collapses")
    assert text(card).startswith("Now Day 3 03:00")
    await table.pick(table.gm, panel, "Lurker collapses, Day 2 03:00")
    assert text(card).startswith("Now Day 2 03:00") and "Lurker" not in text(card)


async def test_stop_here_stops_where_its_label_says(table, dice):
    dice.always = 1
    await table.start(characters=PAIR)
    card = await table.advance("2d")
    panel = await table.panel(table.gm, card, "GM")
    await table.tap(table.ann, card, "Roll mine")
    await table.tap(table.gm, panel, "Stop here: Day 2 05:00")
    assert text(card).startswith("Now Day 2 05:00")


async def panel_after_collapses_at_minute_0(table, dice):
    """John and Vex collapse in the campaign's first minute, and Mira has yet to roll."""
    dice.always = 99
    weak = "T5 WP30 Int30"
    await table.start(characters={"Mira": PAIR["Mira"], "John": weak, "Vex": weak}, start="00:00")
    card = await table.do(table.gm, "test", who="party")
    await table.tap(table.ben, card, "Roll mine")
    await table.tap(table.cat, card, "Roll mine")
    await table.advance("8h")
    return await table.panel(table.gm, card, "GM")


async def test_the_gm_panel_offers_stops_at_minute_0(table, dice):
    panel = await panel_after_collapses_at_minute_0(table, dice)
    assert entries(panel) == ["John collapses, Day 1 00:00", "Vex collapses, Day 1 00:00"]
    ids = [control["custom_id"] for control in controls(panel)]
    assert len(set(ids)) == len(ids)


@pytest.mark.parametrize("way", ["Stop there", "Stop here", "menu"])
async def test_an_advance_stops_at_minute_0(table, dice, way):
    panel = await panel_after_collapses_at_minute_0(table, dice)
    if way == "menu":
        await table.pick(table.gm, panel, "Vex collapses")
    else:
        await table.tap(table.gm, panel, way)
    assert (await table.game()).world.destination == 0


async def test_a_posted_menu_whose_id_ends_in_0_stops_at_what_is_picked(table, dice, monkeypatch):
    """Menus that are already posted have the id of a button for minute 0."""
    draw = buttons.StopThere.to_menu
    monkeypatch.setattr(
        buttons.StopThere, "to_menu", lambda menu, *rest: draw(replace(menu, minute=0), *rest)
    )
    dice.always = 99
    await table.start(characters=PAIR)
    card = await table.advance("2d", mode="auto")
    await table.pick(table.gm, await table.panel(table.gm, card, "GM"), "John collapses")
    assert text(card).startswith("Now Day 3 03:00")


async def test_stop_here_at_minute_0_stops_there_after_time_has_moved_on(table, dice):
    dice.always = 1
    await table.start(characters=PAIR, start="00:00")
    card = await table.do(table.gm, "test", who="Mira")
    await table.advance("2d")
    panel = await table.panel(table.gm, card, "GM")
    await table.tap(table.ann, card, "Roll one")
    assert (await table.game()).world.clock > 0
    await table.tap(table.gm, panel, "Stop here: Day 1 00:00")
    assert (await table.game()).world.clock == 0


async def test_undo_on_an_outdated_panel_takes_back_nothing(table):
    await table.start(characters=PAIR)
    panel = await table.panel(table.gm, await table.advance("1h"), "GM")
    assert "Undo takes back /advance 1h" in text(panel)
    await table.do(table.ann, "sleep")
    assert "/sleep Mira" in await table.refused(table.tap(table.gm, panel, "Undo"))


async def test_the_board_and_a_panel_work_after_a_restart(table):
    await table.start(characters=PAIR)
    await table.do(table.gm, "campaign settings", board=True)
    board = table.public()[-1]
    panel = await table.panel(table.gm, board, "GM")
    await table.restart()
    await table.tap(table.gm, panel, "Dawn")
    assert (await table.game()).world.destination == 30 * 60


async def test_a_player_with_two_characters_picks_who_sleeps(table):
    await table.start(characters=PAIR)
    await table.do(table.ann, "character add", name="Kell", stats="T30 WP30 Int30")
    picker = await table.tap(table.ann, await table.do(table.ann, "status"), "Sleep")
    await table.pick(table.ann, picker, "Kell")
    assert [c.activity.asleep for c in (await table.game()).world.characters] == [
        False,
        False,
        True,
    ]


@pytest.mark.parametrize("face", [1, 40, 100, None])
@pytest.mark.parametrize(
    ("ruleset", "stats"), [("dark-heresy", "T35 WP32 Int30"), ("other-suns", "Human CON12 END40")]
)
async def test_five_characters_over_three_days_fit_a_phone(table, dice, ruleset, stats, face):
    dice.always = face
    await table.start(ruleset, dict.fromkeys(FIVE, stats))
    card = await table.advance("3d")
    for player in table.players:
        await table.tap(player, card, "Roll mine")
        # The mentions, the title, the footer and the buttons take the other six.
        assert phone_lines(card.embeds[0].description) <= 26, text(card)
        assert len(card.components) == 1 and len(labels(card)) <= 4


async def test_the_worst_news_is_told_and_two_screens_agree(table, dice):
    dice.always = 4
    await table.start("other-suns", {"Tal": "Human CON12 END12", "Rix": "Human CON12 END90"})
    card = await table.advance("48h")
    await table.tap(table.ann, card, "Roll mine")
    assert "• Day 3 04:00 · ⚠️ runs out of END" in text(card)
    status = text(await table.do(table.ben, "status"))
    assert "Tal · 43h sleep debt · stage 6 of 7 · END 2/12" in status
    assert "Already rolled: runs out of END at 04:00" in status
    for screen in (status, text(card)):
        assert "On arrival: 48h sleep debt · stage 7 of 7 · END 0/12" in screen
    assert ": 100%" in text(await table.do(table.ann, "forecast"))
