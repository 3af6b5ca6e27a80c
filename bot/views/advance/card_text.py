"""An advance in words: the body of its card, and of the reply to a roll."""

from collections import defaultdict
from collections.abc import Sequence

from bot.services.core.stored.game import World
from bot.views.advance.character_text import Shown, Writer
from bot.views.advance.fitting import LARGEST_PARTY_ON_A_SCREEN, Detail, most_that_fits
from bot.views.text import DESCRIPTION, bold, fitted, length, unbroken
from rules.engine.advance import Advance, Run
from rules.engine.dice import Roll
from rules.engine.facts import ROLLS, Event
from rules.engine.text.narrator import Narrator
from rules.wording import counted, dotted

# A run of up to this many events is shown whole. Of a longer one, only the last few rolls are.
SHORT_RUN = 6
LAST_FEW = 2
IN_DETAILS = "under More, Details"

# Events, each with its character's id.
Events = Sequence[tuple[int, Event]]


def summary(narrator: Narrator, world: World, runs: Sequence[Run], events: Events) -> str:
    """Each character in turn, with as many of the latest `events` as fit on a phone."""
    writer = Writer.of(narrator, world)
    shown = _by_character(writer.advance, events)
    if len(runs) > LARGEST_PARTY_ON_A_SCREEN:
        # Bad news must not be lost in a card that has to be scrolled.
        runs = sorted(runs, key=lambda run: not run.turning_points)
    blocks = [writer.block(run, shown.get(run.start.id, ())) for run in runs]
    detail = most_that_fits(blocks)
    texts = ["\n".join(part.text for part in block if part.shows_at(detail)) for block in blocks]
    gap = "\n" if detail >= Detail.GAPS else ""
    whole = f"\n{gap}".join(texts)
    if length(whole) > DESCRIPTION:
        # Whoever has just rolled, has bad news or is still to roll must not be the one left out.
        ranks = ((r.start.id not in shown, not r.turning_points, not r.waiting_for) for r in runs)
        ranked = sorted(zip(ranks, texts, strict=True), key=lambda pair: pair[0])
        whole = fitted([text + gap for _, text in ranked], DESCRIPTION, IN_DETAILS)
    return unbroken(whole or "Time passes.")


def rolls_just_made(narrator: Narrator, world: World, runs: Sequence[Run], news: Events) -> str:
    """Only these rolls and what they led to, since the card has the rest."""
    writer, blocks = Writer.of(narrator, world), []
    for run in runs:
        theirs = (event for key, event in news if key == run.start.id and not event.withdrawn)
        rolls = [event for event in theirs if event.kind in ROLLS]
        shown = _last_of(run, rolls, LAST_FEW if runs[1:] else SHORT_RUN)
        since = min((event.minute for event in rolls), default=0)
        story = [milestone for milestone in run.story if milestone.event.minute >= since]
        left_out = len(rolls) - len(shown)
        note = f"{counted(left_out, 'more roll')} {IN_DETAILS}" if left_out else ""
        lines = [dotted(bold(run.start.name), note)]
        lines += [line for _, line in writer.lines_in_order(run, story, shown)]
        if run.waiting_at is not None:
            lines.append(f"🎲 Next: {writer.next_roll(run)}")
        blocks.append("\n".join(lines) + "\n")
    return unbroken(fitted(blocks, DESCRIPTION, IN_DETAILS).strip())


def _by_character(advance: Advance, events: Events) -> dict[int, list[Shown]]:
    """All of a short run. Of a longer one, only the rolls of whoever answered last."""
    standing = [(key, event) for key, event in events if not event.withdrawn]
    roller = next((key for key, event in reversed(standing) if event.roll_key), None)
    shown = defaultdict[int, list[Shown]](list)
    if advance.mode == "downtime":
        return shown
    if len(standing) <= SHORT_RUN:
        for key, event in standing:
            if key != roller:
                shown[key].append(Shown(event, Detail.OTHER_ROLLS))
    if run := advance.run_of(roller):
        theirs = sorted((e for key, e in standing if key == roller), key=lambda e: e.minute)
        if len(standing) > SHORT_RUN:
            count = SHORT_RUN if len(run.rolls) <= SHORT_RUN else LAST_FEW
            rolls = [event for event in theirs if event.kind in ROLLS]
            theirs = _last_of(run, rolls, 0 if advance.mode == "auto" else count)
        if theirs:
            shown[run.start.id] = _with_levels(run, theirs)
    return shown


def _last_of(run: Run, events: Sequence[Event], count: int) -> list[Event]:
    """A re-roll is bought to see one roll, so that is kept however early it lies."""
    first = max(0, len(events) - count)
    earlier = (event for event in events[:first] if _was_replaced(run.rolls.get(event.roll_key)))
    return [*earlier, *events[first:]]


def _with_levels(run: Run, events: Sequence[Event]) -> list[Shown]:
    """The roll that its player is looking for gets room before anything else does."""
    last_roll = next((event for event in reversed(events) if event.kind in ROLLS), None)
    is_short = len(run.rolls) <= SHORT_RUN

    def level(event: Event) -> Detail:
        is_wanted = (is_short and event is last_roll) or _was_replaced(
            run.rolls.get(event.roll_key)
        )
        return Detail.LAST_ROLL if is_wanted else Detail.LAST_RUN

    return [Shown(event, level(event)) for event in events]


def _was_replaced(roll: Roll | None) -> bool:
    return roll is not None and bool(roll.replaces or roll.mistyped)
