"""What a rota's night will earn, and the shortest night on which everyone gets a full sleep."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rules.engine.character import Dose, Effect
from rules.engine.dice import passing_dice
from rules.engine.ruleset import Quality
from rules.engine.timeline import ASLEEP_ON_WATCH, Timeline

# The search tries every order, so it is made only for rotas of this size.
MOST_SHIFTS, MOST_WATCHERS = 8, 24


class Night(NamedTuple):
    sleeps: list[int]
    best: Quality | None
    # A knockout comes first, whatever the dice.
    falls: bool = False


class BestRota(NamedTuple):
    minutes: int
    # Indexes of the teams, by shift.
    order: tuple[int, ...]
    # The teams that no night of up to a day suits.
    short: tuple[int, ...]


def night_of(watcher: Timeline, until: int) -> Night:
    """The sleep of one who is on a rota, if nothing disturbs it and no test fails."""
    night, simulation = watcher.fork(), watcher.simulation
    # A collapse would turn on targets, which may be secret.
    night.effects = (*night.effects, Effect(Dose("lucky", None, sustains=True), None))
    passing, sleeps, qualities = passing_dice(simulation.judge), [], list[Quality]()
    while night.now < until:
        ends = night.activity.until
        if night.activity.asleep and ends is not None:
            sleeps.append(ends - night.activity.since)
            slept = night.now - night.activity.since
            full = simulation.sleep_needed(night.body, slept) <= ends - night.now
            quality = simulation.sleep_quality(night.body, sleeps[-1])
            night.run(max(ends, night.now + 1), passing)
            full |= 0 < simulation.rest_owed(night.body, sleeps[-1]) <= until - night.now
            qualities.append("full" if full else "short" if quality == "full" else quality)
        elif night.watch and night.watch.sleeps:
            night.run(max(night.watch.sleeps[0][0], night.now + 1), passing)
        else:
            night.run(until, passing)
    falls = any(
        event.kind == "turning" and ASLEEP_ON_WATCH in event.facts for event in night.events
    )
    return Night(sleeps, min(qualities, key=("full", "short", "nap").index, default=None), falls)


def best_rota(teams: Sequence[Sequence[Timeline]]) -> BestRota | None:
    """With even shifts, and a night of at most a day. None if there is no rota to choose."""
    count, first = len(teams), teams[0][0]
    if not 1 < count <= MOST_SHIFTS or sum(map(len, teams)) > MOST_WATCHERS:
        return None
    lengths = range(1, first.calendar.day_length(first.now) // count + 1)

    def shortest_shift(team: Sequence[Timeline], place: int) -> int | None:
        def nights(shift: int) -> Iterator[Night]:
            return (_night(watcher, place, shift, count) for watcher in team)

        def suits(shift: int) -> bool:
            return all(night.best == "full" for night in nights(shift))

        if not suits(lengths[-1]):
            return None
        shift = lengths[bisect_left(lengths, True, key=suits)]
        return None if any(night.falls for night in nights(shift)) else shift

    needs = [[shortest_shift(team, place) for place in range(count)] for team in teams]
    # For each set of teams that fills the first shifts: how many go short, the shift, the order.
    best: dict[frozenset[int], tuple[int, int, tuple[int, ...]]] = {frozenset(): (0, 0, ())}
    for place in range(count):
        earlier, best = best, {}
        for placed, (short, shift, order) in earlier.items():
            for team in set(range(count)) - placed:
                need = needs[team][place]
                plan = (short + (need is None), max(shift, need or 0), (*order, team))
                best[placed | {team}] = min(plan, best.get(placed | {team}, plan))
    ((_, shift, order),) = best.values()
    unsuited = tuple(team for place, team in enumerate(order) if needs[team][place] is None)
    return BestRota(shift * count, order, unsuited)


def _night(watcher: Timeline, place: int, shift: int, shifts: int) -> Night:
    night, now = watcher.fork(), watcher.now
    night.rota = None
    night.stand_watch(((now + place * shift, now + (place + 1) * shift),), now + shifts * shift)
    night.next_test(now)
    return night_of(night, now + shifts * shift)
