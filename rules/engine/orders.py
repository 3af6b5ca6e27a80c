"""What a player can tell their character to do: now, or for when an open advance arrives."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from rules.engine.character import CharacterId, Pattern
from rules.engine.facts import RoutineSet
from rules.engine.schedule import start_routine
from rules.engine.timeline import Timeline
from rules.gametime import Duration, Minutes
from rules.gametime.grammar import Reader
from rules.gametime.spelling import MAX_TIME_TEXT


class Order(Struct, frozen=True, omit_defaults=True):
    character_id: CharacterId
    command: Literal["sleep", "rest", "wake", "routine"]
    # How long to sleep or rest: this long, or to this typed end, or else until rested or roused.
    minutes: Duration | None = None
    until: Annotated[str, Meta(max_length=MAX_TIME_TEXT)] = ""
    # A routine, or None to end one. Its sleeps take `minutes`.
    pattern: Pattern | None = None
    at: Minutes | None = None
    awake: Duration | None = None
    # Only the GM's order can end a knockout.
    by_gm: bool = False


def obey(timeline: Timeline, order: Order) -> None:
    """Raises `Refusal` if its typed end has passed. One that no longer applies does nothing."""
    minutes = order.minutes
    if order.until:
        minutes = Reader(timeline.calendar, timeline.now).length_or_end(order.until).minutes
    match order.command:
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
