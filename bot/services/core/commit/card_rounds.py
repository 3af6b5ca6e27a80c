"""Each call for rolls is a round of its card, with pings and timers of its own."""

from msgspec.structs import replace

from bot.services.core.events import RollsCalled
from bot.services.core.unit_of_work import UnitOfWork


def with_card_updated(work: UnitOfWork) -> tuple[UnitOfWork, list[int]]:
    """Restart the card's timers if anyone is newly asked to roll, and say whom to ping."""
    world, before = work.world, work.before.world
    if world.card is None or world.advance is None:
        return work, []
    rerollers = world.can_reroll if work.rules.presentation.reroll else set()
    offers = any(c.id in rerollers and not c.identity.npc for c in world.characters)
    card, called = replace(world.card, offers_reroll=offers), bool(work.all_of(RollsCalled))
    old = before.card if before.card_id == card.id else None
    already = before.awaited if old and not called else []
    asked = [user for user in world.awaited if user not in already]
    if asked or (old and old.round != card.round and world.is_waiting):
        card = replace(card, round=work.revision, asked_at=work.caller.now)
    return work.with_world(card=card), [u for u in asked if called or u != work.caller.user_id]
