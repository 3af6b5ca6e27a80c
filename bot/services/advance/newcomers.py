"""Words for a character who is added while an advance is open.

Such a newcomer is stored as benched until the advance arrives, so that none of its tests is theirs.
Nobody benched them, though, so they must never be described that way.
"""

from bot.services.core.stored.game import World
from bot.services.core.unit_of_work import UnitOfWork
from rules.engine.orders import Order, Unbench
from rules.engine.text.narrator import Narrator
from rules.engine.timeline import Timeline
from rules.wording import dotted

# The deed that brings a newcomer into play on arrival.
JOINING = Unbench(is_newcomer=True)


def is_newcomer(world: World, character_id: int) -> bool:
    """Whether the character was added during the latest advance, to join on its arrival."""
    return Order(character_id, JOINING) in world.orders


def describe_present_state(
    work: UnitOfWork, narrator: Narrator, timeline: Timeline, coming: str | None = None
) -> str:
    """Like `Narrator.describe_state`, but of a newcomer it says when they join."""
    world, is_benched = work.world, timeline.benched_at is not None
    if not (is_benched and world.is_waiting and is_newcomer(world, timeline.identity.id)):
        return narrator.describe_state(timeline, coming)
    when = narrator.calendar.moment(world.destination, world.clock)
    return dotted(f"joins on arrival, at {when}", work.rules.presentation.condition(timeline.body))
