"""Pydantic models of the parts of a Foundry VTT actor export that the bot reads.

Foundry has moved and renamed keys between its versions, so many fields have several aliases.
"""

import re
from typing import Annotated, Any, TypeVar

from pydantic import AliasChoices, AliasPath, BaseModel, BeforeValidator, ValidationError
from pydantic import Field as Key

from rules.errors import Refusal, quoted

Model = TypeVar("Model", bound=BaseModel)
T = TypeVar("T")
Object = dict[str, Any]
# Foundry often writes null for an empty list, object or text. These types read that as empty.
List = Annotated[list[T], BeforeValidator(lambda value: value or [])]
Data = Annotated[Object, BeforeValidator(lambda value: value or {})]
Text = Annotated[str, BeforeValidator(lambda value: value or "")]


class Origin(BaseModel):
    """The few keys that tell what kind of file this is, and which Foundry game system made it.

    Foundry has kept the system's id in three different places.
    """

    system: Text = Key("", validation_alias=AliasPath("_stats", "systemId"))
    exported_from: Text = Key("", validation_alias=AliasPath("_stats", "exportSource", "systemId"))
    flagged: Text = Key("", validation_alias=AliasPath("flags", "exportSource", "system"))
    type: str = ""
    # These are read only to recognize the bot's own campaign export, which has both.
    format: object = None
    summary: object = None

    @property
    def system_id(self) -> str:
        return self.system or self.exported_from or self.flagged


class EffectChange(BaseModel):
    """One thing that an active effect does, such as adding 10 to Toughness."""

    key: Text = ""
    # Whether it adds, multiplies and so on: a number before Foundry 14, and a word since.
    mode: object = Key(None, validation_alias=AliasChoices("type", "mode"))
    value: object = None


class ActiveEffect(BaseModel):
    """Foundry's name for a set of changes to an actor, such as those of a spell or an implant."""

    name: Text = Key("", validation_alias=AliasChoices("name", "label"))
    disabled: bool | None = False
    expired: bool | None = Key(False, validation_alias=AliasPath("duration", "expired"))
    # On an item's effect: whether it applies to the actor who owns the item.
    transfer: bool | None = True
    origin: Text = ""
    changes: List[EffectChange] = Key(
        [], validation_alias=AliasChoices(AliasPath("system", "changes"), "changes")
    )


class Item(BaseModel):
    id: Text = Key("", validation_alias="_id")
    name: Text = ""
    type: Text = ""
    system: Data = Key({}, validation_alias=AliasChoices("system", "data"))
    effects: List[ActiveEffect] = []


class ActorData(BaseModel, extra="allow"):
    """The game system's own data. Other keys, such as `fatigue`, are kept in `model_extra`."""

    characteristics: Object


class Actor(BaseModel):
    name: str
    system: ActorData = Key(validation_alias=AliasChoices("system", "data"))
    items: List[Item] = []
    effects: List[ActiveEffect] = []


def json_number(value: object) -> int | None:
    """The whole number in a JSON value, or None. A box left empty, null or "", counts as 0."""
    if value is None or value == "":
        return 0
    number = re.fullmatch(r"\s*([-+]?[0-9]{1,6})(?:\.0*)?\s*", str(value))
    return int(number[1]) if number else None


def parse(model: type[Model], text: str, advice: str) -> Model:
    """Parse JSON into a model, or raise a `Refusal` that gives the cause and then `advice`."""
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
        cause = f"This is not a character of a system that I read: it has no {place}."
    else:
        value = error["input"]
        shown = "empty" if value in (None, "") else quoted(str(value))
        cause = f"I can't use this actor's {place}, which is {shown}."
    raise Refusal(f"{cause} {advice}")
