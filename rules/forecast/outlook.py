"""A whole forecast: the odds, when each stage begins, and what sleeping now would change."""

from bisect import bisect_left
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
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
    """The first time that things get this bad without a roll. Relapses are left out."""

    minute: int
    gauge: Reading


@dataclass(frozen=True, slots=True)
class Forecast:
    character: Character
    now: int
    until: int
    odds: Odds
    stages: tuple[Stage, ...]
    # Empty when there is no risk, or no choice. Cut short when the allowance of steps runs out.
    advice: tuple[Advice, ...]
    # For one who is down already, when that ends.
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
    character, now = start.character, start.now
    if character.benched:
        raise Refusal(f"{character.name} is benched, so no time passes for them. Bring them back.")
    walker = Walker(start, until, settled or NOTHING_SETTLED)
    odds = walker.odds(start)
    advice = []
    if odds.chance and settled is None and not character.activity.knocked_out(now):
        # The odds are worth having even where the advice is too much work.
        with suppress(Refusal):
            for choice, minutes in _choices(start):
                sleeper = start.fork()
                sleeper.sleep(minutes)
                advice.append(Advice(choice, minutes, walker.odds(sleeper).chance))
    stages = _stages(start.fork(), until)
    return Forecast(
        character,
        now,
        until,
        odds,
        stages,
        tuple(advice),
        _down_until(start, until),
        settled is not None,
    )


def _down_until(start: Timeline, until: int) -> int | None:
    timeline = start.fork()
    while timeline.now < until and timeline.simulation.is_down(timeline.body, timeline.activity):
        timeline.run(
            max(timeline.now + 1, min(until, timeline.next_step() or until)), luckiest_dice
        )
    return timeline.now if timeline.now > start.now else None


def _choices(start: Timeline) -> Iterator[tuple[Choice, int]]:
    """Each kind of sleep still to be had, and its minutes from now."""
    rules, body, activity, now = start.simulation, start.body, start.activity, start.now
    full = rules.sleep_needed(body)
    past_nap = bisect_left(range(full), True, key=lambda m: rules.sleep_quality(body, m) != "nap")
    nap, short = _in_whole_hours(past_nap - 1), max(past_nap, _in_whole_hours(full // 2))
    slept = now - activity.since if activity.asleep else 0
    if activity.asleep:
        yield "wake", 0
    for length in sorted({nap, short, full}):
        if length > slept:
            yield rules.sleep_quality(body, length), length - slept


def _in_whole_hours(minutes: int) -> int:
    return minutes - minutes % HOUR if minutes >= HOUR else minutes


def _stages(timeline: Timeline, until: int) -> tuple[Stage, ...]:
    """Alerts need no roll, so one future shows them. This one carries on past the downfall."""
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
