"""Pools, exploding dice and partial sleep, where they meet the bot's other features."""

import json

import pytest

from tests.play.advance.test_kept_dice import correct_first_roll, faces
from tests.rules.house.files import EXPLODING, POINTS, POOL
from tests.table import labels, text

# A die fewer for each Stun.
SHRINKING_POOL = POOL.replace("reroll", 'modifiers = { stunned = "-level" }\nreroll')


async def begin(table, rule, stats):
    await table.start("house", {"Mira": stats}, rules=("rule.toml", rule.encode()))


async def body(table):
    return (await table.character("Mira")).body


async def test_a_pool_that_grows_asks_only_for_its_new_die(table):
    await begin(table, SHRINKING_POOL, "BOD2 WIL1")
    card = await table.advance("27h")
    await table.do(table.ann, "roll", dice="1 2 3 5 4")
    assert (await body(table)).level == 2
    await table.do(table.ann, "roll", who="Mira", fate=True, dice="5 1")
    await correct_first_roll(table, card, "6 2 3")
    assert "3 dice for 2 hits (1 more die)" in text(card)
    await table.do(table.ann, "roll", dice="6")
    assert (await faces(table), (await body(table)).level) == ([(6, 2, 3), (5, 1, 6)], 0)


async def test_a_pool_that_shrinks_sets_its_last_dice_aside(table):
    await begin(table, SHRINKING_POOL, "BOD2 WIL1")
    card = await table.advance("27h")
    await table.do(table.ann, "roll", dice="6 2 3 5 4 6")
    await correct_first_roll(table, card, "1 2 3")
    assert "entered 5, 4 (6 set aside) · 1 hit of 2 needed" in text(card)
    await correct_first_roll(table, card, "5 2 3")
    assert (await faces(table), (await body(table)).level) == ([(5, 2, 3), (5, 4, 6)], 0)


async def test_the_largest_pool_can_be_corrected(table):
    await begin(table, POOL.replace("(BOD + WIL)d6", "20d100"), "BOD2 WIL1")
    card = await table.advance("24h")
    await table.do(table.ann, "roll", dice=" ".join(["99"] * 20))
    await correct_first_roll(table, card, f"20d100 ({', '.join(['100'] * 20)}) = 2000")
    assert await faces(table) == [(100,) * 20]


async def test_a_die_that_changes_size_is_rolled_afresh_and_its_wild_die_is_kept(table):
    await begin(table, EXPLODING.replace("d(VIGOR)", "d(max(2, VIGOR - 2 * level))"), "VIGOR10")
    card = await table.advance("36h")
    await table.do(table.ann, "roll", dice="1 1 7 3")
    await correct_first_roll(table, card, "9 1")
    assert "(1 more die)" in text(card)
    await table.do(table.ann, "roll", dice="8")
    assert await faces(table) == [(9, 1), (8, 3)]
    await correct_first_roll(table, card, "2 1")
    assert await faces(table) == [(2, 1), (7, 3)]


async def test_the_bots_dice_explode_for_at_most_ten_rolls(table, dice):
    await begin(table, EXPLODING, "VIGOR8")
    dice.queue += [8, 8, 3, *[6] * 10]
    await table.advance("24h", mode="auto")
    assert (await faces(table), list(dice.queue)) == ([(19, 60)], [])


@pytest.mark.parametrize(
    ("rule", "stats", "typed", "advice"),
    [
        (POOL, "BOD4 WIL4", "3", "takes 8 dice, and I have 1 for it. Give what each die shows"),
        (POOL, "BOD1 WIL1", "0 4", "The 0 on a d10 is 10"),
        (EXPLODING, "VIGOR8", "5", "with the wild die last"),
        (EXPLODING, "VIGOR8", "8 2", "such as 9 for 8 and then 1"),
        (EXPLODING, "VIGOR8", "6 12", "A D6 can't end on 12"),
        (EXPLODING, "VIGOR8", "8+3 2", "add up the rolls of an exploding die"),
        (EXPLODING, "VIGOR8", "81 2", "Give 1 to 80"),
    ],
    ids=lambda value: value[:12],
)
async def test_dice_that_cannot_have_fallen_are_refused(table, rule, stats, typed, advice):
    await begin(table, rule, stats)
    await table.advance("24h")
    assert advice in await table.refused(table.slash(table.ann, "roll", dice=typed))


async def test_a_called_test_takes_its_dc_as_the_hits_needed(table):
    await begin(table, POOL, "BOD2 WIL1")
    assert "3 dice for 5 hits" in text(await table.do(table.gm, "test", who="Mira", dc=5))
    assert "1 hit of 5 needed: failed by 4" in text(await table.do(table.ann, "roll", dice="5 1 1"))
    assert (await body(table)).level == 4
    assert "5 dice for 1 hit" in text(await table.do(table.gm, "test", who="Mira", modifier=2))


@pytest.mark.parametrize("modifier", [1, -9], ids=["some dice", "no dice"])
async def test_secret_rolls_show_neither_the_pool_nor_its_hits(table, dice, modifier):
    await begin(table, POOL, "BOD4 WIL4")
    await table.do(table.gm, "campaign settings", secret_rolls=True)
    await table.do(table.gm, "effect", who="Mira", name="Drug", duration="3d", modifier=modifier)
    shown, dice.always = len(table.public()), 2
    card = await table.advance("24h")
    await table.tap(table.ann, card, "Roll mine")
    assert "Spend Edge" in labels(card)
    seen = [await table.do(table.ann, command) for command in ("status", "log")]
    seen = "\n".join(map(text, [*seen, *table.public()[shown:]]))
    assert "Stamina · failed · Stun 1/10" in seen
    assert not any(secret in seen for secret in (" dice for", "hit", "failed by", "rolled 2"))


async def test_a_downfall_that_no_margin_can_avoid_is_warned_of(table):
    await begin(table, POOL.replace('at_least = "n"', "at_least = 4"), "BOD1 WIL1")
    reply = await table.do(table.gm, "adjust", who="Mira", fatigue=8)
    assert "Stun 10 is certain by Day 2 08:00" in text(reply)


async def test_lookup_and_rules_explain_the_dice(table):
    await begin(table, EXPLODING, "VIGOR8")
    lookup = await table.do(table.ann, "lookup", stats="VIGOR d8", awake="30h", fatigue=1)
    assert "exploding d8 or wild d6 −2 sleepless −1 tired for 4+" in text(lookup)
    page = await table.pick(table.ann, await table.do(table.ann, "rules"), "Dice")
    assert "Enter each die's total, with the wild die last." in text(page)


@pytest.mark.parametrize(("duration", "is_useless"), [("45m", True), ("2h", False)])
async def test_only_a_nap_that_earns_nothing_is_warned_of(table, duration, is_useless):
    await begin(table, POINTS, "HT10")
    await table.advance("16h")
    reply = await table.do(table.ann, "sleep", duration=duration)
    assert ("will earn nothing" in text(reply)) == is_useless


@pytest.mark.parametrize(
    ("rule", "stats"), [(POOL, "BOD4 WIL4"), (EXPLODING, "VIGOR8"), (POINTS, "HT10")], ids=range(3)
)
async def test_an_export_goes_on_as_the_campaign_would(table, dice, rule, stats):
    await begin(table, rule, stats)
    dice.always = 1
    await table.advance("33h", mode="auto")
    await table.do(table.ann, "sleep", duration="11h")
    await table.advance("9h")
    exported = await table.export()
    await table.advance("2h")
    expected, table.channel = await body(table), table.guild.create_text_channel("elsewhere")
    await table.do(table.gm, "import", file=("vigil.json", exported))
    assert await table.summary() == json.loads(exported)["summary"]
    await table.advance("2h")
    assert await body(table) == expected
