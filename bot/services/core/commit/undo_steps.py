"""Makes undo steps, by comparing the game before a change with the game after it.

A step's snapshot keeps the old values of only the parts that changed. So no use case has to know
how to reverse itself, and undoing one change leaves other things alone.
"""

from collections import defaultdict, deque
from collections.abc import Mapping
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from bot.services.core.commit import rows
from bot.services.core.consequences import Acted, Answered, ClockStep, Rewound
from bot.services.core.stored.game import Campaign, Game, People, RunningClock, Table, World
from bot.services.core.stored.records import Coverage, Scope, Snapshot, Step
from bot.services.core.unit_of_work import UnitOfWork
from bot.store.writes import Op, Write
from rules.engine.advance import Run
from rules.engine.orders import Order

T = TypeVar("T")


class UndoWrites(NamedTuple):
    writes: list[Write]
    # The campaign with `last_step`, `undone_steps`, `clock_time` and `clock_start` brought up to
    # date.
    campaign: Campaign


class _NewStep(NamedTuple):
    step: Step
    snapshot: Snapshot


def undo_writes(work: UnitOfWork, acted: Acted) -> UndoWrites:
    """Add an undo step if the work is one, and discard the undone steps if play has moved on."""
    campaign, writes = work.campaign, list[Write]()
    new = _make_step(work, acted)
    # A secret change doesn't end Redo. If it did, a player could tell that something had happened.
    is_public_step = new is not None and not new.step.secret
    is_public_roll = bool(work.all_of(Answered)) and not acted.secret
    if campaign.undone_steps and (is_public_step or is_public_roll):
        writes, campaign = _discard_undone_steps(work)
    if new:
        campaign = replace(campaign, last_step=campaign.last_step + 1)
        writes.append(rows.add_step(campaign.id, campaign.last_step, new.step, new.snapshot))
    return UndoWrites(writes, _track_clock_time(campaign, work, is_a_step=new is not None))


def take_snapshot(before: Game, work: UnitOfWork, scope: Scope) -> Snapshot:
    """Return a snapshot that would turn the game of `work` back into `before`."""
    after = work.game
    if scope == "import":
        covers = Coverage(scope, gms=after.people.gms + after.people.gm_roles)
        return Snapshot(before.table, before.people, before.world, covers=covers)
    table, covers = _changed_table_parts(before.table, after.table)
    world, covers = _changed_world_parts(before.world, after.world, covers, by_gm=work.is_gm)
    covers = replace(
        covers,
        scope=scope,
        importer=before.people.importer != after.people.importer,
        rolled_for_players=_has_rolled_for_players(before.world, after.world),
    )
    people = People(importer=before.people.importer)
    return Snapshot(table, people, before.world if scope == "time" else world, covers=covers)


def _make_step(work: UnitOfWork, acted: Acted) -> _NewStep | None:
    """Return the undo step for this work, or None if the work can't be undone on its own."""
    if clock_steps := work.all_of(ClockStep):
        step = Step(work.revision, None, clock_steps[-1].action)
        return _NewStep(step, take_snapshot(_game_at_clock_start(work), work, "time"))
    if acted.undo_scope is None:
        return None
    step = Step(work.revision, work.caller.user_id, acted.action, acted.secret, by_gm=work.is_gm)
    return _NewStep(step, take_snapshot(work.before, work, acted.undo_scope))


def _game_at_clock_start(work: UnitOfWork) -> Game:
    """Return the game as it was before the running clock added time that is in no step yet."""
    before, start = work.before, work.campaign.clock_start
    if start is None:
        return before
    world = replace(
        before.world,
        clock=start.clock,
        reminded_until=start.reminded_until,
        characters=start.characters,
    )
    return replace(before, world=world)


def _track_clock_time(campaign: Campaign, work: UnitOfWork, *, is_a_step: bool) -> Campaign:
    """Update the campaign's record of which running-clock time belongs to an undo step.

    After a step, an undo or a roll, the clock's time is counted afresh, so that undoing that time
    later doesn't take back the step, undo or roll as well.
    """
    if work.all_of(ClockStep):
        return replace(campaign, clock_start=None, clock_time="in a step")
    if is_a_step or work.all_of(Rewound):
        was_set = is_a_step and _rate_and_pause(work.before.world.running) != _rate_and_pause(
            work.world.running
        )
        return replace(
            campaign, clock_start=None, clock_time="needs a step" if was_set else "quiet"
        )
    if work.all_of(Answered):
        return replace(campaign, clock_start=None)
    return campaign


def _discard_undone_steps(work: UnitOfWork) -> UndoWrites:
    """Delete the steps that could be redone, and the logs of any undone imports."""
    campaign, last_step = work.campaign, work.campaign.last_step
    undone = set(campaign.undone_steps)
    while last_step in undone:
        last_step -= 1
    later_logs = {"campaign_id": campaign.id, "epoch": work.before.table.log_epoch}
    writes = [rows.drop_step(campaign.id, number) for number in campaign.undone_steps]
    writes.append(Write(Op.DROP_LATER_LOGS, later_logs))
    return UndoWrites(writes, replace(campaign, last_step=last_step, undone_steps=()))


def _changed_table_parts(before: Table, after: Table) -> tuple[Table, Coverage]:
    """Return a table with the old values of the changed fields, and which fields those are.

    Reminders are compared one by one. A player's `/remind` is not an undo step, so putting back the
    whole list could delete a reminder that a player has set since.
    """
    fields = {name: getattr(before, name) for name in Table.__struct_fields__}
    fields = {name: old for name, old in fields.items() if old != getattr(after, name)}
    fields.pop("reminders", None)
    removed = _subtract(before.reminders, after.reminders)
    table = replace(Table(before.name, before.ruleset), **fields, reminders=removed)
    added = _subtract(after.reminders, before.reminders)
    return table, Coverage(table_fields=tuple(fields), reminders=added)


def _changed_world_parts(
    before: World, after: World, covers: Coverage, *, by_gm: bool
) -> tuple[World, Coverage]:
    """Return a world with the old values of what changed, and `covers` extended to list it."""
    old, new = ({one.id: one for one in world.characters} for world in (before, after))
    old_runs, new_runs = _runs_by_character(before), _runs_by_character(after)
    ids, run_ids = _keys_that_differ(old, new), _keys_that_differ(old_runs, new_runs)
    if not by_gm:
        # If a player takes an NPC's name, the NPC is renamed. The player's undo must not touch that
        # NPC, so NPCs are left out of a player's step.
        npcs = {key for key, one in (old | new).items() if one.identity.npc}
        ids, run_ids = ([key for key in keys if key not in npcs] for keys in (ids, run_ids))
    runs = tuple(old_runs[key] for key in run_ids if key in old_runs)
    world = World(
        before.destination,
        tuple(old[key] for key in ids if key in old),
        advance=replace(before.advance, runs=runs, recent=()) if before.advance and runs else None,
        running=before.running,
        orders=_changed_orders(before.orders, after.orders),
        later_orders=_changed_orders(before.later_orders, after.later_orders),
    )
    return world, replace(
        covers,
        characters=tuple(ids),
        runs=tuple(run_ids),
        orders=_changed_orders(after.orders, before.orders),
        later_orders=_changed_orders(after.later_orders, before.later_orders),
        running_clock=_rate_and_pause(before.running) != _rate_and_pause(after.running),
    )


def _has_rolled_for_players(before: World, after: World) -> bool:
    """Whether the change rolled dice for characters whose players' rolls were awaited."""
    if before.card_id != after.card_id or not before.advance:
        return False
    runs = _runs_by_character(after)
    waited = ((run, runs.get(run.start.id, run)) for run in before.advance.waiting)
    return any(has_new_dice(was, now) for was, now in waited)


def has_new_dice(was: Run, now: Run) -> bool:
    """Whether `now` holds a rolled die that `was` lacks, or that differs from the one in `was`."""
    known = was.known_rolls
    return any(roll.faces and known.get(key) != roll for key, roll in now.known_rolls.items())


def _runs_by_character(world: World) -> dict[int, Run]:
    return {run.start.id: run for run in world.advance.runs} if world.advance else {}


def _keys_that_differ(old: Mapping[int, object], new: Mapping[int, object]) -> list[int]:
    return [key for key in {**old, **new} if old.get(key) != new.get(key)]


def _subtract(items: tuple[T, ...], to_remove: tuple[T, ...]) -> tuple[T, ...]:
    """Return `items` without `to_remove`. Duplicates count: (a, a, b) minus (a,) is (a, b)."""
    unmatched, remaining = list(to_remove), []
    for item in items:
        if item in unmatched:
            unmatched.remove(item)
        else:
            remaining.append(item)
    return tuple(remaining)


def _changed_orders(orders: tuple[Order, ...], compared_to: tuple[Order, ...]) -> tuple[Order, ...]:
    """Return each character's `orders`, starting at the first that differs from `compared_to`.

    The later orders are included even if they are the same, because an undo adds orders at the
    end of the list. If it added only the missing one, a `/sleep` that came before a `/watch`
    would then come after the `/watch`.
    """
    by_character = defaultdict[int, deque[Order]](deque)
    for order in compared_to:
        by_character[order.character_id].append(order)
    changed = []
    for order in orders:
        unmatched = by_character[order.character_id]
        if unmatched and unmatched[0] == order:
            unmatched.popleft()
        else:
            unmatched.clear()
            changed.append(order)
    return tuple(changed)


def _rate_and_pause(clock: RunningClock | None) -> tuple[float, bool] | None:
    return (clock.rate, clock.paused) if clock else None
