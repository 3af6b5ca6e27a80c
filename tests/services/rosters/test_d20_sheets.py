"""Rosters as D&D and Pathfinder tables keep them."""

import pytest

from bot.services.rosters import read_roster
from rules.errors import Refusal
from rules.registry import ruleset
from rules.stats import ScoreOrBonus

DND, PATHFINDER = ruleset("dnd-5e-2014"), ruleset("pathfinder-2e")


def bonuses(sheet, answer=None):
    return [recruit.stats["CON"] for recruit in read_roster(DND, sheet.encode(), answer).recruits]


@pytest.mark.parametrize(
    "heading",
    [
        *("Con Save", "CON save bonus", "Constitution save", "Constitution save bonus"),
        *("Con Saving Throw", "Con (save)", "CON_SAVE_MOD", "Constitution save bonus (CON)"),
        *("Save (Con)", "Saving Throw: Constitution", "Con ST", "Con Sv"),
    ],
)
def test_the_save_wins(heading):
    roster = read_roster(DND, f"Name,STR,CON,{heading},Con Bonus\nB,10,14,+4,+2".encode())
    assert (roster.recruits[0].stats, roster.remarks) == ({"CON": 4}, ["Skipped column “STR”."])


@pytest.mark.parametrize(
    ("headings", "cells"),
    [
        ("Con,Con Mod", "17,+3"),
        ("Constitution Modifier,Constitution", "3,17"),
        ("Con Score", "17"),
        ("Str,Dex,Con", "10,12,17"),
        ("Str,Dex,Con (total)", "10,12,17"),
        ("Con", "17 (+3)"),
        ("Con,Con Save", "17 (+3),-"),
        ("Stats", "Str 10 Dex 12 Con 17"),
    ],
)
def test_a_modifier_comes_with_a_word_on_proficiency(headings, cells):
    roster = read_roster(DND, f"Name,{headings}\nTamsin,{cells}".encode())
    assert roster.recruits[0].stats == {"CON": 3}
    assert roster.remarks[0].startswith("For Tamsin: CON is the")
    assert "Proficiency is not counted" in roster.remarks[0]


def test_a_row_with_no_save_falls_back_on_its_modifier():
    assert bonuses("Name,Con Mod,Con Save\nA,2,5\nB,1,") == [5, 1]
    with pytest.raises(Refusal, match="Row 3, column “Con Mod”: The cell is empty"):
        bonuses("Name,Con Mod,Con Save,AC\nA,2,5,12\nB,,,12")


def test_small_or_signed_numbers_are_bonuses():
    assert bonuses("Name,Str,Con\nA,3,4\nB,-1,+9\nC,0,-1") == [4, 9, -1]


def test_one_answer_settles_a_whole_column():
    sheet = "Name,AC,Con\nA,16,7\nB,12,13\nC,12,+1"
    with pytest.raises(ScoreOrBonus, match="Row 2: Is CON 7 the score"):
        bonuses(sheet)
    assert bonuses(sheet, "score") == [-2, 1, 1]
    assert bonuses(sheet, "bonus") == [7, 13, 1]


@pytest.mark.parametrize(
    "sheet", ["Name,Con,Con Save\nA,16,+3\nB,7,", "Name,Str,Con\nA,15,16\nB,4,7"]
)
def test_a_low_number_in_a_column_of_scores_is_not_taken_for_a_bonus(sheet):
    with pytest.raises(ScoreOrBonus, match="Row 3: Is CON 7 the score"):
        bonuses(sheet)
    assert bonuses(sheet, "score") == [3, -2]


@pytest.mark.parametrize(
    ("key", "sheet"),
    [
        ("pathfinder-2e", "Name,Wren,Hob\nClass,Bard,Monk\nLevel,2,2"),
        ("pathfinder-2e", "Our party\nCharacter;Wren\nPlayer;Ann\nDeity;Shelyn"),
        ("dark-heresy", "Name,Will,Oda\nT,30,30\nWP,30,30\nInt,30,30"),
        ("dnd-5e-2024", "Name,Tamsin\nCon,14"),
    ],
)
def test_a_table_on_its_side_is_refused(key, sheet):
    with pytest.raises(Refusal, match=r"a column for each character.* Transpose"):
        read_roster(ruleset(key), sheet.encode())


@pytest.mark.parametrize(
    ("sheet", "is_in_doubt"),
    [
        ("Name,Wren,Hob\nDeity,Shelyn,Irori", True),
        ("Owner,Name\nWren,Lute", True),
        ("Name,Level,Price\nLute,0,8", True),
        ("Name,Class,Level\nWren,Bard,2\nSaved on Friday", True),
        ("Name,Fatigued\nWren,yes\nHob,", False),
        ("Name\nWren", False),
        ("Name,Player\nWren,Ann", False),
        ("Name,Class,Notes\nRest,Bard,", False),
    ],
)
def test_rows_are_in_doubt_unless_something_shows_that_they_are_characters(sheet, is_in_doubt):
    assert bool(read_roster(PATHFINDER, sheet.encode()).doubts) == is_in_doubt


@pytest.mark.parametrize(
    ("cell", "changes"),
    [
        *((cell, {"fatigue": 1}) for cell in ("yes", "TRUE", "x", "✓", "1", "Fatigued")),
        *((cell, {}) for cell in ("no", "FALSE", "0", "")),
    ],
)
def test_a_condition_with_one_level_can_be_ticked(cell, changes):
    [wren] = read_roster(PATHFINDER, f"Name,Fatigued?\nWren,{cell}".encode()).recruits
    assert wren.changes == changes


@pytest.mark.parametrize("line", ["```", "-----"])
def test_a_ruled_line_is_no_character(line):
    with pytest.raises(Refusal, match=r"Row 3, .* looks like a note"):
        read_roster(PATHFINDER, f"Name,Class\nWren,Bard\n{line}".encode())


def test_a_tick_does_not_say_how_many_levels():
    assert read_roster(DND, b"Name,Con,Exhaustion\nA,2,no").recruits[0].changes == {}
    with pytest.raises(Refusal, match="Exhaustion must be a whole number"):
        read_roster(DND, b"Name,Con,Exhaustion\nA,2,yes")
