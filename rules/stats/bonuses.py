"""Handles bonuses that follow from a stat, as Toughness Bonus 3 does from Toughness 38.

An ordinary bonus is not stored, since it can be worked out from its stat. An unusual one, such as a
trait gives, is stored as it was written: as a number, or as a multiple such as `x2`.
"""

import re
from collections.abc import Collection, Iterator, Sequence

from rules.errors import Refusal, quoted
from rules.stats.fields import Derived, Field, Values

_MULTIPLE = re.compile(r"[x×*]([0-9]{1,2})|([0-9]{1,2})[x×]")
_ADDITION = re.compile(r"(?P<plus>\+)?(?P<number>[0-9]{1,3})(?:[.,]0{1,2})?")
# People often write these multiples without an x, so a trait of `2` may mean `x2`.
_USUAL_MULTIPLES = (2, 3)


def read_multiple(text: str) -> str | None:
    """Read `×2`, `(X 2)` or `2x` as `x2`. Returns None if the text is not a multiple."""
    found = _MULTIPLE.fullmatch(_lower_without_spaces(text).removeprefix("(").removesuffix(")"))
    return f"x{max(1, int(found[1] or found[2]))}" if found else None


def bonus_from_trait(field: Field, text: str, stat: int, given: int | str | None) -> int | str:
    """Work out the bonus that a trait such as `Unnatural Toughness (4)` gives with this `stat`.

    `text` is the trait's value. A bare `2` could mean "add 2" or "double". If the sheet also lists
    the bonus itself, as `given`, that decides. Raises a `Refusal` if the trait is still unclear, or
    if it disagrees with `given`.
    """
    assert field.derived
    derived = field.derived
    meanings = _meanings_of_trait(text, derived.bonus(stat))
    bonuses = {derived.bonus(stat, meaning) for meaning in meanings}
    if given is not None:
        total = derived.bonus(stat, given)
        fitting = [meaning for meaning in meanings if derived.bonus(stat, meaning) == total]
        if fitting:
            return given if isinstance(given, str) else fitting[0]
        # The listed bonus stands if the trait is only a tick, which gives no size, or is 0, which
        # is a cell that nobody filled in.
        if bonuses <= {derived.bonus(stat)}:
            return given
    if len(bonuses) != 1:
        raise Refusal(
            f"I can't tell what {derived.trait[0]} {quoted(text)} does, since editions differ."
            f" Write x2 to double the {field.label}, or +2 to add 2. A spreadsheet drops a plus"
            f" sign, so there give the {field.label} a column."
        )
    if given is not None:
        raise given_twice_refusal(field.label, derived.bonus(stat, given), bonuses.pop())
    return meanings[0]


def given_twice_refusal(label: str, first: int | str, second: int | str) -> Refusal:
    """The refusal to raise when one stat is given two different values."""
    return Refusal(f"{label} is given twice, as {first} and as {second}. Keep one.")


def require_bonuses_in_range(fields: Sequence[Field], stats: Values) -> None:
    """Raise a `Refusal` if a bonus that was given comes to more or less than its field allows."""
    for field, derived in _bonus_fields(fields):
        if field.key in stats and derived.source in stats:
            field.read(str(derived.bonus(int(stats[derived.source]), stats[field.key])))


def without_ordinary_bonuses(fields: Sequence[Field], stats: Values) -> dict[str, int | str]:
    """The stats without any bonus that is just the ordinary one for its stat.

    Sheets list Toughness Bonus 3 beside Toughness 38. If the 3 were stored, it would later be taken
    for an unusual bonus.
    """
    require_bonuses_in_range(fields, stats)
    ordinary = {
        field.key
        for field, derived in _bonus_fields(fields)
        if stats.get(field.key) in ("x1", derived.bonus(int(stats[derived.source])))
    }
    return {key: value for key, value in stats.items() if key not in ordinary}


def changed_stats(
    fields: Sequence[Field], old: Values, given: Values, cleared: Collection[str] = ()
) -> dict[str, int | str]:
    """The stats after an edit: `old` without the `cleared` keys, and with the `given` values.

    If a stat changes and its unusual bonus is not given, the bonus stays the same distance above or
    below the ordinary one. So with Toughness 45 and a bonus of 8, a new Toughness of 52 gives 9.
    """
    stats = {key: value for key, value in old.items() if key not in cleared} | dict(given)
    for field, derived in _bonus_fields(fields):
        bonus = stats.get(field.key)
        if isinstance(bonus, int) and field.key not in given and derived.source in given:
            difference = bonus - derived.bonus(int(old[derived.source]))
            stats[field.key] = max(0, derived.bonus(int(given[derived.source])) + difference)
    return stats


def changed_bonuses(fields: Sequence[Field], old: Values, new: Values) -> Iterator[str]:
    """Yield words like `Toughness Bonus is now 4` for each bonus that an edit has changed."""
    for field, derived in _bonus_fields(fields):
        before, after = (
            max(derived.lowest, derived.bonus(int(stats[derived.source]), stats.get(field.key)))
            for stats in (old, new)
        )
        if before != after:
            yield f"{field.label} is now {after}"


def _bonus_fields(fields: Sequence[Field]) -> Iterator[tuple[Field, Derived]]:
    return ((field, field.derived) for field in fields if field.derived)


def _meanings_of_trait(text: str, ordinary: int) -> list[int | str]:
    """Every bonus that a trait's text could mean, the likeliest first.

    `ordinary` is the bonus without the trait. If that is 4, the text `2` could mean 6 or `x2`.
    """
    if multiple := read_multiple(text):
        return [multiple]
    squeezed = _lower_without_spaces(text)
    inside_brackets = squeezed.removeprefix("(").removesuffix(")")
    if not (found := _ADDITION.fullmatch(inside_brackets)):
        return []
    number = int(found["number"])
    meanings: list[int | str] = [ordinary + number]
    if not found["plus"] and inside_brackets == squeezed:
        if number in _USUAL_MULTIPLES:
            meanings.append(f"x{number}")
        # A 1 may only mean "has the trait", which doubles the bonus. A number that is twice the
        # ordinary bonus may be the doubled bonus itself.
        if number in (1, 2 * ordinary):
            meanings.append("x2")
    return meanings


def _lower_without_spaces(text: str) -> str:
    return "".join(text.casefold().split())
