"""An advance in words: turning points, then each character above their own rolls."""

from collections import defaultdict
from collections.abc import Sequence

from bot.views.text import DESCRIPTION, bold, fitted, length, plain, under
from rules.advance import Advance, Run
from rules.events import Event
from rules.gametime import moment
from rules.wording import dotted

# An explained roll wraps on a phone, and this many leave room for the buttons.
SHORT_RUN = 6
# How much of a longer run shows under its tally.
TAIL = 2
TURNING_POINTS_SHOWN = 4
TURNING_POINTS_LENGTH = 1000
ABRIDGED = "Details has every line"

# Events, each with its character's id.
Events = Sequence[tuple[int, Event]]


def summary(advance: Advance, runs: Sequence[Run], events: Events, *, veil: bool) -> str:
    now, rolls = advance.clock, defaultdict[int, list[str]](list)
    for key, event in events:
        text = event.shown(veil=veil)
        said = bold(text) if event.kind == "alert" else plain(text)
        rolls[key].append(dotted(moment(event.minute, now), said))
    blocks = {
        run.start.id: under(_line(run, now, veil=veil), rolls.get(run.start.id, ())) for run in runs
    }
    turning_points = [
        f"⚠️ {bold(character.name)} {plain(event.text)} · {moment(event.minute)}"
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
    valid = [(key, event) for key, event in events if event.kind != "withdrawn"]
    roller = next((key for key, event in reversed(valid) if event.die), None)
    dice = next((run.dice for run in advance.runs if run.start.id == roller), {})
    theirs = [(key, event) for key, event in valid if key == roller]
    count = 0 if advance.mode == "auto" else SHORT_RUN if len(dice) <= SHORT_RUN else TAIL
    first = max(0, len(theirs) - count)
    # A Fate point is spent to see one roll, however early in the run it lies.
    fated = {key for key, die in dice.items() if die.replaces}
    return [*(item for item in theirs[:first] if item[1].die in fated), *theirs[first:]]


def _line(run: Run, now: int, *, veil: bool) -> str:
    """What the advance has done to a character, in bold, and then where they stand."""
    state, sign = run.standing.shown(veil=veil), "🥱 " if run.alerted else ""
    if run.waiting_at is not None:
        state, sign = f"{state} at {moment(run.waiting_at, now)}", "🎲 "
    return sign + dotted(bold(run.start.name), run.tally and bold(run.tally), plain(state))
