"""One step of the upgrade from version 2: a Dark Heresy bonus that is ordinary is not stored."""

from typing import Any


def drop_ordinary_bonuses(body: dict[str, Any]) -> dict[str, Any]:
    """A copy of a Dark Heresy body, as plain JSON, without any bonus that equals its tens digit.

    Version 2 kept a sheet's TB 3 beside T38 as if it were unusual. Dropping it changes no test, as
    long as every copy of the body is upgraded: a character's, and both in each run of an advance.
    """
    sheet = dict(body["sheet"])
    for stat in ("toughness", "willpower"):
        if sheet.get(f"{stat}_bonus") == sheet[stat] // 10:
            del sheet[f"{stat}_bonus"]
    return body | {"sheet": sheet}
