"""One character moving through game time, from each event straight to the next."""

from collections.abc import Callable, Mapping

from rules.character import MAX_EFFECTS, Activity, Character, Dose, Effect, Routine, Watch
from rules.errors import Refusal
from rules.events import Die, Event, Kind, Mark, die_key
from rules.frozen import changed
from rules.gametime import hours, moment, next_time_of_day
from rules.ruleset import Knockout, Modifiers, Outcome, Ruleset, Test
from rules.wording import Words, dotted, said

# Gives the die for a test in a minute, or None to leave the test waiting.
Dice = Callable[[int, Test], Die | None]


class Timeline:
    """A cursor over a frozen character: act on it, then read `character` and `events`.

    Within a minute, tests come first, then effects end, then the character wakes or lies down.
    """

    def __init__(self, rules: Ruleset, character: Character, now: int) -> None:
        self.rules = rules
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
        start = self._start
        state = (self.body, self.activity, self.routine, self.watch, self.effects)
        return Character(start.identity, *state, start.benched_at)

    @property
    def modifiers(self) -> Modifiers:
        return [(e.dose.name, e.dose.modifier) for e in self.effects if e.dose.modifier]

    @property
    def suspended_until(self) -> int:
        return max((e.until for e in self.effects if e.dose.suspends), default=self.now)

    def run(self, until: int, dice: Dice) -> Test | None:
        """Go on to `until`, or to the first test that `dice` doesn't answer, which is returned."""
        while test := self.next_test(until):
            die = dice(self.now, test)
            if die is None:
                return test
            self.answer(test, die)
        return None

    def next_test(self, until: int) -> Test | None:
        """Go on to the next test that needs a die, or to `until` if none comes by then."""
        while True:
            if test := self.due():
                if test.sides:
                    return test
                self.answer(test, None)
            elif not self.keep_appointment():
                if self.now >= until:
                    return None
                self.pass_time(until)

    def due(self) -> Test | None:
        modifiers = self.modifiers if self.effects else ()
        return self.rules.due(self.body, self.activity.posture, modifiers)

    def next_step(self) -> int | None:
        """The next moment at which anything at all happens."""
        quiet = self.rules.quiet_for(self.body, self.activity.posture, self._suspended())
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

    def answer(self, test: Test, die: Die | None) -> None:
        outcome = self.rules.resolve(self.body, test, die.value if die else 0)
        kind: Kind = "rolled" if die and not test.rolled_by_bot else "routine"
        if test.target is not None:
            kind = "passed" if die and test.passes(die.value) else "failed"
        lead = dotted(said(test.working), _as_rolled(die) if die else "")
        veiled = dotted(test.name, said(outcome.veiled) or said(outcome.text))
        key = die_key(self.now, test.key) if die else ""
        self._apply(outcome, kind, lead, veiled, key)

    def sleep(self, minutes: int | None = None, kind: Kind = "note") -> None:
        """Sleep for `minutes` from now, or until rested. A sleeper's sleep stays unbroken."""
        verb = "sleeps on" if self.activity.asleep else "sleeps"
        self._lie_down()
        if minutes is None:
            until = max(self.now, self.activity.since + self.rules.sleep_needed(self.body))
        else:
            until = self.now + minutes
        if self.activity.knockout:
            until = max(until, self.activity.knockout_until)
        self.activity = changed(self.activity, until=until)
        if until == self.now:
            self.get_up()
        else:
            now = self.now
            self.tell(lambda: f"{verb} {hours(until - now)}, until {moment(until, now)}", kind)

    def rest(self, minutes: int | None = None) -> None:
        """Rest awake for `minutes`, or until told otherwise."""
        if self.activity.asleep:
            self.get_up()
        since = self.activity.since if self.activity.posture == "resting" else self.now
        until = None if minutes is None else self.now + minutes
        self.activity = Activity("resting", since, until)
        self.tell(
            "rests until roused" if until is None else f"rests until {moment(until, self.now)}"
        )

    def get_up(self, kind: Kind = "note") -> None:
        """End a sleep or a rest, with whatever it has earned."""
        ended = self.activity
        outcome = self.rules.finish(self.body, ended, self.now)
        self.activity = Activity("awake", self.now)
        if ended.asleep and self.routine and self.routine.pattern != "nightly":
            self.routine = changed(self.routine, bedtime=self.now + self.habit(self.routine)[0])
        what = "wakes after" if ended.asleep else "gets up after resting"
        self._apply(outcome, kind, lambda: f"{what} {hours(self.now - ended.since)}")

    def adjust(self, changes: Mapping[str, int], note: str = "") -> None:
        outcome = self.rules.adjust(self.body, changes)
        outcome.text = dotted(said(outcome.text), note)
        self._apply(outcome, "note")

    def take(self, dose: Dose) -> None:
        """Start an effect. Another dose of one that is running renews it."""
        others = [e for e in self.effects if e.dose.name.casefold() != dose.name.casefold()]
        if len(others) >= MAX_EFFECTS:
            raise Refusal(f"A character can have {MAX_EFFECTS} effects at once. End one first.")
        self.effects = (*others, Effect(dose, self.now + dose.duration))

    def end_effect(self, effect: Effect) -> None:
        self.effects = tuple(other for other in self.effects if other is not effect)
        crash = effect.dose.crash
        outcome = self.rules.crash(self.body, crash) if crash else Outcome(self.body)
        self._apply(outcome, "note", f"{effect.dose.name} wears off")

    def habit(self, routine: Routine) -> tuple[int, int | None]:
        """A routine's minutes awake, and asleep (None: until rested)."""
        awake, asleep = self.rules.catnap(self.body)
        usual_sleep = asleep if routine.pattern == "catnap" else None
        return routine.awake or awake, routine.asleep or usual_sleep

    def tell(self, text: Words, kind: Kind = "note", veiled: str = "") -> None:
        self.events.append(Event(self.now, kind, said(text), veiled))
        self._mark()

    def pass_time(self, until: int) -> None:
        """Go on to the next step, or to `until` if that is sooner."""
        step, suspended = self.next_step(), self._suspended()
        minutes = (until if step is None or step > until else step) - self.now
        outcome = self.rules.elapse(self.body, self.activity.posture, suspended, minutes)
        self.now += minutes
        if outcome.text or outcome.turning_point or outcome.knockout:
            self._apply(outcome, "alert" if outcome.alert else "note")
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
            self.watch = Watch(watch.until, watch.sleeps[1:])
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

    def _suspended(self) -> bool:
        return bool(self.effects) and self.suspended_until > self.now

    def _follow(self, routine: Routine) -> None:
        awake, asleep = self.habit(routine)
        nightly = routine.pattern == "nightly"
        bedtime = next_time_of_day(routine.at or 0, self.now) if nightly else self.now + awake
        # A watch, or a sleep already under way, overrides the routine for this once.
        if not (self.watch or self.activity.asleep):
            self.sleep(asleep, "routine")
        if not nightly and self.activity.asleep:
            bedtime = max(bedtime, self.activity.until or bedtime)
        self.routine = changed(routine, bedtime=bedtime)

    def _lie_down(self) -> None:
        if self.activity.posture == "resting":
            self.body = self.rules.finish(self.body, self.activity, self.now).body
        if not self.activity.asleep:
            self.activity = Activity("asleep", self.now, self.now)

    def _knock_out(self, knockout: Knockout) -> None:
        self._lie_down()
        sleep, ends = self.activity, self.now + knockout.minutes
        if not sleep.knockout or ends > sleep.knockout_until:
            # A collapse during a coma lengthens it, and it stays a coma.
            name = sleep.knockout if sleep.knocked_out(self.now) else knockout.name
            until = max(sleep.until or ends, ends)
            self.activity = changed(sleep, until=until, knockout=name, knockout_until=ends)

    def _undergo(self, outcome: Outcome) -> None:
        self.body = outcome.body
        if outcome.knockout:
            self._knock_out(outcome.knockout)

    def _apply(
        self, outcome: Outcome, kind: Kind, lead: Words = "", veiled: str = "", die: str = ""
    ) -> None:
        """Undergo an outcome, and tell of it after the words in `lead`."""
        on_watch = self.watch is not None and not self.activity.asleep
        self._undergo(outcome)
        if text := dotted(said(lead), said(outcome.text)):
            self.events.append(Event(self.now, kind, text, veiled, die))
        if outcome.turning_point:
            unguarded = ", asleep on watch" if outcome.knockout and on_watch else ""
            self.events.append(Event(self.now, "turning", outcome.turning_point + unguarded))
        self._mark()

    def _mark(self) -> None:
        _, value, low, high = self.rules.gauge(self.body)
        state = (self.activity.asleep, max(0, min(100, 100 * (value - low) // (high - low))))
        if not self.marks or self.marks[-1][1:] != state:
            self.marks.append(Mark(self.now, *state))


def _as_rolled(die: Die) -> str:
    verb = "entered" if die.entered else "rolled"
    fate = f" with Fate (was {die.replaces})" if die.replaces else ""
    return f"{verb} {die.value}{fate}"
