"""Describes an uploaded rule file, so that its author can see whether it plays as they meant."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import groupby, islice

from bot.services.core.report import Line
from bot.services.core.unit_of_work import UnitOfWork
from rules.engine.chances import chances, steps_to_count
from rules.engine.character import Character, Identity
from rules.engine.dice import Test, highest_roll, lowest_roll
from rules.engine.effort import limit_work
from rules.engine.timeline import Timeline
from rules.forecast import Spread, odds, percent
from rules.gametime import DAY, YEAR, hours
from rules.stats import usual_values, write_stats
from rules.wording import counted, dotted

TOPICS_SHOWN = ("At a glance", "Levels")
TESTS_SHOWN = 3
# The odds are shown for the longest of these numbers of days that can be worked out in `ODDS_STEPS`
# steps of effort.
DAYS_OF_ODDS = (10, 3, 1)
ODDS_STEPS = 20_000


def preview_rules(work: UnitOfWork) -> list[Line]:
    """The rule in plain words, and what it does to a typical character who never sleeps."""
    rules, lines = work.rules, []
    for topic, passages in groupby(
        rules.presentation.describe_rules(), lambda passage: passage.topic
    ):
        if topic in TOPICS_SHOWN:
            lines += [Line(topic, ""), *(Line("", passage.text) for passage in passages)]
    stats = usual_values(rules.sheet.stats)
    typical = work.timeline(Character(Identity(1, "anyone"), rules.sheet.create(stats, 0)), 0)
    return [
        *lines,
        Line(f"{write_stats(rules.sheet.stats, stats)}, never sleeping", ""),
        *(
            Line("", text)
            for text in islice(_describe_tests_if_all_fail(typical.fork()), TESTS_SHOWN)
        ),
        Line(f"Chance of {rules.presentation.downfall}", ""),
        *(Line("", text) for text in _describe_odds_by_day(typical)),
    ]


def _describe_tests_if_all_fail(timeline: Timeline) -> Iterator[str]:
    """A line for each test in turn, for a character who always has the worst roll."""
    simulation, words, failures = timeline.simulation, timeline.rules.presentation, 0
    while not simulation.is_down(timeline.body, timeline.activity) and timeline.next_step():
        timeline.pass_time(timeline.now + YEAR)
        if test := timeline.due():
            after = f", after {counted(failures, 'failure')}" if failures and test.dice else ""
            chance = _chance_to_pass(timeline, test)
            # Some dice only decide how much a test costs. No chance of passing is shown for those.
            is_a_check = test.dice and (chance or not test.by_margin)
            passing = f"{percent(chance)} to pass" if is_a_check else ""
            yield dotted(f"At {hours(timeline.now)}{after}", words.explain_target(test), passing)
            timeline.answer(test, lowest_roll(test) if test.roll_high else highest_roll(test))
            failures += chance < 1


def _chance_to_pass(timeline: Timeline, test: Test) -> Fraction:
    if not test.dice:
        return Fraction(0)
    timeline.effort.spend(steps_to_count(test.dice))
    results = chances(test, timeline.simulation.judge)
    return Fraction(results.ways.get(1, 0), results.out_of)


def _describe_odds_by_day(typical: Timeline) -> list[str]:
    """Return lines that give the chance that the character has gone down by each day."""
    for days in DAYS_OF_ODDS:
        with limit_work(ODDS_STEPS, typical.effort) as effort:
            return _lines_by_day(odds(typical.fork(effort), days * DAY).downfalls, days)
    return ["Too much work to give by day. The rule plays as usual: /forecast a few hours."]


def _lines_by_day(downfalls: Spread, days: int) -> list[str]:
    """Return a line for each day on which the chance, as a percentage, has changed.

    Of the first days, on which the chance is still zero, only the last gets a line.
    """
    lines: dict[str, str] = {}
    for day in range(1, days + 1):
        weight = sum(w for minute, w in downfalls.weights.items() if minute <= day * DAY)
        chance = percent(Fraction(weight, downfalls.total))
        if chance not in lines or not weight:
            lines[chance] = f"By {hours(day * DAY)}: {chance}"
    return list(lines.values())
