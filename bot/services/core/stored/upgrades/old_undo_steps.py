"""Fills in what the undo steps of earlier versions did not record.

This can't be done as a snapshot loads, because it depends on the game at the time of the undo.
"""

from collections.abc import Sequence

from msgspec.structs import replace

from bot.services.core.projection import secret
from bot.services.core.stored.game import Game, Reminder
from bot.services.core.stored.records import Coverage, Snapshot, Step
from rules.engine.advance import Advance


def infer_coverage(
    step: Step, snapshot: Snapshot, game: Game, differences: Coverage, *, by_gm: bool
) -> Coverage:
    """Work out what a step of version 1 changed. Its snapshot holds the whole game.

    `differences` lists all that differs between the snapshot and today's `game`. Some of that is
    not the step's doing, so the step's `scope` is used to choose. `by_gm` says whether a GM is
    undoing or redoing the step.
    """
    if snapshot.table.log_epoch != game.table.log_epoch:
        return Coverage("import")
    if step.scope == "time":
        return Coverage("time")
    if step.scope == "clock":
        return Coverage(running_clock=True)
    if step.scope == "table":
        return Coverage(
            table_fields=differences.table_fields,
            reminders=tuple(one for one in differences.reminders if one.author == step.actor),
            importer=differences.importer,
        )
    hidden = {one.id for one in secret((*game.world.characters, *snapshot.world.characters))}
    ids = tuple(key for key in differences.characters if key in hidden or not step.secret)
    return Coverage(table_fields=differences.table_fields if by_gm else (), characters=ids)


def reminders_to_restore(snapshot: Snapshot, gms: Sequence[int]) -> list[Reminder]:
    """Return the reminders that restoring this snapshot adds to the game.

    Today's snapshots hold only the reminders that their step removed. One of version 1 holds
    everyone's. Only the GMs' are taken from it, since a player may have cancelled theirs since.
    """
    if snapshot.covers:
        return list(snapshot.table.reminders)
    return [reminder for reminder in snapshot.table.reminders if reminder.author in gms]


def toggle_history_flags(advance: Advance, covers: Coverage) -> Advance:
    """Flip `is_history` on each run that a step of version 2 lists in `histories`.

    Such a step did not keep the runs that it changed, but only which had this flag flipped.
    """
    runs = (
        replace(run, is_history=not run.is_history) if run.start.id in covers.histories else run
        for run in advance.runs
    )
    return replace(advance, runs=tuple(runs))


def infer_rolled_for_players(covers: Coverage, present: Advance, restored: Advance) -> Coverage:
    """Set `rolled_for_players` for a step that is being undone and is older than that field.

    Back then, the only step that rolled the players' dice was one that extended an advance and
    switched it to auto mode.
    """
    return replace(covers, rolled_for_players=True) if present.mode != restored.mode else covers
