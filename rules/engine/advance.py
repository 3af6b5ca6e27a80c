"""An advance: a pure function of its start, its destination and the rolls so far.

Characters don't affect one another, so each has a `Run` along their own timeline, which ends at
the destination or at their first unanswered test.
"""

import re
from collections import Counter
from collections.abc import Mapping
from typing import Generic, Literal, NamedTuple

from msgspec import Struct

from rules.engine.character import Body, Character, Identity
from rules.engine.dice import Roll, Roller, Test, no_dice, roll_key
from rules.engine.downtime import take_downtime
from rules.engine.facts import Event, Recovered
from rules.engine.kept_dice import completed_roll, still_to_roll, with_kept_faces
from rules.engine.recovery import recovered_in
from rules.engine.story import Milestone, story_of
from rules.engine.timeline import Timeline
from rules.gametime import Minutes, Moment

Mode = Literal["play", "auto", "downtime"]

# As many as a menu holds. The first of each kind is kept, however late it comes.
TURNING_POINTS_KEPT = 25


class Run(Struct, Generic[Body], frozen=True, omit_defaults=True):
    """One character's part in an advance.

    Everything follows from `start` and `known_rolls`. The rest is stored to save a replay.
    """

    start: Character[Body]
    # The character as far as their rolls have taken them.
    end: Character[Body]
    rolls: dict[str, Roll] = {}
    waiting_at: Moment | None = None
    waiting_for: Test | None = None
    passed: int = 0
    failed: int = 0
    # Rolls for an amount, which neither pass nor fail.
    rolled: int = 0
    turning_points: tuple[Event, ...] = ()
    alerted: bool = False
    has_failure_to_reroll: bool = False
    event_count: int = 0
    # The rules in force would tell it otherwise than it was played, so it is never replayed.
    is_history: bool = False
    recovered: Recovered | None = None
    story: tuple[Milestone, ...] = ()
    # Rolls whose tests the run no longer reaches, after a re-roll, a correction or a stop. If such
    # a test does come, it takes these dice and is not rolled again.
    unused_rolls: dict[str, Roll] = {}

    @property
    def known_rolls(self) -> dict[str, Roll]:
        """All the dice rolled so far. Any replay starts from these."""
        return self.unused_rolls | self.rolls if self.unused_rolls else self.rolls

    def rolls_after(self, minute: int) -> dict[str, Roll]:
        """The dice that are put aside for tests which are still to come."""
        unused = self.unused_rolls.items()
        return {key: roll for key, roll in unused if (minute_of_roll(key) or 0) > minute}

    @property
    def identity(self) -> Identity:
        """Who they were during the advance."""
        return self.start.identity


class Advance(Struct, Generic[Body], frozen=True, omit_defaults=True):
    start: Minutes
    destination: Minutes
    mode: Mode
    runs: tuple[Run[Body], ...]
    stopped_at: Minutes | None = None
    # The latest events of visible characters, by character id, in the order they became known.
    recent: tuple[tuple[int, Event], ...] = ()
    # It was stored by an earlier version, and has yet to be held against today's rules.
    unchecked: bool = False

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

    def run_of(self, character_id: int | None) -> Run[Body] | None:
        return next((run for run in self.runs if run.start.id == character_id), None)

    def rolls_of(self, character_id: int | None) -> Mapping[str, Roll]:
        return run.known_rolls if (run := self.run_of(character_id)) else {}

    @property
    def stops(self) -> list[tuple[Character[Body], Event]]:
        """The turning points at which **Stop there** could end it, earliest first."""
        runs = () if self.mode == "downtime" else self.runs
        points = [(r.start, e) for r in runs for e in r.turning_points if e.minute < self.end]
        return sorted(points, key=lambda point: point[1].minute)

    @property
    def stopping_point(self) -> int | None:
        """The first of those that is a player character's."""
        return next((event.minute for c, event in self.stops if not c.identity.npc), None)


class Played(NamedTuple):
    timeline: Timeline
    # The rolls that were used.
    rolls: dict[str, Roll]
    waiting: Test | None
    # The rolls that it was given.
    stored: Mapping[str, Roll]

    @property
    def unused_rolls(self) -> dict[str, Roll]:
        unused = ((key, roll) for key, roll in self.stored.items() if key not in self.rolls)
        return {key: roll for key, roll in unused if roll.faces or roll.set_aside}

    @property
    def failures(self) -> list[Event]:
        """The failed rolls that have not been re-rolled, earliest first."""
        failed = (event for event in self.timeline.events if event.kind == "failed")
        return [e for e in failed if e.roll_key and not self.rolls[e.roll_key].replaces]


def play(
    timeline: Timeline,
    advance: Advance,
    stored: Mapping[str, Roll],
    fresh: Roller = no_dice,
    until: int | None = None,
) -> Played:
    """Run one character through an advance on their stored rolls, then on fresh ones."""
    used: dict[str, Roll] = {}

    def roller(minute: int, test: Test) -> Roll | None:
        key = roll_key(minute, test)
        wanted, more = still_to_roll(test, stored.get(key)), None
        if wanted and (more := fresh(minute, wanted)) is None:
            return None
        used[key] = completed_roll(test, stored.get(key), more)
        return used[key]

    if advance.mode == "downtime":
        waiting = take_downtime(timeline, advance.end, roller)
    else:
        waiting = timeline.run(advance.end if until is None else until, roller)
    if waiting:
        waiting = with_kept_faces(waiting, stored.get(roll_key(timeline.now, waiting)))
    return Played(timeline, used, waiting, stored)


def summarise(start: Character, played: Played) -> Run:
    timeline = played.timeline
    kinds = Counter(event.kind for event in timeline.events)
    turning_points = [event for event in timeline.events if event.kind == "turning"]
    firsts = {event.facts[0]: event for event in reversed(turning_points)}
    return Run(
        start,
        timeline.character,
        played.rolls,
        waiting_at=timeline.now if played.waiting else None,
        waiting_for=played.waiting,
        passed=kinds["passed"],
        failed=kinds["failed"],
        rolled=kinds["rolled"],
        turning_points=tuple(
            dict.fromkeys([*turning_points[:TURNING_POINTS_KEPT], *firsts.values()])
        ),
        alerted=kinds["alert"] > 0,
        has_failure_to_reroll=bool(played.failures),
        event_count=len(timeline.events),
        recovered=recovered_in(timeline.events, timeline.gauge.name),
        story=story_of(start, timeline),
        unused_rolls=played.unused_rolls,
    )


def minute_of_roll(key: str) -> int | None:
    """A roll's key starts with its minute. An edited export may hold one that doesn't."""
    minute = re.match(r"[0-9]{1,15}(?= )", key)
    return int(minute[0]) if minute else None
