"""Past a limit, the refusal names it and nothing changes."""

from bot.services.campaign import lifecycle
from bot.services.characters import effects
from bot.services.core.stored import limits

STATS = "T32 WP35 Int30"


async def test_npcs_are_counted_apart_so_they_never_block_a_player(table):
    await table.start()
    npc = {"name": "Guard", "stats": STATS, "npc": True}
    await table.do(table.gm, "character add", **npc, copies=250)
    assert "250 NPCs" in await table.refused(table.slash(table.gm, "character add", **npc))

    roster = "Name,T,WP,Int\n" + "".join(f"Acolyte {n},30,30,30\n" for n in range(250))
    await table.do(table.ann, "character import", file=("r.csv", roster.encode()))
    one_more = table.slash(table.ann, "character add", name="Mira", stats=STATS)
    assert "250 player characters" in await table.refused(one_more)


async def test_effects_on_one_character(table):
    await table.start(characters={"Mira": STATS})
    dose = {"who": "Mira", "duration": "1h", "modifier": 1}
    for number in range(10):
        await table.do(table.gm, "effect", name=f"Drug {number}", **dose)
    assert "10" in await table.refused(table.slash(table.gm, "effect", name="One more", **dose))
    await table.do(table.gm, "effect", name="drug 3", **dose)


async def test_campaigns_reminders_and_presets(table, monkeypatch):
    monkeypatch.setattr(lifecycle, "MAX_CAMPAIGNS_PER_SERVER", 1)
    monkeypatch.setattr(limits, "MAX_REMINDERS", 1)
    monkeypatch.setattr(effects, "MAX_PRESETS", 1)
    await table.start()
    note, preset = {"time": "1h", "note": "x"}, {"duration": "1h", "modifier": 1, "save": True}
    await table.do(table.gm, "remind", **note)
    await table.do(table.gm, "effect", name="a", **preset)

    assert "1 reminders" in await table.refused(table.slash(table.ann, "remind", **note))
    assert "1 presets" in await table.refused(table.slash(table.gm, "effect", name="b", **preset))
    elsewhere = {"channel": table.guild.create_text_channel("b"), "ruleset": "other-suns"}
    second = table.slash(table.gm, "campaign create", name="Two", **elsewhere)
    assert "1 campaigns" in await table.refused(second)


async def test_reminders_that_have_been_told_free_their_place(table, monkeypatch):
    monkeypatch.setattr(limits, "MAX_REMINDERS", 1)
    await table.start()
    await table.do(table.gm, "remind", time="1h", note="First")
    await table.advance("2h")
    await table.do(table.gm, "remind", time="1h", note="Second")
    await table.advance("2h")
    assert "Second" in table.public()[-1].embeds[0].description
