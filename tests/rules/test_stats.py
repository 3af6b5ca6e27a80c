from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rules.errors import Refusal
from rules.registry import RULESETS, ruleset
from rules.stats import read_stats, require_all, write_stats
from tests.rules.scripts import examples, values

HERESY, SUNS = RULESETS["dark-heresy"].stats, RULESETS["other-suns"].stats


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
        (HERESY, "Str40", "“Str40”"),
        (HERESY, "T32 " * 60, "200 characters"),
        (SUNS, "Elf CON12 END20", "“Elf”.*Altani"),
        (SUNS, "Human Korli", "Species is given twice"),
        (SUNS, "CON12 END20", "Species is missing"),
    ],
)
def test_a_refusal_names_the_cause(fields, text, cause):
    with pytest.raises(Refusal, match=cause):
        require_all(fields, read_stats(fields, text))


def test_options_are_read_in_any_case():
    _, short_sleep = RULESETS["dark-heresy"].options
    assert short_sleep.read("Fresh Day") == "fresh-day"
    with pytest.raises(Refusal, match="fresh-day or delay"):
        short_sleep.read("never")


@pytest.mark.parametrize("key", RULESETS)
@examples(50)
@given(st.data())
def test_stats_survive_a_body_and_being_written(key, data):
    rules = ruleset(key)
    stats = data.draw(values(rules.stats))
    written = write_stats(rules.stats, rules.stats_of(rules.create(stats, 0)))
    assert read_stats(rules.stats, written) == stats


PIECES = [*"0139 .,:=-+'²", "T", "WP", "TB", "Human", "CON", "END", "Species", "max ", "999999999"]


@examples(300)
@given(st.text() | st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_any_text_is_valid_stats_or_a_refusal(text):
    for fields in (HERESY, SUNS):
        with suppress(Refusal):
            stats = read_stats(fields, text)
            for field in fields:
                allowed = field.choices or range(field.low, field.high + 1)
                assert stats.get(field.key, allowed[0]) in allowed
