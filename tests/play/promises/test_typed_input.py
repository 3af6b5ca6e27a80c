"""What people type reaches each command as they meant it, or is refused with both spellings."""

import pytest

from tests.table import text

STATS = "T32 WP35 Int30"
PARTY = dict.fromkeys(["Sister Oda", "Mira", "John", "Vex", "Salt and Iron", "John Two"], STATS)


@pytest.mark.parametrize(
    ("typed", "clock"),
    [
        ("0600", 30 * 60),
        ("1800", 18 * 60),
        ("0600 hours", 30 * 60),
        ("1d10h", 42 * 60),
        ("1.5", 570),
        ("sunrise", 30 * 60),
        ("until 6", 30 * 60),
        ("at 16", 16 * 60),
        ("tomorrow 6am", 30 * 60),
        ("8h → Day 1 16:00", 16 * 60),
    ],
)
async def test_an_advance(table, typed, clock):
    await table.start()
    await table.advance(typed)
    assert (await table.summary())["clock"] == clock


async def test_dice_in_a_time_are_rolled_shown_and_logged(table, dice):
    await table.start(characters={"Mira": STATS})
    dice.always = 3
    assert "1d5 hours: rolled 3" in text(await table.advance("1d5 hours"))
    assert "1d5 days: rolled 3" in text(await table.do(table.ann, "sleep", duration="1d5 days"))
    assert (await table.character("Mira")).activity.until == 11 * 60 + 3 * 1440
    log = text(await table.do(table.ann, "log"))
    assert "1d5 hours: rolled 3" in log and "1d5 days: rolled 3" in log


@pytest.mark.parametrize(
    ("command", "options", "spellings"),
    [
        ("advance", {"time": "6.30"}, ["06:30", "6h30"]),
        ("sleep", {"who": "Mira", "duration": "22:00"}, ["until 22:00", "22h"]),
        ("campaign settings", {"nudge": "5"}, ["5m", "5h"]),
    ],
)
async def test_what_is_ambiguous_gets_both_spellings(table, command, options, spellings):
    await table.start(characters={"Mira": STATS})
    refusal = await table.refused(table.slash(table.gm, command, **options))
    assert all(spelling in refusal for spelling in spellings)


async def test_a_sleep_or_a_watch_can_end_at_a_time_of_day(table):
    await table.start(characters={"Mira": STATS}, start="22:00")
    for command, duration, until in (("sleep", "dawn", 1800), ("sleep", "7:30", 1770)):
        await table.do(table.ann, command, duration=duration)
        assert (await table.character("Mira")).activity.until == until
    await table.do(table.ann, "watch", who="Mira", duration="until dawn")
    assert (await table.character("Mira")).watch.until == 1800


@pytest.mark.parametrize(
    ("command", "option", "others"),
    [
        ("advance", "time", {"mode": "auto"}),
        ("sleep", "duration", {"who": "Mira"}),
        ("forecast", "time", {}),
        ("remind", "time", {"note": "Bells"}),
        ("remind", "every", {"note": "Bells", "time": "1h"}),
    ],
)
async def test_every_suggested_time_is_read_by_its_name_as_by_its_value(
    table, dice, command, option, others
):
    """After a paste or an edit, Discord sends a suggestion's name in place of its value."""

    async def outcome(typed):
        table.channel = table.guild.create_text_channel("table")
        await table.start(characters={"Mira": STATS})
        reply = await table.do(table.gm, command, **{option: typed}, **others)
        game = await table.game()
        reminders = [(reminder.at, reminder.every) for reminder in game.table.reminders]
        return text(reply), game.world.clock, game.world.characters, reminders

    dice.always = 1
    await table.start(characters={"Mira": STATS})
    offers = await table.gm.autocomplete(table.channel, command, option, "")
    outcomes = []
    for offer in offers:
        outcomes.append(await outcome(offer["value"]))
        assert await outcome(offer["name"]) == outcomes[-1], offer
        # Stay under the limit on one user's commands in a minute.
        await table.wait(60)
    assert any(offer["name"] != offer["value"] for offer in offers)
    assert len(set(map(repr, outcomes))) > 1


@pytest.mark.parametrize(
    ("who", "meant"),
    [
        ("oda", ["Sister Oda"]),
        ("Mira and John", ["Mira", "John"]),
        ("Vex, Mira, and Oda", ["Vex", "Mira", "Sister Oda"]),
        ("salt and iron & Vex", ["Salt and Iron", "Vex"]),
        ("party except Vex", [name for name in PARTY if name != "Vex"]),
        ("party but not Vex and John Two, Oda", ["Mira", "John", "Salt and Iron"]),
    ],
)
async def test_who(table, who, meant):
    await table.start(characters=PARTY)
    await table.do(table.gm, "sleep", who=who)
    characters = (await table.summary())["characters"]
    assert {name for name in PARTY if characters[name]["asleep"]} == set(meant)


async def test_part_of_a_name_that_fits_two_is_refused(table):
    await table.start(characters={"Sister Oda": STATS, "Sister Ann": STATS})
    refusal = await table.refused(table.slash(table.gm, "sleep", who="Sister"))
    assert "could be Sister Oda or Sister Ann" in refusal


@pytest.mark.parametrize(
    ("typed", "zone"),
    [("EST", "America/New_York"), ("pdt", "America/Los_Angeles"), ("CET", "Europe/Berlin")],
)
async def test_an_abbreviation_is_its_region_with_summer_time(table, typed, zone):
    await table.start()
    assert zone in text(await table.do(table.ann, "me", timezone=typed))
