"""`/undo` and Redo. Each swaps what a step changed with the snapshot of its other side."""

from typing import NamedTuple

from msgspec.structs import replace

from bot.services.core.caller import Caller
from bot.services.core.campaigns import Act, Campaigns, Done
from bot.services.core.commit import rows, undo_steps
from bot.services.core.events import Acted, Stored
from bot.services.core.report import Report
from bot.services.core.stored.codec import from_json, unpack
from bot.services.core.stored.records import Step
from bot.services.core.unit_of_work import UnitOfWork
from bot.services.core.use_case import Change, service
from bot.services.history import what_was_restored
from bot.services.history.restoring import coverage_of, restore
from bot.store.database import AnyRow
from bot.store.queries import Queries
from rules.engine.facts import ROLLS
from rules.errors import Refusal

PACKED_BYTES_PER_STEP = 50
NOT_YOURS = (
    "You can undo your own change while it is the campaign's latest, and never a roll. "
    "For anything else, ask the GM to /undo."
)
NO_REDO = (
    "That can't be redone now: it is already back, play has moved on, or a later undo must be "
    "redone first."
)


class Rewound(NamedTuple):
    step: Step
    undone: bool
    # What is now as it was.
    restored: Report


@service
async def undo(campaigns: Campaigns, caller: Caller, step_id: int | None = None) -> Done[Rewound]:
    """A button says which step it was drawn for."""

    async def read(work: UnitOfWork) -> Act[Rewound]:
        work.require_confirmed()
        row = await latest_done(campaigns.queries, work)
        if not work.is_gm and not (row and read_step(row).actor == caller.user_id):
            raise Refusal(NOT_YOURS)
        if row is None:
            raise Refusal("There is nothing left to undo.")
        if step_id not in (None, work.campaign.tag(read_step(row).id)):
            latest = read_step(row).action
            raise Refusal(f"That is no longer the latest change. /undo takes back this: {latest}.")
        return lambda work: _swap(work, row, undoing=True)

    return await campaigns.run(caller, read=read)


@service
async def redo(campaigns: Campaigns, caller: Caller, step_id: int) -> Done[Rewound]:
    async def read(work: UnitOfWork) -> Act[Rewound]:
        row = await _latest_undone(campaigns.queries, work)
        if row is None or work.campaign.tag(read_step(row).id) != step_id:
            raise Refusal(NO_REDO)
        if caller.user_id != read_step(row).undone_by:
            work.require_gm("redo what someone else undid")
        # A secret step leaves Redo in place for the players' sake. The GM's could overwrite it.
        done = await latest_done(campaigns.queries, work)
        if done and done.number > row.number:
            raise Refusal(NO_REDO)
        return lambda work: _swap(work, row, undoing=False)

    return await campaigns.run(caller, read=read)


def read_step(row: AnyRow) -> Step:
    return from_json(Step, row.step)


async def latest_done(queries: Queries, work: UnitOfWork) -> AnyRow | None:
    """The latest step that stands. To a player, secret ones aren't there."""
    number, undone = work.campaign.last_step + 1, set(work.campaign.undone_steps)
    while headings := await queries.steps_below(work.campaign.id, number):
        for row in headings:
            if row.number not in undone and (work.is_gm or not read_step(row).secret):
                return await queries.step(work.campaign.id, row.number)
        number = headings[-1].number
    return None


async def _latest_undone(queries: Queries, work: UnitOfWork) -> AnyRow | None:
    for number in reversed(work.campaign.undone_steps):
        row = await queries.step(work.campaign.id, number)
        if row and (work.is_gm or not read_step(row).secret):
            return row
    return None


def _swap(work: UnitOfWork, row: AnyRow, *, undoing: bool) -> Change[Rewound]:
    work.effort.spend(len(row.snapshot) // PACKED_BYTES_PER_STEP)
    before, step, other = work.before, read_step(row), unpack(row.ruleset, row.snapshot)
    covers = coverage_of(other, work, step)
    gms = before.people.gms + before.people.gm_roles
    if covers.scope == "import" and not undoing and covers.gms not in ((), gms):
        raise Refusal("The GMs have changed since that import was undone. Use /import again.")
    if not work.is_gm and not covers.is_a_players:
        raise Refusal(NOT_YOURS)
    work = work.plus(Acted(f"{'undid' if undoing else 'redid'} {step.action}", step.secret))
    work, meanwhile = restore(work, other, covers, undoing=undoing)
    if not work.is_gm and any(event.kind in ROLLS for _, event in meanwhile):
        raise Refusal("The clock has run on, and tests would have come since. Ask the GM.")

    campaign = work.campaign
    step = replace(step, undone_by=work.caller.user_id if undoing else None)
    this_side = undo_steps.snapshot(before, work, covers.scope)
    writes = [
        rows.drop_step(campaign.id, row.number),
        rows.add_step(campaign.id, row.number, step, this_side),
    ]
    others = tuple(number for number in campaign.undone_steps if number != row.number)
    work = work.with_campaign(undone_steps=(*others, row.number) if undoing else others)
    same_log = covers.scope != "import"
    work, report = what_was_restored.tell(work, meanwhile, secret=step.secret, logged=same_log)
    if undoing and covers.scope != "parts" and work.world.running:
        report.footer += " The running clock is paused: /clock action: resume."
    return work.plus(Stored(writes)), Rewound(step, undoing, report)
