"""Puts facts and states into plain words, for one reader. Secrets are kept back here alone."""

from dataclasses import dataclass
from typing import assert_never

from rules.engine import facts
from rules.engine.advance import Run
from rules.engine.character import Dose, Routine
from rules.engine.dice import Roll, Test
from rules.engine.facts import Event, Fact
from rules.engine.orders import Order
from rules.engine.ruleset import Ruleset
from rules.engine.timeline import ASLEEP_ON_WATCH, Timeline
from rules.engine.upcoming import Coming, next_bedtime, upcoming_by
from rules.gametime import Calendar, hours, time_of_day
from rules.wording import dotted, listed, sentence


@dataclass(frozen=True, slots=True)
class Narrator:
    rules: Ruleset
    calendar: Calendar
    # Whether the reader may see the targets of tests still to come.
    shows_targets: bool = True
    # Whether they may see the dice and targets of rolls that were made in secret.
    shows_secret_rolls: bool = False

    def event(self, event: Event) -> str:
        parts = [self.fact(fact, event.minute) for fact in event.facts]
        text = ", ".join(parts) if event.kind == "turning" else dotted(*parts)
        return f"withdrawn: {text}" if event.withdrawn else text

    def brief(self, event: Event) -> str:
        """Like `event`, with a roll's modifiers left out."""
        first, *rest = event.facts
        if not isinstance(first, facts.Tested) or (
            first.roll.secret and not self.shows_secret_rolls
        ):
            return self.event(event)
        words, results = self.rules.presentation, (self.fact(fact, event.minute) for fact in rest)
        return dotted(
            words.challenge(first.test), self.roll(first.roll), words.verdict(first), *results
        )

    def headline(self, turning_point: Event) -> tuple[int, str]:
        """How grave it is, and the fewest words for it."""
        ruled = [fact for fact in turning_point.facts if isinstance(fact, facts.Ruled)]
        if not ruled:
            return 0, self.event(turning_point)
        gravity, text = max(map(self.rules.presentation.headline, ruled))
        return gravity, f"{text} on watch" if ASLEEP_ON_WATCH in turning_point.facts else text

    def order(self, order: Order, arrival: int) -> str:
        """What a character will do then."""
        length = f"for {hours(order.minutes)}" if order.minutes else ""
        if order.until is not None:
            length = f"until {self.calendar.moment(order.until, arrival)}"
        match order.command:
            case _ if order.lapses_by(arrival):
                return f"stays up, as it is too late to {order.command} {length}"
            case "sleep":
                return f"sleeps {length or 'until rested'}"
            case "rest":
                return f"rests {length or 'until roused'}"
            case "wake":
                return "is up"
        bedtime = "" if order.at is None else f" at {time_of_day(order.at)}"
        return (
            f"takes up a {order.pattern} routine{bedtime}"
            if order.pattern
            else "drops their routine"
        )

    def fact(self, fact: Fact, now: int) -> str:
        words, reveal = self.rules.presentation, self.shows_secret_rolls
        match fact:
            case facts.Tested(test, roll, result):
                if roll.secret and not reveal:
                    verdict = "" if test.target is None else "passed" if result else "failed"
                    return dotted(_for(test, words.title(test)), self._amendments(roll), verdict)
                return dotted(_for(test, words.working(test)), self.roll(roll), words.verdict(fact))
            case facts.Changed():
                return words.change(fact)
            case facts.ClockMoved(_, after):
                return f"now {words.awake(after)}"
            case facts.Ruled():
                return words.ruled(fact)
            case facts.LayDown(posture, until, already):
                if until is None:
                    return "rests until roused"
                verb = "rests" if posture == "resting" else "sleeps on" if already else "sleeps"
                return f"{verb} {hours(until - now)}, until {self.calendar.moment(until, now)}"
            case facts.GotUp(posture, after):
                verb = "wakes after" if posture == "asleep" else "gets up after resting"
                return f"{verb} {hours(after)}" if after else "gets up again"
            case facts.EffectBegan(dose, secret):
                return self.dose(dose, now, shows_modifier=reveal or not secret)
            case facts.EffectEnded(name):
                return f"{name} wears off"
            case facts.RoutineSet(routine):
                return self.routine(routine, now) if routine else "keeps no routine"
            case facts.ShiftsSet(shifts, until):
                times = [self._shift(start, end, now, until) for start, end in shifts]
                return f"watches {listed(times, most=4)}" if times else "has no shift"
            case facts.Remark(text, public):
                return text if reveal else public or text
        assert_never(fact)

    def roll(self, roll: Roll) -> str:
        if not roll.faces:
            return ""
        all_faces = (roll.faces, roll.replaces, roll.mistyped)
        faces, was, mistyped = (", ".join(map(str, each)) for each in all_faces)
        again = f" with {self._reroll} (was {was})" if was else ""
        fixed = f", corrected by the GM from {mistyped}" if mistyped else ""
        return f"{'entered' if roll.entered else 'rolled'} {faces}{again}{fixed}"

    def challenge(self, test: Test) -> str:
        words, secret = self.rules.presentation, test.dice and not self.shows_targets
        return _for(test, words.title(test) if secret else words.challenge(test))

    def awaited(self, run: Run, now: int | None = None) -> str:
        """The test that a run waits for, and when it falls."""
        test = f"{self.challenge(run.waiting_for)} " if run.waiting_for else ""
        return f"{test}at {self.calendar.moment(run.waiting_at or 0, now)}"

    def working(self, test: Test) -> str:
        """For a test that is still to come."""
        if test.dice and not self.shows_targets:
            return self.challenge(test)
        working = _for(test, self.rules.presentation.working(test))
        if test.dice and test.foregone:
            passes = self.rules.simulation.judge(test, test.dice.count)
            return f"{working}: {'passes' if passes else 'fails'} with no roll"
        return working

    def dose(self, dose: Dose, now: int, *, shows_modifier: bool = True) -> str:
        modifier = self.rules.presentation.modifier(dose.modifier if shows_modifier else None)
        length = f"for {self.calendar.span(dose.duration, now)}" if dose.duration else "until ended"
        crash = f"then a crash of {dose.crash} {self.rules.presentation.crash_unit}"
        return dotted(
            f"{dose.name} {length}",
            self.rules.presentation.sustain if dose.sustains else "",
            modifier if dose.modifier else "",
            "time awake stops counting" if dose.suspends else "",
            crash if dose.crash else "",
        )

    def routine(self, routine: Routine, now: int) -> str:
        length = hours(routine.asleep) if routine.asleep else "until rested"
        if routine.pattern == "nightly":
            return f"sleeps {length} each day at {time_of_day(routine.at or 0)}"
        first = f"next at {self.calendar.moment(routine.bedtime, now)}"
        habit = f"sleeps {length} after every {hours(routine.awake or 0)} awake"
        return dotted(habit, first if routine.bedtime > now else "")

    def activity(self, timeline: Timeline, seen_from: int | None = None) -> str:
        """`27h awake · on watch`, or `asleep until 06:00`."""
        words, activity, now = self.rules.presentation, timeline.activity, timeline.now
        if self.rules.simulation.is_out(timeline.body):
            return "out of play"
        if activity.asleep:
            waking, seen_from = activity.until or now, now if seen_from is None else seen_from
            if not activity.knocked_out(now):
                return f"asleep until {self.calendar.moment(waking, seen_from)}"
            sleeps_on = (
                f", then asleep until {self.calendar.moment(waking, activity.knockout_until)}"
            )
            return self.knockout(timeline, seen_from) + (
                sleeps_on if waking > activity.knockout_until else ""
            )
        doing = "on watch" if timeline.watch else "resting" if activity.posture == "resting" else ""
        return dotted(words.awake(self.rules.sheet.minutes_awake(timeline.body)), doing)

    def knockout(self, timeline: Timeline, seen_from: int | None = None) -> str:
        """`collapsed until 06:00`."""
        activity, now = timeline.activity, timeline.now if seen_from is None else seen_from
        state = self.rules.presentation.knocked_out(activity.knockout)
        return f"{state} until {self.calendar.moment(activity.knockout_until, now)}"

    def consequence(self, timeline: Timeline) -> str:
        """What their state does at the table now. It does nothing to a sleeper."""
        if timeline.activity.asleep:
            return ""
        return sentence(self.rules.presentation.consequence(timeline.body, timeline.situation))

    def status_line(self, timeline: Timeline, seen_from: int | None = None) -> str:
        return dotted(
            self.activity(timeline, seen_from),
            self.rules.presentation.condition(timeline.body),
            *(effect.dose.name for effect in timeline.effects),
        )

    def standing(self, timeline: Timeline, coming: str | None = None) -> str:
        """In up to three lines: their state, what it does, and what is `coming`."""
        if timeline.character.benched:
            return dotted("benched", self.rules.presentation.condition(timeline.body))
        if coming is None and (coming := self.next_up(timeline)):
            coming = f"Next: {coming}"
        return "\n".join(
            filter(None, (self.status_line(timeline), self.consequence(timeline), coming))
        )

    def next_up(self, timeline: Timeline) -> str:
        """The worst that comes before bedtime, and anything that comes sooner."""
        if timeline.activity.asleep or timeline.simulation.is_out(timeline.body):
            return ""
        bedtime, moment, now = next_bedtime(timeline), self.calendar.moment, timeline.now
        coming = upcoming_by(timeline, bedtime)
        if not coming:
            return "" if bedtime is None else f"sleeps at {moment(bedtime, now)}"
        worst = self.worst_first(coming)[0]
        shown = [worst, coming[0]] if coming[0].minute < worst.minute else [worst]
        return ", but first ".join(
            f"{self.challenge(c.test)} at {moment(c.minute, now)}" for c in shown
        )

    def worst_first(self, coming: list[Coming]) -> list[Coming]:
        judge = self.rules.simulation.judge

        def is_doomed(test: Test) -> bool:
            return self.shows_targets and test.foregone and not judge(test, 1)

        return sorted(coming, key=lambda one: (not one.grave, not is_doomed(one.test)))

    @property
    def _reroll(self) -> str:
        # The rule file may have lost its re-roll since.
        return self.rules.presentation.reroll or "a re-roll"

    def _amendments(self, roll: Roll) -> str:
        """What became of a secret roll, without its numbers."""
        again = f"again with {self._reroll}" if roll.replaces else ""
        return dotted(again, "corrected by the GM" if roll.mistyped else "")

    def _shift(self, start: int, end: int, now: int, last: int) -> str:
        """Times alone would be ambiguous in a rota of over a day, so that one has dates."""
        calendar = self.calendar
        if last - now <= calendar.day_length(now):
            return f"{calendar.time(start)}–{calendar.time(end)}"
        return f"{calendar.moment(start, now)}–{calendar.moment(end, start)}"


def _for(test: Test, words: str) -> str:
    return f"{test.reason}: {words}" if test.reason not in ("", test.name) else words
