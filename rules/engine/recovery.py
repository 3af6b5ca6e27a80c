"""Sums up what a stretch of sleeps gave back, so that a long advance needs no line for each.

Throughout, `gauge` names the reading that rises with tiredness. The others fall with it.
"""

from collections import Counter
from collections.abc import Iterator, Sequence

from rules.engine.facts import Changed, Event, Recovered, SkippedNights


def recovered_in(events: Sequence[Event], gauge: str) -> Recovered | None:
    full_sleeps, amounts = 0, Counter[str]()
    for event in events:
        if is_recovery(event, gauge):
            full_sleeps += _full_sleeps(event)
            amounts.update(dict(_gains(event, gauge)))
    return _unless_empty(full_sleeps, amounts)


def recovered_besides(whole: Recovered, told: Sequence[Event], gauge: str) -> Recovered | None:
    """What is left of a sum, once some of its events have been told one by one."""
    part = recovered_in(told, gauge) or Recovered(0)
    amounts = Counter(dict(whole.amounts)) - Counter(dict(part.amounts))
    return _unless_empty(max(0, whole.full_sleeps - part.full_sleeps), amounts)


def is_recovery(event: Event, gauge: str) -> bool:
    # Most events are tests, and none of those gives anything back.
    if event.kind in ("passed", "failed"):
        return False
    return bool(_full_sleeps(event)) or any(_gains(event, gauge))


def _full_sleeps(event: Event) -> int:
    first = event.facts[0]
    return first.full_sleeps if isinstance(first, SkippedNights) else event.earned == "full"


def _gains(event: Event, gauge: str) -> Iterator[tuple[str, int]]:
    for fact in event.facts:
        if isinstance(fact, Changed):
            rise = fact.after - fact.before
            if (gain := -rise if fact.name == gauge else rise) > 0:
                yield fact.name, gain


def _unless_empty(full_sleeps: int, amounts: Counter[str]) -> Recovered | None:
    return Recovered(full_sleeps, tuple(amounts.items())) if full_sleeps or amounts else None
