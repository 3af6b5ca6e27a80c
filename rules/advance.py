"""An advance: a pure function of its start, its destination and the dice so far.

Characters don't affect one another, so each has a `Run` along their own timeline, which ends at
the destination or at their first unanswered test.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Generic, Literal, NamedTuple

from rules.character import Body, Character
from rules.downtime import take_downtime
from rules.events import ROLLS, Die, Event, die_key
from rules.gametime import Minutes, Moment
from rules.ruleset import Ruleset, Test
from rules.standing import Standing, standing
from rules.timeline import Dice, Timeline
from rules.wording import counted, dotted

Mode = Literal["play", "auto", "downtime"]

TURNING_POINTS_KEPT = 3


@dataclass(frozen=True, slots=True)
class Run(Generic[Body]):
    """`start` and `dice` are the truth. The rest follows from them, and saves replaying it."""

    start: Character[Body]
    dice: dict[str, Die] = field(default_factory=dict)
    waiting_at: Moment | None = None
    standing: Standing = Standing("")  # noqa: RUF009 (a tuple is immutable)
    # `4 passed, 2 failed`, or `3 rolls · stage 1 → 6`.
    tally: str = ""
    turning_points: tuple[Event, ...] = ()
    alerted: bool = False
    can_spend_fate: bool = False
    event_count: int = 0


@dataclass(frozen=True, slots=True)
class Advance(Generic[Body]):
    start: Minutes
    destination: Minutes
    mode: Mode
    runs: tuple[Run[Body], ...]
    stopped_at: Minutes | None = None
    # The latest events of visible characters, by character id, in the order they became known.
    recent: tuple[tuple[int, Event], ...] = ()
    # Something has changed since it arrived, so it can no longer be amended.
    sealed: bool = False

    @property
    def end(self) -> int:
        return self.destination if self.stopped_at is None else self.stopped_at

    @property
    def waiting(self) -> list[Run[Body]]:
        return [run for run in self.runs if run.waiting_at is not None]

    @property
    def clock(self) -> int:
        """The earliest unanswered test, or the end once there is none."""
        return min((r.waiting_at for r in self.runs if r.waiting_at is not None), default=self.end)

    @property
    def turning_points(self) -> list[tuple[Character[Body], Event]]:
        """Those of player characters, earliest first."""
        players = (run for run in self.runs if not run.start.identity.npc)
        points = [(run.start, event) for run in players for event in run.turning_points]
        return sorted(points, key=lambda point: point[1].minute)

    @property
    def stopping_point(self) -> int | None:
        """Where **Stop there** would end the advance."""
        points = self.turning_points
        if self.sealed or self.mode == "downtime" or not points or points[0][1].minute >= self.end:
            return None
        return points[0][1].minute


class Played(NamedTuple):
    timeline: Timeline
    # The dice that were used: any others are withdrawn.
    dice: dict[str, Die]
    waiting: Test | None


def no_dice(minute: int, test: Test) -> None:
    return None


def lowest_dice(minute: int, test: Test) -> Die:
    """For looking ahead, where no real die may be drawn."""
    return Die(1)


def play(
    rules: Ruleset,
    advance: Advance,
    start: Character,
    stored: Mapping[str, Die],
    fresh: Dice = no_dice,
    until: int | None = None,
) -> Played:
    """Run one character through an advance on their stored dice, then on fresh ones."""
    used: dict[str, Die] = {}

    def dice(minute: int, test: Test) -> Die | None:
        key = die_key(minute, test.key)
        die = stored.get(key)
        if die is None or die.value > test.sides:
            die = fresh(minute, test)
        if die is not None:
            used[key] = die
        return die

    timeline = Timeline(rules, start, advance.start)
    if advance.mode == "downtime":
        return Played(timeline, used, take_downtime(timeline, advance.end, dice))
    return Played(timeline, used, timeline.run(advance.end if until is None else until, dice))


def summarise(start: Character, played: Played) -> Run:
    timeline, test = played.timeline, played.waiting
    kinds = Counter(event.kind for event in timeline.events)
    turning_points = [event for event in timeline.events if event.kind == "turning"]
    if test is None:
        line = standing(timeline)
    else:
        target = f"D{test.sides}" if test.target is None else f"vs {test.target}"
        line = Standing(test.name, target)
    before, after = timeline.rules.gauge(start.body), timeline.rules.gauge(timeline.body)
    verdicts = [f"{kinds[kind]} {kind}" for kind in ROLLS[:2] if kinds[kind]]
    moved = before.value != after.value and not verdicts
    return Run(
        start=start,
        dice=played.dice,
        waiting_at=timeline.now if test else None,
        standing=line,
        tally=dotted(
            ", ".join(verdicts),
            counted(kinds["rolled"], "roll") if kinds["rolled"] else "",
            f"{before.name} {before.value} → {after.value}" if moved else "",
        ),
        turning_points=tuple(turning_points[:TURNING_POINTS_KEPT]),
        alerted=kinds["alert"] > 0,
        can_spend_fate=bool(failures(played)),
        event_count=len(timeline.events),
    )


def failures(played: Played) -> list[Event]:
    """The failed rolls that a Fate point could still re-roll, earliest first."""
    if not played.timeline.rules.has_fate:
        return []
    return [
        event
        for event in played.timeline.events
        if event.kind == "failed" and event.die and played.dice[event.die].replaces is None
    ]
