"""An undo step keeps only what it changed, so no use case has to know how to reverse itself."""

from msgspec.structs import replace

from bot.services.core.commit import rows
from bot.services.core.stored.game import Game, People, RunningClock, Table, World
from bot.services.core.stored.records import Coverage, Scope, Snapshot
from bot.services.core.unit_of_work import UnitOfWork
from bot.store.writes import Op, Write


def snapshot(before: Game, work: UnitOfWork, scope: Scope) -> Snapshot:
    """What it takes to get from the game of `work` back to `before`."""
    after = work.game
    if scope == "import":
        covers = Coverage(scope, gms=after.people.gms + after.people.gm_roles)
        return Snapshot(before.table, before.people, before.world, covers=covers)

    fields = {name: getattr(before.table, name) for name in Table.__struct_fields__}
    fields = {name: old for name, old in fields.items() if old != getattr(after.table, name)}
    was, now = before.table.reminders, after.table.reminders
    fields.pop("reminders", None)
    table = Table(before.table.name, before.table.ruleset)
    table = replace(table, **fields, reminders=tuple(r for r in was if r not in now))

    old, new = ({c.id: c for c in game.world.characters} for game in (before, after))
    changed = [key for key in old | new if old.get(key) != new.get(key)]
    if not work.is_gm:
        # A player's name can push a hidden NPC's aside. Their undo must never reach that NPC.
        changed = [key for key in changed if not (new.get(key) or old[key]).hidden]
    characters = tuple(old[key] for key in changed if key in old)
    gone = tuple(order for order in before.world.orders if order not in after.world.orders)
    world = World(before.world.destination, characters, running=before.world.running, orders=gone)
    covers = Coverage(
        scope,
        tuple(fields),
        tuple(changed),
        tuple(reminder for reminder in now if reminder not in was),
        tuple(order for order in after.world.orders if order not in before.world.orders),
        histories=tuple(sorted(_histories(before) ^ _histories(after))),
        running_clock=_setting(before.world.running) != _setting(after.world.running),
        importer=before.people.importer != after.people.importer,
    )
    people = People(importer=before.people.importer)
    return Snapshot(table, people, before.world if scope == "time" else world, covers=covers)


def drop_undone(work: UnitOfWork) -> list[Write]:
    """Redo is over, so its steps go, and with them the logs of any imports among them."""
    campaign = work.campaign
    dead_logs = {"campaign_id": campaign.id, "epoch": work.before.table.log_epoch}
    steps = [rows.drop_step(campaign.id, number) for number in campaign.undone_steps]
    return [*steps, Write(Op.DROP_LATER_LOGS, dead_logs)]


def _histories(game: Game) -> set[int]:
    runs = game.world.advance.runs if game.world.advance else ()
    return {run.start.id for run in runs if run.is_history}


def _setting(clock: RunningClock | None) -> tuple[float, bool] | None:
    return (clock.rate, clock.paused) if clock else None
