"""Reads one character from the file that Foundry VTT's Export Data writes for an actor."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from bot.services.rosters.foundry.modifiers import Modifier, modifiers_of
from bot.services.rosters.foundry.schema import Actor, Object, Origin, json_number, parse
from bot.services.rosters.foundry.totals import StatCalculator, Unsure
from bot.services.rosters.npc_words import Side, side_of
from bot.services.rosters.recruit import Recruit, Roster, RosterRules
from rules.errors import Refusal, quoted
from rules.names import clean_name
from rules.stats import Field, hint, notation_of
from rules.wording import listed, signed

# The most lists and objects that a file may have. An empty list is two bytes in the file and far
# more in memory, so the limit on the file's size is not enough.
MAX_BRACKETS = 100_000

# Types of actor that can have stats, but never sleep.
_THINGS = ("vehicle", "ship", "colony")
_EXPORT_HINT = "In Foundry's Actors tab, right-click a character and choose Export Data."


class _ActorStats(NamedTuple):
    """What was worked out from an actor's characteristics. Both dicts are keyed by stat."""

    values: dict[str, int | str]
    # The reason why each of the other stats couldn't be worked out.
    unknown: dict[str, str]
    # Sentences for the reply, about the items and effects that were counted or left out.
    remarks: list[str]


def read_actor(rules: RosterRules, text: str) -> Roster:
    """Read an actor's JSON as a roster of one character, or raise a `Refusal`."""
    origin = _read_origin(rules, text)
    actor = parse(Actor, text, _advice_for_bad_file(rules))
    keys_in_actor = _keys_in_actor(rules, actor.system.characteristics)
    name = clean_name(actor.name)
    stats = _read_stats(rules, actor, origin.system_id, keys_in_actor)
    levels = dict(_read_starting_levels(rules, actor))
    recruit = Recruit(
        name,
        stats.values,
        npc=_is_npc(origin),
        changes=levels,
        unknown={key: f"{name}'s {reason}" for key, reason in stats.unknown.items()},
        stats_in_file=[field.key for field in rules.stats],
        starting_cells=[level.field.label for level in rules.levels if level.field.key in levels],
    )
    return Roster([recruit], stats.remarks)


def _read_stats(
    rules: RosterRules, actor: Actor, system_id: str, keys_in_actor: Mapping[str, str]
) -> _ActorStats:
    """Work out each of the rules' stats, counting the actor's items and effects."""
    notation, characteristics = notation_of(rules.stats), actor.system.characteristics
    calculator = StatCalculator(notation, system_id, characteristics)
    modifiers = [m for m in modifiers_of(actor, notation.bonus_part) if m.amount != 0]
    stats = _ActorStats({}, {}, [])
    for field in rules.stats:
        key = keys_in_actor.get(field.derived.source if field.derived else field.key, "")
        stat = characteristics.get(key)
        own = [modifier for modifier in modifiers if modifier.characteristic == key]
        try:
            number = _work_out_stat(calculator, field, stat if isinstance(stat, dict) else {}, own)
        except Unsure as reason:
            stats.unknown[field.key] = f"{field.label}: {reason}"
            continue
        if number is not None:
            stats.values[field.key] = _check_value(field, number)
        stats.remarks.extend(
            _describe_modifiers(field, [m for m in own if m.to_bonus == bool(field.derived)])
        )
    return stats


def _read_origin(rules: RosterRules, text: str) -> Origin:
    """Read what kind of file this is, and refuse it if it can't be a character for these rules."""
    if text.count("[") + text.count("{") > MAX_BRACKETS:
        raise Refusal(
            f"This JSON has over {MAX_BRACKETS:,} lists and objects, too many for one actor."
            f" {_advice_for_bad_file(rules)}"
        )
    origin = parse(Origin, text, _advice_for_bad_file(rules))
    if {"format", "summary"} <= origin.model_fields_set:
        raise Refusal("This is a whole Longwatch campaign. Bring it in with /import.")
    if not notation_of(rules.stats).foundry:
        raise Refusal(
            f"This campaign plays {rules.title}, for which I read no JSON files, such as"
            f" Foundry's or Pathbuilder's. {_advice_for_bad_file(rules)}"
        )
    if origin.type.casefold().endswith(_THINGS):
        raise Refusal(f"This actor is a {quoted(origin.type)}, not a character. {_EXPORT_HINT}")
    return origin


def _advice_for_bad_file(rules: RosterRules) -> str:
    """Sentences that end a refusal, saying how else to add the character."""
    if needed := [field.label for field in rules.stats if field.required]:
        typing = f"/character add with their name and their {listed(needed)}"
    else:
        typing = "/character add with their name, which is all that these rules need"
    if notation_of(rules.stats).foundry:
        return f"{_EXPORT_HINT} Or type {typing}. {hint(rules.stats)}"
    return f"Type {typing}. {hint(rules.stats)}"


def _keys_in_actor(rules: RosterRules, characteristics: Object) -> dict[str, str]:
    """Map the key of each of the rules' stats to the actor's key for it.

    Raises a `Refusal` if the actor has none of them.
    """
    keys = {f.key: key for f in rules.stats for key in characteristics if f.is_called(key)}
    if not keys:
        labels = listed([field.label for field in rules.stats if field.required], "or")
        raise Refusal(f"This actor has no {labels}. {_advice_for_bad_file(rules)}")
    return keys


def _is_npc(origin: Origin) -> bool:
    kind = origin.type.casefold()
    return "npc" in kind or side_of(kind, is_about_side=True) in (Side.NPC, Side.UNCLEAR)


def _work_out_stat(
    calculator: StatCalculator, field: Field, stat: Object, own: Sequence[Modifier]
) -> int | None:
    """Work out one stat or bonus. Returns None for a bonus that is just the ordinary one.

    `own` holds the modifiers to this characteristic. Those of items not equipped are left out.
    """
    modifiers = [modifier for modifier in own if modifier.equipped]
    if not field.derived:
        return calculator.total(stat, modifiers)
    if not calculator.extra_bonus(stat, modifiers) and not any(m.to_sum for m in modifiers):
        return None
    ordinary = field.derived.bonus(calculator.total(stat, modifiers))
    bonus = calculator.bonus(stat, modifiers, field.derived.divisor)
    return None if bonus == ordinary else bonus


def _describe_modifiers(field: Field, modifiers: Sequence[Modifier]) -> Iterator[str]:
    if added := [f"{signed(m.amount or 0)} from {m.source}" for m in modifiers if m.equipped]:
        yield f"{field.label} includes {listed(added)}."
    if idle := [modifier.source for modifier in modifiers if not modifier.equipped]:
        yield f"{field.label} leaves out what is not equipped: {listed(idle)}."


def _read_starting_levels(rules: RosterRules, actor: Actor) -> Iterator[tuple[str, int]]:
    """Yield the key and the value of each level, such as Fatigue, that the actor has any of."""
    for field, _ in rules.levels:
        track = (actor.system.model_extra or {}).get(field.key)
        level = track.get("value") if isinstance(track, dict) else track
        if json_number(level) != 0:
            yield field.key, int(_check_value(field, level))


def _check_value(field: Field, number: object) -> int | str:
    """Return a value if its field allows it. Otherwise refuse, and say to fix it in Foundry."""
    try:
        return field.read(str(number))
    except Refusal as refusal:
        raise Refusal(f"{refusal} Change it in Foundry, and export the actor again.") from None
