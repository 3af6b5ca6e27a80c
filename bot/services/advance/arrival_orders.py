"""Orders for the moment of arrival, so that nobody who has finished rolling waits on the others."""

from collections.abc import Collection, Sequence

from bot.services.core.events import Happened
from bot.services.core.unit_of_work import UnitOfWork
from rules.engine.facts import Event, OrderLapsed
from rules.engine.orders import Order, obey


def queue(work: UnitOfWork, orders: Sequence[Order]) -> UnitOfWork:
    """A character keeps one order about their routine, and one about the rest."""

    def place(order: Order) -> tuple[int, bool]:
        return order.character_id, order.command == "routine"

    latest = {place(order): order for order in (*work.world.orders, *orders)}
    return work.with_world(orders=tuple(latest[key] for key in sorted(latest)))


def settled(work: UnitOfWork, replayed: Collection[int]) -> UnitOfWork:
    """Carry out what is due. Those just `replayed` are back at their state before any order."""
    world = work.world
    if not (world.orders or world.obeyed) or world.advance is None:
        return work
    obeyed = [key for key in world.obeyed if key not in replayed]
    due = set() if world.is_waiting else {o.character_id for o in world.orders}.difference(obeyed)
    timelines = {c.id: work.timeline(c, world.advance.end) for c in world.characters if c.id in due}
    for order in world.orders:
        if timeline := timelines.get(order.character_id):
            obey(timeline, order)
    stories = [Happened(each.character, each.events, each.marks) for each in timelines.values()]
    work = work.with_characters([story.character for story in stories]).plus(*stories)
    return work.with_world(obeyed=(*obeyed, *timelines))


def lapsed(work: UnitOfWork, minute: int) -> UnitOfWork:
    ids = {order.character_id for order in work.world.orders}
    note = OrderLapsed("stopped")
    told = [
        Happened(c, [Event(minute, "note", (note,))]) for c in work.world.characters if c.id in ids
    ]
    return work.with_world(orders=(), obeyed=()).plus(*told)
