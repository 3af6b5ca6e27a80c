"""Removing data: a user's on request, and a server's some time after the bot leaves it."""

import asyncio
from collections.abc import Callable
from dataclasses import replace

from bot.services import outbox, reminders, runs
from bot.services.caller import Caller
from bot.services.campaigns import Campaigns
from bot.services.limits import DAYS_KEPT_AFTER_LEAVING
from bot.services.reminders import Reminder
from bot.services.turn import Turn
from bot.store.writes import Op, Write
from rules.character import Character

ERASE = Reminder("erase", "erase")
GUILDS_AT_ONCE = 1000


async def forget_user(campaigns: Campaigns, user_id: int, now: float) -> int:
    """Take a user out of every campaign that names them, and return how many there were."""
    ids = await campaigns.queries.campaigns_naming(user_id)
    for campaign_id in ids:
        if campaign := await campaigns.load(campaign_id):
            await campaigns.play(
                Caller(None, now), lambda turn: _forget(turn, user_id), campaign=campaign
            )
    return len(ids)


async def left_server(campaigns: Campaigns, guild_id: int, now: float) -> None:
    due = now + DAYS_KEPT_AFTER_LEAVING * 24 * 60 * 60
    for campaign_id in await campaigns.queries.campaign_ids(guild_id):
        writes = [reminders.drop(campaign_id, ERASE.key)]
        writes.append(reminders.add(campaign_id, guild_id, ERASE, due))
        await outbox.save(campaigns, writes)
    campaigns.on_reminder(due)


async def joined_server(campaigns: Campaigns, guild_id: int) -> None:
    ids = await campaigns.queries.campaign_ids(guild_id)
    await campaigns.database.commit([reminders.drop(key, ERASE.key) for key in ids])


async def reconcile_servers(
    campaigns: Campaigns, is_member: Callable[[int], bool], now: float
) -> None:
    """Catch up on the servers that removed the bot, or took it back, while it was offline."""
    leaving, last = await campaigns.queries.guilds_with_reminder(ERASE.key), 0
    for guild_id in filter(is_member, leaving):
        await joined_server(campaigns, guild_id)
    while guild_ids := await campaigns.queries.guild_ids(last, GUILDS_AT_ONCE):
        gone = [key for key in guild_ids if key not in leaving and not is_member(key)]
        await asyncio.gather(*(left_server(campaigns, key, now) for key in gone))
        last = guild_ids[-1]


def _forget(turn: Turn, user: int) -> None:
    def disowned(character: Character) -> Character:
        if character.identity.owner != user:
            return character
        return replace(character, identity=replace(character.identity, owner=None))

    game, campaign = turn.game, turn.campaign
    advance, card = game.advance, game.card
    if advance:
        advance = replace(
            advance, runs=tuple(replace(r, start=disowned(r.start)) for r in advance.runs)
        )
    if card:
        answered = {other: at for other, at in card.answered.items() if other != user}
        card = replace(card, asked=tuple(filter(user.__ne__, card.asked)), answered=answered)
    turn.update(
        characters=tuple(map(disowned, game.characters)),
        advance=advance,
        card=card,
        gms=tuple(filter(user.__ne__, game.gms)),
        players={other: player for other, player in game.players.items() if other != user},
        notes=tuple(note for note in game.notes if note.author != user),
        # Nobody has id 0, so the import stays on hold until Manage Server names a GM.
        importer=0 if game.importer == user else game.importer,
    )
    if advance and user in game.awaited:
        turn.action = "rolled for a player who left"
        runs.carry_on(turn, advance, runs.everyone(advance))

    # Every snapshot names the user, so the undo history goes too.
    people = tuple(filter(user.__ne__, campaign.people))
    turn.campaign = replace(campaign, depth=0, people=people)
    turn.writes += [
        Write(Op.FORGET_ACTOR, {"campaign": campaign.id, "user": user}),
        Write(Op.DROP_PERSON, {"campaign_id": campaign.id, "user_id": user}),
    ]
