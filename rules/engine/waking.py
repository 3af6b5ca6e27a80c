"""Waking someone, keeping them up, and sending them back to sleep."""

from msgspec.structs import replace

from rules.engine import facts, plan
from rules.engine.character import Activity, Interruption, Watch
from rules.engine.live_character import LiveCharacter


def wake(live: LiveCharacter, until: int | None = None, *, holds_rota: bool = False) -> None:
    """Get the character up for a `/wake`, and remember what they can go back to.

    With `until`, they stay up to that minute and then follow their plan again. `holds_rota` says
    that everyone else on their rota is being woken too.
    """
    was, earlier_interruption = live.activity, live.interruption
    was_rested = was.asleep and not live.sleep_needed()
    if was.posture != "awake":
        live.get_up()
    already_kept = live.simulation.kept_rest(live.body)
    live.body = live.simulation.break_rest(live.body)
    kept = live.simulation.kept_rest(live.body)
    rest_kept_until = live.now + kept.minutes_left if kept else live.now

    if live.watch:
        _interrupt_watch(live, live.watch, rest_kept_until, holds=holds_rota and until is None)
    else:
        _interrupt_sleep(live, was, rest_kept_until)
    if live.interruption is not earlier_interruption:
        _note_whether_rested(live, was_rested=was_rested)

    if until is None:
        plan.give_up_tonight(live)
    else:
        stay_up(live, until)
    if live.situation.on_watch:
        live.resume_rest()
    elif kept and not already_kept:
        live.record(facts.RestKept(kept.minutes, rest_kept_until))


def stay_up(live: LiveCharacter, until: int) -> None:
    """Keep any rota or routine from sending the character to bed before this minute."""
    live.up_until = until
    live.record(facts.StaysUp(until))


def end_of_next_night(live: LiveCharacter) -> int | None:
    """The minute until which the character must stay up to skip their next night's sleep.

    None if they have no night planned, are staying up that long already, or have been asleep for
    some time. At the very minute of bedtime it is not too late.
    """
    nights = sorted(_nights_ahead(live))
    if not nights or (live.activity.asleep and not _has_just_gone_to_bed(live)):
        return None
    first_ends = nights[0][1]
    # A routine's night and a rota's night can overlap, and then both must be skipped.
    ends = max(end for start, end in nights if start < first_ends)
    return None if live.up_until is not None and live.up_until >= ends else ends


def skip_next_night(live: LiveCharacter) -> None:
    if (until := end_of_next_night(live)) is not None:
        if live.activity.asleep:
            live.get_up()
        stay_up(live, until)


def go_back_to_sleep(live: LiveCharacter, added_for_rota: int | None = None) -> None:
    """Resume the sleep or rota that a `/wake` cut short, plus any time that the break has added.

    For a rota on hold, `added_for_rota` is used in place of the character's own added time. All on
    the rota must add the same, or their shifts would no longer meet.
    """
    interruption, kept = live.interruption, live.simulation.kept_rest(live.body)
    if interruption is None:
        return
    added = kept.added if kept else 0
    if interruption.held_watch:
        plan.resume_held_rota(
            live, interruption, added if added_for_rota is None else added_for_rota
        )
    elif live.watch:
        rejoin_rota(live)
    elif interruption.sleep_left:
        live.up_until = None
        live.sleep(interruption.sleep_left + added)


def is_on_all_day_rota(live: LiveCharacter) -> bool:
    return live.watch is not None and live.watch.kind == "all day"


def has_left_running_rota(live: LiveCharacter) -> bool:
    """Whether the character is staying up while their rota goes on without them."""
    return live.watch is not None and live.up_until is not None


def rejoin_rota(live: LiveCharacter) -> None:
    """Return to a rota that went on without the character.

    The other watchers' shifts can't move. So if the rules let a broken rest be resumed, the lost
    time is made up by sleeping on after the rota ends.
    """
    watch, kept = live.watch, live.simulation.kept_rest(live.body)
    assert watch is not None
    if kept and live.interruption and watch.kind != "all day":
        live.watch = _with_sleep_added_at_end(watch, live.now - live.interruption.at + kept.added)
    plan.return_to_rota(live)


def _interrupt_sleep(live: LiveCharacter, was: Activity, rest_kept_until: int) -> None:
    """Remember how much was left of the sleep that `was` under way, unless it was a coma."""
    now = live.now
    was_deep = was.knocked_out(now) and was.knockout in live.simulation.deep_knockouts
    if was.asleep and was.until and not was_deep and not live.interruption:
        live.interruption = Interruption(now, max(was.until, rest_kept_until), was.until - now)


def _note_whether_rested(live: LiveCharacter, *, was_rested: bool) -> None:
    """Note on a new interruption whether the night had given a full sleep before it."""
    if live.interruption:
        watch = live.character.tonights_watch
        had_full_sleep = was_rested or (watch is not None and watch.has_paid)
        live.interruption = replace(live.interruption, was_rested=had_full_sleep)


def _interrupt_watch(
    live: LiveCharacter, watch: Watch, rest_kept_until: int, *, holds: bool
) -> None:
    """Put the rota on hold if `holds` is set, or else take the character off it for a while."""
    now = live.now
    if watch.kind == "all day":
        # A rota that goes round the clock never pauses. A sleeper stays up for the rest of this one
        # sleep, and a character on watch simply stays on watch.
        up_until = watch.end_of_sleep_at(now)
        if up_until is None:
            live.record(facts.RotaChanged("stays on watch"))
        elif not has_left_running_rota(live):
            live.up_until, live.interruption = up_until, Interruption(now, up_until)
            live.record(facts.StaysUp(up_until))
    elif holds:
        until = max(watch.until, rest_kept_until)
        live.watch, live.up_until = None, until
        live.interruption = Interruption(now, until, held_watch=watch)
        live.record(facts.RotaChanged("held", until))
    elif not has_left_running_rota(live):
        live.up_until, live.interruption = watch.until, Interruption(now, watch.until)
        live.record(facts.RotaChanged("steps out"))


def _has_just_gone_to_bed(live: LiveCharacter) -> bool:
    """Whether a routine or a rota sent the character to bed in this very minute."""
    sleep = live.activity
    is_by_plan = sleep.asleep and sleep.by in ("routine", "rota") and not sleep.knockout
    return is_by_plan and sleep.since == live.now


def _nights_ahead(live: LiveCharacter) -> list[tuple[int, int]]:
    """The start and end of the next night of the present rota, a repeating rota and a routine."""
    watch, rota, routine, nights = live.watch, live.rota, live.routine, []
    if is_on_all_day_rota(live):
        return []
    if watch and watch.sleeps:
        nights.append((live.now, watch.until))
    if rota and rota.length < rota.every:
        nights.append((rota.next_start, rota.next_start + rota.length))
    if routine and routine.pattern == "nightly" and routine.bedtime is not None:
        nights.append((routine.bedtime, routine.bedtime + plan.night_length(routine)))
        if routine.night_ends is not None and _has_just_gone_to_bed(live):
            nights.append((live.now, routine.night_ends))
    return nights


def _with_sleep_added_at_end(watch: Watch, minutes: int) -> Watch:
    """The watch made longer by `minutes`, all of which the character sleeps."""
    sleeps, until = list(watch.sleeps), watch.until + minutes
    start = sleeps.pop()[0] if sleeps and sleeps[-1][1] == watch.until else watch.until
    return replace(watch, sleeps=(*sleeps, (start, until)), until=until) if minutes else watch
