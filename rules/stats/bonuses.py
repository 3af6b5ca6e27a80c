"""Bonuses that follow from a stat, as Toughness Bonus does from Toughness.

An ordinary bonus is not kept among the stats. An unusual one is kept as it was written: as a
number, or as a multiple such as `x2`.
"""

import re
from collections.abc import Collection, Iterator, Sequence

from rules.errors import Refusal, quoted
from rules.stats.fields import Derived, Field, Values

_MULTIPLE = re.compile(r"[x×*]([0-9]{1,2})|([0-9]{1,2})[x×]")
_ADDITION = re.compile(r"(?P<plus>\+)?(?P<number>[0-9]{1,3})(?:[.,]0{1,2})?")
# The multiples that people write without an x.
_USUAL_MULTIPLES = (2, 3)


def read_multiple(text: str) -> str | None:
    """`x2` for `×2`, `(X 2)` or `2x`. None if the text is not a multiple."""
    found = _MULTIPLE.fullmatch(_squeezed(text).removeprefix("(").removesuffix(")"))
    return f"x{max(1, int(found[1] or found[2]))}" if found else None


def bonus_from_trait(field: Field, text: str, stat: int, given: int | str | None) -> int | str:
    """The bonus that a trait such as `Unnatural Toughness (4)` makes of `stat`.

    A trait's bare `2` could add or multiply. If the sheet has `given` the bonus too, that decides.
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
        # A tick says nothing of the size, and a trait of 0 is a cell that nobody filled in.
        if bonuses <= {derived.bonus(stat)}:
            return given
    if len(bonuses) != 1:
        raise Refusal(
            f"I can't tell what {derived.trait[0]} {quoted(text)} does, since editions differ."
            f" Write x2 to double the {field.label}, or +2 to add 2. A spreadsheet drops a plus"
            f" sign, so there give the {field.label} a column."
        )
    if given is not None:
        raise given_twice(field.label, derived.bonus(stat, given), bonuses.pop())
    return meanings[0]


def given_twice(label: str, first: int | str, second: int | str) -> Refusal:
    return Refusal(f"{label} is given twice, as {first} and as {second}. Keep one.")


def require_bonuses_in_range(fields: Sequence[Field], stats: Values) -> None:
    for field, derived in _bonus_fields(fields):
        if field.key in stats and derived.source in stats:
            field.read(str(derived.bonus(int(stats[derived.source]), stats[field.key])))


def without_ordinary_bonuses(fields: Sequence[Field], stats: Values) -> dict[str, int | str]:
    """Sheets list TB 3 beside T38. If that were kept, it would look like an unusual bonus."""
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
    """A character's stats after an edit. A stat that is `cleared` goes, unless it is `given`.

    An unusual bonus that the edit leaves alone moves with its stat: T45 TB8 becomes T52 TB9.
    """
    stats = {key: value for key, value in old.items() if key not in cleared} | dict(given)
    for field, derived in _bonus_fields(fields):
        bonus = stats.get(field.key)
        if isinstance(bonus, int) and field.key not in given and derived.source in given:
            difference = bonus - derived.bonus(int(old[derived.source]))
            stats[field.key] = max(0, derived.bonus(int(given[derived.source])) + difference)
    return stats


def changed_bonuses(fields: Sequence[Field], old: Values, new: Values) -> Iterator[str]:
    """`Toughness Bonus is now 4`, for each bonus that differs between two sets of stats."""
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
    """Every bonus that a trait's text could mean, the likeliest first."""
    if multiple := read_multiple(text):
        return [multiple]
    squeezed = _squeezed(text)
    inside_brackets = squeezed.removeprefix("(").removesuffix(")")
    if not (found := _ADDITION.fullmatch(inside_brackets)):
        return []
    number = int(found["number"])
    meanings: list[int | str] = [ordinary + number]
    if not found["plus"] and inside_brackets == squeezed:
        if number in _USUAL_MULTIPLES:
            meanings.append(f"x{number}")
        # A 1 may be a tick for a trait that doubles, and 8 may be the doubled bonus itself.
        if number in (1, 2 * ordinary):
            meanings.append("x2")
    return meanings


def _squeezed(text: str) -> str:
    return "".join(text.casefold().split())
