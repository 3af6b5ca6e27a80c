"""Adds up what many sleeps gave back, so that a long advance needs no line for each sleep.

Throughout, `gauge` is the name of the ruleset's main measure of tiredness, such as "Fatigue". That
number improves by falling. Every other number, such as Intelligence, improves by rising.
"""

from collections import Counter
from collections.abc import Iterator, Sequence

from rules.engine.facts import Changed, Event, Recovered, SkippedNights


def recovered_in(events: Sequence[Event], gauge: str) -> Recovered | None:
    """The total of full sleeps and improvements in these events. None if there are none."""
    full_sleeps, amounts = 0, Counter[str]()
    for event in events:
        if is_recovery(event, gauge):
            full_sleeps += _count_full_sleeps(event)
            amounts.update(dict(_improvements(event, gauge)))
    return _recovered_or_none(full_sleeps, amounts)


def recovered_besides(whole: Recovered, shown: Sequence[Event], gauge: str) -> Recovered | None:
    """The total `whole`, less the events that are `shown` on lines of their own."""
    part = recovered_in(shown, gauge) or Recovered(0)
    amounts = Counter(dict(whole.amounts)) - Counter(dict(part.amounts))
    return _recovered_or_none(max(0, whole.full_sleeps - part.full_sleeps), amounts)


def is_recovery(event: Event, gauge: str) -> bool:
    """Whether the event gave a full sleep, or improved any of the character's numbers."""
    # This is a short cut: most events are tests, and a test never improves anything.
    if event.kind in ("passed", "failed"):
        return False
    return bool(_count_full_sleeps(event)) or any(_improvements(event, gauge))


def _count_full_sleeps(event: Event) -> int:
    first = event.facts[0]
    return first.full_sleeps if isinstance(first, SkippedNights) else event.earned == "full"


def _improvements(event: Event, gauge: str) -> Iterator[tuple[str, int]]:
    """The name of each number that the event improved, and by how much."""
    for fact in event.facts:
        if isinstance(fact, Changed):
            rise = fact.after - fact.before
            if (gain := -rise if fact.name == gauge else rise) > 0:
                yield fact.name, gain


def _recovered_or_none(full_sleeps: int, amounts: Counter[str]) -> Recovered | None:
    return Recovered(full_sleeps, tuple(amounts.items())) if full_sleeps or amounts else None
