"""Characters change or leave: `/character edit` and `/character remove`."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from bot.services.characters import joining, names, watches
from bot.services.core import who
from bot.services.core.events import Happened, Named
from bot.services.core.report import Report, about
from bot.services.core.unit_of_work import UnitOfWork
from bot.services.core.use_case import Change, query, use_case
from rules.engine import plan
from rules.engine.character import Character, Identity
from rules.engine.facts import Event, Remark
from rules.engine.schedule import shifted
from rules.engine.timeline import Timeline
from rules.errors import Refusal
from rules.names import clean_group, clean_name, means_off
from rules.stats import (
    NumberKind,
    StatsReader,
    Values,
    changed_stats,
    require_all,
    write_each,
    write_stats,
)
from rules.wording import dotted, listed

LEAVES = "leaves the campaign"


class Edit(NamedTuple):
    """The options of `/character edit`. None leaves a thing as it is."""

    name: str | None = None
    player: int | None = None
    group: str | None = None
    bench: bool | None = None
    hidden: bool | None = None
    copies: int | None = None
    # A line of text changes the stats that it names. A form also clears those left blank.
    stats: str | Values | None = None


@query
def filled_form(work: UnitOfWork, who_text: str | None) -> joining.StatsForm:
    (chosen,), sheet = _editable(work, who_text, only_one=True), work.rules.sheet
    boxes = write_each(sheet.stats, sheet.stats_of(chosen.body))
    return joining.StatsForm(chosen.name, sheet.stats, boxes, chosen.id)


@use_case
def edit(
    work: UnitOfWork, who_text: str | None, change: Edit, answer: NumberKind | None = None
) -> Change[Report]:
    """`answer` is the reply to "score or bonus?", if that was asked about these stats."""
    chosen = _editable(work, who_text, only_one=bool(change.name or change.copies))
    _require_allowed(work, chosen, change)
    change = _cleaned(change)
    timelines, notes = [], list[str]()
    for character in chosen:
        stats, notes = _new_stats(work, character, change.stats, answer)
        timelines.append(edited(work, character, change, stats))
    if change.copies is None and [timeline.character for timeline in timelines] == chosen:
        raise Refusal("That is how they already are, so nothing changed.")
    work = save(work, timelines)
    if change.copies is not None:
        work, timelines = _copy(work, timelines[0].character, change.copies)
    work, report = joining.announce(work, "/character edit", timelines, notes=notes)
    if change.bench:
        report.cautions += watches.about_empty_shifts(work, chosen)
    return work, report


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
    report.cautions += watches.about_empty_shifts(work, leaving)
    return work.as_step_for("/character remove", leaving), report


def edited(work: UnitOfWork, character: Character, change: Edit, stats: Values) -> Timeline:
    """The character with that change and with exactly these stats. Nothing is saved yet.

    The change's name and group must be clean already, and a group of "" takes them out of theirs.
    """
    identity, for_log = _new_identity(work, character.identity, change)
    if character.hidden and not identity.hidden:
        effects = tuple(replace(effect, secret=True) for effect in character.effects)
        character = replace(character, effects=effects)
    character, sheet = replace(character, identity=identity), work.rules.sheet
    if stats != sheet.stats_of(character.body):
        body = sheet.restat(character.body, stats)
        if sheet.stats_of(body) != sheet.stats_of(character.body):
            character = replace(character, body=body)
            for_log.append(write_stats(sheet.stats, sheet.stats_of(body)))
    if change.bench is not None and change.bench != character.benched:
        character, words = _benched(work, character) if change.bench else _back(work, character)
        for_log.append(words)
    timeline = work.timeline(character)
    if for_log:
        timeline.tell(Remark(dotted(*for_log)))
    timeline.follow_new_need()
    return timeline


def save(work: UnitOfWork, timelines: Sequence[Timeline]) -> UnitOfWork:
    """Put `edited` characters into the game, and tell any new player whom they now play."""
    before = {character.id: character.identity for character in work.world.characters}
    new_names, new_groups, handed_to = [], [], defaultdict[int, list[str]](list)
    for new in (timeline.character.identity for timeline in timelines):
        old = before[new.id]
        if new.name != old.name and not new.npc:
            new_names.append(new.name)
        if new.group != old.group:
            new_groups.append(new.group)
        if new.owner and new.owner != old.owner:
            handed_to[new.owner].append(new.name)
    work = names.make_way(work.with_timelines(timelines), new_names, new_groups)
    for player, played in handed_to.items():
        work = work.plus(Named(player, f"now plays {listed(played, most=5)}"))
    return work


def _editable(work: UnitOfWork, who_text: str | None, *, only_one: bool = False) -> list[Character]:
    chosen = who.controlled(work, who_text, benched_too=True)
    if only_one and len(chosen) > 1:
        raise Refusal("That change is for one character at a time. Name just one with who.")
    work.require_arrived()
    return chosen


def _require_allowed(work: UnitOfWork, chosen: Sequence[Character], change: Edit) -> None:
    if change.player:
        work.require_gm("hand a character over")
    if change.hidden is not None or change.copies is not None:
        work.require_gm("hide, reveal or copy an NPC")
        if change.player or not all(character.identity.npc for character in chosen):
            raise Refusal("Only NPCs can be hidden, revealed or copied.")


def _cleaned(change: Edit) -> Edit:
    group = None
    if change.group:
        group = "" if means_off(change.group) else clean_group(change.group)
    return change._replace(name=clean_name(change.name) if change.name else None, group=group)


def _new_stats(
    work: UnitOfWork, character: Character, typed: str | Values | None, answer: NumberKind | None
) -> tuple[Values, list[str]]:
    """All of their stats after the edit, and any notes on how the typed ones were read."""
    fields, old = work.rules.sheet.stats, work.rules.sheet.stats_of(character.body)
    if typed is None:
        return old, []
    cleared = []
    if not isinstance(typed, str):
        # A box that was left as it stood is not an edit, so an untouched TB still follows T.
        cleared, prefilled = [key for key in old if key not in typed], write_each(fields, old)
        typed = {key: text for key, text in typed.items() if text != prefilled.get(key)}
    given = StatsReader(fields, answer).read(typed)
    stats = changed_stats(fields, old, given.values, cleared)
    require_all(fields, stats)
    return stats, given.notes


def _new_identity(work: UnitOfWork, identity: Identity, change: Edit) -> tuple[Identity, list[str]]:
    """Who they are after the edit, and what the log says about it."""
    was_hidden, for_log = identity.hidden, []
    if change.player:
        # An NPC's group is the GM's secret, so they leave it on becoming a player's character.
        group = "" if identity.npc else identity.group
        identity = replace(identity, owner=change.player, npc=False, hidden=False, group=group)
        for_log.append("is handed over")
    if change.hidden is not None:
        identity = replace(identity, hidden=change.hidden)
        for_log.append("is hidden" if change.hidden else "appears")
    if change.name and change.name != identity.name:
        names.require_free(work, [change.name], hidden_too=identity.npc, but=identity.id)
        if not was_hidden:
            for_log.append(f"was called {identity.name}")
        identity = replace(identity, name=change.name)
    if change.group is not None:
        identity = replace(identity, group=change.group)
        for_log.append("changes group" if identity.npc else f"group {change.group or 'none'}")
    return identity, for_log


def _benched(work: UnitOfWork, character: Character) -> tuple[Character, str]:
    """They leave their watch, since on their return their shifts would be out of step."""
    timeline = work.timeline(character)
    plan.leave_rota(timeline)
    return replace(timeline.character, benched_at=work.world.clock), "is benched"


def _back(work: UnitOfWork, character: Character) -> tuple[Character, str]:
    """Back from the bench, just as they left it: no time has passed for them."""
    assert character.benched_at is not None
    character = shifted(character, character.benched_at, work.world.clock, work.table.calendar)
    return replace(character, benched_at=None), "is back from the bench"


def _copy(work: UnitOfWork, original: Character, copies: int) -> Change[list[Timeline]]:
    # If the group had the original's name, `who` would always take that name for the original.
    group = original.identity.group or names.group_for(f"{original.name} copies")
    numbered = names.numbered(work, original.name, copies)
    work, ids = joining.new_ids(work, copies)
    timelines = []
    for character_id, name in zip(ids, numbered, strict=True):
        identity = replace(original.identity, id=character_id, name=name, group=group)
        timeline = work.timeline(replace(original, identity=identity))
        timeline.tell(Remark(f"joins as a copy of {original.name}"))
        timelines.append(timeline)
    return work.with_timelines(timelines), timelines
