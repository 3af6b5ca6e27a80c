"""Telling an ability score from the bonus that the rules ask for."""

import pytest

from rules.errors import Refusal
from rules.registry import ruleset
from rules.stats import Field, ScoreOrBonus, StatsReader, read_stats, write_stats

DND = ruleset("dnd-5e-2014").sheet.stats
BLOCK = "STR DEX CON INT WIS CHA 10 (+0) 14 (+2) 16 (+3) 8 (-1) 12 (+1) 9 (−1)"
NO_PROFICIENCY = "Proficiency is not counted"


@pytest.mark.parametrize(
    ("text", "bonus", "note"),
    [
        ("Con Save +5", 5, ""),
        ("con (save): 5", 5, ""),
        ("Constitution saving throw 12", 12, ""),
        ("Saving Throws Con +5, Wis +2", 5, ""),
        ("Saves: Str +9, Con +11", 11, ""),
        ("Saves Str 8 Con 7", 7, ""),
        ("STR 10 DEX 12 CON 14 Saves Con 5", 5, ""),
        ("Con 16, Con mod +3, Con save +5", 5, ""),
        (f"{BLOCK} Saving Throws Dex +4, Con +5", 5, ""),
        ("CON +12", 12, ""),
        ("CON-1", -1, ""),
        ("Str 16, Con +2", 2, ""),
        ("CON7", 7, "not the score"),
        ("Str 3 Dex 1 Con 2", 2, "not the score"),
        ("Str 9 Dex 1 Wis 0 Con 4", 4, "not the score"),
        ("Con 16 Con Mod 3", 3, NO_PROFICIENCY),
        ("CON 14 (+2)", 2, NO_PROFICIENCY),
        ("CON +2 (14)", 2, NO_PROFICIENCY),
        ("CON 9 (-1)", -1, NO_PROFICIENCY),
        ("Con score 15", 2, NO_PROFICIENCY),
        ("Constitution score 7", -2, NO_PROFICIENCY),
        ("Str 10 Dex 14 Con 16", 3, NO_PROFICIENCY),
        ("Str 15 Dex 14 Con 6", -2, NO_PROFICIENCY),
        (BLOCK, 3, NO_PROFICIENCY),
        (f"{BLOCK} Saving Throws Wis +3", 3, NO_PROFICIENCY),
        ("Saves Wis +3 STR 10 (+0) CON 14 (+2)", 2, NO_PROFICIENCY),
    ],
)
def test_the_save_wins_then_the_modifier_then_the_score(text, bonus, note):
    values, notes = StatsReader(DND).read(text)
    assert values == {"CON": bonus}
    assert note in "".join(notes) and len(notes) == bool(note)


@pytest.mark.parametrize("typed", ["CON 15", "constitution 15", "Str 3 Con 15", {"CON": "15"}])
def test_any_other_number_is_asked_about(typed):
    with pytest.raises(ScoreOrBonus, match=r"Is CON 15 the score.* CON score 15") as question:
        StatsReader(DND).read(typed)
    assert question.value.results == {"score": "CON +2", "bonus": "CON +15"}
    assert StatsReader(DND, "score").read(typed).values == {"CON": 2}
    assert StatsReader(DND, "bonus").read(typed).values == {"CON": 15}


@pytest.mark.parametrize(
    ("text", "as_score", "as_bonus"),
    [
        ("STR 4 DEX 16 CON 7 INT 6 WIS 12 CHA 7", -2, 7),
        ("Saving Throws Str 9, Con 8", -1, 8),
        ("Saves Wis +3 STR 10 DEX 12 CON 14", 2, 14),
        ("Saves Wis +3 STR 10 DEX 12 CON 14.0", 2, 14),
    ],
)
def test_a_number_whose_neighbours_leave_doubt_is_asked_about(text, as_score, as_bonus):
    with pytest.raises(ScoreOrBonus):
        read_stats(DND, text)
    assert StatsReader(DND, "score").read(text).values == {"CON": as_score}
    assert StatsReader(DND, "bonus").read(text).values == {"CON": as_bonus}


def test_no_answer_is_offered_that_would_be_refused():
    with pytest.raises(ScoreOrBonus) as question:
        read_stats(DND, "CON 22")
    assert question.value.results == {"score": "CON +6"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("CON 45", "from -5 to 20"),
        ("Con score 45", "A score is from 1 to 30"),
        ("CON 14 (+5)", "not a score with its modifier"),
        ("Con save 3, Con saving throw 4", "given twice"),
        ("Saving Throws Wis +2", "No stats"),
        ("elf CON2", "REST4"),
    ],
)
def test_a_refusal_names_the_cause(text, cause):
    with pytest.raises(Refusal, match=cause):
        read_stats(DND, text)


def test_every_bonus_reads_back_without_a_question():
    for bonus in range(-5, 21):
        assert read_stats(DND, write_stats(DND, {"CON": bonus})) == {"CON": bonus}


def test_rules_that_ask_for_modifiers_take_no_save_and_say_nothing_of_proficiency():
    fields = [Field(key, f"{key} modifier", key, low=-5, high=10) for key in ("CON", "WIS")]
    values, notes = StatsReader(fields).read("CON 14 WIS 9 Saves Con +5")
    assert values == {"CON": 2, "WIS": -1}
    assert notes == ["CON is the score's modifier.", "WIS is the score's modifier."]
