"""Stats as text, and the hint that shows how to type them."""

from collections.abc import Sequence
from functools import lru_cache

from rules.errors import Refusal
from rules.stats.fields import Field, Values, field_called, fold, usual_values
from rules.wording import listed


def write_stats(fields: Sequence[Field], values: Values) -> str:
    """The text that `read_stats` reads back."""
    return " ".join(
        f"{'' if field.choices else _prefix(tuple(fields), field)}{values[field.key]}"
        for field in fields
        if field.key in values
    )


def require_all(fields: Sequence[Field], values: Values) -> None:
    if missing := [field.label for field in fields if field.required and field.key not in values]:
        verb = "are" if missing[1:] else "is"
        raise Refusal(f"{listed(missing)} {verb} missing. {hint(fields)}")


def hint(fields: Sequence[Field]) -> str:
    choices = [f" {f.label}: {listed(f.choices, 'or')}." for f in fields if f.choices]
    return f"Write stats like {write_stats(fields, usual_values(fields))}.{''.join(choices)}"


@lru_cache(maxsize=256)
def _prefix(fields: tuple[Field, ...], field: Field) -> str:
    """A name that means this field. `=` parts it from its number where digits could run on."""
    name = next((name for name in field.names if field_called(fields, name) == field), field.key)
    endings = (fold(word).removeprefix(fold(name)) for f in fields for word in f.names)
    return f"{name}=" if name[-1].isdigit() or any(e[:1].isdigit() for e in endings) else name
