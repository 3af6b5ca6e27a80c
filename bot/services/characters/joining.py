"""Characters join: typed in one by one, in copies, or from a file."""

import dataclasses
from collections.abc import Awaitable, Callable, Sequence
from typing import NamedTuple

from bot.services.characters.names import group_for, make_way, numbered, require_free
from bot.services.core.caller import Caller
from bot.services.core.campaigns import Campaigns, Done
from bot.services.core.report import Line, Report, about
from bot.services.core.stored.limits import MAX_NPCS, MAX_PLAYER_CHARACTERS
from bot.services.core.unit_of_work import UnitOfWork
from bot.services.core.use_case import Change, query, service, slow_use_case, use_case
from bot.services.rosters import Recruit, read_roster, template
from rules.engine.character import Activity, Character, Identity
from rules.engine.facts import Remark
from rules.engine.timeline import Timeline
from rules.errors import Refusal
from rules.names import clean_group, clean_name
from rules.stats import Field, Values, read_stats, require_all, write_stats
from rules.wording import dotted, listed


class NewCharacter(NamedTuple):
    """`/character add` as typed, but for the stats."""

    name: str
    player: int | None = None
    npc: bool = False
    group: str | None = None
    awake: str | None = None
    copies: int | None = None


class StatsForm(NamedTuple):
    title: str
    fields: Sequence[Field]
    values: Values
    character_id: int = 0


@query
def blank_form(work: UnitOfWork, new: NewCharacter) -> StatsForm:
    """All but the stats are checked first, so that nobody fills in a form in vain."""
    return StatsForm(_checked(work, new).name, work.rules.sheet.stats, {})


@use_case
def add(work: UnitOfWork, new: NewCharacter, stats: str | Values) -> Change[Report]:
    recruit = dataclasses.replace(_checked(work, new), stats=stats_from(work, stats))
    require_all(work.rules.sheet.stats, recruit.stats)
    recruits = [recruit]
    if new.copies is not None:
        group = recruit.group or group_for(recruit.name)
        names = numbered(work, recruit.name, new.copies)
        recruits = [dataclasses.replace(recruit, name=name, group=group) for name in names]
    return _enlist(work, "/character add", recruits, new.player or work.caller.user_id)


@query
def blank_roster(work: UnitOfWork) -> bytes:
    return template(work.rules)


@service
async def import_roster(
    campaigns: Campaigns, caller: Caller, fetch: Callable[[], Awaitable[bytes]]
) -> Done[Report]:
    return await _import_roster(await fetch())(campaigns, caller)


@slow_use_case
def _import_roster(work: UnitOfWork, data: bytes) -> Change[Report]:
    work.require_confirmed()
    work.require_arrived()
    recruits = read_roster(work.rules, data).recruits
    if npcs := [recruit.name for recruit in recruits if recruit.npc]:
        work.require_gm(f"import NPCs, and this file marks {listed(npcs, most=3)} so")
    require_free(work, [recruit.name for recruit in recruits if not recruit.npc], hidden_too=False)
    require_free(work, npcs, hidden_too=True)
    return _enlist(work, "/character import", recruits, work.caller.user_id)


def stats_from(work: UnitOfWork, stats: str | Values) -> Values:
    """Stats as one line of text, or as typed into the fields of a form."""
    fields = work.rules.sheet.stats
    if isinstance(stats, str):
        return read_stats(fields, stats)
    return {field.key: field.read(str(stats[field.key])) for field in fields if field.key in stats}


def require_room(work: UnitOfWork) -> None:
    npcs = sum(character.identity.npc for character in work.world.characters)
    if len(work.world.characters) - npcs > MAX_PLAYER_CHARACTERS:
        limit = f"{MAX_PLAYER_CHARACTERS} player characters"
    elif npcs > MAX_NPCS:
        limit = f"{MAX_NPCS} NPCs"
    else:
        return
    raise Refusal(f"A campaign holds {limit}. Make room with /character remove.")


def new_ids(work: UnitOfWork, count: int) -> Change[range]:
    """The count is outside the game, so that no id is given out again after an undo."""
    last = work.campaign.last_character_id
    return work.with_campaign(last_character_id=last + count), range(last + 1, last + count + 1)


def introduced(work: UnitOfWork, command: str, timelines: Sequence[Timeline]) -> Change[Report]:
    require_room(work)
    work = work.as_step_for(command, [timeline.character for timeline in timelines])
    return work, Report("", [_introduce(work, timeline) for timeline in timelines])


def _introduce(work: UnitOfWork, timeline: Timeline) -> Line:
    character, sheet = timeline.character, work.rules.sheet
    identity, narrator = character.identity, work.narrator(secrets=character.hidden)
    text = dotted(
        write_stats(sheet.stats, sheet.stats_of(character.body)),
        "hidden NPC" if identity.hidden else "NPC" if identity.npc else "",
        identity.group if identity.hidden or not identity.npc else "",
        "benched" if character.benched else narrator.status_line(timeline),
    )
    return about(character, text)._replace(users=(identity.owner,) if identity.owner else ())


def _checked(work: UnitOfWork, new: NewCharacter) -> Recruit:
    name, player, npc, group, awake, copies = new
    work.require_confirmed()
    if npc:
        work.require_gm("add an NPC")
    if player not in (None, work.caller.user_id):
        work.require_gm("add a character for another player")
    if npc and player:
        raise Refusal("An NPC has no player. Leave out either npc or player.")
    if copies is not None and not npc:
        raise Refusal("Only NPCs come in copies. Add npc: True.")
    work.require_arrived()
    name = clean_name(name)
    if copies is None:
        require_free(work, [name], hidden_too=npc)
    minutes = work.reader().time_awake(awake) if awake else 0
    return Recruit(name, {}, minutes, npc, clean_group(group) if group else "")


def _enlist(
    work: UnitOfWork, command: str, recruits: Sequence[Recruit], owner: int | None
) -> Change[Report]:
    players = [recruit for recruit in recruits if not recruit.npc]
    work = make_way(work, [player.name for player in players], [player.group for player in players])
    (work, ids), sheet, timelines = new_ids(work, len(recruits)), work.rules.sheet, []
    for key, recruit in zip(ids, recruits, strict=True):
        npc, body = recruit.npc, sheet.create(recruit.stats, recruit.awake)
        identity = Identity(key, recruit.name, None if npc else owner, npc, npc, recruit.group)
        timeline = work.timeline(Character(identity, body, Activity(since=work.world.clock)))
        timeline.tell(Remark(f"joins with {write_stats(sheet.stats, recruit.stats)}"))
        if recruit.changes:
            timeline.adjust(recruit.changes, innate=True)
        timelines.append(timeline)
    return introduced(work.keeping(timelines), command, timelines)
