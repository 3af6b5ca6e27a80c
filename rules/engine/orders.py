"""What a player can tell their character to do: now, or for when an open advance arrives."""

from typing import Literal

from msgspec import Struct

from rules.engine.character import CharacterId, Pattern
from rules.engine.facts import Remark, RoutineSet
from rules.engine.schedule import start_routine
from rules.engine.timeline import Timeline
from rules.gametime import Duration, Minutes


class Order(Struct, frozen=True, omit_defaults=True):
    character_id: CharacterId
    command: Literal["sleep", "rest", "wake", "routine"]
    # How long to sleep or rest: this long, or to this minute, or else until rested or roused.
    minutes: Duration | None = None
    until: Minutes | None = None
    # A routine, or None to end one. Its sleeps take `minutes`.
    pattern: Pattern | None = None
    at: Minutes | None = None
    awake: Duration | None = None
    # Only the GM's order can end a knockout.
    by_gm: bool = False

    def lapses_by(self, minute: int) -> bool:
        """An extension has taken the arrival past its end."""
        return self.until is not None and self.until <= minute


def obey(timeline: Timeline, order: Order) -> None:
    """One that no longer applies does nothing."""
    minutes = order.minutes if order.until is None else order.until - timeline.now
    match order.command:
        case _ if order.lapses_by(timeline.now):
            timeline.tell(Remark("their order lapsed, as its end had passed"))
        case _ if timeline.simulation.is_out(timeline.body):
            pass
        case "sleep":
            timeline.leave_watch()
            timeline.sleep(minutes)
        case "routine" if order.pattern:
            start_routine(timeline, order.pattern, order.at, order.awake, minutes)
        case "routine":
            timeline.routine = None
            timeline.tell(RoutineSet())
        case _ if timeline.activity.knocked_out(timeline.now) and not order.by_gm:
            pass
        case "rest":
            timeline.rest(minutes)
        case "wake":
            timeline.wake()
