"""`/test`: the game's own fatigue test, when the GM calls for it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from bot.services.advance import advancing, replay
from bot.services.advance.giving_orders import give
from bot.services.characters import cautions
from bot.services.characters.character_commands import (
    chosen_characters,
    give_and_report,
    report_given,
)
from bot.services.characters.reply_lines import (
    describe_what_happened,
)
from bot.services.core import projection, who
from bot.services.core.report import Caution, Line, Report, about_all
from bot.services.core.unit_of_work import UnitOfWork
from bot.services.core.use_case import WorkAnd, use_case
from rules.engine import changes
from rules.engine import character as limits
from rules.engine.character import CalledTest, CallTest, Character, EndTests
from rules.engine.dice import Test, no_dice
from rules.engine.timeline import Timeline
from rules.errors import Refusal, quoted
from rules.gametime import hours
from rules.names import MAX_NAME, clean_text, means_off
from rules.wording import dotted, listed, number

# The reply lists the targets of this many repeats.
TARGETS_LISTED = 8
# For a test with no set number of repeats, this many are checked for a target that can't be met.
REPEATS_CHECKED = 24


class TypedTest(NamedTuple):
    """The options of `/test`, as they were typed."""

    name: str | None = None
    modifier: int = 0
    every: str | None = None
    times: int | None = None
    step: int = 0
    dc: int | None = None


@use_case
def call(work: UnitOfWork, names: str, typed: TypedTest) -> WorkAnd[Report | advancing.Advanced]:
    """Call for one test or a repeating one. `times: 0` or `every: off` ends a repeating one."""
    work.require_gm("call for a test")
    characters = chosen_characters(work, names)
    first = work.timeline(characters[0], work.world.destination)
    if work.rules.simulation.called_test(first.body, first.situation) is None:
        raise Refusal(f"{work.rules.title} has no such test. Give its cost with /adjust instead.")
    name = clean_text(typed.name, MAX_NAME, "test's name") if typed.name else ""
    if typed.times == 0 or (typed.every and means_off(typed.every)):
        return _end_tests(work, characters, name)
    who.require_in_play(work, characters)
    _require_conscious(work, characters)
    called = _read_test(work, typed, name)
    if called.test.every:
        return _start_repeating_test(work, characters, called)
    if work.world.is_waiting:
        return give_and_report(work, "/test", characters, called)
    return _call_now(work, [work.timeline(character) for character in characters], called)


@use_case
def end_all(work: UnitOfWork) -> WorkAnd[Report]:
    """Stop every repeating test in the campaign, from the GM's panel."""
    work.require_gm("end the tests")
    return _end_tests(work, work.world.playing, "")


def _require_conscious(work: UnitOfWork, characters: Sequence[Character]) -> None:
    """Refuse to test anyone who is knocked out.

    While an advance is open nobody is refused, since rolls still to come decide who is knocked out.
    """
    down = listed([one.name for one in characters if one.activity.knocked_out(work.world.clock)])
    if down and not work.world.is_waiting:
        raise Refusal(
            f"Out cold, and in no state to test: {down}. Wake them first, or leave them out with "
            f"except, as in party except {down}."
        )


def _call_now(
    work: UnitOfWork, timelines: Sequence[Timeline], called: CallTest
) -> WorkAnd[Report | advancing.Advanced]:
    """Start a single test at once, with a card on which the players roll.

    If only hidden NPCs take it, there is no card: the bot rolls, and the GM gets a report.
    """
    for timeline in timelines:
        changes.make_change(timeline, called)
    if visible := [timeline.identity.name for timeline in projection.visible(timelines)]:
        work = work.with_characters([timeline.character for timeline in timelines])
        work = work.as_step(dotted(f"/test {listed(visible, most=5)}", called.test.name), "time")
        return advancing.begin_in_place(work)
    dice = replay.NewDice(work, no_dice, bot_rolls=True)
    rolled = [timeline.fork() for timeline in timelines]
    for timeline in rolled:
        timeline.run(timeline.now, dice)
    work = work.with_timelines(rolled).as_step_for("/test", rolled)
    return work, Report("", describe_what_happened(work, rolled))


def _start_repeating_test(
    work: UnitOfWork, characters: Sequence[Character], called: CallTest
) -> WorkAnd[Report]:
    work, given = give(work, [(character, [called]) for character in characters])
    if asleep := [one.identity.name for one in given if one.before.activity.asleep]:
        raise Refusal(f"Sleep ends such a test, so wake them first: {listed(asleep)}.")
    work, report = report_given(work, "/test", given)
    checked = [one.after for one in given[: cautions.MOST_CHECKED]]
    report.lines += _list_targets(work, checked, called.test)
    return cautions.add_cautions(work, report, _warn_of_hopeless_test(work, checked, called.test))


def _read_test(work: UnitOfWork, typed: TypedTest, name: str) -> CallTest:
    """Check the typed options, and make the deed that calls for this test."""
    now = work.world.destination
    every, due = work.reader(now).repeat(typed.every) if typed.every else (None, now)
    _check_difficulty(work, typed)
    _check_repeats(typed, every)
    test = CalledTest(
        id=1,
        name=name,
        due=due,
        modifier=typed.modifier,
        every=every,
        step=typed.step,
        times=typed.times if every else 1,
        dc=typed.dc,
    )
    return CallTest(test, first_in=due - now, secret=work.table.settings.secret_rolls)


def _check_difficulty(work: UnitOfWork, typed: TypedTest) -> None:
    if max(abs(typed.modifier), abs(typed.step)) > limits.MAX_MODIFIER:
        raise Refusal(f"modifier and step go from -{limits.MAX_MODIFIER} to {limits.MAX_MODIFIER}.")
    if typed.dc is not None and not work.rules.simulation.takes_dc:
        raise Refusal(
            f"In {work.rules.title} a roll must stay under a target, so there is no DC. "
            "Make it harder with a modifier, such as -10."
        )
    if typed.dc is not None and not 1 <= typed.dc <= limits.MAX_DC:
        raise Refusal(f"dc goes from 1 to {limits.MAX_DC:,}.")


def _check_repeats(typed: TypedTest, every: int | None) -> None:
    if typed.times is not None and not 1 <= typed.times <= limits.MAX_CALLED_TIMES:
        raise Refusal(f"times goes from 1 to {limits.MAX_CALLED_TIMES:,}. 0 ends a test.")
    if every is None and (typed.step or typed.times not in (None, 1)):
        raise Refusal("times and step are for a test that repeats. Add every, such as every: 1h.")
    if every and every < limits.SHORTEST_CALLED_INTERVAL:
        raise Refusal(f"A test can repeat every {hours(limits.SHORTEST_CALLED_INTERVAL)} at most.")


def _each_repeat(timeline: Timeline, first: CalledTest) -> Iterator[Test]:
    """Each test of the series in turn, as it would be if the character's state didn't change."""
    called: CalledTest | None = first
    while called:
        yield timeline.test_for(called)
        called = called.next_repeat


def _list_targets(work: UnitOfWork, timelines: Sequence[Timeline], test: CalledTest) -> list[Line]:
    """Lines such as "Targets: 42, 32, 22". Characters with the same targets share a line."""
    alike: dict[str, list[Timeline]] = defaultdict(list)
    for timeline in timelines:
        tests = list(islice(_each_repeat(timeline, test), TARGETS_LISTED + 1))
        if targets := [number(one.target) for one in tests if one.target is not None]:
            more = " and so on" if len(targets) > TARGETS_LISTED else ""
            kind = "DC" if tests[0].roll_high else "Targets:"
            alike[f"{kind} {', '.join(targets[:TARGETS_LISTED])}{more}"].append(timeline)
    return [
        about_all(side, text, for_gm=work.table.settings.secret_rolls)
        for text, group in alike.items()
        for side in projection.sides(group)
    ]


def _warn_of_hopeless_test(
    work: UnitOfWork, timelines: Sequence[Timeline], test: CalledTest
) -> Iterator[cautions.CharacterCaution]:
    """For each character, warn of the first repeat that no roll can pass."""
    narrator, secret = work.narrator(secrets=True), work.table.settings.secret_rolls
    for timeline in timelines:
        repeats = islice(_each_repeat(timeline, test), test.times or REPEATS_CHECKED)
        hopeless = ((n, one) for n, one in enumerate(repeats, 1) if narrator.is_hopeless(one))
        if first := next(hopeless, None):
            count, doomed = first
            target = f"{'DC' if doomed.roll_high else 'a target of'} {number(doomed.target or 0)}"
            text = f"no roll can meet {target}, which is test {count}."
            yield timeline, Caution(text, for_gm=secret)


def _end_tests(work: UnitOfWork, characters: Sequence[Character], name: str) -> WorkAnd[Report]:
    work, report = give_and_report(work, "/test ended ·", characters, EndTests(name))
    if not report.lines:
        raise Refusal(f"None of them faces {quoted(name) if name else 'such a test'}.")
    return work, report
