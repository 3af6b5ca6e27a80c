"""Characters change or leave: `/character edit` and `/character remove`."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from bot.services.advance import replay
from bot.services.advance.giving_orders import Asked, Given, admit, as_on_arrival, give
from bot.services.characters import joining, names, watches
from bot.services.characters.character_commands import lines_for
from bot.services.core import who
from bot.services.core.consequences import Named
from bot.services.core.projection import is_secret
from bot.services.core.report import Report, about
from bot.services.core.unit_of_work import UnitOfWork
from bot.services.core.use_case import WorkAnd, query, use_case
from rules.engine.character import Bench, Character, NewStats
from rules.engine.facts import Edited
from rules.engine.orders import AnyDeed, HandOver, Leave, Rename, SetHidden, Unbench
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
)
from rules.wording import listed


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
def make_edit_form(work: UnitOfWork, who_text: str | None) -> joining.StatsForm:
    (chosen,), sheet = _editable(work, who_text, only_one=True), work.rules.sheet
    boxes = write_each(sheet.stats, sheet.stats_of(chosen.body))
    return joining.StatsForm(chosen.name, sheet.stats, boxes, chosen.id)


@use_case
def edit(
    work: UnitOfWork, who_text: str | None, change: Edit, answer: NumberKind | None = None
) -> WorkAnd[Report]:
    """`answer` is the reply to "score or bonus?", if that was asked about these stats."""
    chosen = _editable(work, who_text, only_one=bool(change.name or change.copies))
    _require_allowed(work, chosen, change)
    change = _cleaned(change)
    asked, notes = list[Asked](), list[str]()
    for character in chosen:
        stats, notes = _new_stats(work, character, change.stats, answer)
        asked.append((character, deeds_for(work, character, change, stats)))
    work, given = save(work, asked)
    if change.copies is not None:
        work, copies = _copy(work, chosen[0].id, change.copies)
        return joining.announce(work, "/character edit", given, copies, notes)
    if not given:
        raise Refusal("That is how they already are, so nothing changed.")
    work, report = joining.announce(work, "/character edit", given, notes=notes)
    if change.bench:
        report.cautions += watches.about_empty_shifts(as_on_arrival(work), chosen)
    return work, report


@use_case
def remove(work: UnitOfWork, who_text: str) -> WorkAnd[Report]:
    leaving = _editable(work, who_text)
    # Nobody should wait for the rolls of one whom the GM is removing.
    deeds: list[AnyDeed] = [Bench(), Leave()] if work.is_gm and work.world.is_waiting else [Leave()]
    work, given = give(work, [(character, deeds) for character in leaving])
    gone = [about(one, "leaves the campaign") for one in given if one.timing == "now"]
    waiting = [one for one in given if one.timing == "on arrival"]
    report = Report("", gone + lines_for(work, waiting), "/undo brings them back.")
    report.cautions += watches.about_empty_shifts(work, leaving)
    return work.as_step_for("/character remove", leaving), report


def deeds_for(work: UnitOfWork, character: Character, change: Edit, stats: Values) -> list[AnyDeed]:
    """What it takes to make that change, and to leave them with exactly these stats.

    The change's name and group must be clean already, and a group of "" takes them out of theirs.
    """
    deeds: list[AnyDeed] = []
    if change.player:
        deeds.append(HandOver(change.player))
    if change.hidden is not None:
        deeds.append(SetHidden(change.hidden))
    if change.name and change.name != character.name:
        is_npc = character.identity.npc and not change.player
        names.require_free(work, [change.name], hidden_too=is_npc, but=character.id)
    if change.name or change.group is not None:
        deeds.append(Rename(change.name, change.group))
    if stats != work.rules.sheet.stats_of(character.body):
        deeds.append(NewStats(tuple(stats.items())))
    if change.bench is not None:
        deeds.append(Bench() if change.bench else Unbench())
    return deeds


def save(work: UnitOfWork, asked: Sequence[Asked]) -> WorkAnd[list[Given]]:
    """Make these edits, and tell any new player whom they now play."""
    work, given = give(work, asked)
    new_names, new_groups, handed_to = [], [], defaultdict[int, list[str]](list)
    for one in given:
        old, new = one.before.identity, one.after.identity
        if new.name != old.name and not new.npc:
            new_names.append(new.name)
        if new.group != old.group:
            new_groups.append(new.group)
        if new.owner and new.owner != old.owner:
            # Until a handover is carried out, a hidden NPC's name is still a secret.
            handed_to[new.owner].append("a new character" if is_secret(one) else new.name)
    work = names.rename_clashing_npcs(work, new_names, new_groups)
    for player, played in handed_to.items():
        work = work.plus(Named(player, f"now plays {listed(played, most=5)}"))
    return work, given


def _editable(work: UnitOfWork, who_text: str | None, *, only_one: bool = False) -> list[Character]:
    chosen = who.controlled(work, who_text, benched_too=True)
    if only_one and len(chosen) > 1:
        raise Refusal("That change is for one character at a time. Name just one with who.")
    return chosen


def _require_allowed(work: UnitOfWork, chosen: Sequence[Character], change: Edit) -> None:
    if change.player:
        work.require_gm("hand a character over")
    if change.hidden is not None or change.copies is not None:
        work.require_gm("hide, reveal or copy an NPC")
        if change.player or not all(character.identity.npc for character in chosen):
            raise Refusal("Only NPCs can be hidden, revealed or copied.")
    if change.hidden and change.name and work.world.is_waiting and not is_secret(chosen[0]):
        raise Refusal(
            "They are hidden only on arrival, so players would see the new name. "
            "Hide them now, and rename them after the arrival."
        )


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


def _copy(work: UnitOfWork, original_id: int, copies: int) -> WorkAnd[list[Timeline]]:
    """During an advance, they are copies of the original as at the campaign clock."""
    (present,) = replay.at_clock(work, [c for c in work.world.characters if c.id == original_id])
    original = replace(present.character, planned=())
    # If the group had the original's name, `who` would always take that name for the original.
    group = original.identity.group or names.group_for(f"{original.name} copies")
    numbered = names.numbered(work, original.name, copies)
    work, ids = joining.new_ids(work, copies)
    timelines = []
    for character_id, name in zip(ids, numbered, strict=True):
        identity = replace(original.identity, id=character_id, name=name, group=group)
        timeline = work.timeline(replace(original, identity=identity))
        timeline.record(Edited("copied", original.name))
        timelines.append(timeline)
    return admit(work, timelines), timelines
