"""Keeps the `Card` of the latest advance up to date at each commit.

Each time that the bot calls for rolls, the card starts a new round. The nudge and the deadline
count from the start of the round.
"""

from msgspec.structs import replace

from bot.services.core.consequences import RollsCalled
from bot.services.core.unit_of_work import UnitOfWork


def update_card(work: UnitOfWork) -> tuple[UnitOfWork, list[int]]:
    """Start a new round if more rolls are asked for. Also returns the users to ping.

    A user who already owed rolls gets the new round's nudge and deadline, but no second ping.
    """
    world, before = work.world, work.before.world
    if world.card is None or world.advance is None:
        return work, []
    card = replace(world.card, offers_reroll=_a_player_can_reroll(work))
    old = before.card if before.card_id == card.id else None
    already_awaited = before.awaited if old else []
    newly_awaited = [user for user in world.awaited if user not in already_awaited]
    rolls_were_called = bool(work.all_of(RollsCalled))
    # An undo can bring back an earlier round, whose deadline may have passed long ago.
    is_earlier_round = old is not None and old.round != card.round
    if newly_awaited or (world.is_waiting and (rolls_were_called or is_earlier_round)):
        card = replace(card, round=work.revision, asked_at=work.caller.now)
    # If a player's own re-roll leads to another test, their reply shows it, so they need no ping.
    to_ping = [user for user in newly_awaited if rolls_were_called or user != work.caller.user_id]
    return work.with_world(card=card), to_ping


def _a_player_can_reroll(work: UnitOfWork) -> bool:
    ids = work.world.can_reroll if work.rules.presentation.reroll else set()
    return any(one.id in ids and not one.identity.npc for one in work.world.characters)
