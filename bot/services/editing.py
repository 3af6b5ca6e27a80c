"""Characters change or leave: `/character edit` and `/character remove`."""

from dataclasses import replace
from typing import NamedTuple

from bot.services import characters, who
from bot.services.report import Report, about
from bot.services.settings import means_off
from bot.services.turn import Happening, Turn
from rules.character import Character
from rules.errors import Refusal
from rules.events import Event
from rules.names import clean_group, clean_name
from rules.schedule import shifted
from rules.stats import Values, require_all, write_stats
from rules.timeline import Timeline
from rules.wording import dotted


class Edit(NamedTuple):
    """None leaves a thing as it is."""

    name: str | None = None
    player: int | None = None
    group: str | None = None
    bench: bool | None = None
    hidden: bool | None = None
    copies: int | None = None


def editable(turn: Turn, names: str | None, *, only_one: bool = False) -> list[Character]:
    chosen = who.controlled(turn, names, benched_too=True)
    if only_one and len(chosen) > 1:
        raise Refusal("That change is for one character at a time. Name just one with who.")
    turn.require_arrived()
    return chosen


def edit(
    turn: Turn, names: str | None, change: Edit, stats: Values, *, whole_sheet: bool = False
) -> Report:
    """`stats` changes those it names; with `whole_sheet`, it also clears those it doesn't."""
    chosen = editable(turn, names, only_one=bool(change.name or change.copies))
    if change.player:
        turn.require_gm("hand a character over")
    if change.hidden is not None or change.copies is not None:
        turn.require_gm("hide, reveal or copy an NPC")
        if change.player or not all(character.identity.npc for character in chosen):
            raise Refusal("Only NPCs can be hidden, revealed or copied.")
    timelines = [_edited(turn, character, change, stats, whole_sheet) for character in chosen]
    if change.copies is None and [timeline.character for timeline in timelines] == chosen:
        raise Refusal("That is how they already are, so nothing changed.")
    turn.keep(timelines)
    if change.copies is not None:
        timelines = _copy(turn, timelines[0].character, change.copies)
    characters.require_room(turn)
    turn.record_for("/character edit", [timeline.character for timeline in timelines])
    return Report("", [characters.introduce(timeline, veil=turn.veil) for timeline in timelines])


def save_sheet(turn: Turn, character_id: int, stats: Values) -> Report:
    """The stats form, which names its character by id: names can change while it is open."""
    turn.caller = replace(turn.caller, picked=(character_id,))
    return edit(turn, None, Edit(), stats, whole_sheet=True)


def remove(turn: Turn, names: str) -> Report:
    leaving = editable(turn, names)
    ids, farewell = {c.id for c in leaving}, [Event(turn.game.clock, "note", "leaves the campaign")]
    turn.set_characters(c for c in turn.game.characters if c.id not in ids)
    turn.happenings += [Happening(character, farewell, ()) for character in leaving]
    turn.record_for("/character remove", leaving)
    return Report("", [about(c, "leaves the campaign") for c in leaving], "/undo brings them back.")


def _edited(
    turn: Turn, character: Character, change: Edit, stats: Values, whole_sheet: bool
) -> Timeline:
    identity, rules, now, told = character.identity, turn.rules, turn.game.clock, []
    if change.player:
        group = "" if identity.npc else identity.group
        identity = replace(identity, owner=change.player, npc=False, hidden=False, group=group)
        told.append("is handed over")
    if change.hidden is not None:
        identity = replace(identity, hidden=change.hidden)
        told.append("is hidden" if change.hidden else "appears")
    if change.name and (name := clean_name(change.name)) != identity.name:
        characters.require_free(turn, [name], hidden_too=identity.npc, but=identity.id)
        characters.make_way(turn, [] if identity.npc else [name], (), but=identity.id)
        told.append("" if character.hidden else f"was called {identity.name}")
        identity = replace(identity, name=name)
    if change.group:
        identity = replace(
            identity, group="" if means_off(change.group) else clean_group(change.group)
        )
        characters.make_way(turn, (), [identity.group])
        told.append("changes group" if identity.npc else f"group {identity.group or 'none'}")
    if stats:
        sheet = stats if whole_sheet else {**rules.stats_of(character.body), **stats}
        require_all(rules.stats, sheet)
        character = replace(character, body=rules.restat(character.body, sheet))
        told.append(write_stats(rules.stats, sheet))
    if change.bench and character.benched_at is None:
        character = replace(character, benched_at=now)
        told.append("is benched")
    elif change.bench is False and character.benched_at is not None:
        character = replace(shifted(character, character.benched_at, now), benched_at=None)
        told.append("is back from the bench")
    timeline = turn.timeline(replace(character, identity=identity))
    if any(told):
        timeline.tell(dotted(*told))
    return timeline


def _copy(turn: Turn, original: Character, copies: int) -> list[Timeline]:
    # A group that shared the original's name could never be called by it.
    group = original.identity.group or characters.group_for(f"{original.name} copies")
    timelines = []
    for name in characters.numbered(turn, original.name, copies):
        identity = replace(original.identity, id=turn.new_character_id(), name=name, group=group)
        timelines.append(turn.timeline(replace(original, identity=identity)))
        timelines[-1].tell(f"joins as a copy of {original.name}")
    turn.keep(timelines)
    return timelines
