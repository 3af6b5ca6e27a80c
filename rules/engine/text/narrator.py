"""Puts a character's state and prospects into plain words, for one reader."""

from dataclasses import dataclass
from itertools import islice

from rules.engine.advance import Run
from rules.engine.best_rota import Prospect
from rules.engine.character import Effect
from rules.engine.danger import danger_ahead
from rules.engine.dice import Test, can_pass
from rules.engine.orders import Order
from rules.engine.text.event_narrator import EventNarrator
from rules.engine.text.orders import order_in_words
from rules.engine.timeline import Timeline
from rules.engine.upcoming import ComingTest, end_of_activity, foresee_tests, planned_phases
from rules.gametime import hours
from rules.wording import dotted, listed, sentence

# How many activities `describe_plan` lists, counting the present one.
PHASES_IN_A_PLAN = 3


@dataclass(frozen=True, slots=True)
class Narrator(EventNarrator):
    """Words for how a character stands and what comes next, besides those for events.

    All words about secret dice and targets come from a narrator, so that no other code has to
    remember to leave them out. Wherever a method takes `seen_from`, times are given as from that
    minute and not from the timeline's own.
    """

    def describe_order(self, order: Order, arrival: int) -> str:
        """What a character will do when the advance arrives, at the minute `arrival`."""
        return order_in_words(order, arrival, self.calendar, self.rules.sheet)

    def describe_awaited_test(self, run: Run, now: int | None = None) -> str:
        """The test that a character's player has yet to roll in an advance, and its time."""
        test = f"{self.describe_test(run.waiting_for)} " if run.waiting_for else ""
        return f"{test}at {self.calendar.moment(run.waiting_at or 0, now)}"

    def describe_prospect(self, prospect: Prospect) -> str:
        """The sleep that a watcher will get on a rota: "a full sleep (8h)"."""
        words = self.rules.presentation
        if prospect.collapses_on_watch:
            return f"⚠️ {words.downfall} on watch, whatever the dice"
        if prospect.earns is None:
            return "no sleep"
        earns = {"full": f"a {words.full_sleep}", "short": "a short sleep", "nap": "only naps"}
        lengths = listed([hours(minutes) for minutes in prospect.sleeps], most=3)
        return f"{earns[prospect.earns]} ({lengths})" if lengths else earns[prospect.earns]

    def describe_plan(self, timeline: Timeline) -> str:
        """For example "on watch until 00:00, then asleep until 06:00, then awake"."""
        parts: list[str] = []
        seen_from = timeline.now
        for phase in islice(planned_phases(timeline), PHASES_IN_A_PLAN):
            if phase.end is None:
                parts.append(phase.doing)
            else:
                parts.append(f"{phase.doing} until {self.calendar.moment(phase.end, seen_from)}")
                seen_from = phase.end
        if not (timeline.routine or timeline.rota) and parts[-1] == "awake":
            parts[-1] = "awake, with no sleep planned"
        return ", then ".join(parts)

    def describe_activity(self, timeline: Timeline, seen_from: int | None = None) -> str:
        """For example "27h awake · on watch", or "asleep until 06:00"."""
        if timeline.benched_at is not None:
            return "benched"
        if timeline.is_out:
            return "out of play"
        if timeline.activity.asleep:
            return self._describe_sleep(timeline, timeline.now if seen_from is None else seen_from)
        time_awake = self.rules.presentation.awake(timeline.minutes_awake)
        return dotted(time_awake, _describe_waking_activity(timeline))

    def describe_knockout(self, timeline: Timeline, seen_from: int | None = None) -> str:
        """For example "collapsed until 06:00"."""
        activity, now = timeline.activity, timeline.now if seen_from is None else seen_from
        state = self.rules.presentation.knocked_out(activity.knockout)
        return f"{state} until {self.calendar.moment(activity.knockout_until, now)}"

    def describe_consequence(self, timeline: Timeline) -> str:
        """What tiredness does in play, such as "−10 to all tests". Empty if asleep or benched."""
        if timeline.activity.asleep or timeline.benched_at is not None:
            return ""
        return sentence(self.rules.presentation.consequence(timeline.body, timeline.situation))

    def status_line(self, timeline: Timeline, seen_from: int | None = None) -> str:
        """The character's activity, tiredness and effects: "27h awake · Fatigue 1/3 · Recaf"."""
        return dotted(
            self.describe_activity(timeline, seen_from),
            self.rules.presentation.condition(timeline.body),
            *(effect.dose.name for effect in self.known_effects(timeline)),
        )

    def known_effects(self, timeline: Timeline) -> list[Effect]:
        """The running effects that this reader may know of."""
        return [one for one in timeline.effects if self.shows_secret_rolls or not one.secret]

    def describe_state(self, timeline: Timeline, coming: str | None = None) -> str:
        """A few lines: the status line, what tiredness does in play, and what comes next.

        If `coming` is given, it is used in place of the lines about what comes next.
        """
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
        """The worst test before bedtime and any that comes sooner, or else the bedtime itself.

        If the reader `is_warned` of the worst already, only the first test is given.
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
        """A warning of any collapse, coma or death in the next day. Empty if there is none."""
        if not (danger := danger_ahead(timeline, knows_targets=self.shows_targets)):
            return ""
        what = sentence(self.rules.presentation.headline(danger.turning_point).text)
        when = self.calendar.moment(danger.minute, timeline.now)
        if danger.comes_in_sleep:
            return f"⚠️ {what} by {when}, awake or asleep"
        if danger.is_certain:
            return f"⚠️ {what} by {when} if still awake"
        return f"⚠️ {what} if the test at {when} fails"

    def sort_worst_first(self, coming: list[ComingTest]) -> list[ComingTest]:
        """Grave tests first, then those that can't be passed, then the others."""
        return sorted(coming, key=lambda one: (not one.grave, not self.is_hopeless(one.test)))

    def is_hopeless(self, test: Test) -> bool:
        """Whether no roll can pass the test. Always false for a reader who may not see targets."""
        may_be_hopeless = self.shows_targets and (test.foregone or test.by_margin)
        return may_be_hopeless and not can_pass(test, self.rules.simulation.judge)

    def _describe_sleep(self, timeline: Timeline, seen_from: int) -> str:
        activity, moment = timeline.activity, self.calendar.moment
        waking = end_of_activity(timeline) or timeline.now
        if not activity.knocked_out(timeline.now):
            return f"asleep until {moment(waking, seen_from)}"
        knockout = self.describe_knockout(timeline, seen_from)
        if waking > activity.knockout_until:
            return f"{knockout}, then asleep until {moment(waking, activity.knockout_until)}"
        return knockout


def _describe_waking_activity(timeline: Timeline) -> str:
    """What a character who is awake is doing. Empty if that is nothing special."""
    if timeline.activity.posture == "resting":
        return "resting"
    if timeline.is_on_duty:
        return "on watch"
    if timeline.interruption and timeline.interruption.held_watch:
        return "rota on hold"
    return "" if timeline.up_until is None else "staying up"
