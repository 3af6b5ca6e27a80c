"""`/undo` and Redo. Each swaps what a step changed with the snapshot on its other side."""

import asyncio
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from bot.services import ledger, runs
from bot.services.caller import Caller
from bot.services.campaigns import Campaigns, Done
from bot.services.codec import adapter, read_snapshot
from bot.services.model import Game, Step
from bot.services.turn import Happening, Turn
from bot.store.database import AnyRow
from bot.store.writes import Op, Write
from rules.advance import Advance, Run
from rules.errors import Refusal
from rules.events import Die


class Rewound(NamedTuple):
    step: Step
    undone: bool
    moved_clock: bool
    paused_clock: bool


async def undo(campaigns: Campaigns, caller: Caller) -> Done[Rewound]:
    async def take_back(turn: Turn) -> Rewound:
        turn.require_confirmed()
        row = await campaigns.queries.step(turn.campaign.id, turn.campaign.depth)
        step = row and read_step(row)
        if not turn.is_gm and not (step and step.actor == caller.user_id and step.scope != "time"):
            raise Refusal(
                "You can undo your own change while it is the campaign's latest, and never a "
                "roll. For anything else, ask the GM to /undo."
            )
        if not (row and step):
            raise Refusal("There is nothing left to undo.")
        return await asyncio.to_thread(_swap, turn, row, replace(step, undone_by=caller.user_id))

    return await campaigns.run(caller, take_back)


async def redo(campaigns: Campaigns, caller: Caller, step_id: int) -> Done[Rewound]:
    async def put_back(turn: Turn) -> Rewound:
        row = await campaigns.queries.step(turn.campaign.id, turn.campaign.depth + 1)
        step = row and read_step(row)
        if not (row and step) or turn.campaign.tag(step.id) != step_id:
            raise Refusal(
                "That can't be redone now: it is already back, play has moved on, or a later "
                "undo must be redone first."
            )
        if caller.user_id != step.undone_by:
            turn.require_gm("redo what someone else undid")
        return await asyncio.to_thread(_swap, turn, row, replace(step, undone_by=None))

    return await campaigns.run(caller, put_back)


def read_step(row: AnyRow) -> Step:
    step: Step = adapter(Step).validate_json(row.step)
    return step


def replace_step(campaign_id: int, depth: int, step: Step, other_side: Game) -> list[Write]:
    drop = Write(Op.DROP_STEP, {"campaign_id": campaign_id, "depth": depth})
    return [drop, ledger.step_row(campaign_id, depth, step, other_side)]


def _swap(turn: Turn, row: AnyRow, step: Step) -> Rewound:
    turn.enter(step.scope)
    current, other = turn.game, read_snapshot(row.ruleset, row.snapshot)
    undoing, campaign = step.undone_by is not None, turn.campaign
    turn.writes += replace_step(campaign.id, row.depth, step, current)
    turn.campaign = replace(campaign, depth=row.depth - undoing)
    turn.action = f"{'undid' if undoing else 'redid'} {step.action}"
    turn.secret, turn.keeps_redo = step.secret, True

    restarted = other.running and replace(other.running, anchor=None)
    match step.scope:
        case "table":
            turn.become(other.with_world_of(current))
            confirmed = current.importer is not None and other.importer is None
            turn.calls_for_rolls = confirmed and current.is_waiting
        case "clock":
            turn.update(running=restarted)
        case "characters":
            # A running clock goes on as it was, and catches up past the notes it has told.
            ticking = current.running and current.running.anchor
            if not (ticking or turn.is_gm or other.clock == current.clock):
                raise Refusal("That would move the clock for everyone. Ask the GM to /undo.")
            told = current.notes_told_until if ticking else other.notes_told_until
            _restore(turn, replace(other, running=current.running, notes_told_until=told))
        case "time" if undoing:
            _go_back(turn, replace(other, running=restarted and replace(restarted, paused=True)))
        case "time":
            # The notes that it jumps are told again, unless it is another calendar's import.
            since = current if current.book == other.book else other
            told = min(since.notes_told_until, other.notes_told_until)
            _go_forward(turn, replace(other, running=restarted, notes_told_until=told))
    _follow_card(turn, current)
    running = turn.game.running
    moved = turn.game.clock != current.clock and not (running and running.anchor)
    return Rewound(step, undoing, moved, turn.undoes_advance and running is not None)


def _go_back(turn: Turn, earlier: Game) -> None:
    current, turn.undoes_advance = turn.game, True
    if current.advance and earlier.advance and current.card_id == earlier.card_id:
        turn.become(replace(earlier, notes_told_until=current.notes_told_until))
        _shorten(turn, replace(current.advance, sealed=False), earlier.advance)
    else:
        for character, events, _ in _rolls_beyond(turn, current, earlier):
            turn.happenings.append(Happening(character, [runs.withdrawn(e) for e in events], ()))
        _restore(turn, earlier)


def _go_forward(turn: Turn, later: Game) -> None:
    current, turn.calls_for_rolls = turn.game, True
    turn.become(later)
    turn.happenings += _rolls_beyond(turn, later, current)
    _restore(turn, later)


def _shorten(turn: Turn, extended: Advance, original: Advance) -> None:
    """Take back an extension alone. Answers and stops since then belong to the advance."""
    end = min(extended.end, original.end)
    stopped_at = end if end < original.destination else None
    shortened = replace(
        extended, destination=original.destination, stopped_at=stopped_at, mode=original.mode
    )
    asked = {run.start.id: run.dice for run in original.runs}

    def kept(run: Run) -> dict[str, Die]:
        # An extension in auto mode rolled for the players, and that is part of what is undone.
        if extended.mode == "play":
            return run.dice
        return {key: die for key, die in run.dice.items() if key in asked[run.start.id]}

    runs.revise(turn, extended, shortened, runs.everyone(shortened), kept)
    turn.update(notes_told_until=min(turn.game.notes_told_until, turn.game.clock))


def _restore(turn: Turn, other: Game) -> None:
    """Become `other`, and mark on the timeline where that leaves each character."""
    current = turn.opening
    turn.become(other)
    if current.book == other.book and not other.is_waiting:
        unchanged = set(current.characters) if current.clock == other.clock else set()
        changed = (character for character in other.characters if character not in unchanged)
        turn.happenings += [Happening(c, (), turn.timeline(c).marks) for c in changed]


def _rolls_beyond(turn: Turn, later: Game, earlier: Game) -> Iterator[Happening]:
    """The rolls in the later game's advance that the earlier game doesn't have."""
    if later.advance is None or later.book != earlier.book:
        return
    shared = earlier.advance if earlier.card_id == later.card_id else None
    had = {run.start.id: run.dice for run in shared.runs} if shared else {}
    for run in later.advance.runs:
        timeline = runs.replay(turn, later.advance, run).timeline
        rolls = [e for e in timeline.events if e.die and e.die not in had.get(run.start.id, ())]
        yield Happening(run.start, rolls, timeline.marks)


def _follow_card(turn: Turn, left: Game) -> None:
    """A card belongs where play is now: the campaign may have moved since the snapshot."""
    if card := turn.game.card:
        same = left.card if left.card_id == card.id else None
        turn.update(
            card=replace(card, channel_id=same.channel_id if same else turn.caller.channel_id)
        )
