"""One actor, as Foundry VTT's Export Data writes it."""

from collections.abc import Iterator, Sequence

from bot.services.rosters.foundry.modifiers import Modifier, modifiers_of
from bot.services.rosters.foundry.schema import (
    EXPORT_HINT,
    Actor,
    Object,
    Origin,
    parse,
    whole_number,
)
from bot.services.rosters.foundry.totals import Layout, Unsure
from bot.services.rosters.npc_words import Side, side_of
from bot.services.rosters.recruit import Recruit, Roster, RosterRules
from rules.errors import Refusal, quoted
from rules.names import clean_name
from rules.stats import Field, notation_of
from rules.wording import listed, signed

# Each list or object takes far more memory than its two bytes in the file.
MAX_BRACKETS = 100_000

# Actors that can carry characteristics, but never sleep.
_THINGS = ("vehicle", "ship", "colony")
_OTHER_WAYS = "Use /character add, or import a roster."


def read_actor(rules: RosterRules, text: str) -> Roster:
    origin = _origin_of(rules, text)
    actor = parse(Actor, text)
    characteristics = actor.system.characteristics
    system_id = origin.system or origin.exported_from or origin.flagged
    notation = notation_of(rules.stats)
    layout = Layout(notation, system_id, characteristics)
    names = {f.key: name for f in rules.stats for name in characteristics if f.is_called(name)}
    if not names:
        labels = listed([field.label for field in rules.stats if field.required], "or")
        raise Refusal(f"This actor has no {labels}. {_OTHER_WAYS}")
    modifiers = [m for m in modifiers_of(actor, notation.bonus_part) if m.amount != 0]
    character, stats, unknown = clean_name(actor.name), {}, {}
    remarks: list[str] = []
    for field in rules.stats:
        name = names.get(field.derived.source if field.derived else field.key, "")
        stat = characteristics.get(name)
        own = [modifier for modifier in modifiers if modifier.characteristic == name]
        try:
            number = _work_out(layout, field, stat if isinstance(stat, dict) else {}, own)
        except Unsure as reason:
            unknown[field.key] = f"{character}'s {field.label}: {reason}"
            continue
        if number is not None:
            stats[field.key] = _checked(field, number)
        remarks += _remarks(field, [m for m in own if m.to_bonus == bool(field.derived)])
    kind = origin.type.casefold()
    npc = "npc" in kind or side_of(kind, is_about_side=True) in (Side.NPC, Side.UNCLEAR)
    changes = dict(_levels(rules, actor))
    covered = [field.key for field in rules.stats]  # An actor is the whole sheet.
    recruit = Recruit(character, stats, npc=npc, changes=changes, unknown=unknown, covered=covered)
    return Roster([recruit], remarks)


def _origin_of(rules: RosterRules, text: str) -> Origin:
    if text.count("[") + text.count("{") > MAX_BRACKETS:
        raise Refusal(
            f"This JSON has over {MAX_BRACKETS:,} lists and objects, too many for one actor."
            f" {EXPORT_HINT}"
        )
    origin = parse(Origin, text)
    if {"format", "summary"} <= origin.model_fields_set:
        raise Refusal("This is a whole Longwatch campaign. Bring it in with /import.")
    if not notation_of(rules.stats).foundry:
        raise Refusal(
            f"This campaign plays {rules.title}, for which I read no Foundry actors. {_OTHER_WAYS}"
        )
    if origin.type.casefold().endswith(_THINGS):
        raise Refusal(f"This actor is a {quoted(origin.type)}, not a character. {EXPORT_HINT}")
    return origin


def _work_out(layout: Layout, field: Field, stat: Object, own: Sequence[Modifier]) -> int | None:
    """None for a bonus that simply follows from its stat."""
    modifiers = [modifier for modifier in own if modifier.equipped]
    if not field.derived:
        return layout.total(stat, modifiers)
    if not layout.extra_bonus(stat, modifiers) and not any(m.to_sum for m in modifiers):
        return None
    divisor = field.derived.divisor
    plain = layout.total(stat, modifiers) // divisor
    bonus = layout.bonus(stat, modifiers, divisor)
    return None if bonus == plain else bonus


def _remarks(field: Field, modifiers: Sequence[Modifier]) -> Iterator[str]:
    if added := [f"{signed(m.amount or 0)} from {m.source}" for m in modifiers if m.equipped]:
        yield f"{field.label} includes {listed(added)}."
    if idle := [modifier.source for modifier in modifiers if not modifier.equipped]:
        yield f"{field.label} leaves out what is not equipped: {listed(idle)}."


def _levels(rules: RosterRules, actor: Actor) -> Iterator[tuple[str, int]]:
    for field in rules.levels:
        track = (actor.system.model_extra or {}).get(field.key)
        level = track.get("value") if isinstance(track, dict) else track
        if whole_number(level) != 0:
            yield field.key, int(_checked(field, level))


def _checked(field: Field, number: object) -> int | str:
    try:
        return field.read(str(number))
    except Refusal as refusal:
        raise Refusal(f"{refusal} Change it in Foundry, and export the actor again.") from None
