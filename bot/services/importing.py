"""`/import`, and confirming the players that a file names."""

import asyncio
from dataclasses import replace

from bot.services import export_checks, founding, ledger
from bot.services.caller import Caller
from bot.services.campaigns import Campaigns, Done
from bot.services.characters import require_room
from bot.services.entries import Entry
from bot.services.export_reader import Export, read_export
from bot.services.exporting import at_rest
from bot.services.limits import MAX_GMS
from bot.services.model import Card, Game
from bot.services.report import Line, Report, about
from bot.services.turn import Turn
from bot.store.writes import Op, Write
from rules.errors import Refusal
from rules.gametime import moment
from rules.wording import dotted

# They are listed in the campaign, which every command loads.
MAX_LOG_ACTORS = 5000

_DEED = "import over it"


async def may_import(campaigns: Campaigns, caller: Caller) -> None:
    """Refuse early, before the file is fetched."""
    if present := await campaigns.find(caller):
        Turn(present, caller).require_gm(_DEED)


async def import_campaign(campaigns: Campaigns, caller: Caller, data: bytes) -> Done[Report]:
    export = await asyncio.to_thread(read_export, data)
    export_checks.check_options(export.game.ruleset, export.game.settings.options)
    present = await campaigns.find(caller)

    async def adopt(turn: Turn) -> Report:
        return await asyncio.to_thread(_adopt, turn, export)

    if present and present.channel_id == caller.channel_id:
        return await campaigns.run(caller, adopt, campaign=present)
    blank = Game(export.game.name, export.game.ruleset, export.game.clock, (caller.user_id or 0,))
    return await founding.found(campaigns, caller, blank, adopt)


def confirm_players(turn: Turn, book: int) -> Report:
    turn.require_gm("confirm its players")
    if turn.game.importer is None or turn.campaign.tag(turn.game.book) != book:
        raise Refusal("That import is already confirmed, undone or replaced.")
    turn.update(importer=None)
    turn.record("Confirm players")
    advance = turn.game.advance
    if advance and (not advance.sealed or advance.stopped_at is not None):
        turn.calls_for_rolls = True
        if not turn.game.is_waiting:
            # It has arrived, but Spend Fate, Stop there and Continue still need a card to be on.
            turn.update(card=_fresh_card(turn))
    return Report(turn.game.name, [Line("", "The players are confirmed, and play goes on.")])


def _adopt(turn: Turn, export: Export) -> Report:
    turn.require_gm(_DEED)
    game, campaign, importer = export.game, turn.campaign, turn.caller.user_id or 0
    turn.become(
        replace(
            at_rest(game),
            gms=game.gms if importer in game.gms else (importer, *game.gms)[:MAX_GMS],
            card=_fresh_card(turn) if game.advance else None,
            book=turn.revision,
            importer=importer,
        )
    )
    export_checks.check_game(turn)
    require_room(turn)

    ids, actors = {character.id for character in game.characters}, set[int]()

    def noted(entry: Entry) -> Entry:
        ids.add(entry.character_id or 0)
        actors.update(filter(None, [entry.actor]))
        if len(actors) > MAX_LOG_ACTORS:
            raise Refusal(f"An import's log can name {MAX_LOG_ACTORS:,} users at most.")
        return entry

    turn.writes += ledger.log_rows(campaign, turn.revision, map(noted, export.entries()))
    actors.difference_update(campaign.people)
    turn.writes += [
        Write(Op.ADD_PERSON, {"campaign_id": campaign.id, "user_id": u}) for u in actors
    ]
    turn.campaign = replace(
        campaign,
        log_size=campaign.log_size + len(export.log),
        last_character_id=min(
            export_checks.LARGEST_CHARACTER_ID, max([campaign.last_character_id, *ids])
        ),
        people=(*campaign.people, *actors),
    )
    if campaign.revision:
        turn.record("/import", "time")
    turn.action = "/import"
    return _roll_call(turn)


def _fresh_card(turn: Turn) -> Card:
    return Card(turn.campaign.tag(turn.revision), turn.campaign.channel_id)


def _roll_call(turn: Turn) -> Report:
    game = turn.game
    lines = [
        Line(turn.rules.title, dotted(moment(game.clock), "an advance is open" * game.is_waiting)),
        Line("GM", "", users=game.gms, roles=game.gm_roles),
    ]
    for character in game.characters:
        owner = character.identity.owner
        lines.append(
            about(character, "NPC" * character.identity.npc)._replace(
                users=(owner,) if owner else ()
            )
        )
    footer = "Until the GM confirms them, nobody named here is pinged or has any rights."
    return Report(f"Imported {game.name}", lines, footer)
