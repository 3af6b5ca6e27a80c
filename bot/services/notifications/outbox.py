"""Helps the dispatcher to work through the outbox, the table of messages to send and timers.

It decides which items are still worth sending, and records whether each was sent or must wait.
"""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

import msgspec

from bot.services.advance import rolling
from bot.services.core.caller import Caller
from bot.services.core.campaigns import Campaigns
from bot.services.core.commit import rows
from bot.services.core.consequences import TimerFired
from bot.services.core.stored.game import Campaign
from bot.services.core.stored.outbox_items import (
    Alert,
    Arrived,
    Deadline,
    DrawBoard,
    DrawCard,
    DrawUpdate,
    Erase,
    Note,
    Nudge,
    OutboxItem,
    Ping,
    Tick,
    WithdrawCard,
)
from bot.services.core.unit_of_work import UnitOfWork
from bot.services.core.use_case import WorkAnd
from bot.store.database import AnyRow
from bot.store.errors import Conflict, StorageError
from bot.store.writes import Write

log = logging.getLogger(__name__)

# The longest wait between two tries at sending an item, in seconds.
LONGEST_BACK_OFF = 600
STORAGE_RETRY_SECONDS = 15
# This many failures in a row count as an outage. The notes that pile up during an outage are sent
# together.
OUTAGE = 3

_read_item = msgspec.json.Decoder(OutboxItem).decode


class Due(NamedTuple):
    """An item whose time has come."""

    item: OutboxItem
    # How often sending it has failed.
    attempts: int


class Retry(NamedTuple):
    """When an item is next tried, and how many tries have failed so far."""

    due: float
    attempts: int


def read_due(row: AnyRow) -> Due:
    return Due(_read_item(row.item), row.attempts)


async def run_timers(
    campaigns: Campaigns, campaign: Campaign, due: Sequence[OutboxItem], now: float
) -> Campaign:
    """Fire these timers, and return the campaign as it is afterwards.

    A deadline rolls for everyone who is awaited, and a tick lets a running clock catch up. Any
    messages that this causes go into the outbox, and are sent later.
    """

    def fire(work: UnitOfWork) -> WorkAnd[None]:
        # A roll, an undo or a catch-up may have cancelled a timer since it was read from the
        # outbox.
        for timer in (timer for timer in due if timer.key in work.campaign.timers):
            work = work.plus(TimerFired(timer.key))
            if isinstance(timer, Deadline):
                work = rolling.roll_at_deadline(work)
        return work, None

    advance = campaign.game.world.advance
    if due or (advance and advance.unchecked):
        return (await campaigns.run(Caller(None, now), fire, campaign=campaign)).whole
    return campaign


def still_stands(campaign: Campaign, item: OutboxItem) -> bool:
    """Whether the item is still worth sending, after any rolls and undos since it was stored."""
    world = campaign.game.world
    current_card = world.card_id if campaign.game.people.importer is None else None
    # A user who has asked to be forgotten is no longer in `named_users`.
    known_users = (None, *campaign.named_users)
    match item:
        case DrawCard() | WithdrawCard() | DrawUpdate() | DrawBoard():
            return True
        case Note():
            return item.minute <= world.reminded_until and item.user in known_users
        case Nudge():
            return item.key in campaign.timers
        case Ping():
            return item.card_id == current_card and item.user in world.awaited
        case Alert():
            return item.card_id == current_card
        case Arrived():
            has_arrived = item.card_id == current_card and not world.is_waiting
            return has_arrived and item.user in known_users
        case Deadline() | Tick() | Erase():
            return False


def is_stuck(row: AnyRow, due_before: float) -> bool:
    """Whether an item is stuck: it was due before `due_before`, or sending it keeps failing."""
    item, attempts = read_due(row)
    # An erasure is put off on purpose while the bot can't tell whether it has left the server.
    return row.due < due_before or (attempts >= OUTAGE and not isinstance(item, Erase))


def notes_in_batches(due: Iterable[Due]) -> list[list[Note]]:
    """Group the notes by where they go and by the commit that caused them, oldest first.

    A retry then sends the same batch as the first try, so Discord can tell that it is a repeat.
    After an outage, all the notes that go to one place are joined instead, so as not to flood it.
    """
    batches = defaultdict(list)
    for note, attempts in due:
        if not isinstance(note, Note):
            continue
        recipient = 0 if note.direct == "no" else note.user or 0
        revision = note.revision if attempts < OUTAGE else 0
        batches[revision, note.channel_id, note.direct, recipient].append(note)
    return [batches[key] for key in sorted(batches)]


def writes_to_add(campaign: Campaign, items: Iterable[OutboxItem], due: float) -> list[Write]:
    """Return the writes that add these items to the outbox, replacing any with the same keys."""
    items = list(items)
    new_rows = (rows.add_item(campaign.id, campaign.guild_id, item, due) for item in items)
    return [*writes_to_remove(campaign.id, items), *new_rows]


def writes_to_remove(campaign_id: int, items: Iterable[OutboxItem]) -> list[Write]:
    """Return the writes that remove these items from the outbox."""
    return [rows.drop_item(campaign_id, item.key) for item in items]


async def save(campaigns: Campaigns, writes: Sequence[Write]) -> None:
    """Commit the writes. If their campaign has been deleted meanwhile, do nothing."""
    with suppress(Conflict):
        await campaigns.database.commit(writes)


async def save_with_retries(campaigns: Campaigns, writes: Sequence[Write]) -> None:
    """Commit like `save`, but keep trying for as long as the database is unavailable.

    A message that was sent but is not recorded as sent would be sent again.
    """
    while True:
        try:
            return await save(campaigns, writes)
        except StorageError as error:
            log.warning("A campaign's reminders are on hold, because %s", error)
            await asyncio.sleep(STORAGE_RETRY_SECONDS)


def writes_to_reschedule(
    campaign_id: int, items: Iterable[OutboxItem], retry: Retry
) -> list[Write]:
    """Return the writes that make these items due at another time."""
    return [rows.move_item(campaign_id, item.key, *retry) for item in items]


async def postpone(
    campaigns: Campaigns, campaign_id: int, items: Iterable[OutboxItem], retry: Retry
) -> None:
    """Store a new due time for these items, and tell the dispatcher to wake up then."""
    await save_with_retries(campaigns, writes_to_reschedule(campaign_id, items, retry))
    campaigns.on_outbox_item(retry.due)


def next_try(failed: Sequence[Due], planned: Retry | None, now: float) -> Retry:
    """Decide when to retry items that failed: after twice as long as last time, up to a limit.

    If the campaign already has a retry `planned`, the items join it, so that they can share a
    message.
    """
    if planned and planned.due > now:
        return planned
    attempts = 1 + max(due.attempts for due in failed)
    return Retry(now + min(LONGEST_BACK_OFF, 2 ** min(attempts, 20)), attempts)
