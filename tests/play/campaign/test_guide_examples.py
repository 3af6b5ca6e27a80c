"""The examples in the guide to house rules, played as the guide tells them."""

import re

import pytest

from tests.rules.house.files import checked, night_shift
from tests.rules.house.test_games import GUIDE
from tests.table import text

EXAMPLES = {
    title: rule for rule, title in re.findall(r'```toml\n(title = "(.*?)".*?)```', GUIDE, re.DOTALL)
}


async def begin(table, title, stats):
    await table.start("house", {"Mira": stats}, rules=("rule.toml", EXAMPLES[title].encode()))


async def roll_at(table, hours_more, dice):
    await table.advance(f"{hours_more}h")
    assert f"`{dice}`" in GUIDE
    return text(await table.do(table.ann, "roll", dice=dice))


async def level(table):
    return (await table.character("Mira")).body.level


def test_every_example_is_played_here():
    assert list(EXAMPLES) == ["Night Shift", "Cold Vigil", "Neon Hours", "Dust Trail", "Slow Burn"]


async def test_night_shift(table, dice):
    await begin(table, "Night Shift", "GRIT12")
    assert "total 13: failed · Strain 1/3" in await roll_at(table, 20, "6 4 3")
    assert "3d6 vs 11" in text(await table.advance("8h"))
    dice.always = 6
    assert "12:00 · ⚠️ passes out for 6h" in text(await table.do(table.ann, "roll"))


async def test_cold_vigil(table):
    await begin(table, "Cold Vigil", "STAMINA3")
    assert "total 10: passed" in await roll_at(table, 24, "7")
    assert "DC 12: d20 +3 Stamina · entered 7 · total 10: failed" in await roll_at(table, 8, "7")
    assert "worse of two" in text(await table.do(table.gm, "adjust", who="Mira", fatigue=1))


async def test_neon_hours(table, dice):
    await begin(table, "Neon Hours", "BOD4 WIL4")
    dice.always = 6
    await table.advance("30h", mode="auto")
    reply = await roll_at(table, 3, "6 5 4 3 2 2 1 1")
    assert "8 dice for 4 hits on 5+" in reply
    assert "2 hits of 4 needed: failed by 2 · Stun 2/10" in reply
    assert "7 dice" in text(await table.do(table.gm, "adjust", who="Mira", fatigue=1))


@pytest.mark.parametrize("stats", ["VIGOR6", "VIGOR d6"])
async def test_dust_trail(table, stats):
    await begin(table, "Dust Trail", stats)
    assert "4 counts: passed" in await roll_at(table, 24, "2 4")
    assert "total 3: failed" in await roll_at(table, 12, "5 3")
    assert "9 (6+3) counts, total 4: passed" in await roll_at(table, 12, "9 2")


@pytest.mark.parametrize(("hours", "left"), [(7, 5), (8, 4), (10, 2), (12, 0)])
async def test_slow_burn_heals(table, hours, left):
    await begin(table, "Slow Burn", "HEALTH10")
    await table.advance("33h")
    assert await level(table) == 5
    await table.do(table.ann, "sleep", duration=f"{hours}h")
    await table.advance(f"{hours}h")
    assert await level(table) == left


async def test_slow_burn_after_a_short_night(table):
    await begin(table, "Slow Burn", "HEALTH10")
    await table.advance("33h")
    await table.do(table.ann, "sleep", duration="6h")
    assert "the next test is now 12h01 away" in text(await table.advance("18h"))
    assert await level(table) == 5
    await table.advance("1m")
    assert await level(table) == 6


@pytest.mark.parametrize("line", re.findall(r"\| `((?:heals|nap) = .*?)` \|", GUIDE))
def test_each_recipe_for_partial_sleep_loads(line):
    assert checked(night_shift(wait=f"\n{line}"))
