"""Outbox items on their way out: which still stand, and what became of each."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from bot.services.advance import rolling
from bot.services.core.caller import Caller
from bot.services.core.campaigns import Campaigns
from bot.services.core.commit import rows
from bot.services.core.events import TimerFired
from bot.services.core.stored.codec import from_json
from bot.services.core.stored.game import Campaign
from bot.services.core.stored.records import OutboxItem
from bot.services.core.unit_of_work import UnitOfWork
from bot.services.core.use_case import Change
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
    item: OutboxItem
    attempts: int


class Retry(NamedTuple):
    due: float
    attempts: int


class PostedNudge(NamedTuple):
    channel_id: int
    message_id: int
    direct: bool
    # The key of each user's timer.
    timers: dict[int, str]


def read_due(row: AnyRow) -> Due:
    return Due(from_json(OutboxItem, row.item), row.attempts)


async def run_timers(
    campaigns: Campaigns, campaign: Campaign, due: Sequence[OutboxItem], now: float
) -> Campaign:
    """Roll at a deadline, and let the game catch up. Each stores its own announcements."""

    def fire(work: UnitOfWork) -> Change[None]:
        # An answer, an undo or catching up may have got there first.
        for timer in (timer for timer in due if timer.key in work.campaign.timers):
            work = work.plus(TimerFired(timer.key))
            if timer.kind == "deadline":
                work = rolling.roll_at_deadline(work)
        return work, None

    advance = campaign.game.world.advance
    if due or (advance and advance.unchecked):
        return (await campaigns.run(Caller(None, now), fire, campaign=campaign)).campaign
    return campaign


def still_stands(campaign: Campaign, item: OutboxItem) -> bool:
    """Whether there is anything left to tell, after the answers and undos since it was stored."""
    world = campaign.game.world
    same_card = world.card_id == item.card_id and campaign.game.people.importer is None
    match item.kind:
        case "card" | "board" | "answered":
            return True
        case "note":
            return item.minute <= world.reminded_until and item.user in (
                None,
                *campaign.named_users,
            )
        case "nudge":
            return item.key in campaign.timers
        case "ping":
            return same_card and item.user in world.awaited
        case "alert":
            return same_card
        case "arrived":
            return same_card and not world.is_waiting and item.user in (None, *campaign.named_users)
    return False


def in_batches(notes: Iterable[Due]) -> list[list[OutboxItem]]:
    """Each commit's notes go by themselves, so that a second try has the first one's nonce."""
    batches = defaultdict(list)
    for note, attempts in notes:
        place = note.channel_id, note.direct, note.user or 0 if note.direct != "no" else 0
        batches[note.revision if attempts < OUTAGE else 0, place].append(note)
    return [batches[key] for key in sorted(batches)]


def done_with(campaign_id: int, told: Iterable[OutboxItem]) -> list[Write]:
    return [rows.drop_item(campaign_id, item.key) for item in told]


def placed(campaign_id: int, card_id: int, channel_id: int, message_id: int) -> list[Write]:
    """Remember where a card or the board is, to edit it later."""
    key = {"campaign_id": campaign_id, "card_id": card_id}
    row = key | {"channel_id": channel_id, "message_id": message_id}
    return [Write(Op.DROP_MESSAGE, key), Write(Op.ADD_MESSAGE, row)]


async def posted_nudges(campaigns: Campaigns, campaign_id: int) -> list[PostedNudge]:
    posted: dict[int, PostedNudge] = {}
    for row in await campaigns.queries.nudges_of(campaign_id):
        nudge = PostedNudge(row.channel_id, row.message_id, bool(row.direct), {})
        posted.setdefault(row.message_id, nudge).timers[row.user_id] = row.timer
    return list(posted.values())


def remember_nudge(campaign_id: int, nudge: PostedNudge) -> list[Write]:
    """Keep it for later edits or, if it has no timers left, let it go."""
    key = {"campaign_id": campaign_id, "message_id": nudge.message_id}
    place = key | {"channel_id": nudge.channel_id, "direct": nudge.direct}
    users = (place | {"user_id": user, "timer": timer} for user, timer in nudge.timers.items())
    return [Write(Op.DROP_NUDGE, key), *(Write(Op.ADD_NUDGE, row) for row in users)]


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


def moved(campaign_id: int, items: Iterable[OutboxItem], retry: Retry) -> list[Write]:
    return [rows.move_item(campaign_id, item.key, *retry) for item in items]


async def postpone(
    campaigns: Campaigns, campaign_id: int, items: Iterable[OutboxItem], retry: Retry
) -> None:
    await record(campaigns, moved(campaign_id, items, retry))
    campaigns.on_outbox_item(retry.due)


def next_try(failed: Sequence[Due], planned: Retry | None, now: float) -> Retry:
    """Back off, or join the retry that the campaign has planned, to make one message of it."""
    if planned and planned.due > now:
        return planned
    attempts = 1 + max(due.attempts for due in failed)
    return Retry(now + min(LONGEST_BACK_OFF, 2 ** min(attempts, 20)), attempts)
