"""Removing data: a user's on request, and a server's some time after the bot leaves it."""

import asyncio
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

from bot.services import history, outbox, reminders, runs
from bot.services.caller import Caller
from bot.services.campaigns import Campaigns
from bot.services.codec import read_snapshot
from bot.services.limits import DAYS_KEPT_AFTER_LEAVING
from bot.services.reminders import Reminder
from bot.services.turn import Turn
from bot.store.database import AnyRow
from bot.store.writes import Op, Write
from rules.character import Character

ERASE = Reminder("erase", "erase")
GUILDS_AT_ONCE = 1000
STEPS_AT_ONCE = 100


async def forget_user(campaigns: Campaigns, user_id: int, now: float) -> int:
    """Take a user out of every campaign that names them, and return how many there were."""
    ids = await campaigns.queries.campaigns_naming(user_id)
    for campaign_id in ids:
        if campaign := await campaigns.load(campaign_id):
            forget = partial(_forget, campaigns, user_id)
            await campaigns.run(Caller(None, now), forget, campaign=campaign, catch_up=False)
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


async def _forget(campaigns: Campaigns, user: int, turn: Turn) -> None:
    campaign = turn.campaign
    # The undo stack goes first, a slice at a time. If that is cut off, asking again finishes it.
    for start in range(1, campaign.top + 1, STEPS_AT_ONCE):
        depths = range(start, min(campaign.top + 1, start + STEPS_AT_ONCE))
        rows = [await campaigns.queries.step(campaign.id, depth) for depth in depths]
        await campaigns.database.commit(await asyncio.to_thread(_scrub_steps, turn, rows, user))
    await asyncio.to_thread(_scrub, turn, user)
    turn.keeps_redo = user not in turn.opening.awaited
    turn.campaign = replace(campaign, people=_without(campaign.people, user))
    turn.writes += [
        Write(Op.FORGET_ACTOR, {"campaign": campaign.id, "user": user}),
        Write(Op.DROP_PERSON, {"campaign_id": campaign.id, "user_id": user}),
    ]


def _scrub_steps(turn: Turn, rows: Iterable[AnyRow | None], user: int) -> list[Write]:
    writes = []
    for row in filter(None, rows):
        step, past = (
            history.read_step(row),
            Turn(turn.campaign, turn.caller, read_snapshot(row.ruleset, row.snapshot)),
        )
        _scrub(past, user)
        step = replace(
            step, actor=_unless(step.actor, user), undone_by=_unless(step.undone_by, user)
        )
        writes += history.replace_step(turn.campaign.id, row.depth, step, past.game)
    return writes


def _scrub(turn: Turn, user: int) -> None:
    def disowned(character: Character) -> Character:
        identity = character.identity
        return replace(character, identity=replace(identity, owner=_unless(identity.owner, user)))

    game = turn.game
    advance, card = game.advance, game.card
    if advance:
        advance = replace(
            advance, runs=tuple(replace(r, start=disowned(r.start)) for r in advance.runs)
        )
    if card:
        answered = {other: at for other, at in card.answered.items() if other != user}
        started_by = _unless(card.started_by, user)
        card = replace(
            card, started_by=started_by, asked=_without(card.asked, user), answered=answered
        )
    turn.update(
        characters=tuple(map(disowned, game.characters)),
        advance=advance,
        card=card,
        gms=_without(game.gms, user),
        players={other: player for other, player in game.players.items() if other != user},
        notes=tuple(note for note in game.notes if note.author != user),
        # Nobody has id 0, so the import stays on hold until Manage Server names a GM.
        importer=0 if game.importer == user else game.importer,
    )
    if advance and user in game.awaited:
        turn.action = "rolled for a player who left"
        runs.carry_on(turn, advance, runs.everyone(advance))


def _without(users: tuple[int, ...], user: int) -> tuple[int, ...]:
    return tuple(other for other in users if other != user)


def _unless(someone: int | None, user: int) -> int | None:
    return None if someone == user else someone
