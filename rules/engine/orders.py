"""What a player can tell their character to do: now, or for when an open advance arrives."""

from typing import Literal

from msgspec import Struct

from rules.engine import facts, plan, waking
from rules.engine.character import CharacterId, Pattern
from rules.engine.schedule import start_routine
from rules.engine.timeline import Timeline
from rules.gametime import Duration, Minutes

Command = Literal["sleep", "rest", "wake", "routine", "back to sleep", "stay up"]


class Order(Struct, frozen=True, omit_defaults=True):
    character_id: CharacterId
    command: Command
    # How long to sleep or rest: this long, or to this minute, or else until rested or roused.
    # For a waking, how long to stay up.
    minutes: Duration | None = None
    until: Minutes | None = None
    # A routine, or None to end one. Its sleeps take `minutes`.
    pattern: Pattern | None = None
    at: Minutes | None = None
    awake: Duration | None = None
    # Only the GM's order can end a knockout.
    by_gm: bool = False
    # The whole rota is woken, and so goes on hold.
    holds_rota: bool = False
    # The whole rota goes back to sleep, and its night is this much longer.
    added_for_rota: Minutes | None = None

    def lapses_by(self, minute: int) -> bool:
        """An extension has taken the arrival past its end."""
        return self.until is not None and self.until <= minute


def obey(timeline: Timeline, order: Order) -> None:
    """An order that no longer applies does nothing."""
    now = timeline.now
    minutes = order.minutes if order.until is None else order.until - now
    match order.command:
        case _ if order.lapses_by(now):
            timeline.tell(facts.OrderLapsed("too late"))
        case _ if timeline.is_out:
            pass
        case "sleep":
            _sleep(timeline, minutes)
        case "back to sleep":
            waking.go_back_to_sleep(timeline, order.added_for_rota)
        case "stay up":
            waking.skip_next_night(timeline)
        case "routine" if order.pattern:
            start_routine(timeline, order.pattern, order.at, order.awake, minutes)
        case "routine":
            timeline.routine = None
            timeline.tell(facts.RoutineSet())
        case _ if timeline.activity.knocked_out(now) and not order.by_gm:
            pass
        case "rest":
            _rest(timeline, minutes)
        case "wake":
            waking.wake(timeline, minutes and now + minutes, holds_rota=order.holds_rota)
    timeline.settle()


def _sleep(timeline: Timeline, minutes: int | None) -> None:
    if minutes is None and waking.has_left_running_rota(timeline):
        waking.rejoin_rota(timeline)
    else:
        # An order that is given after bedtime is about tonight, and takes the routine's place.
        plan.give_up_tonight(timeline)
        timeline.sleep(minutes)


def _rest(timeline: Timeline, minutes: int | None) -> None:
    """A rest with no end gives way to the next planned sleep, and replaces one under way."""
    if minutes is None:
        plan.give_up_tonight(timeline)
        if timeline.watch and (waking_at := timeline.watch.end_of_sleep_at(timeline.now)):
            minutes = waking_at - timeline.now
    timeline.rest(minutes)
