"""`/test`: the game's own fatigue test, when the GM calls for it."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from bot.services.advance import advancing, replay
from bot.services.characters.character_commands import carry_out, subjects
from bot.services.core import who
from bot.services.core.report import Report
from bot.services.core.unit_of_work import UnitOfWork
from bot.services.core.use_case import Change, use_case
from rules.engine import character as limits
from rules.engine.character import CalledTest
from rules.engine.dice import no_dice
from rules.engine.facts import Remark
from rules.engine.timeline import Timeline
from rules.errors import Refusal, quoted
from rules.gametime import hours
from rules.names import MAX_NAME, clean_text, means_off, name_key
from rules.wording import counted, dotted, listed, signed


class TypedTest(NamedTuple):
    name: str | None = None
    modifier: int = 0
    every: str | None = None
    times: int | None = None
    step: int = 0


@use_case
def call(work: UnitOfWork, names: str, typed: TypedTest) -> Change[Report | advancing.Advanced]:
    work.require_gm("call for a test")
    timelines = subjects(work, names)
    if work.rules.simulation.called_test(timelines[0].body, timelines[0].situation) is None:
        raise Refusal(f"{work.rules.title} has no such test. Give its cost with /adjust instead.")
    name = clean_text(typed.name, MAX_NAME, "test's name") if typed.name else ""
    if typed.times == 0 or (typed.every and means_off(typed.every)):
        return _end(work, timelines, name)
    who.require_in_play(work, [timeline.character for timeline in timelines])
    test = _checked(work, timelines, typed, name)
    if test.every:
        return carry_out(work, "/test", timelines, lambda timeline: _schedule(work, timeline, test))
    for timeline in timelines:
        _add(timeline, test)
    if all(timeline.character.hidden for timeline in timelines):
        dice = replay.roller(work, no_dice, automatic=True)
        return carry_out(
            work, "/test", timelines, lambda timeline: timeline.run(timeline.now, dice)
        )
    visible = [timeline.character.name for timeline in timelines if not timeline.character.hidden]
    work = work.with_characters([timeline.character for timeline in timelines])
    work = work.as_step(dotted(f"/test {listed(visible, most=5)}", name), "time")
    # A stopped advance can still be continued afterwards.
    now, last = work.world.clock, work.world.advance
    onward = max(now, last.destination) if last and last.stopped_at is not None else now
    work, news = advancing.begin(work, onward, "play", work.world.playing, stopped=onward > now)
    return work, advancing.Advanced.of(news)


@use_case
def end_all(work: UnitOfWork) -> Change[Report]:
    work.require_gm("end the tests")
    work.require_arrived()
    return _end(work, [work.timeline(character) for character in work.world.playing], "")


def _checked(
    work: UnitOfWork, timelines: Sequence[Timeline], typed: TypedTest, name: str
) -> CalledTest:
    every = work.reader().interval(typed.every) if typed.every else None
    if max(abs(typed.modifier), abs(typed.step)) > limits.MAX_MODIFIER:
        raise Refusal(f"modifier and step go from -{limits.MAX_MODIFIER} to {limits.MAX_MODIFIER}.")
    if typed.times is not None and not 1 <= typed.times <= limits.MAX_CALLED_TIMES:
        raise Refusal(f"times goes from 1 to {limits.MAX_CALLED_TIMES:,}. 0 ends a test.")
    if every is None and (typed.step or typed.times not in (None, 1)):
        raise Refusal("times and step are for a test that repeats. Add every, such as every: 1h.")
    if every and every < limits.SHORTEST_CALLED_INTERVAL:
        raise Refusal(f"A test can repeat every {hours(limits.SHORTEST_CALLED_INTERVAL)} at most.")
    if every and (asleep := [one.character.name for one in timelines if one.activity.asleep]):
        raise Refusal(f"Sleep ends such a test, so /wake them first: {listed(asleep)}.")
    due, times = work.world.clock + (every or 0), typed.times if every else 1
    return CalledTest(1, name, due, typed.modifier, every, typed.step, times)


def _add(timeline: Timeline, test: CalledTest) -> None:
    """One that repeats takes the place of another of its name."""
    others = [
        c
        for c in timeline.called_tests
        if not test.every or name_key(c.name) != name_key(test.name)
    ]
    if len(others) >= limits.MAX_CALLED_TESTS:
        raise Refusal(
            f"A character can face {limits.MAX_CALLED_TESTS} such tests. End one: every: off."
        )
    number = 1 + max((other.id for other in others), default=0)
    timeline.called_tests = (*others, replace(test, id=number))


def _schedule(work: UnitOfWork, timeline: Timeline, test: CalledTest) -> None:
    _add(timeline, test)
    plan = f"{test.name or 'a test'} every {hours(test.every or 0)}"
    end = counted(test.times, "time") if test.times else "until they sleep"
    first = f"at {signed(test.modifier)}" if test.modifier else ""
    numbers = dotted(first, f"then {signed(test.step)} each time" if test.step else "")
    secret = work.table.settings.secret_rolls
    timeline.tell(Remark(dotted(plan, numbers, end), dotted(plan, end) if secret else ""))


def _end(work: UnitOfWork, timelines: Sequence[Timeline], name: str) -> Change[Report]:
    def release(timeline: Timeline) -> None:
        for test in timeline.called_tests:
            if not name or name_key(test.name) == name_key(name):
                timeline.called_tests = tuple(
                    other for other in timeline.called_tests if other != test
                )
                timeline.tell(Remark(f"{test.name or 'the test'} is over"))

    work, report = carry_out(work, "/test ended ·", timelines, release)
    if not report.lines:
        raise Refusal(f"None of them faces {quoted(name) if name else 'such a test'}.")
    return work, report
