"""The shape of every command that has characters do or undergo something now."""

from collections.abc import Callable, Sequence

from bot.services.characters import cautions
from bot.services.core import who
from bot.services.core.report import Line, Report, about
from bot.services.core.unit_of_work import UnitOfWork
from bot.services.core.use_case import Change
from rules.engine.facts import Event
from rules.engine.timeline import Timeline
from rules.wording import dotted


def subjects(work: UnitOfWork, names: str | None) -> list[Timeline]:
    """Timelines for those meant, if the caller may change them now."""
    characters = who.controlled(work, names)
    work.require_arrived()
    return [work.timeline(character) for character in characters]


def carry_out(
    work: UnitOfWork,
    command: str,
    timelines: Sequence[Timeline],
    deed: Callable[[Timeline], object],
) -> Change[Report]:
    """Do it to each, and report what came of it. Those it did nothing to are left out."""
    for timeline in timelines:
        deed(timeline)
    affected = [timeline for timeline in timelines if timeline.events]
    if affected:
        work = work.keeping(affected).as_step_for(command, [one.character for one in affected])
    report = Report("", [told(work, timeline, meaning=True) for timeline in affected])
    return cautions.cautioned(work, report, cautions.about_state(work, affected))


def told(
    work: UnitOfWork,
    timeline: Timeline,
    events: Sequence[Event] | None = None,
    *,
    meaning: bool = False,
) -> Line:
    """What happened and, with `meaning`, what their state now does and what comes next."""
    character = timeline.character
    narrator = work.narrator(secrets=character.hidden)
    lines = [dotted(*map(narrator.event, timeline.events if events is None else events))]
    if meaning and not character.activity.asleep:
        coming = narrator.next_up(timeline)
        lines += [narrator.consequence(timeline), coming and f"Next: {coming}"]
    elif meaning and character.activity.knocked_out(timeline.now) and not _fell(timeline):
        lines.append(f"Still {narrator.knockout(timeline)}")
    return about(character, "\n".join(filter(None, lines)))


def _fell(timeline: Timeline) -> bool:
    return any(event.kind == "turning" for event in timeline.events)
