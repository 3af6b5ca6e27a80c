"""The shape of every command that has characters do or undergo something, and its reply."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TypeVar

from msgspec.structs import replace

from bot.services.advance.giving_orders import Given, as_on_arrival, give
from bot.services.characters import cautions
from bot.services.core import who
from bot.services.core.projection import is_secret, sides
from bot.services.core.report import Line, Report, about, about_all
from bot.services.core.unit_of_work import UnitOfWork
from bot.services.core.use_case import WorkAnd
from rules.engine.character import Character, Identity
from rules.engine.facts import Event, GotUp, LayDown, RestKept
from rules.engine.orders import AnyDeed, Order, SleepPlan
from rules.engine.text.narrator import Narrator
from rules.engine.timeline import Timeline
from rules.engine.upcoming import end_of_activity
from rules.wording import listed

T = TypeVar("T")

ROLLS_TOLD = 5
IF_THE_ARRIVAL_MOVES = (
    "If the GM advances further, this happens at the new time. If they stop early, it {}."
)


def subjects(work: UnitOfWork, names: str | None) -> list[Character]:
    """Those meant, if the caller may act for them, as they will be when an advance has arrived."""
    return who.controlled(as_on_arrival(work), names)


def carry_out(
    work: UnitOfWork, command: str, characters: Sequence[Character], deed: AnyDeed
) -> WorkAnd[Report]:
    """The same deed for each. Those it does nothing to are left out."""
    work, given = give(work, [(character, [deed]) for character in characters])
    return reported(work, command, given)


def reported(work: UnitOfWork, command: str, given: Sequence[Given]) -> WorkAnd[Report]:
    """Make one undo step of what was given, and say what came of it or when it will."""
    if given:
        work = work.as_step_for(command, given)
    report = Report("", lines_for(work, given), footer_for(given))
    certain = [one.after for one in given if one.timing == "now"]
    return cautions.cautioned(work, report, cautions.about_state(work, certain))


def lines_for(work: UnitOfWork, given: Sequence[Given]) -> list[Line]:
    by_time: dict[str, list[Given]] = defaultdict(list)
    for one in given:
        by_time[_when(work, one)].append(one)
    lines = what_happened(work, [one.after for one in by_time.pop("", [])])
    for when, together in by_time.items():
        early = [one.after for one in together if one.timing == "in the advance"]
        late = [one for one in together if one.timing == "on arrival"]
        for line in (*what_happened(work, early), *_promised(work, late)):
            lines.append(line._replace(text=f"{when}, {line.text}", is_sentence=False))
    return lines + [
        about(one, work.narrator_for(one).describe_event(event))
        for one in given
        for event in one.rolled[-ROLLS_TOLD:]
    ]


def footer_for(given: Sequence[Given]) -> str:
    waiting = [deed for one in given if one.timing == "on arrival" for deed in one.deeds]
    is_about_sleep = any(isinstance(deed, SleepPlan) for deed in waiting)
    fate = "is cancelled" if is_about_sleep else "happens there"
    return IF_THE_ARRIVAL_MOVES.format(fate) if waiting else ""


def _when(work: UnitOfWork, given: Given) -> str:
    if given.timing == "now":
        return ""
    moment = work.table.calendar.moment(given.before.now, work.world.clock)
    owes_a_test = given.timing == "in the advance" and given.before.due()
    return f"just before the test at {moment}" if owes_a_test else f"on arrival, at {moment}"


def _promised(work: UnitOfWork, given: Sequence[Given]) -> Iterator[Line]:
    """Only the order is told, since dice that are still to be rolled decide what comes of it."""
    alike: dict[str, list[Given]] = defaultdict(list)
    for one in given:
        orders = (Order(one.identity.id, deed) for deed in one.deeds)
        alike[
            listed([work.narrator().describe_order(order, one.before.now) for order in orders])
        ].append(one)
    for text, group in alike.items():
        # That an NPC is about to be hidden is a secret too.
        yield from (
            about_all(side, text, for_gm=is_secret(*(one.after for one in side)))
            for side in sides(group)
        )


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
            narrator.with_plural_for(len(sharers)).describe_events(events) if events else outlook,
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
    return narrator.describe_event(event), who if event.kind == "turning" else None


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
    if timeline.benched_at is not None:
        return []
    if timeline.activity.knocked_out(timeline.now):
        just_fell = any(event.kind == "turning" for event in timeline.events)
        return [] if just_fell else [f"Still {narrator.describe_knockout(timeline)}"]
    coming = narrator.describe_what_comes_next(timeline)
    return list(
        filter(None, [narrator.describe_consequence(timeline), coming and f"Next: {coming}"])
    )
