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
from bot.services.core.reached_reminders import secret_notices
from bot.services.core.stored.codec import to_json
from bot.services.core.stored.game import Campaign, GmNews
from bot.services.core.stored.outbox_items import OutboxItem
from bot.services.core.unit_of_work import UnitOfWork
from bot.store.writes import Op, Write

# A command's own reply usually shows what it caused. The dispatcher steps in after this long
# only if the process died before saying whether it did.
REPLY_SECONDS = 20
GM_NEWS_KEPT = 50


class Transaction(NamedTuple):
    campaign: Campaign
    writes: list[Write]
    announcements: list[OutboxItem]
    # When the dispatcher is next needed for this.
    earliest_due: float | None
    leaves_notices: bool


class OutboxWrites(NamedTuple):
    writes: list[Write]
    # The keys of the timers that the campaign then has.
    timers: tuple[str, ...]
    earliest_due: float | None


def prepare(work: UnitOfWork) -> Transaction:
    old, by_timer = work.campaign, work.caller.user_id is None
    assert not isinstance(old, Known), "a copy without its secrets must never be stored"
    acted = _what_was_done(work)
    work, pinged = card_rounds.with_card_updated(work)
    told, notices = announcements.caused_by(work.public(), pinged), _notices(work)
    work = work.with_world(
        running=timers.anchored(work, played=not (by_timer or acted.secret)),
        reminded_until=max(work.world.reminded_until, work.world.clock),
    )
    outbox, undo = _outbox_writes(work, told), undo_steps.undo_writes(work, acted)
    entries = list(log_entries.caused_by(work, acted))
    newcomers = _named_users(work).difference(old.named_users)
    news = (GmNews(n.text, n.minute, n.character_id) for n in notices if n.minute is not None)
    campaign = replace(
        undo.campaign,
        game=work.game,
        revision=work.revision,
        log_size=old.log_size + len(entries),
        timers=outbox.timers,
        named_users=(*old.named_users, *newcomers),
        gm_news=(*old.gm_news, *news)[-GM_NEWS_KEPT:],
    )
    writes = [
        *(write for event in work.all_of(Stored) for write in event.writes),
        *outbox.writes,
        *undo.writes,
        *rows.add_entries(old, work.table.log_epoch, entries),
        *(Write(Op.ADD_PERSON, {"campaign_id": old.id, "user_id": user}) for user in newcomers),
        *(write for text in {n.text for n in notices} for write in rows.add_notice(old.id, text)),
        *_document_and_receipt(campaign, work.caller.interaction_id),
    ]
    return Transaction(campaign, writes, told, outbox.earliest_due, bool(notices))


def _notices(work: UnitOfWork) -> list[GmTold]:
    return [*work.all_of(GmTold), *secret_notices(work.game)]


def _outbox_writes(work: UnitOfWork, told: Sequence[OutboxItem]) -> OutboxWrites:
    """A timer that is still wanted keeps its row, and so its due time."""
    old, now, by_timer = work.campaign, work.caller.now, work.caller.user_id is None
    wanted = {timer.key: (timer, due) for timer, due in timers.needed(work)}
    kept = wanted.keys() & set(old.timers) - {event.key for event in work.all_of(TimerFired)}
    added = [timer for key, timer in wanted.items() if key not in kept]
    soon = now if by_timer else now + REPLY_SECONDS
    writes = [rows.drop_item(old.id, key) for key in old.timers if key not in kept]
    writes += [rows.add_item(old.id, old.guild_id, timer, due) for timer, due in added]
    writes += [rows.add_item(old.id, old.guild_id, item, soon) for item in told]
    dues = [due for _, due in added] + ([now] if told and by_timer else [])
    return OutboxWrites(writes, tuple(wanted), min(dues, default=None))


def _what_was_done(work: UnitOfWork) -> Acted:
    """A change that players can see no trace of is secret, whether or not it says so."""
    acted = next(reversed(work.all_of(Acted)), Acted(""))
    before, after = for_players(work.before), for_players(work.game)
    has_secrets = before is not work.before or after is not work.game
    is_unseen = has_secrets and before == after and work.before != work.game
    return replace(acted, secret=True) if is_unseen else acted


def _named_users(work: UnitOfWork) -> set[int]:
    people = work.game.people
    owners = (character.identity.owner for character in work.world.characters)
    authors = (reminder.author for reminder in work.table.reminders)
    named = (event.user for event in work.all_of(Named))
    users = (work.caller.user_id, *people.gms, *people.players, *owners, *authors, *named)
    return set(filter(None, users))


def _document_and_receipt(campaign: Campaign, interaction_id: int | None) -> list[Write]:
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
