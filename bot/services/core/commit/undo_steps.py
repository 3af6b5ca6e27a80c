"""An undo step keeps only what it changed, so no use case has to know how to reverse itself."""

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
    # With its count of steps, and its note of the running clock's time, brought up to date.
    campaign: Campaign


def undo_writes(work: UnitOfWork, acted: Acted) -> UndoWrites:
    """Store the work's undo step if it is one, and end Redo if play has moved on."""
    campaign, writes = work.campaign, list[Write]()
    step = _step_of(work, acted)
    # Nothing secret may cost a player their Redo.
    has_moved_on = (step and not step[0].secret) or (work.all_of(Answered) and not acted.secret)
    if campaign.undone_steps and has_moved_on:
        writes, campaign = _end_redo(work)
    if step:
        campaign = replace(campaign, last_step=campaign.last_step + 1)
        writes.append(rows.add_step(campaign.id, campaign.last_step, *step))
    return UndoWrites(writes, _with_clock_noted(campaign, work, is_a_step=step is not None))


def snapshot(before: Game, work: UnitOfWork, scope: Scope) -> Snapshot:
    """What it takes to get from the game of `work` back to `before`."""
    after = work.game
    if scope == "import":
        covers = Coverage(scope, gms=after.people.gms + after.people.gm_roles)
        return Snapshot(before.table, before.people, before.world, covers=covers)
    table, covers = _table_parts(before.table, after.table)
    world, covers = _world_parts(before.world, after.world, covers, by_gm=work.is_gm)
    covers = replace(
        covers,
        scope=scope,
        importer=before.people.importer != after.people.importer,
        rolled_for_players=_has_rolled_for_players(before.world, after.world),
    )
    people = People(importer=before.people.importer)
    return Snapshot(table, people, before.world if scope == "time" else world, covers=covers)


def _step_of(work: UnitOfWork, acted: Acted) -> tuple[Step, Snapshot] | None:
    if work.all_of(ClockStep):
        since = _when_the_clock_set_off(work)
        action = f"the clock running on from {work.moment(since.world.clock)}"
        return Step(work.revision, None, action), snapshot(since, work, "time")
    if acted.undo_scope is None:
        return None
    step = Step(work.revision, work.caller.user_id, acted.action, acted.secret, by_gm=work.is_gm)
    return step, snapshot(work.before, work, acted.undo_scope)


def _when_the_clock_set_off(work: UnitOfWork) -> Game:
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


def _with_clock_noted(campaign: Campaign, work: UnitOfWork, *, is_a_step: bool) -> Campaign:
    """Each step, undo or roll is a new starting point for the time that the clock then runs."""
    if work.all_of(ClockStep):
        return replace(campaign, clock_start=None, clock_time="in a step")
    if is_a_step or work.all_of(Rewound):
        was_set = is_a_step and _setting(work.before.world.running) != _setting(work.world.running)
        return replace(
            campaign, clock_start=None, clock_time="needs a step" if was_set else "quiet"
        )
    if work.all_of(Answered):
        return replace(campaign, clock_start=None)
    return campaign


def _end_redo(work: UnitOfWork) -> tuple[list[Write], Campaign]:
    """The undone steps go, and with them the logs of any imports among them."""
    campaign, last_step = work.campaign, work.campaign.last_step
    undone = set(campaign.undone_steps)
    while last_step in undone:
        last_step -= 1
    dead_logs = {"campaign_id": campaign.id, "epoch": work.before.table.log_epoch}
    writes = [rows.drop_step(campaign.id, number) for number in campaign.undone_steps]
    writes.append(Write(Op.DROP_LATER_LOGS, dead_logs))
    return writes, replace(campaign, last_step=last_step, undone_steps=())


def _table_parts(before: Table, after: Table) -> tuple[Table, Coverage]:
    """Players' reminders are no steps, so reminders are put back one by one, and never whole."""
    fields = {name: getattr(before, name) for name in Table.__struct_fields__}
    fields = {name: old for name, old in fields.items() if old != getattr(after, name)}
    fields.pop("reminders", None)
    removed = _missing_from(after.reminders, before.reminders)
    table = replace(Table(before.name, before.ruleset), **fields, reminders=removed)
    added = _missing_from(before.reminders, after.reminders)
    return table, Coverage(table_fields=tuple(fields), reminders=added)


def _world_parts(
    before: World, after: World, covers: Coverage, *, by_gm: bool
) -> tuple[World, Coverage]:
    old, new = ({one.id: one for one in world.characters} for world in (before, after))
    old_runs, new_runs = _runs(before), _runs(after)
    ids, run_ids = _differing(old, new), _differing(old_runs, new_runs)
    if not by_gm:
        # A player's new name can push an NPC's aside. Their undo must never reach that NPC.
        npcs = {key for key, one in (old | new).items() if one.identity.npc}
        ids, run_ids = ([key for key in keys if key not in npcs] for keys in (ids, run_ids))
    runs = tuple(old_runs[key] for key in run_ids if key in old_runs)
    world = World(
        before.destination,
        tuple(old[key] for key in ids if key in old),
        advance=replace(before.advance, runs=runs, recent=()) if before.advance and runs else None,
        running=before.running,
        orders=_orders_unlike(after.orders, before.orders),
        later_orders=_orders_unlike(after.later_orders, before.later_orders),
    )
    return world, replace(
        covers,
        characters=tuple(ids),
        runs=tuple(run_ids),
        orders=_orders_unlike(before.orders, after.orders),
        later_orders=_orders_unlike(before.later_orders, after.later_orders),
        running_clock=_setting(before.running) != _setting(after.running),
    )


def _has_rolled_for_players(before: World, after: World) -> bool:
    if before.card_id != after.card_id or not before.advance:
        return False
    runs = _runs(after)
    waited = ((run, runs.get(run.start.id, run)) for run in before.advance.waiting)
    return any(has_new_dice(was, now) for was, now in waited)


def has_new_dice(was: Run, now: Run) -> bool:
    known = was.known_rolls
    return any(roll.faces and known.get(key) != roll for key, roll in now.known_rolls.items())


def _runs(world: World) -> dict[int, Run]:
    return {run.start.id: run for run in world.advance.runs} if world.advance else {}


def _differing(old: Mapping[int, object], new: Mapping[int, object]) -> list[int]:
    return [key for key in {**old, **new} if old.get(key) != new.get(key)]


def _missing_from(these: tuple[T, ...], others: tuple[T, ...]) -> tuple[T, ...]:
    """Those of `others` that `these` lack. Of two alike, one can be lacking."""
    left, missing = list(these), []
    for one in others:
        if one in left:
            left.remove(one)
        else:
            missing.append(one)
    return tuple(missing)


def _orders_unlike(these: tuple[Order, ...], others: tuple[Order, ...]) -> tuple[Order, ...]:
    """Of `others`, each character's orders from the first that differs in `these`.

    An undo adds orders at the end. If it added only the missing one, a `/sleep` that came before
    a `/watch` would then come after it.
    """
    theirs = defaultdict[int, deque[Order]](deque)
    for order in these:
        theirs[order.character_id].append(order)
    unlike = []
    for order in others:
        left = theirs[order.character_id]
        if left and left[0] == order:
            left.popleft()
        else:
            left.clear()
            unlike.append(order)
    return tuple(unlike)


def _setting(clock: RunningClock | None) -> tuple[float, bool] | None:
    return (clock.rate, clock.paused) if clock else None
