"""Puts back the parts of a game that a snapshot covers, and nothing else.

Dice that have been rolled since are kept, and judged again.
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
    work: UnitOfWork, other: Snapshot, covers: Coverage, *, undoing: bool
) -> WorkAnd[replay.News]:
    """Also gives the tests that those who were put back would have met under a running clock."""
    current, news = work.world, replay.News()
    if covers.scope == "import":
        work = _with_imported_game(work, other, covers)
    else:
        work = _with_table(work, other, covers)
    if covers.scope == "parts":
        work, news = _with_parts(work, other.world, covers)
    elif covers.scope == "time" and current.card_id == other.world.card_id and current.advance:
        work = _with_same_advance(work, other.world, covers, undoing=undoing)
    else:
        work = _with_other_advance(work, current, other.world, undoing=undoing)
    rules_changed = covers.scope == "parts" and work.table.mechanics != work.before.table.mechanics
    if work.world.advance and (rules_changed or work.world.advance.unchecked):
        advance = old_undo_steps.toggle_history_flags(work.world.advance, covers)
        work = recheck(work.with_world(advance=advance))
    if covers.scope != "parts" or covers.running_clock:
        work = work.with_world(running=_clock(work, other.world, covers, undoing=undoing))
    return _with_card_here(work, current), news


def _clock(
    work: UnitOfWork, other: World, covers: Coverage, *, undoing: bool
) -> RunningClock | None:
    """A clock that ran on by itself would end every Redo, so only the last Redo may start one."""
    clock, was = other.stopped_clock, work.before.world.running
    only_changes_rate = covers.scope == "parts" and was is not None and not was.paused
    may_run = only_changes_rate or not (undoing or work.campaign.undone_steps)
    return clock if clock is None or may_run else replace(clock, paused=True)


def _with_imported_game(work: UnitOfWork, other: Snapshot, covers: Coverage) -> UnitOfWork:
    """The earlier GMs come back only if nobody has changed the GMs since the import."""
    people, present = other.people, work.game.people
    if covers.gms not in ((), present.gms + present.gm_roles):
        importer = None if people.importer is None else work.caller.user_id
        people = replace(people, gms=present.gms, gm_roles=present.gm_roles, importer=importer)
    return work.with_game(Game(other.table, people, work.world))


def _with_table(work: UnitOfWork, other: Snapshot, covers: Coverage) -> UnitOfWork:
    kept = [reminder for reminder in work.table.reminders if reminder not in covers.reminders]
    back = old_undo_steps.reminders_to_restore(other, work.game.people.gms)
    work = work.with_reminders([*kept, *back])
    work = work.with_table(**{name: getattr(other.table, name) for name in covers.table_fields})
    if covers.importer:
        # Whoever is GM now holds the import, since the GMs may have changed.
        on_hold = other.people.importer is not None
        work = work.with_people(importer=work.caller.user_id if on_hold else None)
        work = work.plus(RollsCalled()) if work.world.is_waiting and not on_hold else work
    return work


def _with_parts(work: UnitOfWork, other: World, covers: Coverage) -> WorkAnd[replay.News]:
    """Time stays where it is: those who are put back catch up with it."""
    current = work.world
    back = [character for character in other.characters if character.id in covers.characters]
    work = work.without_characters(covers.characters).with_characters(back)
    work = work.with_world(
        orders=(*_without(current.orders, covers.orders), *other.orders),
        later_orders=(*_without(current.later_orders, covers.later_orders), *other.later_orders),
    )
    work = _with_runs(work, other, covers)
    work = rename_clashing_npcs(
        work, [character.name for character in visible(work.world.characters)], ()
    )
    replayed = _to_play_again(work, current, other, covers)
    rest = [character for character in back if character.id not in replayed]
    work, news = between_advances.catch_up_without_dice(work, rest, other.clock)
    if current.advance and replayed:
        work, more = _played_again(work, current.advance, replayed, current.clock, current.running)
        news += more
    in_order = sorted(work.world.characters, key=lambda character: character.id)
    return work.with_world(characters=tuple(in_order)), news


def _with_runs(work: UnitOfWork, other: World, covers: Coverage) -> UnitOfWork:
    advance = work.world.advance
    if advance is None or not covers.runs:
        return work
    back = {run.start.id: run for run in other.advance.runs} if other.advance else {}
    runs = [
        _with_later_dice(back.pop(run.start.id), run, advance, covers)
        if run.start.id in covers.runs
        else run
        for run in advance.runs
        if run.start.id in back or run.start.id not in covers.runs
    ]
    advance = replace(advance, runs=(*runs, *back.values()))
    obeyed = tuple(key for key in work.world.obeyed if advance.run_of(key))
    return work.with_world(advance=advance, obeyed=obeyed)


def _to_play_again(work: UnitOfWork, current: World, other: World, covers: Coverage) -> set[int]:
    """Those whose state follows from their run and their orders, where either may have changed."""
    world, advance = work.world, work.world.advance
    if advance is None:
        return set()
    orders = (*covers.orders, *covers.later_orders, *other.orders, *other.later_orders)
    ids = {*covers.runs, *(order.character_id for order in orders)}
    amended = (
        run for run in advance.runs if any(r.replaces or r.mistyped for r in run.rolls.values())
    )
    ids |= {run.start.id for run in amended}.intersection(covers.characters)
    has_left = {order.character_id for order in covers.orders if order.deed == Leave()}
    return ids & (world.amendable | has_left)


def _with_same_advance(
    work: UnitOfWork, other: World, covers: Coverage, *, undoing: bool
) -> UnitOfWork:
    """Takes back, or brings back, an extension, a stop or the time that a clock has run."""
    current, restored = work.world, other.advance
    assert current.advance is not None and restored is not None
    if undoing:
        covers = old_undo_steps.infer_rolled_for_players(covers, current.advance, restored)
    present = {run.start.id: run for run in current.advance.runs}
    runs = tuple(
        _with_later_dice(run, present.get(run.start.id, run), restored, covers)
        for run in restored.runs
    )
    reminded = (
        other.reminded_until if undoing else min(current.reminded_until, other.reminded_until)
    )
    world = replace(other, advance=replace(restored, runs=runs), card=current.card)
    work = work.with_game(replace(work.game, world=world))
    work = work.plus(AdvanceUndone() if undoing else RollsCalled())
    changed = {run.start.id for run in runs if run != present.get(run.start.id)} & world.amendable
    if changed:
        work, _ = _played_again(work, current.advance, changed, other.clock, None)
    # A reminder that was told while players rolled on is not told a second time.
    reminded = max(reminded, min(current.reminded_until, work.world.clock)) if undoing else reminded
    return _with_trails_ended(work.with_world(reminded_until=reminded), changed)


def _with_later_dice(restored: Run, present: Run, advance: Advance, covers: Coverage) -> Run:
    """Dice that the step itself rolled go with it, and so do those past the advance's end."""
    known = restored.known_rolls

    def is_kept(key: str) -> bool:
        minute = minute_of_roll(key)
        is_in_time = minute is not None and minute <= advance.end
        return key in known or (is_in_time and not covers.rolled_for_players)

    later = {key: roll for key, roll in present.known_rolls.items() if is_kept(key)}
    if all(known.get(key) == roll for key, roll in later.items()):
        return restored
    return replace(restored, rolls=known | later, unused_rolls={})


def _played_again(
    work: UnitOfWork, told: Advance, ids: set[int], clock: int, running: RunningClock | None
) -> WorkAnd[replay.News]:
    """From the advance's start, and on to `clock` if a running clock had got further."""
    advance, reminded = work.world.advance, work.world.reminded_until
    assert advance is not None
    work = work.with_world(clock=min(clock, advance.end))
    work, _ = replay.revise_runs(work, told, advance, dict.fromkeys(ids, no_dice))
    # The log has told of these orders before, unless the advance arrives only now.
    obeyed = waiting_orders.carry_out_if_arrived(work, ids)
    work = obeyed if told.waiting else replace(obeyed, consequences=work.consequences)
    if clock <= advance.end or work.world.is_waiting:
        return work, []
    work = work.with_world(clock=clock, running=running, reminded_until=reminded)
    return between_advances.play_again(work, ids, may_roll=False)


def _with_other_advance(
    work: UnitOfWork, current: World, other: World, *, undoing: bool
) -> UnitOfWork:
    same_log = work.table.log_epoch == work.before.table.log_epoch
    is_same_card = current.card_id == other.card_id
    if undoing:
        work = work.plus(AdvanceUndone())
        for story in _rolls_of(work, current) if same_log and not is_same_card else ():
            work = work.plus(
                CharacterEvents(story.character, list(map(replay.withdrawn, story.events)))
            )
    else:
        work = work.plus(RollsCalled(), *(_rolls_of(work, other) if same_log else ()))
        if same_log:
            # The reminders that it passes are told again.
            other = replace(other, reminded_until=min(current.reminded_until, other.reminded_until))
    work = work.with_game(replace(work.game, world=other))
    return _with_trails_ended(work, set()) if same_log else work


def _with_trails_ended(work: UnitOfWork, replayed: set[int]) -> UnitOfWork:
    """The timeline chart drops whatever it has for a character after their latest mark."""
    others = [] if work.world.is_waiting else work.world.characters
    ended = (
        CharacterEvents(one, (), work.timeline(one).chart_points)
        for one in others
        if one.id not in replayed
    )
    return work.plus(*ended)


def _rolls_of(work: UnitOfWork, world: World) -> Iterator[CharacterEvents]:
    advance = world.advance
    for run in advance.runs if advance else ():
        if advance and not run.is_history:
            timeline = replay.replay(work, advance, run).timeline
            yield CharacterEvents(
                run.start, [e for e in timeline.events if e.roll_key], timeline.chart_points
            )


def _with_card_here(work: UnitOfWork, left: World) -> UnitOfWork:
    """A card belongs where play is now: the campaign may have moved since the snapshot."""
    if (card := work.world.card) is None:
        return work
    same = left.card if left.card_id == card.id else None
    channel_id = same.channel_id if same else work.caller.channel_id
    return work.with_world(card=replace(card, channel_id=channel_id))


def _without(items: Sequence[T], gone: Sequence[T]) -> list[T]:
    """Of two alike, only the later goes."""
    kept = list(reversed(items))
    for item in gone:
        if item in kept:
            kept.remove(item)
    return kept[::-1]
