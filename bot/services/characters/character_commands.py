"""The shape of every command that has characters do or undergo something now."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TypeVar

from msgspec.structs import replace

from bot.services.characters import cautions
from bot.services.core import who
from bot.services.core.projection import sides
from bot.services.core.report import Line, Report, about_all
from bot.services.core.unit_of_work import UnitOfWork
from bot.services.core.use_case import Change
from rules.engine.character import Identity
from rules.engine.facts import Event, GotUp, LayDown, RestKept
from rules.engine.text.narrator import Narrator
from rules.engine.timeline import Timeline
from rules.engine.upcoming import end_of_activity

T = TypeVar("T")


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
        timeline.settle()
    affected = [timeline for timeline in timelines if timeline.events]
    if affected:
        work = work.with_timelines(affected).as_step_for(
            command, [one.character for one in affected]
        )
    report = Report("", what_happened(work, affected))
    return cautions.cautioned(work, report, cautions.about_state(work, affected))


def what_happened(work: UnitOfWork, timelines: Sequence[Timeline]) -> list[Line]:
    """What each did or underwent, and what that means for them. Like news is said once."""
    return [line for side in sides(timelines) for line in _lines(work, side)]


def _lines(work: UnitOfWork, timelines: Sequence[Timeline]) -> Iterator[Line]:
    """One line for each set of characters who have some news, or an outlook, in common."""
    narrator = work.narrator_for(*timelines)
    news = {timeline.identity: _news(timeline) for timeline in timelines}
    events_of = _by_who_shares(news, lambda event, who: _likeness(narrator, event, who))
    outlooks = {timeline.identity: _outlook(narrator, timeline) for timeline in timelines}
    outlook_of = _by_who_shares(outlooks, lambda text, _: text)
    for sharers in events_of | outlook_of:
        events, outlook = events_of.get(sharers, []), "\n".join(outlook_of.get(sharers, []))
        line = about_all(
            [timeline for timeline in timelines if timeline.identity in sharers],
            narrator.of_several(len(sharers)).events(events) if events else outlook,
        )
        yield line._replace(
            below=outlook if events else "", is_sentence=narrator.opens_with_a_verb(events)
        )


def _by_who_shares(
    items: Mapping[Identity, Sequence[T]], likeness: Callable[[T, Identity], object]
) -> dict[frozenset[Identity], list[T]]:
    """From each character's items to each set of characters, with the items that they all have."""
    # Each kind of item comes as late as it does for anyone, so that nobody's are out of order.
    placed: dict[object, tuple[int, T]] = {}
    sharers: dict[object, set[Identity]] = defaultdict(set)
    for owner, theirs in items.items():
        for place, item in enumerate(theirs):
            kind = likeness(item, owner)
            placed[kind] = max(place, placed[kind][0]) if kind in placed else place, item
            sharers[kind].add(owner)
    shared: dict[frozenset[Identity], list[T]] = defaultdict(list)
    for kind in sorted(placed, key=lambda kind: placed[kind][0]):
        shared[frozenset(sharers[kind])].append(placed[kind][1])
    return shared


def _likeness(narrator: Narrator, event: Event, who: Identity) -> object:
    # A ruleset words a collapse for one character only, so that is never shared.
    return narrator.event(event), who if event.kind == "turning" else None


def _news(timeline: Timeline) -> list[Event]:
    """The events, with only the last lying down, and with the end that it will really have."""
    events = [e for e in timeline.events if not isinstance(e.facts[0], LayDown)]
    lyings = [e for e in timeline.events if isinstance(e.facts[0], LayDown)]
    if lyings and timeline.activity.posture != "awake":
        events = [e for e in events if e.facts[0] != GotUp("asleep", 0)]
        last = replace(lyings[-1].facts[0], until=end_of_activity(timeline))
        events.append(replace(lyings[-1], facts=(last,)))
    if any(isinstance(event.facts[0], RestKept) for event in events):
        # What the rest has kept says more than how far short of a full one it fell.
        events = [replace(e, facts=e.facts[:1]) if _is_waking(e) else e for e in events]
    return events


def _is_waking(event: Event) -> bool:
    return isinstance(event.facts[0], GotUp) and event.earned is None


def _outlook(narrator: Narrator, timeline: Timeline) -> list[str]:
    """What their state now does at the table, and what comes next."""
    if timeline.activity.knocked_out(timeline.now):
        just_fell = any(event.kind == "turning" for event in timeline.events)
        return [] if just_fell else [f"Still {narrator.knockout(timeline)}"]
    coming = narrator.next_up(timeline)
    return list(filter(None, [narrator.consequence(timeline), coming and f"Next: {coming}"]))
