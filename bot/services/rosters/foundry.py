"""One actor, as Foundry VTT's Export Data writes it."""

from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, TypeVar

from annotated_types import Interval
from pydantic import AliasChoices, AliasPath, BaseModel, BeforeValidator, ValidationError
from pydantic import Field as Key

from bot.services.rosters.recruit import Recruit, change_fields
from rules.errors import Refusal, quoted
from rules.names import clean_name
from rules.ruleset import Ruleset
from rules.stats import Field
from rules.wording import listed

# Each list or object takes far more memory than its two bytes in the file.
MAX_BRACKETS = 100_000

Model = TypeVar("Model", bound=BaseModel)
Number = Annotated[int, Interval(ge=-(10**6), le=10**6)]
# A box that was emptied on the sheet is saved as null or "".
NumberOrBlank = Annotated[Number, BeforeValidator(lambda value: value or 0)]

# Actors that can carry characteristics, but never sleep.
_THINGS = ("vehicle", "ship", "colony")
_EXPORT_HINT = "In Foundry's Actors tab, right-click a character and choose Export Data."


class Origin(BaseModel):
    """What made the file. Foundry has moved the system's id twice."""

    system: str | None = Key(None, validation_alias=AliasPath("_stats", "systemId"))
    exported_from: str | None = Key(
        None, validation_alias=AliasPath("_stats", "exportSource", "systemId")
    )
    flagged: str | None = Key(None, validation_alias=AliasPath("flags", "exportSource", "system"))
    type: str = ""
    # A campaign export has both of these.
    format: object = None
    summary: object = None


class Characteristic(BaseModel):
    """Stored totals are left unread: Foundry halves them while the actor is fatigued."""

    base: Number
    advance: NumberOrBlank = 0
    modifier: NumberOrBlank = 0
    unnatural: NumberOrBlank = 0


class Characteristics(BaseModel):
    toughness: Characteristic
    willpower: Characteristic
    intelligence: Characteristic


class Sheet(BaseModel):
    characteristics: Characteristics
    fatigue: NumberOrBlank = Key(0, validation_alias=AliasPath("fatigue", "value"))


class Actor(BaseModel):
    name: str
    system: Sheet = Key(validation_alias=AliasChoices("system", "data"))


def _advances_in_points(stat: Characteristic) -> int:
    return stat.base + stat.advance


def _advances_in_steps(stat: Characteristic) -> int:
    return stat.base + 5 * stat.advance + stat.modifier


_TOTALS: dict[str, Callable[[Characteristic], int]] = {
    "dark-heresy": _advances_in_points,
    "dark-heresy-2nd": _advances_in_steps,
    "rogue-trader": _advances_in_points,
}


def read_actor(rules: Ruleset, text: str) -> Recruit:
    if text.count("[") + text.count("{") > MAX_BRACKETS:
        raise Refusal(
            f"This JSON has over {MAX_BRACKETS:,} lists and objects, too many for one actor."
            f" {_EXPORT_HINT}"
        )
    origin = _parse(Origin, text)
    total_of = _TOTALS[_system_of(origin)]
    if origin.type in _THINGS:
        raise Refusal(f"This actor is a {origin.type}, not a character. {_EXPORT_HINT}")
    actor = _parse(Actor, text)
    numbers = {}
    for name, stat in actor.system.characteristics:
        numbers[name] = total_of(stat)
        if stat.unnatural:
            numbers[f"{name} bonus"] = numbers[name] // 10 + stat.unnatural
    stats = _take(rules.stats, numbers)
    if missing := [f.label for f in rules.stats if f.required and f.key not in stats]:
        raise Refusal(
            f"This campaign plays {rules.title}, and a Foundry actor has no"
            f" {listed(missing, 'or')}. Use /character add, or import a CSV roster."
        )
    changes = _take(change_fields(rules), {"fatigue": actor.system.fatigue})
    return Recruit(
        clean_name(actor.name),
        stats,
        npc=origin.type.casefold() == "npc",
        changes={key: int(change) for key, change in changes.items() if change},
    )


def _system_of(origin: Origin) -> str:
    if {"format", "summary"} <= origin.model_fields_set:
        raise Refusal("This is a whole Longwatch campaign. Bring it in with /import.")
    system = origin.system or origin.exported_from or origin.flagged
    known = f"I read actors from {listed(list(_TOTALS))}."
    if not system:
        raise Refusal(f"This file names no Foundry game system. {known} {_EXPORT_HINT}")
    if system not in _TOTALS:
        raise Refusal(
            f"I don't know the Foundry system {quoted(system)}. {known}"
            " Use /character add, or import a CSV roster."
        )
    return system


def _take(fields: Sequence[Field], numbers: Mapping[str, int]) -> dict[str, int | str]:
    """The numbers that these fields have a use for, checked against their ranges."""
    try:
        return {
            field.key: field.read(str(number))
            for name, number in numbers.items()
            for field in fields
            if field.is_called(name)
        }
    except Refusal as refusal:
        raise Refusal(f"{refusal} Change it in Foundry, and export the actor again.") from None


def _parse(model: type[Model], text: str) -> Model:
    try:
        return model.model_validate_json(text)
    except ValidationError as failure:
        error = failure.errors(include_url=False)[0]
    place = ".".join(map(str, error["loc"]))
    if error["type"] == "json_invalid":
        cause = f"This JSON is damaged, cut short or nested too deeply: {error['ctx']['error']}."
    elif not place:
        cause = "This JSON is a list, and I read one Foundry actor a file."
    elif error["type"] == "missing":
        cause = f"This is not a character's export: it has no {place}."
    else:
        value = error["input"]
        shown = "empty" if value in (None, "") else quoted(str(value))
        cause = f"I can't use this actor's {place}, which is {shown}."
    raise Refusal(f"{cause} {_EXPORT_HINT}")
