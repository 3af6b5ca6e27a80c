"""A character's plan: the one place that decides what they do next.

A knockout comes first, then an order (`/sleep`, `/rest` or staying up), then a rota, then a
routine. When one ends, the next below it goes on.
"""

from msgspec.structs import replace

from rules.engine import facts
from rules.engine.character import Interruption, RepeatingRota, Routine, Spans, Watch, WatchKind
from rules.engine.live_character import LiveCharacter
from rules.gametime import HOUR

NIGHT = 8 * HOUR
# A rota that is shorter than this is a spell of guard duty, after which a routine goes on.
SHORTEST_NIGHT = 4 * HOUR


def next_change(live: LiveCharacter) -> int | None:
    """The next minute at which `follow` may have something to do."""
    if _is_due_in_bed(live) or _is_late_for_routine(live):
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
    """Take the next step that the plan has for this minute. False if there is none.

    Getting up is tried only after the rota has had its say, so that two sleeps which meet become
    one unbroken sleep.
    """
    return (
        _end_staying_up(live) or _follow_rota(live) or _end_activity(live) or _follow_routine(live)
    )


def stand_watch(live: LiveCharacter, shifts: Spans, until: int, rota_id: int, length: int) -> None:
    """Lay out a round of a rota: awake for these shifts, and asleep between them."""
    sleeps = sleeps_around(shifts, live.now, until)
    live.watch = Watch(until, sleeps, rota_id, _kind_of_rota(live, length))
    live.interruption = None
    if live.watch.kind != "brief":
        give_up_tonight(live)


def sleeps_around(shifts: Spans, start: int, end: int) -> Spans:
    edges = [start, *(minute for shift in shifts for minute in shift), end]
    return tuple((a, b) for a, b in zip(edges[::2], edges[1::2], strict=True) if a < b)


def resume_held_rota(live: LiveCharacter, hold: Interruption, added: int) -> None:
    """What was left of the night starts now, and its last shift is `added` minutes longer."""
    watch, lost = hold.held_watch, live.now - hold.at
    assert watch is not None
    sleeps = tuple(
        (max(start, hold.at) + lost, end + lost + (added if end == watch.until else 0))
        for start, end in watch.sleeps
    )
    live.watch = replace(watch, sleeps=sleeps, until=watch.until + lost + added)
    return_to_rota(live)


def return_to_rota(live: LiveCharacter) -> None:
    """Drop every order, say which shifts are left, and do what the rota has them doing now."""
    assert live.watch is not None
    live.up_until = live.interruption = None
    if shifts := live.watch.shifts_from(live.now):
        live.record(facts.ShiftsSet(tuple(shifts), live.watch.until))
    _take_up_watch(live)


def leave_rota(live: LiveCharacter) -> None:
    """A sleep under way goes on."""
    if live.interruption and (live.watch or live.interruption.held_watch):
        live.up_until = live.interruption = None
    live.watch = live.rota = None


def drop_everything(live: LiveCharacter) -> None:
    leave_rota(live)
    live.routine = live.up_until = live.interruption = None
    live.called_tests = ()


def give_up_tonight(live: LiveCharacter) -> None:
    """The routine won't send them to bed again before its next bedtime."""
    if live.routine and live.routine.night_ends is not None:
        live.routine = replace(live.routine, night_ends=None)


def start_round(live: LiveCharacter, rota: RepeatingRota, start: int) -> None:
    """Take up the round that began at `start`, wherever it has got to."""
    live.rota = replace(rota, next_start=start + rota.every)
    if not live.is_out and live.now < start + rota.length:
        shifts = ((start + begins, start + ends) for begins, ends in rota.shifts)
        left = tuple((max(live.now, begins), ends) for begins, ends in shifts if ends > live.now)
        stand_watch(live, left, start + rota.length, rota.rota_id, rota.length)
        if not _has_order(live):
            _take_up_watch(live)


def set_next_bedtime(live: LiveCharacter) -> None:
    """The routine's first bedtime after this minute."""
    routine = live.routine
    assert routine is not None
    if routine.pattern == "nightly":
        bedtime = live.calendar.next_time_of_day(routine.at or 0, live.now)
        live.routine = replace(routine, bedtime=bedtime)
    elif live.activity.asleep and live.activity.until is not None:
        # Waking sets the real bedtime. Until then, this one only has to stay out of the way.
        later = max(live.now + live.routine_lengths(routine)[0], live.activity.until)
        live.routine = replace(routine, bedtime=later)
    else:
        live.go_to_bed_after(live.routine_lengths(routine)[0])


def night_length(routine: Routine) -> int:
    """For how long after bedtime a routine sends a latecomer to bed."""
    return routine.asleep or NIGHT


def _has_order(live: LiveCharacter) -> bool:
    activity = live.activity
    is_under_way = activity.is_ordered and activity.until is not None and activity.until > live.now
    return is_under_way or live.up_until is not None


def _kind_of_rota(live: LiveCharacter, length: int) -> WatchKind:
    never_pauses = live.rota is not None and live.rota.every == length
    if never_pauses or length >= live.calendar.day_length(live.now):
        return "all day"
    return "night" if length >= SHORTEST_NIGHT else "brief"


def _take_up_watch(live: LiveCharacter) -> None:
    assert live.watch is not None
    if (waking := live.watch.end_of_sleep_at(live.now)) is not None:
        live.sleep(waking - live.now, "rota")
    elif live.activity.asleep:
        # No sleep is cut shorter than a knockout, so this wakes only those who can be woken.
        live.sleep(0, "rota")
    elif live.activity.posture == "resting":
        live.get_up()
    live.resume_rest()


def _end_staying_up(live: LiveCharacter) -> bool:
    if live.interruption and live.interruption.until <= live.now:
        if live.interruption.held_watch:
            live.record(facts.RotaChanged("hold ended"), "routine")
        live.interruption = None
        return True
    if live.up_until is None or live.up_until > live.now:
        return False
    interruption, live.up_until = live.interruption, None
    if interruption and interruption.held_watch:
        kept = live.simulation.kept_rest(live.body)
        resume_held_rota(live, interruption, kept.added if kept else 0)
    elif live.watch and live.watch.until > live.now and not _has_order(live):
        return_to_rota(live)
    elif interruption and not _is_owed_a_night(live):
        left = interruption.at + interruption.sleep_left - live.now
        if left > 0:
            live.sleep(left)
    return True


def _follow_rota(live: LiveCharacter) -> bool:
    watch, now = live.watch, live.now
    if watch and (live.is_out or watch.until <= now):
        live.watch = None
        if watch.kind != "all day" and not _has_order(live):
            _sleep_on_until_recovery(live)
    elif watch and watch.sleeps and watch.sleeps[0][1] <= now:
        live.watch = replace(watch, sleeps=watch.sleeps[1:])
    elif live.rota and live.rota.next_start <= now:
        start_round(live, live.rota, now)
    elif _is_due_in_bed(live):
        _take_up_watch(live)
    else:
        return False
    return True


def _is_due_in_bed(live: LiveCharacter) -> bool:
    """Whether the rota has a sleep for them now, which they have yet to begin."""
    waking = live.watch.end_of_sleep_at(live.now) if live.watch else None
    activity = live.activity
    if waking is None or _has_order(live):
        return False
    return not (activity.asleep and activity.by == "rota" and (activity.until or 0) >= waking)


def _end_activity(live: LiveCharacter) -> bool:
    """A sleep or a rest has run its length."""
    ended = live.activity
    if ended.until is None or ended.until > live.now:
        return False
    is_free = not live.watch and live.up_until is None
    if ended.asleep and ended.by != "routine" and is_free and _is_owed_a_night(live):
        if live.sleep_needed():
            _sleep_out_the_night(live)
            return True
        give_up_tonight(live)
    if ended.by == "routine":
        give_up_tonight(live)
    if not (is_free and ended.by in ("routine", "rota") and _sleep_on_until_recovery(live)):
        _get_up(live)
    return True


def _get_up(live: LiveCharacter) -> None:
    ended = live.activity
    is_habit = (live.routine or live.rota) and not ended.knockout
    live.get_up("routine" if is_habit else "note")
    slept = live.now - ended.since
    owed = live.simulation.rest_needed_after_sleep(live.body, slept) if ended.asleep else 0
    if owed and not live.watch:
        live.rest(owed, ended.by)


def _sleep_on_until_recovery(live: LiveCharacter) -> bool:
    """A night that came too soon after the last one goes on, if it will soon count."""
    if minutes := live.simulation.lie_in_needed(live.body):
        live.sleep(minutes, "rota" if live.activity.by == "rota" else "routine")
    return bool(minutes)


def _follow_routine(live: LiveCharacter) -> bool:
    routine = live.routine
    if routine is None:
        return False
    if routine.bedtime is not None and routine.bedtime <= live.now:
        _reach_bedtime(live, routine)
        return True
    if not _is_late_for_routine(live):
        return False
    if _is_owed_a_night(live):
        _sleep_out_the_night(live)
    else:
        give_up_tonight(live)
    return True


def _reach_bedtime(live: LiveCharacter, routine: Routine) -> None:
    """Go to bed, or remember to do so once whatever is in the way has ended."""
    watch = live.character.tonights_watch
    is_replaced = live.is_out or (watch is not None and watch.kind != "brief")
    night_ends = None if is_replaced else live.now + night_length(routine)
    live.routine = replace(routine, night_ends=night_ends)
    if not is_replaced and _is_free_to_sleep(live):
        live.sleep(live.routine_lengths(routine)[1], "routine")
        if not live.activity.asleep:
            give_up_tonight(live)
    set_next_bedtime(live)


def _is_late_for_routine(live: LiveCharacter) -> bool:
    """Whether something kept them up past bedtime, and has ended."""
    was_kept_up = live.routine is not None and live.routine.night_ends is not None
    return was_kept_up and _is_free_to_sleep(live)


def _is_free_to_sleep(live: LiveCharacter) -> bool:
    return not (live.activity.asleep or live.watch or _has_order(live))


def _is_owed_a_night(live: LiveCharacter) -> bool:
    night_ends = live.routine.night_ends if live.routine else None
    return night_ends is not None and live.now < night_ends and not live.is_out


def _sleep_out_the_night(live: LiveCharacter) -> None:
    """Late to bed: until the usual hour if the routine has one, and otherwise as usual."""
    routine = live.routine
    assert routine is not None and routine.night_ends is not None
    if routine.pattern == "nightly" and routine.asleep:
        live.sleep(routine.night_ends - live.now, "routine")
    else:
        live.sleep(live.routine_lengths(routine)[1], "routine")
    if not live.activity.asleep:
        give_up_tonight(live)
