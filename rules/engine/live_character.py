"""A character at one minute of the game, who can be acted on, with a record of what that does."""

from collections.abc import Mapping
from typing import NamedTuple

from msgspec.structs import replace

from rules.engine import facts
from rules.engine.character import (
    MAX_EFFECTS,
    Activity,
    CalledTest,
    Cause,
    Character,
    Dose,
    Effect,
    Interruption,
    PlannedChange,
    RepeatingRota,
    Routine,
    Watch,
)
from rules.engine.effort import Effort
from rules.engine.facts import ChartPoint, Event, Fact, Kind
from rules.engine.ruleset import Outcome, Reading, Ruleset, Situation
from rules.errors import Refusal
from rules.gametime import HOUR, Calendar
from rules.names import effect_key

PLAIN_DAYS = Calendar()
# Setting the hours awake may pass over many tests, so it costs more than one step.
STEPS_TO_SET_THE_CLOCK = 50


class Circumstances(NamedTuple):
    """All that game time can change about a character, apart from their body."""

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
    def of(cls, one: "Character | LiveCharacter") -> "Circumstances":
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


class LiveCharacter:
    """A changeable copy of a frozen `Character`: act on it, then read `character` and `events`.

    No time passes here. `Timeline` adds that.
    """

    def __init__(
        self,
        rules: Ruleset,
        character: Character,
        now: int,
        calendar: Calendar = PLAIN_DAYS,
        effort: Effort | None = None,
    ) -> None:
        self.rules, self.simulation, self.calendar = rules, rules.simulation, calendar
        self.effort = effort or Effort()
        self.effort.spend(1)
        self.now = now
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
        self.events: list[Event] = []
        self.chart_points: list[ChartPoint] = []
        self.identity = character.identity
        self._changes = character.changes
        self.record_chart_point()

    @property
    def character(self) -> Character:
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
        """Whether they are awake in a shift of their own."""
        if self.watch is None or self.activity.asleep:
            return False
        return self.watch.end_of_sleep_at(self.now) is None

    @property
    def is_out(self) -> bool:
        return self.simulation.is_out(self.body)

    @property
    def gauge(self) -> Reading:
        """How tired they are, as the game measures it."""
        return self.rules.sheet.readings(self.body)[0]

    @property
    def minutes_awake(self) -> int:
        return self.rules.sheet.minutes_awake(self.body)

    def sleep_needed(self) -> int:
        """Minutes of sleep from now until rested. A sleep under way counts towards it."""
        slept = self.now - self.activity.since if self.activity.asleep else 0
        return self.simulation.sleep_needed(self.body, slept)

    def sleep(self, minutes: int | None = None, by: Cause = "order") -> None:
        """Sleep for `minutes` from now, or until rested. A sleeper's sleep stays unbroken."""
        already = self.activity.asleep
        self._lie_down(by)
        until = self.now + (self.sleep_needed() if minutes is None else minutes)
        if self.activity.knockout:
            until = max(until, self.activity.knockout_until)
        self.activity = replace(self.activity, until=until, by=by, until_rested=minutes is None)
        if until == self.now:
            self.get_up()
        else:
            self.record(facts.LayDown("asleep", until, already), self._kind_of(by))

    def rest(self, minutes: int | None = None, by: Cause = "order") -> None:
        """Rest awake for `minutes`, or until told otherwise."""
        if self.activity.asleep:
            self.get_up()
        since = self.activity.since if self.activity.posture == "resting" else self.now
        until = None if minutes is None else self.now + minutes
        self.activity = Activity("resting", since, until, by=by)
        self.resume_rest()
        self.record(facts.LayDown("resting", until), self._kind_of(by))

    def get_up(self, kind: Kind = "note") -> None:
        """End a sleep or a rest, with whatever it has earned."""
        ended = self.activity
        outcome = self.simulation.end_sleep_or_rest(self.body, ended, self.now)
        self.activity = Activity("awake", self.now)
        # An imported file can say that a sleep began in the future.
        self.apply(outcome, kind, facts.GotUp(ended.posture, max(0, self.now - ended.since)))
        if ended.asleep:
            self._plan_next_sleep()
        else:
            self._put_off_called_tests(self.now - ended.since)

    def resume_rest(self) -> None:
        self.body = self.simulation.resume_rest(self.body)

    def adjust(self, changes: Mapping[str, int], note: str = "", *, innate: bool = False) -> None:
        self.effort.spend(STEPS_TO_SET_THE_CLOCK if "awake" in changes else 1)
        outcome = self.simulation.adjust(self.body, changes, innate=innate)
        self.apply(outcome, "note", facts.Remark(note) if note else None)
        self._time_catnap()

    def recalculate_waking_time(self) -> None:
        """After new stats or new rules, one who sleeps until rested still does so."""
        activity = self.activity
        if activity.asleep and activity.until_rested:
            earliest = max(self.now, activity.knockout_until if activity.knockout else self.now)
            if max(earliest, self.now + self.sleep_needed()) != activity.until:
                self.sleep(None, activity.by)

    def take_dose(self, dose: Dose, *, secret: bool = False) -> None:
        """Start an effect. Another dose of one that is running renews it."""
        others = [e for e in self.effects if effect_key(e.dose.name) != effect_key(dose.name)]
        if len(others) >= MAX_EFFECTS:
            raise Refusal(f"A character can have {MAX_EFFECTS} effects at once. End one first.")
        was_sustained = self._is_sustained()
        self.effects = (*others, Effect(dose, dose.duration and self.now + dose.duration))
        knockout = self.simulation.knockout_due(self.body) if was_sustained else None
        self.apply(Outcome(self.body, knockout=knockout), "note", facts.EffectBegan(dose, secret))
        self._time_catnap()

    def end_effect(self, effect: Effect) -> None:
        self.effects = tuple(other for other in self.effects if other is not effect)
        crash = effect.dose.crash
        outcome = self.simulation.crash(self.body, crash) if crash else Outcome(self.body)
        if effect.dose.sustains:
            outcome.knockout = outcome.knockout or self.simulation.knockout_due(outcome.body)
        self.apply(outcome, "note", facts.EffectEnded(effect.name))
        self._time_catnap()

    def routine_lengths(self, routine: Routine) -> tuple[int, int | None]:
        """A routine's minutes awake, and asleep (None: until rested)."""
        awake, asleep = self.simulation.catnap_pattern(self.body)
        usual_sleep = asleep if routine.pattern == "catnap" else None
        return routine.awake or awake, routine.asleep or usual_sleep

    def go_to_bed_after(self, minutes: int) -> None:
        """Set the routine's next bedtime. A catnap counts these minutes on the awake clock."""
        assert self.routine is not None
        nap_at = self.minutes_awake + minutes if self.routine.pattern == "catnap" else None
        self.routine = replace(self.routine, bedtime=self.now + minutes, nap_at=nap_at)
        self._time_catnap()

    def clock_restarts_at(self) -> int | None:
        """When effects stop holding the awake clock still: now, later, or never."""
        ends = [effect.until for effect in self.effects if effect.dose.suspends]
        known = [end for end in ends if end is not None]
        return max([self.now, *known]) if len(known) == len(ends) else None

    def record(self, fact: Fact, kind: Kind = "note") -> None:
        self.events.append(Event(self.now, kind, (fact,)))
        self.record_chart_point()

    def apply(self, outcome: Outcome, kind: Kind, cause: Fact | None = None, key: str = "") -> None:
        """Undergo an outcome, and record its cause and what it changed."""
        sheet, before = self.rules.sheet, self.body
        was_on_duty = outcome.knockout is not None and self.is_on_duty
        self.apply_silently(outcome)
        told: list[Fact] = [cause, *outcome.facts] if cause else [*outcome.facts]
        awake = sheet.minutes_awake(before), sheet.minutes_awake(self.body)
        if awake[0] != awake[1] and kind != "alert":
            told.append(facts.ClockMoved(*awake))
        readings = sheet.readings(self.body)
        for old, new in zip(sheet.readings(before), readings, strict=True):
            if old.value != new.value:
                told.append(facts.Changed(new.name, old.value, new.value, new.high))
        if told:
            self.events.append(Event(self.now, kind, tuple(told), key, earned=outcome.earned))
        turning: tuple[Fact, ...] = outcome.turning_points
        if knockout := outcome.knockout:
            turning += (knockout, facts.AsleepOnWatch()) if was_on_duty else (knockout,)
        if turning:
            self.events.append(Event(self.now, "turning", turning))
        self.record_chart_point(readings[0])

    def apply_silently(self, outcome: Outcome) -> None:
        """Take the new body, and fall asleep if it comes with a knockout that nothing holds off."""
        self.body = outcome.body
        if outcome.earned == "full" and self.watch:
            self.watch = replace(self.watch, has_paid=True)
        if outcome.knockout and self._is_sustained():
            is_deep = outcome.knockout.what in self.simulation.deep_knockouts
            outcome.knockout = outcome.knockout if is_deep else None
        if knockout := outcome.knockout:
            self._lie_down("knockout")
            sleep, ends = self.activity, self.now + knockout.amount
            if not sleep.knockout or ends > sleep.knockout_until:
                # A second knockout lengthens the first, which keeps its name.
                name = sleep.knockout if sleep.knocked_out(self.now) else knockout.what
                until = max(sleep.until or ends, ends)
                self.activity = replace(sleep, until=until, knockout=name, knockout_until=ends)

    def record_chart_point(self, gauge: Reading | None = None) -> None:
        """Note for the timeline chart whether they are asleep and how tired, if that changed."""
        gauge = gauge or self.gauge
        tiredness = 100 * (gauge.value - gauge.low) // (gauge.high - gauge.low)
        state = (self.activity.asleep, max(0, min(100, tiredness)))
        if not self.chart_points or self.chart_points[-1][1:] != state:
            self.chart_points.append(ChartPoint(self.now, *state))

    def _kind_of(self, cause: Cause) -> Kind:
        """Sleeps that come round every day are too many to tell one by one."""
        is_habit = cause in ("routine", "downtime") or (cause == "rota" and self.rota)
        return "routine" if is_habit else "note"

    def _is_sustained(self) -> bool:
        return any(effect.dose.sustains for effect in self.effects)

    def _lie_down(self, by: Cause) -> None:
        if self.activity.posture == "resting":
            self.body = self.simulation.end_sleep_or_rest(self.body, self.activity, self.now).body
        if not self.activity.asleep:
            self.activity, self.called_tests = Activity("asleep", self.now, self.now, by=by), ()
            self.resume_rest()
            # A new sleep takes the place of an interrupted one. A rota on hold is still theirs.
            if self.interruption and not self.interruption.held_watch:
                self.interruption = None

    def _plan_next_sleep(self) -> None:
        """A cycle or a catnap counts from each waking. A nightly routine keeps its hour."""
        if self.routine and self.routine.pattern != "nightly":
            spell = self.routine_lengths(self.routine)[0]
            if self.routine.pattern == "catnap":
                already_counted = self.simulation.minutes_towards_catnap(self.body)
                spell = max(min(spell, HOUR), spell - already_counted)
            self.routine = replace(self.routine, night_ends=None)
            self.go_to_bed_after(spell)

    def _time_catnap(self) -> None:
        """Move the next catnap to the minute when the awake clock will call for it."""
        if self.routine and self.routine.nap_at is not None and not self.activity.asleep:
            start, left = self.clock_restarts_at(), self.routine.nap_at - self.minutes_awake
            bedtime = self.now if left <= 0 else None if start is None else start + left
            self.routine = replace(self.routine, bedtime=bedtime)

    def _put_off_called_tests(self, minutes: int) -> None:
        """A repeating test, such as a forced march, stood still while they rested."""
        self.called_tests = tuple(
            replace(test, due=test.due + minutes) if test.every else test
            for test in self.called_tests
        )
