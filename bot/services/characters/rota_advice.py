"""What a rota will give its watchers, where it leaves gaps, and what would be better."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from bot.services.core.report import Caution, Remedy
from bot.services.core.unit_of_work import UnitOfWork
from rules.engine.best_rota import (
    BestRota,
    Prospect,
    find_best_rota,
    foresee_night,
    foresee_worst_round,
)
from rules.engine.character import Character
from rules.engine.effort import allowance
from rules.engine.schedule import Span, split_into_shifts, stand_watch
from rules.engine.timeline import Timeline
from rules.engine.upcoming import IN_SIGHT, planned_phases
from rules.gametime import hours
from rules.wording import listed

# For each piece of advice: about half a second of work. Past it, the advice is left out.
ADVICE_STEPS = 60_000
NO_NIGHT_SUITS = "No night of up to a day gives everyone a full sleep."

Teams = Sequence[Sequence[Character]]


class Rota(NamedTuple):
    """A rota as it is asked for. It starts now."""

    teams: Teams
    length: int
    # None splits the length evenly.
    shift: int | None = None
    every: int | None = None

    @property
    def watchers(self) -> list[Character]:
        return list({character.id: character for team in self.teams for character in team}.values())

    def shifts_by_watcher(self, now: int) -> dict[int, list[Span]]:
        shifts: dict[int, list[Span]] = defaultdict(list)
        turns = split_into_shifts(len(self.teams), now, self.length, self.shift)
        for team, theirs in zip(self.teams, turns, strict=True):
            for character in team:
                shifts[character.id] += theirs
        return {key: sorted(theirs) for key, theirs in shifts.items()}

    def begin(self, work: UnitOfWork, rota_id: int = 0) -> list[Timeline]:
        now = work.world.clock
        shifts, timelines = self.shifts_by_watcher(now), []
        for watcher in self.watchers:
            timelines.append(timeline := work.timeline(watcher))
            stand_watch(timeline, shifts[watcher.id], now + self.length, rota_id, self.every)
        return timelines


def prospects(work: UnitOfWork, planned: Rota) -> dict[int, Prospect]:
    """By character id. Empty if that is too much work."""
    day = work.table.calendar.day_length(work.world.clock)
    one_round = planned.every or (planned.shift or planned.length) * len(planned.teams)
    # Short rounds are judged a day at a time, since nobody needs a full sleep in each.
    judged = one_round * -(-day // one_round)
    goes_on = planned.every is not None or planned.length >= 3 * judged
    with allowance(ADVICE_STEPS, work.effort) as effort:
        watchers = planned.begin(work.with_effort(effort))
        return {
            one.character.id: foresee_worst_round(one, judged) if goes_on else foresee_night(one)
            for one in watchers
        }
    return {}


def best_for(work: UnitOfWork, teams: Teams, longest: int | None = None) -> BestRota | None:
    """For a night of up to `longest`, or a day. None if there is no choice, or too much work."""
    longest = longest or work.table.calendar.day_length(work.world.clock)
    with allowance(ADVICE_STEPS, work.effort) as effort:
        limited = work.with_effort(effort)
        return find_best_rota(
            [[limited.timeline(character) for character in team] for team in teams], longest
        )
    return None


def better_rota(work: UnitOfWork, planned: Rota, expected: dict[int, Prospect]) -> list[Caution]:
    is_one_shift_each = len(planned.watchers) == sum(map(len, planned.teams))
    if not is_one_shift_each or planned.length > work.table.calendar.day_length(work.world.clock):
        return []
    if len(planned.teams) == 1:
        return [Caution(f"{NO_NIGHT_SUITS} With one shift, nobody sleeps.", mild=True)]
    if planned.every:
        return _better_rounds(work, planned, _count_short(expected))
    return _better_night(work, planned, is_anyone_short=_count_short(expected) > 0)


def full_night(work: UnitOfWork, teams: Teams) -> Caution | None:
    """The offer of a rota from now on that gives all of them a full sleep, if there is one."""
    best = best_for(work, teams)
    if best is None or best.short_of_sleep:
        return None
    return _offer("A night that gives everyone a full sleep is", _in_order(teams, best))


def unwatched(work: UnitOfWork, members: Sequence[Timeline]) -> Iterator[Caution]:
    """A warning, if there is a time in tonight's rota when all who are on it sleep."""
    ends = [member.watch.until for member in members if member.watch]
    if not ends:
        return
    now = members[0].now
    end, awake = min(*ends, now + IN_SIGHT), list[Span]()
    for member in members:
        up = (
            phase
            for phase in planned_phases(member)
            if phase.doing not in ("asleep", "knocked out")
        )
        awake += [(phase.start, end if phase.end is None else phase.end) for phase in up]
    if gaps := _gaps(awake, now, end):
        times = listed([work.narrator().describe_period(*gap, now, end) for gap in gaps], most=3)
        yield Caution(f"Nobody on the rota is awake {times}.").about(*members)


def _gaps(spans: Sequence[Span], start: int, end: int) -> list[Span]:
    gaps = []
    for begins, ends in [*sorted(spans), (end, end)]:
        if start < min(begins, end):
            gaps.append((start, min(begins, end)))
        start = max(start, ends)
    return gaps


def _count_short(expected: dict[int, Prospect]) -> int:
    return sum(one.earns != "full" or one.collapses_on_watch for one in expected.values())


def _better_night(work: UnitOfWork, planned: Rota, *, is_anyone_short: bool) -> list[Caution]:
    best = best_for(work, planned.teams)
    if best is None or (
        not is_anyone_short and (best.short_of_sleep or best.minutes >= planned.length)
    ):
        return []
    better = _in_order(planned.teams, best)
    is_the_same = (better.length, better.teams) == (planned.length, list(planned.teams))
    if not best.minutes or (best.short_of_sleep and is_the_same):
        return [Caution(NO_NIGHT_SUITS, mild=True)]
    if short := [
        character.name for index in best.short_of_sleep for character in planned.teams[index]
    ]:
        ending = f", which leaves {listed(short)} short"
        return [_offer(f"{NO_NIGHT_SUITS} The best is", better, ending)]
    return [_offer("The shortest night with a full sleep for everyone is", better)]


def _better_rounds(work: UnitOfWork, planned: Rota, short: int) -> list[Caution]:
    """One that is shorter than the rota asked for would leave more of each round unwatched."""
    if not short or (best := best_for(work, planned.teams)) is None:
        return []
    length = max(best.minutes, planned.length)
    if length > (planned.every or 0):
        return []
    better = _in_order(planned.teams, best)._replace(length=length, every=planned.every)
    expected = prospects(work, better)
    if not expected or (still_short := _count_short(expected)) >= short:
        return []
    lead = "Fewer go short with" if still_short else "Everyone gets a full sleep with"
    return [_offer(f"{lead} a round of", better)]


def _in_order(teams: Teams, best: BestRota) -> Rota:
    return Rota([teams[index] for index in best.order], best.minutes)


def _offer(lead: str, better: Rota, ending: str = "") -> Caution:
    order = ", ".join(" + ".join(character.name for character in team) for team in better.teams)
    ids = ",".join("+".join(str(character.id) for character in team) for team in better.teams)
    return Caution(
        f"{lead} {hours(better.length)}, in the order {order}{ending}.",
        Remedy("rota", offer=f"{better.length}/{better.every or 0}/{ids}"),
        mild=True,
    ).about(*better.watchers)
