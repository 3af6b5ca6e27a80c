"""Stats as text, and the hint that shows how to type them."""

from collections.abc import Sequence
from functools import lru_cache

from rules.errors import Refusal
from rules.stats.fields import LOWEST_LIKELY_SCORE, Field, Values, field_called, fold, usual_values
from rules.wording import listed


def write_stats(fields: Sequence[Field], values: Values) -> str:
    """`T45 WP30 Int28 TB8 (x2)`: text that `read_stats` reads back."""
    return " ".join(_with_name(fields, field, values) for field in fields if field.key in values)


def write_each(fields: Sequence[Field], values: Values) -> dict[str, str]:
    """Each stat's value as text, by its key, to fill in a form."""
    return {f.key: _value_text(f, values[f.key]) for f in fields if f.key in values}


def require_all(fields: Sequence[Field], values: Values) -> None:
    if missing := [field.label for field in fields if field.required and field.key not in values]:
        verb = "are" if missing[1:] else "is"
        raise Refusal(f"{listed(missing)} {verb} missing. {hint(fields)}")


def hint(fields: Sequence[Field]) -> str:
    """Sentences that show how to type these stats, to end a refusal with."""
    required = [field for field in fields if field.required]
    example = write_stats(fields, usual_values(required))
    sentences = [f"Write stats like {example}."] if example else []
    for field in fields:
        if field.choices:
            sentences.append(f"{field.label}: {listed(field.choices, 'or')}.")
        elif isinstance(field.default, int):
            unusual = write_stats(fields, {field.key: _other_than(field.default, field)})
            sentences.append(f"{field.label}: {field.default} unless you add one, as in {unusual}.")
    return " ".join(sentences)


def _other_than(default: int, field: Field) -> int:
    """A value worth typing: nobody types the default. Half of 8 hours is an elf's trance."""
    others = (default // 2, default + 1, default - 1)
    return next((n for n in others if n != default and field.low <= n <= field.high), default)


def _with_name(fields: Sequence[Field], field: Field, values: Values) -> str:
    value = values[field.key]
    if field.choices:
        return str(value)
    name = _short_name(tuple(fields), field)
    if field.derived and isinstance(value, str) and field.derived.source in values:
        return f"{name}{field.derived.bonus(int(values[field.derived.source]), value)} ({value})"
    return name + _value_text(field, value)


def _value_text(field: Field, value: int | str) -> str:
    """A high bonus gets its plus sign, so that it is not taken for a score when it is read back."""
    return f"+{value}" if field.ability and int(value) >= LOWEST_LIKELY_SCORE else str(value)


@lru_cache(maxsize=256)
def _short_name(fields: tuple[Field, ...], field: Field) -> str:
    """A name that means this field. It ends in `=` where its number could run into it: `D20=3`."""
    name = next((name for name in field.names if field_called(fields, name) == field), field.key)
    endings = (fold(word).removeprefix(fold(name)) for f in fields for word in f.names)
    return f"{name}=" if name[-1].isdigit() or any(e[:1].isdigit() for e in endings) else name
