"""Sleep planned ahead: `/watch` and `/routine`."""

from typing import Literal

from bot.services import orders
from bot.services.report import Report, about
from bot.services.turn import Turn
from rules.advance import lowest_dice
from rules.errors import Refusal
from rules.gametime import HOUR, hours, moment, time_of_day
from rules.grammar import parse_duration, parse_time_of_day
from rules.schedule import Span, describe_routine, rota, stand_watch, start_routine
from rules.timeline import Timeline
from rules.wording import dotted, listed

NIGHT = 8 * HOUR
USUAL_BEDTIME = 22 * HOUR
_SLEEPS = {"full": "a full sleep", "short": "a short sleep", "nap": "only naps"}


def watch(turn: Turn, names: str, duration: str | None, shift: str | None) -> Report:
    timelines, now = orders.subjects(turn, names), turn.game.clock
    until = now + (parse_duration(duration) if duration else NIGHT)
    shifts = rota(len(timelines), now, until - now, parse_duration(shift) if shift else None)
    lines = []
    for timeline, turns in zip(timelines, shifts, strict=True):
        was_asleep = timeline.activity.asleep
        timeline.tell(_duty(turns))
        stand_watch(timeline, turns, until)
        woke = timeline.events[-1].text if was_asleep and not timeline.activity.asleep else ""
        lines.append(
            about(timeline.character, dotted(woke, _duty(turns), _prospect(timeline, until)))
        )
    turn.keep(timelines)
    characters = [timeline.character for timeline in timelines]
    turn.record_for("/watch", characters)
    # The gaps in a public rota would give a hidden watcher away.
    private = any(character.hidden for character in characters)
    return Report(f"Watch until {moment(until)}", lines, "/advance plays the night.", private)


def routine(
    turn: Turn,
    names: str | None,
    pattern: Literal["nightly", "catnap", "cycle", "none"],
    at: str | None,
    awake: str | None,
    asleep: str | None,
) -> Report:
    if pattern == "cycle" and not (awake and asleep):
        raise Refusal("A cycle needs both awake and asleep, such as awake: 4h asleep: 30m.")
    if pattern == "nightly" and awake:
        raise Refusal("A nightly routine takes at and asleep. For a time awake, use cycle.")
    if pattern == "none" and (at or awake or asleep):
        raise Refusal("none ends a routine, and takes no times. Leave them out.")
    hour = parse_time_of_day(at) if at else USUAL_BEDTIME if pattern == "nightly" else None
    up, down = (parse_duration(text) if text else None for text in (awake, asleep))

    def take_up(timeline: Timeline) -> None:
        if pattern == "none":
            timeline.routine = None
            timeline.tell("keeps no routine")
            return
        habit = start_routine(timeline, pattern, hour, up, down)
        later = pattern != "nightly" and not timeline.activity.asleep
        first = f"first at {moment(habit.bedtime, timeline.now)}" if later else ""
        timeline.tell(dotted(describe_routine(timeline, habit), first))

    return orders.give(turn, "/routine", orders.subjects(turn, names), take_up)


def _duty(shifts: list[Span]) -> str:
    times = [f"{time_of_day(start)}–{time_of_day(end)}" for start, end in shifts]
    return f"watches {listed(times, most=4)}" if times else "has no shift"


def _prospect(timeline: Timeline, until: int) -> str:
    """The best sleep of the night, if nothing disturbs it and no test fails."""
    night = Timeline(timeline.rules, timeline.character, timeline.now)
    lengths, qualities = [], []
    while night.now < until:
        ends = night.activity.until
        if night.activity.asleep and ends is not None:
            lengths.append(ends - night.activity.since)
            qualities.append(night.rules.sleep_quality(night.body, lengths[-1]))
        elif night.watch and night.watch.sleeps:
            ends = night.watch.sleeps[0][0]
        else:
            break
        night.run(max(ends, night.now + 1), lowest_dice)
    best = next((words for quality, words in _SLEEPS.items() if quality in qualities), None)
    return f"{best} ({listed([hours(n) for n in lengths], most=3)})" if best else "no sleep"
