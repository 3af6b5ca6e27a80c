"""Reminders on their way out: which still stand, and what became of each."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from bot.services import clock, reminders, rolling
from bot.services.caller import Caller
from bot.services.campaigns import Campaigns
from bot.services.codec import adapter
from bot.services.model import Campaign
from bot.services.reminders import Reminder
from bot.store.database import AnyRow
from bot.store.errors import Conflict, StorageError
from bot.store.writes import Op, Write

log = logging.getLogger(__name__)

# The board's place among the cards, whose ids are never 0.
BOARD = 0
LONGEST_BACK_OFF = 600
STORAGE_RETRY_SECONDS = 15
# This many failures in a row are an outage, after which everything comes in one message.
OUTAGE = 3
TIMERS = ("nudge", "deadline", "tick", "erase")


class Due(NamedTuple):
    reminder: Reminder
    attempts: int


class Retry(NamedTuple):
    due: float
    attempts: int


def read_due(row: AnyRow) -> Due:
    return Due(adapter(Reminder).validate_json(row.reminder), row.attempts)


async def run_timers(
    campaigns: Campaigns, campaign: Campaign, due: Iterable[Reminder], now: float
) -> Campaign:
    """Roll at a deadline, and let a running clock catch up. Each stores its own announcements."""
    for timer in due:
        if timer.kind in ("deadline", "tick") and timer.key in campaign.timers:
            # Any turn catches up first, which is all that a tick needs.
            overdue = partial(rolling.roll_overdue, timer=timer.key)
            act = overdue if timer.kind == "deadline" else lambda turn: None
            campaign = (await campaigns.play(Caller(None, now), act, campaign=campaign)).campaign
    return campaign


async def pause_clock(campaigns: Campaigns, campaign: Campaign, now: float) -> None:
    """A clock in a channel that can't be reached would earn a refusal at every event."""
    if campaign.game.running and not campaign.game.running.paused:
        await campaigns.play(
            Caller(None, now), clock.pause_unheard, campaign=campaign, catch_up=False
        )


def still_stands(campaign: Campaign, reminder: Reminder) -> bool:
    """Whether there is anything left to tell, after the answers and undos since it was stored."""
    game = campaign.game
    same_card = game.card_id == reminder.card_id and game.importer is None
    match reminder.kind:
        case "card" | "board":
            return True
        case "note":
            return reminder.minute <= game.notes_told_until
        case "nudge":
            return reminder.key in campaign.timers
        case "ping":
            return same_card and reminder.user in game.awaited
        case "alert":
            return same_card
        case "arrived":
            return same_card and not game.is_waiting
    return False


def in_batches(notes: Iterable[Due]) -> list[list[Reminder]]:
    """Each turn's notes go by themselves, so that a second try has the first one's nonce."""
    batches = defaultdict(list)
    for note, attempts in notes:
        batches[note.revision if attempts < OUTAGE else 0].append(note)
    return [batches[revision] for revision in sorted(batches)]


def done_with(campaign: Campaign, told: Iterable[Reminder]) -> list[Write]:
    return [reminders.drop(campaign.id, reminder.key) for reminder in told]


def placed(campaign: Campaign, card_id: int, channel_id: int, message_id: int) -> list[Write]:
    """Remember where a card or the board is, to edit it later."""
    key = {"campaign_id": campaign.id, "card_id": card_id}
    row = key | {"channel_id": channel_id, "message_id": message_id}
    return [Write(Op.DROP_MESSAGE, key), Write(Op.ADD_MESSAGE, row)]


async def save(campaigns: Campaigns, writes: Sequence[Write]) -> None:
    # A conflict means that the campaign has been deleted, and these rows with it.
    with suppress(Conflict):
        await campaigns.database.commit(writes)


async def record(campaigns: Campaigns, writes: Sequence[Write]) -> None:
    """Save what was sent, however long that takes: until then it would only be sent again."""
    while True:
        try:
            return await save(campaigns, writes)
        except StorageError as error:
            log.warning("A campaign's reminders are on hold, because %s", error)
            await asyncio.sleep(STORAGE_RETRY_SECONDS)


async def hand_over(
    campaigns: Campaigns,
    campaign: Campaign,
    left: Sequence[Reminder],
    writes: list[Write],
    now: float,
) -> None:
    """Save what a reply achieved, and make what it left due at once."""
    await record(campaigns, writes + [reminders.move(campaign.id, r.key, now) for r in left])
    if left:
        campaigns.on_reminder(now)


def next_try(failed: Sequence[Due], planned: Retry | None, now: float) -> Retry:
    """Back off, or join the retry that the campaign has planned, to make one message of it."""
    if planned and planned.due > now:
        return planned
    attempts = 1 + max(due.attempts for due in failed)
    return Retry(now + min(LONGEST_BACK_OFF, 2 ** min(attempts, 20)), attempts)


async def retry_later(
    campaigns: Campaigns, campaign: Campaign, failed: Sequence[Due], retry: Retry
) -> None:
    await record(campaigns, [reminders.move(campaign.id, r.key, *retry) for r, _ in failed])
    campaigns.on_reminder(retry.due)


async def erase(campaigns: Campaigns, campaign: Campaign) -> None:
    await campaigns.database.commit([Write(Op.DROP_CAMPAIGN, {"id": campaign.id})])
