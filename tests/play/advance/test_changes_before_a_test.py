"""A change in an open advance comes before the test that is owed, and doesn't do away with it."""

import pytest

from tests.table import PostedApart, text

SHEETS = {
    "dark-heresy": "T32 WP35 Int30",
    "dnd-5e-2014": "CON2",
    "dnd-5e-2024": "CON2",
}


async def owed(table):
    (run,) = (await table.game()).world.advance.waiting
    return run.waiting_at, run.waiting_for.key


@pytest.mark.parametrize(
    ("ruleset", "change"),
    [
        *((ruleset, {"fatigue": amount}) for ruleset in SHEETS for amount in (1, -1)),
        ("dnd-5e-2014", {"awake": "1h"}),
    ],
)
async def test_an_adjustment_leaves_the_test_owed(table, ruleset, change):
    await table.start(ruleset, {"Mira": SHEETS[ruleset]})
    await table.do(table.gm, "adjust", who="Mira", fatigue=1)
    card = await table.advance("30h")
    before = await owed(table)
    await table.do(table.gm, "adjust", who="Mira", **change)
    assert await owed(table) == before
    await table.tap(table.ann, card, "Roll mine")
    assert not (await table.game()).world.is_waiting


async def test_a_bench_that_waits_for_the_arrival_shields_nobody(table):
    await table.start(characters={"Mira": SHEETS["dark-heresy"]})
    card = await table.advance("22h")
    await table.do(table.ann, "character edit", bench=True)
    assert "just before the test" in text(
        await table.do(table.gm, "adjust", who="party", fatigue=1)
    )
    await table.do(table.gm, "effect", who="Mira", name="Recaf", duration="9h", modifier=10)
    await table.tap(table.ann, card, "Roll mine")
    mira = await table.character("Mira")
    assert mira.benched and mira.effects and mira.body.fatigue


@pytest.mark.parametrize("roller", ["gm", "ann"])
async def test_a_typed_die_is_not_shown_above_a_public_reply_under_secret_rolls(table, roller):
    await table.start(characters={"Mira": SHEETS["dark-heresy"]})
    await table.do(table.gm, "campaign settings", secret_rolls=True)
    await table.advance("22h")
    result = await table.slash(getattr(table, roller), "roll", who="Mira", dice="77")
    assert isinstance(result, PostedApart)
    assert "failed" in text(result.response)
