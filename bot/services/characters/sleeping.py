"""`/sleep`, `/wake` and `/rest`. They start now, and move no time."""

from collections.abc import Callable

from bot.services.characters.character_commands import carry_out, subjects
from bot.services.core import who
from bot.services.core.report import Report, about
from bot.services.core.unit_of_work import UnitOfWork
from bot.services.core.use_case import Change, use_case
from rules.engine.facts import Remark
from rules.engine.timeline import Timeline
from rules.errors import Refusal
from rules.gametime.spelling import tidy
from rules.wording import listed


@use_case
def sleep(work: UnitOfWork, names: str | None, duration: str | None) -> Change[Report]:
    timelines, minutes = subjects(work, names), _minutes(work, duration)

    def lie_down(timeline: Timeline) -> None:
        _leave_watch(timeline)
        timeline.sleep(minutes)

    return carry_out(work, "/sleep", timelines, lie_down)


@use_case
def rest(work: UnitOfWork, names: str | None, duration: str | None) -> Change[Report]:
    minutes = _minutes(work, duration)
    return _rousing(work, "/rest", names, lambda timeline: timeline.rest(minutes))


@use_case
def wake(work: UnitOfWork, names: str | None) -> Change[Report]:
    def rouse(timeline: Timeline) -> None:
        if timeline.activity.posture != "awake":
            timeline.get_up()
        _leave_watch(timeline)

    return _rousing(work, "/wake", names, rouse)


def _rousing(
    work: UnitOfWork, command: str, names: str | None, deed: Callable[[Timeline], None]
) -> Change[Report]:
    """Only the GM ends a knockout, and a deep one only by naming the character."""
    timelines, roused, skipped = subjects(work, names), [], []
    in_groups = who.reached_by_group(work, names)
    for timeline in timelines:
        character, activity = timeline.character, timeline.activity
        if activity.knocked_out(timeline.now):
            state = work.narrator().activity(timeline)
            if not work.is_gm:
                raise Refusal(f"{character.name} is {state}, and only the GM can wake them.")
            if (
                character.id in in_groups
                and activity.knockout in timeline.simulation.deep_knockouts
            ):
                skipped.append(about(character, f"is {state}, which ends only if you name them"))
                continue
        roused.append(timeline)
    work, report = carry_out(work, command, roused, deed)
    if not (report.lines or skipped):
        awake = listed([timeline.character.name for timeline in timelines])
        raise Refusal(f"Already awake: {awake}. /sleep sends them to sleep.")
    return work, Report("", report.lines + skipped, private=not report.lines)


def _minutes(work: UnitOfWork, duration: str | None) -> int | None:
    """None is until rested."""
    if tidy(duration or "") in ("", "until rested", "rested"):
        return None
    return work.reader().length_or_end(duration or "").minutes


def _leave_watch(timeline: Timeline) -> None:
    if timeline.watch:
        timeline.watch = None
        timeline.tell(Remark("leaves the watch rota"))
