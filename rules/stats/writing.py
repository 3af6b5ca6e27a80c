"""Writes stats as text, and writes the hint that shows people how to type them."""

from collections.abc import Sequence
from functools import lru_cache

from rules.errors import Refusal
from rules.stats.fields import LOWEST_LIKELY_SCORE, Field, Values, field_called, fold, usual_values
from rules.wording import listed


def write_stats(fields: Sequence[Field], values: Values) -> str:
    """Write stats like `T45 WP30 Int28 TB8 (x2)`, in a form that `read_stats` can read back."""
    return " ".join(_write_stat(fields, field, values) for field in fields if field.key in values)


def write_each(fields: Sequence[Field], values: Values) -> dict[str, str]:
    """Write each stat's value as text, by its key, to fill in the boxes of a form."""
    return {f.key: _write_value(f, values[f.key]) for f in fields if f.key in values}


def require_all(fields: Sequence[Field], values: Values) -> None:
    """Raise a `Refusal` that names every required stat that is missing from `values`."""
    if missing := [field.label for field in fields if field.required and field.key not in values]:
        verb = "are" if missing[1:] else "is"
        raise Refusal(f"{listed(missing)} {verb} missing. {hint(fields)}")


def hint(fields: Sequence[Field]) -> str:
    """Sentences that show how to type these stats. They go at the end of a refusal."""
    required = [field for field in fields if field.required]
    example = write_stats(fields, usual_values(required))
    sentences = [f"Write stats like {example}."] if example else []
    for field in fields:
        if field.choices:
            sentences.append(f"{field.label}: {listed(field.choices, 'or')}.")
        elif isinstance(field.default, int):
            unusual = write_stats(fields, {field.key: _example_other_than(field.default, field)})
            sentences.append(f"{field.label}: {field.default} unless you add one, as in {unusual}.")
    return " ".join(sentences)


def _example_other_than(default: int, field: Field) -> int:
    """Pick an allowed value other than the default, for an example of how to type the stat.

    Half of the default is tried first, because a 4-hour rest in place of 8 is a real case: an
    elf's.
    """
    others = (default // 2, default + 1, default - 1)
    return next((n for n in others if n != default and field.low <= n <= field.high), default)


def _write_stat(fields: Sequence[Field], field: Field, values: Values) -> str:
    """Write one stat with its name, like `T45`. A choice, like `Human`, needs no name."""
    value = values[field.key]
    if field.choices:
        return str(value)
    name = _name_to_write(tuple(fields), field)
    if field.derived and isinstance(value, str) and field.derived.source in values:
        return f"{name}{field.derived.bonus(int(values[field.derived.source]), value)} ({value})"
    return name + _write_value(field, value)


def _write_value(field: Field, value: int | str) -> str:
    """Write a stat's value.

    A high bonus gets a plus sign, so that it isn't read back as a score.
    """
    return f"+{value}" if field.ability and int(value) >= LOWEST_LIKELY_SCORE else str(value)


@lru_cache(maxsize=256)
def _name_to_write(fields: tuple[Field, ...], field: Field) -> str:
    """The first of a field's names that means only this field, to write before its value.

    `=` is added if the value's digits could be read as a part of a name, as in `D20=3`.
    """
    name = next((name for name in field.names if field_called(fields, name) == field), field.key)
    endings = (fold(word).removeprefix(fold(name)) for f in fields for word in f.names)
    return f"{name}=" if name[-1].isdigit() or any(e[:1].isdigit() for e in endings) else name
