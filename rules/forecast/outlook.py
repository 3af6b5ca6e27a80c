"""A whole forecast: the odds, when each stage begins, and what sleeping now would change."""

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
    """The chance of the downfall for one who sleeps `minutes` from now, then carries on."""

    choice: Choice
    minutes: int
    chance: Fraction


class Stage(NamedTuple):
    """The first time that tiredness reaches this value with no roll, as Other Suns' stages do."""

    minute: int
    gauge: Reading


@dataclass(frozen=True, slots=True)
class Forecast:
    character: Character
    now: int
    until: int
    odds: Odds
    stages: tuple[Stage, ...]
    # It is empty if there is no risk or they can't sleep now, and cut short if it is too much work.
    advice: tuple[Advice, ...]
    # If they are down already: when they recover, or else the end of the forecast.
    down_until: int | None = None
    # An advance is open, so it counts the dice rolled so far, and nobody can sleep now.
    mid_advance: bool = False

    @property
    def name(self) -> str:
        return self.character.name


def forecast(start: Timeline, until: int, settled: Settled | None = None) -> Forecast:
    """What is in store up to `until`, with routines, watches and effects, and no re-rolls.

    Those who go down before `until` are measured as they go down; see `Odds`.
    """
    character = start.character
    if character.benched:
        raise Refusal(f"{character.name} is benched, so no time passes for them. Bring them back.")
    walker = Walker(start, until, settled or NOTHING_SETTLED)
    odds = walker.odds(start)
    can_sleep_now = settled is None and not character.activity.knocked_out(start.now)
    return Forecast(
        character,
        start.now,
        until,
        odds,
        advice=tuple(_advice(start, walker)) if odds.chance and can_sleep_now else (),
        stages=_stages(start.fork(), until),
        down_until=_down_until(start, until),
        mid_advance=settled is not None,
    )


def _advice(start: Timeline, walker: Walker) -> Iterator[Advice]:
    # If the advice is too much work, the odds are still worth showing without it.
    with suppress(Refusal):
        for choice, minutes in _sleeps_to_compare(start):
            sleeper = start.fork()
            sleeper.sleep(minutes)
            yield Advice(choice, minutes, walker.odds(sleeper).chance)


def _down_until(start: Timeline, until: int) -> int | None:
    timeline = start.fork()
    while timeline.now < until and timeline.simulation.is_down(timeline.body, timeline.activity):
        next_change = min(until, timeline.next_step() or until)
        timeline.run(max(timeline.now + 1, next_change), luckiest_dice)
    return timeline.now if timeline.now > start.now else None


def _sleeps_to_compare(start: Timeline) -> Iterator[tuple[Choice, int]]:
    """Each kind of sleep that they can still have, with its minutes from now."""
    slept = start.now - start.activity.since if start.activity.asleep else 0
    if start.activity.asleep:
        yield "wake", 0
    for length in _typical_lengths(start):
        if length > slept:
            yield start.simulation.sleep_quality(start.body, length), length - slept


def _typical_lengths(start: Timeline) -> list[int]:
    """Of the longest nap, of a short sleep and of a full one, in whole hours where possible."""
    quality = partial(start.simulation.sleep_quality, start.body)
    full = start.simulation.sleep_needed(start.body)
    more_than_a_nap = bisect_left(range(full), True, key=lambda length: quality(length) != "nap")
    nap = (more_than_a_nap - 1) // HOUR * HOUR
    short = max(more_than_a_nap, full // 2 // HOUR * HOUR or full // 2)
    return sorted({nap, short, full})


def _stages(timeline: Timeline, until: int) -> tuple[Stage, ...]:
    """Stages don't depend on dice, so playing one future finds them, even past the downfall."""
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
