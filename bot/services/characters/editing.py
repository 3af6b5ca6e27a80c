"""Characters change or leave: `/character edit` and `/character remove`."""

from typing import NamedTuple

from msgspec.structs import replace

from bot.services.characters import joining, names
from bot.services.core import who
from bot.services.core.events import Happened, Named
from bot.services.core.report import Report, about
from bot.services.core.unit_of_work import UnitOfWork
from bot.services.core.use_case import Change, query, use_case
from rules.engine.character import Character
from rules.engine.facts import Event, Remark
from rules.engine.schedule import shifted
from rules.engine.timeline import Timeline
from rules.errors import Refusal
from rules.names import clean_group, clean_name, means_off
from rules.stats import Values, require_all, write_stats
from rules.wording import dotted, listed

LEAVES = "leaves the campaign"


class Edit(NamedTuple):
    """None leaves a thing as it is."""

    name: str | None = None
    player: int | None = None
    group: str | None = None
    bench: bool | None = None
    hidden: bool | None = None
    copies: int | None = None
    # A line of text changes the stats that it names. A whole form also clears the others.
    stats: str | Values | None = None


@query
def filled_form(work: UnitOfWork, who_text: str | None) -> joining.StatsForm:
    (chosen,), sheet = _editable(work, who_text, only_one=True), work.rules.sheet
    return joining.StatsForm(chosen.name, sheet.stats, sheet.stats_of(chosen.body), chosen.id)


@use_case
def edit(work: UnitOfWork, who_text: str | None, change: Edit) -> Change[Report]:
    chosen = _editable(work, who_text, only_one=bool(change.name or change.copies))
    if change.player:
        work.require_gm("hand a character over")
    if change.hidden is not None or change.copies is not None:
        work.require_gm("hide, reveal or copy an NPC")
        if change.player or not all(character.identity.npc for character in chosen):
            raise Refusal("Only NPCs can be hidden, revealed or copied.")
    timelines = [_edited(work, character, change) for character in chosen]
    if change.copies is None and [timeline.character for timeline in timelines] == chosen:
        raise Refusal("That is how they already are, so nothing changed.")
    first = timelines[0].character.identity
    new_names = [first.name] if change.name and not first.npc else []
    work = names.make_way(work, new_names, [first.group] if change.group else [], but=first.id)
    work = work.keeping(timelines)
    if change.player:
        played = listed([timeline.character.name for timeline in timelines], most=5)
        work = work.plus(Named(change.player, f"now plays {played}"))
    if change.copies is not None:
        work, timelines = _copy(work, timelines[0].character, change.copies)
    return joining.introduced(work, "/character edit", timelines)


@use_case
def remove(work: UnitOfWork, who_text: str) -> Change[Report]:
    leaving = _editable(work, who_text)
    farewell = Event(work.world.clock, "note", (Remark(LEAVES),))
    ids = {character.id for character in leaving}
    work = work.with_world(characters=tuple(c for c in work.world.characters if c.id not in ids))
    work = work.plus(*(Happened(character, [farewell]) for character in leaving))
    report = Report(
        "", [about(character, LEAVES) for character in leaving], "/undo brings them back."
    )
    return work.as_step_for("/character remove", leaving), report


def _editable(work: UnitOfWork, who_text: str | None, *, only_one: bool = False) -> list[Character]:
    chosen = who.controlled(work, who_text, benched_too=True)
    if only_one and len(chosen) > 1:
        raise Refusal("That change is for one character at a time. Name just one with who.")
    work.require_arrived()
    return chosen


def _edited(work: UnitOfWork, character: Character, change: Edit) -> Timeline:
    identity, sheet, now, told = character.identity, work.rules.sheet, work.world.clock, []
    if change.player:
        group = "" if identity.npc else identity.group
        identity = replace(identity, owner=change.player, npc=False, hidden=False, group=group)
        told.append("is handed over")
    if change.hidden is not None:
        identity = replace(identity, hidden=change.hidden)
        told.append("is hidden" if change.hidden else "appears")
    if change.name and (name := clean_name(change.name)) != identity.name:
        names.require_free(work, [name], hidden_too=identity.npc, but=identity.id)
        told.append("" if character.hidden else f"was called {identity.name}")
        identity = replace(identity, name=name)
    if change.group:
        group = "" if means_off(change.group) else clean_group(change.group)
        identity = replace(identity, group=group)
        told.append("changes group" if identity.npc else f"group {group or 'none'}")
    if change.stats is not None:
        kept = sheet.stats_of(character.body) if isinstance(change.stats, str) else {}
        stats = {**kept, **joining.stats_from(work, change.stats)}
        require_all(sheet.stats, stats)
        character = replace(character, body=sheet.restat(character.body, stats))
        told.append(write_stats(sheet.stats, stats))
    if change.bench and character.benched_at is None:
        # Their shifts would come round again out of step with the others'.
        on_rota = character.watch or character.rota
        told.append("is benched, so nobody stands their shifts" if on_rota else "is benched")
        character = replace(character, benched_at=now, watch=None, rota=None)
    elif change.bench is False and character.benched_at is not None:
        character = shifted(character, character.benched_at, now, work.table.calendar)
        character = replace(character, benched_at=None)
        told.append("is back from the bench")
    timeline = work.timeline(replace(character, identity=identity))
    if any(told):
        timeline.tell(Remark(dotted(*told)))
    return timeline


def _copy(work: UnitOfWork, original: Character, copies: int) -> Change[list[Timeline]]:
    # A group that shared the original's name could never be called by it.
    group = original.identity.group or names.group_for(f"{original.name} copies")
    numbered = names.numbered(work, original.name, copies)
    (work, ids), timelines = joining.new_ids(work, copies), []
    for key, name in zip(ids, numbered, strict=True):
        identity = replace(original.identity, id=key, name=name, group=group)
        timelines.append(work.timeline(replace(original, identity=identity)))
        timelines[-1].tell(Remark(f"joins as a copy of {original.name}"))
    return work.keeping(timelines), timelines
