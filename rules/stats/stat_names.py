"""Lists every name that people give a ruleset's stats, in typed text and in column headings."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from rules.stats.fields import ABILITIES, Field, field_called, fold, notation_of

_SAVE_WORDS = (
    *("save", "saves", "saving", "saving throw", "saving throws", "st", "sv"),
    *("save bonus", "save mod", "save modifier", "saving throw bonus", "saving throw modifier"),
)
_MODIFIER_WORDS = ("mod", "modifier", "bonus")


class NumberRole(Enum):
    """What a number means, as told by the name that it is written with."""

    VALUE = auto()  # The stat itself: `Toughness`, `Con Save`.
    TRAIT = auto()  # What a trait does to a bonus: `Unnatural Toughness`.
    MODIFIER = auto()  # An ability's modifier: `Con Mod`.
    SCORE = auto()  # An ability's score: `Con Score`.
    SCORE_OR_BONUS = auto()  # An ability with no label, which could be either: `Con`, `Str`.
    UNUSED = auto()  # Something that the rules don't use: `Fellowship`.


class StatName(NamedTuple):
    """What one typed name or column heading stands for. `label` is what a reply calls it."""

    label: str
    role: NumberRole
    # The stat that the number tells about. It is None if the rules have no such stat.
    field: Field | None = None


@lru_cache(maxsize=64)
def stat_names(fields: tuple[Field, ...]) -> Mapping[str, StatName]:
    """Map each way to write a stat's name to what it stands for.

    No two of the names differ only in case or punctuation.
    """
    # If two spellings differ only in case or punctuation, the later one in this list wins.
    spellings = [
        *((name, StatName(name, NumberRole.UNUSED)) for name in notation_of(fields).unused),
        *_ability_names(fields),
        *_trait_names(fields),
        *_shortened_labels(fields),
        *_own_names(fields),
    ]
    return dict({fold(name) or name: (name, meaning) for name, meaning in spellings}.values())


def _own_names(fields: Sequence[Field]) -> Iterator[tuple[str, StatName]]:
    """Yield the names that the fields themselves list: keys, labels, short names and aliases."""
    for name in (name for field in fields for name in field.names):
        if field := field_called(fields, name):
            is_unclear = field.ability and fold(name) == fold(field.key)
            role = NumberRole.SCORE_OR_BONUS if is_unclear else NumberRole.VALUE
            yield name, StatName(field.label, role, field)


def _shortened_labels(fields: Sequence[Field]) -> Iterator[tuple[str, StatName]]:
    """Yield shortened labels, such as `CON save` for `Constitution save bonus`.

    One that would fit two stats is left out.
    """
    found = {(name, field) for field in fields for name in _starts_of_label(field)}
    stats_named = Counter(word for word, _ in {(fold(name), field) for name, field in found})
    for name, field in found:
        # A digit in a name would be taken for the stat's value.
        if stats_named[fold(name)] == 1 and not any(map(str.isdigit, name)):
            yield name, StatName(field.label, NumberRole.VALUE, field)


def _starts_of_label(field: Field) -> Iterator[str]:
    """Yield a label's first two words, first three and so on, also with the key as first word."""
    words = field.label.split()
    for end in range(2, len(words) + 1):
        for first in (field.key, words[0]):
            yield " ".join([first, *words[1:end]])


def _trait_names(fields: Sequence[Field]) -> Iterator[tuple[str, StatName]]:
    """Yield the names of talents that change a stat's bonus, such as `Unnatural Toughness`."""
    for field in fields:
        names = field.derived.trait if field.derived else ()
        yield from ((name, StatName(names[0], NumberRole.TRAIT, field)) for name in names)


def _ability_names(fields: Sequence[Field]) -> Iterator[tuple[str, StatName]]:
    """Yield names such as `Str`, `Dex mod` and `Con save` for all six d20 abilities.

    People paste all six even if the rules use only one. Nothing is yielded if the rules use none.
    """
    used = {field.ability: field for field in fields if field.ability}
    if not used:
        return
    for ability in ABILITIES:
        field = used.get(ability)
        endings = {
            "": NumberRole.SCORE_OR_BONUS,
            "score": NumberRole.SCORE,
            **dict.fromkeys(_MODIFIER_WORDS, NumberRole.MODIFIER if field else NumberRole.UNUSED),
            **dict.fromkeys(
                _SAVE_WORDS, NumberRole.VALUE if field and field.is_save else NumberRole.UNUSED
            ),
        }
        for ending, role in endings.items():
            label = f"{ability.capitalize()} {ending}".strip()
            meaning = StatName(label, role, None if role is NumberRole.UNUSED else field)
            yield label, meaning
            yield f"{ability[:3]} {ending}".strip(), meaning
