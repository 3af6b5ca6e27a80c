"""Builds a whole forecast: the odds, when tiredness will rise, and what sleeping now would do."""

from bisect import bisect_left
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Literal, NamedTuple

from rules.engine.character import Character
from rules.engine.dice import luckiest_dice
from rules.engine.ruleset import Reading
from rules.engine.timeline import Timeline
from rules.errors import Refusal
from rules.forecast.odds import Odds
from rules.forecast.walk import NOTHING_SETTLED, Settled, Walker
from rules.gametime import HOUR

Choice = Literal["wake", "nap", "short", "full"]


class Advice(NamedTuple):
    """The chance of the downfall if the character sleeps for `minutes` from now, then gets up."""

    choice: Choice
    minutes: int
    chance: Fraction


class Stage(NamedTuple):
    """A minute at which tiredness rises to a new high with no roll, and the value it reaches."""

    minute: int
    gauge: Reading


@dataclass(frozen=True, slots=True)
class Forecast:
    """Everything that `/forecast` shows about one character, from `now` to `until`."""

    character: Character
    now: int
    until: int
    odds: Odds
    stages: tuple[Stage, ...]
    # This is empty if there is no risk, or if the character can't go to sleep now. Some entries are
    # missing if working them out went over the limit of steps.
    advice: tuple[Advice, ...]
    # For a character who is down already: when they recover, or else the end of the forecast.
    down_until: int | None = None
    # An advance is still waiting for rolls. The forecast then gives no advice, because nobody can
    # go to sleep in the middle of an advance.
    mid_advance: bool = False
    # Some of the tests ahead have their dice already.
    counts_rolled_dice: bool = False

    @property
    def name(self) -> str:
        return self.character.name


def forecast(start: Timeline, until: int, settled: Settled = NOTHING_SETTLED) -> Forecast:
    """Forecast a character up to `until`, with routines, watches and effects, and no re-rolls.

    Raises a `Refusal` for a benched character, or if the forecast is too long to work out exactly.
    """
    character = start.character
    if character.benched:
        raise Refusal(f"{character.name} is benched, so no time passes for them. Bring them back.")
    walker = Walker(start, until, settled)
    odds = walker.odds(start)
    can_sleep_now = not (settled.is_open or character.activity.knocked_out(start.now))
    return Forecast(
        character,
        start.now,
        until,
        odds,
        advice=tuple(_compare_sleeps(start, walker)) if odds.chance and can_sleep_now else (),
        stages=_find_stages(start.fork(), until),
        down_until=_find_recovery(start, until),
        mid_advance=settled.is_open,
        counts_rolled_dice=bool(settled.rolls),
    )


def _compare_sleeps(start: Timeline, walker: Walker) -> Iterator[Advice]:
    """Yield the chance of the downfall after each kind of sleep that could be taken now."""
    # If the advice is too much work, the odds are still worth showing without it.
    with suppress(Refusal):
        for choice, minutes in _sleeps_to_compare(start):
            sleeper = start.fork()
            sleeper.sleep(minutes)
            yield Advice(choice, minutes, walker.odds(sleeper).chance)


def _find_recovery(start: Timeline, until: int) -> int | None:
    """When a character who is down recovers, or `until` if they don't. None if they aren't down."""
    timeline = start.fork()
    while timeline.now < until and timeline.simulation.is_down(timeline.body, timeline.activity):
        next_change = min(until, timeline.next_step() or until)
        timeline.run(max(timeline.now + 1, next_change), luckiest_dice)
    return timeline.now if timeline.now > start.now else None


def _sleeps_to_compare(start: Timeline) -> Iterator[tuple[Choice, int]]:
    """Yield each kind of sleep that the character can still have, with its minutes from now."""
    slept = start.now - start.activity.since if start.activity.asleep else 0
    if start.activity.asleep:
        yield "wake", 0
    for length in _typical_sleep_lengths(start):
        if length > slept:
            yield start.simulation.sleep_quality(start.body, length), length - slept


def _typical_sleep_lengths(start: Timeline) -> list[int]:
    """The minutes in the longest nap, in a short sleep and in a full sleep.

    The first two are rounded down to whole hours where that is possible.
    """
    quality = partial(start.simulation.sleep_quality, start.body)
    full = start.simulation.sleep_needed(start.body)
    more_than_a_nap = bisect_left(range(full), True, key=lambda length: quality(length) != "nap")
    nap = (more_than_a_nap - 1) // HOUR * HOUR
    short = max(more_than_a_nap, full // 2 // HOUR * HOUR or full // 2)
    return sorted({nap, short, full})


def _find_stages(timeline: Timeline, until: int) -> tuple[Stage, ...]:
    """Find each time up to `until` at which tiredness rises to a new high without a roll.

    Such rises don't depend on dice, so it is enough to play one future, with lucky dice.
    """
    stages: list[Stage] = []
    while timeline.now < until:
        timeline.run(timeline.now, luckiest_dice)
        step = timeline.next_step()
        timeline.events.clear()
        timeline.run(until if step is None else min(step, until), luckiest_dice)
        if any(event.kind == "alert" for event in timeline.events):
            gauge = timeline.rules.sheet.readings(timeline.body)[0]
            if not stages or gauge.value > stages[-1].gauge.value:
                stages.append(Stage(timeline.now, gauge))
    return tuple(stages)
