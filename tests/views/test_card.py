"""What an advance's card shows, and what it leaves to Details."""

import pytest

from tests.table import labels, markdown, text

PARTY = {"Mira": "T32 WP35 Int30", "John": "T50 WP28 Int34"}
HOSTILE = "@everyone **x**"


def rolls(message):
    lines = text(message).splitlines()
    return [
        line
        for line in lines
        if line.startswith("• ") and ("Toughness" in line or "Willpower" in line)
    ]


async def test_a_short_run_explains_every_roll_under_its_character(table, dice):
    dice.always = 35
    await table.start(characters=PARTY)
    card = await table.advance("23h")
    await table.tap(table.ann, card, "Roll mine")
    await table.tap(table.ben, card, "Roll mine")
    lines = [line for line in text(card).splitlines() if line]
    assert lines[1:5] == [
        "Mira · 1 test passed",
        "• Day 2 05:00 · Toughness 32 +10 first test = 42 · rolled 35 · passed",
        "Now: 23h awake · Fatigue 0/3",
        "Next: Toughness vs 32 at 08:00",
    ]
    assert lines[5] == "John · 1 test passed"
    assert lines[6].startswith("• Day 2 07:00 · Toughness 50 +10 first test = 60 · rolled 35")


async def test_a_long_run_shows_the_tally_and_the_last_rolls_of_whoever_tapped(table, dice):
    dice.always = 1
    await table.start(characters=PARTY)
    card = await table.advance("4d")
    for player, name in ((table.ann, "Mira"), (table.ben, "John")):
        await table.tap(player, card, "Roll mine")
        lines = [*text(card).splitlines(), ""]
        own = next(n for n, line in enumerate(lines) if line.startswith(f"{name} · "))
        assert "passed" in lines[own]
        theirs = lines[own : lines.index("", own)]
        assert set(rolls(card)) < set(theirs)
        assert len(rolls(card)) == 2
    assert text(await table.tap(table.ann, card, "Details")).count("rolled 1 ") > 10


async def test_a_fate_roll_shows_however_early_in_the_run_it_lies(table, dice):
    dice.queue.append(100)
    dice.always = 1
    await table.start(characters={"Mira": "T59 WP70 Int30"})
    await table.advance("4d")
    await table.do(table.ann, "roll")
    reply = await table.do(table.ann, "roll", fate=True)
    assert "with Fate (was 100)" in rolls(reply)[0]


async def test_downtime_shows_only_where_it_leaves_each_character(table):
    await table.start(characters=PARTY)
    await table.advance("30h", mode="auto")
    card = await table.advance("3w", mode="downtime")
    assert text(card).count("0h awake · Fatigue 0/") == len(PARTY)
    assert not rolls(card) and "Next" not in text(card)


async def test_a_worse_stage_stands_out_with_its_time(table):
    await table.start("other-suns", {"Renée": "Human CON12 END20"})
    card = await table.advance("19h")
    assert "🥱 **Renée**" in markdown(card)
    assert "• Day 2 02:00 · **stage 1 → 2**" in markdown(card)


async def test_the_gm_can_finish_from_an_extension_or_a_nudge(table, dice):
    dice.always = 1
    await table.start(characters=PARTY)
    await table.advance("22h")
    assert "GM" in labels(await table.advance("2h"))
    await table.wait(300)
    stopped = await table.tap(table.gm, table.public()[-1], "Stop here")
    onward = await table.tap(table.gm, stopped, "Continue")
    assert "→ 08:00" in text(onward.followups[0])


@pytest.mark.parametrize(
    ("ruleset", "stats"), [("dark-heresy", "T32 WP35 Int30"), ("other-suns", "H'Reli CON8 END90")]
)
async def test_a_hostile_name_pings_nobody_and_formats_nothing(table, dice, ruleset, stats):
    dice.always = 99
    await table.start(ruleset, {HOSTILE: stats})
    card = await table.advance("30h")
    status = await table.do(table.ann, "status")
    await table.do(table.gm, "campaign settings", board=True)
    # A footer is plain text to Discord, so an escape there would show.
    assert table.public()[-1].embeds[0].footer.text.endswith(f"waiting for {HOSTILE}.")
    shown = [status, await table.slash(table.ann, "sleep"), await table.do(table.ann, "roll"), card]
    shown += [await table.tap(table.ann, card, "Details"), await table.do(table.ann, "log")]
    for message in shown:
        message = getattr(message, "response", message)
        live = "\n".join([message.content, *(embed.description for embed in message.embeds)])
        assert "@\u200beveryone \\*\\*x\\*\\*" in live
        assert "@everyone" not in live and "**x" not in live
    assert table.pings() == [[table.ann.id]]
