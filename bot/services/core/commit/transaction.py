"""Turns a finished unit of work into one transaction: the game, its undo step, log and outbox."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from bot.services.core.commit import (
    announcements,
    card_rounds,
    log_entries,
    rows,
    timers,
    undo_steps,
)
from bot.services.core.consequences import Acted, GmTold, Named, Stored, TimerFired
from bot.services.core.projection import Known, for_players
from bot.services.core.stored.codec import to_json
from bot.services.core.stored.game import Campaign, GmNews
from bot.services.core.stored.outbox_items import OutboxItem
from bot.services.core.unit_of_work import UnitOfWork
from bot.store.writes import Op, Write

# A command's own reply usually shows what the command caused, and then removes those items from the
# outbox. So they fall due only after this many seconds, and the dispatcher sends them if the
# process died before it could reply.
REPLY_SECONDS = 20
# How many of the latest notices an undo can still withdraw. See `GmNews`.
GM_NEWS_KEPT = 50


class Transaction(NamedTuple):
    """The writes for one commit, and what the caller needs to know once they are stored."""

    # The campaign as it is after the commit.
    campaign: Campaign
    writes: list[Write]
    # The new outbox items other than timers.
    announcements: list[OutboxItem]
    # The time at which the dispatcher must wake up for the new outbox items, if it must.
    earliest_due: float | None
    # Whether the commit stores a notice for the GM.
    leaves_notices: bool


class _OutboxWrites(NamedTuple):
    writes: list[Write]
    # The keys of all the timers that the campaign has after these writes.
    timer_keys: tuple[str, ...]
    earliest_due: float | None


def prepare(work: UnitOfWork) -> Transaction:
    """Work out all the writes that store a finished unit of work. Nothing is written yet."""
    assert not isinstance(work.campaign, Known), "a copy without its secrets must never be stored"
    acted = _describe_action(work)
    work, users_to_ping = card_rounds.update_card(work)
    # This must come before `_settle_time`, which marks every reached reminder as sent.
    to_announce = announcements.caused_by(work.public(), users_to_ping)
    work = _settle_time(work, acted)

    notices = work.all_of(GmTold)
    outbox = _outbox_writes(work, to_announce)
    undo = undo_steps.undo_writes(work, acted)
    entries = list(log_entries.caused_by(work, acted))
    new_users = _users_named_in(work).difference(work.campaign.named_users)
    campaign = replace(
        undo.campaign,
        game=work.game,
        revision=work.revision,
        log_size=work.campaign.log_size + len(entries),
        timers=outbox.timer_keys,
        named_users=(*work.campaign.named_users, *new_users),
        gm_news=_extend_gm_news(work.campaign, notices),
    )
    writes = [
        *_use_case_writes(work),
        *outbox.writes,
        *undo.writes,
        *rows.add_entries(work.campaign, work.table.log_epoch, entries),
        *(rows.add_person(campaign.id, user) for user in new_users),
        *_notice_writes(campaign.id, notices),
        *_document_and_receipt_writes(campaign, work.caller.interaction_id),
    ]
    return Transaction(campaign, writes, to_announce, outbox.earliest_due, bool(notices))


def _settle_time(work: UnitOfWork, acted: Acted) -> UnitOfWork:
    """Start or hold the running clock, and mark the reminders up to the game's time as sent."""
    # A secret command doesn't count as play. It would put off the idle pause, which players see.
    someone_played = work.caller.user_id is not None and not acted.secret
    return work.with_world(
        running=timers.anchor_running_clock(work, someone_played=someone_played),
        reminded_until=max(work.world.reminded_until, work.world.clock),
    )


def _use_case_writes(work: UnitOfWork) -> list[Write]:
    """Collect the writes that the use case made itself, such as an import's log."""
    return [write for stored in work.all_of(Stored) for write in stored.writes]


def _notice_writes(campaign_id: int, notices: Sequence[GmTold]) -> list[Write]:
    texts = {notice.text for notice in notices}
    return [write for text in texts for write in rows.add_notice(campaign_id, text)]


def _extend_gm_news(campaign: Campaign, notices: Sequence[GmTold]) -> tuple[GmNews, ...]:
    """Add the notices that an undo could make untrue to the campaign's list of them."""
    added = (
        GmNews(notice.text, notice.minute, notice.character_id)
        for notice in notices
        if notice.minute is not None
    )
    return (*campaign.gm_news, *added)[-GM_NEWS_KEPT:]


def _outbox_writes(work: UnitOfWork, to_announce: Sequence[OutboxItem]) -> _OutboxWrites:
    """Bring the timers up to date, and add the announcements to the outbox."""
    campaign, now = work.campaign, work.caller.now
    writes, timer_keys, earliest_due = _timer_writes(work)
    if work.caller.user_id is not None:
        due = now + REPLY_SECONDS
    else:
        # No user caused this change, so there is no reply that could show the announcements.
        due = now
        if to_announce and (earliest_due is None or now < earliest_due):
            earliest_due = now
    writes += [rows.add_item(campaign.id, campaign.guild_id, item, due) for item in to_announce]
    return _OutboxWrites(writes, timer_keys, earliest_due)


def _timer_writes(work: UnitOfWork) -> _OutboxWrites:
    """Add the timers that are newly required, and drop those that are no longer required.

    A timer that is still required, and has not just fired, keeps its row and so its due time.
    """
    campaign = work.campaign
    required = {each.timer.key: each for each in timers.required_timers(work)}
    fired = {timer.key for timer in work.all_of(TimerFired)}
    unchanged = {key for key in campaign.timers if key in required and key not in fired}
    added = [each for key, each in required.items() if key not in unchanged]
    writes = [rows.drop_item(campaign.id, key) for key in campaign.timers if key not in unchanged]
    writes += [rows.add_item(campaign.id, campaign.guild_id, timer, due) for timer, due in added]
    return _OutboxWrites(writes, tuple(required), min((each.due for each in added), default=None))


def _describe_action(work: UnitOfWork) -> Acted:
    """Return the use case's last `Acted`, which names the action for the log and for undo.

    If the use case changed only things that players can't see, the action is marked as secret even
    if the use case didn't ask for that.
    """
    acted = next(reversed(work.all_of(Acted)), Acted(""))
    before, after = for_players(work.before), for_players(work.game)
    has_secrets = before is not work.before or after is not work.game
    changes_only_secrets = has_secrets and before == after and work.before != work.game
    return replace(acted, secret=True) if changes_only_secrets else acted


def _users_named_in(work: UnitOfWork) -> set[int]:
    """Return the id of every user who appears in the game or in this change."""
    people = work.game.people
    owners = (character.identity.owner for character in work.world.characters)
    authors = (reminder.author for reminder in work.table.reminders)
    named = (event.user for event in work.all_of(Named))
    users = (work.caller.user_id, *people.gms, *people.players, *owners, *authors, *named)
    return set(filter(None, users))


def _document_and_receipt_writes(campaign: Campaign, interaction_id: int | None) -> list[Write]:
    row = {
        "channel_id": campaign.channel_id,
        "ruleset": campaign.game.table.ruleset,
        "document": to_json(campaign),
    }
    if campaign.revision == 1:
        save = Write(Op.ADD_CAMPAIGN, row | {"id": campaign.id, "guild_id": campaign.guild_id})
    else:
        save = Write(Op.SAVE_CAMPAIGN, row | {"campaign": campaign.id})
    receipt = {"campaign_id": campaign.id, "revision": campaign.revision}
    return [save, Write(Op.ADD_RECEIPT, receipt | {"interaction_id": interaction_id})]
