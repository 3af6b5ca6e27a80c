"""What a rota will earn each watcher, and the shortest night on which all get a full sleep."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from rules.engine import facts
from rules.engine.character import Dose, Effect
from rules.engine.dice import as_if_passed
from rules.engine.facts import Quality
from rules.engine.schedule import stand_watch
from rules.engine.timeline import Timeline
from rules.gametime import WEEK

# The search tries every order, so it is made only for rotas of this size.
MOST_SHIFTS, MOST_WATCHERS = 8, 24
# A rota that goes on is judged by this many rounds, and by a week at most.
ROUNDS_JUDGED = 3
BEST_FIRST: tuple[Quality | None, ...] = ("full", "short", "nap", None)
# A collapse depends on targets, which may be secret, so looking ahead holds it off.
_NO_COLLAPSE = Effect(Dose("lucky", None, sustains=True), None)


class Prospect(NamedTuple):
    """What someone's plan gives them, if nothing disturbs it and no test fails."""

    # The length of each sleep, in the round that earns least.
    sleeps: list[int]
    # The best that any of those earns. None if there is no sleep.
    earns: Quality | None
    # A knockout comes on watch, whatever the dice.
    collapses_on_watch: bool = False


class BestRota(NamedTuple):
    minutes: int
    # Indexes of the teams, by shift.
    order: tuple[int, ...]
    # The teams that no night that is short enough suits.
    short_of_sleep: tuple[int, ...]


def foresee_night(sleeper: Timeline) -> Prospect:
    """From now until their rota's round, or else their sleep, has ended."""
    until = sleeper.watch.until if sleeper.watch else sleeper.activity.until or sleeper.now
    played = _played(sleeper, min(until, sleeper.now + WEEK), repeats=False)
    return _prospect(played, sleeper.now, played.now)


def foresee_worst_round(watcher: Timeline, length: int) -> Prospect:
    """The worst round of a rota that goes on for days.

    The first round is not judged, since it may open halfway through what will be a whole sleep.
    """
    if ROUNDS_JUDGED * length > WEEK:
        return foresee_night(watcher)
    ends = [watcher.now + length * number for number in range(1, ROUNDS_JUDGED + 1)]
    played = _played(watcher, ends[-1], repeats=True)
    rounds = (_prospect(played, start, end) for start, end in pairwise(ends))
    return max(rounds, key=lambda prospect: BEST_FIRST.index(prospect.earns))


def find_best_rota(teams: Sequence[Sequence[Timeline]], longest: int) -> BestRota | None:
    """With even shifts, and a night of at most `longest`. None if there is no rota to choose."""
    count = len(teams)
    if not 1 < count <= MOST_SHIFTS or sum(map(len, teams)) > MOST_WATCHERS:
        return None
    needs = [
        [_shortest_shift(team, place, count, longest) for place in range(count)] for team in teams
    ]

    # For each set of teams that fills the first shifts: how many go short, the shift, the order.
    best: dict[frozenset[int], tuple[int, int, tuple[int, ...]]] = {frozenset(): (0, 0, ())}
    for place in range(count):
        earlier, best = best, {}
        for placed, (short, shift, order) in earlier.items():
            for team in set(range(count)) - placed:
                need = needs[team][place]
                choice = (short + (need is None), max(shift, need or 0), (*order, team))
                best[placed | {team}] = min(choice, best.get(placed | {team}, choice))
    ((_, shift, order),) = best.values()
    unsuited = tuple(team for place, team in enumerate(order) if needs[team][place] is None)
    return BestRota(shift * count, order, unsuited)


def _shortest_shift(team: Sequence[Timeline], place: int, shifts: int, longest: int) -> int | None:
    """The shortest even shift that gives this team a full sleep, at that place in the order."""
    lengths = range(1, longest // shifts + 1)

    def nights(shift: int) -> Iterator[Prospect]:
        for watcher in team:
            night, start = watcher.fork(), watcher.now + place * shift
            stand_watch(night, [(start, start + shift)], watcher.now + shifts * shift)
            yield foresee_night(night)

    def suits(shift: int) -> bool:
        return all(night.earns == "full" for night in nights(shift))

    if not suits(lengths[-1]):
        return None
    shift = lengths[bisect_left(lengths, True, key=suits)]
    return None if any(night.collapses_on_watch for night in nights(shift)) else shift


def _played(sleeper: Timeline, until: int, *, repeats: bool) -> Timeline:
    played = sleeper.fork()
    played.effects = (*played.effects, _NO_COLLAPSE)
    if not repeats:
        played.rota = played.routine = None
    played.run(until, as_if_passed)
    # A sleep may go on as rest until it pays.
    if played.activity.posture == "resting" and played.activity.until is not None:
        played.run(played.activity.until, as_if_passed)
    return played


def _prospect(played: Timeline, start: int, end: int) -> Prospect:
    events = [event for event in played.events if start < event.minute <= end]
    wakings = (event.facts[0] for event in events if isinstance(event.facts[0], facts.GotUp))
    sleeps = [waking.after for waking in wakings if waking.posture == "asleep" and waking.after]
    if played.activity.asleep and played.activity.since < end == played.now and not sleeps:
        sleeps.append((played.activity.until or end) - played.activity.since)
    earned: list[Quality | None] = [event.earned for event in events if event.earned]
    earned.append("nap" if sleeps else None)
    falls = any(facts.AsleepOnWatch() in event.facts for event in played.events)
    return Prospect(sleeps, min(earned, key=BEST_FIRST.index), falls)
