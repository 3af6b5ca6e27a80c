"""Waking someone, keeping them up, and sending them back to sleep."""

from msgspec.structs import replace

from rules.engine import facts, plan
from rules.engine.character import Interruption, Watch
from rules.engine.live_character import LiveCharacter


def wake(live: LiveCharacter, until: int | None = None, *, holds_rota: bool = False) -> None:
    """Get up on someone's word. With `until`, the plan goes on again at that minute.

    `holds_rota` says that everyone else on their rota is being woken too.
    """
    was, now, earlier = live.activity, live.now, live.interruption
    was_rested = was.asleep and not live.sleep_needed()
    if was.posture != "awake":
        live.get_up()
    already_kept = live.simulation.kept_rest(live.body)
    live.body = live.simulation.break_rest(live.body)
    kept = live.simulation.kept_rest(live.body)
    rest_kept_until = now + kept.minutes_left if kept else now

    if live.watch:
        _interrupt_watch(live, live.watch, rest_kept_until, holds=holds_rota and until is None)
    elif was.asleep and was.until and not was.knocked_out(now) and not live.interruption:
        live.interruption = Interruption(now, max(was.until, rest_kept_until), was.until - now)

    if live.interruption and live.interruption is not earlier:
        watch = live.character.tonights_watch
        was_rested |= watch is not None and watch.has_paid
        live.interruption = replace(live.interruption, was_rested=was_rested)

    if until is None:
        plan.give_up_tonight(live)
    else:
        stay_up(live, until)
    if live.situation.on_watch:
        live.resume_rest()
    elif kept and not already_kept:
        live.record(facts.RestKept(kept.minutes, rest_kept_until))


def stay_up(live: LiveCharacter, until: int) -> None:
    live.up_until = until
    live.record(facts.StaysUp(until))


def end_of_next_night(live: LiveCharacter) -> int | None:
    """How long one who is awake must stay up to skip a night. None if no night is planned."""
    nights = sorted(_nights_ahead(live))
    if not nights or live.activity.asleep:
        return None
    first_ends = nights[0][1]
    # A routine and a rota may both want the same night.
    ends = max(end for start, end in nights if start < first_ends)
    return None if live.up_until is not None and live.up_until >= ends else ends


def skip_next_night(live: LiveCharacter) -> None:
    if (until := end_of_next_night(live)) is not None:
        stay_up(live, until)


def go_back_to_sleep(live: LiveCharacter, added_for_rota: int | None = None) -> None:
    """Take up what a `/wake` cut short, and make up for what the break has added to the rest.

    A rota on hold stays in step only if all on it add the same time: `added_for_rota`.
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


def is_all_day(live: LiveCharacter) -> bool:
    return live.watch is not None and live.watch.kind == "all day"


def has_left_running_rota(live: LiveCharacter) -> bool:
    """Whether they are staying up while their rota goes on without them."""
    return live.watch is not None and live.up_until is not None


def rejoin_rota(live: LiveCharacter) -> None:
    """The others' shifts can't move, so a rest that was kept is made up after the rota's end."""
    watch, kept = live.watch, live.simulation.kept_rest(live.body)
    assert watch is not None
    if kept and live.interruption and watch.kind != "all day":
        live.watch = _with_lie_in(watch, live.now - live.interruption.at + kept.added)
    plan.return_to_rota(live)


def _interrupt_watch(
    live: LiveCharacter, watch: Watch, rest_kept_until: int, *, holds: bool
) -> None:
    now = live.now
    if watch.kind == "all day":
        # Only the sleep under way is lost, so whoever is on duty has nothing to lose.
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


def _nights_ahead(live: LiveCharacter) -> list[tuple[int, int]]:
    """The start and end of the next night of each part of the plan that has nights."""
    watch, rota, routine, nights = live.watch, live.rota, live.routine, []
    if is_all_day(live):
        return []
    if watch and watch.sleeps:
        nights.append((live.now, watch.until))
    if rota and rota.length < rota.every:
        nights.append((rota.next_start, rota.next_start + rota.length))
    if routine and routine.pattern == "nightly" and routine.bedtime is not None:
        nights.append((routine.bedtime, routine.bedtime + plan.night_length(routine)))
    return nights


def _with_lie_in(watch: Watch, minutes: int) -> Watch:
    sleeps, until = list(watch.sleeps), watch.until + minutes
    start = sleeps.pop()[0] if sleeps and sleeps[-1][1] == watch.until else watch.until
    return replace(watch, sleeps=(*sleeps, (start, until)), until=until) if minutes else watch
