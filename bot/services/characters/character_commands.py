"""The shape of every command that has characters do or undergo something now."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from bot.services.characters import cautions
from bot.services.core import who
from bot.services.core.report import Line, Report
from bot.services.core.unit_of_work import UnitOfWork
from bot.services.core.use_case import Change
from rules.engine.facts import Event, GotUp, LayDown
from rules.engine.text.narrator import Narrator
from rules.engine.timeline import Timeline
from rules.engine.upcoming import end_of_activity
from rules.wording import listed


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
    report = Report("", what_happened(work, affected))
    return cautions.cautioned(work, report, cautions.about_state(work, affected))


def what_happened(work: UnitOfWork, timelines: Sequence[Timeline]) -> list[Line]:
    """What each did or underwent, and what that means for them. Like news is said once."""
    alike: dict[object, list[Timeline]] = defaultdict(list)
    for timeline in timelines:
        character = timeline.character
        text = work.narrator(secrets=character.hidden).events(_news(timeline))
        # A ruleset words a collapse for one character only.
        is_alone = any(event.kind == "turning" for event in timeline.events)
        alike[text, character.hidden, character.id if is_alone else None].append(timeline)
    return [_line(work, group) for group in alike.values()]


def _line(work: UnitOfWork, group: Sequence[Timeline]) -> Line:
    hidden, news = group[0].character.hidden, _news(group[0])
    narrator = work.narrator(secrets=hidden)
    outlooks: dict[str, list[str]] = defaultdict(list)
    for timeline in group:
        outlooks[_outlook(narrator, timeline)].append(timeline.character.name)
    if len(outlooks) == 1:
        below = next(iter(outlooks))
    else:
        below = "\n".join(
            f"{listed(names)}: {text.replace(chr(10), '. ')}"
            for text, names in outlooks.items()
            if text
        )
    return Line(
        listed([timeline.character.name for timeline in group]),
        narrator.of_several(len(group)).events(news),
        hidden,
        below=below,
        is_sentence=narrator.opens_with_a_verb(news),
    )


def _news(timeline: Timeline) -> list[Event]:
    """The events, with only the last lying down, and with the end that it will really have."""
    events = [e for e in timeline.events if not isinstance(e.facts[0], LayDown)]
    lyings = [e for e in timeline.events if isinstance(e.facts[0], LayDown)]
    if lyings and timeline.activity.posture != "awake":
        events = [e for e in events if e.facts[0] != GotUp("asleep", 0)]
        last = replace(lyings[-1].facts[0], until=end_of_activity(timeline))
        events.append(replace(lyings[-1], facts=(last,)))
    return events


def _outlook(narrator: Narrator, timeline: Timeline) -> str:
    """What their state now does at the table, and what comes next."""
    if timeline.activity.knocked_out(timeline.now):
        just_fell = any(event.kind == "turning" for event in timeline.events)
        return "" if just_fell else f"Still {narrator.knockout(timeline)}"
    coming = narrator.next_up(timeline)
    return "\n".join(filter(None, [narrator.consequence(timeline), coming and f"Next: {coming}"]))
