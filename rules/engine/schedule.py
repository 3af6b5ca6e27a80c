"""Starts a character on a watch rota or a routine, and moves their plans to another date."""

from msgspec.structs import replace

from rules.engine import plan
from rules.engine.character import MAX_SHIFTS, Character, Pattern, RepeatingRota, Routine, Watch
from rules.engine.facts import RoutineSet, ShiftsSet
from rules.engine.timeline import Timeline
from rules.errors import Refusal
from rules.gametime import HOUR, Calendar, hours

# The first minute of a period of game time, and the minute at which it ends.
Span = tuple[int, int]


def split_into_shifts(
    watchers: int, start: int, duration: int, shift: int | None
) -> list[list[Span]]:
    """A list of shifts for each watcher: one equal shift each, or turns of `shift` minutes."""
    if shift is None:
        if duration < watchers:
            raise Refusal(f"{hours(duration)} can't be split {watchers} ways. Give more time.")
        shift_starts = [start + duration * turn // watchers for turn in range(watchers)]
    elif duration > shift * MAX_SHIFTS:
        raise Refusal(f"A rota has {MAX_SHIFTS} shifts at most. Give longer shifts or less time.")
    else:
        shift_starts = list(range(start, start + duration, shift))
    shifts = list(zip(shift_starts, [*shift_starts[1:], start + duration], strict=True))
    return [shifts[watcher::watchers] for watcher in range(watchers)]


def stand_watch(
    timeline: Timeline, shifts: list[Span], until: int, rota_id: int = 0, every: int | None = None
) -> None:
    """Put a character on a rota from now to `until`, in place of any other rota or order.

    The character watches during `shifts` and sleeps between them. With `every`, the rota starts
    again each time that many minutes have passed.
    """
    now, timeline.rota = timeline.now, None
    if every:
        offsets = tuple((start - now, end - now) for start, end in shifts)
        timeline.rota = RepeatingRota(now + every, every, until - now, offsets, rota_id)
    if not shifts:
        timeline.record(ShiftsSet((), until))
    plan.lay_out_round(timeline, tuple(shifts), until, rota_id, until - now)
    plan.return_to_rota(timeline)
    timeline.settle()


def take_place(timeline: Timeline, place: int, teams: int, shift: int | None) -> None:
    """Give the character the shifts of turn `place`, once their rota is split `teams` ways.

    Both the rest of the present round and any later rounds are split again.
    """
    now, watch, repeating = timeline.now, timeline.watch, timeline.rota
    if repeating:
        shifts = tuple(split_into_shifts(teams, 0, repeating.length, shift)[place])
        timeline.rota = replace(repeating, shifts=shifts)
    if watch and watch.until - now >= teams:
        shifts = tuple(split_into_shifts(teams, now, watch.until - now, shift)[place])
        timeline.watch = replace(watch, sleeps=plan.sleeps_around(shifts, now, watch.until))
        plan.return_to_rota(timeline)
    elif timeline.rota:
        start = timeline.rota.next_start
        shifts = tuple((start + begins, start + ends) for begins, ends in timeline.rota.shifts)
        timeline.record(ShiftsSet(shifts, start + timeline.rota.length))


def usual_bedtime(calendar: Calendar, now: int) -> int:
    """The default bedtime, in minutes after midnight. It is two hours before the day ends."""
    return calendar.day_length(now) - 2 * HOUR


def start_routine(
    timeline: Timeline, pattern: Pattern, at: int | None, awake: int | None, asleep: int | None
) -> None:
    """Start a routine. Its first sleep is at the time of day `at`, or after its time awake."""
    routine = timeline.routine = Routine(pattern, None, at, awake, asleep)
    if not timeline.interruption:
        timeline.up_until = None
    if at is None:
        # A catnap is meant to come before the character tires, so time already spent awake counts.
        spent = timeline.minutes_awake if pattern == "catnap" else 0
        timeline.go_to_bed_after(max(0, timeline.routine_lengths(routine).awake - spent))
    else:
        bedtime = timeline.calendar.next_time_of_day(at, timeline.now - 1)
        timeline.routine = replace(routine, bedtime=bedtime)
    timeline.record(RoutineSet(routine_with_lengths(timeline, timeline.routine)))
    # Bedtime may be this very minute.
    timeline.settle()


def routine_with_lengths(timeline: Timeline, routine: Routine) -> Routine:
    """The routine with its times awake and asleep filled in from the ruleset, for display."""
    awake, asleep = timeline.routine_lengths(routine)
    return replace(routine, awake=awake, asleep=asleep)


def moved_to_date(
    character: Character, old_now: int, new_now: int, calendar: Calendar
) -> Character:
    """The character with all their stored times moved from `old_now` to `new_now`.

    No time passes for them: a sleep with two hours left still has two hours left. Only a nightly
    routine keeps its time of day.
    """
    delta = new_now - old_now

    def moved(minute: int | None) -> int | None:
        return None if minute is None else minute + delta

    activity, routine, rota = character.activity, character.routine, character.rota
    activity = replace(
        activity,
        since=activity.since + delta,
        until=moved(activity.until),
        knockout_until=activity.knockout_until + delta if activity.knockout else 0,
    )
    if routine:
        is_nightly, bedtime = routine.pattern == "nightly", moved(routine.bedtime)
        bedtime = calendar.next_time_of_day(routine.at or 0, new_now) if is_nightly else bedtime
        routine = replace(routine, bedtime=bedtime, night_ends=moved(routine.night_ends))
    if interruption := character.interruption:
        interruption = replace(
            interruption,
            at=interruption.at + delta,
            until=interruption.until + delta,
            held_watch=_moved_watch(interruption.held_watch, delta),
        )
    return replace(
        character,
        activity=activity,
        routine=routine,
        watch=_moved_watch(character.watch, delta),
        effects=tuple(replace(effect, until=moved(effect.until)) for effect in character.effects),
        rota=rota and replace(rota, next_start=rota.next_start + delta),
        called_tests=tuple(replace(test, due=test.due + delta) for test in character.called_tests),
        up_until=moved(character.up_until),
        interruption=interruption,
        planned=tuple(replace(one, minute=one.minute + delta) for one in character.planned),
    )


def _moved_watch(watch: Watch | None, delta: int) -> Watch | None:
    if watch is None:
        return None
    sleeps = tuple((start + delta, end + delta) for start, end in watch.sleeps)
    return replace(watch, until=watch.until + delta, sleeps=sleeps)
