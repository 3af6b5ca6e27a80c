"""Each call for rolls is a round of its card, with a nudge and a deadline of its own."""

from msgspec.structs import replace

from bot.services.core.consequences import RollsCalled
from bot.services.core.unit_of_work import UnitOfWork


def with_card_updated(work: UnitOfWork) -> tuple[UnitOfWork, list[int]]:
    """Start a new round if more rolls are asked for, and give the users to ping.

    Someone who already owed rolls gets the new round's time, but no second ping.
    """
    world, before = work.world, work.before.world
    if world.card is None or world.advance is None:
        return work, []
    card = replace(world.card, offers_reroll=_a_player_can_reroll(work))
    old = before.card if before.card_id == card.id else None
    already_awaited = before.awaited if old else []
    newly_awaited = [user for user in world.awaited if user not in already_awaited]
    is_called = bool(work.all_of(RollsCalled))
    # An undo brings back an earlier round, whose time may have run out long ago.
    is_earlier_round = old is not None and old.round != card.round
    if newly_awaited or (world.is_waiting and (is_called or is_earlier_round)):
        card = replace(card, round=work.revision, asked_at=work.caller.now)
    # A player whose own re-roll brings a further test is looking at it already.
    to_ping = [user for user in newly_awaited if is_called or user != work.caller.user_id]
    return work.with_world(card=card), to_ping


def _a_player_can_reroll(work: UnitOfWork) -> bool:
    ids = work.world.can_reroll if work.rules.presentation.reroll else set()
    return any(one.id in ids and not one.identity.npc for one in work.world.characters)
