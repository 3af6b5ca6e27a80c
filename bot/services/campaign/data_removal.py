"""Removes a user's data when they ask, and a server's data some time after the bot leaves it."""

import asyncio
import logging
from collections.abc import Callable, Iterable
from typing import NamedTuple

from msgspec.structs import replace

from bot.services.advance import rolling
from bot.services.campaign.lifecycle import erasure_write
from bot.services.core.caller import Caller
from bot.services.core.campaigns import Act, Campaigns
from bot.services.core.commit import rows
from bot.services.core.consequences import Stored
from bot.services.core.errors import Damaged
from bot.services.core.stored.codec import Unreadable, from_json, unpack_snapshot
from bot.services.core.stored.game import Game, Reminder
from bot.services.core.stored.limits import DAYS_KEPT_AFTER_LEAVING
from bot.services.core.stored.outbox_items import Erase, Note
from bot.services.core.stored.records import Step
from bot.services.core.unit_of_work import UnitOfWork
from bot.services.core.use_case import service
from bot.services.notifications import outbox
from bot.store.database import AnyRow
from bot.store.writes import Op, Write
from rules.engine.advance import Run
from rules.engine.character import Character
from rules.engine.orders import HandOver, Order

log = logging.getLogger(__name__)

# Each campaign's countdown to erasure is this timer in its outbox.
ERASE = Erase("erase")
GUILDS_AT_ONCE = 1000
DISCORD_EPOCH = 1_420_070_400
SECONDS_KEPT = DAYS_KEPT_AFTER_LEAVING * 24 * 60 * 60

# Whether the bot is in the server with this id, or None if it can't tell just now.
IsMember = Callable[[int], bool | None]


class Forgotten(NamedTuple):
    """How many campaigns the user was taken out of, and how many could not be read."""

    campaigns: int
    damaged: int


@service
async def forget_caller(campaigns: Campaigns, caller: Caller) -> Forgotten:
    """Remove the caller's data from every campaign that has any, on every server."""
    user, damaged = caller.user_id or 0, 0
    ids = await campaigns.queries.campaigns_naming(user)
    for campaign_id in ids:
        try:
            campaign = await campaigns.load(campaign_id)
        except Damaged:
            log.exception("User %s asked to be forgotten by a damaged campaign", user)
            damaged += 1
            await campaigns.database.commit(await _erase_from_history(campaigns, campaign_id, user))
            continue

        async def read(work: UnitOfWork) -> Act[None]:
            traces = await _erase_from_history(campaigns, work.campaign.id, user)
            return lambda work: (_forget_in_campaign(work, user).plus(Stored(traces)), None)

        if campaign:
            await campaigns.run(Caller(None, caller.now), read=read, campaign=campaign, slow=True)
    return Forgotten(len(ids) - damaged, damaged)


async def start_countdown(campaigns: Campaigns, guild_id: int, now: float) -> None:
    """Start, or restart, the countdown to erasing all of a server's campaigns."""
    due = now + SECONDS_KEPT
    for key in await campaigns.queries.campaign_ids(guild_id):
        writes = [rows.drop_item(key, ERASE.key), rows.add_item(key, guild_id, ERASE, due)]
        await outbox.save(campaigns, writes)
    campaigns.on_outbox_item(due)


async def cancel_countdown(campaigns: Campaigns, guild_id: int) -> None:
    """Cancel any countdown to erasing a server's campaigns."""
    ids = await campaigns.queries.campaign_ids(guild_id)
    await campaigns.database.commit([rows.drop_item(key, ERASE.key) for key in ids])


async def end_countdown(
    campaigns: Campaigns, campaign_id: int, countdown: outbox.Due, is_member: IsMember, now: float
) -> None:
    """Handle a campaign's countdown running out.

    The campaign is erased only if the bot is known to have left the server, and nobody has played
    during the countdown. Otherwise the countdown is cancelled or put off.
    """
    if (row := await campaigns.queries.campaign(campaign_id)) is None:
        return
    kept_until = (
        _creation_time(await campaigns.queries.latest_interaction(campaign_id)) + SECONDS_KEPT
    )
    in_server = is_member(row.guild_id)
    if in_server:
        await outbox.save_with_retries(campaigns, outbox.writes_to_remove(campaign_id, [ERASE]))
    elif in_server is None:
        retry = outbox.next_try([countdown], None, now)
        await outbox.postpone(campaigns, campaign_id, [ERASE], retry)
    elif kept_until > now + 1:
        await outbox.postpone(campaigns, campaign_id, [ERASE], outbox.Retry(kept_until, attempts=0))
    else:
        await outbox.save_with_retries(campaigns, [erasure_write(campaign_id)])


async def reconcile_servers(campaigns: Campaigns, is_member: IsMember, now: float) -> None:
    """Start or cancel countdowns for servers that removed or re-added the bot while offline."""
    leaving, last = await campaigns.queries.guilds_with_item(ERASE.key), 0
    for guild_id in filter(is_member, leaving):
        await cancel_countdown(campaigns, guild_id)
    while guild_ids := await campaigns.queries.guild_ids(last, GUILDS_AT_ONCE):
        gone = [key for key in guild_ids if key not in leaving and is_member(key) is False]
        await asyncio.gather(*(start_countdown(campaigns, key, now) for key in gone))
        last = guild_ids[-1]


def _creation_time(discord_id: int) -> float:
    """Return when a Discord id was made. Its top bits count milliseconds from Discord's epoch."""
    return DISCORD_EPOCH + (discord_id >> 22) / 1000


async def _erase_from_history(campaigns: Campaigns, campaign_id: int, user: int) -> list[Write]:
    """Remove the user from the undo steps, and return the writes that clear their other rows.

    The changes to the undo steps are committed here. The returned writes are not.
    """
    # The undo history can be huge, so it is rewritten a page at a time. If the bot crashes part of
    # the way through, the user can ask again to finish the job.
    below = 2**31 - 1
    while page := await campaigns.queries.steps_below(campaign_id, below, with_snapshots=True):
        await campaigns.database.commit(await asyncio.to_thread(_scrub_steps, page, user))
        below = page[-1].number
    items = (outbox.read_due(row).item for row in await campaigns.queries.outbox_of(campaign_id))
    theirs = [item for item in items if isinstance(item, Note) and item.user == user]
    return [
        *(rows.drop_item(campaign_id, item.key) for item in theirs),
        Write(Op.DROP_NOTICES_BY, {"campaign_id": campaign_id, "author_id": user}),
        Write(Op.FORGET_ACTOR, {"campaign": campaign_id, "user": user}),
    ]


def _forget_in_campaign(work: UnitOfWork, user: int) -> UnitOfWork:
    """Remove the user from the campaign's document and from its list of people."""
    # Their awaited tests are rolled first, or the advance would wait for nobody.
    work = rolling.roll_for(work, user)
    person = Write(Op.DROP_PERSON, {"campaign_id": work.campaign.id, "user_id": user})
    work = work.with_campaign(named_users=_users_except(work.campaign.named_users, user))
    if start := work.campaign.clock_start:
        then = _remove_user_from_game(work.with_world(characters=start.characters).game, user).world
        work = work.with_campaign(clock_start=replace(start, characters=then.characters))
    return work.with_game(_remove_user_from_game(work.game, user)).plus(Stored([person]))


def _scrub_steps(page: Iterable[AnyRow], user: int) -> list[Write]:
    """Return the writes that replace these undo steps with copies that don't name the user."""
    writes = []
    for row in page:
        writes.append(rows.drop_step(row.campaign_id, row.number))
        try:
            snapshot, step = unpack_snapshot(row.ruleset, row.snapshot), from_json(Step, row.step)
        except (Unreadable, ValueError):
            # An unreadable step can't be undone, and may name the user, so it is only deleted.
            continue
        game, covers = _remove_user_from_game(snapshot, user), snapshot.covers
        if covers:
            reminders = _reminders_not_by(covers.reminders, user)
            covers = replace(covers, reminders=reminders, gms=_users_except(covers.gms, user))
            covers = replace(covers, orders=_orders_not_naming(covers.orders, user))
        snapshot = replace(
            snapshot, table=game.table, people=game.people, world=game.world, covers=covers
        )
        step = replace(
            step,
            actor=_none_if_user(step.actor, user),
            undone_by=_none_if_user(step.undone_by, user),
        )
        writes.append(rows.add_step(row.campaign_id, row.number, step, snapshot))
    return writes


def _remove_user_from_game(game: Game, user: int) -> Game:
    """The game without the user's id, settings and reminders. Their characters stay."""

    def remove_owner(character: Character) -> Character:
        identity = replace(character.identity, owner=_none_if_user(character.owner, user))
        return replace(character, identity=identity)

    def remove_owner_from_run(run: Run) -> Run:
        return replace(run, start=remove_owner(run.start), end=remove_owner(run.end))

    people, advance, card = game.people, game.world.advance, game.world.card
    if advance:
        advance = replace(advance, runs=tuple(map(remove_owner_from_run, advance.runs)))
    if card:
        answered = {other: at for other, at in card.answered.items() if other != user}
        card = replace(card, started_by=_none_if_user(card.started_by, user), answered=answered)
    people = replace(
        people,
        gms=_users_except(people.gms, user),
        players={other: player for other, player in people.players.items() if other != user},
        # No user has the id 0. So the import stays on hold until someone with the Manage Server
        # permission names a GM.
        importer=0 if people.importer == user else people.importer,
    )
    characters = tuple(map(remove_owner, game.world.characters))
    orders = _orders_not_naming(game.world.orders, user)
    return Game(
        replace(game.table, reminders=_reminders_not_by(game.table.reminders, user)),
        people,
        replace(game.world, characters=characters, advance=advance, card=card, orders=orders),
    )


def _reminders_not_by(reminders: tuple[Reminder, ...], user: int) -> tuple[Reminder, ...]:
    return tuple(reminder for reminder in reminders if reminder.author != user)


def _users_except(users: tuple[int, ...], user: int) -> tuple[int, ...]:
    return tuple(other for other in users if other != user)


def _none_if_user(someone: int | None, user: int) -> int | None:
    return None if someone == user else someone


def _orders_not_naming(orders: Iterable[Order], user: int) -> tuple[Order, ...]:
    """Drop any order that would hand a character over to this user."""
    return tuple(order for order in orders if order.deed != HandOver(user))
