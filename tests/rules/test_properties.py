"""What holds for any stats, options and commands."""

from functools import cache, partial
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import json
from msgspec.structs import replace

from rules.dark_heresy.body import Ladder
from rules.engine.advance import Advance, Run, play, summarise
from rules.engine.character import Activity, Character, Effect, Routine, Watch
from rules.engine.dice import Roll
from rules.engine.facts import Event
from rules.engine.timeline import Timeline
from rules.engine.upcoming import next_moment
from rules.forecast import odds
from rules.gametime import DAY, HOUR
from rules.house.body import FREE_WATCH, MAX_N, RestSoFar
from rules.registry import RULESETS, ruleset
from tests.rules import reference
from tests.rules.scripts import (
    DOSES,
    all_commands,
    basic_commands,
    begin,
    examples,
    minutes,
    obey,
    script,
    values,
)
from tests.rules.table import face, narrator, reloaded, seeded

every_ruleset = pytest.mark.parametrize("key", RULESETS)

# Rule files have a reference of their own, in `house`.
REFERENCES = {"dark-heresy": reference.DarkHeresy, "other-suns": reference.OtherSuns}


@cache
def games(key, plain=False):
    """Stats, options, minutes awake at the start, a seed for the dice, and a script."""
    commands = basic_commands(key, rewind=key != "dark-heresy") if plain else all_commands(key)
    return st.tuples(
        values(ruleset(key).sheet.stats),
        values(RULESETS[key].options),
        st.just(0) | minutes(60),
        st.integers(0, 99),
        script(commands, 6 if key == "other-suns" else 30),
    )


def assert_storable(kind, value):
    assert json.decode(json.encode(value), type=kind) == value


@pytest.mark.parametrize("key", REFERENCES)
@examples(500)
@given(st.data())
def test_timeline_equals_the_minute_by_minute_reference(key, data):
    stats, options, awake, seed, steps = data.draw(games(key, plain=True))
    timeline = begin(key, stats, options)
    model = REFERENCES[key](stats, options, partial(face, seed))
    rolls = []

    def dice(minute, test):
        if not test.foregone:
            rolls.append((minute, test.key, test.dice.sides, test.target))
        return seeded(seed)(minute, test)

    # The last stretch awake brings out state that only a later test would show.
    ending = [("wake",), ("advance", (45 if key == "dark-heresy" else 2) * HOUR)]
    for name, *arguments in [("adjust", {"awake": awake}), *steps, *ending]:
        timeline = obey(key, timeline, (name, *arguments), dice)
        getattr(model, name)(*arguments)
        assert rolls == model.rolls
        assert timeline.rules.sheet.summary(timeline.body) == model.summary()
        assert (timeline.activity.posture, timeline.activity.until) == (model.posture, model.until)


@every_ruleset
@examples(300)
@given(st.data(), st.lists(minutes(8), min_size=1, max_size=5))
def test_splitting_an_advance_changes_nothing(key, data, pieces):
    stats, options, awake, seed, steps = data.draw(games(key))
    timeline, dice = begin(key, stats, options, awake), seeded(seed)
    for step in steps[:-1]:
        timeline = obey(key, timeline, step, dice)

    whole, part, events = reloaded(timeline), timeline, []
    whole.run(whole.now + sum(pieces), dice)
    for piece in pieces:
        part = reloaded(part)
        part.run(part.now + piece, dice)
        events += part.events
    assert part.character == whole.character
    assert events == whole.events


@every_ruleset
@examples(300)
@given(st.data())
def test_any_mix_of_commands_moves_forward_and_can_be_stored(key, data):
    stats, options, awake, seed, steps = data.draw(games(key))
    timeline = begin(key, stats, options, awake)
    for step in steps:
        before, start = timeline, timeline.now
        timeline = obey(key, before, step, seeded(seed))
        moments = [start, *(event.minute for event in before.events), before.now]
        assert moments == sorted(moments)
        dice = [event.roll_key for event in before.events if event.roll_key]
        assert len(dice) == len(set(dice))
        assert_storable(Character[RULESETS[key].body_type], timeline.character)
        assert_storable(list[Event], before.events)
        assert narrator(timeline).status_line(timeline)
        coming = next_moment(timeline)
        assert coming is None or coming > timeline.now

    advance = Advance(timeline.now, timeline.now + 9 * HOUR, "play", ())
    played = play(timeline.fork(), advance, {})
    assert_storable(Run[RULESETS[key].body_type], summarise(timeline.character, played))


@pytest.mark.parametrize("key", REFERENCES)
@examples(150)
@given(st.data(), minutes(72))
def test_a_tally_changes_no_odds(key, data, ahead):
    stats, options, awake, seed, steps = data.draw(games(key))
    if key == "other-suns":
        # Small enough to reach both limits, and to walk every value alone.
        stats, ahead = {**stats, "max_end": stats["max_end"] % 12 + 1}, ahead // 4 + 1
    timeline = begin(key, stats, options, awake)
    for step in steps:
        if step[0] != "restat":
            timeline = obey(key, timeline, step, seeded(seed))

    def chances():
        found = odds(timeline, timeline.now + ahead)
        return found.downfalls.chances, {name: s.chances for name, s in found.measures.items()}

    together = chances()
    with patch.object(timeline.simulation, "tally", return_value=None):
        assert chances() == together


MOMENTS = st.integers(-DAY, 2 * DAY) | st.sampled_from([-(10**11), 0, 10**11])
COUNTS = st.integers(0, 3 * DAY) | st.just(10**11)
SPELLS = st.none() | st.integers(1, DAY)
STEPS = st.integers(1, 10)
ODD_BODIES = {
    "dark-heresy": {
        "ladder": st.builds(Ladder, COUNTS, STEPS, STEPS, st.booleans()),
        "awake": COUNTS,
        "willpower_awake": COUNTS,
        "willpower_tests": COUNTS,
        "fatigue": COUNTS,
        "intelligence_loss": COUNTS,
        "rested": st.sampled_from([0, 59, 60]),
    },
    "other-suns": {
        "end": st.integers(0, 1),
        "clock_ticks": COUNTS,
        "strain": st.sampled_from([0, 59, 60]),
        "respite": COUNTS,
        "regain_due": st.booleans(),
    },
}
ODD_SLEEPERS = {
    "level": st.integers(0, 1),
    "next_test": st.none() | COUNTS,
    "awake": COUNTS,
    "n": st.sampled_from([1, 7, MAX_N]),
    "last_test": COUNTS,
    "wait": st.integers(0, DAY),
    "rest": st.builds(RestSoFar, COUNTS, COUNTS, st.integers(0, FREE_WATCH), COUNTS),
}
ODD_PLANS = {
    "activity": st.builds(
        Activity,
        st.sampled_from(["awake", "resting", "asleep"]),
        MOMENTS,
        st.none() | MOMENTS,
        st.sampled_from(["", "coma", "trance"]),
        MOMENTS,
    ),
    "routine": st.builds(
        Routine, st.sampled_from(["nightly", "catnap", "cycle"]), MOMENTS, st.none(), SPELLS, SPELLS
    ),
    "watch": st.builds(Watch, MOMENTS, st.lists(st.tuples(MOMENTS, MOMENTS)).map(tuple)),
    "effects": st.lists(st.builds(Effect, DOSES, MOMENTS), max_size=10).map(tuple),
}


@every_ruleset
@examples(200)
@given(st.data(), st.sampled_from(["auto", "downtime"]), st.sampled_from([1, 100]))
def test_an_imported_state_that_play_cannot_reach_still_runs(key, data, mode, roll):
    rules = RULESETS[key]
    fresh = begin(
        key, data.draw(values(ruleset(key).sheet.stats)), data.draw(values(rules.options))
    )
    odd = ODD_BODIES.get(key, ODD_SLEEPERS)
    body = replace(fresh.body, **data.draw(st.fixed_dictionaries({}, optional=odd)))
    plans = data.draw(st.fixed_dictionaries({}, optional=ODD_PLANS))
    character = replace(fresh.character, body=body, **plans)
    assert_storable(Character[rules.body_type], character)
    assert narrator(fresh).status_line(Timeline(fresh.rules, character, 0))
    drawn = set()

    def dice(minute, test):
        assert (minute, test.key) not in drawn
        drawn.add((minute, test.key))
        return Roll((min(roll, test.dice.sides),) * test.dice.needed)

    played = play(Timeline(fresh.rules, character, 0), Advance(0, DAY, mode, ()), {}, dice)
    assert played.timeline.now == DAY
    assert_storable(Run[rules.body_type], summarise(character, played))
