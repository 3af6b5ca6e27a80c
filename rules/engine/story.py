"""The few events that tell how an advance went for one character: collapsed, woke, recovered."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rules.engine.character import Character
from rules.engine.facts import Changed, EffectEnded, Event, GotUp
from rules.engine.recovery import is_recovery
from rules.engine.timeline import Timeline

# A longer story keeps only the last milestone of each kind.
MOST_MILESTONES = 4
# If there are more than these, they are told only as a sum. See `recovery`.
MOST_RECOVERIES = 2


class Milestone(NamedTuple):
    event: Event
    # How many of its kind it stands for. It is the last of them.
    times: int = 1


def story_of(start: Character, played: Timeline) -> tuple[Milestone, ...]:
    """The milestones in order, of a timeline that began with `start`."""
    events, gauge = played.events, played.gauge.name
    recoveries = [event for event in events if is_recovery(event, gauge)]
    told_one_by_one = recoveries if len(recoveries) <= MOST_RECOVERIES else []
    story = list(_notable(events, told_one_by_one, is_down=bool(start.activity.knockout)))
    return tuple(map(Milestone, story) if len(story) <= MOST_MILESTONES else _shortened(story))


def is_waking(event: Event) -> bool:
    first = event.facts[0]
    return isinstance(first, GotUp) and first.posture == "asleep"


def is_crash(event: Event) -> bool:
    facts = event.facts
    return isinstance(facts[0], EffectEnded) and any(isinstance(fact, Changed) for fact in facts)


def _notable(
    events: Sequence[Event], recoveries: Sequence[Event], *, is_down: bool
) -> Iterator[Event]:
    for event in events:
        if event.kind == "turning":
            is_down = True
            yield event
        elif is_down and is_waking(event):
            is_down = False
            yield event
        elif event in recoveries or is_crash(event):
            yield event


def _shortened(story: Sequence[Event]) -> list[Milestone]:
    counts = Counter(map(_kind_of, story))
    last_of_kind = {_kind_of(event): event for event in story}
    kept = [event for event in story if last_of_kind[_kind_of(event)] is event]
    # A waking from an earlier collapse, which is no longer told, would only puzzle.
    last_turn = max((event.minute for event in kept if event.kind == "turning"), default=0)
    kept = [event for event in kept if not (is_waking(event) and event.minute < last_turn)]
    return [Milestone(event, counts[_kind_of(event)]) for event in kept]


def _kind_of(event: Event) -> object:
    first = event.facts[0]
    return getattr(first, "what", None) if event.kind == "turning" else type(first)
