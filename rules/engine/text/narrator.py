"""Puts facts and states into plain words, for one reader. Secrets are kept back here alone."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import assert_never

from rules.engine import facts
from rules.engine.advance import Run
from rules.engine.best_rota import Prospect
from rules.engine.character import CalledTest, Dose, Effect, Routine
from rules.engine.danger import danger_ahead
from rules.engine.dice import Roll, Test, can_pass
from rules.engine.facts import Event, Fact
from rules.engine.orders import Order
from rules.engine.ruleset import Ruleset
from rules.engine.story import is_waking
from rules.engine.text.orders import edit_in_words, lapse_in_words, order_in_words
from rules.engine.timeline import Timeline
from rules.engine.upcoming import ComingTest, end_of_activity, foresee_tests, planned_phases
from rules.gametime import Calendar, hours, time_of_day
from rules.wording import counted, dotted, listed, sentence, signed

PHASES_IN_A_PLAN = 3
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
class Narrator:
    rules: Ruleset
    calendar: Calendar
    # Whether the reader may see the targets of tests still to come.
    shows_targets: bool = True
    # Whether they may see the dice and targets of rolls that were made in secret.
    shows_secret_rolls: bool = False
    # Whether it speaks of several characters at once, as in "Mira and John sleep".
    is_plural: bool = False

    def with_plural_for(self, count: int) -> "Narrator":
        return dataclasses.replace(self, is_plural=count > 1)

    def describe_events(self, events: Sequence[Event]) -> str:
        return dotted(*map(self.describe_event, events))

    def opens_with_a_verb(self, events: Sequence[Event]) -> bool:
        """Whether their words can follow a name directly, to make a sentence."""
        return bool(events) and isinstance(events[0].facts[0], _VERB_FACTS)

    def describe_event(self, event: Event) -> str:
        parts = [self._part_of(event, fact) for fact in event.facts]
        text = ", ".join(parts) if event.kind == "turning" else dotted(*parts)
        return f"withdrawn: {text}" if event.withdrawn else text

    def describe_event_briefly(self, event: Event) -> str:
        """Like `event`, with a roll's modifiers left out."""
        first, *rest = event.facts
        if not isinstance(first, facts.Tested) or (
            first.roll.secret and not self.shows_secret_rolls
        ):
            return self.describe_event(event)
        words, results = (
            self.rules.presentation,
            (self.describe_fact(fact, event.minute) for fact in rest),
        )
        return dotted(
            words.challenge(first.test),
            self.describe_roll(first.roll),
            words.verdict(first),
            *results,
        )

    def headline(self, turning_point: Event) -> tuple[int, str]:
        """How grave it is, and the fewest words for it."""
        ruled = [fact for fact in turning_point.facts if isinstance(fact, facts.Ruled)]
        if not ruled:
            return 0, self.describe_event(turning_point)
        gravity, text = max(map(self.rules.presentation.headline, ruled))
        on_watch = facts.AsleepOnWatch() in turning_point.facts
        return gravity, f"{text} on watch" if on_watch else text

    def describe_order(self, order: Order, arrival: int) -> str:
        """What a character will do then."""
        return order_in_words(order, arrival, self.calendar.moment)

    def describe_fact(self, fact: Fact, now: int) -> str:
        words, reveal = self.rules.presentation, self.shows_secret_rolls
        match fact:
            case facts.Tested(test, roll, result):
                if roll.secret and not reveal:
                    verdict = "" if test.target is None else "passed" if result else "failed"
                    return dotted(_for(test, words.title(test)), self._amendments(roll), verdict)
                return dotted(
                    _for(test, words.working(test)), self.describe_roll(roll), words.verdict(fact)
                )
            case facts.Changed():
                return words.change(fact)
            case facts.ClockMoved(_, after):
                return f"now {words.awake(after)}"
            case facts.Ruled():
                return words.ruled(fact)
            case facts.LayDown():
                return self._lying_down(fact, now)
            case facts.GotUp(posture, after):
                if not after:
                    return self._verb("get", "up again")
                if posture == "asleep":
                    return self._verb("wake", f"from {hours(after)} of sleep")
                return self._verb("get", f"up from {hours(after)} of rest")
            case facts.EffectBegan(dose, secret):
                return self.describe_dose(dose, now, shows_modifier=reveal or not secret)
            case facts.EffectEnded(name):
                return f"{name} wears off"
            case facts.RoutineSet(routine):
                return (
                    self.describe_routine(routine, now)
                    if routine
                    else self._verb("keep", "no routine")
                )
            case facts.ShiftsSet(shifts, until):
                times = listed(
                    [self.describe_period(*shift, now, until) for shift in shifts], most=4
                )
                return self._verb("watch", times) if times else self._verb("stand", "no shift")
            case facts.RotaChanged():
                return self._rota_change(fact, now)
            case facts.AsleepOnWatch():
                return "asleep on watch"
            case facts.StaysUp(until):
                return self._verb("stay", f"up until {self.calendar.moment(until, now)}")
            case facts.RestKept(minutes, until):
                deadline = self.calendar.moment(until, now)
                kept = f"{hours(minutes)} towards a {words.full_sleep}"
                return self._verb("keep", f"{kept}, if back asleep before {deadline}")
            case facts.TestCalled(test, secret):
                return self._called(test, shows_numbers=reveal or not secret)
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
        if not roll.faces:
            return ""
        all_faces = (roll.faces, roll.replaces, roll.mistyped)
        faces, was, mistyped = (", ".join(map(str, each)) for each in all_faces)
        again = f" with {self._reroll} (was {was})" if was else ""
        fixed = f", corrected by the GM from {mistyped}" if mistyped else ""
        aside = f" ({', '.join(map(str, roll.set_aside))} set aside)" if roll.set_aside else ""
        return f"{'entered' if roll.entered else 'rolled'} {faces}{aside}{again}{fixed}"

    def describe_test(self, test: Test) -> str:
        words, secret = self.rules.presentation, test.dice and not self.shows_targets
        if secret:
            return _for(test, words.title(test))
        more = counted(len(test.sides_to_roll), "more die", "more dice")
        return _for(test, words.challenge(test)) + (f" ({more})" if test.kept_faces else "")

    def describe_awaited_test(self, run: Run, now: int | None = None) -> str:
        """The test that a run waits for, and when it falls."""
        test = f"{self.describe_test(run.waiting_for)} " if run.waiting_for else ""
        return f"{test}at {self.calendar.moment(run.waiting_at or 0, now)}"

    def explain_test(self, test: Test) -> str:
        """For a test that is still to come."""
        if test.dice and not self.shows_targets:
            return self.describe_test(test)
        working = _for(test, self.rules.presentation.working(test))
        if test.dice and test.foregone:
            passes = can_pass(test, self.rules.simulation.judge)
            return f"{working}: {'passes' if passes else 'fails'} with no roll"
        return working

    def describe_dose(self, dose: Dose, now: int, *, shows_modifier: bool = True) -> str:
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
        length = hours(routine.asleep) if routine.asleep else "until rested"
        if routine.pattern == "nightly":
            return self._verb("sleep", f"{length} each day at {time_of_day(routine.at or 0)}")
        habit = self._verb("sleep", f"{length} after every {hours(routine.awake or 0)} awake")
        if routine.bedtime is None or routine.bedtime <= now:
            return habit
        return dotted(habit, f"next at {self.calendar.moment(routine.bedtime, now)}")

    def describe_recovery(self, recovered: facts.Recovered) -> str:
        words, count = self.rules.presentation, recovered.full_sleeps
        amounts = (words.recovered(name, amount) for name, amount in recovered.amounts)
        return dotted(counted(count, words.full_sleep) if count else "", *amounts)

    def describe_prospect(self, prospect: Prospect) -> str:
        """What a rota earns a watcher."""
        words = self.rules.presentation
        if prospect.collapses_on_watch:
            return f"⚠️ {words.downfall} on watch, whatever the dice"
        if prospect.earns is None:
            return "no sleep"
        earns = {"full": f"a {words.full_sleep}", "short": "a short sleep", "nap": "only naps"}
        lengths = listed([hours(minutes) for minutes in prospect.sleeps], most=3)
        return f"{earns[prospect.earns]} ({lengths})" if lengths else earns[prospect.earns]

    def describe_plan(self, timeline: Timeline) -> str:
        """`on watch until 00:00, then asleep until 06:00, then awake`."""
        parts, seen_from = [], timeline.now
        for doing, _, end in islice(planned_phases(timeline), PHASES_IN_A_PLAN):
            parts.append(
                doing if end is None else f"{doing} until {self.calendar.moment(end, seen_from)}"
            )
            seen_from = seen_from if end is None else end
        if not (timeline.routine or timeline.rota) and parts[-1] == "awake":
            parts[-1] = "awake, with no sleep planned"
        return ", then ".join(parts)

    def describe_period(self, start: int, end: int, now: int, last: int) -> str:
        """Times alone would be ambiguous in a rota that ends over a day away, so that has dates."""
        calendar = self.calendar
        if last - now <= calendar.day_length(now):
            return f"{calendar.time(start)}–{calendar.time(end)}"
        return f"{calendar.moment(start, now)}–{calendar.moment(end, start)}"

    def describe_activity(self, timeline: Timeline, seen_from: int | None = None) -> str:
        """`27h awake · on watch`, or `asleep until 06:00`."""
        words, activity, now = self.rules.presentation, timeline.activity, timeline.now
        if timeline.benched_at is not None:
            return "benched"
        if timeline.is_out:
            return "out of play"
        if activity.asleep:
            waking = end_of_activity(timeline) or now
            seen_from = now if seen_from is None else seen_from
            if not activity.knocked_out(now):
                return f"asleep until {self.calendar.moment(waking, seen_from)}"
            sleeps_on = (
                f", then asleep until {self.calendar.moment(waking, activity.knockout_until)}"
            )
            return self.describe_knockout(timeline, seen_from) + (
                sleeps_on if waking > activity.knockout_until else ""
            )
        return dotted(words.awake(timeline.minutes_awake), _occupation(timeline))

    def describe_knockout(self, timeline: Timeline, seen_from: int | None = None) -> str:
        """`collapsed until 06:00`."""
        activity, now = timeline.activity, timeline.now if seen_from is None else seen_from
        state = self.rules.presentation.knocked_out(activity.knockout)
        return f"{state} until {self.calendar.moment(activity.knockout_until, now)}"

    def describe_consequence(self, timeline: Timeline) -> str:
        """What their state does at the table now. It does nothing to a sleeper."""
        if timeline.activity.asleep or timeline.benched_at is not None:
            return ""
        return sentence(self.rules.presentation.consequence(timeline.body, timeline.situation))

    def status_line(self, timeline: Timeline, seen_from: int | None = None) -> str:
        return dotted(
            self.describe_activity(timeline, seen_from),
            self.rules.presentation.condition(timeline.body),
            *(effect.dose.name for effect in self.known_effects(timeline)),
        )

    def known_effects(self, timeline: Timeline) -> list[Effect]:
        return [one for one in timeline.effects if self.shows_secret_rolls or not one.secret]

    def describe_state(self, timeline: Timeline, coming: str | None = None) -> str:
        """In a few lines: their state, what it does, and what is `coming`."""
        if timeline.character.benched:
            return dotted("benched", self.rules.presentation.condition(timeline.body))
        if coming is None:
            danger = self.warn_of_danger(timeline)
            next_up = self.describe_what_comes_next(timeline, is_warned=bool(danger))
            coming = "\n".join(filter(None, [danger, next_up and f"Next: {next_up}"]))
        return "\n".join(
            filter(None, (self.status_line(timeline), self.describe_consequence(timeline), coming))
        )

    def describe_what_comes_next(self, timeline: Timeline, *, is_warned: bool = False) -> str:
        """The worst that comes before bedtime, and anything that comes sooner.

        A reader who `is_warned` of the worst already is told only what comes first.
        """
        coming, bedtime = foresee_tests(timeline)
        moment, now = self.calendar.moment, timeline.now
        if not coming:
            return "" if bedtime is None else f"sleeps at {moment(bedtime, now)}"
        worst = coming[0] if is_warned else self.sort_worst_first(coming)[0]
        shown = [worst, coming[0]] if coming[0].minute < worst.minute else [worst]
        return ", but first ".join(
            f"{self.describe_test(c.test)} at {moment(c.minute, now)}" for c in shown
        )

    def warn_of_danger(self, timeline: Timeline) -> str:
        """A warning of the worst that the next day holds, if it holds anything grave."""
        if not (danger := danger_ahead(timeline, knows_targets=self.shows_targets)):
            return ""
        what = sentence(self.rules.presentation.headline(danger.turning_point).text)
        when = self.calendar.moment(danger.minute, timeline.now)
        if danger.is_certain:
            return f"⚠️ {what} by {when} if still awake"
        return f"⚠️ {what} if the test at {when} fails"

    def sort_worst_first(self, coming: list[ComingTest]) -> list[ComingTest]:
        return sorted(coming, key=lambda one: (not one.grave, not self.is_hopeless(one.test)))

    def is_hopeless(self, test: Test) -> bool:
        """Whether no roll can pass it. Only a reader who sees targets may know that."""
        may_be_hopeless = self.shows_targets and (test.foregone or test.by_margin)
        return may_be_hopeless and not can_pass(test, self.rules.simulation.judge)

    @property
    def _reroll(self) -> str:
        # The rule file may have lost its re-roll since.
        return self.rules.presentation.reroll or "a re-roll"

    def _part_of(self, event: Event, fact: Fact) -> str:
        if isinstance(fact, facts.ClockMoved) and (event.earned or is_waking(event)):
            # "Now 1h awake" would contradict the waking, and "0h awake" goes without saying.
            awake = self.rules.presentation.awake(fact.after)
            return f"still counts as {awake}" if fact.after else ""
        return self.describe_fact(fact, event.minute)

    def _amendments(self, roll: Roll) -> str:
        """What became of a secret roll, without its numbers."""
        again = f"again with {self._reroll}" if roll.replaces else ""
        return dotted(again, "corrected by the GM" if roll.mistyped else "")

    def _verb(self, verb: str, rest: str) -> str:
        ending = "" if self.is_plural else "es" if verb.endswith(("ch", "o")) else "s"
        return f"{verb}{ending} {rest}"

    def _lying_down(self, fact: facts.LayDown, now: int) -> str:
        if fact.until is None:
            return self._verb("rest", "until roused")
        verb = "rest" if fact.posture == "resting" else "sleep"
        length = hours(fact.until - now) + (" more" if fact.already else "")
        return self._verb(verb, f"until {self.calendar.moment(fact.until, now)} ({length})")

    def _rota_change(self, fact: facts.RotaChanged, now: int) -> str:
        match fact.what:
            case "held":
                until = self.calendar.moment(fact.until or now, now)
                return self._verb("put", f"the rota on hold, until {until} at the latest")
            case "hold ended":
                return "the rota's night is over"
            case "steps out":
                return self._verb("leave", "the rota until sent back to sleep")
            case "stays on watch":
                return self._verb("stay", "on watch")
            case "replaced":
                return self._verb("leave", "the earlier rota, which this one replaces")
        return self._verb("leave", "the watch rota")

    def _called(self, test: CalledTest, *, shows_numbers: bool) -> str:
        numbers = dotted(
            "" if test.dc is None else f"DC {test.dc}",
            f"at {signed(test.modifier)}" if test.modifier else "",
            f"then {'' if test.dc is None else 'DC '}{signed(test.step)} each time"
            * bool(test.step),
        )
        name = test.name or "a test"
        repeats = counted(test.times, "time") if test.times else "until they sleep"
        return dotted(
            f"{name} every {hours(test.every)}" if test.every else f"{name} is called for",
            numbers if shows_numbers else "",
            repeats if test.every else "",
        )


def _occupation(timeline: Timeline) -> str:
    if timeline.activity.posture == "resting":
        return "resting"
    if timeline.is_on_duty:
        return "on watch"
    is_held = timeline.interruption and timeline.interruption.held_watch
    return "rota on hold" if is_held else "" if timeline.up_until is None else "staying up"


def _for(test: Test, words: str) -> str:
    return f"{test.reason}: {words}" if test.reason not in ("", test.name) else words
