"""`/character import`: players, updates, and totals that must be asked for."""

import pytest

from tests.services.rosters.test_foundry import ACTOR
from tests.table import controls, labels, text


def roster(*rows, header="Name,Played by,T,WP,Int"):
    return {"file": ("party.csv", "\n".join([header, *rows]).encode())}


async def owners(table):
    return {c.name: c.owner for c in (await table.game()).world.characters}


async def test_players_are_found_by_mention_id_or_name_and_a_menu_asks_for_the_rest(table):
    await table.start()
    nicked = table.join("fay_1987", nick="Fay")
    rows = [
        f"Mira,<@{table.ann.id}>",
        f"John,{table.ben.id}",
        "Vex,@cat",
        "Kell,FAY",
        "Oda,Zed",
        "Pax,Zed",
    ]
    result = await table.slash(
        table.gm, "character import", **roster(*(f"{row},30,30,30" for row in rows))
    )
    found = {"Mira": table.ann.id, "John": table.ben.id, "Vex": table.cat.id, "Kell": nicked.id}
    assert await owners(table) == found | dict.fromkeys(("Oda", "Pax"), table.gm.id)

    (question,) = result.followups
    (menu,) = controls(question)
    assert question.ephemeral and menu["placeholder"] == "Who plays Oda and Pax?"
    await table.gm.select(question, [table.ben], custom_id=menu["custom_id"])
    assert await owners(table) == found | dict.fromkeys(("Oda", "Pax"), table.ben.id)


async def test_a_name_that_two_members_share_is_asked_about(table):
    await table.start()
    table.join("other", nick="Ann")
    result = await table.slash(table.gm, "character import", **roster("Mira,Ann,30,30,30"))
    assert await owners(table) == {"Mira": table.gm.id} and controls(result.followups[0])


async def test_a_player_imports_only_their_own(table):
    await table.start()
    theirs = table.slash(
        table.ann, "character import", **roster("Mira,Ann,30,30,30", "John,Ben,30,30,30")
    )
    assert "other players' characters" in await table.refused(theirs)


async def test_importing_again_updates_stats_after_a_tap_and_keeps_tiredness(table):
    await table.start(characters={"Mira": "T32 WP35 Int30"})
    await table.do(table.gm, "adjust", who="Mira", fatigue=2, awake="10h")
    question = await table.do(
        table.ann, "character import", **roster("mira,,42,35,30", "Kell,,30,30,30")
    )
    assert question.ephemeral and "T32 WP35 Int30 → T42 WP35 Int30" in text(question)
    assert list(await owners(table)) == ["Mira"]

    assert "10h awake · Fatigue 2/4" in text(await table.tap(table.ann, question, "Update"))
    await table.do(table.ann, "undo")
    assert [c.body.sheet.toughness for c in (await table.game()).world.characters] == [32]


async def test_nobody_updates_anothers_character_or_learns_of_a_hidden_one(table):
    await table.start(characters={"Mira": "T32 WP35 Int30"})
    await table.do(table.gm, "character add", name="Lurker", stats="T32 WP35 Int30", npc=True)
    assert "Mira" in await table.refused(
        table.slash(table.ben, "character import", **roster("Mira,,99,35,30"))
    )
    reply = await table.do(table.ben, "character import", **roster("Lurker,,99,35,30"))
    assert not reply.ephemeral and "Update" not in labels(reply)


async def test_every_skipped_column_is_named_in_private(table):
    await table.start()
    file = roster("Mira,30,30,30,x,y", header="Name,T,WP,Int,Home world,Notes")
    (note,) = (await table.slash(table.ann, "character import", **file)).followups
    assert note.ephemeral and "Home world" in text(note) and "Notes" in text(note)


async def test_the_reply_says_that_con_was_taken_as_a_bonus(table):
    await table.start("dnd-5e-2014")
    added = await table.do(table.ann, "character add", name="Cy", stats="CON 14")
    edited = await table.do(table.ann, "character edit", stats="CON 12")
    for reply in (added, edited):
        assert "CON is the Constitution save bonus, not the score." in text(reply)


@pytest.mark.parametrize(
    ("header", "row", "bonus"),
    [
        ("Name,T,WP,Int", "Mira,45,35,30", 8),
        ("Name,Stats", "Mira,T45 WP35 Int30", 8),
        ("Name,T,WP,Int,TB", "Mira,45,35,30,", None),
        ("Name,T,WP,Int,Unnatural Toughness", "Mira,45,35,30,no", None),
    ],
)
async def test_an_update_keeps_a_stat_with_no_column_and_clears_an_empty_one(
    table, header, row, bonus
):
    await table.start(characters={"Mira": "T42 WP35 Int30 TB8"})
    question = await table.do(table.ann, "character import", **roster(row, header=header))
    await table.tap(table.ann, question, "Update")
    sheet = (await table.character("Mira")).body.sheet
    assert (sheet.toughness, sheet.toughness_bonus) == (45, bonus)


async def test_an_update_keeps_a_house_stat_that_has_a_default(table):
    await table.start("dnd-5e-2014", characters={"Mira": "CON2 REST4"})
    question = await table.do(table.ann, "character import", **roster("Mira,3", header="Name,CON"))
    await table.tap(table.ann, question, "Update")
    assert dict((await table.character("Mira")).body.stats) == {"CON": 3, "REST": 4}


async def test_a_foundry_actor_replaces_every_stat(table):
    await table.start(characters={"Zoë Voss": "T42 WP35 Int30 WPB9"})
    question = await table.do(table.ann, "character import", file=("zoe.json", ACTOR))
    await table.tap(table.ann, question, "Update")
    sheet = (await table.character("Zoë Voss")).body.sheet
    assert (sheet.toughness_bonus, sheet.willpower_bonus) == (6, None)


@pytest.mark.parametrize(
    ("change", "line", "names"),
    [
        ({"name": "Myra"}, "joins", ["Myra", "Mira"]),
        ({"stats": "WP50"}, "T32 WP50 Int30 → T42 WP35 Int30", ["Mira"]),
    ],
)
async def test_update_asks_again_if_its_preview_no_longer_holds(table, change, line, names):
    await table.start(characters={"Mira": "T32 WP35 Int30"})
    question = await table.do(table.ann, "character import", **roster("Mira,,42,35,30"))
    await table.do(table.ann, "character edit", **change)
    before = await table.game()
    again = await table.tap(table.ann, question, "Update")
    assert line in text(again) and await table.game() == before
    await table.tap(table.ann, again, "Update")
    assert list(await owners(table)) == names
    assert (await table.character("Mira")).body.sheet.toughness == 42
