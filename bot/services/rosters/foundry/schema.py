"""The parts of an actor's export that are read, in every layout that Foundry has used."""

import re
from typing import Annotated, Any, TypeVar

from pydantic import AliasChoices, AliasPath, BaseModel, BeforeValidator, ValidationError
from pydantic import Field as Key

from rules.errors import Refusal, quoted

Model = TypeVar("Model", bound=BaseModel)
T = TypeVar("T")
Object = dict[str, Any]
# Foundry and its systems write null for much that is empty.
List = Annotated[list[T], BeforeValidator(lambda value: value or [])]
Data = Annotated[Object, BeforeValidator(lambda value: value or {})]
Text = Annotated[str, BeforeValidator(lambda value: value or "")]


class Origin(BaseModel):
    """What made the file. Foundry has moved the system's id twice."""

    system: Text = Key("", validation_alias=AliasPath("_stats", "systemId"))
    exported_from: Text = Key("", validation_alias=AliasPath("_stats", "exportSource", "systemId"))
    flagged: Text = Key("", validation_alias=AliasPath("flags", "exportSource", "system"))
    type: str = ""
    # A campaign export has both of these.
    format: object = None
    summary: object = None

    @property
    def system_id(self) -> str:
        return self.system or self.exported_from or self.flagged


class Change(BaseModel):
    """One thing that an active effect does, such as adding 10 to Toughness."""

    key: Text = ""
    # Whether it adds, multiplies and so on: a number before Foundry 14, and a word since.
    mode: object = Key(None, validation_alias=AliasChoices("type", "mode"))
    value: object = None


class Effect(BaseModel):
    name: Text = Key("", validation_alias=AliasChoices("name", "label"))
    disabled: bool | None = False
    expired: bool | None = Key(False, validation_alias=AliasPath("duration", "expired"))
    transfer: bool | None = True
    origin: Text = ""
    changes: List[Change] = Key(
        [], validation_alias=AliasChoices(AliasPath("system", "changes"), "changes")
    )


class Item(BaseModel):
    id: Text = Key("", validation_alias="_id")
    name: Text = ""
    type: Text = ""
    system: Data = Key({}, validation_alias=AliasChoices("system", "data"))
    effects: List[Effect] = []


class Sheet(BaseModel, extra="allow"):
    characteristics: Object


class Actor(BaseModel):
    name: str
    system: Sheet = Key(validation_alias=AliasChoices("system", "data"))
    items: List[Item] = []
    effects: List[Effect] = []


def whole_number(value: object) -> int | None:
    """The whole number in a JSON value, or None. An emptied box, null or "", is 0."""
    if value is None or value == "":
        return 0
    number = re.fullmatch(r"\s*([-+]?[0-9]{1,6})(?:\.0*)?\s*", str(value))
    return int(number[1]) if number else None


def parse(model: type[Model], text: str, advice: str) -> Model:
    """The JSON as that model, or else a refusal that ends with `advice`."""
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
