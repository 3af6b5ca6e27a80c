"""Carries out orders and deeds, such as sleeping or taking a dose, on a character's timeline."""

from typing import assert_never

from msgspec.structs import replace

from rules.engine import changes, facts, orders, plan, schedule, waking
from rules.engine.character import Change, Identity, NewStats
from rules.engine.character_state import Circumstances
from rules.engine.orders import AnyDeed, Order, SleepPlan
from rules.engine.timeline import Timeline
from rules.errors import Refusal


def obey(timeline: Timeline, order: Order) -> None:
    """Carry out an order that was stored for later. If that is no longer possible, log why."""
    if order.lapses_by(timeline.now):
        timeline.record(facts.OrderLapsed("too late"))
    elif timeline.benched_at is not None and not works_on_the_bench(order.deed):
        timeline.record(facts.OrderLapsed("benched"))
    else:
        try:
            do_deed(timeline, order.deed)
        except Refusal:
            timeline.record(facts.OrderLapsed("impossible"))


def works_on_the_bench(deed: AnyDeed) -> bool:
    """Whether a benched character can do this deed. They can get new stats, but can't sleep."""
    return isinstance(deed, NewStats) or not isinstance(deed, SleepPlan | Change)


def do_deed(timeline: Timeline, deed: AnyDeed) -> None:
    """Do the deed now, and then whatever it makes due in the same minute.

    A deed that doesn't apply, such as waking someone who is awake, does nothing. One that can't be
    done raises a `Refusal`.
    """
    if isinstance(deed, Change):
        changes.make_change(timeline, deed)
    elif isinstance(deed, SleepPlan):
        if not timeline.is_out:
            _change_sleep_plan(timeline, deed)
    elif isinstance(deed, orders.Unbench):
        _unbench(timeline, deed)
    elif isinstance(deed, orders.Leave):
        timeline.record(facts.Edited("leaves"))
    else:
        _change_identity(timeline, identity_after(timeline.identity, deed))
    timeline.settle()


def _change_sleep_plan(timeline: Timeline, deed: SleepPlan) -> None:
    now = timeline.now
    match deed:
        case orders.Sleep():
            _sleep(timeline, _minutes_from_now(deed, now))
        case orders.Rest() | orders.Wake() if timeline.activity.knocked_out(now) and not deed.by_gm:
            # Only the GM can end a knockout.
            pass
        case orders.Rest():
            _rest(timeline, _minutes_from_now(deed, now))
        case orders.Wake():
            minutes = _minutes_from_now(deed, now)
            waking.wake(timeline, minutes and now + minutes, holds_rota=deed.holds_rota)
        case orders.BackToSleep(added_for_rota):
            waking.go_back_to_sleep(timeline, added_for_rota)
        case orders.StayUp():
            waking.skip_next_night(timeline)
        case orders.SetRoutine(None):
            timeline.routine = None
            timeline.record(facts.RoutineSet())
        case orders.SetRoutine(pattern, at, awake, asleep):
            assert pattern is not None
            schedule.start_routine(timeline, pattern, at, awake, asleep)
        case orders.JoinRota(shifts, length, rota_id, every):
            from_now = [(now + start, now + end) for start, end in shifts]
            schedule.stand_watch(timeline, from_now, now + length, rota_id, every)
        case orders.LeaveRota(why):
            if timeline.character.rota_id is not None:
                plan.leave_rota(timeline)
                timeline.record(facts.RotaChanged(why))
        case orders.TakePlace(place, teams, shift):
            schedule.take_place(timeline, place % teams, teams, shift)
        case _:
            assert_never(deed)


def _minutes_from_now(deed: orders.Sleep | orders.Rest | orders.Wake, now: int) -> int | None:
    """How long the deed lasts, whether it gives a length or an end. None if it gives neither."""
    return deed.minutes if deed.until is None else deed.until - now


def _sleep(timeline: Timeline, minutes: int | None) -> None:
    """A plain `/sleep` sends a character who was woken from a rota back to that rota."""
    if minutes is None and waking.has_left_running_rota(timeline):
        waking.rejoin_rota(timeline)
    else:
        # An order that is given after bedtime replaces tonight's sleep from the routine.
        plan.give_up_tonight(timeline)
        timeline.sleep(minutes)


def _rest(timeline: Timeline, minutes: int | None) -> None:
    """Rest awake. With no length given, the rest lasts until the next planned sleep.

    If a rota has the character asleep right now, the rest takes the place of that sleep.
    """
    if minutes is None:
        plan.give_up_tonight(timeline)
        if timeline.watch and (waking_at := timeline.watch.end_of_sleep_at(timeline.now)):
            minutes = waking_at - timeline.now
    timeline.rest(minutes)


def _unbench(timeline: Timeline, deed: orders.Unbench) -> None:
    """Bring a character back into play just as they left it, with their plans moved to today."""
    if timeline.benched_at is not None:
        since, now = timeline.benched_at, timeline.now
        back = schedule.moved_to_date(timeline.character, since, now, timeline.calendar)
        timeline.circumstances = Circumstances.of(back)._replace(benched_at=None)
        timeline.record(facts.Edited("arrives" if deed.is_newcomer else "unbenched"))
        timeline.recalculate_waking_time()


def identity_after(old: Identity, deed: AnyDeed) -> Identity:
    """Who the character is after this deed. Most deeds leave that as it was."""
    match deed:
        case orders.HandOver(player):
            # An NPC's group is the GM's secret, so they leave it on becoming a player's character.
            group = "" if old.npc else old.group
            return replace(old, owner=player, npc=False, hidden=False, group=group)
        case orders.SetHidden(hidden) if old.npc:
            return replace(old, hidden=hidden)
        case orders.Rename(name, group):
            return replace(old, name=name or old.name, group=old.group if group is None else group)
    return old


def _change_identity(timeline: Timeline, new: Identity) -> None:
    """Give the character the new identity, and record what is different about it."""
    old, timeline.identity = timeline.identity, new
    if new.owner != old.owner:
        timeline.record(facts.Edited("handed over"))
    elif new.hidden != old.hidden:
        timeline.record(facts.Edited("hidden" if new.hidden else "revealed"))
    elif new.group != old.group:
        timeline.record(facts.Edited("regrouped", "" if new.npc else new.group or "none"))
    if new.name != old.name:
        # The name that an NPC had while hidden stays a secret.
        timeline.record(facts.Edited("renamed", "" if old.npc else old.name))
    if old.hidden and not new.hidden:
        # Players must not learn what an NPC took while hidden, or what they were tested for.
        timeline.effects = tuple(replace(effect, secret=True) for effect in timeline.effects)
        timeline.called_tests = tuple(replace(test, name="") for test in timeline.called_tests)
