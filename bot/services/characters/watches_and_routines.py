"""Sleep planned ahead: `/watch` and `/routine`."""

from typing import Literal

from bot.services.characters.character_commands import carry_out, subjects, told
from bot.services.core.report import Report
from bot.services.core.unit_of_work import UnitOfWork
from bot.services.core.use_case import Change, use_case
from rules.engine.dice import lowest_dice
from rules.engine.facts import LayDown, Remark, RoutineSet
from rules.engine.schedule import Span, rota, stand_watch, start_routine
from rules.engine.timeline import Timeline
from rules.errors import Refusal
from rules.gametime import HOUR, hours
from rules.wording import dotted, listed

NIGHT = 8 * HOUR
BEDTIME_BEFORE_MIDNIGHT = 2 * HOUR
_SLEEPS = {"full": "a full sleep", "short": "a short sleep", "nap": "only naps"}


@use_case
def watch(work: UnitOfWork, names: str, duration: str | None, shift: str | None) -> Change[Report]:
    timelines, now, reader = subjects(work, names), work.world.clock, work.reader()
    watchers = [timeline.character for timeline in timelines]
    if len({watcher.hidden for watcher in watchers}) > 1:
        raise Refusal(
            "The gaps in that rota would give a hidden NPC away. "
            "Give the hidden ones a rota of their own, or reveal them first."
        )
    until = now + (reader.length_or_end(duration).minutes if duration else NIGHT)
    shifts = rota(len(timelines), now, until - now, reader.duration(shift) if shift else None)
    lines = []
    for timeline, turns in zip(timelines, shifts, strict=True):
        stand_watch(timeline, turns, until, watchers[0].id)
        line = told(work, timeline, [e for e in timeline.events if type(e.facts[0]) is not LayDown])
        text = dotted(line.text, _missed(work, timeline, turns), _prospect(timeline, until))
        lines.append(line._replace(text=text))
    for timeline in _left_behind(work, timelines):
        timeline.watch = None
        timeline.tell(Remark("leaves the earlier rota, which this one replaces"))
        timelines.append(timeline)
        lines.append(told(work, timeline))
    work = work.keeping(timelines).as_step_for("/watch", watchers)
    return work, Report(f"Watch until {work.moment(until)}", lines, "/advance plays the night.")


@use_case
def routine(
    work: UnitOfWork,
    names: str | None,
    pattern: Literal["nightly", "catnap", "cycle", "none"],
    at: str | None = None,
    awake: str | None = None,
    asleep: str | None = None,
) -> Change[Report]:
    if pattern == "cycle" and not (awake and asleep):
        raise Refusal("A cycle needs both awake and asleep, such as awake: 4h asleep: 30m.")
    if pattern == "nightly" and awake:
        raise Refusal("A nightly routine takes at and asleep. For a time awake, use cycle.")
    if pattern == "none" and (at or awake or asleep):
        raise Refusal("none ends a routine, and takes no times. Leave them out.")
    reader = work.reader()
    usual = work.table.calendar.day_length(work.world.clock) - BEDTIME_BEFORE_MIDNIGHT
    hour = reader.time_of_day(at) if at else usual if pattern == "nightly" else None
    up, down = (reader.duration(text) if text else None for text in (awake, asleep))

    def take_up(timeline: Timeline) -> None:
        if pattern == "none":
            timeline.routine = None
            timeline.tell(RoutineSet())
        else:
            start_routine(timeline, pattern, hour, up, down)

    return carry_out(work, "/routine", subjects(work, names), take_up)


def _left_behind(work: UnitOfWork, watchers: list[Timeline]) -> list[Timeline]:
    """Those who shared a rota with any of these, and are not in the new one."""
    ids = {watcher.character.id for watcher in watchers}
    earlier = {(c.hidden, c.watch.rota_key) for c in work.world.playing if c.id in ids and c.watch}
    others = (c for c in work.world.playing if c.id not in ids and c.watch)
    left = [c for c in others if c.watch and (c.hidden, c.watch.rota_key) in earlier]
    if not work.is_gm and (theirs := [c.name for c in left if c.owner != work.caller.user_id]):
        raise Refusal(f"That would replace the rota of {listed(theirs)}, which only the GM can do.")
    return [work.timeline(character) for character in left]


def _missed(work: UnitOfWork, timeline: Timeline, shifts: list[Span]) -> str:
    activity = timeline.activity
    if activity.knocked_out(timeline.now) and shifts and shifts[0][0] < activity.knockout_until:
        return f"⚠️ {work.narrator().activity(timeline)}, so nobody keeps watch for them till then"
    return ""


def _prospect(timeline: Timeline, until: int) -> str:
    """The best sleep of the night, if nothing disturbs it and no test fails."""
    night = timeline.fork()
    lengths, qualities = [], []
    while night.now < until:
        ends = night.activity.until
        if night.activity.asleep and ends is not None:
            lengths.append(ends - night.activity.since)
            qualities.append(night.simulation.sleep_quality(night.body, lengths[-1]))
        elif night.watch and night.watch.sleeps:
            ends = night.watch.sleeps[0][0]
        else:
            break
        night.run(max(ends, night.now + 1), lowest_dice)
    best = next((words for quality, words in _SLEEPS.items() if quality in qualities), None)
    return f"{best} ({listed([hours(n) for n in lengths], most=3)})" if best else "no sleep"
