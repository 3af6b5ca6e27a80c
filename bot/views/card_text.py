"""An advance in words: turning points, then each character above their own rolls."""

from collections import defaultdict
from collections.abc import Sequence

from bot.views.text import DESCRIPTION, bold, fitted, length, plain, under
from rules.engine.advance import Advance, Run
from rules.engine.facts import Event
from rules.engine.narrator import Narrator
from rules.engine.timeline import Timeline
from rules.wording import counted, dotted

# An explained roll wraps on a phone, and this many leave room for the buttons.
SHORT_RUN = 6
# How much of a longer run shows under its tally.
TAIL = 2
TURNING_POINTS_SHOWN = 4
TURNING_POINTS_LENGTH = 1000
ABRIDGED = "Details has every line"

# Events, each with its character's id.
Events = Sequence[tuple[int, Event]]


def summary(narrator: Narrator, advance: Advance, runs: Sequence[Run], events: Events) -> str:
    now, rolls = advance.clock, defaultdict[int, list[str]](list)
    moment = narrator.calendar.moment
    for key, event in events:
        text = narrator.event(event)
        said = bold(text) if event.kind == "alert" else plain(text)
        rolls[key].append(dotted(moment(event.minute, now), said))
    blocks = {
        run.start.id: under(_line(narrator, advance, run), rolls.get(run.start.id, ()))
        for run in runs
    }
    turning_points = [
        f"⚠️ {bold(character.name)} {plain(narrator.event(event))} · {moment(event.minute)}"
        for character, event in advance.turning_points
        if character.id in blocks
    ]
    lead = fitted(turning_points, TURNING_POINTS_LENGTH, "in Details", TURNING_POINTS_SHOWN)
    room = DESCRIPTION - length(lead) - 2
    if length("\n".join(blocks.values())) > room:
        # Whoever just rolled, and those still to roll, must not be the ones left out.
        runs = sorted(runs, key=lambda run: (run.start.id not in rolls, run.waiting_at is None))
    characters = fitted([blocks[run.start.id] for run in runs], room, "in Details").rstrip()
    return "\n\n".join(filter(None, [lead, characters or "Time passes."]))


def worth_showing(advance: Advance, events: Events) -> Events:
    """All of a short run. Of a longer one, only the rolls of whoever answered last."""
    if advance.mode == "downtime":
        return ()
    if len(events) <= SHORT_RUN:
        return events
    valid = [(key, event) for key, event in events if not event.withdrawn]
    roller = next((key for key, event in reversed(valid) if event.roll_key), None)
    dice = next((run.rolls for run in advance.runs if run.start.id == roller), {})
    theirs = [(key, event) for key, event in valid if key == roller]
    count = 0 if advance.mode == "auto" else SHORT_RUN if len(dice) <= SHORT_RUN else TAIL
    first = max(0, len(theirs) - count)
    # A re-roll is bought to see one roll, however early in the run it lies.
    fated = {key for key, die in dice.items() if die.replaces}
    return [*(item for item in theirs[:first] if item[1].roll_key in fated), *theirs[first:]]


def _line(narrator: Narrator, advance: Advance, run: Run) -> str:
    """What the advance has done to a character, in bold, and then where they stand."""
    counts = {"passed": run.passed, "failed": run.failed}
    verdicts = ", ".join(f"{count} {word}" for word, count in counts.items() if count)
    before, after = (narrator.rules.sheet.readings(c.body)[0] for c in (run.start, run.end))
    moved = (
        f"{before.name} {before.value} → {after.value}" if before != after and not verdicts else ""
    )
    tally = dotted(verdicts, counted(run.rolled, "roll") if run.rolled else "", moved)
    if run.waiting_at is None:
        state = narrator.status_line(
            Timeline(narrator.rules, run.end, advance.end, narrator.calendar)
        )
        sign = "🥱 " if run.alerted else ""
    else:
        state, sign = narrator.awaited(run, advance.clock), "🎲 "
    return sign + dotted(bold(run.start.name), tally and bold(tally), plain(state))
