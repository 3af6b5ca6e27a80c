"""`/undo` and Redo.

Both do the same thing: they swap the parts of the game that a step changed with the values in the
step's snapshot. After an undo, the snapshot therefore holds what Redo needs.
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from bot.services.advance import replay
from bot.services.core.caller import Caller
from bot.services.core.campaigns import Act, Campaigns, Done
from bot.services.core.commit import rows, undo_steps
from bot.services.core.consequences import Acted, Rewound, Stored
from bot.services.core.report import Report
from bot.services.core.stored.codec import from_json, unpack_snapshot
from bot.services.core.stored.game import Game
from bot.services.core.stored.records import Coverage, Snapshot, Step
from bot.services.core.stored.upgrades import old_undo_steps
from bot.services.core.unit_of_work import UnitOfWork
from bot.services.core.use_case import WorkAnd, service
from bot.services.history import what_was_restored
from bot.services.history.restoring import restore
from bot.store.database import AnyRow
from bot.store.queries import Queries
from bot.store.writes import Write
from rules.engine.facts import ROLLS
from rules.errors import Refusal

# Unpacking this many bytes of a snapshot counts as one step of `Effort`.
PACKED_BYTES_PER_STEP = 50
NOT_YOURS = (
    "You can undo your own change while it is the campaign's latest, and never a roll. "
    "For anything else, ask the GM."
)
CLOCK_IS_PAUSED = "The running clock is paused. /clock action: resume starts it again."
NO_REDO = (
    "That can't be redone now: it is already back, play has moved on, or a later undo must be "
    "redone first."
)


class Swapped(NamedTuple):
    """The result of an undo or a Redo."""

    step: Step
    # True for an undo, and false for a Redo.
    undone: bool
    # The lines that tell the user what was restored.
    restored: Report
    # The step that the reply's Redo button brings back, if there is one.
    to_redo: Step | None = None


@service
async def undo(campaigns: Campaigns, caller: Caller, step_id: int | None = None) -> Done[Swapped]:
    """Undo the latest step.

    An Undo button passes the `step_id` that it was drawn for, and is refused if that step is no
    longer the latest.
    """
    return await campaigns.run(caller, read=partial(_prepare_undo, campaigns.queries, step_id))


async def could_undo(campaigns: Campaigns, caller: Caller) -> bool:
    """Whether the caller's `/undo` would succeed now. It is tried, but nothing is stored."""

    async def read(work: UnitOfWork) -> Act[Swapped]:
        undo_it = await _prepare_undo(campaigns.queries, None, work)
        return lambda work: (work, undo_it(work)[1])

    try:
        await campaigns.run(caller, read=read)
    except Refusal:
        return False
    return True


async def _prepare_undo(queries: Queries, step_id: int | None, work: UnitOfWork) -> Act[Swapped]:
    """Load the step to undo, and return the use case that undoes it."""
    work.require_confirmed()
    row = await _load_latest_step(queries, work)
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
    """Redo the undone step that a Redo button names."""

    async def read(work: UnitOfWork) -> Act[Swapped]:
        row, abandoned = await _find_step_to_redo(campaigns.queries, work, step_id)
        if caller.user_id != read_step(row).undone_by:
            work.require_gm("redo what someone else undid")
        # A secret step doesn't discard the undone steps, since players would notice. So a GM may
        # see a newer step here, and redoing the older one could overwrite its changes.
        done = await _load_latest_step(campaigns.queries, work)
        if done and done.number > row.number:
            raise Refusal(NO_REDO)
        following = await _find_next_to_redo(campaigns.queries, work, row.number)

        def act(work: UnitOfWork) -> WorkAnd[Swapped]:
            work, swapped = _swap(_delete_undone_steps(work, abandoned), row, undoing=False)
            return work, swapped._replace(to_redo=following)

        return act

    return await campaigns.run(caller, read=read)


def read_step(row: AnyRow) -> Step:
    return from_json(Step, row.step)


async def _load_latest_step(queries: Queries, work: UnitOfWork) -> AnyRow | None:
    """Return the row that `find_latest_step` finds, including its snapshot."""
    latest = await find_latest_step(queries, work)
    return await queries.step(work.campaign.id, latest.number) if latest else None


async def find_latest_step(queries: Queries, work: UnitOfWork) -> AnyRow | None:
    """Return the row of the latest step that has not been undone, without its snapshot.

    For a player, secret steps are skipped as if they did not exist.
    """
    number, undone = work.campaign.last_step + 1, set(work.campaign.undone_steps)
    while page := await queries.steps_below(work.campaign.id, number):
        for row in page:
            if row.number not in undone and (work.is_gm or not read_step(row).secret):
                return row
        number = page[-1].number
    return None


async def _find_step_to_redo(
    queries: Queries, work: UnitOfWork, step_id: int
) -> tuple[AnyRow, list[int]]:
    """Return the row of the step to redo, and the numbers of the steps that this abandons.

    Steps must be redone in the reverse of the order in which they were undone. The exception is a
    step that was both made and undone after this one was undone: it is abandoned.
    """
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


async def _find_next_to_redo(queries: Queries, work: UnitOfWork, number: int) -> Step | None:
    """Return the public step that can be redone once the step with this number has been."""
    undone = work.campaign.undone_steps
    for earlier in reversed(undone[: undone.index(number)]):
        row = await queries.step(work.campaign.id, earlier)
        if row and not read_step(row).secret:
            return read_step(row)
    return None


def _delete_undone_steps(work: UnitOfWork, numbers: Sequence[int]) -> UnitOfWork:
    kept = tuple(number for number in work.campaign.undone_steps if number not in numbers)
    drops = [rows.drop_step(work.campaign.id, number) for number in numbers]
    return work.with_campaign(undone_steps=kept).plus(Stored(drops))


def _swap(work: UnitOfWork, row: AnyRow, *, undoing: bool) -> WorkAnd[Swapped]:
    """Undo or redo the step in `row`, and store the replaced values as its new snapshot."""
    work.effort.spend(len(row.snapshot) // PACKED_BYTES_PER_STEP)
    step, snapshot = read_step(row), unpack_snapshot(row.ruleset, row.snapshot)
    covers = _find_coverage(work, step, snapshot)
    if not work.is_gm:
        _require_player_rights(work, step, snapshot, covers)
    if covers.scope == "import" and not undoing:
        _require_same_gms(work, covers)

    work = _mark_as_undone(work, row.number, undone=undoing)
    work = work.plus(Acted(f"{'undid' if undoing else 'redid'} {step.action}", step.secret))
    work, meanwhile = restore(work, snapshot, covers, undoing=undoing)
    if not work.is_gm and any(event.kind in ROLLS for _, event in meanwhile):
        raise Refusal("The clock has run on, and tests would have come since. Ask the GM.")

    step = replace(step, undone_by=work.caller.user_id if undoing else None)
    writes = _swap_writes(work, row.number, step, covers)
    work, report = _report_swap(work, step, covers, meanwhile)
    to_redo = step if undoing else None
    return work.plus(Stored(writes), Rewound()), Swapped(step, undoing, report, to_redo)


def _require_same_gms(work: UnitOfWork, covers: Coverage) -> None:
    """Refuse to redo an import if that would overwrite a later change of GMs."""
    people = work.before.people
    if covers.gms not in ((), people.gms + people.gm_roles):
        raise Refusal("The GMs have changed since that import was undone. Use /import again.")


def _mark_as_undone(work: UnitOfWork, number: int, *, undone: bool) -> UnitOfWork:
    """Add the step to the campaign's list of undone steps, or take it off that list."""
    others = tuple(other for other in work.campaign.undone_steps if other != number)
    return work.with_campaign(undone_steps=(*others, number) if undone else others)


def _swap_writes(work: UnitOfWork, number: int, step: Step, covers: Coverage) -> list[Write]:
    """Replace the step's row with one that can reverse this swap, and delete outdated notices."""
    campaign_id = work.campaign.id
    snapshot = undo_steps.take_snapshot(work.before, work, covers.scope)
    return [
        rows.drop_step(campaign_id, number),
        rows.add_step(campaign_id, number, step, snapshot),
        *(rows.drop_notice(campaign_id, text) for text in _outdated_notices(work, covers)),
    ]


def _report_swap(
    work: UnitOfWork, step: Step, covers: Coverage, meanwhile: replay.News
) -> WorkAnd[Report]:
    # Undoing or redoing an import switches to another log, in which nothing has become untrue.
    work, report = what_was_restored.report_and_log(
        work, meanwhile, secret=step.secret, logged=covers.scope != "import"
    )
    clock = work.world.running
    if clock and clock.paused and (covers.running_clock or covers.scope != "parts"):
        report.footer = f"{report.footer} {CLOCK_IS_PAUSED}".strip()
    return work, report


def _find_coverage(work: UnitOfWork, step: Step, snapshot: Snapshot) -> Coverage:
    """Return the list of what the step changed. A step of version 1 did not store one."""
    if snapshot.covers:
        return snapshot.covers
    differences = undo_steps.take_snapshot(snapshot, work, "parts").covers
    assert differences is not None
    return old_undo_steps.infer_coverage(step, snapshot, work.game, differences, by_gm=work.is_gm)


def _require_player_rights(work: UnitOfWork, step: Step, snapshot: Game, covers: Coverage) -> None:
    """Refuse a player's undo or Redo unless they could make the same change themselves now.

    It must touch only characters who are theirs today, and no die may have been rolled since.
    """
    orders = (
        *covers.orders,
        *covers.later_orders,
        *snapshot.world.orders,
        *snapshot.world.later_orders,
    )
    ids = {*covers.characters, *covers.runs, *(order.character_id for order in orders)}
    touched = (c for c in (*work.world.characters, *snapshot.world.characters) if c.id in ids)
    is_theirs = all(character.owner == work.caller.user_id for character in touched)
    if step.by_gm or not (covers.is_allowed_for_players and is_theirs):
        raise Refusal(NOT_YOURS)
    earlier, advance = snapshot.world.advance, work.world.advance
    for was in earlier.runs if earlier and covers.runs else ():
        if advance and (now := advance.run_of(was.start.id)) and undo_steps.has_new_dice(was, now):
            raise Refusal("A die has been rolled since that change, so only the GM can undo it.")


def _outdated_notices(work: UnitOfWork, covers: Coverage) -> list[str]:
    """Return the texts of the GM's notices that are about something that was just undone."""
    return [
        news.text
        for news in work.campaign.gm_news
        if covers.scope == "import"
        or news.minute > work.world.clock
        or news.character_id in covers.characters
    ]
