"""Puts back the parts of a game that a snapshot covers, and nothing else."""

from collections.abc import Iterator

from msgspec.structs import replace

from bot.services.advance import arrival_orders, replay
from bot.services.advance.between_advances import bring_forward
from bot.services.advance.changed_rules import recheck
from bot.services.characters.names import make_way
from bot.services.core.commit import undo_steps
from bot.services.core.events import AdvanceUndone, Happened, RollsCalled
from bot.services.core.stored.game import Game, World
from bot.services.core.stored.records import Coverage, Snapshot, Step
from bot.services.core.unit_of_work import UnitOfWork
from bot.services.core.use_case import Change
from rules.engine.advance import Advance, Run
from rules.engine.dice import Roll
from rules.engine.orders import Order


def coverage_of(other: Snapshot, work: UnitOfWork, step: Step) -> Coverage:
    """A snapshot of version 1 is a whole game, of which its step's scope says what counts."""
    if other.covers:
        return other.covers
    now = work.game
    if other.table.log_epoch != now.table.log_epoch:
        return Coverage("import")
    if step.scope == "time":
        return Coverage("time")
    differences = undo_steps.snapshot(other, work, "parts").covers
    assert differences is not None
    if step.scope == "table":
        theirs = tuple(r for r in differences.reminders if r.author == step.actor)
        return replace(differences, characters=(), running_clock=False, reminders=theirs)
    if step.scope == "clock":
        return Coverage(running_clock=True)
    hidden = {c.id for c in (*now.world.characters, *other.world.characters) if c.hidden}
    ids = tuple(key for key in differences.characters if key in hidden or not step.secret)
    return Coverage("parts", differences.table_fields if work.is_gm else (), ids)


def restore(
    work: UnitOfWork, other: Snapshot, covers: Coverage, *, undoing: bool
) -> Change[replay.News]:
    current, news = work.world, replay.News()
    if covers.scope == "import":
        work = work.with_game(Game(other.table, other.people, other.world))
    else:
        work = _with_table(work, other, covers)
    if covers.scope == "parts":
        work, news = _with_characters(work, other.world, covers.characters)
        work = _with_orders(work, other.world.orders, covers.orders)
        if covers.running_clock:
            work = work.with_world(running=other.world.stopped_clock)
    else:
        work = _with_world(work, current, other.world, undoing=undoing)
    advance = work.world.advance
    rules_changed = covers.scope == "parts" and work.table.mechanics != work.before.table.mechanics
    if advance and rules_changed:
        runs = (
            replace(run, is_history=run.is_history != (run.start.id in covers.histories))
            for run in advance.runs
        )
        work = work.with_world(advance=replace(advance, runs=tuple(runs)))
    if advance and (rules_changed or advance.unchecked):
        work = recheck(work)
    return _with_card_here(work, current), news


def _with_table(work: UnitOfWork, other: Snapshot, covers: Coverage) -> UnitOfWork:
    kept = [reminder for reminder in work.table.reminders if reminder not in covers.reminders]
    # A whole snapshot holds everyone's reminders, and not only those that its step removed.
    back = [r for r in other.table.reminders if other.covers or r.author in work.game.people.gms]
    work = work.with_reminders([*kept, *back])
    work = work.with_table(**{name: getattr(other.table, name) for name in covers.table_fields})
    if covers.importer:
        # Whoever is GM now holds the import, since the GMs may have changed.
        on_hold = other.people.importer is not None
        work = work.with_people(importer=work.caller.user_id if on_hold else None)
        work = work.plus(RollsCalled()) if work.world.is_waiting and not on_hold else work
    return work


def _with_characters(work: UnitOfWork, other: World, ids: tuple[int, ...]) -> Change[replay.News]:
    """Time stays where it is: those who are put back catch up with it."""
    back = [character for character in other.characters if character.id in ids]
    work = work.with_world(characters=tuple(c for c in work.world.characters if c.id not in ids))
    work = make_way(work, [c.name for c in back if not c.hidden], ())
    work, news = bring_forward(work, back, other.clock)
    in_order = sorted(work.world.characters, key=lambda character: character.id)
    return work.with_world(characters=tuple(in_order)), news


def _with_orders(work: UnitOfWork, back: tuple[Order, ...], gone: tuple[Order, ...]) -> UnitOfWork:
    """An order that has been carried out since is taken back with what it did."""
    world = work.world
    has_lapsed = any(order not in world.orders for order in gone)
    if world.advance is None or has_lapsed or not (back or gone):
        return work
    ids = {order.character_id for order in (*back, *gone)}
    work = work.with_world(orders=tuple(order for order in world.orders if order not in gone))
    work = work.with_characters([run.end for run in world.advance.runs if run.start.id in ids])
    # The log has told of the orders that stay.
    work = replace(
        arrival_orders.settled(arrival_orders.queue(work, back), ids), events=work.events
    )
    return bring_forward(
        work, [c for c in work.world.characters if c.id in ids], world.advance.end
    )[0]


def _with_world(work: UnitOfWork, current: World, other: World, *, undoing: bool) -> UnitOfWork:
    same_log = work.table.log_epoch == work.before.table.log_epoch
    running = other.stopped_clock
    if undoing:
        running = running and replace(running, paused=True)
        work = work.plus(AdvanceUndone())
        if current.advance and other.advance and current.card_id == other.card_id:
            work = work.with_world(
                running=running,
                secret_destination=other.secret_destination,
                sleepless_since=other.sleepless_since,
            )
            return _shorten(work, current.advance, other.advance)
        for story in _rolls_beyond(work, current, other) if same_log else ():
            work = work.plus(Happened(story.character, list(map(replay.withdrawn, story.events))))
    else:
        work = work.plus(RollsCalled(), *(_rolls_beyond(work, other, current) if same_log else ()))
        if same_log:
            # The reminders that it passes are told again.
            other = replace(other, reminded_until=min(current.reminded_until, other.reminded_until))
    work = work.with_game(replace(work.game, world=replace(other, running=running)))
    if same_log and not other.is_waiting:
        work = work.plus(*(Happened(c, (), work.timeline(c).marks) for c in other.characters))
    return work


def _shorten(work: UnitOfWork, extended: Advance, original: Advance) -> UnitOfWork:
    """Take back an extension alone. Answers and stops since then belong to the advance."""
    end = min(extended.end, original.end)
    stopped_at = end if end < original.destination else None
    shortened = replace(
        extended, destination=original.destination, stopped_at=stopped_at, mode=original.mode
    )
    asked = {run.start.id: run.known_rolls for run in original.runs}
    starts = {run.start.id: run.start for run in original.runs}
    runs = (replace(run, start=starts[run.start.id]) for run in extended.runs)
    shortened = replace(shortened, runs=tuple(runs))

    def kept(run: Run) -> dict[str, Roll]:
        # An extension in auto mode rolled for the players, and that is part of what is undone.
        known = run.known_rolls
        if extended.mode == "play":
            return asked[run.start.id] | known
        return {key: known.get(key, roll) for key, roll in asked[run.start.id].items()}

    work = work.with_world(clock=end, clock_rolls=())
    work, _ = replay.revise(work, extended, shortened, replay.everyone(shortened), kept)
    return work.with_world(reminded_until=min(work.world.reminded_until, work.world.clock))


def _rolls_beyond(work: UnitOfWork, later: World, earlier: World) -> Iterator[Happened]:
    """The rolls in the later world's advance that the earlier world doesn't have."""
    if later.advance is None:
        return
    shared = earlier.advance if earlier.card_id == later.card_id else None
    had = {run.start.id: run.rolls for run in shared.runs} if shared else {}
    for run in (run for run in later.advance.runs if not run.is_history):
        timeline = replay.replay(work, later.advance, run).timeline
        known = had.get(run.start.id, ())
        rolls = [
            event for event in timeline.events if event.roll_key and event.roll_key not in known
        ]
        yield Happened(run.start, rolls, timeline.marks)


def _with_card_here(work: UnitOfWork, left: World) -> UnitOfWork:
    """A card belongs where play is now: the campaign may have moved since the snapshot."""
    if (card := work.world.card) is None:
        return work
    same = left.card if left.card_id == card.id else None
    channel_id = same.channel_id if same else work.caller.channel_id
    return work.with_world(card=replace(card, channel_id=channel_id))
