"""An advance in words, on one phone screen: the worst news, then each character in turn."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from enum import IntEnum

from msgspec import Struct

from bot.services.core.stored.game import World
from bot.views.text import DESCRIPTION, bold, fitted, length, phone_lines, plain, unbroken
from rules.engine.advance import TURNING_POINTS_KEPT, Advance, Run
from rules.engine.facts import ROLLS, Event
from rules.engine.obeying import obey
from rules.engine.silent_timeline import SilentTimeline
from rules.engine.text.narrator import Narrator
from rules.gametime import Calendar
from rules.wording import counted, dotted, sentence

# A phone's 32, less the mentions, the title, the footer and the buttons.
ROOM = 26
# What a party that needs more than a screen anyway gets for its rolls.
EXTRA_ROOM = 12
SHORT_RUN = 6
# How much of a longer run shows under its tally.
TAIL = 2
MOST_HEADLINES = 5
# The gravity of news that is no downfall yet.
MILD = 1
IN_DETAILS = "under More, Details"

# Events, each with its character's id.
Events = Sequence[tuple[int, Event]]


class Need(IntEnum):
    """Lines get room in this order, and all of a kind or none."""

    ALWAYS = 0
    LAST_ROLL = 1
    GAPS = 2
    TIMES_OF_NEWS = 3
    HOURS_AWAKE = 4
    STATE_SO_FAR = 5
    LESSER_NEWS = 6
    LAST_RUN = 7
    OTHER_ROLLS = 8
    WHAT_COMES = 9


class Part(Struct, frozen=True):
    text: str
    need: Need = Need.ALWAYS
    # What stands in its place if there is no room.
    otherwise: str = ""


class News(Struct, frozen=True, order=True):
    """A kind of turning point that came to one character. The most pressing sorts first."""

    # The character has worse news.
    is_further: bool
    mildness: int
    minute: int
    text: str


class Times(dict[int, str]):
    """Each minute of an advance in words, made when it is first asked for."""

    def __init__(self, calendar: Calendar, advance: Advance) -> None:
        is_one_day = calendar.day(advance.start) == calendar.day(advance.end)
        self._write = calendar.time if is_one_day else calendar.near_moment

    def __missing__(self, minute: int) -> str:
        return self.setdefault(minute, plain(self._write(minute)))


def summary(narrator: Narrator, world: World, runs: Sequence[Run], events: Events) -> str:
    advance = world.advance
    assert advance is not None
    times = Times(narrator.calendar, advance)
    rolls = _rolls(narrator, times, advance, events)
    blocks = [list(_headlines(narrator, times, runs))]
    blocks += [
        [*_block(narrator, times, world, advance, run), *rolls.get(run.start.id, ())]
        for run in runs
    ]
    most = _most_that_fits([part for block in blocks for part in block], len(blocks))
    chosen = ([p.text if p.need <= most else p.otherwise for p in block] for block in blocks)
    lead, *texts = ("\n".join(filter(None, lines)) for lines in chosen)
    gap = "\n" if most >= Need.GAPS else ""
    room = DESCRIPTION - length(lead) - 2
    if length(whole := f"\n{gap}".join(texts)) > room:
        # Whoever just rolled, and those still to roll, must not be the ones left out.
        ranks = ((run.start.id not in rolls, run.waiting_at is None) for run in runs)
        ranked = sorted(zip(ranks, texts, strict=True), key=lambda pair: pair[0])
        whole = fitted([text + gap for _, text in ranked], room, IN_DETAILS)
    return unbroken(f"\n{gap}".join(filter(None, [lead, whole or "Time passes."])))


def worth_showing(advance: Advance, events: Events) -> Events:
    """All of a short run. Of a longer one, only the rolls of whoever answered last."""
    if advance.mode == "downtime":
        return ()
    if len(events) <= SHORT_RUN:
        return events
    valid = [(key, event) for key, event in events if not event.withdrawn]
    roller = next((key for key, event in reversed(valid) if event.roll_key), None)
    dice = advance.rolls_of(roller)
    theirs = [(key, event) for key, event in valid if key == roller]
    count = 0 if advance.mode == "auto" else SHORT_RUN if len(dice) <= SHORT_RUN else TAIL
    first = max(0, len(theirs) - count)
    # A re-roll is bought to see one roll, however early in the run it lies.
    fated = {key for key, die in dice.items() if die.replaces or die.mistyped}
    return [*(item for item in theirs[:first] if item[1].roll_key in fated), *theirs[first:]]


def _most_that_fits(parts: Sequence[Part], blocks: int) -> Need:
    heights = [0] * len(Need)
    heights[Need.GAPS] = blocks - 1
    for part in parts:
        heights[part.need] += phone_lines(part.text)
        if part.otherwise:
            least = phone_lines(part.otherwise)
            heights[Need.ALWAYS] += least
            heights[part.need] -= least
    used = heights[Need.ALWAYS]
    room = ROOM if blocks <= MOST_HEADLINES + 1 else max(ROOM, used + blocks + EXTRA_ROOM)
    for need in range(1, len(heights)):
        if (used := used + heights[need]) > room:
            return Need(need - 1)
    return Need.WHAT_COMES


def _headlines(narrator: Narrator, times: Times, runs: Sequence[Run]) -> Iterator[Part]:
    """Each character's worst news, the gravest first, and then any other kinds."""
    news = sorted(one for run in runs if run.turning_points for one in _news(narrator, run))
    has_grave_news = bool(news) and -news[0].mildness > MILD
    for place, one in enumerate(news[:MOST_HEADLINES]):
        headline = f"⚠️ {bold(one.text)}"
        line = f"{headline} · {times[one.minute]}"
        if one.is_further or (has_grave_news and -one.mildness <= MILD):
            yield Part(line, Need.LESSER_NEWS)
        else:
            short = f"{headline} · {plain(narrator.calendar.date(one.minute, short=True))}"
            yield Part(line, Need.TIMES_OF_NEWS if place else Need.ALWAYS, short)
    if others := sum(not one.is_further for one in news[MOST_HEADLINES:]):
        yield Part(f"…and {others:,} more {IN_DETAILS}")


def _news(narrator: Narrator, run: Run) -> Iterator[News]:
    minutes = defaultdict[tuple[int, str], list[int]](list)
    for event in run.turning_points:
        minutes[narrator.headline(event)].append(event.minute)
    all_kept = len(run.turning_points) < TURNING_POINTS_KEPT
    for place, ((gravity, text), times) in enumerate(sorted(minutes.items(), reverse=True)):
        again = f" ×{len(times)}" if times[1:] and all_kept else ""
        yield News(place > 0, -gravity, times[0], f"{run.start.name} {text}{again}")


def _rolls(
    narrator: Narrator, times: Times, advance: Advance, events: Events
) -> dict[int, list[Part]]:
    parts: dict[int, list[Part]] = {}
    tests = [(key, event) for key, event in events if event.kind in ROLLS and not event.withdrawn]
    roller = next((key for key, event in reversed(tests) if event.roll_key), None)
    last = next((event for key, event in reversed(tests) if key == roller), None)
    dice = advance.rolls_of(roller)
    for key, event in events:
        text = narrator.event(event)
        said = bold(text) if event.kind == "alert" else plain(text)
        need = Need.LAST_RUN if key == roller else Need.OTHER_ROLLS
        die = dice.get(event.roll_key or "") if key == roller else None
        if (die and (die.replaces or die.mistyped)) or (event is last and len(dice) <= SHORT_RUN):
            need = Need.LAST_ROLL
        line = f"- {times[event.minute]} · {said}"
        parts.setdefault(key, []).append(Part(line, need))
    return parts


def _block(
    narrator: Narrator, times: Times, world: World, advance: Advance, run: Run
) -> Iterator[Part]:
    """What the advance has done to a character, and where that leaves them."""
    if run.waiting_at is None:
        return _finished(narrator, world, advance, run)
    return _awaited(narrator, times, run)


def _awaited(narrator: Narrator, times: Times, run: Run) -> Iterator[Part]:
    assert run.waiting_at is not None and run.waiting_for is not None
    timeline = SilentTimeline(narrator.rules, run.end, run.waiting_at, narrator.calendar)
    yield Part(dotted(f"🎲 {bold(run.start.name)} to roll", _tally(narrator, run)))
    yield Part(dotted(plain(narrator.challenge(run.waiting_for)), times[run.waiting_at]))
    if consequence := narrator.consequence(timeline):
        condition = narrator.rules.presentation.condition(run.end.body)
        yield Part(plain(f"By then: {condition}\n{consequence}"), Need.STATE_SO_FAR)


def _finished(narrator: Narrator, world: World, advance: Advance, run: Run) -> Iterator[Part]:
    key, later = run.start.id, advance.clock < advance.end
    # An advance that a re-roll has opened again must not hide what was done on arrival.
    character = (world.character(key) if advance.waiting else None) or run.end
    timeline = SilentTimeline(narrator.rules, character, advance.end, narrator.calendar)
    orders = [order for order in world.orders if order.character_id == key]
    for order in () if advance.waiting else orders:
        obey(timeline, order)
    name = f"{'🥱 ' if run.alerted and not run.turning_points else ''}{bold(run.start.name)}"
    whole = narrator.status_line(timeline, advance.start if later else None)
    forms = (whole, narrator.rules.presentation.condition(timeline.body))
    long, short = (_state(name, _tally(narrator, run), plain(form), later=later) for form in forms)
    yield Part(long, Need.ALWAYS if timeline.activity.asleep else Need.HOURS_AWAKE, short)
    if run.recovered and (recovered := narrator.recovered(run.recovered)):
        yield Part(plain(sentence(recovered)), Need.LESSER_NEWS)
    if consequence := narrator.consequence(timeline):
        yield Part(plain(consequence))
    for order in orders:
        if order in world.orders_of(key) or order.lapses_by(advance.end):
            yield Part(plain(f"Then {narrator.order(order, advance.end)}"))
    if not (advance.waiting or advance.mode == "downtime") and (
        coming := narrator.next_up(timeline)
    ):
        yield Part(f"Next: {plain(coming)}", Need.WHAT_COMES)


def _state(name: str, tally: str, state: str, *, later: bool) -> str:
    if not (tally or later):
        return dotted(name, state)
    return f"{dotted(name, tally)}\n{f'On arrival: {state}' if later else sentence(state)}"


def _tally(narrator: Narrator, run: Run) -> str:
    rolls = counted(run.rolled, "roll") if run.rolled else ""
    if run.passed and run.failed:
        return dotted(f"{counted(run.passed, 'test')} passed, {run.failed} failed", rolls)
    if tests := run.passed + run.failed:
        return dotted(f"{counted(tests, 'test')} {'passed' if run.passed else 'failed'}", rolls)
    if run.waiting_at is not None:
        return rolls
    before, after = (narrator.rules.sheet.readings(c.body)[0] for c in (run.start, run.end))
    # A gauge of one step is a state, which the line goes on to name.
    if before == after or after.high - after.low == 1:
        return rolls
    return dotted(rolls, plain(f"{before.name} {before.value} → {after.value}"))
