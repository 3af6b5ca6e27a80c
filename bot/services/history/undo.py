"""`/undo` and Redo. Each swaps what a step changed with the snapshot of its other side."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from bot.services.core.caller import Caller
from bot.services.core.campaigns import Act, Campaigns, Done
from bot.services.core.commit import rows, undo_steps
from bot.services.core.consequences import Acted, Rewound, Stored
from bot.services.core.report import Report
from bot.services.core.stored.codec import from_json, unpack
from bot.services.core.stored.game import Game
from bot.services.core.stored.records import Coverage, Snapshot, Step
from bot.services.core.stored.upgrades import old_undo_steps
from bot.services.core.unit_of_work import UnitOfWork
from bot.services.core.use_case import WorkAnd, service
from bot.services.history import what_was_restored
from bot.services.history.restoring import restore
from bot.store.database import AnyRow
from bot.store.queries import Queries
from rules.engine.facts import ROLLS
from rules.errors import Refusal

PACKED_BYTES_PER_STEP = 50
NOT_YOURS = (
    "You can undo your own change while it is the campaign's latest, and never a roll. "
    "For anything else, ask the GM."
)
CLOCK_STANDS = "The running clock is paused. /clock action: resume starts it again."
NO_REDO = (
    "That can't be redone now: it is already back, play has moved on, or a later undo must be "
    "redone first."
)


class Swapped(NamedTuple):
    step: Step
    undone: bool
    # What is now as it was.
    restored: Report


@service
async def undo(campaigns: Campaigns, caller: Caller, step_id: int | None = None) -> Done[Swapped]:
    """A button says which step it was drawn for."""
    return await campaigns.run(caller, read=partial(_undoing, campaigns.queries, step_id))


async def could_undo(campaigns: Campaigns, caller: Caller) -> bool:
    """Tries the caller's undo, and stores nothing."""

    async def read(work: UnitOfWork) -> Act[Swapped]:
        undo_it = await _undoing(campaigns.queries, None, work)
        return lambda work: (work, undo_it(work)[1])

    try:
        await campaigns.run(caller, read=read)
    except Refusal:
        return False
    return True


async def _undoing(queries: Queries, step_id: int | None, work: UnitOfWork) -> Act[Swapped]:
    work.require_confirmed()
    row = await latest_done(queries, work)
    if not work.is_gm and not (row and read_step(row).actor == work.caller.user_id):
        raise Refusal(NOT_YOURS)
    if row is None:
        raise Refusal("There is nothing left to undo.")
    if step_id not in (None, work.campaign.tag(read_step(row).id)):
        raise Refusal(
            f"That is no longer the latest change. The latest is {read_step(row).action}."
        )
    return lambda work: _swap(work, row, undoing=True)


@service
async def redo(campaigns: Campaigns, caller: Caller, step_id: int) -> Done[Swapped]:
    async def read(work: UnitOfWork) -> Act[Swapped]:
        row, dead_ends = await _undone_step(campaigns.queries, work, step_id)
        if caller.user_id != read_step(row).undone_by:
            work.require_gm("redo what someone else undid")
        # A secret step leaves Redo in place for the players' sake. The GM's could overwrite it.
        done = await latest_done(campaigns.queries, work)
        if done and done.number > row.number:
            raise Refusal(NO_REDO)
        return lambda work: _swap(_without_steps(work, dead_ends), row, undoing=False)

    return await campaigns.run(caller, read=read)


def read_step(row: AnyRow) -> Step:
    return from_json(Step, row.step)


async def latest_done(queries: Queries, work: UnitOfWork) -> AnyRow | None:
    """The latest step that stands, with its snapshot."""
    heading = await latest_heading(queries, work)
    return await queries.step(work.campaign.id, heading.number) if heading else None


async def latest_heading(queries: Queries, work: UnitOfWork) -> AnyRow | None:
    """The same without its snapshot, which may be large. To a player, secret steps aren't there."""
    number, undone = work.campaign.last_step + 1, set(work.campaign.undone_steps)
    while headings := await queries.steps_below(work.campaign.id, number):
        for row in headings:
            if row.number not in undone and (work.is_gm or not read_step(row).secret):
                return row
        number = headings[-1].number
    return None


async def _undone_step(
    queries: Queries, work: UnitOfWork, step_id: int
) -> tuple[AnyRow, list[int]]:
    """The step to redo, and the numbers of those that were made and undone after its undoing."""
    later: list[int] = []
    for number in reversed(work.campaign.undone_steps):
        row = await queries.step(work.campaign.id, number)
        if row is None or (read_step(row).secret and not work.is_gm):
            continue
        if work.campaign.tag(read_step(row).id) != step_id:
            later.append(number)
        elif all(other > number for other in later):
            return row, later
    raise Refusal(NO_REDO)


def _without_steps(work: UnitOfWork, numbers: Sequence[int]) -> UnitOfWork:
    kept = tuple(number for number in work.campaign.undone_steps if number not in numbers)
    drops = [rows.drop_step(work.campaign.id, number) for number in numbers]
    return work.with_campaign(undone_steps=kept).plus(Stored(drops))


def _swap(work: UnitOfWork, row: AnyRow, *, undoing: bool) -> WorkAnd[Swapped]:
    work.effort.spend(len(row.snapshot) // PACKED_BYTES_PER_STEP)
    before, step, other = work.before, read_step(row), unpack(row.ruleset, row.snapshot)
    covers = _find_coverage(work, step, other)
    if not work.is_gm:
        _require_the_players_own(work, step, other, covers)
    gms = before.people.gms + before.people.gm_roles
    if covers.scope == "import" and not undoing and covers.gms not in ((), gms):
        raise Refusal("The GMs have changed since that import was undone. Use /import again.")
    others = tuple(number for number in work.campaign.undone_steps if number != row.number)
    work = work.with_campaign(undone_steps=(*others, row.number) if undoing else others)
    action = f"{'undid' if undoing else 'redid'} {step.action}"
    work, meanwhile = restore(work.plus(Acted(action, step.secret)), other, covers, undoing=undoing)
    if not work.is_gm and any(event.kind in ROLLS for _, event in meanwhile):
        raise Refusal("The clock has run on, and tests would have come since. Ask the GM.")

    step = replace(step, undone_by=work.caller.user_id if undoing else None)
    this_side = undo_steps.snapshot(before, work, covers.scope)
    campaign_id = work.campaign.id
    writes = [
        rows.drop_step(campaign_id, row.number),
        rows.add_step(campaign_id, row.number, step, this_side),
        *(rows.drop_notice(campaign_id, text) for text in _untrue_news(work, covers)),
    ]
    same_log = covers.scope != "import"
    work, report = what_was_restored.tell(work, meanwhile, secret=step.secret, logged=same_log)
    clock = work.world.running
    if clock and clock.paused and (covers.running_clock or covers.scope != "parts"):
        report.footer = f"{report.footer} {CLOCK_STANDS}".strip()
    return work.plus(Stored(writes), Rewound()), Swapped(step, undoing, report)


def _find_coverage(work: UnitOfWork, step: Step, snapshot: Snapshot) -> Coverage:
    """Return the list of what the step changed. A step of version 1 did not store one."""
    if snapshot.covers:
        return snapshot.covers
    differences = undo_steps.snapshot(snapshot, work, "parts").covers
    assert differences is not None
    return old_undo_steps.infer_coverage(step, snapshot, work.game, differences, by_gm=work.is_gm)


def _require_the_players_own(work: UnitOfWork, step: Step, other: Game, covers: Coverage) -> None:
    """Rights are those of today, whatever they were when the step was made."""
    orders = (*covers.orders, *covers.later_orders, *other.world.orders, *other.world.later_orders)
    ids = {*covers.characters, *covers.runs, *(order.character_id for order in orders)}
    touched = (c for c in (*work.world.characters, *other.world.characters) if c.id in ids)
    is_theirs = all(character.owner == work.caller.user_id for character in touched)
    if step.by_gm or not (covers.is_a_players and is_theirs):
        raise Refusal(NOT_YOURS)
    earlier, advance = other.world.advance, work.world.advance
    for was in earlier.runs if earlier and covers.runs else ():
        if advance and (now := advance.run_of(was.start.id)) and undo_steps.has_new_dice(was, now):
            raise Refusal("A die has been rolled since that change, so only the GM can undo it.")


def _untrue_news(work: UnitOfWork, covers: Coverage) -> list[str]:
    """Notices that may still be waiting for the GM, about what has now not happened."""
    return [
        news.text
        for news in work.campaign.gm_news
        if covers.scope == "import"
        or news.minute > work.world.clock
        or news.character_id in covers.characters
    ]
