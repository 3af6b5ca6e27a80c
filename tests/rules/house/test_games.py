"""The games that ship as files, against their worked values."""

from fractions import Fraction
from pathlib import Path

import pytest

from rules.engine.effort import Effort
from rules.engine.schedule import split_into_shifts, stand_watch
from rules.forecast import odds
from rules.gametime import DAY, HOUR
from rules.registry import RULESETS, ruleset
from tests.rules.house.files import play
from tests.rules.table import narrator, seat, told
from tools.bench.measures.odds import GAMES, our_answer

DND = ["dnd-5e-2014", "dnd-5e-2024"]
FILES = [key for key, blueprint in RULESETS.items() if blueprint.rule_file]
GUIDE = (Path(__file__).parents[3] / "docs" / "house-rules.md").read_text("utf-8")


def tired(key, stats, level, awake=10 * HOUR):
    timeline = seat(key, stats, awake)
    timeline.adjust({"fatigue": level})
    return timeline


def state(timeline):
    return timeline.body.level, timeline.body.awake


@pytest.mark.parametrize("key", FILES)
def test_a_shipped_file_would_pass_as_an_upload_and_each_topic_fits_a_phone(key):
    rules = ruleset(key)
    RULESETS[key].check_file(rules.rule_file, Effort())
    passages = rules.presentation.describe_rules()
    assert passages[0].topic == "At a glance"
    for topic in {passage.topic for passage in passages}:
        lines = [len(f"{p.authority}: {p.text}") // 36 + 1 for p in passages if p.topic == topic]
        assert sum(lines) <= 26


@pytest.mark.parametrize("key", DND)
@pytest.mark.parametrize(("face", "level"), [(8, 0), (7, 1)])
def test_the_first_save_at_plus_2_passes_on_an_8_and_fails_on_a_7(key, face, level):
    hero = seat(key, "CON2")
    assert [minute for minute, _ in play(hero, DAY, face)] == [DAY]
    assert hero.body.level == level


@pytest.mark.parametrize(("key", "chance"), [(DND[0], "0.1785"), (DND[1], "0.245")])
def test_the_chance_of_death_at_144_hours(key, chance):
    assert odds(seat(key, "CON2"), 144 * HOUR).downfalls.chances == {144 * HOUR: Fraction(chance)}


@pytest.mark.parametrize("key", DND)
@pytest.mark.parametrize("days", [1, 7, 12])
def test_forecasts_equal_icepool(key, days):
    for bonus in range(-5, 21):
        stats = {"CON": bonus}
        assert our_answer(key, stats, days * DAY) == GAMES[key][1](stats, days * DAY)


def test_2014_saves_are_at_a_disadvantage_from_level_3():
    hero = tired("dnd-5e-2014", "CON2", 3, 23 * HOUR)
    assert "Constitution save DC 10: d20 +2, worse of two at" in narrator(
        hero
    ).describe_what_comes_next(hero)
    play(hero, HOUR, (15, 7))
    assert told(hero)[-1] == (
        "Constitution save DC 10: d20 +2 CON, worse of two · rolled 15, 7"
        " · 7 counts, total 9: failed · Exhaustion 4/6"
    )


def test_2024_saves_lose_2_a_level():
    hero = tired("dnd-5e-2024", "CON-1", 2, 23 * HOUR)
    play(hero, HOUR, 15)
    assert told(hero)[-1] == (
        "Constitution save DC 10: d20 −1 CON −4 Exhaustion · rolled 15 · total 10: passed"
    )
    assert narrator(hero).describe_consequence(hero) == "−4 to d20 tests; speed −10 ft"


@pytest.mark.parametrize("key", DND)
def test_death_is_final_until_the_gm_lowers_the_level(key):
    hero = tired(key, "CON2", 6)
    assert (told(hero, "turning"), narrator(hero).describe_consequence(hero)) == (["dies"], "Dead")
    hero.sleep()
    assert not play(hero, 9 * DAY)
    assert hero.simulation.is_out(hero.body)
    hero.adjust({"fatigue": -6})
    assert not hero.simulation.is_out(hero.body)
    assert [test.target for _, test in play(hero, DAY, 20)] == [10]


@pytest.mark.parametrize("key", DND)
@pytest.mark.parametrize("turn", range(4))
def test_four_who_share_an_8_hour_watch_each_finish_a_long_rest_as_it_ends(key, turn):
    hero = tired(key, "CON2", 2)
    stand_watch(hero, split_into_shifts(4, 0, 8 * HOUR, 2 * HOUR)[turn], 8 * HOUR)
    play(hero, 8 * HOUR - 1)
    assert state(hero) == (2, 10 * HOUR)
    play(hero, 1)
    assert (*state(hero), hero.activity.posture) == (1, 0, "awake")


@pytest.mark.parametrize(("minutes", "everyone"), [(640, True), (636, False), (480, False)])
def test_in_pathfinder_that_takes_10h40(minutes, everyone):
    refreshed = []
    for shifts in split_into_shifts(4, 0, minutes, None):
        hero = tired("pathfinder-2e", "REST8", 1)
        stand_watch(hero, shifts, minutes)
        play(hero, minutes)
        refreshed.append(state(hero) == (0, 0))
    assert refreshed == [everyone] * 4


def test_pathfinder_is_fine_at_16h00_and_fatigued_at_16h01():
    hero = seat("pathfinder-2e", "REST8")
    assert not play(hero, 16 * HOUR)
    assert narrator(hero).describe_state(hero) == "16h awake · fine\nNext: Fatigue at 16:01"
    assert not play(hero, 1)
    assert narrator(hero).status_line(hero) == "16h01 awake · Fatigued"
    assert told(hero, "alert") == ["Fatigue, with no roll · Fatigued"]
    assert told(hero, "turning") == ["becomes fatigued"]
    assert [seat("pathfinder-2e", "REST8", awake).body.level for awake in (960, 961)] == [0, 1]


def test_a_7_hour_night_is_still_a_long_rest():
    hero = tired("dnd-5e-2014", "CON2", 1)
    hero.sleep(7 * HOUR)
    play(hero, 9 * HOUR)
    assert state(hero) == (0, HOUR)
    assert told(hero)[-4:] == [
        "wakes from 7h of sleep · 1h short of a full rest",
        "rests until 08:00 (1h)",
        "A full rest · Exhaustion 1 → 0",
        "gets up from 1h of rest · a full rest",
    ]


def test_a_trance_is_4_hours_and_removes_one_level_a_day():
    elf = tired("dnd-5e-2024", "CON0 REST4", 3)
    elf.sleep(23 * HOUR)
    play(elf, 23 * HOUR)
    assert elf.body.level == 2
    assert (
        told(elf)[-1]
        == "wakes from 23h of sleep · a full rest, but 1h too soon after the last one to recover"
    )
    elf.sleep(HOUR)
    play(elf, HOUR)
    assert elf.body.level == 1


@pytest.mark.parametrize(
    ("key", "rulings"),
    [
        ("dnd-5e-2014", []),
        ("dnd-5e-2024", ["Constituti", "Roll d20 f", "A failure "]),
        ("pathfinder-2e", []),
    ],
)
def test_source_is_told_from_ruling(key, rulings):
    glance = [p for p in ruleset(key).presentation.describe_rules() if p.topic == "At a glance"]
    assert [p.text[:10] for p in glance if p.authority == "Ruling"] == rulings


@pytest.mark.parametrize("key", DND)
def test_the_file_and_the_guide_have_the_same_attribution(key):
    header = ruleset(key).rule_file.partition("\n\n")[0]
    assert " ".join(header.replace("#", "").split()) in " ".join(GUIDE.replace("> ", "").split())
