"""`/character edit` and `/character remove`: change characters or take them out of the game."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from bot.services.advance import replay
from bot.services.advance.giving_orders import Asked, Given, admit, as_on_arrival, give
from bot.services.characters import cautions, joining, names, watches
from bot.services.characters.reply_lines import (
    describe_given,
)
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
    # Either a typed line, which changes the stats that it names, or the boxes of a form, which also
    # clear the stats that are left blank.
    stats: str | Values | None = None


@query
def make_edit_form(work: UnitOfWork, who_text: str | None) -> joining.StatsForm:
    """The form for a character's stats, filled in with their present values."""
    (chosen,), sheet = _choose_editable(work, who_text, only_one=True), work.rules.sheet
    boxes = write_each(sheet.stats, sheet.stats_of(chosen.body))
    return joining.StatsForm(chosen.name, sheet.stats, boxes, chosen.id)


@use_case
def edit(
    work: UnitOfWork, who_text: str | None, change: Edit, answer: NumberKind | None = None
) -> WorkAnd[Report]:
    """Make the edit to each of the chosen characters.

    `answer` is the user's reply, if they were asked whether a typed number is a score or a bonus.
    """
    chosen = _choose_editable(work, who_text, only_one=bool(change.name or change.copies))
    _require_allowed(work, chosen, change)
    change = _clean_names(change)
    asked, notes = list[Asked](), list[str]()
    for character in chosen:
        stats, notes = _read_new_stats(work, character, change.stats, answer)
        asked.append((character, deeds_for(work, character, change, stats)))
    work, given = save_edits(work, asked)
    if change.copies is not None:
        work, copies = _add_copies(work, chosen[0].id, change.copies)
        return joining.report_characters(work, "/character edit", given, copies, notes)
    if not given:
        raise Refusal("That is how they already are, so nothing changed.")
    work, report = joining.report_characters(work, "/character edit", given, notes=notes)
    if change.bench:
        report.cautions += watches.warn_of_empty_shifts(as_on_arrival(work), chosen)
    elif change.bench is False:
        return cautions.add_cautions(work, report, _warn_of_missed_rota(work, given))
    return work, report


def _warn_of_missed_rota(
    work: UnitOfWork, returned: Sequence[Given]
) -> Iterator[cautions.CharacterCaution]:
    """The bench takes a character off their rota, so they come back to it with no bedtime."""
    if any(one.rota for one in who.party(work)):
        party = [one.after for one in returned if not (one.identity.npc or one.after.rota)]
        yield from cautions.warn_of_no_sleep_planned(party, for_good=True)


@use_case
def remove(work: UnitOfWork, who_text: str) -> WorkAnd[Report]:
    """Remove characters from the campaign. During an advance, they leave when it arrives."""
    leaving = _choose_editable(work, who_text)
    # The GM benches them first, so that an open advance no longer waits for their rolls.
    deeds: list[AnyDeed] = [Bench(), Leave()] if work.is_gm and work.world.is_waiting else [Leave()]
    work, given = give(work, [(character, deeds) for character in leaving])
    gone = [about(one, "leaves the campaign") for one in given if one.timing == "now"]
    waiting = [one for one in given if one.timing == "on arrival"]
    report = Report("", gone + describe_given(work, waiting), "/undo brings them back.")
    report.cautions += watches.warn_of_empty_shifts(work, leaving)
    return work.as_step_for("/character remove", leaving), report


def deeds_for(work: UnitOfWork, character: Character, change: Edit, stats: Values) -> list[AnyDeed]:
    """The deeds that make this edit and leave the character with exactly these stats.

    The edit's name and group must have been cleaned already. A group of "" means no group.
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


def save_edits(work: UnitOfWork, asked: Sequence[Asked]) -> WorkAnd[list[Given]]:
    """Give the deeds, rename hidden NPCs whose names are now taken, and note any new players."""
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


def _choose_editable(
    work: UnitOfWork, who_text: str | None, *, only_one: bool = False
) -> list[Character]:
    """The characters whom a `who` option means, benched ones too, if the caller may edit them."""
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


def _clean_names(change: Edit) -> Edit:
    """The edit with its name and group checked and tidied. A group of "none" becomes ""."""
    group = None
    if change.group:
        group = "" if means_off(change.group) else clean_group(change.group)
    return change._replace(name=clean_name(change.name) if change.name else None, group=group)


def _read_new_stats(
    work: UnitOfWork, character: Character, typed: str | Values | None, answer: NumberKind | None
) -> tuple[Values, list[str]]:
    """All of the character's stats after the edit, and notes on how the typed ones were read."""
    fields, old = work.rules.sheet.stats, work.rules.sheet.stats_of(character.body)
    if typed is None:
        return old, []
    cleared = []
    if not isinstance(typed, str):
        # A box that still has its old value is not an edit. So if only Toughness is changed, a
        # Toughness Bonus that was worked out from it is worked out again.
        cleared, prefilled = [key for key in old if key not in typed], write_each(fields, old)
        typed = {key: text for key, text in typed.items() if text != prefilled.get(key)}
    given = StatsReader(fields, answer).read(typed)
    stats = changed_stats(fields, old, given.values, cleared)
    require_all(fields, stats)
    return stats, given.notes


def _add_copies(work: UnitOfWork, original_id: int, copies: int) -> WorkAnd[list[Timeline]]:
    """Add numbered copies of an NPC. During an advance, they copy the NPC at the clock's time."""
    (present,) = replay.at_clock(work, [c for c in work.world.characters if c.id == original_id])
    original = replace(present.character, planned=())
    # If the group had the original's name, `who` would always take that name for the original.
    group = original.identity.group or names.group_for_copies(f"{original.name} copies")
    numbered = names.numbered_names(work, original.name, copies)
    work, ids = joining.reserve_ids(work, copies)
    timelines = []
    for character_id, name in zip(ids, numbered, strict=True):
        identity = replace(original.identity, id=character_id, name=name, group=group)
        timeline = work.timeline(replace(original, identity=identity))
        timeline.record(Edited("copied", original.name))
        timelines.append(timeline)
    return admit(work, timelines), timelines
