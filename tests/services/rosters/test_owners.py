import pytest

from bot.services.rosters import read_roster
from rules.errors import Refusal
from rules.registry import ruleset

ID = "123456789012345678"


def roster(headings, *rows, title=""):
    lines = [f"Char {number},30,30,30,{row}" for number, row in enumerate(rows)]
    sheet = "\n".join([title, f"Name,T,WP,Int,{headings}", *lines])
    return read_roster(ruleset("dark-heresy"), sheet.encode())


def npcs(*table, **more):
    return [recruit.npc for recruit in roster(*table, **more).recruits]


@pytest.mark.parametrize(
    ("headings", "pc", "npc"),
    [
        ("PC/NPC", "PC", "NPC"),
        ("NPC", "", "x"),
        ("PC", "yes", "no"),
        ("Player character", "TRUE", "FALSE"),
        ("Type", "Player", "npc"),
        ("Type", "Psyker", "N.P.C."),
        ("Type", "", "Non-player character"),
        ("Kind", "PC", "Enemy"),
        ("Role", "Medic", "NPC (ally)"),
        ("Category", "Hero", "Major NPC"),
        ("Player", "Ann", "NPC"),
        ("Player", "Ally", "GM"),
        ("Player", "yes", "no"),
        ("Played by", "Ann", "the DM"),
        ("Owner", "", "Dave (GM)"),
        ("Hidden", "no", "yes"),
        ("Visible", "yes", "no"),
        ("Secret", "is a mutant", "x"),
        ("GM-controlled", "FALSE", "TRUE"),
        ("Group", "Players", "NPCs"),
        ("Notes", "ask the GM", "NPC - informer"),
        ("Whatever", "PC", "GMPC"),
        ("", "", "NPC"),
        ("NPC,Type", ",", ",NPC"),
        ("NPC,Notes", "no,owes an NPC money", "yes,hates NPCs"),
        ("NPC,Group", "no,Players", "yes,Players"),
    ],
)
def test_any_plain_mark_makes_an_npc(headings, pc, npc):
    assert npcs(headings, pc, npc) == [False, True]


def test_a_title_or_a_name_can_mark_npcs():
    assert npcs("", "", title="Act 2: NPCs") == [True]
    assert npcs("", "", title="The Long Dark (GM: Dave),GM,Dave") == [False]
    assert npcs("NPC", "", "yes", title="PCs and NPCs") == [False, True]
    for sheet in (b"NPC name,T,WP,Int\nSpy,1,1,1", b"Name,T,WP,Int\nSpy (NPC),1,1,1"):
        assert read_roster(ruleset("dark-heresy"), sheet).recruits[0].npc


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (("NPC,Type", "no,NPC"), "NPC by “NPC” under “Type”, but a player's character by “no”"),
        (("NPC,Player", "yes,Ann"), "but a player's character by “Ann” under “Player”"),
        (("Hidden,PC/NPC", "yes,PC"), "NPC by “yes” under “Hidden”"),
        (("PC/NPC", "yes"), "can't tell from “yes” under “PC/NPC”"),
        (("PC/NPC", "both"), "column “PC/NPC”: This must be PC or NPC"),
        (("Type", "NPC?"), "can't tell from “NPC.”"),
        (("Type", "PC/NPC"), "can't tell"),
        (("Type", "Ally"), "can't tell"),
        (("Type", "PC", "Cultist"), "Row 4: I can't tell from “Cultist”"),
        (("Type", "PC", "NPC", ""), "Row 5: I can't tell from the empty cell"),
        (("Player", "Ann", "GM", ""), "Row 5: I can't tell from the empty cell"),
        (("PC", "x", ""), "Row 4: I can't tell from the empty cell"),
        (("Notes", "not an NPC"), "can't tell"),
        (("NPC role", "Informer"), "can't tell"),
        (("Status", "Hidden"), "can't tell"),
        (("Part", "\n,,,,NPCs", ""), "Row 5: I can't tell from the title “NPCs” in row 4"),
    ],
)
def test_a_conflict_or_a_doubt_is_refused(table, message):
    with pytest.raises(Refusal, match=message):
        roster(*table)


def test_a_mark_in_another_column_is_remarked_on():
    assert roster("Type", "Psyker", "NPC").remarks == [
        "Read only who is an NPC from column “Type”."
    ]


def test_an_npc_is_hidden_unless_the_sheet_says_otherwise():
    recruits = roster("NPC,Hidden", "yes,", "yes,yes", "yes,no", "no,no").recruits
    assert [recruit.revealed for recruit in recruits] == [False, False, True, False]


@pytest.mark.parametrize(
    ("headings", "cells", "player"),
    [
        ("Player", "Ann", "Ann"),
        ("Played by", f"<@{ID}>", f"<@{ID}>"),
        ("Owner", ID, ID),
        ("Discord ID", f"'{ID}", ID),
        ("Player", "-", ""),
        ("Player", "GM", ""),
        ("Player", "PC", ""),
        ("Player,PC/NPC", "Nemesis,PC", "Nemesis"),
        ("Player,Discord ID", f"Ann,{ID}", ID),
        ("Discord ID,Player", "1.23457E+17,Ann", "Ann"),
    ],
)
def test_a_player_is_passed_on_as_written(headings, cells, player):
    [recruit] = roster(headings, cells).recruits
    assert (recruit.player, recruit.player_lost) == (player, False)


@pytest.mark.parametrize(
    "cell",
    ["1.23457E+17", '"1,2e17"', "123456789012345000", f"{ID}.0", '"123,456,789,012,345,000"'],
)
def test_a_rounded_id_is_never_passed_on(cell):
    [recruit], [remark], _ = roster("Player", cell)
    assert (recruit.player, recruit.player_lost) == ("", True)
    assert "rounded the player's id for “Char 0”" in remark
