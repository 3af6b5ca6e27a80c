"""Reminders on their way out: which still stand, and what became of each."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from bot.services import reminders, rolling
from bot.services.caller import Caller
from bot.services.campaigns import Campaigns
from bot.services.codec import adapter
from bot.services.model import Campaign
from bot.services.reminders import Reminder
from bot.store.database import AnyRow
from bot.store.errors import Conflict
from bot.store.writes import Op, Write

# The board's place among the cards, whose ids are never 0.
BOARD = 0
LONGEST_BACK_OFF = 600


class Due(NamedTuple):
    reminder: Reminder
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
            act = partial(rolling.roll_overdue, timer=timer.key)
            campaign = (await campaigns.play(Caller(None, now), act, campaign=campaign)).campaign
    return campaign


def still_stands(campaign: Campaign, reminder: Reminder) -> bool:
    """Whether there is anything left to tell, after the answers and undos since it was stored."""
    game = campaign.game
    same_card = game.card is not None and game.card.id == reminder.card_id and game.importer is None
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


async def hand_over(
    campaigns: Campaigns,
    campaign: Campaign,
    left: Sequence[Reminder],
    writes: list[Write],
    now: float,
) -> None:
    """Save what a reply achieved, and make what it left due at once."""
    await save(campaigns, writes + [reminders.move(campaign.id, r.key, now) for r in left])
    if left:
        campaigns.on_reminder(now)


async def retry_later(
    campaigns: Campaigns, campaign: Campaign, failed: Sequence[Due], now: float
) -> None:
    attempts = 1 + max(due.attempts for due in failed)
    # They stay together, so that the next try is the same message under the same nonce.
    due = now + min(LONGEST_BACK_OFF, 2 ** min(attempts, 20))
    await save(campaigns, [reminders.move(campaign.id, r.key, due, attempts) for r, _ in failed])
    campaigns.on_reminder(due)


async def erase(campaigns: Campaigns, campaign: Campaign) -> None:
    await campaigns.database.commit([Write(Op.DROP_CAMPAIGN, {"id": campaign.id})])
