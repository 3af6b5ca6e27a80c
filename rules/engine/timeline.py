"""One character moving through game time, from each event straight to the next."""

from collections.abc import Mapping

from msgspec.structs import replace

from rules.engine import facts
from rules.engine.character import MAX_EFFECTS, Activity, Character, Dose, Effect, Routine
from rules.engine.dice import Roll, Roller, Test, result_of, roll_key
from rules.engine.effort import Effort
from rules.engine.facts import Event, Fact, Kind, Mark
from rules.engine.ruleset import Outcome, Ruleset, Situation
from rules.errors import Refusal
from rules.gametime import HOUR, Calendar
from rules.names import name_key

PLAIN_DAYS = Calendar()
ASLEEP_ON_WATCH = facts.Remark("asleep on watch")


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
        self.events: list[Event] = []
        self.marks: list[Mark] = []
        self._start = character
        self._mark()

    @property
    def character(self) -> Character:
        state = (self.body, self.activity, self.routine, self.watch, self.effects)
        return Character(self._start.identity, *state, self._start.benched_at, self._start.changes)

    @property
    def situation(self) -> Situation:
        posture, on_watch = self.activity.posture, self.watch is not None
        if not self.effects:
            return Situation(posture, on_watch)
        doses = [effect.dose for effect in self.effects]
        modifiers = tuple((dose.name, dose.modifier) for dose in doses if dose.modifier)
        return Situation(posture, on_watch, self.suspended_until > self.now, modifiers)

    @property
    def suspended_until(self) -> int:
        return max((e.until for e in self.effects if e.dose.suspends), default=self.now)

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
            self.effort.spend(1)
            if test := self.due():
                if test.dice:
                    return test
                self.answer(test, Roll())
            elif not self.keep_appointment():
                if self.now >= until:
                    return None
                self.pass_time(until)

    def due(self) -> Test | None:
        return self.simulation.due(self.body, self.situation)

    def next_step(self) -> int | None:
        """The next moment at which anything at all happens."""
        quiet = self.simulation.quiet_for(self.body, self.situation)
        moments = [] if quiet is None else [self.now + quiet]
        for effect in self.effects:
            moments.append(effect.until)
        if self.activity.until is not None:
            moments.append(self.activity.until)
        if self.watch:
            moments.append(self.watch.sleeps[0][0] if self.watch.sleeps else self.watch.until)
        if self.routine and self.routine.bedtime > self.now:
            moments.append(self.routine.bedtime)
        return min(moments) if moments else None

    def answer(self, test: Test, roll: Roll) -> None:
        result = result_of(test, roll, self.simulation.judge)
        kind: Kind = "rolled" if test.dice and not test.rolled_by_bot else "routine"
        if test.target is not None:
            kind = "passed" if result else "failed"
        outcome = self.simulation.resolve(self.body, test, result)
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

    def rest(self, minutes: int | None = None) -> None:
        """Rest awake for `minutes`, or until told otherwise."""
        if self.activity.asleep:
            self.get_up()
        since = self.activity.since if self.activity.posture == "resting" else self.now
        self.activity = Activity("resting", since, None if minutes is None else self.now + minutes)
        self.tell(facts.LayDown("resting", self.activity.until))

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

    def adjust(self, changes: Mapping[str, int], note: str = "", *, innate: bool = False) -> None:
        outcome = self.simulation.adjust(self.body, changes, innate=innate)
        self._apply(outcome, "note", facts.Remark(note) if note else None)

    def take(self, dose: Dose, *, secret: bool = False) -> None:
        """Start an effect. Another dose of one that is running renews it."""
        others = [e for e in self.effects if name_key(e.dose.name) != name_key(dose.name)]
        if len(others) >= MAX_EFFECTS:
            raise Refusal(f"A character can have {MAX_EFFECTS} effects at once. End one first.")
        self.effects = (*others, Effect(dose, self.now + dose.duration))
        self.tell(facts.EffectBegan(dose, secret))

    def end_effect(self, effect: Effect) -> None:
        self.effects = tuple(other for other in self.effects if other is not effect)
        crash = effect.dose.crash
        outcome = self.simulation.crash(self.body, crash) if crash else Outcome(self.body)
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
            if effect.until <= now:
                self.end_effect(effect)
                return True
        if watch and watch.sleeps and watch.sleeps[0][0] <= now:
            self.watch = replace(watch, sleeps=watch.sleeps[1:])
            self.sleep(max(0, watch.sleeps[0][1] - now))
        elif watch and watch.until <= now:
            self.watch = None
        elif self.activity.until is not None and self.activity.until <= now:
            self.get_up("routine" if routine and not self.activity.knockout else "note")
        elif routine and routine.bedtime <= now:
            self._follow(routine)
        else:
            return False
        return True

    def _follow(self, routine: Routine) -> None:
        awake, asleep = self.habit(routine)
        # A watch, or a sleep already under way, overrides the routine for this once.
        if not (self.watch or self.activity.asleep):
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
            self.activity = Activity("asleep", self.now, self.now)

    def _undergo(self, outcome: Outcome) -> None:
        self.body = outcome.body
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
        for old, new in zip(sheet.readings(before), sheet.readings(self.body), strict=True):
            if old.value != new.value:
                told.append(facts.Changed(new.name, old.value, new.value, new.high))
        if told:
            self.events.append(Event(self.now, kind, tuple(told), key))
        turning: tuple[Fact, ...] = outcome.turning_points
        if outcome.knockout:
            turning += (outcome.knockout, ASLEEP_ON_WATCH) if on_watch else (outcome.knockout,)
        if turning:
            self.events.append(Event(self.now, "turning", turning))
        self._mark()

    def _mark(self) -> None:
        gauge = self.rules.sheet.readings(self.body)[0]
        tiredness = 100 * (gauge.value - gauge.low) // (gauge.high - gauge.low)
        state = (self.activity.asleep, max(0, min(100, tiredness)))
        if not self.marks or self.marks[-1][1:] != state:
            self.marks.append(Mark(self.now, *state))
