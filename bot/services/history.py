"""`/undo` and Redo. Each swaps the game with the snapshot on the other side of a step."""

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
from rules.advance import Advance
from rules.errors import Refusal


class Rewound(NamedTuple):
    step: Step
    undone: bool
    paused_clock: bool


async def undo(campaigns: Campaigns, caller: Caller) -> Done[Rewound]:
    async def take_back(turn: Turn) -> Rewound:
        turn.require_confirmed()
        row = await campaigns.queries.step(turn.campaign.id, turn.campaign.depth)
        step = row and _step(row)
        if not turn.is_gm and (not step or step.actor != caller.user_id or step.moves_time):
            raise Refusal(
                "You can undo your own change while it is the campaign's latest, and never a "
                "roll. For anything else, ask the GM to /undo."
            )
        if not (row and step):
            raise Refusal("There is nothing left to undo.")
        return await asyncio.to_thread(_swap, turn, row, replace(step, undone_by=caller.user_id))

    return await campaigns.run(caller, take_back, catch_up=False)


async def redo(campaigns: Campaigns, caller: Caller, step_id: int) -> Done[Rewound]:
    async def put_back(turn: Turn) -> Rewound:
        row = await campaigns.queries.step(turn.campaign.id, turn.campaign.depth + 1)
        step = row and _step(row)
        if not (row and step) or turn.campaign.id + step.id != step_id:
            raise Refusal(
                "That can't be redone now: it is already back, play has moved on, or a later "
                "undo must be redone first."
            )
        if caller.user_id != step.undone_by:
            turn.require_gm("redo what someone else undid")
        return await asyncio.to_thread(_swap, turn, row, replace(step, undone_by=None))

    return await campaigns.run(caller, put_back, catch_up=False)


def _step(row: AnyRow) -> Step:
    step: Step = adapter(Step).validate_json(row.step)
    return step


def _swap(turn: Turn, row: AnyRow, step: Step) -> Rewound:
    current, other = turn.game, read_snapshot(row.ruleset, row.snapshot)
    undoing, campaign = step.undone_by is not None, turn.campaign
    turn.writes += [
        Write(Op.DROP_STEP, {"campaign_id": campaign.id, "depth": row.depth}),
        ledger.step_row(campaign.id, row.depth, step, current),
    ]
    turn.campaign = replace(campaign, depth=row.depth - undoing)
    turn.action = f"{'undid' if undoing else 'redid'} {step.action}"
    turn.secret, turn.keeps_redo = step.secret, True
    turn.undoes_advance = undoing and step.moves_time
    turn.calls_for_rolls = not undoing and step.moves_time

    if undoing and (answered := _answers_to_keep(current, other)):
        _keep_answers(turn, answered, other)
    else:
        _restore(turn, other)
    _settle_time(turn, step, current)
    running = turn.game.running
    return Rewound(step, undoing, bool(turn.undoes_advance and running and running.paused))


def _answers_to_keep(current: Game, other: Game) -> Advance | None:
    """Rolls amend their advance, so they outlive the undoing of any later change."""
    now, then = current.advance, other.advance
    if not (now and then and current.card and other.card and current.card.id == other.card.id):
        return None
    # An extension in auto mode rolled for the players, and that is part of what is undone.
    if then.sealed or (now.mode, then.mode) == ("auto", "play"):
        return None
    now = replace(now, sealed=False)
    return None if now == then else now


def _keep_answers(turn: Turn, answered: Advance, other: Game) -> None:
    then, told = other.advance, turn.game.notes_told_until
    assert then is not None
    end = min(answered.end, then.end)
    stopped_at = end if end < then.destination else None
    kept = replace(answered, destination=then.destination, stopped_at=stopped_at, mode=then.mode)
    turn.become(replace(other, notes_told_until=told))
    runs.revise(turn, answered, kept, runs.everyone(kept))


def _restore(turn: Turn, other: Game) -> None:
    """Go back or forward to `other`, and log the dice and the marks that go or return with it."""
    current = turn.game
    same_book = current.book == other.book
    if same_book and turn.undoes_advance:
        for character, events, _ in _beyond(turn, current, other):
            turn.happenings.append(Happening(character, [runs.withdrawn(e) for e in events], ()))
    turn.become(other)
    if same_book and turn.calls_for_rolls:
        turn.happenings += _beyond(turn, other, current)
    if same_book and not other.is_waiting:
        unchanged = set(current.characters) if current.clock == other.clock else set()
        changed = (character for character in other.characters if character not in unchanged)
        turn.happenings += [Happening(c, (), turn.timeline(c).marks) for c in changed]


def _beyond(turn: Turn, later: Game, earlier: Game) -> Iterator[Happening]:
    """The rolls in the later game's advance that the earlier game doesn't have."""
    if not (later.advance and later.card):
        return
    shared = earlier.advance if earlier.card and earlier.card.id == later.card.id else None
    had = {run.start.id: run.dice for run in shared.runs} if shared else {}
    for run in later.advance.runs:
        timeline = runs.replay(turn, later.advance, run).timeline
        rolls = [e for e in timeline.events if e.die and e.die not in had.get(run.start.id, ())]
        yield Happening(run.start, rolls, timeline.marks)


def _settle_time(turn: Turn, step: Step, left: Game) -> None:
    """Keep notes from being lost or told twice, and a running clock from leaping."""
    game = turn.game
    running, told = game.running, game.notes_told_until
    if turn.calls_for_rolls:
        told = min(told, left.notes_told_until)
    if running and running.anchor and left.running and left.running.anchor and not step.moves_time:
        # The clock catches up again from the snapshot, past notes that were already told.
        told = max(told, left.notes_told_until)
    elif running:
        running = replace(running, anchor=None, paused=running.paused or turn.undoes_advance)
    turn.update(running=running, notes_told_until=told)
