"""One character moving through game time, from each event straight to the next."""

from collections.abc import Callable, Mapping
from operator import attrgetter
from typing import Any

from msgspec.structs import replace

from rules.engine import facts
from rules.engine.character import (
    MAX_EFFECTS,
    Activity,
    CalledTest,
    Character,
    Dose,
    Effect,
    RepeatingRota,
    Routine,
    Spans,
    Watch,
)
from rules.engine.dice import Roll, Roller, Test, result_of, roll_key
from rules.engine.effort import Effort
from rules.engine.facts import Event, Fact, Kind, Mark
from rules.engine.ruleset import Outcome, Reading, Ruleset, Situation
from rules.errors import Refusal
from rules.gametime import HOUR, Calendar
from rules.names import effect_key

PLAIN_DAYS = Calendar()
ASLEEP_ON_WATCH = facts.Remark("asleep on watch")
# Setting the time awake may pass over many tests.
STEPS_TO_SET_THE_CLOCK = 50
_SUSTAINS = attrgetter("dose.sustains")


class Timeline:
    """A cursor over a frozen character: act on it, then read `character` and `events`.

    Within a minute, tests come first, then effects end, then the character wakes or lies down.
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
        self.events: list[Event] = []
        self.marks: list[Mark] = []
        self._start = character
        self._mark()

    @property
    def character(self) -> Character:
        plans = (self.routine, self.watch, self.effects, self.rota, self.called_tests)
        state = (self.body, self.activity, *plans)
        return Character(self._start.identity, *state, self._start.benched_at, self._start.changes)

    @property
    def situation(self) -> Situation:
        posture, on_watch = self.activity.posture, self.watch is not None
        if not self.effects:
            return Situation(posture, on_watch)
        modifiers, suspended = [], False
        for effect in self.effects:
            if effect.dose.modifier:
                modifiers.append((effect.dose.name, effect.dose.modifier))
            if effect.dose.suspends and effect.is_running_at(self.now + 1):
                suspended = True
        return Situation(posture, on_watch, suspended, tuple(modifiers), self._is_sustained())

    def fork(self) -> "Timeline":
        """A copy from here on, for looking ahead."""
        return Timeline(self.rules, self.character, self.now, self.calendar, self.effort)

    def run(self, until: int, roller: Roller) -> Test | None:
        """Go on to `until`, or to the first test that `roller` leaves open, which is returned."""
        while test := self.next_test(until):
            roll = roller(self.now, test)
            if roll is None:
                return test
            self.answer(test, roll)
        return None

    def next_test(self, until: int) -> Test | None:
        """Go on to the next test that has dice, or to `until` if none comes by then."""
        while True:
            self.effort.spend(self.rules.step_cost)
            if test := self.due():
                if test.dice:
                    return test
                self.answer(test, Roll())
            elif not self.keep_appointment():
                if self.now >= until:
                    return None
                self.pass_time(until)

    def due(self) -> Test | None:
        test = self.simulation.due(self.body, self.situation)
        if test is None and self.called_tests:
            return next((self.test_for(c) for c in self.called_tests if c.due <= self.now), None)
        return test

    def test_for(self, called: CalledTest) -> Test:
        situation = self.situation
        if called.modifier:
            modifier = (called.name or "from the GM", called.modifier)
            situation = replace(situation, modifiers=(modifier, *situation.modifiers))
        # An imported test that these rules can't make simply passes away.
        test = self.simulation.called_test(self.body, situation) or Test("", called.name)
        return replace(test, key=called.key, reason=called.name)

    def next_step(self) -> int | None:
        """The next moment at which anything at all happens."""
        quiet, plan = self.simulation.quiet_for(self.body, self.situation), self.next_plan()
        if quiet is None or (plan is not None and plan < self.now + quiet):
            return plan
        return self.now + quiet

    def next_plan(self) -> int | None:
        """The next appointment or called test. Until then, the situation stays as it is."""
        moments = []
        for effect in self.effects:
            if effect.until is not None:
                moments.append(effect.until)
        for called in self.called_tests:
            moments.append(called.due)
        if self.rota:
            moments.append(self.rota.next_start)
        if self.activity.until is not None:
            moments.append(self.activity.until)
        if self.watch:
            moments.append(self.watch.sleeps[0][0] if self.watch.sleeps else self.watch.until)
        if self.routine:
            moments.append(self.routine.bedtime)
        return min(moments) if moments else None

    def answer(self, test: Test, roll: Roll) -> None:
        result = result_of(test, roll, self.simulation.judge)
        outcome = self._resolver(test)(self.body, test, result)
        kind: Kind = "alert" if outcome.alert else "note" if outcome.noteworthy else "routine"
        if test.target is not None:
            kind = "passed" if result else "failed"
        elif test.dice and not test.rolled_by_bot:
            kind = "rolled"
        key = roll_key(self.now, test) if roll.faces else ""
        self._apply(outcome, kind, facts.Tested(test, roll, result), key)

    def sleep(self, minutes: int | None = None, kind: Kind = "note") -> None:
        """Sleep for `minutes` from now, or until rested. A sleeper's sleep stays unbroken."""
        already = self.activity.asleep
        self._lie_down()
        if minutes is None:
            minutes = self.simulation.sleep_needed(self.body, self.now - self.activity.since)
        until = self.now + minutes
        if self.activity.knockout:
            until = max(until, self.activity.knockout_until)
        self.activity = replace(self.activity, until=until)
        if until == self.now:
            self.get_up()
        else:
            self.tell(facts.LayDown("asleep", until, already), kind)

    def rest(self, minutes: int | None = None, kind: Kind = "note") -> None:
        """Rest awake for `minutes`, or until told otherwise."""
        if self.activity.asleep:
            self.get_up()
        since = self.activity.since if self.activity.posture == "resting" else self.now
        self.activity = Activity("resting", since, None if minutes is None else self.now + minutes)
        self.tell(facts.LayDown("resting", self.activity.until), kind)

    def get_up(self, kind: Kind = "note") -> None:
        """End a sleep or a rest, with whatever it has earned."""
        ended = self.activity
        outcome = self.simulation.finish(self.body, ended, self.now)
        self.activity = Activity("awake", self.now)
        self._apply(outcome, kind, facts.GotUp(ended.posture, self.now - ended.since))
        if ended.asleep and self.routine and self.routine.pattern != "nightly":
            spell = self.habit(self.routine)[0]
            if self.routine.pattern == "catnap":
                spell = max(min(spell, HOUR), spell - self.simulation.carried_over(self.body))
            self.routine = replace(self.routine, bedtime=self.now + spell)

    def wake(self) -> None:
        """Get up on someone's word, and leave tonight's rota."""
        if self.activity.posture != "awake":
            self.get_up()
        self.leave_watch()
        self.body = self.simulation.roused(self.body)

    def stand_watch(self, shifts: Spans, until: int, first_watcher: int = 0) -> None:
        """Go on a rota: awake for these shifts, and asleep between them."""
        edges = [self.now, *(minute for shift in shifts for minute in shift), until]
        sleeps = tuple((a, b) for a, b in zip(edges[::2], edges[1::2], strict=True) if a < b)
        on_duty = not sleeps or sleeps[0][0] > self.now
        self.watch = Watch(until, sleeps, first_watcher)
        if on_duty and self.activity.asleep:
            # No sleep is cut shorter than a knockout, so this wakes only those who can be woken.
            self.sleep(0)
        elif on_duty and self.activity.posture == "resting":
            self.get_up()

    def leave_watch(self) -> None:
        if self.watch:
            self.watch = None
            self.tell(
                facts.Remark(
                    "sits out this round of the rota" if self.rota else "leaves the watch rota"
                )
            )

    def adjust(self, changes: Mapping[str, int], note: str = "", *, innate: bool = False) -> None:
        self.effort.spend(STEPS_TO_SET_THE_CLOCK if "awake" in changes else 1)
        outcome = self.simulation.adjust(self.body, changes, innate=innate)
        self._apply(outcome, "note", facts.Remark(note) if note else None)

    def take(self, dose: Dose, *, secret: bool = False) -> None:
        """Start an effect. Another dose of one that is running renews it."""
        others = [e for e in self.effects if effect_key(e.dose.name) != effect_key(dose.name)]
        if len(others) >= MAX_EFFECTS:
            raise Refusal(f"A character can have {MAX_EFFECTS} effects at once. End one first.")
        was_sustained = self._is_sustained()
        self.effects = (*others, Effect(dose, dose.duration and self.now + dose.duration))
        knockout = self.simulation.knockout_due(self.body) if was_sustained else None
        self._apply(Outcome(self.body, knockout=knockout), "note", facts.EffectBegan(dose, secret))

    def end_effect(self, effect: Effect) -> None:
        self.effects = tuple(other for other in self.effects if other is not effect)
        crash = effect.dose.crash
        outcome = self.simulation.crash(self.body, crash) if crash else Outcome(self.body)
        if effect.dose.sustains:
            outcome.knockout = outcome.knockout or self.simulation.knockout_due(outcome.body)
        self._apply(outcome, "note", facts.EffectEnded(effect.dose.name))

    def habit(self, routine: Routine) -> tuple[int, int | None]:
        """A routine's minutes awake, and asleep (None: until rested)."""
        awake, asleep = self.simulation.catnap(self.body)
        usual_sleep = asleep if routine.pattern == "catnap" else None
        return routine.awake or awake, routine.asleep or usual_sleep

    def tell(self, fact: Fact, kind: Kind = "note") -> None:
        self.events.append(Event(self.now, kind, (fact,)))
        self._mark()

    def pass_time(self, until: int) -> None:
        """Go on to the next step, or to `until` if that is sooner."""
        step = self.next_step()
        minutes = (until if step is None or step > until else step) - self.now
        outcome = self.simulation.elapse(self.body, self.situation, minutes)
        self.now += minutes
        if outcome.alert:
            self._apply(outcome, "alert")
        else:
            self.body = outcome.body

    def keep_appointment(self) -> bool:
        """Do the first thing planned for this minute, if there is one."""
        now, watch, routine = self.now, self.watch, self.routine
        for effect in self.effects:
            if not effect.is_running_at(now + 1):
                self.end_effect(effect)
                return True
        if watch and self.simulation.is_out(self.body):
            self.watch = None
        elif watch and watch.sleeps and watch.sleeps[0][0] <= now:
            self.watch = replace(watch, sleeps=watch.sleeps[1:])
            self.sleep(max(0, watch.sleeps[0][1] - now), "routine" if self.rota else "note")
        elif watch and watch.until <= now:
            self.watch = None
        elif self.rota and self.rota.next_start <= now:
            self._start_round(self.rota)
        elif self.activity.until is not None and self.activity.until <= now:
            self._get_up_unbidden()
        elif routine and routine.bedtime <= now:
            self._follow(routine)
        else:
            return False
        return True

    def _is_sustained(self) -> bool:
        return any(map(_SUSTAINS, self.effects))

    def _resolver(self, test: Test) -> Callable[[Any, Test, int], Outcome]:
        """What settles this test. One that the GM called makes way for its next at once."""
        if not test.key.startswith("called "):
            return self.simulation.resolve
        remaining = (c.following if c.key == test.key else c for c in self.called_tests)
        self.called_tests = tuple(filter(None, remaining))
        fail = self.simulation.fail_called_test
        return lambda body, test, passed: Outcome(body) if passed else fail(body)

    def _get_up_unbidden(self) -> None:
        ended, habitual = self.activity, self.routine or self.rota
        kind: Kind = "routine" if habitual and not ended.knockout else "note"
        self.get_up(kind)
        owed = self.simulation.rest_owed(self.body, self.now - ended.since) if ended.asleep else 0
        if owed and not self.watch:
            self.rest(owed, kind)

    def _start_round(self, rota: RepeatingRota) -> None:
        now = self.now
        self.rota = replace(rota, next_start=now + rota.every)
        if not self.simulation.is_out(self.body):
            shifts = tuple((now + start, now + end) for start, end in rota.shifts)
            self.stand_watch(shifts, now + rota.length, rota.first_watcher)

    def _follow(self, routine: Routine) -> None:
        awake, asleep = self.habit(routine)
        # A watch, or a sleep already under way, overrides the routine for this once.
        if not (self.watch or self.activity.asleep or self.simulation.is_out(self.body)):
            self.sleep(asleep, "routine")
        if routine.pattern == "nightly":
            bedtime = self.calendar.next_time_of_day(routine.at or 0, self.now)
        else:
            waking = self.activity.until if self.activity.asleep else None
            bedtime = max(self.now + awake, waking or self.now)
        self.routine = replace(routine, bedtime=bedtime)

    def _lie_down(self) -> None:
        if self.activity.posture == "resting":
            self.body = self.simulation.finish(self.body, self.activity, self.now).body
        if not self.activity.asleep:
            self.activity, self.called_tests = Activity("asleep", self.now, self.now), ()

    def _undergo(self, outcome: Outcome) -> None:
        self.body = outcome.body
        if outcome.knockout and self._is_sustained():
            is_deep = outcome.knockout.what in self.simulation.deep_knockouts
            outcome.knockout = outcome.knockout if is_deep else None
        if knockout := outcome.knockout:
            self._lie_down()
            sleep, ends = self.activity, self.now + knockout.amount
            if not sleep.knockout or ends > sleep.knockout_until:
                # A second knockout lengthens the first, which keeps its name.
                name = sleep.knockout if sleep.knocked_out(self.now) else knockout.what
                until = max(sleep.until or ends, ends)
                self.activity = replace(sleep, until=until, knockout=name, knockout_until=ends)

    def _apply(
        self, outcome: Outcome, kind: Kind, cause: Fact | None = None, key: str = ""
    ) -> None:
        """Undergo an outcome, and tell of its cause and of what it changed."""
        sheet, before = self.rules.sheet, self.body
        on_watch = self.watch is not None and not self.activity.asleep
        self._undergo(outcome)
        told: list[Fact] = [cause, *outcome.facts] if cause else [*outcome.facts]
        awake = sheet.minutes_awake(before), sheet.minutes_awake(self.body)
        if awake[0] != awake[1] and kind != "alert":
            told.append(facts.ClockMoved(*awake))
        readings = sheet.readings(self.body)
        for old, new in zip(sheet.readings(before), readings, strict=True):
            if old.value != new.value:
                told.append(facts.Changed(new.name, old.value, new.value, new.high))
        if told:
            self.events.append(Event(self.now, kind, tuple(told), key))
        turning: tuple[Fact, ...] = outcome.turning_points
        if outcome.knockout:
            turning += (outcome.knockout, ASLEEP_ON_WATCH) if on_watch else (outcome.knockout,)
        if turning:
            self.events.append(Event(self.now, "turning", turning))
        self._mark(readings[0])

    def _mark(self, gauge: Reading | None = None) -> None:
        gauge = gauge or self.rules.sheet.readings(self.body)[0]
        tiredness = 100 * (gauge.value - gauge.low) // (gauge.high - gauge.low)
        state = (self.activity.asleep, max(0, min(100, tiredness)))
        if not self.marks or self.marks[-1][1:] != state:
            self.marks.append(Mark(self.now, *state))
