"""Plain examples of faults that the promises' properties have found."""

from tests.table import labels, text
from tests.transfer.play import carried

STATS = "T32 WP35 Int30"


async def with_an_npc(table, name="Scout"):
    await table.start(characters={"Mira": STATS})
    await table.do(table.gm, "character add", name=name, stats=STATS, npc=True)


async def test_redoing_a_reveal_leaves_the_npcs_name_alone(table):
    await with_an_npc(table)
    await table.advance("1h")
    await table.do(table.gm, "character edit", who="Scout", hidden=False)
    redone = await table.tap(table.gm, await table.do(table.gm, "undo"), "Redo")
    assert not any("now called" in text(message) for message in redone.followups)
    assert [run.start.name for run in (await table.game()).world.advance.runs] == ["Mira", "Scout"]


async def test_two_tests_called_in_one_minute_of_an_open_advance_have_their_own_dice(table):
    await table.start(characters={"Mira": STATS, "John": STATS})
    await table.do(table.gm, "test", who="party")
    await table.do(table.ann, "roll", dice="99")
    await table.do(table.gm, "test", who="Mira")
    assert (await table.summary())["waiting"] == ["Mira", "John"]
    await table.do(table.ann, "roll", dice="1")
    assert (await table.summary())["characters"]["Mira"]["fatigue"] == 1


async def test_an_export_opens_after_undoing_a_newcomer_who_has_arrived(table):
    await table.start(characters={"Mira": STATS})
    await table.advance("22h")
    await table.do(table.ben, "character add", name="John", stats=STATS)
    await table.do(table.ann, "roll", dice="1")
    await table.do(table.gm, "undo")
    channel = await carried(table, await table.export())
    assert [one.name for one in (await table.campaign(channel)).game.world.characters] == ["Mira"]


async def test_undoing_an_order_puts_the_one_it_replaced_back_in_its_place(table):
    await table.start(characters={"Mira": STATS, "John": STATS})
    await table.advance("21h")
    await table.do(table.ann, "sleep", duration="9h")
    await table.do(table.gm, "watch", who="Mira, John")
    await table.do(table.ann, "rest")
    await table.do(table.ann, "undo")
    await table.tap(table.gm, await table.do(table.gm, "status"), "Roll the rest")
    assert not (await table.summary())["characters"]["Mira"]["asleep"], "she has the first shift"


async def test_a_status_is_as_long_whether_or_not_a_hidden_npc_is_named_too(table):
    await with_an_npc(table)
    alone = text(await table.do(table.gm, "status", who="Mira"))
    both = await table.slash(table.gm, "status", who="Mira, Scout")
    assert text(both) == alone and "Plan" in alone
    assert "Scout" in text(both.followups[0]) and both.followups[0].ephemeral


async def test_ending_an_effect_that_was_taken_in_secret_does_not_show_its_name(table):
    await with_an_npc(table)
    await table.do(table.gm, "effect", who="Scout", name="Obscura", duration="1d", crash=1)
    await table.do(table.gm, "character edit", who="Scout", hidden=False)
    ended = await table.gm.slash(table.channel, "effect", who="Scout", name="Obscura", action="end")
    assert ended.response.ephemeral
    assert "wears off" in text(table.public()[-1]) and "Obscura" not in text(table.public()[-1])


async def test_the_log_offers_a_timeline_only_if_there_is_someone_to_draw(table):
    await table.start(characters={"Mira": STATS})
    assert "Timeline" in labels(await table.do(table.ann, "log", who="Mira"))
    await table.do(table.gm, "character remove", who="Mira")
    for who in ({}, {"who": "Mira"}):
        assert "Timeline" not in labels(await table.do(table.ann, "log", **who))


async def test_a_sleep_is_said_to_end_after_the_collapse_that_a_crash_will_bring(table):
    await table.start(characters={"Mira": STATS})
    await table.do(table.gm, "effect", who="Mira", name="Stimm", duration="4h", crash=3)
    assert "until 20:00" in text(await table.do(table.ann, "sleep", duration="6h"))
    await table.advance("19:59")
    assert (await table.summary())["characters"]["Mira"]["asleep"]
    await table.advance("1m")
    assert not (await table.summary())["characters"]["Mira"]["asleep"]


async def test_confirming_an_import_leaves_one_card_that_waits(table):
    await table.start(characters={"Mira": STATS})
    await table.advance("30h")
    imported = await table.do(table.gm, "import", file=("v.json", await table.export()))
    await table.tap(table.gm, imported, "Confirm players")
    await table.do(table.ann, "roll")
    assert not [one for one in table.public() if "Waiting for" in text(one)]
