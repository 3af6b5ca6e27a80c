"""`/import`, which loads an exported campaign, and its **Confirm players** button.

A file can name any users. So an imported campaign is on hold, and pings nobody, until the GM
confirms its players.
"""

import asyncio
from collections.abc import Awaitable, Callable, Iterator

from bot.services.campaign import lifecycle
from bot.services.characters.joining import require_room
from bot.services.core.caller import Caller
from bot.services.core.campaigns import Campaigns, Done
from bot.services.core.commit import rows
from bot.services.core.consequences import Acted, RollsCalled, Stored
from bot.services.core.errors import Damaged
from bot.services.core.report import Caution, Line, Remedy, Report, about
from bot.services.core.stored.game import Campaign, Card, Game, Table
from bot.services.core.stored.limits import MAX_GMS
from bot.services.core.stored.records import LogEntry
from bot.services.core.unit_of_work import UnitOfWork
from bot.services.core.use_case import WorkAnd, service, use_case
from bot.services.transfer import import_checks
from bot.services.transfer.export_reader import Export, read_export
from bot.services.transfer.exporting import make_portable
from rules.errors import Refusal
from rules.registry import RULESETS
from rules.wording import dotted

# The most users that an imported log may name. They are all listed in the campaign's document,
# which every command loads.
MAX_LOG_ACTORS = 5000

# Completes the refusal "Only this campaign's GM can …".
_GM_ONLY_ACTION = "import over it"


@service
async def import_campaign(
    campaigns: Campaigns, caller: Caller, fetch: Callable[[], Awaitable[bytes]]
) -> Done[Report]:
    """Import a file over the channel's campaign, or as a new campaign if the channel has none.

    The file is downloaded only once the caller is known to have the right to import it.
    """
    present, erasures = None, []
    try:
        present = await _find_campaign_to_replace(campaigns, caller)
    except Damaged as damaged:
        # A damaged campaign can't be changed, so it is deleted in the commit that replaces it.
        await lifecycle.require_gm_of_damaged(campaigns, caller, damaged)
        if damaged.channel_id == caller.channel_id:
            erasures = [Stored([lifecycle.erasure_write(damaged.campaign_id)])]
    export = await asyncio.to_thread(read_export, await fetch())

    def load(work: UnitOfWork) -> WorkAnd[Report]:
        return _load_export(work.plus(*erasures), export)

    if present:
        return await campaigns.run(caller, load, campaign=present, slow=True)
    blank = Table(export.game.table.name, next(iter(RULESETS)))
    return await lifecycle.start_campaign(
        campaigns, caller, blank, export.game.world.clock, load, slow=True
    )


@use_case
def confirm_players(work: UnitOfWork, epoch: int) -> WorkAnd[Report]:
    """Take an imported campaign off hold. `epoch` says which import the button was made for."""
    work.require_gm("confirm its players")
    if work.game.people.importer is None or work.campaign.tag(work.table.log_epoch) != epoch:
        raise Refusal("That import is already confirmed, undone or replaced.")
    work = work.with_people(importer=None).as_step("Confirm players")
    advance = work.world.advance
    if advance and (work.world.amendable or advance.stopped_at is not None):
        # Even a finished advance needs a card, if it can be re-rolled, stopped earlier or
        # continued.
        work = work.with_world(card=_new_card(work)).plus(RollsCalled())
    return work, Report(work.table.name, [Line("", "The players are confirmed, and play goes on.")])


async def _find_campaign_to_replace(campaigns: Campaigns, caller: Caller) -> Campaign | None:
    """Return the channel's own campaign, if any. Refuses a caller who may not import here."""
    present = await campaigns.find(caller)
    if present is None:
        return None
    UnitOfWork.on(present, caller).require_gm(_GM_ONLY_ACTION)
    if present.channel_id == caller.channel_id:
        return present
    # The caller is in a thread under the campaign's channel. The thread gets its own campaign.
    await lifecycle.require_vacant(campaigns, caller)
    return None


def _load_export(work: UnitOfWork, export: Export) -> WorkAnd[Report]:
    work.require_gm(_GM_ONLY_ACTION)
    work = _replace_game(work, make_portable(export.game))
    work = import_checks.check_imported_game(work, export.version)
    require_room(work)
    work = _import_log(work, export)
    return work, _report_import(work)


def _replace_game(work: UnitOfWork, game: Game) -> UnitOfWork:
    """Put the imported game in place, on hold, with a new log and with the caller as a GM."""
    importer, gms = work.caller.user_id or 0, game.people.gms
    is_new_campaign = work.campaign.revision == 0
    return (
        work.with_game(game)
        .with_table(log_epoch=work.revision)
        .with_people(gms=gms if importer in gms else (importer, *gms)[:MAX_GMS], importer=importer)
        .with_world(card=_new_card(work) if game.world.advance else None)
        .plus(Acted("/import", undo_scope=None if is_new_campaign else "import"))
    )


def _import_log(work: UnitOfWork, export: Export) -> UnitOfWork:
    """Add the writes for the file's log, and record the users and character ids that it names."""
    campaign = work.campaign
    character_ids = {character.id for character in export.game.world.characters}
    actors: set[int] = set()

    def read_entries() -> Iterator[LogEntry]:
        """Collect the ids while the entries are packed, since the log is read only once."""
        for entry in export.entries():
            character_ids.add(entry.character_id or 0)
            if entry.actor:
                actors.add(entry.actor)
            if len(actors) > MAX_LOG_ACTORS:
                raise Refusal(f"An import's log can name {MAX_LOG_ACTORS:,} users at most.")
            yield entry

    work.effort.spend(len(export.log))
    writes = rows.add_entries(campaign, work.revision, read_entries())
    new_users = actors.difference(campaign.named_users)
    writes += [rows.add_person(campaign.id, user) for user in new_users]
    # A new character must not get the id of one who has left, or they would share a log.
    highest_id = max([campaign.last_character_id, *character_ids])
    return work.with_campaign(
        log_size=campaign.log_size + len(export.log),
        last_character_id=min(import_checks.LARGEST_CHARACTER_ID, highest_id),
        named_users=(*campaign.named_users, *new_users),
    ).plus(Stored(writes))


def _new_card(work: UnitOfWork) -> Card:
    return Card(work.campaign.tag(work.revision), work.campaign.channel_id, work.caller.user_id)


def _report_import(work: UnitOfWork) -> Report:
    """List the imported GMs, characters and players, for the GM to check and confirm."""
    world, people = work.world, work.game.people
    state = dotted(work.moment(world.clock), "an advance is open" if world.is_waiting else "")
    lines = [Line(work.rules.title, state), Line("GM", "", users=people.gms, roles=people.gm_roles)]
    for character in world.characters:
        line = about(character, "NPC" if character.identity.npc else "")
        lines.append(line._replace(users=(character.owner,) if character.owner else ()))
    footer = "Until the GM confirms them, nobody named here is pinged or has any rights."
    report = Report(f"Imported {work.table.name}", lines, footer)
    if work.campaign.revision:
        text = f"This replaced the campaign that was here, {work.before.table.name}."
        report.cautions.append(Caution(text, Remedy("undo")))
    return report
