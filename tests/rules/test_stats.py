from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rules.errors import Refusal
from rules.registry import RULESETS, ruleset
from rules.stats import (
    Field,
    read_stats,
    require_all,
    usual_values,
    with_defaults,
    without_ordinary_bonuses,
    write_stats,
)
from tests.rules.scripts import examples, values

HERESY, SUNS = ruleset("dark-heresy").sheet.stats, ruleset("other-suns").sheet.stats
HOUSE = (
    Field("CON", "Constitution save", "CON", low=-5, high=20, usual=2),
    Field("REST", "Rest (hours)", "REST", low=1, high=24, default=8),
)
HEADINGS = "WS BS S T Ag Int Per WP Fel"
PROFILE = "T42 WP36 Int27"


@pytest.mark.parametrize(
    ("fields", "text", "tidy"),
    [
        (HERESY, "T32 WP35 Int30", "T32 WP35 Int30"),
        (HERESY, "int 28, wp=30; t:45 tb8", "T45 WP30 Int28 TB8"),
        (HERESY, "Toughness 45 Toughness Bonus 8 Will Power 30", "T45 WP30 TB8"),
        (HERESY, "T32WP35Int30", "T32 WP35 Int30"),
        (SUNS, "Human CON12 END20", "Human CON12 END20"),
        (SUNS, "con 9 h’reli max END 20", "H'Reli CON9 END20"),
        (SUNS, "Species: ataa, CON: 9", "Ata'a CON9"),
        (HERESY, f"{HEADINGS} 30 28 35 42 31 27 33 36 22", PROFILE),
        (HERESY, f"{HEADINGS}\tIfl\n30\t--\t35\t42\t31\t27\t33\t36\t—\t40", PROFILE),
        (HERESY, f"{HEADINGS} Inf 30 28 35 42 31 27 33 36 22 09 Wounds: 12", PROFILE),
        (HERESY, "WS BS S 30 28 35 T Ag Int 42 31 27 Per WP Fel 33 36 22", PROFILE),
        (HERESY, "WS 30 BS 28 S 35 T 42 Ag 31 Int 27 Per 33 WP 36 Fel 22", PROFILE),
        (HERESY, "Weapon Skill (WS): 30, Toughness (T): 42, Willpower 36, Int 27 (4)", PROFILE),
        (HERESY, "T/WP/Int 42/36/27", PROFILE),
        (HERESY, f"{HEADINGS} 30 28 35 42 (8) 31 27 33 36 22", f"{PROFILE} TB8"),
        (HERESY, f"{HEADINGS} 30 28 35 (6) 42 (8) 31 27 33 36 22", f"{PROFILE} TB8"),
        (HERESY, f"{HEADINGS} 30 28 (6)35 (8)42 31 27 33 36 22", f"{PROFILE} TB8"),
        (HERESY, f"{HEADINGS} 30 28 35(6) 42 31 27 33 36 22", PROFILE),
        (HERESY, "T 42 (8) WP 36 Int 27", f"{PROFILE} TB8"),
        (HERESY, "T (8) 42 WP 36 (x2)", "T42 WP36 TB8 WPB6 (x2)"),
        (HERESY, "T 12²", "T12 TB2"),
        (HERESY, f"{PROFILE} Unnatural Toughness (x2)", f"{PROFILE} TB8 (x2)"),
        (HERESY, "Unnatural Strength (×2), unnatural toughness ×3, T42", "T42 TB12 (x3)"),
        (HERESY, "T42 Unnatural Toughness (2)", "T42 TB6"),
        (HERESY, "T42 (8) Unnatural Toughness 2", "T42 TB8 (x2)"),
        (HERESY, "T42 TB8 (x2)", "T42 TB8 (x2)"),
        (HERESY, "TBx2 T42", "T42 TB8 (x2)"),
        (HERESY, "Unnatural Toughness (x2)", "TBx2"),
        (HERESY, "| T | WP | Int |\n|---|---|---|\n| 42 | 36 | 27 |", PROFILE),
        (HERESY, "| **T** | **WP** | **Int** | |:-:|:-:|:-:| | 42 | 36 | 27 |", PROFILE),
        (HERESY, "T | WP | Int --- | --- | --- 42 (8) | 36 | 27", f"{PROFILE} TB8"),
        (HERESY, "|WS|BS|T|WP|Int| |-|-|-|-|-| |--|--|42|36|27|", PROFILE),
        (HERESY, "| Stat | Value | |---|---| | T | 42 | | WP | 36 | | Int | 27 |", PROFILE),
        (HERESY, "WP36 Unnatural Willpower +2", "WP36 WPB5"),
        (SUNS, "Korli STR 9 INT 14 WIL 11 CON 12 END 20 DEX 15 BLD 8", "Korli CON12 END20"),
        (SUNS, "Species STR CON END DEX Korli 9 12 20 15", "Korli CON12 END20"),
        (HOUSE, "CON-1", "CON-1"),
        (HOUSE, "CON −1 rest 4", "CON-1 REST4"),
        (HOUSE, "con +2", "CON2"),
        (HOUSE, "Constitution save: -1, Rest (hours): 6", "CON-1 REST6"),
    ],
)
def test_stats_as_people_type_them(fields, text, tidy):
    assert write_stats(fields, read_stats(fields, text)) == tidy


@pytest.mark.parametrize(
    ("fields", "text", "cause"),
    [
        (HERESY, "", "No stats.*T32 WP35 Int30"),
        (HERESY, "T32", "Willpower and Intelligence are missing"),
        (HERESY, "T32 T33", "Toughness is given twice"),
        (HERESY, "T WP35", "Toughness needs a number"),
        (HERESY, "T-3", "Toughness must be a whole number from 0 to 200"),
        (HERESY, "T3.5", "whole number"),
        (HERESY, "32 35 30", "“32”"),
        (HERESY, "Str40", "No stats were given that these rules use"),
        (HERESY, "WS30 Tuoghness42 WP36 Int27", "“Tuoghness42”"),
        (HERESY, "WS BS S T Ag Itn 30 28 35 42 31 27", "“Itn”"),
        (HERESY, f"{PROFILE} Unnatural Tougness (x2)", "“Unnatural”"),
        (HERESY, "Toughness (WP) 42", "“Toughness .WP.”"),
        (HERESY, f"{HEADINGS} 30 28 35 42 31 27 33 36", "9 names from WS to Fel, but 8 numbers"),
        (HERESY, f"{HEADINGS} 30 28 35 (8) 42 31 27 33 36 22", "belong to S or to Toughness"),
        (HERESY, "S T 35 --", "Toughness must be a whole number"),
        (HERESY, "T42 (2)", "whole Toughness Bonus, which is 4 or more"),
        (HERESY, "T42 (+5)", "whole Toughness Bonus"),
        (HERESY, "T42 (8) TB6", "given twice, as 8 and as 6"),
        (HERESY, "T42 (6) Unnatural Toughness (x2)", "given twice, as 6 and as 8"),
        (HERESY, "T42 Unnatural Toughness 2", "can't tell.* x2 .* [+]2"),
        (HERESY, "T42 Unnatural Toughness", "Unnatural Toughness needs a number"),
        (HERESY, "Unnatural Toughness (4)", "needs Toughness beside it"),
        (HERESY, "T150 (x3)", "Toughness Bonus must be .* 40, not “45”"),
        (HERESY, "T42 TB9 (x2)", "given twice, as 9 and as 8"),
        (HERESY, "T32 " * 251, "1,000 characters"),
        (SUNS, "Human CON12 END 20 (15)", "END must be a whole number"),
        (HOUSE, "CON-6", "from -5 to 20"),
        (HOUSE, "CON - 1", "“1”"),
        (HOUSE, "REST4", "Constitution save is missing.* CON2"),
        (HOUSE, "elf CON2", "“elf”.* 8 unless you add one, as in REST4"),
        (SUNS, "Elf CON12 END20", "“Elf”.*Altani"),
        (SUNS, "Human Korli", "Species is given twice"),
        (SUNS, "CON12 END20", "Species is missing"),
    ],
)
def test_a_refusal_names_the_cause(fields, text, cause):
    with pytest.raises(Refusal, match=cause):
        require_all(fields, read_stats(fields, text))


def test_options_are_read_in_any_case():
    short_sleep = RULESETS["dark-heresy"].options[1]
    assert short_sleep.read("Fresh Day") == "fresh-day"
    with pytest.raises(Refusal, match="fresh-day or delay"):
        short_sleep.read("never")


@pytest.mark.parametrize("key", RULESETS)
@examples(50)
@given(st.data())
def test_stats_survive_a_body_and_being_written(key, data):
    rules = ruleset(key)
    stats = data.draw(values(rules.sheet.stats))
    written = write_stats(rules.sheet.stats, rules.sheet.stats_of(rules.sheet.create(stats, 0)))
    assert read_stats(rules.sheet.stats, written) == without_ordinary_bonuses(
        rules.sheet.stats, with_defaults(rules.sheet.stats, stats)
    )


def test_a_default_makes_a_stat_optional():
    assert [field.required for field in HOUSE] == [True, False]
    assert with_defaults(HOUSE, read_stats(HOUSE, "CON0")) == {"CON": 0, "REST": 8}
    assert with_defaults(HOUSE, read_stats(HOUSE, "CON0 REST4")) == {"CON": 0, "REST": 4}
    assert usual_values(HOUSE) == {"CON": 2, "REST": 8}


KEYS = ["A", "A1", "A12", "D20", "X", "X2", "SAVE_2", "MAX_HP", "MAX", "HP", "_LUCK"]
LABELS = [*KEYS, "Grit", "Rest (hours)", "2nd wind", "Sang-froid", "Größe", "💤"]


@examples(200)
@given(
    st.dictionaries(
        st.sampled_from(KEYS),
        st.tuples(st.sampled_from(LABELS), st.booleans(), st.integers(-20, 20)),
        min_size=1,
        max_size=5,
    )
)
def test_stats_with_any_keys_and_labels_read_back(drawn):
    fields = [
        Field(key, label, key if short else "", low=-20, high=20)
        for key, (label, short, _) in drawn.items()
    ]
    stats = {key: value for key, (*_, value) in drawn.items()}
    assert read_stats(fields, write_stats(fields, stats)) == stats


PIECES = [*"0139 .,:=-+'²()x٣", "T", "WP", "TB", "UT", "WS", "Human", "CON", "END", "Species"]
PIECES += ["max ", "999999999", "T42 ", "(8)"]

# Noise is nearly always refused, so these have a real name beside any small number.
NEARLY_RIGHT = st.builds(
    "{} {}".format, st.sampled_from(["T", "WP", "TB", "CON", "END"]), st.integers(-5, 250)
)


@examples(300)
@given(st.text() | st.lists(st.sampled_from(PIECES), max_size=8).map("".join) | NEARLY_RIGHT)
def test_any_text_is_valid_stats_or_a_refusal(text):
    for fields in (HERESY, SUNS):
        with suppress(Refusal):
            stats = read_stats(fields, text)
            for field in fields:
                allowed = field.choices or range(field.low, field.high + 1)
                if field.derived:
                    allowed = [*allowed, *(f"x{times}" for times in range(1, 100))]
                assert stats.get(field.key, allowed[0]) in allowed
