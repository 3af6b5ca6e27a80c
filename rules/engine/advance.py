"""An advance is one move of campaign time by the GM, with the tests that fall due on the way.

Only its start, its end and the dice rolled are needed. Everything else is worked out again from
those. Characters don't affect one another, so each has a `Run` of their own, which goes as far as
the advance's end or their first test without dice.
"""

import re
from collections import Counter
from collections.abc import Mapping
from contextlib import closing
from typing import Generic, Literal, NamedTuple

from msgspec import Struct

from rules.engine.character import Body, Character, Identity
from rules.engine.dice import Roll, Roller, Test, no_dice, roll_key
from rules.engine.downtime import tests_in_downtime
from rules.engine.facts import Event, Recovered
from rules.engine.kept_dice import completed_roll, still_to_roll, with_kept_faces
from rules.engine.recovery import recovered_in
from rules.engine.story import Milestone, story_of
from rules.engine.timeline import Timeline
from rules.gametime import Minutes, Moment

Mode = Literal["play", "auto", "downtime"]

# A turning point is a collapse or the like. The GM picks one from a menu, which holds this many.
# Past that, only the first of each kind is kept.
TURNING_POINTS_KEPT = 25


class Run(Struct, Generic[Body], frozen=True, omit_defaults=True, gc=False):
    """One character's part in an advance.

    Everything follows from `start` and `known_rolls`. The other fields are stored so that a card
    can be drawn without playing the run again.
    """

    start: Character[Body]
    # The character as far as their rolls have taken them.
    end: Character[Body]
    rolls: dict[str, Roll] = {}
    waiting_at: Moment | None = None
    waiting_for: Test | None = None
    passed: int = 0
    failed: int = 0
    # How many rolls gave an amount, such as points regained, instead of a pass or a failure.
    rolled: int = 0
    turning_points: tuple[Event, ...] = ()
    alerted: bool = False
    has_failure_to_reroll: bool = False
    event_count: int = 0
    # The rules have changed since, and would now give another result. So it is never played again.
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
        """The character's name, player and visibility at the start of the advance."""
        return self.start.identity


class Advance(Struct, Generic[Body], frozen=True, omit_defaults=True):
    start: Minutes
    destination: Minutes
    mode: Mode
    runs: tuple[Run[Body], ...]
    stopped_at: Minutes | None = None
    # The latest events of visible characters, by character id, in the order they became known.
    recent: tuple[tuple[int, Event], ...] = ()
    # An earlier version stored it. Whether today's rules give the same result is not yet checked.
    unchecked: bool = False

    @property
    def end(self) -> int:
        return self.destination if self.stopped_at is None else self.stopped_at

    @property
    def waiting(self) -> list[Run[Body]]:
        return [run for run in self.runs if run.waiting_at is not None]

    @property
    def clock(self) -> int:
        """How far time has got: to the earliest test that waits for dice, or else to the end."""
        return min((r.waiting_at for r in self.runs if r.waiting_at is not None), default=self.end)

    def run_of(self, character_id: int | None) -> Run[Body] | None:
        return next((run for run in self.runs if run.start.id == character_id), None)

    def rolls_of(self, character_id: int | None) -> Mapping[str, Roll]:
        return run.known_rolls if (run := self.run_of(character_id)) else {}

    @property
    def stops(self) -> list[tuple[Character[Body], Event]]:
        """The turning points, such as collapses, at which the GM can stop it, earliest first."""
        runs = () if self.mode == "downtime" else self.runs
        points = [(r.start, e) for r in runs for e in r.turning_points if e.minute < self.end]
        return sorted(points, key=lambda point: point[1].minute)

    @property
    def stopping_point(self) -> int | None:
        """The minute of the first turning point of a player character, if there is one."""
        return next((event.minute for c, event in self.stops if not c.identity.npc), None)


class Played(NamedTuple):
    """What came of playing one character through an advance."""

    timeline: Timeline
    # The rolls that were used.
    rolls: dict[str, Roll]
    # The test at which play stopped for want of dice.
    waiting: Test | None
    # The rolls that were already there before play, whether it used them or not.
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
    """Move a character's timeline through an advance, or through the part before `until`.

    Each test takes its dice from `stored` if it can, and otherwise from `fresh`. Play stops at the
    first test for which neither has dice.
    """
    if advance.mode == "downtime":
        tests = tests_in_downtime(timeline, advance.end)
    else:
        tests = timeline.tests_until(advance.end if until is None else until)
    used: dict[str, Roll] = {}
    with closing(tests):
        for test in tests:
            key = roll_key(timeline.now, test)
            earlier = stored.get(key)
            wanted = still_to_roll(test, earlier)
            new = fresh(timeline.now, wanted) if wanted else None
            if wanted and new is None:
                return Played(timeline, used, with_kept_faces(test, earlier), stored)
            used[key] = completed_roll(test, earlier, new)
            timeline.answer(test, used[key])
    return Played(timeline, used, None, stored)


def summarise(start: Character, played: Played) -> Run:
    """The run to store for a character who was played from the state `start`."""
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
    """The minute that a roll's key starts with. None if an edited export has spoiled the key."""
    minute = re.match(r"[0-9]{1,15}(?= )", key)
    return int(minute[0]) if minute else None
