"""A character's plan: the one place that decides what they do next.

Four things can decide that. From the strongest down, they are a knockout (a sleep that the rules
force), an order (`/sleep`, `/rest` or staying up), a watch rota, and a routine. When one of them
ends, the next weaker one takes over.
"""

from msgspec.structs import replace

from rules.engine import facts
from rules.engine.character import Interruption, RepeatingRota, Routine, Spans, Watch, WatchKind
from rules.engine.live_character import LiveCharacter
from rules.gametime import HOUR

NIGHT = 8 * HOUR
# A rota that is shorter than this is only guard duty. It delays a routine's sleep, whereas a longer
# rota replaces that sleep.
SHORTEST_NIGHT = 4 * HOUR


def next_change(live: LiveCharacter) -> int | None:
    """The next minute at which `follow` may have something to do."""
    if _is_due_to_sleep_on_rota(live) or _is_late_for_routine(live):
        return live.now
    moments = []
    if live.activity.until is not None:
        moments.append(live.activity.until)
    if live.up_until is not None:
        moments.append(live.up_until)
    if live.interruption:
        moments.append(live.interruption.until)
    if live.watch:
        moments.append(live.watch.next_change(live.now))
    if live.rota:
        moments.append(live.rota.next_start)
    if live.routine and live.routine.bedtime is not None:
        moments.append(live.routine.bedtime)
    return min(moments) if moments else None


def follow(live: LiveCharacter) -> bool:
    """Take one step of the plan that is due in this minute. Returns False if none is due.

    The rota is checked before a finished sleep is ended. So if the rota starts a sleep just as
    another ends, the two become one unbroken sleep. Like this function, each of the four that it
    calls returns whether it did anything.
    """
    return (
        _end_staying_up(live)
        or _follow_rota(live)
        or _end_finished_activity(live)
        or _follow_routine(live)
    )


def lay_out_round(
    live: LiveCharacter, shifts: Spans, until: int, rota_id: int, length: int
) -> None:
    """Lay out a round of a rota: awake for these shifts, and asleep between them."""
    sleeps = sleeps_around(shifts, live.now, until)
    live.watch = Watch(until, sleeps, rota_id, _kind_of_rota(live, length))
    live.interruption = None
    if live.watch.kind != "brief":
        give_up_tonight(live)
    # Sleep ends a forced march. Whoever has the first watch has made camp too.
    if live.watch.kind != "all day":
        live.end_repeating_tests()


def sleeps_around(shifts: Spans, start: int, end: int) -> Spans:
    """The periods between `start` and `end` that these shifts leave free."""
    edges = [start, *(minute for shift in shifts for minute in shift), end]
    return tuple((a, b) for a, b in zip(edges[::2], edges[1::2], strict=True) if a < b)


def resume_held_rota(live: LiveCharacter, hold: Interruption, added: int) -> None:
    """Resume a rota that was put on hold, with all that was left of it moved to start now.

    The night also ends `added` minutes later, for rules in which a break makes a rest longer.
    """
    watch, delay = hold.held_watch, live.now - hold.at
    assert watch is not None
    sleeps = tuple(
        (max(start, hold.at) + delay, end + delay + (added if end == watch.until else 0))
        for start, end in watch.sleeps
    )
    live.watch = replace(watch, sleeps=sleeps, until=watch.until + delay + added)
    return_to_rota(live)


def return_to_rota(live: LiveCharacter) -> None:
    """Stop staying up, record the shifts that are left, and sleep or watch as the rota says."""
    assert live.watch is not None
    live.up_until = live.interruption = None
    if shifts := live.watch.shifts_from(live.now):
        live.record(facts.ShiftsSet(tuple(shifts), live.watch.until))
    _do_as_rota_says(live)


def leave_rota(live: LiveCharacter) -> None:
    """Take the character off any rota. If they are asleep, they finish that sleep."""
    if live.interruption and (live.watch or live.interruption.held_watch):
        live.up_until = live.interruption = None
    live.watch = live.rota = None


def drop_everything(live: LiveCharacter) -> None:
    """Remove the character's rota, routine, order to stay up and called tests."""
    leave_rota(live)
    live.routine = live.up_until = live.interruption = None
    live.called_tests = ()


def give_up_tonight(live: LiveCharacter) -> None:
    """Stop the routine from sending the character to bed again before its next bedtime."""
    if live.routine and live.routine.night_ends is not None:
        live.routine = replace(live.routine, night_ends=None)


def start_round(live: LiveCharacter, rota: RepeatingRota, start: int) -> None:
    """Start the round of a repeating rota that begins at `start`, or join it if that is past."""
    live.rota = replace(rota, next_start=start + rota.every)
    if not live.is_out and live.now < start + rota.length:
        shifts = ((start + begins, start + ends) for begins, ends in rota.shifts)
        left = tuple((max(live.now, begins), ends) for begins, ends in shifts if ends > live.now)
        lay_out_round(live, left, start + rota.length, rota.rota_id, rota.length)
        if not _has_order(live):
            _do_as_rota_says(live)


def set_next_bedtime(live: LiveCharacter) -> None:
    """Move the routine on to its first bedtime after this minute."""
    routine = live.routine
    assert routine is not None
    if routine.pattern == "nightly":
        bedtime = live.calendar.next_time_of_day(routine.at or 0, live.now)
        live.routine = replace(routine, bedtime=bedtime)
    elif live.activity.asleep and live.activity.until is not None:
        # The real bedtime is set on waking. This one only must not fall within the present sleep.
        later = max(live.now + live.routine_lengths(routine).awake, live.activity.until)
        live.routine = replace(routine, bedtime=later)
    else:
        live.go_to_bed_after(live.routine_lengths(routine).awake)


def night_length(routine: Routine) -> int:
    """For how many minutes after bedtime a character who was kept up still goes to bed."""
    return routine.asleep or NIGHT


def _has_order(live: LiveCharacter) -> bool:
    """Whether the character is staying up, or is in an ordered sleep or rest that has an end."""
    activity = live.activity
    is_under_way = activity.is_ordered and activity.until is not None and activity.until > live.now
    return is_under_way or live.up_until is not None


def _kind_of_rota(live: LiveCharacter, length: int) -> WatchKind:
    """Whether a rota of this length is brief guard duty, a night, or round the clock."""
    never_pauses = live.rota is not None and live.rota.every == length
    if never_pauses or length >= live.calendar.day_length(live.now):
        return "all day"
    return "night" if length >= SHORTEST_NIGHT else "brief"


def _do_as_rota_says(live: LiveCharacter) -> None:
    """Go to sleep if the rota has a sleep now, and otherwise get up for the shift."""
    assert live.watch is not None
    if (waking := live.watch.end_of_sleep_at(live.now)) is not None:
        live.sleep(waking - live.now, "rota")
    elif live.activity.asleep:
        # A sleep of 0 more minutes wakes the character now, unless they are knocked out.
        live.sleep(0, "rota")
    elif live.activity.posture == "resting":
        live.get_up()
    live.resume_rest()


def _end_staying_up(live: LiveCharacter) -> bool:
    """End the chance to go back to a broken sleep, or an order to stay up, if its time is over."""
    if live.interruption and live.interruption.until <= live.now:
        if live.interruption.held_watch:
            live.record(facts.RotaChanged("hold ended"), "routine")
        live.interruption = None
        return True
    if live.up_until is None or live.up_until > live.now:
        return False
    live.up_until = None
    _resume_after_staying_up(live)
    return True


def _resume_after_staying_up(live: LiveCharacter) -> None:
    """Go back to the rota, or to what is left of the sleep that was interrupted."""
    interruption = live.interruption
    if interruption and interruption.held_watch:
        kept = live.simulation.kept_rest(live.body)
        resume_held_rota(live, interruption, kept.added if kept else 0)
    elif live.watch and live.watch.until > live.now and not _has_order(live):
        return_to_rota(live)
    elif interruption and not _can_still_sleep_tonight(live):
        left = interruption.at + interruption.sleep_left - live.now
        if left > 0:
            live.sleep(left)


def _follow_rota(live: LiveCharacter) -> bool:
    """End a round, drop a finished sleep, start a round or go to bed, whichever is due first."""
    watch, now = live.watch, live.now
    if watch and (live.is_out or watch.until <= now):
        live.watch = None
        if watch.kind != "all day" and not _has_order(live):
            _sleep_on_until_rest_counts(live)
    elif watch and watch.sleeps and watch.sleeps[0][1] <= now:
        live.watch = replace(watch, sleeps=watch.sleeps[1:])
    elif live.rota and live.rota.next_start <= now:
        start_round(live, live.rota, now)
    elif _is_due_to_sleep_on_rota(live):
        _do_as_rota_says(live)
    else:
        return False
    return True


def _is_due_to_sleep_on_rota(live: LiveCharacter) -> bool:
    """Whether the rota has a sleep for the character now, which they have yet to begin."""
    waking = live.watch.end_of_sleep_at(live.now) if live.watch else None
    activity = live.activity
    if waking is None or _has_order(live):
        return False
    return not (activity.asleep and activity.by == "rota" and (activity.until or 0) >= waking)


def _end_finished_activity(live: LiveCharacter) -> bool:
    """Get up from a sleep or rest that has run its length, unless there is cause to sleep on."""
    ended = live.activity
    if ended.until is None or ended.until > live.now:
        return False
    is_free = not live.watch and live.up_until is None
    # A nap that ends after the routine's bedtime runs straight on into the night's sleep.
    if ended.asleep and ended.by != "routine" and is_free and _can_still_sleep_tonight(live):
        if live.sleep_needed():
            _go_to_bed_late(live)
            return True
        give_up_tonight(live)
    if ended.by == "routine":
        give_up_tonight(live)
    may_sleep_on = is_free and ended.by in ("routine", "rota")
    if not (may_sleep_on and _sleep_on_until_rest_counts(live)):
        _get_up_as_planned(live)
    return True


def _get_up_as_planned(live: LiveCharacter) -> None:
    """Get up, and then rest awake if the rules want a longer rest than the sleep was."""
    ended = live.activity
    is_habit = (live.routine or live.rota) and not (ended.knockout or ended.is_ordered)
    live.get_up("routine" if is_habit else "note")
    slept = live.now - ended.since
    owed = live.simulation.rest_needed_after_sleep(live.body, slept) if ended.asleep else 0
    if owed and not live.watch:
        live.rest(owed, ended.by)


def _sleep_on_until_rest_counts(live: LiveCharacter) -> bool:
    """Sleep longer if the rest came too soon after the last to count, but soon will count.

    Returns whether the character sleeps on.
    """
    if minutes := live.simulation.extra_sleep_needed(live.body):
        live.sleep(minutes, "rota" if live.activity.by == "rota" else "routine")
    return bool(minutes)


def _follow_routine(live: LiveCharacter) -> bool:
    """Act on the routine's bedtime, if it has come or if the character was kept up past it."""
    routine = live.routine
    if routine is None:
        return False
    if routine.bedtime is not None and routine.bedtime <= live.now:
        _reach_bedtime(live, routine)
        return True
    if not _is_late_for_routine(live):
        return False
    if _can_still_sleep_tonight(live):
        _go_to_bed_late(live)
    else:
        give_up_tonight(live)
    return True


def _reach_bedtime(live: LiveCharacter, routine: Routine) -> None:
    """Go to bed now if free to. Otherwise set `night_ends`, so as to go to bed once free."""
    watch = live.character.tonights_watch
    is_replaced = live.is_out or (watch is not None and watch.kind != "brief")
    night_ends = None if is_replaced else live.now + night_length(routine)
    live.routine = replace(routine, night_ends=night_ends)
    if not is_replaced and _is_free_to_sleep(live):
        live.sleep(live.routine_lengths(routine).asleep, "routine")
        if not live.activity.asleep:
            give_up_tonight(live)
    set_next_bedtime(live)


def _is_late_for_routine(live: LiveCharacter) -> bool:
    """Whether something kept the character up past bedtime, and has now ended."""
    was_kept_up = live.routine is not None and live.routine.night_ends is not None
    return was_kept_up and _is_free_to_sleep(live)


def _is_free_to_sleep(live: LiveCharacter) -> bool:
    return not (live.activity.asleep or live.watch or _has_order(live))


def _can_still_sleep_tonight(live: LiveCharacter) -> bool:
    """Whether the routine's bedtime has passed, and its night is neither over nor given up."""
    night_ends = live.routine.night_ends if live.routine else None
    return night_ends is not None and live.now < night_ends and not live.is_out


def _go_to_bed_late(live: LiveCharacter) -> None:
    """Sleep after bedtime. A nightly routine with a set length still ends at its usual hour."""
    routine = live.routine
    assert routine is not None and routine.night_ends is not None
    if routine.pattern == "nightly" and routine.asleep:
        live.sleep(routine.night_ends - live.now, "routine")
    else:
        live.sleep(live.routine_lengths(routine).asleep, "routine")
    if not live.activity.asleep:
        give_up_tonight(live)
