"""What holds under any sound rule file."""

from collections import Counter
from fractions import Fraction

import icepool
from hypothesis import given
from hypothesis import strategies as st
from msgspec import json
from msgspec.structs import replace

from rules.engine.character import Character, Identity
from rules.engine.dice import Roll
from rules.engine.facts import Event
from rules.engine.ruleset import Situation
from rules.engine.timeline import Timeline
from rules.engine.upcoming import foresee_tests, next_moment
from rules.errors import Refusal
from rules.forecast import forecast, forecast_lines, odds
from rules.gametime import HOUR
from rules.house.body import Sleeper
from rules.registry import ruleset
from tests.rules.house.files import checked, rule_files
from tests.rules.house.reference import Reference
from tests.rules.scripts import DOSES, command, examples, minutes, obey, script
from tests.rules.table import face, narrator, reloaded, told

STATS = st.fixed_dictionaries({"A": st.integers(3, 12)}, optional={"B": st.integers(-2, 4)})
CHANGES = {"fatigue": st.integers(-3, 3), "awake": minutes(12) | minutes(12).map(int.__neg__)}
COMMANDS = st.one_of(
    command("sleep", st.none() | minutes(10)),
    command("rest", st.none() | minutes(6)),
    command("wake"),
    command("watch", st.integers(1, 4), st.integers(0, 3), st.sampled_from([None, 45])),
    command("take_dose", st.builds(replace, DOSES, sustains=st.booleans())),
    command("adjust", st.fixed_dictionaries({}, optional=CHANGES)),
    command("advance", minutes(20)),
)
PLANS = st.one_of(
    command("routine", st.sampled_from(["nightly", "catnap"]), st.none(), st.none(), st.none()),
    command("downtime", minutes(100)),
)


def die(seed):
    def roll(minute, at, sides, explodes):
        total = 0
        for again in range(10 if explodes else 1):
            total += (shown := face(2 * seed + 1, minute, (at, again), sides))
            if shown < sides:
                break
        return total

    return roll


def dice(seed, rolls=None):
    def roll(minute, test):
        if test.foregone:
            return Roll()
        if rolls is not None:
            rolls.append((minute, test.sides_to_roll))
        each = enumerate(test.sides_to_roll)
        return Roll(tuple(die(seed)(minute, *one, test.dice.explodes) for one in each))

    return roll


def begin(text, stats, awake=0):
    rules = ruleset("house", None, text)
    return Timeline(rules, Character(Identity(1, "Mira"), rules.sheet.create(stats, awake)), 0)


def after(text, stats, seed, steps):
    timeline = begin(text, stats)
    for step in steps:
        timeline = obey("house", timeline, step, dice(seed))
    return timeline


@examples(600)
@given(rule_files(), STATS, st.integers(0, 99), script(COMMANDS, 10))
def test_the_timeline_equals_the_minute_by_minute_reference(text, stats, seed, steps):
    timeline, model, rolls = begin(text, stats), Reference(text, stats, die(seed)), []
    # The last steps bring out state that only a later test or rest would show.
    ending = [("advance", 9 * HOUR), ("wake",), ("advance", 12 * HOUR)]
    for name, *arguments in [*steps, *ending]:
        timeline = obey("house", timeline, (name, *arguments), dice(seed, rolls))
        getattr(model, name)(*arguments)
        model.settle()
        assert rolls == model.rolls
        assert timeline.rules.sheet.summary(timeline.body) == model.summary()
        assert (timeline.activity.posture, timeline.activity.until) == (model.posture, model.until)


@examples(100)
@given(rule_files(), STATS, minutes(60))
def test_joining_long_awake_equals_being_adjusted_to_it(text, stats, awake):
    adjusted = begin(text, stats)
    adjusted.adjust({"awake": awake})
    assert begin(text, stats, awake).body == adjusted.body


@examples(200)
@given(rule_files(), STATS, st.integers(0, 99), script(COMMANDS | PLANS, 10), minutes(9))
def test_every_state_can_be_stored_imported_told_and_split(text, stats, seed, steps, piece):
    timeline = begin(text, stats)
    for step in steps:
        before, timeline = timeline, obey("house", timeline, step, dice(seed))
        for kind, value in ((Character[Sleeper], timeline.character), (list[Event], before.events)):
            assert json.decode(json.encode(value), type=kind) == value
        assert not timeline.rules.sheet.find_import_fault(timeline.body)
        assert not timeline.simulation.due(timeline.body, Situation())
        assert all([*told(before), narrator(timeline).status_line(timeline)])
        assert (next_moment(timeline) or timeline.now + 1) > timeline.now

    whole, events = reloaded(timeline), []
    whole.run(whole.now + 3 * piece, dice(seed))
    for _ in range(3):
        timeline = reloaded(timeline)
        timeline.run(timeline.now + piece, dice(seed))
        events += timeline.events
    assert (timeline.character, events) == (whole.character, whole.events)


@examples(200)
@given(rule_files(), STATS, st.integers(0, 99), script(COMMANDS, 6))
def test_the_next_test_comes_when_it_is_said_to(text, stats, seed, steps):
    timeline = after(text, stats, seed, steps)
    stays_up = timeline.activity.posture == "awake" and not (
        timeline.watch and timeline.watch.sleeps
    )
    if stays_up and not timeline.effects and (coming := foresee_tests(timeline).coming):
        timeline.run(coming[0].minute, dice(seed))
        tests = [e for e in timeline.events if getattr(e.facts[0], "test", None) == coming[0].test]
        assert [event.minute for event in tests] == [coming[0].minute]


def totals_by_icepool(test):
    """The chance of each total that counts."""
    dice, better, worse = test.dice, icepool.highest, icepool.lowest
    if not test.roll_high:
        better, worse = worse, better

    def one(sides):
        return icepool.d(sides).explode(depth=9 if dice.explodes else 0)

    counted = (
        one(dice.sides).map(lambda face: int(face >= dice.hits_from))
        if dice.hits_from
        else one(dice.sides)
    )
    total = dice.count @ counted
    total = better(total, one(dice.wild)) if dice.wild else total
    if dice.of_two:
        total = (better if dice.of_two == "best" else worse)(total, total)
    return {value: total.probability(value) for value in total}


def bodies_after(timeline, test):
    """The chance of each outcome of a test, with a timeline that has had it."""
    results, shares, forks = Counter(), Counter(), {}
    for total, share in totals_by_icepool(test).items():
        results[timeline.simulation.judge(test, total)] += share
    for result, share in results.items():
        fork = timeline.fork()
        fork.apply_silently(fork.begin_resolving(test)(fork.body, test, result))
        shares[fork.character] += share
        forks[fork.character] = fork
    return [(forks[character], share) for character, share in shares.items()]


def enumerated(timeline, until, chance=Fraction(1)):
    """The chance of each minute of reaching the limit, a minute and a result at a time."""
    found, simulation = Counter(), timeline.simulation
    while not simulation.is_down(timeline.body, timeline.activity):
        if (test := timeline.due()) and test.dice:
            for fork, share in bodies_after(timeline, test):
                found.update(enumerated(fork, until, chance * share))
            return found
        if test:
            timeline.answer(test, Roll())
        elif not timeline.do_next_scheduled():
            if timeline.now == until:
                return found
            timeline.pass_time(timeline.now + 1)
    return Counter({timeline.now: chance})


@examples(150)
@given(rule_files(), STATS, st.integers(0, 99), script(COMMANDS, 3), minutes(7))
def test_odds_equal_plain_enumeration(text, stats, seed, steps, ahead):
    timeline = after(text, stats, seed, steps[:-1])
    until = timeline.now + ahead
    assert forecast_lines(narrator(timeline), forecast(timeline, until))
    if not timeline.simulation.is_down(timeline.body, timeline.activity):
        assert odds(timeline, until).downfalls.chances == enumerated(timeline.fork(), until)


@examples(150)
@given(rule_files(), rule_files(), STATS, st.integers(0, 99), script(COMMANDS, 10))
def test_any_file_can_take_over_from_any_other(old, new, stats, seed, steps):
    before, rules = after(old, stats, seed, steps), checked(new)
    try:
        body = rules.sheet.adapt_to_new_rules(before.body, before.rules.sheet)
    except Refusal as refusal:
        assert "final" in new
        assert "out of play" in str(refusal)
        return
    assert (body.awake, body.level) == (before.body.awake, min(before.body.level, body.limit))
    assert not rules.sheet.find_import_fault(body)
    assert body.next_test is None or body.next_test > body.awake
    assert before.rules.sheet.adapt_to_new_rules(before.body, before.rules.sheet) == before.body
    texts = [passage.text for passage in rules.presentation.describe_rules()]
    assert texts and all(texts)
