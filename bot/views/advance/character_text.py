"""One character's part in an advance: what happened, in order, and then how they stand."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from bot.services.core.stored.game import World
from bot.views.advance.fitting import Detail, Part
from bot.views.text import bold, plain
from rules.engine.advance import Advance, Run
from rules.engine.character import Character
from rules.engine.facts import Event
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


class Shown(NamedTuple):
    """An event that may get a line beside the character's story, if there is room."""

    event: Event
    since: Detail


class Times(dict[int, str]):
    """Each minute of an advance in words, made when it is first asked for."""

    def __init__(self, calendar: Calendar, advance: Advance) -> None:
        is_one_day = calendar.day(advance.start) == calendar.day(advance.end)
        self._write = calendar.time if is_one_day else calendar.near_moment

    def __missing__(self, minute: int) -> str:
        return self.setdefault(minute, plain(self._write(minute)))


@dataclass(frozen=True, slots=True)
class Writer:
    """Words the runs of the latest advance."""

    narrator: Narrator
    world: World
    advance: Advance
    times: Times

    @classmethod
    def of(cls, narrator: Narrator, world: World) -> "Writer":
        assert world.advance is not None
        return cls(narrator, world, world.advance, Times(narrator.calendar, world.advance))

    def block(self, run: Run, shown: Sequence[Shown]) -> list[Part]:
        """All that a card could say of this character."""
        # A re-roll can open the advance again after a newcomer has already joined.
        has_joined = run.start.id in self.world.obeyed and not self._is_benched_now(run)
        if run.start.benched and self.advance.waiting and not has_joined:
            return list(self._waiting_on_the_bench(run))
        history = list(self._history(run, shown))
        if run.waiting_at is None:
            return list(self._finished(run, history))
        return list(self._awaited(run, history))

    def lines_in_order(
        self, run: Run, story: Sequence[Milestone], events: Sequence[Event]
    ) -> Iterator[tuple[Event, str]]:
        """A line for each milestone and each event."""
        counts = {milestone.event: milestone.times for milestone in story}
        roll_order = {key: place for place, key in enumerate(run.rolls, 1)} if events else {}

        def position(event: Event) -> tuple[int, bool, int]:
            # A turning point follows its cause, which has the same minute.
            return event.minute, event.kind == "turning", roll_order.get(event.roll_key, 0)

        for event in sorted(dict.fromkeys([*counts, *events]), key=position):
            words = self._words_for(event, counts.get(event, 1))
            yield event, f"{BULLET} {self.times[event.minute]} · {words}"

    def next_roll(self, run: Run) -> str:
        assert run.waiting_at is not None and run.waiting_for is not None
        return dotted(
            plain(self.narrator.describe_test(run.waiting_for)), self.times[run.waiting_at]
        )

    def _words_for(self, event: Event, times: int) -> str:
        if event.kind == "turning":
            repeats = f" ({times} times in all)" if times > 1 else ""
            return f"⚠️ {bold(self.narrator.headline(event)[1])}{repeats}"
        words = self.narrator.describe_event(event)
        return bold(words) if event.kind == "alert" else plain(words)

    def _history(self, run: Run, shown: Sequence[Shown]) -> Iterator[Part]:
        """A roll never shows without the whole story, which says what became of its result."""
        if not (run.story or run.recovered or shown):
            return
        whole = min([Detail.WHOLE_STORIES, *(one.since for one in shown)])
        if outline := outline_of(self.narrator, run.story):
            yield Part(outline, until=min(whole, Detail.TIMES_OF_NEWS))
            timed = outline_of(self.narrator, run.story, self.times)
            yield Part(timed, Detail.TIMES_OF_NEWS, until=whole)
        gauge = self.narrator.rules.sheet.readings(run.end.body)[0].name
        levels = {event: since for event, since in shown if not _is_told(run, event, gauge)}
        for event, line in self.lines_in_order(run, run.story, list(levels)):
            yield Part(line, levels.get(event, whole))
        told = [milestone.event for milestone in run.story]
        rest = run.recovered and recovered_besides(run.recovered, told, gauge)
        if rest and (words := self.narrator.describe_recovery(rest)):
            yield Part(
                f"{BULLET} {plain(words if rest == run.recovered else f'also {words}')}", whole
            )

    def _is_benched_now(self, run: Run) -> bool:
        return (self.world.character(run.start.id) or run.end).benched

    def _waiting_on_the_bench(self, run: Run) -> Iterator[Part]:
        """A newcomer, or anyone else who has no part in the advance but orders for its end."""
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

    def _awaited(self, run: Run, history: Sequence[Part]) -> Iterator[Part]:
        narrator = self.narrator
        yield Part(dotted(f"🎲 {bold(run.start.name)} to roll", _tally(narrator, run)))
        yield from history
        yield Part(f"{'Next: ' if history else ''}{self.next_roll(run)}")
        timeline = SilentTimeline(narrator.rules, run.end, run.waiting_at or 0, narrator.calendar)
        if consequence := narrator.describe_consequence(timeline):
            condition = narrator.rules.presentation.condition(run.end.body)
            yield Part(plain(f"By then: {condition}\n{consequence}"), Detail.STATE_SO_FAR)
        yield from self._orders(run)

    def _finished(self, run: Run, history: Sequence[Part]) -> Iterator[Part]:
        narrator, advance = self.narrator, self.advance
        timeline = self._on_arrival(run)
        yield from self._name_history_and_state(run, history, timeline)
        if consequence := narrator.describe_consequence(timeline):
            yield Part(plain(consequence))
        yield from self._orders(run)
        if advance.waiting or advance.mode == "downtime" or timeline.benched_at is not None:
            return
        if danger := narrator.warn_of_danger(timeline):
            yield Part(plain(danger))
        if coming := narrator.describe_what_comes_next(timeline, is_warned=bool(danger)):
            yield Part(f"Next: {plain(coming)}", Detail.WHAT_COMES)

    def _orders(self, run: Run) -> Iterator[Part]:
        """Those that still wait for the arrival, and any that it came too late for."""
        key, end = run.start.id, self.advance.end
        lapsed = (
            one for one in self.world.orders if one.character_id == key and one.lapses_by(end)
        )
        for order in dict.fromkeys([*self.world.orders_of(key), *lapsed]):
            yield Part(plain(f"Then {self.narrator.describe_order(order, end)}"))

    def _name_history_and_state(
        self, run: Run, history: Sequence[Part], timeline: SilentTimeline
    ) -> Iterator[Part]:
        narrator, is_ahead = self.narrator, self.advance.clock < self.advance.end
        name = f"{'🥱 ' if _has_grown_more_tired(narrator, run) else ''}{bold(run.start.name)}"
        if (tally := _tally(narrator, run)) or history or is_ahead:
            yield Part(dotted(name, tally))
            yield from history
            lead = "On arrival: " if is_ahead else "Now: "
        else:
            lead = f"{name} · "
        state = narrator.status_line(timeline, self.advance.start if is_ahead else None)
        # The hours awake can be left out, but not that someone is asleep or out of play.
        is_up = not (timeline.activity.asleep or timeline.is_out or timeline.benched_at is not None)
        since = Detail.HOURS_AWAKE if is_up else Detail.BARE
        yield Part(lead + plain(narrator.rules.presentation.condition(timeline.body)), until=since)
        yield Part(lead + plain(state), since)

    def _on_arrival(self, run: Run) -> SilentTimeline:
        advance, rules, key = self.advance, self.narrator.rules, run.start.id
        # An advance that a re-roll has opened again must not hide what was done on arrival.
        character = (self.world.character(key) if advance.waiting else None) or run.end
        timeline = SilentTimeline(rules, character, advance.end, self.narrator.calendar)
        for order in () if advance.waiting else self.world.orders:
            if order.character_id == key:
                obey(timeline, order)
        return timeline


def in_a_few_words(narrator: Narrator, world: World, character: Character) -> list[str]:
    """How someone stands now, and any bad news from an advance that has just ended."""
    advance = world.advance
    run = advance.run_of(character.id) if advance and advance.end == world.clock else None
    timeline = SilentTimeline(narrator.rules, character, world.clock, narrator.calendar)
    lines = [dotted(bold(character.name), plain(narrator.status_line(timeline)))]
    # If the story ends on its bad news, how they stand says that already.
    is_over = run and run.story and run.story[-1].event.kind != "turning"
    if run and is_over and (outline := outline_of(narrator, run.story)):
        lines.append(f"Before that: {outline}")
    lines += [
        plain(narrator.describe_consequence(timeline)),
        plain(narrator.warn_of_danger(timeline)),
    ]
    return list(filter(None, lines))


def still_to_roll(narrator: Narrator, world: World, run: Run) -> list[str]:
    """How someone stands at the test that they owe, and what that test is."""
    condition = narrator.rules.presentation.condition(run.end.body)
    test = narrator.describe_awaited_test(run, world.clock)
    return [dotted(bold(run.start.name), plain(condition)), plain(f"To roll: {test}")]


def outline_of(narrator: Narrator, story: Sequence[Milestone], times: Times | None = None) -> str:
    """`⚠️ collapses, then wakes`. Empty for a story with no grave turning point and no crash."""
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


def _is_told(run: Run, event: Event, gauge: str) -> bool:
    """Whether the story, or the sum of what was recovered, says it already."""
    if is_recovery(event, gauge) or any(event == milestone.event for milestone in run.story):
        return True
    turning_minutes = (m.event.minute for m in run.story if m.event.kind == "turning")
    return event.kind == "alert" and event.minute in turning_minutes


def _has_grown_more_tired(narrator: Narrator, run: Run) -> bool:
    if not run.alerted or run.turning_points:
        return False
    before, after = (narrator.rules.sheet.readings(c.body)[0] for c in (run.start, run.end))
    return after.value > before.value


def _tally(narrator: Narrator, run: Run) -> str:
    rolls = counted(run.rolled, "roll") if run.rolled else ""
    if run.passed and run.failed:
        return dotted(f"{counted(run.passed, 'test')} passed, {run.failed} failed", rolls)
    if tests := run.passed + run.failed:
        return dotted(f"{counted(tests, 'test')} {'passed' if run.passed else 'failed'}", rolls)
    if run.waiting_at is not None:
        return rolls
    before, after = (narrator.rules.sheet.readings(c.body)[0] for c in (run.start, run.end))
    # Where tiredness has only one step, the state below names it.
    if before == after or after.high - after.low == 1:
        return rolls
    return dotted(rolls, plain(f"{before.name} {before.value} → {after.value}"))
