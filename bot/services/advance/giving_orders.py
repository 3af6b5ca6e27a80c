"""Decides when a command about a character takes effect, so that none has to be refused.

Usually that is at once. While an advance is open (waiting for rolls), an effect or a change by the
GM comes just before the test that the character owes. Everything else waits until the advance
arrives, so that nobody dodges a test by going to bed.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from msgspec.structs import replace

from bot.services.advance import replay, waiting_orders
from bot.services.core.consequences import CharacterEvents
from bot.services.core.stored.limits import MAX_ORDERS_EACH
from bot.services.core.unit_of_work import UnitOfWork
from bot.services.core.use_case import WorkAnd
from rules.engine import character as model
from rules.engine import orders as deeds
from rules.engine.advance import Advance, Run, play
from rules.engine.character import Character, PlannedChange
from rules.engine.dice import as_if_passed, no_dice
from rules.engine.facts import ROLLS, Event
from rules.engine.obeying import do_deed, obey
from rules.engine.orders import AnyDeed, Order
from rules.engine.timeline import Timeline
from rules.errors import Refusal

Timing = Literal["now", "in the advance", "on arrival"]
# What is asked of one character.
Asked = tuple[Character, Sequence[AnyDeed]]


class Given(NamedTuple):
    """What one character was told to do, when it takes effect, and what it does to them."""

    deeds: Sequence[AnyDeed]
    timing: Timing
    # The character just before and just after. For an order that waits for the arrival, these
    # assume that they pass their tests.
    before: Timeline
    after: Timeline
    # Rolls that the bot made as a result, such as for a test called on an NPC in an open advance.
    rolled: Sequence[Event] = ()

    @property
    def identity(self) -> model.Identity:
        """Who the character is now. A change that has yet to take effect doesn't count."""
        return (self.after if self.timing == "now" else self.before).identity


def as_on_arrival(work: UnitOfWork) -> UnitOfWork:
    """The game as it is expected to stand on arrival, to plan from. It must never be stored."""
    if not work.world.is_waiting:
        return work
    characters = tuple(_on_arrival(work, one).character for one in work.world.characters)
    return work.with_world(clock=work.world.destination, characters=characters, advance=None)


def give(work: UnitOfWork, asked: Sequence[Asked]) -> WorkAnd[list[Given]]:
    """Carry out or queue what is asked of each character, and return what became of it.

    Anything that would change nothing, such as waking someone who is awake, is left out.
    """
    by_id, given = {character.id: character for character in work.world.characters}, list[Given]()
    replayable = work.world.amendable
    for character, theirs in asked:
        parts = _split_by_timing(work, by_id[character.id], theirs, character.id in replayable)
        given += [one for one in parts if one.after.events or _cancels_an_order(work, one)]
    work = _do_now(work, [one for one in given if one.timing == "now"], replayable)
    work, news = _add_to_runs(work, [one for one in given if one.timing != "now"])
    return work, [_with_its_rolls(one, news) for one in given]


def admit(work: UnitOfWork, newcomers: Sequence[Timeline]) -> UnitOfWork:
    """Add new characters. During an open advance they wait on the bench until it arrives."""
    if not work.world.is_waiting:
        return work.with_timelines(newcomers)
    waiting = [replace(one.character, benched_at=one.now) for one in newcomers]
    work = work.with_characters(waiting).plus(
        *(CharacterEvents(t.character, t.events) for t in newcomers)
    )
    coming = (one.identity.id for one in newcomers if one.benched_at is None)
    arrivals = [Order(key, deeds.Unbench(is_newcomer=True)) for key in coming]
    return waiting_orders.queue(_with_runs_for(work, waiting), arrivals)


def _with_its_rolls(given: Given, news: replay.News) -> Given:
    theirs = (event for one, event in news if one.id == given.identity.id and not event.withdrawn)
    rolled = [event for event in theirs if event.kind in ROLLS]
    return given._replace(rolled=rolled) if given.timing == "in the advance" else given


def _split_by_timing(
    work: UnitOfWork, character: Character, asked: Sequence[AnyDeed], is_replayable: bool
) -> list[Given]:
    """Sort what is asked of one character into: now, before their test, and on arrival."""
    world, advance = work.world, work.world.open_advance
    run = advance.run_of(character.id) if advance else None
    if advance and (renames := [deed for deed in asked if isinstance(deed, deeds.Rename)]):
        # A new name dodges no test, so it need not wait.
        others = [deed for deed in asked if deed not in renames]
        (present,) = replay.at_clock(work, [character])
        present.identity = character.identity
        return [
            _try_out(present, renames, "now"),
            *_split_by_timing(work, character, others, is_replayable),
        ]
    # Someone else's re-roll can reopen an advance after this character has been changed. Their run
    # can't be played again, so for them it is as if no advance were open.
    if advance is None or not (is_replayable or (character.benched and run is None)):
        return [_try_out(work.timeline(character, world.destination), asked, "now")]
    early = [
        deed for deed in asked if run and not run.end.benched and _comes_before_the_test(work, deed)
    ]
    late, given = [deed for deed in asked if deed not in early], []
    if run and early:
        minute = advance.end if run.waiting_at is None else run.waiting_at
        given.append(_try_out(work.timeline(run.end, minute), early, "in the advance"))
    if late and character.id in world.obeyed and not early:
        given.append(_try_out(work.timeline(character, advance.end), late, "now"))
    elif late:
        rivals = [Order(character.id, deed) for deed in late]
        given.append(_try_out(_on_arrival(work, character, rivals), late, "on arrival"))
    return given


def _comes_before_the_test(work: UnitOfWork, deed: AnyDeed) -> bool:
    return isinstance(deed, model.TakeDose) or (work.is_gm and isinstance(deed, model.Change))


def _try_out(start: Timeline, asked: Sequence[AnyDeed], timing: Timing) -> Given:
    """Do what is asked on a copy of the timeline, to see the character before and after."""
    before, after = start.fork(), start.fork()
    for deed in asked:
        do_deed(after, deed)
    return Given(asked, timing, before, after)


def _on_arrival(work: UnitOfWork, character: Character, but_for: Sequence[Order] = ()) -> Timeline:
    """The character as expected when the advance arrives, if they pass their waiting tests.

    Their queued orders are obeyed, apart from any that the new orders in `but_for` would replace.
    """
    advance = work.world.advance
    assert advance is not None
    run, timeline = advance.run_of(character.id), work.timeline(character, advance.end)
    if run and run.waiting_at is not None:
        start = work.timeline(run.start, advance.start)
        timeline = play(start, advance, run.known_rolls, as_if_passed).timeline
    for order in work.world.orders_of(character.id):
        # A queued handover or reveal is skipped, or the reply would give rights or secrets early.
        is_about_identity = isinstance(order.deed, deeds.HandOver | deeds.SetHidden)
        if not (is_about_identity or any(waiting_orders.replaces(new, order) for new in but_for)):
            obey(timeline, order)
    return timeline


def _cancels_an_order(work: UnitOfWork, given: Given) -> bool:
    """Whether it replaces a queued order, as a `/wake` replaces a `/sleep` that still waits."""
    key = given.identity.id
    new = [Order(key, deed) for deed in given.deeds] if given.timing == "on arrival" else []
    return any(
        waiting_orders.replaces(one, old) for one in new for old in work.world.orders_of(key)
    )


def _do_now(work: UnitOfWork, given: Sequence[Given], replayable: set[int]) -> UnitOfWork:
    """Apply the orders that take effect at once.

    A player may still re-roll a test of the last advance, which plays their character again from
    its start. So an order about sleep is remembered, to be obeyed again then. Any other change ends
    that character's chance to re-roll.
    """
    world, closing = work.world, []
    later, obeyed = list(world.later_orders), list(world.obeyed)
    for one in given:
        key, timeline = one.identity.id, one.after
        orders = [Order(key, deed, timeline.now) for deed in one.deeds]
        has_room = sum(order.character_id == key for order in later) < MAX_ORDERS_EACH
        if all(isinstance(deed, deeds.Rename) for deed in one.deeds):
            work = work.with_renamed(one.identity).plus(
                CharacterEvents(timeline.character, timeline.events)
            )
        elif key in replayable and has_room and all(order.still_allows_rerolls for order in orders):
            later += orders
            obeyed += [] if key in obeyed else [key]
            story = CharacterEvents(timeline.character, timeline.events, timeline.chart_points)
            work = work.with_characters([story.character]).plus(story)
        else:
            closing.append(timeline)
    leaving = [one.identity.id for one in given if deeds.Leave() in one.deeds]
    work = work.with_timelines(closing).without_characters(leaving)
    return work.with_world(later_orders=tuple(later), obeyed=tuple(obeyed))


def _add_to_runs(work: UnitOfWork, given: Sequence[Given]) -> WorkAnd[replay.News]:
    """Queue the orders for the arrival, and plan the other changes into the open advance."""
    if not given:
        return work, []
    ids = {one.identity.id for one in given}
    work = _with_runs_for(work, [one for one in work.world.characters if one.id in ids])
    for_arrival = (one for one in given if one.timing == "on arrival")
    work = waiting_orders.queue(
        work, [Order(one.identity.id, deed) for one in for_arrival for deed in one.deeds]
    )
    early = {one.identity.id: one for one in given if one.timing == "in the advance"}
    before = work.world.advance
    assert before is not None
    runs = tuple(_with_planned_changes(run, early.get(run.start.id)) for run in before.runs)
    _require_room(work, replace(before, runs=runs), ids)
    if not early:
        return work, []
    return replay.revise(work, before, replace(before, runs=runs), dict.fromkeys(early, no_dice))


def _with_planned_changes(run: Run, given: Given | None) -> Run:
    if given is None:
        return run
    owed = run.waiting_for.key if run.waiting_for else ""
    changes = (_with_unique_test_id(run, d) for d in given.deeds if isinstance(d, model.Change))
    new = (PlannedChange(given.before.now, owed, change) for change in changes)
    planned = sorted((*run.start.planned, *new), key=lambda one: one.minute)
    return replace(run, start=replace(run.start, planned=tuple(planned)))


def _with_unique_test_id(run: Run, change: model.Change) -> model.Change:
    """Dice are stored by minute and test id, so a second test in one minute needs a new id."""
    if not isinstance(change, model.CallTest):
        return change
    calls = (one.change for one in run.start.planned if isinstance(one.change, model.CallTest))
    earlier = (*run.start.called_tests, *(call.test for call in calls))
    new_id = 1 + max((test.id for test in earlier), default=0)
    return replace(change, test=replace(change.test, id=new_id))


def _with_runs_for(work: UnitOfWork, characters: Sequence[Character]) -> UnitOfWork:
    """Add these characters to the open advance, if being on the bench had left them out of it."""
    advance = work.world.advance
    assert advance is not None
    have_runs = {run.start.id for run in advance.runs}
    added = (Run(one, one) for one in characters if one.id not in have_runs)
    return work.with_world(advance=replace(advance, runs=(*advance.runs, *added)))


def _require_room(work: UnitOfWork, advance: Advance, ids: set[int]) -> None:
    for run in (run for run in advance.runs if run.start.id in ids):
        waiting = max(len(run.start.planned), len(work.world.orders_of(run.start.id)))
        if waiting > MAX_ORDERS_EACH:
            raise Refusal(
                f"One advance holds {MAX_ORDERS_EACH} changes to {run.start.name} at most. "
                "Let it arrive first."
            )
