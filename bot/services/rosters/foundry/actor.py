"""One actor, as Foundry VTT's Export Data writes it."""

from collections.abc import Iterator, Sequence

from bot.services.rosters.foundry.modifiers import Modifier, modifiers_of
from bot.services.rosters.foundry.schema import Actor, Object, Origin, parse, whole_number
from bot.services.rosters.foundry.totals import Layout, Unsure
from bot.services.rosters.npc_words import Side, side_of
from bot.services.rosters.recruit import Recruit, Roster, RosterRules
from rules.errors import Refusal, quoted
from rules.names import clean_name
from rules.stats import Field, hint, notation_of
from rules.wording import listed, signed

# A list takes far more memory than its two bytes in the file, so the size limit is not enough.
MAX_BRACKETS = 100_000

# Actors that can carry characteristics, but never sleep.
_THINGS = ("vehicle", "ship", "colony")
_EXPORT_HINT = "In Foundry's Actors tab, right-click a character and choose Export Data."


def read_actor(rules: RosterRules, text: str) -> Roster:
    origin = _origin_of(rules, text)
    actor = parse(Actor, text, _advice(rules))
    notation, characteristics = notation_of(rules.stats), actor.system.characteristics
    layout = Layout(notation, origin.system_id, characteristics)
    modifiers = [m for m in modifiers_of(actor, notation.bonus_part) if m.amount != 0]
    keys_in_actor = _keys_in_actor(rules, characteristics)
    name, stats, unknown, remarks = clean_name(actor.name), {}, {}, list[str]()
    for field in rules.stats:
        key = keys_in_actor.get(field.derived.source if field.derived else field.key, "")
        stat = characteristics.get(key)
        own = [modifier for modifier in modifiers if modifier.characteristic == key]
        try:
            number = _work_out(layout, field, stat if isinstance(stat, dict) else {}, own)
        except Unsure as reason:
            unknown[field.key] = f"{name}'s {field.label}: {reason}"
            continue
        if number is not None:
            stats[field.key] = _checked(field, number)
        remarks += _remarks(field, [m for m in own if m.to_bonus == bool(field.derived)])
    levels = dict(_levels(rules, actor))
    recruit = Recruit(
        name,
        stats,
        npc=_is_npc(origin),
        changes=levels,
        unknown=unknown,
        stats_in_file=[field.key for field in rules.stats],
        starting_cells=[level.field.label for level in rules.levels if level.field.key in levels],
    )
    return Roster([recruit], remarks)


def _origin_of(rules: RosterRules, text: str) -> Origin:
    """What made the file. It is refused here if it can't be a character for these rules."""
    if text.count("[") + text.count("{") > MAX_BRACKETS:
        raise Refusal(
            f"This JSON has over {MAX_BRACKETS:,} lists and objects, too many for one actor."
            f" {_advice(rules)}"
        )
    origin = parse(Origin, text, _advice(rules))
    if {"format", "summary"} <= origin.model_fields_set:
        raise Refusal("This is a whole Longwatch campaign. Bring it in with /import.")
    if not notation_of(rules.stats).foundry:
        raise Refusal(
            f"This campaign plays {rules.title}, for which I read no JSON files, such as"
            f" Foundry's or Pathbuilder's. {_advice(rules)}"
        )
    if origin.type.casefold().endswith(_THINGS):
        raise Refusal(f"This actor is a {quoted(origin.type)}, not a character. {_EXPORT_HINT}")
    return origin


def _advice(rules: RosterRules) -> str:
    """What to do in place of sending a file that can't be read."""
    if needed := [field.label for field in rules.stats if field.required]:
        typing = f"/character add with their name and their {listed(needed)}"
    else:
        typing = "/character add with their name, which is all that these rules need"
    if notation_of(rules.stats).foundry:
        return f"{_EXPORT_HINT} Or type {typing}. {hint(rules.stats)}"
    return f"Type {typing}. {hint(rules.stats)}"


def _keys_in_actor(rules: RosterRules, characteristics: Object) -> dict[str, str]:
    """The actor's key for each stat that it has, by the stat's own key."""
    keys = {f.key: key for f in rules.stats for key in characteristics if f.is_called(key)}
    if not keys:
        labels = listed([field.label for field in rules.stats if field.required], "or")
        raise Refusal(f"This actor has no {labels}. {_advice(rules)}")
    return keys


def _is_npc(origin: Origin) -> bool:
    kind = origin.type.casefold()
    return "npc" in kind or side_of(kind, is_about_side=True) in (Side.NPC, Side.UNCLEAR)


def _work_out(layout: Layout, field: Field, stat: Object, own: Sequence[Modifier]) -> int | None:
    """A stat's total, or a bonus. None for a bonus that is the ordinary one for its stat."""
    modifiers = [modifier for modifier in own if modifier.equipped]
    if not field.derived:
        return layout.total(stat, modifiers)
    if not layout.extra_bonus(stat, modifiers) and not any(m.to_sum for m in modifiers):
        return None
    ordinary = field.derived.bonus(layout.total(stat, modifiers))
    bonus = layout.bonus(stat, modifiers, field.derived.divisor)
    return None if bonus == ordinary else bonus


def _remarks(field: Field, modifiers: Sequence[Modifier]) -> Iterator[str]:
    if added := [f"{signed(m.amount or 0)} from {m.source}" for m in modifiers if m.equipped]:
        yield f"{field.label} includes {listed(added)}."
    if idle := [modifier.source for modifier in modifiers if not modifier.equipped]:
        yield f"{field.label} leaves out what is not equipped: {listed(idle)}."


def _levels(rules: RosterRules, actor: Actor) -> Iterator[tuple[str, int]]:
    for field, _ in rules.levels:
        track = (actor.system.model_extra or {}).get(field.key)
        level = track.get("value") if isinstance(track, dict) else track
        if whole_number(level) != 0:
            yield field.key, int(_checked(field, level))


def _checked(field: Field, number: object) -> int | str:
    try:
        return field.read(str(number))
    except Refusal as refusal:
        raise Refusal(f"{refusal} Change it in Foundry, and export the actor again.") from None
