"""A working copy of a character, which can sleep, get up and take effects, and records it all."""

from collections.abc import Mapping

from msgspec.structs import replace

from rules.engine import facts
from rules.engine.character import (
    MAX_EFFECTS,
    Activity,
    Cause,
    Character,
    Dose,
    Effect,
)
from rules.engine.character_state import CharacterState
from rules.engine.effort import Effort
from rules.engine.facts import ChartPoint, Event, Fact, Kind
from rules.engine.ruleset import Outcome, Reading, Ruleset
from rules.errors import Refusal
from rules.gametime import HOUR, Calendar
from rules.names import effect_key, name_key

DEFAULT_CALENDAR = Calendar()
# Changing the time awake can skip many tests at once, so it costs this many steps of `Effort`.
STEPS_TO_SET_THE_CLOCK = 50


class LiveCharacter(CharacterState):
    """A changeable copy of a frozen `Character`: act on it, then read `character` and `events`.

    No time passes here. `Timeline` adds that.
    """

    def __init__(
        self,
        rules: Ruleset,
        character: Character,
        now: int,
        calendar: Calendar = DEFAULT_CALENDAR,
        effort: Effort | None = None,
    ) -> None:
        self.effort = effort or Effort()
        self.effort.spend(1)
        super().__init__(rules, character, now, calendar)
        self.events: list[Event] = []
        self.chart_points: list[ChartPoint] = []
        self.record_chart_point()

    def sleep(self, minutes: int | None = None, by: Cause = "order") -> None:
        """Sleep for `minutes` from now, or until rested if that is None.

        A character who is asleep already only gets a new waking time, so the sleep stays unbroken.
        That time is never before the end of a knockout.
        """
        already = self.activity.asleep
        self._lie_down(by)
        until = self.now + (self.sleep_needed() if minutes is None else minutes)
        if self.activity.knockout:
            until = max(until, self.activity.knockout_until)
        self.activity = replace(self.activity, until=until, by=by, until_rested=minutes is None)
        if until == self.now:
            self.get_up()
        else:
            self.record(facts.LayDown("asleep", until, already), self._event_kind_for(by))

    def rest(self, minutes: int | None = None, by: Cause = "order") -> None:
        """Rest awake for `minutes`, or until told otherwise."""
        if self.activity.asleep:
            self.get_up()
        since = self.activity.since if self.activity.posture == "resting" else self.now
        until = None if minutes is None else self.now + minutes
        self.activity = Activity("resting", since, until, by=by)
        self.resume_rest()
        self.record(facts.LayDown("resting", until), self._event_kind_for(by))

    def get_up(self, kind: Kind = "note") -> None:
        """End a sleep or a rest, and give the character whatever it has earned."""
        ended = self.activity
        outcome = self.simulation.end_sleep_or_rest(self.body, ended, self.now)
        self.activity = Activity("awake", self.now)
        # An imported file can say that a sleep began in the future.
        self.apply(outcome, kind, facts.GotUp(ended.posture, max(0, self.now - ended.since)))
        if ended.asleep:
            self._set_bedtime_after_waking()
        else:
            self._put_off_called_tests(self.now - ended.since)

    def resume_rest(self) -> None:
        """Tell the ruleset that any break in the character's rest is over."""
        self.body = self.simulation.resume_rest(self.body)

    def adjust(self, changes: Mapping[str, int], note: str = "", *, innate: bool = False) -> None:
        """Add signed amounts to the character's numbers. See `Simulation.adjust`."""
        self.effort.spend(STEPS_TO_SET_THE_CLOCK if "awake" in changes else 1)
        outcome = self.simulation.adjust(self.body, changes, innate=innate)
        self.apply(outcome, "note", facts.Remark(note) if note else None)
        self._reschedule_catnap()

    def recalculate_waking_time(self) -> None:
        """Move the end of a sleep "until rested", after a change of stats or of rules."""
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
        # The new dose may replace one that was holding a collapse off.
        knockout = self.simulation.knockout_due(self.body) if was_sustained else None
        self.apply(Outcome(self.body, knockout=knockout), "note", facts.EffectBegan(dose, secret))
        self._reschedule_catnap()

    def end_effect(self, effect: Effect) -> None:
        """End an effect, and apply its crash and any collapse that it was holding off."""
        self.effects = tuple(other for other in self.effects if other is not effect)
        crash = effect.dose.crash
        outcome = self.simulation.crash(self.body, crash) if crash else Outcome(self.body)
        if effect.dose.sustains:
            outcome.knockout = outcome.knockout or self.simulation.knockout_due(outcome.body)
        self.apply(outcome, "note", facts.EffectEnded(effect.name))
        self._reschedule_catnap()

    def end_repeating_tests(self, name: str = "") -> None:
        """Stop the repeating test with this name, or all of them if the name is empty."""
        for test in self.called_tests:
            if test.every and (not name or name_key(test.name) == name_key(name)):
                self.called_tests = tuple(other for other in self.called_tests if other != test)
                self.record(facts.TestEnded(test.name))

    def go_to_bed_after(self, minutes: int) -> None:
        """Set the routine's next bedtime to this many minutes from now.

        For a catnap, minutes in which an effect holds the time awake still don't count.
        """
        assert self.routine is not None
        nap_at = self.minutes_awake + minutes if self.routine.pattern == "catnap" else None
        self.routine = replace(self.routine, bedtime=self.now + minutes, nap_at=nap_at)
        self._reschedule_catnap()

    def record(self, fact: Fact, kind: Kind = "note") -> None:
        """Add an event with this one fact, at the present minute."""
        self.events.append(Event(self.now, kind, (fact,)))
        self.record_chart_point()

    def apply(self, outcome: Outcome, kind: Kind, cause: Fact | None = None, key: str = "") -> None:
        """Apply an outcome from the ruleset, and record its cause and all that it changed.

        `key` is the key of the roll that led to the outcome, if there was one. Turning points get
        a second event of their own.
        """
        sheet, before = self.rules.sheet, self.body
        collapses_on_duty = outcome.knockout is not None and self.is_on_duty
        self.apply_silently(outcome)

        found: list[Fact] = [cause, *outcome.facts] if cause else [*outcome.facts]
        was_awake, is_awake = sheet.minutes_awake(before), sheet.minutes_awake(self.body)
        # An alert comes from time passing, and that the time awake rose then is not worth saying.
        if was_awake != is_awake and kind != "alert":
            found.append(facts.ClockMoved(was_awake, is_awake))
        readings = sheet.readings(self.body)
        for old, new in zip(sheet.readings(before), readings, strict=True):
            if old.value != new.value:
                found.append(facts.Changed(new.name, old.value, new.value, new.high))
        if found:
            self.events.append(Event(self.now, kind, tuple(found), key, earned=outcome.earned))

        turning: tuple[Fact, ...] = outcome.turning_points
        if knockout := outcome.knockout:
            turning += (knockout, facts.AsleepOnWatch()) if collapses_on_duty else (knockout,)
        if turning:
            self.events.append(Event(self.now, "turning", turning))
        self.record_chart_point(readings[0])

    def apply_silently(self, outcome: Outcome) -> None:
        """Take the outcome's new body and suffer its knockout, without recording any event.

        If an effect holds the knockout off, it is removed from `outcome`.
        """
        self.body = outcome.body
        if outcome.earned == "full" and self.watch:
            self.watch = replace(self.watch, has_paid=True)
        if outcome.knockout and self._is_sustained():
            is_deep = outcome.knockout.what in self.simulation.deep_knockouts
            outcome.knockout = outcome.knockout if is_deep else None
        if outcome.knockout:
            self._knock_out(outcome.knockout)

    def record_chart_point(self, gauge: Reading | None = None) -> None:
        """Add a point to the timeline chart, if sleep or tiredness has changed since the last."""
        gauge = gauge or self.gauge
        tiredness = 100 * (gauge.value - gauge.low) // (gauge.high - gauge.low)
        asleep, tiredness = self.activity.asleep, max(0, min(100, tiredness))
        last = self.chart_points[-1] if self.chart_points else None
        if last is None or (last.asleep, last.tiredness) != (asleep, tiredness):
            self.chart_points.append(ChartPoint(self.now, asleep, tiredness))

    def _event_kind_for(self, cause: Cause) -> Kind:
        """Sleeps that repeat every day are "routine", so that each doesn't get its own line."""
        is_habit = cause in ("routine", "downtime") or (cause == "rota" and self.rota)
        return "routine" if is_habit else "note"

    def _knock_out(self, knockout: facts.Ruled) -> None:
        """Start a forced sleep. A second one can only lengthen the first, which keeps its name."""
        self._lie_down("knockout")
        sleep, ends = self.activity, self.now + knockout.amount
        if not sleep.knockout or ends > sleep.knockout_until:
            name = sleep.knockout if sleep.knocked_out(self.now) else knockout.what
            until = max(sleep.until or ends, ends)
            self.activity = replace(sleep, until=until, knockout=name, knockout_until=ends)

    def _lie_down(self, by: Cause) -> None:
        """Fall asleep, unless asleep already. That ends a rest and any tests that the GM called."""
        if self.activity.posture == "resting":
            self.body = self.simulation.end_sleep_or_rest(self.body, self.activity, self.now).body
        if not self.activity.asleep:
            self.activity, self.called_tests = Activity("asleep", self.now, self.now, by=by), ()
            self.resume_rest()
            # A new sleep replaces an interrupted one, but a rota on hold can still be resumed.
            if self.interruption and not self.interruption.held_watch:
                self.interruption = None

    def _set_bedtime_after_waking(self) -> None:
        """A cycle or a catnap counts its time awake from now. A nightly routine keeps its hour."""
        if self.routine and self.routine.pattern != "nightly":
            time_awake = self.routine_lengths(self.routine).awake
            if self.routine.pattern == "catnap":
                already_counted = self.simulation.minutes_towards_catnap(self.body)
                time_awake = max(min(time_awake, HOUR), time_awake - already_counted)
            self.routine = replace(self.routine, night_ends=None)
            self.go_to_bed_after(time_awake)

    def _reschedule_catnap(self) -> None:
        """Move the next catnap to the minute when the time awake will reach `routine.nap_at`."""
        if self.routine and self.routine.nap_at is not None and not self.activity.asleep:
            start, left = self.clock_restarts_at(), self.routine.nap_at - self.minutes_awake
            later = None if start is None else start + left
            self.routine = replace(self.routine, bedtime=self.now if left <= 0 else later)

    def _put_off_called_tests(self, minutes: int) -> None:
        """After a rest, delay repeating tests by its length: a forced march pauses for a rest."""
        self.called_tests = tuple(
            replace(test, due=test.due + minutes) if test.every else test
            for test in self.called_tests
        )
