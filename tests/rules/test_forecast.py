"""The odds, against worked values, plain enumeration and icepool."""

from collections import Counter, defaultdict
from copy import copy
from fractions import Fraction
from types import SimpleNamespace
from unittest.mock import patch

import icepool
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from rules.engine.character import Character, Dose, Identity
from rules.engine.dice import Dice, Roll
from rules.engine.dice import Test as Trial
from rules.engine.ruleset import Outcome, Reading, Ruleset, Simulation
from rules.engine.schedule import stand_watch, start_routine
from rules.engine.text.narrator import Narrator
from rules.engine.timeline import Timeline
from rules.errors import Refusal
from rules.forecast import MAX_FORECAST, forecast, forecast_lines, odds, percent, walk
from rules.gametime import DAY, HOUR, WEEK
from rules.registry import ruleset
from tools.bench.measures.odds import dark_heresy, our_answer

HERESY, SUNS = ruleset("dark-heresy"), ruleset("other-suns")
seeded = settings(derandomize=True, deadline=None, max_examples=40, database=None)


def begin(rules, body):
    return Timeline(rules, Character(Identity(1, "Mira"), body), 0)


def acolyte(toughness, awake=0, rules=HERESY):
    stats = {"toughness": toughness, "willpower": 22, "intelligence": 30}
    return begin(rules, rules.sheet.create(stats, awake * HOUR))


def spacer(awake=0, end=20, species="Human"):
    return begin(
        SUNS, SUNS.sheet.create({"species": species, "con": 12, "max_end": end}, awake * HOUR)
    )


def ahead(timeline, hours):
    return forecast(timeline, timeline.now + hours * HOUR)


def lines(timeline, hours):
    return forecast_lines(Narrator(timeline.rules, timeline.calendar), ahead(timeline, hours))


def futures(timeline, until, chance=Fraction(1)):
    """Every sequence of results, unmerged, with a look for the downfall every five minutes."""
    while True:
        test = timeline.run_to_next_test(timeline.now)
        down = timeline.rules.simulation.is_down(timeline.body, timeline.activity)
        if down or (timeline.now == until and not test):
            yield timeline.now if down else None, timeline.body, chance
            return
        if test:
            break
        timeline.run_to_next_test(min(until, timeline.now + 5))
    sides = test.dice.sides
    faces = range(1, sides + 1)
    if test.target is not None:
        faces = [test.target if face <= test.target else sides for face in faces]
    for face, ways in Counter(faces).items():
        branch = copy(timeline)
        branch.answer(test, Roll((face,)))
        yield from futures(branch, until, chance * Fraction(ways, sides))


def assert_matches_enumeration(timeline, until):
    found = odds(timeline, until)
    downfalls, measures = Counter(), defaultdict(Counter)
    for minute, body, chance in futures(timeline, until):
        if minute is not None:
            downfalls[minute] += chance
        for name, value in timeline.rules.simulation.measures(body).items():
            measures[name][value] += chance
    assert found.downfalls.chances == downfalls
    assert {name: spread.chances for name, spread in found.measures.items()} == measures


@pytest.mark.parametrize(
    ("toughness", "hours", "percentage"),
    [
        (32, 26, "0"),
        (32, 27, "39.8112"),
        (32, 30, "80.7658"),
        (50, 43, "12.096"),
        (50, 53, "78.308"),
        (50, 63, "99.28"),
        (50, 67, "99.28"),
        (50, 68, "100"),
    ],
)
def test_worked_chances_of_dropping(toughness, hours, percentage):
    places = len(percentage.partition(".")[2])
    assert round(ahead(acolyte(toughness), hours).odds.chance * 100, places) == Fraction(percentage)


doses = st.builds(
    Dose,
    st.just("stimm"),
    st.sampled_from([HOUR, 3 * HOUR, 12 * HOUR]),
    st.sampled_from([-2, 0, 1, 20]),
    st.booleans(),
    st.integers(0, 3),
)


@seeded
@given(
    toughness=st.integers(5, 60),
    awake=st.integers(0, 30),
    short_sleep=st.sampled_from(["carry-over", "fresh-day", "delay"]),
    nightly=st.sampled_from([None, HOUR, 4 * HOUR, 10 * HOUR]),
    watch=st.booleans(),
    dose=st.none() | doses,
)
def test_dark_heresy_matches_enumeration(toughness, awake, short_sleep, nightly, watch, dose):
    timeline = acolyte(toughness, awake, ruleset("dark-heresy", {"short_sleep": short_sleep}))
    if nightly:
        start_routine(timeline, "nightly", 22 * HOUR, None, nightly)
    if watch:
        stand_watch(timeline, [(2 * HOUR, 5 * HOUR)], 8 * HOUR)
    if dose:
        timeline.take_dose(dose)
    assert_matches_enumeration(timeline, 2 * DAY)


@seeded
@given(awake=st.integers(38, 50), end=st.integers(1, 9), nap=st.booleans(), dose=st.none() | doses)
def test_other_suns_matches_enumeration(awake, end, nap, dose):
    timeline = spacer(awake, end)
    if nap:
        start_routine(timeline, "cycle", None, 2 * HOUR, 20)
    if dose:
        timeline.take_dose(dose)
    assert_matches_enumeration(timeline, 3 * HOUR + 20)


@seeded
@given(toughness=st.integers(0, 130), willpower=st.integers(0, 110), hours=st.integers(1, 168))
def test_dark_heresy_matches_icepool(toughness, willpower, hours):
    stats = {"toughness": toughness, "willpower": willpower, "intelligence": 30}
    assert our_answer("dark-heresy", stats, hours * HOUR) == dark_heresy(stats, hours * HOUR)


def test_the_wait_for_int_is_the_same_in_every_future():
    timeline = acolyte(200)
    timeline.body = replace(timeline.body, intelligence_wait=20 * HOUR)
    stand_watch(timeline, [(10 * HOUR, 40 * HOUR)], 50 * HOUR)
    assert_matches_enumeration(timeline, 51 * HOUR)


def test_more_end_takes_no_more_rolls_to_forecast():
    def rolls(end):
        with patch.object(SUNS.simulation, "resolve", wraps=SUNS.simulation.resolve) as resolve:
            odds(spacer(end=end), 60 * HOUR)
        return resolve.call_count

    assert rolls(200) == rolls(999) == 6 + 6 * 4 + 12 * 6


def test_other_suns_matches_icepool():
    end = (30 - 6 - 6 @ icepool.d4 - 3 @ icepool.d6).clip(0, None)
    found = ahead(spacer(end=30), 51).odds
    assert found.measures["END"].chances == {value: end.probability(value) for value in end}
    assert found.chance == end.probability(0)


class Vigil(Simulation):
    """A third ruleset, whose body is (minutes, yawns): toss a coin each hour, out at two yawns."""

    def due(self, body, situation):
        return Trial("coin", "Coin", Dice(2), target=1) if body[0] == HOUR else None

    def judge(self, test, total):
        return int(total <= test.target)

    def resolve(self, body, test, passed):
        return Outcome((0, body[1] + (not passed)))

    def quiet_for(self, body, situation):
        return None if situation.posture == "asleep" else HOUR - body[0]

    def elapse(self, body, situation, minutes):
        return Outcome(body if situation.posture == "asleep" else (body[0] + minutes, body[1]))

    def end_sleep_or_rest(self, body, activity, now):
        return Outcome((0, 0))

    def sleep_needed(self, body, slept=0):
        return HOUR

    def sleep_quality(self, body, minutes):
        return "full"

    def readings(self, body):
        return [Reading("yawns", body[1], 0, 2)]

    def minutes_awake(self, body):
        return 0

    def is_down(self, body, activity):
        return body[1] == 2

    def measures(self, body):
        return {"yawns": body[1]}


def test_a_third_ruleset_forecasts_unchanged():
    vigil = Ruleset("Vigil", "", Vigil(), Vigil(), SimpleNamespace(downfall="nodding off"))
    assert lines(begin(vigil, (0, 0)), 4)[:3] == [
        "Chance of nodding off by 04:00: 68.8%",
        "First risk at 02:00 · likelier than not from 04:00",
        "At 04:00, or at nodding off if sooner: yawns likely 2 (1–2)",
    ]


def test_dark_heresy_in_words():
    assert lines(acolyte(50, awake=20), 33) == [
        "Chance of collapse or coma by Day 2 09:00: 78.3%",
        "First risk at 23:00 · likelier than not from Day 2 09:00",
        "At Day 2 09:00, or at collapse or coma if sooner: "
        "Fatigue likely 5 (4–5) · Int lost likely 10 (0–20)",
        "Risk if they sleep now: 44.8% after 3h (a nap), 0% after 5h (a short sleep), "
        "0% after 10h (a full sleep)",
    ]


def test_stages_go_on_past_a_certain_downfall():
    stages = ahead(spacer(end=3), 60).stages
    assert [(gauge.value, minute // HOUR) for minute, gauge in stages] == [
        (2, 18), (3, 24), (4, 30), (5, 36), (6, 42), (7, 48)
    ]  # fmt: skip


def test_a_stage_that_comes_and_goes_is_told_once():
    timeline = spacer(species="Altani")
    start_routine(timeline, "cycle", None, 7 * HOUR, None)
    assert lines(timeline, 168)[1:] == ["At Day 8 00:00: END 20", "Stage 2 at 06:00"]


@pytest.mark.parametrize("make", [lambda: acolyte(40, awake=25), lambda: spacer(awake=40)])
def test_advice_is_the_forecast_of_one_who_takes_it(make):
    advice = ahead(make(), 20).advice
    assert [each.choice for each in advice] == ["nap", "short", "full"]
    for _, minutes, chance in advice:
        sleeper = make()
        sleeper.sleep(minutes)
        assert ahead(sleeper, 20).odds.chance == chance


def test_a_sleeper_is_advised_on_what_is_left_of_each_sleep():
    timeline = acolyte(30, awake=20)
    timeline.sleep(4 * HOUR)
    timeline.run_to_next_test(3 * HOUR)
    advice = ahead(timeline, 40).advice
    assert [each[:2] for each in advice] == [("wake", 0), ("short", 2 * HOUR), ("full", 7 * HOUR)]
    assert lines(timeline, 40)[-1].startswith("Risk if woken: 100% now, ")


def test_the_knocked_out_are_given_the_odds_of_dropping_again():
    timeline = acolyte(32)
    timeline.adjust({"fatigue": 3})
    assert lines(timeline, 7)[0] == "Now: collapsed · no recovery by 07:00"
    again = lines(timeline, 8 + 27)
    assert again[0] == "Now: collapsed · chance of collapse or coma again by Day 2 11:00: 39.8%"
    assert again[-1] == "Only the GM can wake them before 08:00"


def test_end_0_lasts_until_a_rest():
    timeline = spacer(end=5)
    timeline.adjust({"end": -5})
    assert lines(timeline, 4)[0] == "Now: END 0 · no recovery by 04:00"
    assert {advice.chance for advice in ahead(timeline, 4).advice} == {0}


def test_a_collapse_with_no_roll_counts_though_it_is_slept_off():
    timeline = acolyte(32)
    timeline.take_dose(Dose("stimm", HOUR, crash=3))
    assert ahead(timeline, 12).odds.downfalls.chances == {HOUR: 1}


@pytest.mark.parametrize(
    ("chance", "text"),
    [
        ("0", "0%"),
        ("1e-400", "under 0.1%"),
        ("0.001", "0.1%"),
        ("0.398112", "39.8%"),
        ("0.5", "50%"),
        ("0.999", "99.9%"),
        ("0.9996", "over 99.9%"),
        ("1", "100%"),
    ],
)
def test_only_a_certainty_reads_as_one(chance, text):
    assert percent(Fraction(chance)) == text


@pytest.mark.parametrize("until", [-1, 0, MAX_FORECAST + 1])
def test_the_horizon_is_limited(until):
    with pytest.raises(Refusal, match="1m to 30d"):
        forecast(acolyte(32), until)


def test_the_benched_have_no_forecast():
    with pytest.raises(Refusal, match="Mira is benched"):
        forecast(Timeline(HERESY, replace(acolyte(32).character, benched_at=0), 0), DAY)


def test_too_much_work_is_refused(monkeypatch):
    monkeypatch.setattr(walk, "MAX_STEPS", 500)
    with pytest.raises(Refusal, match=r"over 500 steps\. Try a time shorter than 3d"):
        forecast(spacer(end=999), WEEK)


def test_the_odds_survive_advice_that_is_too_much_work(monkeypatch):
    monkeypatch.setattr(walk, "MAX_STEPS", 3)
    told = lines(acolyte(10, awake=15), 4)
    assert told[0] == "Chance of collapse or coma by 04:00: 80%"
    assert told[-1] == "Forecast a shorter time to see what sleep would do"
