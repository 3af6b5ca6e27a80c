"""Picks the few events that sum up an advance for a character, such as a collapse and waking."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rules.engine.character import Character
from rules.engine.facts import Changed, EffectEnded, Event, GotUp
from rules.engine.recovery import is_recovery
from rules.engine.timeline import Timeline

# If there are more milestones than this, only the last one of each kind is kept.
MOST_MILESTONES = 4
# If more sleeps than this gave something back, only their total is shown. See `recovery`.
MOST_RECOVERIES = 2


class Milestone(NamedTuple):
    """An event that is important enough to show in the summary of an advance."""

    event: Event
    # How many events of this kind there were, as in "collapses 3 times". `event` is the last.
    times: int = 1


def story_of(start: Character, played: Timeline) -> tuple[Milestone, ...]:
    """The milestones of a played timeline, in order. `start` is the character before it."""
    events, gauge = played.events, played.gauge.name
    recoveries = [event for event in events if is_recovery(event, gauge)]
    shown_singly = recoveries if len(recoveries) <= MOST_RECOVERIES else []
    story = list(_pick_notable_events(events, shown_singly, is_down=bool(start.activity.knockout)))
    return tuple(
        map(Milestone, story) if len(story) <= MOST_MILESTONES else _keep_last_of_each_kind(story)
    )


def is_waking(event: Event) -> bool:
    first = event.facts[0]
    return isinstance(first, GotUp) and first.posture == "asleep"


def is_crash(event: Event) -> bool:
    """Whether the event is the end of an effect that changed the character's numbers."""
    facts = event.facts
    return isinstance(facts[0], EffectEnded) and any(isinstance(fact, Changed) for fact in facts)


def _pick_notable_events(
    events: Sequence[Event], recoveries: Sequence[Event], *, is_down: bool
) -> Iterator[Event]:
    """Each turning point and the first waking after it, each crash, and the given `recoveries`.

    `is_down` says that the character was knocked out when the events began.
    """
    for event in events:
        if event.kind == "turning":
            is_down = True
            yield event
        elif is_down and is_waking(event):
            is_down = False
            yield event
        elif event in recoveries or is_crash(event):
            yield event


def _keep_last_of_each_kind(story: Sequence[Event]) -> list[Milestone]:
    """Shorten a story to the last event of each kind, with a count of that kind."""
    counts = Counter(map(_kind_of_milestone, story))
    last_of_kind = {_kind_of_milestone(event): event for event in story}
    kept = [event for event in story if last_of_kind[_kind_of_milestone(event)] is event]
    # Drop a waking that belongs to an earlier collapse, since that collapse is no longer shown.
    last_turn = max((event.minute for event in kept if event.kind == "turning"), default=0)
    kept = [event for event in kept if not (is_waking(event) and event.minute < last_turn)]
    return [Milestone(event, counts[_kind_of_milestone(event)]) for event in kept]


def _kind_of_milestone(event: Event) -> object:
    """A value that is equal for events of one kind, such as two collapses or two wakings."""
    first = event.facts[0]
    return getattr(first, "what", None) if event.kind == "turning" else type(first)
