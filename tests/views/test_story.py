"""A card tells each character's turning points in order, and then how they stand."""

import re

import pytest

from bot.views.text import phone_lines
from tests.table import labels, text

MIRA = {"Mira": "T32 WP35 Int30"}
FIVE = ("Mira", "John", "Vex", "Kell", "Sister Oda")


def in_order(screen, *parts):
    return re.search(".*".join(map(re.escape, parts)), text(screen), re.DOTALL)


async def test_a_collapse_that_was_slept_off(table, dice):
    dice.always = 99
    await table.start(characters=MIRA)
    card = await table.advance("38h")
    await table.tap(table.ann, card, "Roll mine")
    assert in_order(
        card,
        "Fatigue 3/3\n• Day 2 11:00 · ⚠️ collapses\n• Day 2 19:00 · wakes from 8h of sleep",
        "Fatigue 3 → 0\nNow: 3h awake · Fatigue 0/3",
    )


async def test_five_who_collapse_still_each_wake_on_one_screen(table, dice):
    dice.always = 99
    await table.start(characters=dict.fromkeys(FIVE, MIRA["Mira"]))
    card = await table.advance("38h", mode="auto")
    assert text(card).count("⚠️ collapses at Day 2 11:00, then wakes\nNow: ") == 5
    assert phone_lines(card.embeds[0].description) <= 26


async def test_a_crash_comes_before_the_collapse_that_it_causes(table, dice):
    await table.start(characters=MIRA)
    await table.do(table.gm, "effect", who="Mira", name="Stimm", duration="2h", crash=9)
    assert in_order(
        await table.advance("12h"),
        "10:00 · Stimm wears off · Fatigue 9, past the limit of 3",
        "10:00 · ⚠️ collapses",
        "18:00 · wakes",
        "Now: 2h awake · Fatigue 0/3",
    )


async def test_many_collapses_are_counted_and_the_last_is_told(table, dice):
    dice.always = 99
    await table.start(characters={"Mira": "T32 WP35 Int200"})
    card = await table.advance("10d", mode="auto")
    assert in_order(card, "⚠️ collapses (7 times in all)", "shook off 18 Fatigue\nNow: collapsed")
    assert "wakes" not in text(card)


async def test_rolls_stay_in_order_after_fate(table, dice):
    await table.start(characters={"Mira": "T32 WP90 Int30"})
    card = await table.advance("24h")
    await table.do(table.ann, "roll", dice="99 1 1")
    await table.do(table.ann, "roll", fate=True, dice="98")
    assert in_order(card, "first test = 42 · entered 98 with Fate", "Willpower 90", "second test")


async def test_one_night_is_told_once_and_many_are_summed(table):
    await table.start(characters=MIRA)
    await table.do(table.gm, "routine", who="Mira", pattern="nightly")
    assert text(await table.advance("1d")).count("full sleep") == 1
    assert "• 10 full sleeps\n" in text(await table.advance("10d"))


@pytest.mark.parametrize("days", [5, 30, 365])
async def test_downtime_counts_the_nights_that_it_skips(table, days):
    await table.start(characters=MIRA)
    card = await table.advance(f"{days}d", mode="downtime")
    # One sleep at the start, and then one in each day.
    assert f"• {days + 1} full sleeps" in text(card)
    details = text(await table.tap(table.ann, card, "Details"))
    skipped = sum(map(int, re.findall(r"(\d+) more nights? like the last", details)))
    assert details.count("a full sleep") + skipped == days + 1


async def test_someone_who_recovers_is_not_announced_as_more_tired(table):
    await table.start("other-suns", {"Ada": "Human CON12 END20"})
    await table.do(table.gm, "adjust", who="Ada", awake="38h")
    await table.do(table.ann, "sleep")
    card = await table.advance("38h")
    assert "stage 5 → 2" in text(card) and "stage 1 → 2" in text(card)
    assert "more tired" not in text(card) and "🥱" not in text(card) and not table.pings()


@pytest.mark.parametrize(
    ("secret", "warning"),
    [
        (False, "⚠️ Dies by 08:00 if still awake"),
        (True, "⚠️ Dies if the test at 08:00 fails"),
    ],
)
async def test_a_coming_death_is_never_cut(table, dice, secret, warning):
    dice.always = 1
    await table.start("dnd-5e-2014", dict.fromkeys(FIVE, "CON2"))
    await table.do(table.gm, "campaign settings", secret_rolls=secret)
    card = await table.advance("140h", mode="auto")
    assert text(card).count(warning) == 5
    assert warning in text(await table.do(table.ann, "status"))


async def test_more_dates_every_line_and_says_what_it_leaves_to_details(table):
    await table.start("other-suns", {"Ada": "Human CON12 END40"})
    card = await table.advance("42h")
    lines = text(await table.panel(table.ann, card, "More")).splitlines()
    assert "- Day 2 21:00 · An hour at stage 5 costs 1 END · END 40 → 39" in lines
    assert all(line.startswith("- Day ") for line in lines if line.startswith("- "))

    card = await table.advance("20h", mode="auto")
    assert "earlier lines are in Details" in text(await table.panel(table.ann, card, "More"))


async def test_a_game_without_re_rolls_offers_none(table, dice):
    dice.always = 1
    await table.start("dnd-5e-2014", {"Mira": "CON2"})
    await table.advance("24h")
    assert labels(await table.do(table.ann, "roll")) == ["Sleep", "More", "GM"]


async def test_a_short_sleep_says_what_still_counts(table):
    await table.start(characters=MIRA)
    await table.do(table.gm, "adjust", who="Mira", awake="16h")
    await table.do(table.ann, "sleep", duration="8h")
    assert in_order(await table.advance("8h"), "wakes from 8h of sleep", "still counts as 1h awake")


async def test_lookup_says_what_it_assumes_and_that_the_limit_is_a_collapse(table):
    reply = text(await table.do(table.ann, "lookup", stats="T32", awake="30h", fatigue=3))
    assert "Fatigue 3/3\nThat is the limit: the character collapses for 8h" in reply
    assert "Assumes no sleep" in reply and "taken as WP35 Int30" in reply
    assert "Toughness" not in reply
