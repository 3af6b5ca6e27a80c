"""The lines of a reply that say what a command did to characters, or will do on arrival."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TypeVar

from msgspec.structs import replace

from bot.services.advance.giving_orders import Given
from bot.services.core.projection import is_secret, sides
from bot.services.core.report import Line, about, about_all
from bot.services.core.unit_of_work import UnitOfWork
from rules.engine.character import Identity
from rules.engine.facts import Event, GotUp, LayDown, RestKept
from rules.engine.orders import Order, SleepPlan
from rules.engine.text.narrator import Narrator
from rules.engine.timeline import Timeline
from rules.engine.upcoming import end_of_activity
from rules.wording import listed

T = TypeVar("T")

# If a deed makes the bot roll for a character, the reply shows only this many of the last rolls.
ROLLS_SHOWN = 5

IF_THE_ARRIVAL_MOVES = (
    "If the GM advances further, this happens at the new time. If they stop early, it {}."
)


def describe_given(work: UnitOfWork, given: Sequence[Given]) -> list[Line]:
    """Lines for what the deeds did now, then for what they do later, then for any rolls made."""
    by_time: dict[str, list[Given]] = defaultdict(list)
    for one in given:
        by_time[_describe_timing(work, one)].append(one)
    lines = describe_what_happened(work, [one.after for one in by_time.pop("", [])])
    for when, together in by_time.items():
        early = [one.after for one in together if one.timing == "in the advance"]
        late = [one for one in together if one.timing == "on arrival"]
        for line in (*describe_what_happened(work, early), *_describe_waiting_orders(work, late)):
            lines.append(line._replace(text=f"{when}, {line.text}", is_sentence=False))
    return lines + [
        about(one, work.narrator_for(one).describe_event(event))
        for one in given
        for event in one.rolled[-ROLLS_SHOWN:]
    ]


def note_on_waiting_orders(given: Sequence[Given]) -> str:
    """A footer that says what becomes of waiting orders if the advance ends at another time."""
    waiting = [deed for one in given if one.timing == "on arrival" for deed in one.deeds]
    is_about_sleep = any(isinstance(deed, SleepPlan) for deed in waiting)
    fate = "is cancelled" if is_about_sleep else "happens there"
    return IF_THE_ARRIVAL_MOVES.format(fate) if waiting else ""


def describe_what_happened(work: UnitOfWork, timelines: Sequence[Timeline]) -> list[Line]:
    """Lines for the events on these timelines, and for what comes next for each character."""
    return [line for side in sides(timelines) for line in _describe_together(work, side)]


def _describe_timing(work: UnitOfWork, given: Given) -> str:
    """When the deed takes effect, such as "on arrival, at 06:00". Empty if it did so at once."""
    if given.timing == "now":
        return ""
    moment = work.table.calendar.moment(given.before.now, work.world.clock)
    owes_a_test = given.timing == "in the advance" and given.before.due()
    return f"just before the test at {moment}" if owes_a_test else f"on arrival, at {moment}"


def _describe_waiting_orders(work: UnitOfWork, given: Sequence[Given]) -> Iterator[Line]:
    """Say what was ordered but not its result, which depends on dice that are still to come."""
    alike: dict[str, list[Given]] = defaultdict(list)
    for one in given:
        orders = (Order(one.identity.id, deed) for deed in one.deeds)
        text = listed([work.narrator().describe_order(order, one.before.now) for order in orders])
        alike[text].append(one)
    for text, group in alike.items():
        for side in sides(group):
            # That an NPC is about to be hidden is a secret too.
            for_gm = is_secret(*(one.after for one in side))
            yield about_all(side, f"each {text}" if len(side) > 1 else text, for_gm=for_gm)


def _describe_together(work: UnitOfWork, timelines: Sequence[Timeline]) -> Iterator[Line]:
    """One line for each set of characters who share events or an outlook.

    For example, "Mira and John sleep until 06:00" is said once.
    """
    narrator = work.narrator_for(*timelines)
    shown_events = {timeline.identity: _events_to_show(timeline) for timeline in timelines}
    events_of = _group_by_who_shares(
        shown_events, lambda event, who: _sharing_key(narrator, event, who)
    )
    outlooks = {timeline.identity: _describe_outlook(narrator, timeline) for timeline in timelines}
    outlook_of = _group_by_who_shares(outlooks, lambda text, _: text)
    for sharers in events_of | outlook_of:
        events, outlook = events_of.get(sharers, []), "\n".join(outlook_of.get(sharers, []))
        line = about_all(
            [timeline for timeline in timelines if timeline.identity in sharers],
            narrator.with_plural_for(len(sharers)).describe_events(events) if events else outlook,
        )
        yield line._replace(
            below=outlook if events else "",
            is_sentence=narrator.opens_with_a_verb(events),
            is_outlook=not events,
        )


def _group_by_who_shares(
    items: Mapping[Identity, Sequence[T]], key_of: Callable[[T, Identity], object]
) -> dict[frozenset[Identity], list[T]]:
    """Regroup each character's items by the set of characters who have them.

    `{Mira: [a, b], John: [a]}` becomes `{{Mira, John}: [a], {Mira}: [b]}`. Two items count as the
    same if `key_of` gives equal values for them.
    """
    item_with_key: dict[object, T] = {}
    sharers: dict[object, set[Identity]] = defaultdict(set)
    # An item is sorted by the latest position that it has in anyone's list, so that it doesn't
    # come before something that led to it.
    position: dict[object, int] = defaultdict(int)
    for owner, theirs in items.items():
        for index, item in enumerate(theirs):
            key = key_of(item, owner)
            item_with_key[key] = item
            sharers[key].add(owner)
            position[key] = max(position[key], index)
    shared: dict[frozenset[Identity], list[T]] = defaultdict(list)
    for key in sorted(position, key=lambda key: position[key]):
        shared[frozenset(sharers[key])].append(item_with_key[key])
    return shared


def _sharing_key(narrator: Narrator, event: Event, who: Identity) -> object:
    """A value that is equal for events which can be described once for several characters."""
    # A ruleset has only singular words for a turning point ("collapses"), so it is never shared.
    return narrator.describe_event(event), who if event.kind == "turning" else None


def _events_to_show(timeline: Timeline) -> list[Event]:
    """The timeline's events, tidied for a reply.

    Of several lyings down only the last is kept. It is given the time at which the character will
    really get up, which is later than the order said if a routine or a rota keeps them in bed.
    """
    events = [e for e in timeline.events if not isinstance(e.facts[0], LayDown)]
    lying_down = [e for e in timeline.events if isinstance(e.facts[0], LayDown)]
    if lying_down and timeline.activity.posture != "awake":
        events = [e for e in events if e.facts[0] != GotUp("asleep", 0)]
        last = replace(lying_down[-1].facts[0], until=end_of_activity(timeline))
        events.append(replace(lying_down[-1], facts=(last,)))
    if any(isinstance(event.facts[0], RestKept) for event in events):
        # The line about the rest that is kept is enough, so drop the details of the waking.
        events = [
            replace(e, facts=e.facts[:1]) if _is_getting_up_without_reward(e) else e for e in events
        ]
    return events


def _is_getting_up_without_reward(event: Event) -> bool:
    return isinstance(event.facts[0], GotUp) and event.earned is None


def _describe_outlook(narrator: Narrator, timeline: Timeline) -> list[str]:
    """What the character's tiredness now does in play, and what comes next for them."""
    if timeline.benched_at is not None:
        return []
    if timeline.activity.knocked_out(timeline.now):
        just_fell = any(event.kind == "turning" for event in timeline.events)
        return [] if just_fell else [f"Still {narrator.describe_knockout(timeline)}"]
    coming = narrator.describe_what_comes_next(timeline)
    return list(
        filter(None, [narrator.describe_consequence(timeline), coming and f"Next: {coming}"])
    )
