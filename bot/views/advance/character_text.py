"""Words one character's part in an advance: what happened to them, and their condition afterwards.

That part is called a run. A run's story is its list of milestones, such as a collapse or a waking.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from bot.services.core.stored.game import World
from bot.views.advance.fitting import Detail, Part
from bot.views.text import bold, plain
from rules.engine.advance import Advance, Run
from rules.engine.character import Character
from rules.engine.facts import Changed, Event
from rules.engine.obeying import obey
from rules.engine.orders import Unbench
from rules.engine.recovery import is_recovery, recovered_besides
from rules.engine.ruleset import GRAVE
from rules.engine.silent_timeline import SilentTimeline
from rules.engine.story import Milestone, is_crash, is_waking
from rules.engine.text.narrator import Narrator
from rules.gametime import Calendar
from rules.wording import counted, dotted

# Not a markdown list, which some apps would take to include the lines that follow it.
BULLET = "•"


class ShownEvent(NamedTuple):
    """An event that gets a line of its own on the card, if there is room."""

    event: Event
    # The lowest level of detail at which it shows.
    since: Detail


class _MinuteLabels(dict[int, str]):
    """Caches the text for each game minute.

    The day is left out if the advance is within one day.
    """

    def __init__(self, calendar: Calendar, advance: Advance) -> None:
        is_one_day = calendar.day(advance.start) == calendar.day(advance.end)
        self._write = calendar.time if is_one_day else calendar.near_moment

    def __missing__(self, minute: int) -> str:
        return self.setdefault(minute, plain(self._write(minute)))


@dataclass(frozen=True, slots=True)
class RunWriter:
    """Writes the lines about each character in the latest advance."""

    narrator: Narrator
    world: World
    advance: Advance
    times: _MinuteLabels

    @classmethod
    def of(cls, narrator: Narrator, world: World) -> "RunWriter":
        assert world.advance is not None
        return cls(narrator, world, world.advance, _MinuteLabels(narrator.calendar, world.advance))

    def all_parts(self, run: Run, shown: Sequence[ShownEvent]) -> list[Part]:
        """Return all that a card could say about this character, at every level of detail."""
        # A re-roll can open the advance again after a newcomer has already joined.
        has_joined = run.start.id in self.world.obeyed and not self._is_benched_now(run)
        if run.start.benched and self.advance.waiting and not has_joined:
            return list(self._parts_while_benched(run))
        history = list(self._history_parts(run, shown))
        if run.waiting_at is None:
            return list(self._parts_when_finished(run, history))
        return list(self._parts_while_awaited(run, history))

    def lines_in_order(
        self, run: Run, story: Sequence[Milestone], events: Sequence[Event]
    ) -> Iterator[tuple[Event, str]]:
        """Yield each milestone and event with its line of text, in order of game time."""
        counts = {milestone.event: milestone.times for milestone in story}
        roll_order = {key: place for place, key in enumerate(run.rolls, 1)} if events else {}

        def position(event: Event) -> tuple[int, bool, int]:
            # A turning point has the same minute as the roll that caused it, and is listed after
            # it.
            return event.minute, event.kind == "turning", roll_order.get(event.roll_key, 0)

        for event in sorted(dict.fromkeys([*counts, *events]), key=position):
            words = self._describe_event(event, counts.get(event, 1))
            yield event, f"{BULLET} {self.times[event.minute]} · {words}"

    def describe_next_roll(self, run: Run) -> str:
        assert run.waiting_at is not None and run.waiting_for is not None
        return dotted(
            plain(self.narrator.describe_test(run.waiting_for)), self.times[run.waiting_at]
        )

    def _describe_event(self, event: Event, times: int) -> str:
        if event.kind == "turning":
            repeats = f" ({times} times in all)" if times > 1 else ""
            return f"⚠️ {bold(self.narrator.headline(event)[1])}{repeats}"
        words = self.narrator.describe_event(event)
        return bold(words) if event.kind == "alert" else plain(words)

    def _history_parts(self, run: Run, shown: Sequence[ShownEvent]) -> Iterator[Part]:
        """Yield what happened to the character: an outline if room is short, or else every line."""
        if not (run.story or run.recovered or shown):
            return
        # A roll by itself could mislead, as when the collapse that it caused has since ended. So
        # the whole story shows at any level at which a roll does.
        whole = min([Detail.WHOLE_STORIES, *(one.since for one in shown)])
        if outline := outline_story(self.narrator, run.story):
            yield Part(outline, until=min(whole, Detail.OUTLINE_TIMES))
            with_times = outline_story(self.narrator, run.story, self.times)
            yield Part(with_times, Detail.OUTLINE_TIMES, until=whole)
        gauge = self.narrator.rules.sheet.readings(run.end.body)[0].name
        levels = {e: since for e, since in shown if not _is_already_covered(run, e, gauge)}
        wakings = {event.minute: since for event, since in levels.items() if is_waking(event)}
        for event, line in self.lines_in_order(run, run.story, list(levels)):
            since = levels.get(event, whole)
            if _is_only_a_completed_rest(event) and event.minute in wakings:
                # The waking says "a full rest" too, so this line goes once that one has room.
                yield Part(line, since, until=wakings[event.minute])
            else:
                yield Part(line, since)
        if recovery := self._describe_other_recovery(run, gauge):
            yield Part(f"{BULLET} {plain(recovery)}", whole)

    def _describe_other_recovery(self, run: Run, gauge: str) -> str:
        """Sum up what the character recovered, apart from what their story's lines already say."""
        in_the_story = [milestone.event for milestone in run.story]
        rest = run.recovered and recovered_besides(run.recovered, in_the_story, gauge)
        words = self.narrator.describe_recovery(rest) if rest else ""
        return f"also {words}" if words and rest != run.recovered else words

    def _is_benched_now(self, run: Run) -> bool:
        return (self.world.character(run.start.id) or run.end).benched

    def _parts_while_benched(self, run: Run) -> Iterator[Part]:
        """Yield the lines for a benched character or a newcomer, who only waits for the arrival."""
        end, orders = self.advance.end, self.world.orders_of(run.start.id)
        joining = next((order for order in orders if isinstance(order.deed, Unbench)), None)
        if joining:
            state = f"{plain(self.narrator.describe_order(joining, end))} at {self.times[end]}"
        else:
            state = "benched"
        yield Part(dotted(bold(run.start.name), state))
        for order in orders:
            if order is not joining:
                yield Part(plain(f"Then {self.narrator.describe_order(order, end)}"))

    def _parts_while_awaited(self, run: Run, history: Sequence[Part]) -> Iterator[Part]:
        """Yield the lines for a character who still has to roll."""
        narrator = self.narrator
        yield Part(dotted(f"🎲 {bold(run.start.name)} to roll", _count_rolls(narrator, run)))
        yield from history
        yield Part(f"{'Next: ' if history else ''}{self.describe_next_roll(run)}")
        timeline = SilentTimeline(narrator.rules, run.end, run.waiting_at or 0, narrator.calendar)
        if consequence := narrator.describe_consequence(timeline):
            condition = narrator.rules.presentation.condition(run.end.body)
            yield Part(plain(f"By then: {condition}\n{consequence}"), Detail.STATE_SO_FAR)
        yield from self._order_parts(run)

    def _parts_when_finished(self, run: Run, history: Sequence[Part]) -> Iterator[Part]:
        """Yield the lines for a character who has nothing left to roll."""
        narrator, advance = self.narrator, self.advance
        timeline = self._timeline_on_arrival(run)
        yield from self._heading_events_and_condition(run, history, timeline)
        if consequence := narrator.describe_consequence(timeline):
            yield Part(plain(consequence))
        yield from self._order_parts(run)
        if advance.waiting or advance.mode == "downtime" or timeline.benched_at is not None:
            return
        if danger := narrator.warn_of_danger(timeline):
            yield Part(plain(danger))
        if coming := narrator.describe_what_comes_next(timeline, is_warned=bool(danger)):
            yield Part(f"Next: {plain(coming)}", Detail.WHAT_COMES)

    def _order_parts(self, run: Run) -> Iterator[Part]:
        """Yield a line for each order that waits for the arrival, or that has expired by then."""
        key, end = run.start.id, self.advance.end
        lapsed = (
            one for one in self.world.orders if one.character_id == key and one.lapses_by(end)
        )
        for order in dict.fromkeys([*self.world.orders_of(key), *lapsed]):
            yield Part(plain(f"Then {self.narrator.describe_order(order, end)}"))

    def _heading_events_and_condition(
        self, run: Run, history: Sequence[Part], timeline: SilentTimeline
    ) -> Iterator[Part]:
        """Yield the name, the history and the final condition, on one line if nothing happened."""
        narrator, is_ahead = self.narrator, self.advance.clock < self.advance.end
        name = f"{'🥱 ' if _has_grown_more_tired(narrator, run) else ''}{bold(run.start.name)}"
        if (tally := _count_rolls(narrator, run)) or history or is_ahead:
            yield Part(dotted(name, tally))
            yield from history
            lead = "On arrival: " if is_ahead else "Now: "
        else:
            lead = f"{name} · "
        state = narrator.status_line(timeline, self.advance.start if is_ahead else None)
        # If room is short, the hours awake are left out. That a character is asleep, unconscious or
        # benched is always shown.
        is_up = not (timeline.activity.asleep or timeline.is_out or timeline.benched_at is not None)
        since = Detail.HOURS_AWAKE if is_up else Detail.BARE
        yield Part(lead + plain(narrator.rules.presentation.condition(timeline.body)), until=since)
        yield Part(lead + plain(state), since)

    def _timeline_on_arrival(self, run: Run) -> SilentTimeline:
        """Return the character as they are at the end of the advance."""
        advance, rules, key = self.advance, self.narrator.rules, run.start.id
        # If a re-roll has opened the advance again, the character may already have carried out
        # their orders for the arrival. The world's copy of them includes that, and `run.end` does
        # not.
        character = (self.world.character(key) if advance.waiting else None) or run.end
        timeline = SilentTimeline(rules, character, advance.end, self.narrator.calendar)
        for order in () if advance.waiting else self.world.orders:
            if order.character_id == key:
                obey(timeline, order)
        return timeline


def describe_condition_briefly(narrator: Narrator, world: World, character: Character) -> list[str]:
    """Describe a character's condition now, and any collapse or crash in the advance just ended."""
    advance = world.advance
    run = advance.run_of(character.id) if advance and advance.end == world.clock else None
    timeline = SilentTimeline(narrator.rules, character, world.clock, narrator.calendar)
    lines = [dotted(bold(character.name), plain(narrator.status_line(timeline)))]
    # If the story ends with its turning point, the line above already shows the result.
    is_over = run and run.story and run.story[-1].event.kind != "turning"
    if run and is_over and (outline := outline_story(narrator, run.story)):
        lines.append(f"Earlier in this advance: {outline}")
    lines += [
        plain(narrator.describe_consequence(timeline)),
        plain(narrator.warn_of_danger(timeline)),
    ]
    return list(filter(None, lines))


def describe_owed_test(narrator: Narrator, world: World, run: Run) -> list[str]:
    """Describe a character's condition at the test that they have yet to roll, and that test."""
    condition = narrator.rules.presentation.condition(run.end.body)
    test = narrator.describe_awaited_test(run, world.clock)
    return [dotted(bold(run.start.name), plain(condition)), plain(f"To roll: {test}")]


def outline_story(
    narrator: Narrator, story: Sequence[Milestone], times: _MinuteLabels | None = None
) -> str:
    """Sum up a story in one line, such as `⚠️ collapses, then wakes`.

    Return "" if it has no grave turning point and no crash from a drug. With `times`, say when each
    turning point came.
    """
    words: list[str] = []
    for event, count in story:
        if event.kind == "turning":
            gravity, headline = narrator.headline(event)
            if gravity >= GRAVE:
                when = "" if times is None else f" at {times[event.minute]}"
                repeated = f"{bold(headline)} ×{count}{when and ', last'}"
                words.append((repeated if count > 1 else bold(headline)) + when)
        elif is_crash(event):
            words.append("crashes")
        elif words:
            words.append("wakes" if is_waking(event) else "recovers")
    return f"⚠️ {', then '.join(words)}" if words else ""


def _is_already_covered(run: Run, event: Event, gauge: str) -> bool:
    """Whether the story, or the line that sums up recovery, already reports this event."""
    if is_recovery(event, gauge) or any(event == milestone.event for milestone in run.story):
        return True
    turning_minutes = (m.event.minute for m in run.story if m.event.kind == "turning")
    return event.kind == "alert" and event.minute in turning_minutes


def _is_only_a_completed_rest(event: Event) -> bool:
    """Whether the event says that a rest is complete, with no waking or recovery to report."""
    changes_a_number = any(isinstance(fact, Changed) for fact in event.facts)
    return bool(event.earned) and not (is_waking(event) or changes_a_number)


def _has_grown_more_tired(narrator: Narrator, run: Run) -> bool:
    """Whether the character ends the advance more tired, with no turning point to report."""
    if not run.alerted or run.turning_points:
        return False
    before, after = (narrator.rules.sheet.readings(c.body)[0] for c in (run.start, run.end))
    return after.value > before.value


def _count_rolls(narrator: Narrator, run: Run) -> str:
    """Count the tests passed and failed. If there were none, say how tiredness changed."""
    rolls = counted(run.rolled, "roll") if run.rolled else ""
    if run.passed and run.failed:
        return dotted(f"{counted(run.passed, 'test')} passed, {run.failed} failed", rolls)
    if tests := run.passed + run.failed:
        return dotted(f"{counted(tests, 'test')} {'passed' if run.passed else 'failed'}", rolls)
    if run.waiting_at is not None:
        return rolls
    before, after = (narrator.rules.sheet.readings(c.body)[0] for c in (run.start, run.end))
    # If the game has only one level of tiredness, the line about their condition says enough.
    if before == after or after.high - after.low == 1:
        return rolls
    return dotted(rolls, plain(f"{before.name} {before.value} → {after.value}"))
