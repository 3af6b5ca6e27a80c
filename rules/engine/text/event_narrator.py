"""Puts events, facts and tests into plain words, leaving out what the reader may not know."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self, assert_never

from rules.engine import facts
from rules.engine.character import CalledTest, Dose, Routine
from rules.engine.dice import Roll, Test, can_pass
from rules.engine.facts import Event, Fact
from rules.engine.ruleset import Headline, Ruleset
from rules.engine.story import is_waking
from rules.engine.text.orders import edit_in_words, lapse_in_words
from rules.gametime import Calendar, hours, time_of_day
from rules.wording import counted, dotted, listed, signed

# The facts whose words begin with a verb, such as "sleeps until 06:00".
_VERB_FACTS = (
    facts.LayDown,
    facts.GotUp,
    facts.RoutineSet,
    facts.ShiftsSet,
    facts.RotaChanged,
    facts.StaysUp,
    facts.RestKept,
)


@dataclass(frozen=True, slots=True)
class EventNarrator:
    """Words for what has happened, for one reader. `Narrator` adds words for how things stand.

    The words leave out the character's name, and have no formatting. Wherever a method takes `now`,
    a time on that same day is given without its date.
    """

    rules: Ruleset
    calendar: Calendar
    # Whether the reader may see the targets of tests still to come.
    shows_targets: bool = True
    # Whether the reader may see the dice and targets of rolls that were made in secret.
    shows_secret_rolls: bool = False
    # Whether the words are about several characters at once, as in "Mira and John sleep".
    is_plural: bool = False

    def with_plural_for(self, count: int) -> Self:
        """A narrator whose verbs agree with this number of characters."""
        return dataclasses.replace(self, is_plural=count > 1)

    def describe_events(self, events: Sequence[Event]) -> str:
        return dotted(*map(self.describe_event, events))

    def opens_with_a_verb(self, events: Sequence[Event]) -> bool:
        """Whether the words for these events can follow a name, as in "Mira sleeps"."""
        return bool(events) and isinstance(events[0].facts[0], _VERB_FACTS)

    def describe_event(self, event: Event) -> str:
        """All of an event's facts in one line."""
        parts = [self._describe_within_event(event, fact) for fact in event.facts]
        text = ", ".join(parts) if event.kind == "turning" else dotted(*parts)
        return f"withdrawn: {text}" if event.withdrawn else text

    def describe_event_briefly(self, event: Event) -> str:
        """Like `describe_event`, but without the list of modifiers behind a roll's target."""
        tested, *results = event.facts
        if not isinstance(tested, facts.Tested) or self._hides(tested.roll):
            return self.describe_event(event)
        words = self.rules.presentation
        return dotted(
            words.challenge(tested.test),
            self.describe_roll(tested.roll),
            words.verdict(tested),
            *(self.describe_fact(fact, event.minute) for fact in results),
        )

    def headline(self, turning_point: Event) -> Headline:
        """How serious a turning point is, and the fewest words for it: "collapses on watch"."""
        ruled = [fact for fact in turning_point.facts if isinstance(fact, facts.Ruled)]
        if not ruled:
            return Headline(0, self.describe_event(turning_point))
        gravest = max(map(self.rules.presentation.headline, ruled))
        if facts.AsleepOnWatch() in turning_point.facts:
            return Headline(gravest.gravity, f"{gravest.text} on watch")
        return gravest

    def describe_fact(self, fact: Fact, now: int) -> str:
        """The words for one fact, which happened at the minute `now`."""
        words, reveal = self.rules.presentation, self.shows_secret_rolls
        match fact:
            case facts.Tested():
                return self._describe_tested(fact)
            case facts.Changed():
                return words.change(fact)
            case facts.ClockMoved(_, after):
                return f"now {words.awake(after)}"
            case facts.Ruled():
                return words.ruled(fact)
            case facts.LayDown():
                return self._describe_lying_down(fact, now)
            case facts.GotUp():
                return self._describe_getting_up(fact)
            case facts.EffectBegan(dose, secret):
                return self.describe_dose(dose, now, shows_modifier=reveal or not secret)
            case facts.EffectEnded(name):
                return f"{name} wears off"
            case facts.RoutineSet(routine):
                if routine is None:
                    return self._conjugate("keep", "no routine")
                return self.describe_routine(routine, now)
            case facts.ShiftsSet():
                return self._describe_shifts(fact, now)
            case facts.RotaChanged():
                return self._describe_rota_change(fact, now)
            case facts.AsleepOnWatch():
                return "asleep on watch"
            case facts.StaysUp(until):
                return self._conjugate("stay", f"up until {self.calendar.moment(until, now)}")
            case facts.RestKept(minutes, until):
                deadline = self.calendar.moment(until, now)
                kept = f"{hours(minutes)} towards a {words.full_sleep}"
                return self._conjugate("keep", f"{kept}, if back asleep before {deadline}")
            case facts.TestCalled(test, secret):
                return self._describe_called_test(test, shows_numbers=reveal or not secret)
            case facts.TestEnded(name):
                return f"{name or 'the test'} is over"
            case facts.OrderLapsed():
                return lapse_in_words(fact)
            case facts.Edited():
                return edit_in_words(fact)
            case facts.Recovered():
                return self.describe_recovery(fact)
            case facts.SkippedNights(nights):
                return f"by now, {counted(nights, 'more night')} like the last"
            case facts.Remark(text, public):
                return text if reveal else public or text
        assert_never(fact)

    def describe_roll(self, roll: Roll) -> str:
        """The dice that were rolled, such as "rolled 12 with Fate (was 87)". Empty if none were."""
        if not roll.faces:
            return ""
        all_faces = (roll.faces, roll.replaces, roll.mistyped)
        faces, was, mistyped = (", ".join(map(str, each)) for each in all_faces)
        again = f" with {self._reroll_name} (was {was})" if was else ""
        fixed = f", corrected by the GM from {mistyped}" if mistyped else ""
        aside = f" ({', '.join(map(str, roll.set_aside))} set aside)" if roll.set_aside else ""
        return f"{'entered' if roll.entered else 'rolled'} {faces}{aside}{again}{fixed}"

    def describe_test(self, test: Test) -> str:
        """A coming test in brief: "Toughness vs 42", or only "Toughness" if targets are secret."""
        words, secret = self.rules.presentation, test.dice and not self.shows_targets
        if secret:
            return _with_reason(test, words.title(test))
        more = counted(len(test.sides_to_roll), "more die", "more dice")
        return _with_reason(test, words.challenge(test)) + (f" ({more})" if test.kept_faces else "")

    def explain_test(self, test: Test) -> str:
        """A coming test with the sum behind its target, if the reader may see targets."""
        if test.dice and not self.shows_targets:
            return self.describe_test(test)
        working = _with_reason(test, self.rules.presentation.explain_target(test))
        if test.dice and test.foregone:
            passes = can_pass(test, self.rules.simulation.judge)
            return f"{working}: {'passes' if passes else 'fails'} with no roll"
        return working

    def describe_dose(self, dose: Dose, now: int, *, shows_modifier: bool = True) -> str:
        """For example "Recaf for 1h30 · +10 to tests · then a crash of 1 Fatigue"."""
        modifier = self.rules.presentation.modifier(dose.modifier if shows_modifier else None)
        length = f"for {self.calendar.span(dose.duration, now)}" if dose.duration else "until ended"
        crash = f"then {self.rules.presentation.crash(dose.crash)}"
        return dotted(
            f"{dose.name} {length}",
            self.rules.presentation.sustain if dose.sustains else "",
            modifier if dose.modifier else "",
            "time awake stops counting" if dose.suspends else "",
            crash if dose.crash else "",
        )

    def describe_routine(self, routine: Routine, now: int) -> str:
        """For example "sleeps 8h each day at 22:00". The routine's lengths must be filled in."""
        length = hours(routine.asleep) if routine.asleep else "until rested"
        if routine.pattern == "nightly":
            return self._conjugate("sleep", f"{length} each day at {time_of_day(routine.at or 0)}")
        habit = self._conjugate("sleep", f"{length} after every {hours(routine.awake or 0)} awake")
        if routine.bedtime is None or routine.bedtime <= now:
            return habit
        return dotted(habit, f"next at {self.calendar.moment(routine.bedtime, now)}")

    def describe_recovery(self, recovered: facts.Recovered) -> str:
        """The total that many sleeps gave back: their number, and what improved."""
        words, count = self.rules.presentation, recovered.full_sleeps
        amounts = (words.recovered(name, amount) for name, amount in recovered.amounts)
        return dotted(counted(count, words.full_sleep) if count else "", *amounts)

    def describe_period(self, start: int, end: int, now: int, last: int) -> str:
        """A period such as "22:00–02:00", within a rota that ends at the minute `last`.

        If that is over a day away, times alone would be ambiguous, so dates are added.
        """
        calendar = self.calendar
        if last - now <= calendar.day_length(now):
            return f"{calendar.time(start)}–{calendar.time(end)}"
        return f"{calendar.moment(start, now)}–{calendar.moment(end, start)}"

    @property
    def _reroll_name(self) -> str:
        # An old roll may have been re-rolled under a rule file that has since lost its re-roll.
        return self.rules.presentation.reroll or "a re-roll"

    def _hides(self, roll: Roll) -> bool:
        """Whether this reader may not see the roll's dice and target."""
        return roll.secret and not self.shows_secret_rolls

    def _describe_within_event(self, event: Event, fact: Fact) -> str:
        """Like `describe_fact`, but the time awake is worded differently just after a sleep."""
        if isinstance(fact, facts.ClockMoved) and (event.earned or is_waking(event)):
            # "Now 1h awake" would contradict the waking, and "0h awake" goes without saying.
            awake = self.rules.presentation.awake(fact.after)
            return f"still counts as {awake}" if fact.after else ""
        return self.describe_fact(fact, event.minute)

    def _describe_tested(self, tested: facts.Tested) -> str:
        """The target, the dice and the verdict. Of a secret roll, only the verdict is given."""
        words, test, roll = self.rules.presentation, tested.test, tested.roll
        if not self._hides(roll):
            working = _with_reason(test, words.explain_target(test))
            return dotted(working, self.describe_roll(roll), words.verdict(tested))
        verdict = "passed" if tested.result else "failed"
        return dotted(
            _with_reason(test, words.title(test)),
            f"again with {self._reroll_name}" if roll.replaces else "",
            "corrected by the GM" if roll.mistyped else "",
            "" if test.target is None else verdict,
        )

    def _describe_getting_up(self, fact: facts.GotUp) -> str:
        if not fact.after:
            return self._conjugate("get", "up again")
        if fact.posture == "asleep":
            return self._conjugate("wake", f"from {hours(fact.after)} of sleep")
        return self._conjugate("get", f"up from {hours(fact.after)} of rest")

    def _describe_shifts(self, fact: facts.ShiftsSet, now: int) -> str:
        if not fact.shifts:
            return self._conjugate("stand", "no shift")
        periods = [self.describe_period(*shift, now, fact.until) for shift in fact.shifts]
        return self._conjugate("watch", listed(periods, most=4))

    def _conjugate(self, verb: str, rest: str) -> str:
        """The verb and the rest of its phrase: "sleeps until dawn", or "sleep ..." for several."""
        ending = "" if self.is_plural else "es" if verb.endswith(("ch", "o")) else "s"
        return f"{verb}{ending} {rest}"

    def _describe_lying_down(self, fact: facts.LayDown, now: int) -> str:
        if fact.until is None:
            return self._conjugate("rest", "until roused")
        verb = "rest" if fact.posture == "resting" else "sleep"
        length = hours(fact.until - now) + (" more" if fact.already else "")
        return self._conjugate(verb, f"until {self.calendar.moment(fact.until, now)} ({length})")

    def _describe_rota_change(self, fact: facts.RotaChanged, now: int) -> str:
        match fact.what:
            case "held":
                until = self.calendar.moment(fact.until or now, now)
                return self._conjugate("put", f"the rota on hold, until {until} at the latest")
            case "hold ended":
                return "the rota's night is over"
            case "steps out":
                return self._conjugate("leave", "the rota until sent back to sleep")
            case "stays on watch":
                return self._conjugate("stay", "on watch")
            case "replaced":
                return self._conjugate("leave", "the earlier rota, which this one replaces")
        return self._conjugate("leave", "the watch rota")

    def _describe_called_test(self, test: CalledTest, *, shows_numbers: bool) -> str:
        step = signed(test.step) if test.dc is None else f"DC {signed(test.step)}"
        numbers = dotted(
            "" if test.dc is None else f"DC {test.dc}",
            f"at {signed(test.modifier)}" if test.modifier else "",
            f"then {step} each time" if test.step else "",
        )
        name = test.name or "a test"
        repeats = counted(test.times, "time") if test.times else "until they sleep"
        return dotted(
            f"{name} every {hours(test.every)}" if test.every else f"{name} is called for",
            numbers if shows_numbers else "",
            repeats if test.every else "",
        )


def _with_reason(test: Test, words: str) -> str:
    """Put the GM's name for a called test before its words: "Forced march: Toughness vs 42"."""
    return f"{test.reason}: {words}" if test.reason not in ("", test.name) else words
