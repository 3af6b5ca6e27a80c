"""Sums up what a stretch of sleeps gave back, so that a long advance needs no line for each."""

from collections import Counter
from collections.abc import Sequence

from rules.engine.facts import Changed, Event, Recovered


def recovered_in(events: Sequence[Event], gauge: str) -> Recovered | None:
    """`gauge` names the reading that rises with tiredness. The others fall with it."""
    full_sleeps, amounts = 0, Counter[str]()
    for event in events:
        full_sleeps += event.earned == "full"
        for fact in event.facts:
            if isinstance(fact, Changed):
                rise = fact.after - fact.before
                if (gain := -rise if fact.name == gauge else rise) > 0:
                    amounts[fact.name] += gain
    return Recovered(full_sleeps, tuple(amounts.items())) if full_sleeps or amounts else None
