"""Rule files as people write them, and as they get them wrong."""

import re
import subprocess
import sys
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rules.engine.character import Character, Identity
from rules.engine.dice import luckiest_dice
from rules.engine.timeline import Timeline
from rules.errors import Refusal
from rules.gametime import DAY
from rules.registry import ruleset
from rules.stats import read_stats, usual_values, write_stats
from tests.rules.house.files import (
    EXPLODING,
    NIGHT_SHIFT,
    NO_DICE,
    POINTS,
    POOL,
    checked,
    night_shift,
)
from tests.rules.house.test_games import FILES
from tests.rules.scripts import examples
from tests.rules.table import narrator, told


def stat(key, label="Other"):
    return f'18\n[stats.{key}]\nlabel = "{label}"\nlow = 0\nhigh = 5'


def glance(text):
    return [p.text for p in checked(text).presentation.describe_rules() if p.topic == "At a glance"]


def test_a_rule_is_said_back_in_plain_words():
    assert glance(NIGHT_SHIFT) == [
        "Grit test at 20h awake, then every 4h.",
        "Roll 3d6 for at most GRIT.",
        "Add to the target: strained (−1 per level) and long haul (0, −1, −2 and so on).",
        "A failure raises Strain by 1.",
        "When Strain reaches GRIT ÷ 4 (rounded down), a character passes out for 6h.",
        "A full rest is 8h, with 6h of it asleep.",
        "It clears Strain.",
        "It does so at most once in 20h.",
        "Luck re-rolls a failed test, once.",
    ]


@pytest.mark.parametrize(
    "changes",
    [
        {"dice": '" 3 D6"'},
        {"first": "20.0"},
        {"first": "19.99"},
        {"first": '"20"'},
        {"failure": "1.0"},
        {"low": '"3"'},
        {"first": "\n\tfirst\xa0=\u202f20"},
        {"title": '\n```toml\ntitle = "Night Shift"', "wait": "20\n```"},
        {"limit": '"grit//4"'},
        {"removes": '"""\n  Level\n"""'},
        {"modifiers": '{ strained = "−1 × level", "long haul" = "1 – N" }'},
        {"at_limit": '" passes\\nout "'},
        {"title": '\nTitle = "Night Shift"', "low": "\nLOW = 3", "hours": "\nHours = 8"},
        {"modifiers": '{\n  strained = "-level",\n  "long haul" = "1 - n",\n}'},
        {"dice": '"(3) d (6)"\nexplode = false\nwild = 0'},
    ],
)
def test_other_spellings_mean_the_same(changes):
    assert glance(night_shift(**changes)) == glance(NIGHT_SHIFT)


def test_a_stat_may_be_named_as_python_names_something():
    text = NIGHT_SHIFT.replace("GRIT", "int")
    assert checked(text).sheet.create({"INT": 12}, 0).limit == 3


def test_formulas_are_tried_only_with_values_that_they_can_meet():
    assert checked(
        night_shift(
            knockout='"2 * level"',
            first='"20 / (2 - n)"',
            every='"n * n * (GRIT // 4 + 2 - level)"',
            failure='"6 // level if level else 1"',
            limit='"GRIT // 4 - 1"',
        )
    )


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"every": "\nevry = 4"}, r"test\.evry is not a key that I know\. Did you mean every\?$"),
        ({"first": "4\nFirst = 4"}, r"^In the rule file, test\.first is given twice"),
        ({"failure": "\nwait = 4"}, r"test\.wait .* belongs under \[sleep\]"),
        ({"wait": '\ncredit = "me"'}, r"sleep\.credit .* at the top"),
        ({"low": "\nmin = 3"}, r"stats\.GRIT\.min .* I know label, low, high and default"),
        ({"title": None}, "title is missing"),
        ({"title": 7}, "title must be text in quotes"),
        ({"title": '" "'}, "title must have 1 to 60 characters"),
        ({"at_limit": f'"{"x" * 51}"'}, r"track\.at_limit must have 1 to 50 characters"),
        ({"levels": '"tired"'}, r"track\.levels must be a list"),
        ({"levels": '["a", 2]'}, r"track\.levels\.2 must be text"),
        ({"levels": str(["a"] * 21)}, "20 entries at most"),
        ({"low": '"1 + 2"'}, r"stats\.GRIT\.low must be a whole number"),
        ({"label": '"1"'}, "label that starts with a digit"),
        ({"low": 19}, "low of 19, which is above its high of 18"),
        ({"high": 1001}, "1,000 at the highest"),
        ({"high": "18\ndefault = 2"}, "default of 2, outside"),
        ({"high": stat("G_rit")}, "GRIT and G_rit, whose names or labels look alike"),
        ({"high": stat("B", "grit")}, "GRIT and B"),
        ({"high": stat("Level")}, r"stats\.Level has a name that formulas use"),
        ({"high": stat("OR")}, r"stats\.OR has a name that formulas use"),
        ({"high": stat("2x")}, "a letter first"),
        ({"high": "18" + "".join(stat(k, k)[2:] for k in "ABCDE")}, "5 entries at most"),
        ({"knockout": "6\nfinal = true"}, "track has both knockout and final"),
        ({"knockout": '\nfinal = "yes"'}, r"track\.final must be true or false"),
        ({"limit": '"level + 1"'}, r"track\.limit uses “level”, which it can't"),
        ({"limit": '"GRIT * 6"'}, "comes to 102 when GRIT is 17. It must be from 1 to 100"),
        ({"dice": '"3d6+2"'}, "A bonus goes in modifiers"),
        ({"dice": '"21d6"'}, "0 to 20 dice of 2 to 100 sides"),
        ({"dice": '"d1"'}, "0 to 20 dice of 2 to 100 sides"),
        ({"dice": '"GRITd6"'}, "needs brackets around it"),
        ({"dice": '"d6!"'}, "explode = true"),
        ({"dice": '"(GRIT + 3)d6"'}, "dice comes to 21 when GRIT is 18. It must be from 0 to 20"),
        ({"dice": '"d(GRIT - 2)"'}, "dice comes to 1 when GRIT is 3. It must be from 2 to 100"),
        ({"dice": '"(1) + (2d6)"'}, "must be dice in quotes"),
        ({"dice": '"(GIRT)d6"'}, r"test\.dice uses “GIRT”"),
        ({"dice": '"3d6"\nhits = 7'}, r"test\.hits comes to 7\. .* no die has it"),
        ({"dice": '"3d6"\nhits = 5\nexplode = true'}, "both hits and explode"),
        ({"dice": '"3d6"\nhits = 5\nwild = 6'}, "both hits and wild"),
        ({"dice": '"3d6"\nexplode = true'}, "only with at_least"),
        ({"dice": '"3d6"\nwild = 1'}, "the wild die's sides"),
        (NO_DICE | {"failure": '"margin"'}, "by margin but no dice"),
        (NO_DICE | {"failure": "1\nhits = 5"}, "has hits but no dice"),
        ({"failure": '"1d6"'}, 'dice = "1d6", at_most = 0 and failure = "margin"'),
        ({"failure": '"6 // (margin - 3)"'}, "when margin is 1"),
        ({"at_most": '"margin"'}, "uses “margin”, which it can't"),
        ({"hours": '"slept"'}, "uses “slept”, which it can't"),
        ({"wait": '\nheals = "slept - 7"'}, "comes to −6 when slept is 1. .* use max"),
        ({"wait": '\nnap = "6 - slept"'}, "when slept is 7"),
        ({"dice": "3d6"}, 'Line 20 .*“dice = 3d6”.* in quotes: dice = "3d6"'),
        ({"dice": "“3d6”"}, "straight quotes"),
        ({"wait": "20\nwait = 8"}, "Line 31 .* given twice"),
        ({"modifiers": "{ sore = -1"}, "Line 23 .* a closing bracket is missing"),
        ({"wait": "[1,"}, "ends inside"),
        ({"dice": None}, "test has at_most but no dice"),
        ({"at_most": None}, "needs either at_least or at_most"),
        ({"at_most": "9\nat_least = 9"}, "not both"),
        ({"at_most": '"GIRT"'}, r"test\.at_most uses “GIRT”.* Did you mean GRIT\?"),
        ({"hours": '"n"'}, r"sleep\.hours uses “n”.* It can use GRIT and level"),
        ({"hours": '"8h + 1"'}, "“8h”, which is no number"),
        ({"hours": '"7.5 + 1"'}, "Write 3/2"),
        ({"hours": '"\U0001ccf8"'}, "has a “\U0001ccf8”"),
        ({"hours": "true"}, "must be a number, or a formula"),
        ({"hours": "nan"}, "must be a number"),
        ({"hours": "1e400"}, "must be a number"),
        ({"hours": 5}, "more asleep than hours"),
        ({"failure": 1.5}, "must be a whole number"),
        ({"failure": -1}, "comes to −1. It must be from 0"),
        ({"first": 10**9}, "numbers up to 1,000,000"),
        ({"every": 0}, r"test\.every comes to 0h\. It must be from 10m to 8760h"),
        ({"every": '"1/60"'}, "comes to 1m"),
        ({"every": '"5 - n"'}, r"comes to 0h when n is 5\. .* use max"),
        ({"every": '"1 - n * n * n * n"'}, "comes to 0h when n is 1"),
        ({"every": '"4 if n < 9 else -10000"'}, "when n is 9"),
        (
            {"every": '"4 / (3 - level)"'},
            "divides by zero when level is 3",
        ),
        ({"at_most": '"100 // (GRIT + level - n + 90)"'}, "divides by zero"),
        ({"wait": '"1 / 0"'}, r"sleep\.wait divides by zero\."),
        ({"every": '"9 ** 9 ** 9"'}, "an operation that I don't take"),
        ({"every": '"1 << 99999"'}, "an operation that I don't take"),
        ({"every": '"n in (1, 2)"'}, "an operation that I don't take"),
        ({"every": '"max(*n, 1)"'}, "an operation that I don't take"),
        ({"every": '"n % 2"'}, "has a “%”"),
        ({"every": '"4 # hours"'}, "has a “#”"),
        ({"every": '"n.real"'}, "has a “.”"),
        ({"every": "\"'a' * 9\""}, "has a “'”"),
        ({"every": '"n²"'}, "raised digit"),
        ({"every": '"abs(n)"'}, "only min and max"),
        ({"every": '"max(n)"'}, "two or more values"),
        ({"every": '"max"'}, "uses “max”"),
        ({"every": '"None"'}, "takes whole numbers"),
        ({"every": '""'}, "can't read"),
        ({"every": '"n = 1"'}, "can't read"),
        ({"every": f'"{"-" * 31}n"'}, "31 operations, and can have 30"),
        ({"every": f'"{"1" * 201}"'}, "201 characters"),
        (dict.fromkeys(["first", "every", "hours", "wait"], f'"{"1+" * 29}8"'), "can have 100"),
        ({"wait": "[" * 1500}, "far too large"),
        ({"wait": "1\n" + "#\n" * 8000}, "16,000 characters"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_mistake_is_refused_with_its_key_and_cause(changes, cause):
    with pytest.raises(Refusal, match=cause):
        checked(night_shift(**changes))


@pytest.mark.parametrize(
    ("key", "typed", "corrected"),
    [
        ("knockout", "final = True", "final = true"),
        ("knockout", "Final = NO  # they get up again", "Final = false"),
        ("low", "low = −5", "low = -5"),
        ("low", "low = –5", "low = -5"),
        ("hours", "hours = 7,5", "hours = 7.5"),
        ("hours", 'hours = "7,5"', "hours = 7.5"),
        ("hours", "hours = 7h30", "hours = 7.5"),
        ("hours", "hours = 7:30", "hours = 7.5"),
        ("hours", "hours = 08", "hours = 8"),
        ("high", "high = 1,000", "high = 1000"),
        ("first", 'first = "20 hours"', "first = 20"),
        ("first", "first = 20 hours", "first = 20"),
        ("first", 'first = "2 days"', "first = 48"),
        ("every", 'every = "50 minutes"', 'every = "50/60"'),
        ("every", "every: 4", "every = 4"),
        ("at_limit", 'at limit = "drops"', 'at_limit = "drops"'),
        ("at_limit", "at_limit = can’t go on", 'at_limit = "can’t go on"'),
        ("at_limit", "at_limit = ‘can’t go on’", 'at_limit = "can’t go on"'),
        ("at_limit", 'at_limit = "drops', 'at_limit = "drops"'),
        ("at_most", "at_most = GRIT − 1", 'at_most = "GRIT − 1"'),
        ("modifiers", 'modifiers = "GRIT"', 'modifiers = { GRIT = "GRIT" }'),
        ("modifiers", "modifiers = -2", 'modifiers = { bonus = "-2" }'),
        ("modifiers", "modifiers = { sore = -level }", 'modifiers = { sore = "-level" }'),
    ],
)
def test_a_mistyped_line_is_shown_as_it_should_be(key, typed, corrected):
    with pytest.raises(Refusal) as refusal:
        checked(night_shift(**{key: f"\n{typed}"}))
    assert str(refusal.value).endswith(f": {corrected}")
    assert checked(night_shift(limit=3, **{key: f"\n{corrected}"}))


def test_capitals_in_headings_change_nothing_but_names_keep_theirs():
    text = re.sub(r"(?m)^\[?[a-z]", lambda first: first[0].upper(), NIGHT_SHIFT)
    assert glance(text.replace("strained", "Sore")) == [
        line.replace("strained", "Sore") for line in glance(NIGHT_SHIFT)
    ]


@pytest.mark.parametrize("start", ["{\\rtf1\\ansi\n", "%PDF-1.4\n", "<!DOCTYPE html>\n"])
def test_a_formatted_file_is_to_be_saved_as_plain_text(start):
    with pytest.raises(Refusal, match="Save it as plain text"):
        checked(start + NIGHT_SHIFT)


def test_several_mistakes_are_told_at_once():
    with pytest.raises(Refusal) as refusal:
        checked(night_shift(title=None, every='"evry"').replace("[sleep]", "[slep]"))
    assert [line.split()[1] for line in str(refusal.value).splitlines()[1:]] == [
        "slep",
        "title",
        "test.every",
    ]


def test_an_idle_bot_has_not_loaded_the_reader():
    script = "import sys, bot.app; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "rules.house" in loaded
    assert not {"evalidate", "rules.house.file_format"} & set(loaded)


WORDS = [*"0129 ()+-*/<>=!,._\"'\\#[]{}\n\0é²٣", " if ", " else ", " not ", " or ", " for ", " in "]
WORDS += ["n", "level", "GRIT", "CON", "min(", "max(", "//", "999999", "true", "1.5", "lambda"]
WORDS += ["margin", "slept", "d6", "d(", "hours", "True", "−", "“"]
NOISE = st.lists(st.sampled_from(WORDS), max_size=8).map("".join) | st.text(max_size=5)
SHAPES = [f"({{}} {sign} {{}})" for sign in ("+", "-", "*", "/", "//", "<", "and", "or")]
SHAPES += ["max({}, {})", "({} if {} else {})", "(not {})", "-{}"]
FORMULAS = st.recursive(
    st.sampled_from(["0", "1", "7", "999999", "n", "level", "GRIT"]),
    lambda part: st.builds(str.format, st.sampled_from(SHAPES), part, part, part),
)
VALUES = st.one_of(
    FORMULAS.map('"{}"'.format),
    NOISE.map('"{}"'.format),
    st.sampled_from(["0", "-1", "0.001", "inf", "true", "[]", "{}", "[{}]", "{a=1}", "07:30:00"]),
)


@st.composite
def damaged_files(draw):
    sound = [
        POOL,
        EXPLODING,
        POINTS,
        NIGHT_SHIFT,
        night_shift(**NO_DICE),
        *(ruleset(key).rule_file for key in FILES),
    ]
    text = draw(st.sampled_from([NIGHT_SHIFT, *sound]))
    lines = [line for line in text.splitlines() if line and not line.startswith("#")]
    for _ in range(draw(st.integers(1, 2))):
        at = draw(st.integers(0, len(lines) - 1))
        line, cut = lines[at], draw(st.integers(0, 30))
        valued = VALUES.map(f"{line.partition(' = ')[0]} = ".__add__)
        spliced = NOISE.map(lambda noise, line=line, cut=cut: line[:cut] + noise + line[cut + 1 :])
        lines[at] = draw(st.one_of(valued, valued, spliced, st.sampled_from(["", *lines])))
    return "\n".join(lines)


@examples(500)
@given(damaged_files())
def test_any_file_is_playable_or_refused(text):
    with suppress(Refusal):
        checked(text)
    try:
        rules = ruleset("house", None, text)
    except Refusal as refusal:
        assert 0 < len(str(refusal).encode()) < 1800
        return
    # Even one that the trial refuses can be played.
    fields = rules.sheet.stats
    assert read_stats(fields, write_stats(fields, usual_values(fields))) == usual_values(fields)
    body = rules.sheet.create({field.key: field.low for field in fields}, DAY)
    timeline = Timeline(rules, Character(Identity(1, "Mira"), body), 0)
    timeline.adjust({"fatigue": 1})
    timeline.run(DAY, luckiest_dice)
    timeline.sleep()
    timeline.run(2 * DAY, luckiest_dice)
    assert all([*told(timeline), narrator(timeline).status_line(timeline)])
    assert rules.presentation.describe_rules()
