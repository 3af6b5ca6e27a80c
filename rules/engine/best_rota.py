"""What a rota will earn each watcher, and the shortest night on which all get a full sleep."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from rules.engine import facts
from rules.engine.dice import as_if_passed
from rules.engine.facts import Quality
from rules.engine.schedule import stand_watch
from rules.engine.timeline import Timeline
from rules.gametime import WEEK

# The search considers every order of the shifts, so it would be too slow for a larger rota.
MOST_SHIFTS, MOST_WATCHERS = 8, 24
# A rota that repeats is played for this many rounds, to see what its watchers earn.
ROUNDS_JUDGED = 3
BEST_FIRST: tuple[Quality | None, ...] = ("full", "short", "nap", None)


class Prospect(NamedTuple):
    """The sleep that a character will get, if nobody disturbs them and they fail no test."""

    # The minutes of each sleep. For a rota that repeats, these are from its worst round.
    sleeps: list[int]
    # What the best of those sleeps counts as. It is None if there is no sleep.
    earns: Quality | None
    # The rules will force the character to sleep during their own shift, whatever they roll.
    collapses_on_watch: bool = False


class BestRota(NamedTuple):
    """A rota of equal shifts. A team is those who share a shift, and is given by its index."""

    # The length of the whole night.
    minutes: int
    # The team that takes each shift, from the first shift to the last.
    order: tuple[int, ...]
    # The teams that don't get a full sleep in this order, even on the longest night allowed.
    short_of_sleep: tuple[int, ...]


class _PartialRota(NamedTuple):
    """An order for the first few shifts. Of two, the better one compares as the smaller."""

    # How many of its teams can't get a full sleep in their places.
    teams_short: int
    # The shortest shift that gives all the other teams a full sleep.
    shift: int
    order: tuple[int, ...]

    def followed_by(self, team: int, shift_needed: int | None) -> "_PartialRota":
        """This order with one more team. `shift_needed` is None if no shift is long enough."""
        order = (*self.order, team)
        if shift_needed is None:
            return _PartialRota(self.teams_short + 1, self.shift, order)
        return _PartialRota(self.teams_short, max(self.shift, shift_needed), order)


def foresee_night(sleeper: Timeline) -> Prospect:
    """The sleep that the character will get by the end of their rota or their present sleep."""
    end_of_sleep = sleeper.activity.until or sleeper.now
    until = sleeper.watch.until if sleeper.watch else end_of_sleep
    played = _play_ahead(sleeper, min(until, sleeper.now + WEEK), repeats=False)
    return _sleep_between(played, sleeper.now, played.now)


def foresee_worst_round(watcher: Timeline, length: int) -> Prospect:
    """The sleep that a watcher will get in the worst round of a rota that repeats.

    `length` is the minutes in one round. The first round is not judged, because it may hold only
    the second half of a sleep that later rounds have whole. If the rounds would take over a week to
    play, this gives the first night alone.
    """
    if ROUNDS_JUDGED * length > WEEK:
        return foresee_night(watcher)
    ends = [watcher.now + length * number for number in range(1, ROUNDS_JUDGED + 1)]
    played = _play_ahead(watcher, ends[-1], repeats=True)
    rounds = (_sleep_between(played, start, end) for start, end in pairwise(ends))
    return max(rounds, key=lambda prospect: BEST_FIRST.index(prospect.earns))


def find_best_rota(teams: Sequence[Sequence[Timeline]], longest: int) -> BestRota | None:
    """The order of shifts that gives the most teams a full sleep, on the shortest night.

    The night is at most `longest` minutes. Gives None for a single team, or too many to search.
    """
    shifts = len(teams)
    if not 1 < shifts <= MOST_SHIFTS or sum(map(len, teams)) > MOST_WATCHERS:
        return None
    needs = []
    for team in teams:
        needs.append([_shortest_shift(team, place, shifts, longest) for place in range(shifts)])
    best = _best_order(needs)
    short = tuple(team for place, team in enumerate(best.order) if needs[team][place] is None)
    return BestRota(best.shift * shifts, best.order, short)


def _best_order(needs: Sequence[Sequence[int | None]]) -> _PartialRota:
    """Choose the order of the teams. `needs[team][place]` is the shift that a team needs there.

    Places are filled one at a time. Of all the orders that have placed the same set of teams,
    only the best can lead to the best rota, so only that one is kept.
    """
    teams = frozenset(range(len(needs)))
    best_by_teams = {frozenset[int](): _PartialRota(teams_short=0, shift=0, order=())}
    for place in range(len(teams)):
        earlier, best_by_teams = best_by_teams, {}
        for placed, rota in earlier.items():
            for team in teams - placed:
                longer = rota.followed_by(team, needs[team][place])
                now_placed = placed | {team}
                best_by_teams[now_placed] = min(longer, best_by_teams.get(now_placed, longer))
    return best_by_teams[teams]


def _shortest_shift(team: Sequence[Timeline], place: int, shifts: int, longest: int) -> int | None:
    """The shortest shift that gives a team a full sleep, if the team has this place in the order.

    All the shifts are equally long. Gives None if no night of up to `longest` minutes will do.
    """
    lengths = range(1, longest // shifts + 1)

    def foresee_nights(shift: int) -> Iterator[Prospect]:
        for watcher in team:
            night, start = watcher.fork(), watcher.now + place * shift
            stand_watch(night, [(start, start + shift)], watcher.now + shifts * shift)
            yield foresee_night(night)

    def all_sleep_fully(shift: int) -> bool:
        return all(night.earns == "full" for night in foresee_nights(shift))

    if not all_sleep_fully(lengths[-1]):
        return None
    shift = lengths[bisect_left(lengths, True, key=all_sleep_fully)]
    if any(night.collapses_on_watch for night in foresee_nights(shift)):
        return None
    return shift


def _play_ahead(sleeper: Timeline, until: int, *, repeats: bool) -> Timeline:
    """A copy of the timeline, played on to `until` with every test passed.

    Unless `repeats` is true, the copy follows no routine and no later round of a rota.
    """
    played = sleeper.fork()
    if not repeats:
        played.rota = played.routine = None
    played.run(until, as_if_passed)
    # In some games a sleep is followed by rest, and counts only once that rest is over.
    if played.activity.posture == "resting" and played.activity.until is not None:
        played.run(played.activity.until, as_if_passed)
    return played


def _sleep_between(played: Timeline, start: int, end: int) -> Prospect:
    """The sleep that a played timeline got between two minutes, and what it counted as."""
    sleeps: list[int] = []
    earned: list[Quality | None] = []
    for event in played.events:
        if not start < event.minute <= end:
            continue
        cause = event.facts[0]
        if isinstance(cause, facts.GotUp) and cause.posture == "asleep" and cause.after:
            sleeps.append(cause.after)
        if event.earned:
            earned.append(event.earned)
    activity = played.activity
    is_still_asleep = activity.asleep and activity.since < end and end == played.now
    if is_still_asleep and not sleeps:
        sleeps.append((activity.until or end) - activity.since)
    # Any sleep at all is at least a nap, even where the rules give nothing for one.
    earned.append("nap" if sleeps else None)
    collapses = any(facts.AsleepOnWatch() in event.facts for event in played.events)
    return Prospect(sleeps, min(earned, key=BEST_FIRST.index), collapses)
