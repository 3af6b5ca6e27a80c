"""Applies an undo step's snapshot to the game, for both undo and Redo.

Only the parts that the step changed are restored. Dice that players have rolled since are kept, and
their tests are judged again against the restored state.

Throughout, `saved` is the snapshot or its world, and `current` is the world before restoring.
"""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from msgspec.structs import replace

from bot.services.advance import between_advances, replay, waiting_orders
from bot.services.advance.changed_rules import recheck
from bot.services.characters.names import rename_clashing_npcs
from bot.services.core.consequences import AdvanceUndone, CharacterEvents, RollsCalled
from bot.services.core.projection import visible
from bot.services.core.stored.game import Game, RunningClock, World
from bot.services.core.stored.records import Coverage, Snapshot
from bot.services.core.stored.upgrades import old_undo_steps
from bot.services.core.unit_of_work import UnitOfWork
from bot.services.core.use_case import WorkAnd
from rules.engine.advance import Advance, Run, minute_of_roll
from rules.engine.dice import no_dice
from rules.engine.orders import Leave

T = TypeVar("T")


def restore(
    work: UnitOfWork, saved: Snapshot, covers: Coverage, *, undoing: bool
) -> WorkAnd[replay.News]:
    """Restore the parts of the game that `covers` lists, from the snapshot `saved`.

    If a running clock has moved on since the step, the restored characters are played forward to
    the present. What happens to them on the way is returned as well.
    """
    current, news = work.world, replay.News()
    if covers.scope == "import":
        work = _restore_table_and_people(work, saved, covers)
    else:
        work = _restore_table(work, saved, covers)
    if covers.scope == "parts":
        work, news = _restore_parts(work, saved.world, covers)
    elif covers.scope == "time" and current.card_id == saved.world.card_id and current.advance:
        work = _restore_same_advance(work, saved.world, covers, undoing=undoing)
    else:
        work = _restore_different_advance(work, current, saved.world, undoing=undoing)
    rules_changed = covers.scope == "parts" and work.table.mechanics != work.before.table.mechanics
    if work.world.advance and (rules_changed or work.world.advance.unchecked):
        advance = old_undo_steps.toggle_history_flags(work.world.advance, covers)
        work = recheck(work.with_world(advance=advance))
    if covers.scope != "parts" or covers.running_clock:
        work = work.with_world(
            running=_choose_running_clock(work, saved.world, covers, undoing=undoing)
        )
    return _move_card_to_present_channel(work, current), news


def _choose_running_clock(
    work: UnitOfWork, saved: World, covers: Coverage, *, undoing: bool
) -> RunningClock | None:
    """Return the snapshot's running clock, paused unless it is safe for it to run.

    Time that a running clock adds is a new undo step, and a new step discards everything that could
    be redone. So an undo never starts a clock, and a Redo starts one only if it is the last Redo. A
    clock that is running already, and only gets its old rate back, keeps running.
    """
    clock, was = saved.stopped_clock, work.before.world.running
    only_changes_rate = covers.scope == "parts" and was is not None and not was.paused
    may_run = only_changes_rate or not (undoing or work.campaign.undone_steps)
    return clock if clock is None or may_run else replace(clock, paused=True)


def _restore_table_and_people(work: UnitOfWork, saved: Snapshot, covers: Coverage) -> UnitOfWork:
    """Replace the table and the people with the snapshot's, to undo or redo an import.

    If someone has changed the GMs since, the present GMs stay.
    """
    people, present = saved.people, work.game.people
    if covers.gms not in ((), present.gms + present.gm_roles):
        importer = None if people.importer is None else work.caller.user_id
        people = replace(people, gms=present.gms, gm_roles=present.gm_roles, importer=importer)
    return work.with_game(Game(saved.table, people, work.world))


def _restore_table(work: UnitOfWork, saved: Snapshot, covers: Coverage) -> UnitOfWork:
    """Restore the table's changed fields and reminders, and whether an import is unconfirmed."""
    kept = [reminder for reminder in work.table.reminders if reminder not in covers.reminders]
    back = old_undo_steps.reminders_to_restore(saved, work.game.people.gms)
    work = work.with_reminders([*kept, *back])
    work = work.with_table(**{name: getattr(saved.table, name) for name in covers.table_fields})
    if covers.importer:
        # The caller becomes the importer, because the original one may no longer be a GM.
        on_hold = saved.people.importer is not None
        work = work.with_people(importer=work.caller.user_id if on_hold else None)
        work = work.plus(RollsCalled()) if work.world.is_waiting and not on_hold else work
    return work


def _restore_parts(work: UnitOfWork, saved: World, covers: Coverage) -> WorkAnd[replay.News]:
    """Restore some characters, with their runs and orders, without changing the game's time.

    The restored characters are then played forward to that time.
    """
    current = work.world
    back = [character for character in saved.characters if character.id in covers.characters]
    work = work.without_characters(covers.characters).with_characters(back)
    work = work.with_world(
        orders=(*_remove_last_matches(current.orders, covers.orders), *saved.orders),
        later_orders=(
            *_remove_last_matches(current.later_orders, covers.later_orders),
            *saved.later_orders,
        ),
    )
    work = _restore_runs(work, saved, covers)
    public_names = [character.name for character in visible(work.world.characters)]
    work = rename_clashing_npcs(work, public_names, ())
    replayed = _ids_to_replay(work, saved, covers)
    rest = [character for character in back if character.id not in replayed]
    work, news = between_advances.catch_up_without_dice(work, rest, saved.clock)
    if current.advance and replayed:
        work, more = _replay_characters(
            work, current.advance, replayed, current.clock, current.running
        )
        news += more
    in_order = sorted(work.world.characters, key=lambda character: character.id)
    return work.with_world(characters=tuple(in_order)), news


def _restore_runs(work: UnitOfWork, saved: World, covers: Coverage) -> UnitOfWork:
    """Restore the listed characters' runs, which are their parts in the latest advance."""
    advance = work.world.advance
    if advance is None or not covers.runs:
        return work
    saved_runs = {run.start.id: run for run in saved.advance.runs} if saved.advance else {}
    runs = []
    for run in advance.runs:
        if run.start.id not in covers.runs:
            runs.append(run)
        elif saved_run := saved_runs.pop(run.start.id, None):
            runs.append(_keep_later_dice(saved_run, run, advance, covers))
    # The saved runs that are left belong to characters whom the step took out of the advance.
    advance = replace(advance, runs=(*runs, *saved_runs.values()))
    obeyed = tuple(key for key in work.world.obeyed if advance.run_of(key))
    return work.with_world(advance=advance, obeyed=obeyed)


def _ids_to_replay(work: UnitOfWork, saved: World, covers: Coverage) -> set[int]:
    """Return the characters whose state must be worked out again from the advance's start.

    These are the ones whose run or orders were restored, and restored ones who have a re-rolled or
    corrected die.
    """
    world, advance = work.world, work.world.advance
    if advance is None:
        return set()
    orders = (*covers.orders, *covers.later_orders, *saved.orders, *saved.later_orders)
    ids = {*covers.runs, *(order.character_id for order in orders)}
    amended = (
        run for run in advance.runs if any(r.replaces or r.mistyped for r in run.rolls.values())
    )
    ids |= {run.start.id for run in amended}.intersection(covers.characters)
    has_left = {order.character_id for order in covers.orders if order.deed == Leave()}
    return ids & (world.amendable | has_left)


def _restore_same_advance(
    work: UnitOfWork, saved: World, covers: Coverage, *, undoing: bool
) -> UnitOfWork:
    """Undo or redo a step that moved the end of the latest advance, or the time after it.

    Such a step is an extension, a stop, or time that a running clock added. The card stays the
    same.
    """
    current, restored = work.world, saved.advance
    assert current.advance is not None and restored is not None
    if undoing:
        covers = old_undo_steps.infer_rolled_for_players(covers, current.advance, restored)
    present = {run.start.id: run for run in current.advance.runs}
    runs = tuple(
        _keep_later_dice(run, present.get(run.start.id, run), restored, covers)
        for run in restored.runs
    )
    reminded = (
        saved.reminded_until if undoing else min(current.reminded_until, saved.reminded_until)
    )
    world = replace(saved, advance=replace(restored, runs=runs), card=current.card)
    work = work.with_game(replace(work.game, world=world))
    work = work.plus(AdvanceUndone() if undoing else RollsCalled())
    changed = {run.start.id for run in runs if run != present.get(run.start.id)} & world.amendable
    if changed:
        work, _ = _replay_characters(work, current.advance, changed, saved.clock, None)
    # Players' rolls since the step may have taken time past a reminder. It is not sent again.
    reminded = max(reminded, min(current.reminded_until, work.world.clock)) if undoing else reminded
    return _cut_off_chart(work.with_world(reminded_until=reminded), changed)


def _keep_later_dice(restored: Run, present: Run, advance: Advance, covers: Coverage) -> Run:
    """Return the `restored` run, plus the dice that were rolled in `present` after the step.

    Dice that the step itself rolled are discarded, and so are dice for tests after the advance
    ends.
    """
    known = restored.known_rolls

    def is_kept(key: str) -> bool:
        minute = minute_of_roll(key)
        is_in_time = minute is not None and minute <= advance.end
        return key in known or (is_in_time and not covers.rolled_for_players)

    later = {key: roll for key, roll in present.known_rolls.items() if is_kept(key)}
    if all(known.get(key) == roll for key, roll in later.items()):
        return restored
    return replace(restored, rolls=known | later, unused_rolls={})


def _replay_characters(
    work: UnitOfWork, logged: Advance, ids: set[int], clock: int, running: RunningClock | None
) -> WorkAnd[replay.News]:
    """Play these characters again from the advance's start, without rolling any new dice.

    `logged` is the advance as the log last described it. If a running clock had taken time past the
    advance's end, the characters are played on to `clock`.
    """
    advance, reminded = work.world.advance, work.world.reminded_until
    assert advance is not None
    work = work.with_world(clock=min(clock, advance.end))
    work, _ = replay.revise_runs(work, logged, advance, dict.fromkeys(ids, no_dice))
    # These orders are in the log already, unless the advance was still waiting for rolls. So the
    # consequences of carrying them out again are dropped.
    obeyed = waiting_orders.carry_out_if_advance_arrived(work, ids)
    work = obeyed if logged.waiting else replace(obeyed, consequences=work.consequences)
    if clock <= advance.end or work.world.is_waiting:
        return work, []
    work = work.with_world(clock=clock, running=running, reminded_until=reminded)
    return between_advances.play_again(work, ids, may_roll=False)


def _restore_different_advance(
    work: UnitOfWork, current: World, saved: World, *, undoing: bool
) -> UnitOfWork:
    """Replace the whole world, to undo or redo a step that began an advance or was an import."""
    # An import switches to another log, which already tells the story of its own game.
    same_log = work.table.log_epoch == work.before.table.log_epoch
    work = work.plus(AdvanceUndone() if undoing else RollsCalled())
    if not same_log:
        return work.with_game(replace(work.game, world=saved))
    if not undoing:
        work = work.plus(*_roll_events_of_advance(work, saved))
        # The reminders that the redone advance passes are sent again.
        saved = replace(saved, reminded_until=min(current.reminded_until, saved.reminded_until))
    elif current.card_id != saved.card_id:
        work = _log_rolls_as_withdrawn(work, current)
    return _cut_off_chart(work.with_game(replace(work.game, world=saved)), set())


def _log_rolls_as_withdrawn(work: UnitOfWork, world: World) -> UnitOfWork:
    withdrawn = [
        CharacterEvents(rolls.character, [replay.withdrawn(event) for event in rolls.events])
        for rolls in _roll_events_of_advance(work, world)
    ]
    return work.plus(*withdrawn)


def _cut_off_chart(work: UnitOfWork, replayed: set[int]) -> UnitOfWork:
    """Log a chart point at the restored time for each character who was not `replayed`.

    A new point replaces all later ones, so the timeline chart stops showing the undone time.
    """
    others = [] if work.world.is_waiting else work.world.characters
    ended = (
        CharacterEvents(one, (), work.timeline(one).chart_points)
        for one in others
        if one.id not in replayed
    )
    return work.plus(*ended)


def _roll_events_of_advance(work: UnitOfWork, world: World) -> Iterator[CharacterEvents]:
    """Replay the world's latest advance, and yield each character's rolls as log events."""
    advance = world.advance
    for run in advance.runs if advance else ():
        if advance and not run.is_history:
            timeline = replay.replay(work, advance, run).timeline
            yield CharacterEvents(
                run.start, [e for e in timeline.events if e.roll_key], timeline.chart_points
            )


def _move_card_to_present_channel(work: UnitOfWork, current: World) -> UnitOfWork:
    """Correct the restored card's channel, since the campaign may have moved after the step."""
    if (card := work.world.card) is None:
        return work
    same = current.card if current.card_id == card.id else None
    channel_id = same.channel_id if same else work.caller.channel_id
    return work.with_world(card=replace(card, channel_id=channel_id))


def _remove_last_matches(items: Sequence[T], gone: Sequence[T]) -> list[T]:
    """Remove each of `gone` from `items` once. If it occurs twice, the later one is removed."""
    kept = list(reversed(items))
    for item in gone:
        if item in kept:
            kept.remove(item)
    return kept[::-1]
