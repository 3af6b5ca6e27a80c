"""`/sleep`, `/wake` and `/rest`. They start now, and move no time."""

from collections.abc import Sequence

from bot.services import orders
from bot.services.report import Report
from bot.services.turn import Turn
from rules.errors import Refusal
from rules.gametime import moment
from rules.grammar import parse_duration, parse_future
from rules.timeline import Timeline
from rules.wording import listed


def sleep(turn: Turn, names: str | None, duration: str | None) -> Report:
    timelines, minutes = orders.subjects(turn, names), _minutes(turn, duration)

    def lie_down(timeline: Timeline) -> None:
        _leave_watch(timeline)
        timeline.sleep(minutes)

    return orders.give(turn, "/sleep", timelines, lie_down)


def rest(turn: Turn, names: str | None, duration: str | None) -> Report:
    timelines, minutes = orders.subjects(turn, names), _minutes(turn, duration)
    _require_wakeable(turn, timelines)
    return orders.give(turn, "/rest", timelines, lambda timeline: timeline.rest(minutes))


def wake(turn: Turn, names: str | None) -> Report:
    timelines = orders.subjects(turn, names)
    _require_wakeable(turn, timelines)

    def rouse(timeline: Timeline) -> None:
        if timeline.activity.posture != "awake":
            timeline.get_up()
        _leave_watch(timeline)

    report = orders.give(turn, "/wake", timelines, rouse)
    if not report.lines:
        names = listed([timeline.character.name for timeline in timelines])
        raise Refusal(f"Already awake: {names}. /sleep sends them to sleep.")
    return report


def _minutes(turn: Turn, duration: str | None) -> int | None:
    """A duration, or the time `until dawn`. None is until rested."""
    words = " ".join((duration or "").casefold().split())
    if words in ("", "until rested", "rested"):
        return None
    if words.startswith(("until ", "till ")):
        return parse_future(words, turn.game.clock) - turn.game.clock
    return parse_duration(duration or "")


def _leave_watch(timeline: Timeline) -> None:
    if timeline.watch:
        timeline.watch = None
        timeline.tell("leaves the watch rota")


def _require_wakeable(turn: Turn, timelines: Sequence[Timeline]) -> None:
    for timeline in timelines:
        activity = timeline.activity
        if activity.knocked_out(timeline.now) and not turn.is_gm:
            raise Refusal(
                f"{timeline.character.name} is in a {activity.knockout} until "
                f"{moment(activity.knockout_until)}, and only the GM can wake them."
            )
