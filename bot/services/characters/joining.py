"""Characters join: typed in one by one, in copies, or from a file."""

import dataclasses
from collections.abc import Sequence
from typing import NamedTuple

from bot.services.characters import cautions
from bot.services.characters.names import group_for, make_way, numbered, require_free
from bot.services.core.report import Line, Report, about
from bot.services.core.stored.limits import MAX_NPCS, MAX_PLAYER_CHARACTERS
from bot.services.core.unit_of_work import UnitOfWork
from bot.services.core.use_case import Change, query, use_case
from bot.services.rosters import Recruit
from rules.engine.character import Activity, Character, Identity
from rules.engine.facts import Remark
from rules.engine.timeline import Timeline
from rules.errors import Refusal
from rules.names import clean_group, clean_name
from rules.stats import Field, Values, read_stats, require_all, write_stats
from rules.wording import dotted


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
    # Fields that must be filled in this once, though they are optional.
    required: tuple[str, ...] = ()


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
    return enlist(
        work, "/character add", [(one, new.player or work.caller.user_id) for one in recruits]
    )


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
    unclear = (field for field in work.rules.sheet.stats if field.is_named_like_a_score)
    footer = " ".join(f"{field.key} is the {field.label}, not the score." for field in unclear)
    report = Report("", [_introduce(work, timeline) for timeline in timelines], footer)
    return cautions.cautioned(work, report, cautions.about_state(work, timelines))


def _introduce(work: UnitOfWork, timeline: Timeline) -> Line:
    character, sheet = timeline.character, work.rules.sheet
    identity, narrator = character.identity, work.narrator(secrets=character.hidden)
    text = dotted(
        write_stats(sheet.stats, sheet.stats_of(character.body)),
        "hidden NPC" if identity.hidden else "NPC" if identity.npc else "",
        identity.group if identity.hidden or not identity.npc else "",
    )
    state = narrator.standing(timeline)
    return about(character, text)._replace(
        below=state, users=(identity.owner,) if identity.owner else ()
    )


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


def enlist(
    work: UnitOfWork,
    command: str,
    recruits: Sequence[tuple[Recruit, int | None]],
    updated: Sequence[Timeline] = (),
) -> Change[Report]:
    """Each recruit comes with their player. `updated` characters change in the same step."""
    players = [recruit for recruit, _ in recruits if not recruit.npc]
    work = make_way(work, [player.name for player in players], [player.group for player in players])
    (work, ids), sheet, timelines = new_ids(work, len(recruits)), work.rules.sheet, []
    for key, (recruit, owner) in zip(ids, recruits, strict=True):
        npc, body = recruit.npc, sheet.create(recruit.stats, recruit.awake)
        identity = Identity(
            key,
            recruit.name,
            None if npc else owner,
            npc,
            npc and not recruit.revealed,
            recruit.group,
        )
        timeline = work.timeline(Character(identity, body, Activity(since=work.world.clock)))
        timeline.tell(Remark(f"joins with {write_stats(sheet.stats, recruit.stats)}"))
        if recruit.changes:
            timeline.adjust(recruit.changes, innate=True)
        timelines.append(timeline)
    work, report = introduced(work.keeping([*timelines, *updated]), command, [*timelines, *updated])
    return cautions.cautioned(work, report, cautions.about_npcs(timelines))
