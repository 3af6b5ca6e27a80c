"""Plans for sleep: a watch rota, a routine, and moving either along the calendar."""

from msgspec.structs import replace

from rules.engine.character import MAX_SHIFTS, Character, Pattern, RepeatingRota, Routine
from rules.engine.facts import RoutineSet, ShiftsSet
from rules.engine.timeline import Timeline
from rules.errors import Refusal
from rules.gametime import Calendar, hours

Span = tuple[int, int]


def rota(watchers: int, start: int, duration: int, shift: int | None) -> list[list[Span]]:
    """Each watcher's shifts. They share the night evenly, or take turns of `shift` minutes."""
    if shift is None:
        if duration < watchers:
            raise Refusal(f"{hours(duration)} can't be split {watchers} ways. Give more time.")
        changes = [start + duration * turn // watchers for turn in range(watchers)]
    elif duration > shift * MAX_SHIFTS:
        raise Refusal(f"A rota has {MAX_SHIFTS} shifts at most. Give longer shifts or less time.")
    else:
        changes = list(range(start, start + duration, shift))
    shifts = list(zip(changes, [*changes[1:], start + duration], strict=True))
    return [shifts[watcher::watchers] for watcher in range(watchers)]


def stand_watch(
    timeline: Timeline,
    shifts: list[Span],
    until: int,
    first_watcher: int = 0,
    every: int | None = None,
) -> None:
    """Put a character on a rota from now, in place of any other."""
    now, timeline.rota = timeline.now, None
    if every:
        offsets = tuple((start - now, end - now) for start, end in shifts)
        timeline.rota = RepeatingRota(now + every, every, until - now, offsets, first_watcher)
    timeline.tell(ShiftsSet(tuple(shifts), until))
    timeline.stand_watch(tuple(shifts), until, first_watcher)
    timeline.next_test(now)


def start_routine(
    timeline: Timeline, pattern: Pattern, at: int | None, awake: int | None, asleep: int | None
) -> None:
    """Begin a habit. Its first sleep comes at the time of day `at`, or after a spell awake."""
    routine = Routine(pattern, timeline.now, at, awake, asleep)
    if at is None:
        # Catnaps exist to keep tiredness off, so the time already spent awake counts.
        spent = timeline.rules.sheet.minutes_awake(timeline.body) if pattern == "catnap" else 0
        bedtime = timeline.now + max(0, timeline.habit(routine)[0] - spent)
    else:
        bedtime = timeline.calendar.next_time_of_day(at, timeline.now - 1)
    timeline.routine = replace(routine, bedtime=bedtime)
    timeline.tell(RoutineSet(with_lengths(timeline, timeline.routine)))
    timeline.next_test(timeline.now)  # Bedtime may be this very minute.


def with_lengths(timeline: Timeline, routine: Routine) -> Routine:
    awake, asleep = timeline.habit(routine)
    return replace(routine, awake=awake, asleep=asleep)


def shifted(character: Character, old_now: int, new_now: int, calendar: Calendar) -> Character:
    """The same character at another date, with no time having passed for them."""
    delta = new_now - old_now
    activity, routine, watch = character.activity, character.routine, character.watch
    activity = replace(
        activity,
        since=activity.since + delta,
        until=None if activity.until is None else activity.until + delta,
        knockout_until=activity.knockout_until + delta if activity.knockout else 0,
    )
    if routine and routine.pattern == "nightly":
        routine = replace(routine, bedtime=calendar.next_time_of_day(routine.at or 0, new_now))
    elif routine:
        routine = replace(routine, bedtime=routine.bedtime + delta)
    if watch:
        sleeps = tuple((a + delta, b + delta) for a, b in watch.sleeps)
        watch = replace(watch, until=watch.until + delta, sleeps=sleeps)
    effects = (
        e if e.until is None else replace(e, until=e.until + delta) for e in character.effects
    )
    return replace(
        character,
        activity=activity,
        routine=routine,
        watch=watch,
        effects=tuple(effects),
        rota=character.rota
        and replace(character.rota, next_start=character.rota.next_start + delta),
        called_tests=tuple(replace(test, due=test.due + delta) for test in character.called_tests),
    )
