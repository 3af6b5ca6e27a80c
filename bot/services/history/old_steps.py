"""Undo steps of version 1, which kept the whole game and no list of what had changed."""

from msgspec.structs import replace

from bot.services.core.commit import undo_steps
from bot.services.core.projection import secret
from bot.services.core.stored.records import Coverage, Snapshot, Step
from bot.services.core.unit_of_work import UnitOfWork


def coverage_of(other: Snapshot, work: UnitOfWork, step: Step) -> Coverage:
    """The step's scope says which of the differences from today's game are its own."""
    now = work.game
    if other.table.log_epoch != now.table.log_epoch:
        return Coverage("import")
    if step.scope == "time":
        return Coverage("time")
    if step.scope == "clock":
        return Coverage(running_clock=True)
    differences = undo_steps.snapshot(other, work, "parts").covers
    assert differences is not None
    if step.scope == "table":
        theirs = tuple(r for r in differences.reminders if r.author == step.actor)
        covers = Coverage(table_fields=differences.table_fields, reminders=theirs)
        return replace(covers, importer=differences.importer)
    hidden = {one.id for one in secret((*now.world.characters, *other.world.characters))}
    ids = tuple(key for key in differences.characters if key in hidden or not step.secret)
    return Coverage("parts", differences.table_fields if work.is_gm else (), ids)
