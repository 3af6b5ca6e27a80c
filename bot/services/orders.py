"""The shape of every command that tells characters to do something now."""

from collections.abc import Callable, Sequence

from bot.services import who
from bot.services.report import Report, about
from bot.services.turn import Turn
from rules.timeline import Timeline
from rules.wording import dotted


def subjects(turn: Turn, names: str | None) -> list[Timeline]:
    """Timelines for those meant, if the caller may change them now."""
    characters = who.controlled(turn, names)
    turn.require_arrived()
    return [turn.timeline(character) for character in characters]


def give(
    turn: Turn, command: str, timelines: Sequence[Timeline], order: Callable[[Timeline], None]
) -> Report:
    """Give each the order, and report what came of it. Those it did nothing to are left out."""
    for timeline in timelines:
        order(timeline)
    affected = [timeline for timeline in timelines if timeline.events]
    if affected:
        turn.keep(affected)
        turn.record_for(command, [timeline.character for timeline in affected])
    lines = [
        about(
            timeline.character,
            dotted(
                *(
                    e.shown(veil=turn.veil and not timeline.character.hidden)
                    for e in timeline.events
                )
            ),
        )
        for timeline in affected
    ]
    return Report("", lines)
