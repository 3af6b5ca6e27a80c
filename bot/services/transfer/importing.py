"""`/import`, and confirming the players that a file names."""

import asyncio
from collections.abc import Awaitable, Callable

from bot.services.campaign import lifecycle
from bot.services.characters.joining import require_room
from bot.services.core.caller import Caller
from bot.services.core.campaigns import Campaigns, Done
from bot.services.core.commit import rows
from bot.services.core.consequences import Acted, RollsCalled, Stored
from bot.services.core.errors import Damaged
from bot.services.core.report import Caution, Line, Remedy, Report, about
from bot.services.core.stored.game import Card, Table
from bot.services.core.stored.limits import MAX_GMS
from bot.services.core.stored.records import LogEntry
from bot.services.core.unit_of_work import UnitOfWork
from bot.services.core.use_case import WorkAnd, service, use_case
from bot.services.transfer import import_checks
from bot.services.transfer.export_reader import Export, read_export
from bot.services.transfer.exporting import portable
from bot.store.writes import Op, Write
from rules.errors import Refusal
from rules.registry import RULESETS
from rules.wording import dotted

# They are listed in the campaign, which every command loads.
MAX_LOG_ACTORS = 5000

_DEED = "import over it"


@service
async def import_campaign(
    campaigns: Campaigns, caller: Caller, fetch: Callable[[], Awaitable[bytes]]
) -> Done[Report]:
    """The file is fetched only once the caller is known to have the right."""
    present, clearing = None, []
    try:
        if present := await campaigns.find(caller):
            UnitOfWork.on(present, caller).require_gm(_DEED)
        if present and present.channel_id != caller.channel_id:
            present = None
            await lifecycle.require_vacant(campaigns, caller)
    except Damaged as damaged:
        await lifecycle.require_gm_of_damaged(campaigns, caller, damaged)
        if damaged.channel_id == caller.channel_id:
            clearing = [Stored([lifecycle.erasure_write(damaged.campaign_id)])]
    export = await asyncio.to_thread(read_export, await fetch())

    def adopt(work: UnitOfWork) -> WorkAnd[Report]:
        return _adopt(work.plus(*clearing), export)

    if present:
        return await campaigns.run(caller, adopt, campaign=present, slow=True)
    blank = Table(export.game.table.name, next(iter(RULESETS)))
    return await lifecycle.start_campaign(
        campaigns, caller, blank, export.game.world.clock, adopt, slow=True
    )


@use_case
def confirm_players(work: UnitOfWork, epoch: int) -> WorkAnd[Report]:
    work.require_gm("confirm its players")
    if work.game.people.importer is None or work.campaign.tag(work.table.log_epoch) != epoch:
        raise Refusal("That import is already confirmed, undone or replaced.")
    work = work.with_people(importer=None).as_step("Confirm players")
    advance = work.world.advance
    if advance and (work.world.amendable or advance.stopped_at is not None):
        # Even one that has arrived needs a card, for re-rolls, a stop or going on.
        work = work.with_world(card=_fresh_card(work)).plus(RollsCalled())
    return work, Report(work.table.name, [Line("", "The players are confirmed, and play goes on.")])


def _adopt(work: UnitOfWork, export: Export) -> WorkAnd[Report]:
    work.require_gm(_DEED)
    game, campaign, importer = portable(export.game), work.campaign, work.caller.user_id or 0
    gms = game.people.gms
    work = (
        work.with_game(game)
        .with_table(log_epoch=work.revision)
        .with_people(gms=gms if importer in gms else (importer, *gms)[:MAX_GMS], importer=importer)
        .with_world(card=_fresh_card(work) if game.world.advance else None)
        .plus(Acted("/import", undo_scope="import" if campaign.revision else None))
    )
    work = import_checks.checked(work, export.version)
    require_room(work)

    ids, actors = {character.id for character in game.world.characters}, set[int]()

    def noted(entry: LogEntry) -> LogEntry:
        ids.add(entry.character_id or 0)
        actors.update(filter(None, [entry.actor]))
        if len(actors) > MAX_LOG_ACTORS:
            raise Refusal(f"An import's log can name {MAX_LOG_ACTORS:,} users at most.")
        return entry

    work.effort.spend(len(export.log))
    writes = rows.add_entries(campaign, work.revision, map(noted, export.entries()))
    actors.difference_update(campaign.named_users)
    writes += [Write(Op.ADD_PERSON, {"campaign_id": campaign.id, "user_id": u}) for u in actors]
    last_id = min(import_checks.LARGEST_CHARACTER_ID, max([campaign.last_character_id, *ids]))
    work = work.with_campaign(
        log_size=campaign.log_size + len(export.log),
        last_character_id=last_id,
        named_users=(*campaign.named_users, *actors),
    )
    return work.plus(Stored(writes)), _roll_call(work)


def _fresh_card(work: UnitOfWork) -> Card:
    return Card(work.campaign.tag(work.revision), work.campaign.channel_id, work.caller.user_id)


def _roll_call(work: UnitOfWork) -> Report:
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
