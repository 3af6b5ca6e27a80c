"""Orders, such as `/sleep`, that were given during the latest advance or after it.

Those given during it wait for its arrival. All are kept once carried out, because a re-roll plays a
character again from the advance's start, and they must then obey the orders again.
"""

from collections.abc import Collection, Sequence

from msgspec.structs import replace

from bot.services.core.consequences import Announced, CharacterEvents, GmTold
from bot.services.core.projection import is_secret, secret
from bot.services.core.unit_of_work import UnitOfWork
from bot.services.core.use_case import WorkAnd
from rules.engine import orders as deeds
from rules.engine.character import Character
from rules.engine.facts import Edited, Event, OrderLapsed
from rules.engine.obeying import obey
from rules.engine.orders import Order
from rules.engine.timeline import Timeline
from rules.wording import listed

# Within each of these groups, a character's new order replaces their waiting one.
_RIVALS = (
    (deeds.Sleep, deeds.Rest, deeds.Wake, deeds.BackToSleep),
    (deeds.SetRoutine,),
    (deeds.JoinRota, deeds.LeaveRota, deeds.TakePlace),
    (deeds.StayUp,),
)


def replaces(new: Order, old: Order) -> bool:
    """Whether a new order takes the place of an old one that is still waiting."""
    are_rivals = any(isinstance(new.deed, k) and isinstance(old.deed, k) for k in _RIVALS)
    return are_rivals and new.character_id == old.character_id


def queue(work: UnitOfWork, orders: Sequence[Order]) -> UnitOfWork:
    kept = (old for old in work.world.orders if not any(replaces(new, old) for new in orders))
    return work.with_world(orders=(*kept, *orders))


def carry_out_if_advance_arrived(work: UnitOfWork, replayed: Collection[int]) -> UnitOfWork:
    """If no roll is awaited any more, have each character obey their remaining orders.

    `replayed` are the ids of those who were just played again, which has undone their orders.
    """
    world, advance = work.world, work.world.advance
    if advance is None or not (world.orders or world.later_orders or world.obeyed):
        return work
    orders = (*world.orders, *world.later_orders)
    obeyed = [key for key in world.obeyed if key not in replayed]
    due = set() if world.is_waiting else {order.character_id for order in orders} - set(obeyed)
    timelines = {c.id: work.timeline(c, advance.end) for c in world.characters if c.id in due}
    for order in orders:
        # An order given after the advance's end is obeyed later, in `between_advances`.
        if (order.given_at or 0) <= advance.end and order.character_id in timelines:
            obey(timelines[order.character_id], order)
    work = _with_results(work, list(timelines.values()))
    return work.with_world(obeyed=(*obeyed, *timelines))


def after_a_stop(work: UnitOfWork, minute: int) -> WorkAnd[list[Character]]:
    """Cancel the waiting orders about sleep, since the advance now ends at another time.

    Other orders are kept for the new end. Returns the characters whose orders were cancelled.
    """
    world = work.world
    orders = (*world.orders, *world.later_orders)
    ids = {order.character_id for order in orders if isinstance(order.deed, deeds.SleepPlan)}
    cancelled = [character for character in world.characters if character.id in ids]
    note = Event(minute, "note", (OrderLapsed("stopped"),))
    work = work.plus(*(CharacterEvents(character, [note]) for character in cancelled))
    if names := listed([character.name for character in secret(cancelled)]):
        work = work.plus(GmTold(f"The stop cancelled the orders for the arrival of {names}."))
    kept = (order for order in orders if not isinstance(order.deed, deeds.SleepPlan))
    kept_orders = tuple(replace(order, given_at=None) for order in kept)
    return work.with_world(orders=kept_orders, later_orders=(), obeyed=()), cancelled


def _with_results(work: UnitOfWork, timelines: Sequence[Timeline]) -> UnitOfWork:
    """Store and log what the orders did, including a reveal or a character's removal."""
    was_secret = {character.id for character in secret(work.world.characters)}
    work = work.with_characters([timeline.character for timeline in timelines])
    for timeline in timelines:
        character, events = timeline.character, timeline.events
        if character.id in was_secret and not is_secret(character):
            # The card doesn't show this NPC, so the reveal needs a message. Their other events are
            # logged under their hidden self, and so stay secret.
            work = work.plus(Announced(timeline.now, f"{character.name} appears"))
            work = work.plus(
                CharacterEvents(work.before.world.character(character.id) or character, events)
            )
            events = [Event(timeline.now, "note", (Edited("revealed"),))]
        work = work.plus(CharacterEvents(character, events, timeline.chart_points))
        if any(Edited("leaves") in event.facts for event in timeline.events):
            work = work.without_characters([character.id])
    return work
