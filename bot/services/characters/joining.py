"""Adds characters to a campaign, for `/character add` and for an imported file."""

import dataclasses
from collections.abc import Sequence
from typing import NamedTuple

from bot.services.advance import replay
from bot.services.advance.giving_orders import Given, admit, as_on_arrival
from bot.services.advance.newcomers import describe_present_state
from bot.services.characters import cautions
from bot.services.characters.names import (
    group_for_copies,
    numbered_names,
    rename_clashing_npcs,
    require_free,
)
from bot.services.characters.reply_lines import (
    describe_given,
    note_on_waiting_orders,
)
from bot.services.core.projection import is_secret
from bot.services.core.report import Line, Report, about
from bot.services.core.stored.limits import MAX_NPCS, MAX_PLAYER_CHARACTERS
from bot.services.core.unit_of_work import UnitOfWork
from bot.services.core.use_case import WorkAnd, query, use_case
from bot.services.rosters import Recruit
from rules.engine.character import Activity, Character, Identity
from rules.engine.facts import Edited
from rules.engine.timeline import Timeline
from rules.errors import Refusal
from rules.names import clean_group, clean_name
from rules.stats import (
    Field,
    NumberKind,
    StatsReader,
    Values,
    changed_bonuses,
    require_all,
    write_stats,
)
from rules.wording import dotted


class NewCharacter(NamedTuple):
    """The options of `/character add` as they were typed, apart from the stats."""

    name: str
    player: int | None = None
    npc: bool = False
    group: str | None = None
    awake: str | None = None
    copies: int | None = None


class StatsForm(NamedTuple):
    """A form to show in Discord, with a box for each of a character's stats."""

    title: str
    fields: Sequence[Field]
    # What each box starts with, by its field's key.
    values: Values
    # The character who is being edited. It is 0 for one who has yet to be added.
    character_id: int = 0
    # The keys of optional fields that must be filled in this time.
    required: tuple[str, ...] = ()


@query
def make_blank_form(work: UnitOfWork, new: NewCharacter) -> StatsForm:
    """The form for a new character's stats.

    The command's other options are checked first, so that nobody fills in the form in vain.
    """
    return StatsForm(_read_options(work, new).name, work.rules.sheet.stats, {})


@use_case
def add(
    work: UnitOfWork, new: NewCharacter, stats: str | Values, answer: NumberKind | None = None
) -> WorkAnd[Report]:
    """Add a character, or several copies of an NPC.

    `stats` is a typed line or the boxes of a form. `answer` is the user's reply, if they were asked
    whether a typed number is a score or a bonus.
    """
    recruit = _read_options(work, new)
    given = StatsReader(work.rules.sheet.stats, answer).read(stats)
    require_all(work.rules.sheet.stats, given.values)
    recruits = _make_copies(work, dataclasses.replace(recruit, stats=given.values), new.copies)
    work, joined = add_recruits(
        work, [(one, new.player or work.caller.user_id) for one in recruits]
    )
    return report_characters(work, "/character add", joined=joined, notes=given.notes)


def add_recruits(
    work: UnitOfWork, recruits: Sequence[tuple[Recruit, int | None]]
) -> WorkAnd[list[Timeline]]:
    """Add these characters, each paired with their player's id. An NPC gets no player."""
    pcs = [recruit for recruit, _ in recruits if not recruit.npc]
    work = rename_clashing_npcs(work, [pc.name for pc in pcs], [pc.group for pc in pcs])
    work, ids = reserve_ids(work, len(recruits))
    joined = [
        _create_character(work, recruit, character_id, player)
        for character_id, (recruit, player) in zip(ids, recruits, strict=True)
    ]
    return admit(work, joined), joined


def report_characters(
    work: UnitOfWork,
    command: str,
    edited: Sequence[Given] = (),
    joined: Sequence[Timeline] = (),
    notes: Sequence[str] = (),
) -> WorkAnd[Report]:
    """Finish a command that added or edited characters: one undo step, and a line for each."""
    require_room(work)
    work = work.as_step_for(command, [*joined, *edited])
    waiting = [one for one in edited if one.timing != "now"]
    newcomers, changed = _as_they_will_join(work, joined), _timelines_already_edited(work, edited)

    lines = [
        _describe_character(work, one, work.narrator_for(one).describe_state(one))
        for one in newcomers
    ]
    lines += [
        _describe_character(work, one, describe_present_state(work, work.narrator_for(one), one))
        for one in changed
    ]
    footer = [*notes, note_on_waiting_orders(waiting)]
    if joined and work.world.is_waiting:
        footer.append(f"They join on arrival, at {work.moment(work.world.destination)}.")
    report = Report("", lines + describe_given(work, waiting), " ".join(filter(None, footer)))

    downfalls = cautions.warn_of_certain_downfall(work, [*newcomers, *changed])
    work, report = cautions.add_cautions(work, report, downfalls)
    return cautions.add_cautions(work, report, cautions.warn_of_sleepless_npcs(joined))


def require_room(work: UnitOfWork) -> None:
    """Refuse a change that has left the campaign with too many characters."""
    npcs = sum(character.identity.npc for character in work.world.characters)
    if len(work.world.characters) - npcs > MAX_PLAYER_CHARACTERS:
        limit = f"{MAX_PLAYER_CHARACTERS} player characters"
    elif npcs > MAX_NPCS:
        limit = f"{MAX_NPCS} NPCs"
    else:
        return
    raise Refusal(f"A campaign holds {limit}. Make room with /character remove.")


def reserve_ids(work: UnitOfWork, count: int) -> WorkAnd[range]:
    """Ids for new characters. An undo doesn't free them, so no id is ever given out twice."""
    last = work.campaign.last_character_id
    return work.with_campaign(last_character_id=last + count), range(last + 1, last + count + 1)


def _read_options(work: UnitOfWork, new: NewCharacter) -> Recruit:
    """Check the options of `/character add`, and make a recruit who has no stats yet."""
    _require_allowed(work, new)
    name = clean_name(new.name)
    if new.copies is None:
        require_free(work, [name], hidden_too=new.npc)
    minutes = work.reader().time_awake(new.awake) if new.awake else 0
    return Recruit(name, {}, minutes, new.npc, clean_group(new.group) if new.group else "")


def _require_allowed(work: UnitOfWork, new: NewCharacter) -> None:
    work.require_confirmed()
    if new.npc:
        work.require_gm("add an NPC")
    if new.player not in (None, work.caller.user_id):
        work.require_gm("add a character for another player")
    if new.npc and new.player:
        raise Refusal("An NPC has no player. Leave out either npc or player.")
    if new.copies is not None and not new.npc:
        raise Refusal("Only NPCs come in copies. Add npc: True.")


def _make_copies(work: UnitOfWork, recruit: Recruit, copies: int | None) -> list[Recruit]:
    """`Guard 1`, `Guard 2` and so on in one group, or just the recruit if no copies are wanted."""
    if copies is None:
        return [recruit]
    group = recruit.group or group_for_copies(recruit.name)
    names = numbered_names(work, recruit.name, copies)
    return [dataclasses.replace(recruit, name=name, group=group) for name in names]


def _create_character(
    work: UnitOfWork, recruit: Recruit, character_id: int, player: int | None
) -> Timeline:
    sheet = work.rules.sheet
    identity = Identity(
        id=character_id,
        name=recruit.name,
        owner=None if recruit.npc else player,
        npc=recruit.npc,
        hidden=recruit.npc and not recruit.revealed,
        group=recruit.group,
    )
    body = sheet.create(recruit.stats, recruit.awake)
    timeline = work.timeline(Character(identity, body, Activity(since=work.world.clock)))
    timeline.record(Edited("joins", write_stats(sheet.stats, sheet.stats_of(body))))
    if recruit.changes:
        timeline.adjust(recruit.changes, innate=True)
    return timeline


def _as_they_will_join(work: UnitOfWork, joined: Sequence[Timeline]) -> list[Timeline]:
    """The new characters as they enter play: now, or when an open advance arrives."""
    arrived, ids = as_on_arrival(work), {one.identity.id for one in joined}
    return [arrived.timeline(one) for one in arrived.world.characters if one.id in ids]


def _timelines_already_edited(work: UnitOfWork, edited: Sequence[Given]) -> list[Timeline]:
    """The characters whose edit has taken effect already, at the time on the campaign's clock."""
    changed = [work.world.character(one.identity.id) for one in edited if one.timing == "now"]
    return replay.at_clock(work, [character for character in changed if character])


def _describe_character(work: UnitOfWork, timeline: Timeline, state: str) -> Line:
    """A line with the character's stats, group and player, and with `state` below it."""
    character, sheet = timeline.character, work.rules.sheet
    identity, stats = character.identity, sheet.stats_of(character.body)
    before = work.before.world.character(character.id)
    text = dotted(
        write_stats(sheet.stats, stats),
        *(changed_bonuses(sheet.stats, sheet.stats_of(before.body), stats) if before else ()),
        "hidden NPC" if is_secret(character) else "NPC" if identity.npc else "",
        # A revealed NPC's line is public, and their group could give away the others in it.
        identity.group if is_secret(character) or not identity.npc else "",
    )
    players = (identity.owner,) if identity.owner else ()
    return about(character, text)._replace(below=state, users=players)
