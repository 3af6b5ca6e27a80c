"""A character at one minute of the game, and the questions that can be asked about them."""

from typing import NamedTuple

from rules.engine.character import (
    Activity,
    CalledTest,
    Character,
    Effect,
    Interruption,
    PlannedChange,
    RepeatingRota,
    Routine,
    Watch,
)
from rules.engine.ruleset import Reading, Ruleset, Situation
from rules.gametime import Calendar


class Circumstances(NamedTuple):
    """All that game time can change about a character, apart from the ruleset's `body`."""

    activity: Activity
    routine: Routine | None
    watch: Watch | None
    effects: tuple[Effect, ...]
    rota: RepeatingRota | None
    called_tests: tuple[CalledTest, ...]
    up_until: int | None
    interruption: Interruption | None
    planned: tuple[PlannedChange, ...]
    benched_at: int | None

    @classmethod
    def of(cls, one: "Character | CharacterState") -> "Circumstances":
        """Take the circumstances from a frozen character or a changeable one."""
        return cls(
            one.activity,
            one.routine,
            one.watch,
            one.effects,
            one.rota,
            one.called_tests,
            one.up_until,
            one.interruption,
            one.planned,
            one.benched_at,
        )


class RoutineLengths(NamedTuple):
    """The minutes that a routine spends awake, and then asleep."""

    awake: int
    # None means that each sleep lasts until the character is rested.
    asleep: int | None


class CharacterState:
    """The fields of a frozen `Character`, as attributes that can be assigned, at the minute `now`.

    `LiveCharacter` adds the actions, such as sleeping, and `Timeline` adds the passing of time.
    """

    def __init__(self, rules: Ruleset, character: Character, now: int, calendar: Calendar) -> None:
        self.rules, self.simulation, self.calendar = rules, rules.simulation, calendar
        self.now = now
        self.identity = character.identity
        self.body = character.body
        self.activity = character.activity
        self.routine = character.routine
        self.watch = character.watch
        self.effects = character.effects
        self.rota = character.rota
        self.called_tests = character.called_tests
        self.up_until = character.up_until
        self.interruption = character.interruption
        self.planned = character.planned
        self.benched_at = character.benched_at
        self._changes = character.changes

    @property
    def character(self) -> Character:
        """The character as they are now, frozen for storing."""
        return Character(
            self.identity,
            self.body,
            self.activity,
            self.routine,
            self.watch,
            self.effects,
            self.rota,
            self.called_tests,
            self.benched_at,
            self._changes,
            self.up_until,
            self.interruption,
            self.planned,
        )

    @property
    def circumstances(self) -> Circumstances:
        return Circumstances.of(self)

    @circumstances.setter
    def circumstances(self, circumstances: Circumstances) -> None:
        (
            self.activity,
            self.routine,
            self.watch,
            self.effects,
            self.rota,
            self.called_tests,
            self.up_until,
            self.interruption,
            self.planned,
            self.benched_at,
        ) = circumstances

    @property
    def situation(self) -> Situation:
        """What the ruleset needs to know of the character's activity and effects."""
        posture = self.activity.posture
        on_watch = self.watch is not None and self.up_until is None
        if not self.effects:
            return Situation(posture, on_watch)
        modifiers, suspended = [], False
        for effect in self.effects:
            if effect.dose.modifier:
                modifiers.append((effect.name, effect.dose.modifier))
            if effect.dose.suspends and effect.is_running_at(self.now + 1):
                suspended = True
        return Situation(posture, on_watch, suspended, tuple(modifiers), self._is_sustained())

    @property
    def is_on_duty(self) -> bool:
        """Whether the character is awake during one of their own shifts on a rota."""
        if self.watch is None or self.activity.asleep:
            return False
        return self.watch.end_of_sleep_at(self.now) is None

    @property
    def is_out(self) -> bool:
        """Whether the character is out of play for good, as a dead one is."""
        return self.simulation.is_out(self.body)

    @property
    def gauge(self) -> Reading:
        """The ruleset's main measure of how tired the character is, such as Fatigue."""
        return self.rules.sheet.readings(self.body)[0]

    @property
    def minutes_awake(self) -> int:
        return self.rules.sheet.minutes_awake(self.body)

    def sleep_needed(self) -> int:
        """Minutes of sleep from now until rested. A sleep under way counts towards it."""
        slept = self.now - self.activity.since if self.activity.asleep else 0
        return self.simulation.sleep_needed(self.body, slept)

    def routine_lengths(self, routine: Routine) -> RoutineLengths:
        """How long a routine stays up and sleeps, with the ruleset's values for any not given."""
        catnap = self.simulation.catnap_pattern(self.body)
        usual_sleep = catnap.asleep if routine.pattern == "catnap" else None
        return RoutineLengths(routine.awake or catnap.awake, routine.asleep or usual_sleep)

    def clock_restarts_at(self) -> int | None:
        """When the time awake will be rising again: now, as an effect ends, or never (None)."""
        ends = [effect.until for effect in self.effects if effect.dose.suspends]
        known = [end for end in ends if end is not None]
        return max([self.now, *known]) if len(known) == len(ends) else None

    def _is_sustained(self) -> bool:
        """Whether an effect is holding off the character's tiredness."""
        return any(effect.dose.sustains for effect in self.effects)
