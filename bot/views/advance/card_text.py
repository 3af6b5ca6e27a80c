"""Writes the body of an advance's card, and of the reply to a roll.

A "run" is one character's part in the advance. `character_text.py` words each run, and this module
chooses which events to show.
"""

from collections import defaultdict
from collections.abc import Sequence

from bot.services.core.stored.game import World
from bot.views.advance.character_text import RunWriter, ShownEvent
from bot.views.advance.fitting import LARGEST_PARTY_ON_A_SCREEN, Detail, Part, most_detail_that_fits
from bot.views.text import DESCRIPTION, bold, fit_lines, keep_numbers_attached, length
from rules.engine.advance import Advance, Run
from rules.engine.dice import Roll
from rules.engine.facts import ROLLS, Event
from rules.engine.text.narrator import Narrator
from rules.wording import counted, dotted

# If there are no more than SHORT_RUN events, all are shown. Otherwise only the LAST_FEW rolls are.
SHORT_RUN = 6
LAST_FEW = 2
IN_DETAILS = "under More, Details"

# Events, each with its character's id.
Events = Sequence[tuple[int, Event]]
# The events that may get a line of their own, by character id.
EventsToShow = dict[int, list[ShownEvent]]


def summarise_runs(narrator: Narrator, world: World, runs: Sequence[Run], events: Events) -> str:
    """Describe each character's part in the advance, in as much detail as fits a phone's screen."""
    writer = RunWriter.of(narrator, world)
    shown = _choose_events_to_show(writer.advance, events)
    if len(runs) > LARGEST_PARTY_ON_A_SCREEN:
        # This card has to be scrolled, so put characters with a turning point, such as a collapse,
        # first.
        runs = sorted(runs, key=lambda run: not run.turning_points)
    by_importance = sorted(runs, key=lambda run: _importance(run, shown), reverse=True)
    blocks = _word_until_the_card_is_full(writer, by_importance, shown)
    detail = most_detail_that_fits(list(blocks.values()))
    gap = "\n" if detail >= Detail.GAPS else ""
    texts = {key: _join_parts(parts, detail) for key, parts in blocks.items()}
    whole = f"\n{gap}".join(texts[run.start.id] for run in runs if run.start.id in texts)
    left_out = len(runs) - len(texts)
    if left_out or length(whole) > DESCRIPTION:
        whole = fit_lines(
            [text + gap for text in texts.values()], DESCRIPTION, IN_DETAILS, left_out
        )
    return keep_numbers_attached(whole or "Time passes.")


def describe_new_rolls(
    narrator: Narrator, world: World, runs: Sequence[Run], events: Events
) -> str:
    """Describe only the rolls that were just made and what they led to. The card has the rest."""
    writer, blocks = RunWriter.of(narrator, world), []
    for run in runs:
        theirs = (event for key, event in events if key == run.start.id and not event.withdrawn)
        rolls = [event for event in theirs if event.kind in ROLLS]
        shown = _last_events_and_rerolls(run, rolls, LAST_FEW if runs[1:] else SHORT_RUN)
        since = min((event.minute for event in rolls), default=0)
        story = [milestone for milestone in run.story if milestone.event.minute >= since]
        left_out = len(rolls) - len(shown)
        note = f"{counted(left_out, 'more roll')} {IN_DETAILS}" if left_out else ""
        lines = [dotted(bold(run.start.name), note)]
        lines += [line for _, line in writer.lines_in_order(run, story, shown)]
        if run.waiting_at is not None:
            lines.append(f"🎲 Next: {writer.describe_next_roll(run)}")
        blocks.append("\n".join(lines) + "\n")
    return keep_numbers_attached(fit_lines(blocks, DESCRIPTION, IN_DETAILS).strip())


def _importance(run: Run, shown: EventsToShow) -> tuple[bool, bool, bool]:
    """Rank a character for a card that has no room for everyone.

    First come those who have just rolled, then those with a turning point, and then those who still
    have to roll.
    """
    return run.start.id in shown, bool(run.turning_points), bool(run.waiting_for)


def _word_until_the_card_is_full(
    writer: RunWriter, runs: Sequence[Run], shown: EventsToShow
) -> dict[int, list[Part]]:
    """Return each character's parts by their id, and stop once even the briefest wording overflows.

    Cards are drawn on the event loop, and wording all of 200 characters would hold it up.
    """
    blocks, used = dict[int, list[Part]](), 0
    for run in runs:
        parts = blocks[run.start.id] = writer.all_parts(run, shown.get(run.start.id, ()))
        used += length(_join_parts(parts, Detail.BARE))
        if used > DESCRIPTION:
            break
    return blocks


def _join_parts(parts: Sequence[Part], detail: Detail) -> str:
    return "\n".join(part.text for part in parts if part.shows_at(detail))


def _choose_events_to_show(advance: Advance, events: Events) -> EventsToShow:
    """Choose the events that may get a line of their own, by character id.

    If there are only a few, all are chosen. Otherwise only the latest rolls of the character who
    rolled last are chosen.
    """
    shown = defaultdict[int, list[ShownEvent]](list)
    if advance.mode == "downtime":
        return shown
    standing = [(key, event) for key, event in events if not event.withdrawn]
    are_few = len(standing) <= SHORT_RUN
    last_roller = next((key for key, event in reversed(standing) if event.roll_key), None)
    if are_few:
        for key, event in standing:
            if key != last_roller:
                shown[key].append(ShownEvent(event, Detail.OTHER_ROLLS))
    if run := advance.run_of(last_roller):
        theirs = sorted((e for key, e in standing if key == last_roller), key=lambda e: e.minute)
        if chosen := theirs if are_few else _latest_rolls(advance, run, theirs):
            shown[run.start.id] = _assign_detail_levels(run, chosen)
    return shown


def _latest_rolls(advance: Advance, run: Run, events: Sequence[Event]) -> list[Event]:
    """Choose which rolls to show when there are too many events to show them all."""
    rolls = [event for event in events if event.kind in ROLLS]
    count = SHORT_RUN if len(run.rolls) <= SHORT_RUN else LAST_FEW
    return _last_events_and_rerolls(run, rolls, 0 if advance.mode == "auto" else count)


def _last_events_and_rerolls(run: Run, events: Sequence[Event], count: int) -> list[Event]:
    """Return the last `count` events, and any earlier roll that was re-rolled or corrected.

    A player who pays for a re-roll wants to see its result, however early in the advance it is.
    """
    first = max(0, len(events) - count)
    earlier = (
        event
        for event in events[:first]
        if _was_rerolled_or_corrected(run.rolls.get(event.roll_key))
    )
    return [*earlier, *events[first:]]


def _assign_detail_levels(run: Run, events: Sequence[Event]) -> list[ShownEvent]:
    """Give each event the level of detail at which it shows.

    The latest roll and any re-roll are what the player is looking for, so they get room first.
    """
    last_roll = next((event for event in reversed(events) if event.kind in ROLLS), None)
    is_short = len(run.rolls) <= SHORT_RUN

    def level(event: Event) -> Detail:
        is_wanted = (is_short and event is last_roll) or _was_rerolled_or_corrected(
            run.rolls.get(event.roll_key)
        )
        return Detail.LAST_ROLL if is_wanted else Detail.LAST_RUN

    return [ShownEvent(event, level(event)) for event in events]


def _was_rerolled_or_corrected(roll: Roll | None) -> bool:
    return roll is not None and bool(roll.replaces or roll.mistyped)
