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


WITH_GROUP = "Name,Player,T,WP,Int,Group"


async def test_a_changed_player_or_group_is_previewed_and_then_applied(table):
    await table.start()
    first = roster("Mira,Ann,32,35,30,Cell A", "Oda,Cat,40,35,30,Cell A", header=WITH_GROUP)
    await table.do(table.gm, "character import", **first)
    before = await table.game()
    second = roster("Mira,Ben,32,35,30,Cell A", "Oda,Cat,40,35,30,Cell B", header=WITH_GROUP)
    preview = await table.do(table.gm, "character import", **second)
    assert f"Mira · new player · <@{table.ben.id}>" in text(preview)
    assert "Oda · group Cell A → Cell B" in text(preview)
    assert preview.ephemeral and await table.game() == before

    await table.tap(table.gm, preview, "Update")
    assert await owners(table) == {"Mira": table.ben.id, "Oda": table.cat.id}
    assert (await table.character("Oda")).identity.group == "Cell B"
    await table.do(table.gm, "undo")
    assert await owners(table) == {"Mira": table.ann.id, "Oda": table.cat.id}


async def test_cells_that_an_update_ignores_are_named(table):
    await table.start(characters={"Mira": "T32 WP35 Int30"})
    header = "Name,Player,T,WP,Int,Awake,Fatigue"
    ignored = "“Awake”, “Fatigue” and the player “Zed” (not found on this server)"
    same = table.slash(
        table.gm, "character import", **roster("Mira,Zed,32,35,30,9,1", header=header)
    )
    assert ignored in await table.refused(same)

    file = roster("Mira,Zed,42,35,30,9,1", header=header)
    preview = await table.do(table.gm, "character import", **file)
    assert ignored in text(preview)
    await table.tap(table.gm, preview, "Update")
    mira = await table.character("Mira")
    assert (mira.owner, mira.body.awake, mira.body.fatigue) == (table.ann.id, 0, 0)


@pytest.mark.parametrize(
    ("answer", "fatigue"), [("Rename", {"Myra": 2}), ("Add as new", {"Mira": 2, "Myra": 0})]
)
async def test_a_newcomer_with_a_missing_characters_stats_and_player_is_asked_about(
    table, answer, fatigue
):
    await table.start(characters={"Mira": "T32 WP35 Int30"})
    await table.do(table.gm, "adjust", who="Mira", fatigue=2)
    preview = await table.do(table.gm, "character import", **roster("Myra,Ann,32,35,30"))
    assert preview.ephemeral and "Is this a new name for Mira?" in text(preview)
    assert labels(preview) == ["Rename", "Add as new"]
    await table.tap(table.gm, preview, answer)
    assert {c.name: c.body.fatigue for c in (await table.game()).world.characters} == fatigue
    (other,) = {"Rename", "Add as new"} - {answer}
    assert "already has Myra" in await table.refused(table.tap(table.gm, preview, other))


async def test_a_hidden_npc_is_renamed_in_private_with_all_that_changes_shown(table):
    await table.start(characters={"Mira": "T50 WP35 Int30"})
    await table.do(table.gm, "character add", name="Spy", stats="T32 WP35 Int30", npc=True)
    posted = table.public()
    file = roster("Mira,50,35,30,,", "Agent,32,35,30,Cult,5", header="Name,T,WP,Int,Group,Awake")
    preview = await table.do(table.gm, "character import", **file)
    assert "If not, Agent joins as a player's character" in text(preview)
    assert "If renamed: group none → Cult · Ignored: “Awake”" in text(preview)
    await table.tap(table.gm, preview, "Rename")
    assert (await table.character("Agent")).hidden and table.public() == posted


@pytest.mark.parametrize("row", ["Myra,Ben,32,35,30", "Myra,Ann,33,35,30", "Myra,,32,35,30"])
async def test_a_newcomer_with_another_player_or_other_stats_just_joins(table, row):
    await table.start(characters={"Mira": "T32 WP35 Int30"})
    assert not (await table.do(table.gm, "character import", **roster(row))).ephemeral
    assert list(await owners(table)) == ["Mira", "Myra"]


async def test_nobody_is_renamed_where_a_row_fits_several(table):
    await table.start(characters={"Mira": "T32 WP35 Int30"})
    await table.do(table.ann, "character add", name="Oda", stats="T32 WP35 Int30")
    preview = await table.do(table.ann, "character import", **roster("Myra,,32,35,30"))
    assert "stats and player of Mira and Oda" in text(preview) and labels(preview) == ["Update"]


@pytest.mark.parametrize("player", ["", "Ann"])
async def test_a_row_that_names_a_hidden_npc_updates_them_in_private(table, player):
    await table.start()
    await table.do(table.gm, "character add", name="Lurker", stats="T32 WP35 Int30", npc=True)
    posted = table.public()
    preview = await table.do(table.gm, "character import", **roster(f"lurker,{player},48,35,30"))
    assert "Lurker · stays an NPC · T32 WP35 Int30 → T48 WP35 Int30" in text(preview)
    await table.tap(table.gm, preview, "Update")
    (lurker,) = (await table.game()).world.characters
    assert (lurker.hidden, lurker.owner, lurker.body.sheet.toughness) == (True, None, 48)
    assert table.public() == posted and table.pings() == []


async def test_new_rows_beside_an_unmarked_hidden_npc_wait_for_a_tap(table):
    await table.start()
    await table.do(table.gm, "character add", name="Lurker", stats="T32 WP35 Int30", npc=True)
    file = roster("Lurker,,32,35,30", "Magus,,50,50,50")
    preview = await table.do(table.gm, "character import", **file)
    assert preview.ephemeral and list(await owners(table)) == ["Lurker"]


@pytest.mark.parametrize("row", ["Lurker,,32,35,30", "Kell,,32,35,30"])
async def test_a_players_import_is_the_same_with_or_without_a_hidden_npc(table, row):
    await table.start(characters={"Mira": "T50 WP35 Int30"})

    async def seen():
        file = roster("Mira,,51,35,30", row)
        preview = await table.do(table.ann, "character import", **file)
        result = await table.tap(table.ann, preview, "Update")
        return text(preview), labels(preview), text(result), list(map(text, result.followups))

    without = await seen()
    await table.do(table.ann, "undo")
    await table.do(table.gm, "character add", name="Lurker", stats="T32 WP35 Int30", npc=True)
    assert await seen() == without


@pytest.mark.parametrize(("typed", "nick"), [("D'Arcy", "D’Arcy"), ("d’arcy", "D'Arcy")])
async def test_either_apostrophe_finds_a_player(table, typed, nick):
    await table.start()
    darcy = table.join("fitz", nick=nick)
    await table.do(table.gm, "character import", **roster(f"Mira,{typed},30,30,30"))
    assert await owners(table) == {"Mira": darcy.id}


@pytest.mark.parametrize(
    "data", [b"Name,T,WP,Int\nMira,30,30,30", b"[Draft] Party\nName", b"PK\x03\x04\x14", ACTOR]
)
async def test_characters_sent_to_import_are_pointed_to_character_import(table, data):
    await table.start()
    sent = table.slash(table.gm, "import", file=("party", data))
    assert "use /character import" in await table.refused(sent)


async def test_rows_that_may_not_be_characters_get_a_preview(table):
    await table.start("pathfinder-2e")
    file = roster("Wren,sings", "Hob,snores", header="Name,Notes")
    preview = await table.do(table.ann, "character import", **file)
    assert preview.ephemeral and "Hob · joins" in text(preview) and not await owners(table)
    await table.tap(table.ann, preview, "Import")
    assert list(await owners(table)) == ["Wren", "Hob"]


async def test_a_ticked_condition_joins_with_it(table):
    await table.start("pathfinder-2e")
    await table.do(
        table.ann, "character import", **roster("Wren,yes", "Hob,no", header="Name,Fatigued")
    )
    assert {c.name: c.body.level for c in (await table.game()).world.characters} == {
        "Wren": 1,
        "Hob": 0,
    }
