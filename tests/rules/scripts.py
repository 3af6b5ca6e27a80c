"""Random stats, options and commands, and how a timeline carries the commands out."""

from functools import partial

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

from rules.engine import obeying, orders
from rules.engine.advance import Advance, play
from rules.engine.character import Character, Dose, Identity
from rules.engine.schedule import moved_to_date, split_into_shifts, stand_watch, start_routine
from rules.engine.timeline import Timeline
from rules.gametime import DAY, HOUR
from rules.registry import RULESETS, ruleset
from tests.search import SEARCH

GMS_ORDERS = {
    "sleep": orders.Sleep,
    "rest": partial(orders.Rest, by_gm=True),
    "wake": partial(orders.Wake, by_gm=True),
    "back to sleep": orders.BackToSleep,
    "stay up": orders.StayUp,
}


def examples(count):
    return settings(
        max_examples=count * SEARCH,
        derandomize=True,
        deadline=None,
        database=None,
        suppress_health_check=[HealthCheck.too_slow],
    )


def minutes(most_hours):
    """Mostly round spans, so that things often fall in the same minute."""
    return st.one_of(
        st.integers(1, most_hours).map(HOUR.__mul__),
        st.integers(1, 16).map((15).__mul__),
        st.integers(1, most_hours * HOUR),
    )


def _value(field):
    if field.choices:
        return st.sampled_from(field.choices)
    ordinary = st.integers(field.low, min(field.high, 2 * (field.usual or 3)))
    return ordinary | st.sampled_from([field.low, field.usual or 3, field.high])


def values(fields):
    return st.fixed_dictionaries(
        {field.key: _value(field) for field in fields if field.required},
        optional={field.key: _value(field) for field in fields if not field.required},
    )


def command(name, *arguments):
    return st.tuples(st.just(name), *arguments)


DOSES = st.builds(
    Dose,
    st.sampled_from(["recaf", "stimm", "cryo"]),
    minutes(30),
    st.sampled_from([0, 1, -2, 20, 100, -100]),
    st.booleans(),
    st.sampled_from([0, 1, 3, 50]),
)


def basic_commands(key, rewind=True):
    changes = {name: st.integers(-25, 6) for name in ruleset(key).sheet.adjustable}
    changes["fatigue" if "fatigue" in changes else "end"] = st.integers(-6, 6)
    changes["awake"] = minutes(40) | minutes(40).map(int.__neg__) if rewind else minutes(40)
    return st.one_of(
        command("sleep", st.none() | minutes(13)),
        command("sleep", st.sampled_from([HOUR, 4 * HOUR - 1, 4 * HOUR, 5 * HOUR])),
        command("wake"),
        command("rest", st.none() | minutes(5)),
        command("adjust", st.fixed_dictionaries({}, optional=changes)),
        command("take_dose", DOSES),
        command("advance", minutes(40)),
    )


def all_commands(key):
    spell = st.none() | st.just(1) | minutes(26)
    patterns = st.sampled_from(["nightly", "catnap", "cycle"])
    return st.one_of(
        basic_commands(key),
        command("routine", patterns, st.none() | st.integers(0, DAY - 1), spell, spell),
        command("watch", st.integers(1, 4), st.integers(0, 3), st.none() | st.just(45)),
        command("wake", minutes(10)),
        command("back to sleep"),
        command("stay up"),
        command("restat", values(ruleset(key).sheet.stats)),
        command("options", values(RULESETS[key].options)),
        command("downtime", minutes(100)),
        command("date", st.integers(0, 5 * DAY)),
    )


def script(commands, most_hours):
    """Commands, each followed by a wait that may be no time at all."""
    waits = command("advance", st.just(0) | minutes(most_hours))
    pairs = st.lists(st.tuples(commands, waits), min_size=2, max_size=7)
    return pairs.map(lambda drawn: [step for pair in drawn for step in pair])


def begin(key, stats, options, awake=0):
    rules = ruleset(key, options)
    return Timeline(rules, Character(Identity(1, "Mira"), rules.sheet.create(stats, awake)), 0)


def obey(key, timeline, step, dice):
    """Carry out one command, and return the timeline that the next one would start from."""
    rules, now = timeline.rules, timeline.now
    match step:
        case ("advance", span):
            timeline.run(now + span, dice)
        case ("wake" | "back to sleep" | "stay up" | "sleep" | "rest" as order, *length):
            obeying.do_deed(timeline, GMS_ORDERS[order](*length))
        case ("routine", *arguments):
            start_routine(timeline, *arguments)
        case ("watch", watchers, turn, shift):
            shifts = split_into_shifts(watchers, now, 8 * HOUR, shift)[turn % watchers]
            stand_watch(timeline, shifts, now + 8 * HOUR)
        case ("restat", stats):
            timeline.body = rules.sheet.with_stats(timeline.body, stats)
        case ("options", options):
            rules = ruleset(key, options)
            timeline.body = rules.sheet.adapt_to_new_rules(timeline.body, timeline.rules.sheet)
        case ("downtime", span):
            take_downtime(timeline, now + span, dice)
        case ("date", date):
            return Timeline(
                rules, moved_to_date(timeline.character, now, date, timeline.calendar), date
            )
        case (method, argument):
            getattr(timeline, method)(argument)
            timeline.settle()
    return Timeline(rules, timeline.character, timeline.now)


def take_downtime(timeline, until, dice):
    """Gives the test at which it stopped for want of dice, if there is one."""
    return play(timeline, Advance(timeline.now, until, "downtime", ()), {}, dice).waiting
