"""Advice on a watch rota: what sleep it gives, when nobody is awake, and what would be better."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import ceil
from typing import NamedTuple

from bot.services.core.report import Caution, Remedy
from bot.services.core.unit_of_work import UnitOfWork
from rules.engine.best_rota import (
    ROUNDS_JUDGED,
    BestRota,
    Prospect,
    find_best_rota,
    foresee_night,
    foresee_worst_round,
)
from rules.engine.character import Character
from rules.engine.effort import limit_work
from rules.engine.schedule import Span, split_into_shifts, stand_watch
from rules.engine.timeline import Timeline
from rules.engine.upcoming import IN_SIGHT, planned_phases
from rules.gametime import hours
from rules.wording import listed

# The limit for each piece of advice, about half a second of work. Advice that needs more is left
# out.
ADVICE_STEPS = 60_000
NO_NIGHT_SUITS = "No night of up to a day gives everyone a full sleep."

# A team is those who stand a shift together. Teams are listed in the order of their shifts.
Teams = Sequence[Sequence[Character]]


class Rota(NamedTuple):
    """A rota that is asked for or suggested, and that would start now. Lengths are in minutes."""

    teams: Teams
    length: int
    # The length of one shift. None gives each team one equal shift.
    shift: int | None = None
    # The time from the start of one round to the start of the next. None if it doesn't repeat.
    every: int | None = None

    @property
    def watchers(self) -> list[Character]:
        """Everyone on the rota, each once even if they are in several teams."""
        return list({character.id: character for team in self.teams for character in team}.values())

    def shifts_by_watcher(self, now: int) -> dict[int, list[Span]]:
        """Each watcher's shifts by their id, for a rota that starts at the minute `now`."""
        shifts: dict[int, list[Span]] = defaultdict(list)
        turns = split_into_shifts(len(self.teams), now, self.length, self.shift)
        for team, theirs in zip(self.teams, turns, strict=True):
            for character in team:
                shifts[character.id] += theirs
        return {key: sorted(theirs) for key, theirs in shifts.items()}

    def start_on_copies(self, work: UnitOfWork, rota_id: int = 0) -> list[Timeline]:
        """A timeline for each watcher on which this rota has begun. The game is not changed."""
        now = work.world.clock
        shifts, timelines = self.shifts_by_watcher(now), []
        for watcher in self.watchers:
            timelines.append(timeline := work.timeline(watcher))
            stand_watch(timeline, shifts[watcher.id], now + self.length, rota_id, self.every)
        return timelines


class OfferedRota(NamedTuple):
    """A suggested rota, in the form that the button to accept it carries."""

    length: int
    every: int | None
    # The character ids of each team.
    teams: list[list[int]]

    def write(self) -> str:
        """For example `480/0/1+2,3`: 480 minutes, no repeat, and first 1 and 2, then 3."""
        teams = ",".join("+".join(map(str, team)) for team in self.teams)
        return f"{self.length}/{self.every or 0}/{teams}"

    @classmethod
    def read(cls, text: str) -> "OfferedRota":
        """Read what `write` wrote. Raises `ValueError` for any other text."""
        length, every, teams = text.split("/")
        ids = [[int(number) for number in team.split("+")] for team in teams.split(",")]
        return cls(int(length), int(every) or None, ids)


def foresee_sleep(work: UnitOfWork, planned: Rota) -> dict[int, Prospect]:
    """The sleep that the rota gives each watcher, by id. Empty if that is too much work."""
    day = work.table.calendar.day_length(work.world.clock)
    one_round = planned.every or (planned.shift or planned.length) * len(planned.teams)
    # Short rounds are judged a day at a time, since nobody needs a full sleep in each.
    judged = one_round * ceil(day / one_round)
    has_many_rounds = planned.every is not None or planned.length >= ROUNDS_JUDGED * judged
    with limit_work(ADVICE_STEPS, work.effort) as effort:
        watchers = planned.start_on_copies(work.with_effort(effort))
        return {
            one.character.id: foresee_worst_round(one, judged)
            if has_many_rounds
            else foresee_night(one)
            for one in watchers
        }
    return {}


def best_rota_for(work: UnitOfWork, teams: Teams, longest: int | None = None) -> BestRota | None:
    """The best order and length for a night of up to `longest` minutes, or of up to a day.

    None if there is nothing to choose between, or if the search is too much work.
    """
    longest = longest or work.table.calendar.day_length(work.world.clock)
    with limit_work(ADVICE_STEPS, work.effort) as effort:
        limited = work.with_effort(effort)
        return find_best_rota(
            [[limited.timeline(character) for character in team] for team in teams], longest
        )
    return None


def suggest_better_rota(
    work: UnitOfWork, planned: Rota, expected: dict[int, Prospect]
) -> list[Caution]:
    """Offer a rota that rests more of the watchers, or that rests them all in less time.

    `expected` is what `foresee_sleep` gave for the planned rota.
    """
    is_one_shift_each = len(planned.watchers) == sum(map(len, planned.teams))
    if not is_one_shift_each or planned.length > work.table.calendar.day_length(work.world.clock):
        return []
    if len(planned.teams) == 1:
        return [Caution(f"{NO_NIGHT_SUITS} With one shift, nobody sleeps.", mild=True)]
    if planned.every:
        return _suggest_better_repeating_rota(work, planned, _count_short_of_sleep(expected))
    return _suggest_better_night(work, planned, is_anyone_short=_count_short_of_sleep(expected) > 0)


def offer_full_night(work: UnitOfWork, teams: Teams) -> Caution | None:
    """The offer of a rota from now on that gives all of them a full sleep, if there is one."""
    best = best_rota_for(work, teams)
    if best is None or best.short_of_sleep:
        return None
    return _offer_rota("A night that gives everyone a full sleep is", _as_rota(teams, best))


def warn_of_gaps(work: UnitOfWork, members: Sequence[Timeline]) -> Iterator[Caution]:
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
    if gaps := _find_gaps(awake, now, end):
        times = listed([work.narrator().describe_period(*gap, now, end) for gap in gaps], most=3)
        yield Caution(f"Nobody on the rota is awake {times}.").about(*members)


def _find_gaps(spans: Sequence[Span], start: int, end: int) -> list[Span]:
    """The periods between `start` and `end` that none of the spans covers."""
    gaps = []
    for begins, ends in [*sorted(spans), (end, end)]:
        if start < min(begins, end):
            gaps.append((start, min(begins, end)))
        start = max(start, ends)
    return gaps


def _count_short_of_sleep(expected: dict[int, Prospect]) -> int:
    """How many watchers get no full sleep, or collapse during their shift."""
    return sum(one.earns != "full" or one.collapses_on_watch for one in expected.values())


def _suggest_better_night(
    work: UnitOfWork, planned: Rota, *, is_anyone_short: bool
) -> list[Caution]:
    """Advice for a rota of one night. There is none if the planned one can't be improved."""
    best = best_rota_for(work, planned.teams)
    if best is None or (
        not is_anyone_short and (best.short_of_sleep or best.minutes >= planned.length)
    ):
        return []
    better = _as_rota(planned.teams, best)
    is_the_same = (better.length, better.teams) == (planned.length, list(planned.teams))
    if not best.minutes or (best.short_of_sleep and is_the_same):
        return [Caution(NO_NIGHT_SUITS, mild=True)]
    if short := [
        character.name for index in best.short_of_sleep for character in planned.teams[index]
    ]:
        ending = f", which leaves {listed(short)} short"
        return [_offer_rota(f"{NO_NIGHT_SUITS} The best is", better, ending)]
    return [_offer_rota("The shortest night with a full sleep for everyone is", better)]


def _suggest_better_repeating_rota(work: UnitOfWork, planned: Rota, short: int) -> list[Caution]:
    """Advice for a repeating rota, on which `short` watchers get no full sleep.

    A shorter round is never offered, since it would leave more time between rounds unwatched.
    """
    if not short or (best := best_rota_for(work, planned.teams)) is None:
        return []
    length = max(best.minutes, planned.length)
    if length > (planned.every or 0):
        return []
    better = _as_rota(planned.teams, best)._replace(length=length, every=planned.every)
    expected = foresee_sleep(work, better)
    if not expected or (still_short := _count_short_of_sleep(expected)) >= short:
        return []
    lead = "Fewer go short with" if still_short else "Everyone gets a full sleep with"
    return [_offer_rota(f"{lead} a round of", better)]


def _as_rota(teams: Teams, best: BestRota) -> Rota:
    return Rota([teams[index] for index in best.order], best.minutes)


def _offer_rota(lead: str, better: Rota, ending: str = "") -> Caution:
    """A suggestion with a button to take the rota. Its sentence starts with the words `lead`."""
    order = ", ".join(" + ".join(character.name for character in team) for team in better.teams)
    ids = [[character.id for character in team] for team in better.teams]
    offer = OfferedRota(better.length, better.every, ids)
    return Caution(
        f"{lead} {hours(better.length)}, in the order {order}{ending}.",
        Remedy("rota", offer=offer.write()),
        mild=True,
    ).about(*better.watchers)
