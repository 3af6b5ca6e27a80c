"""Every name that people give a ruleset's stats, in typed text and in a roster's headings."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from rules.stats.fields import ABILITIES, Field, field_called, fold, notation_of

_SAVE_WORDS = (
    *("save", "saves", "saving", "saving throw", "saving throws"),
    *("save bonus", "save mod", "save modifier", "saving throw bonus", "saving throw modifier"),
)
_MODIFIER_WORDS = ("mod", "modifier", "bonus")


class Gives(Enum):
    """What the number that goes with a name is."""

    VALUE = auto()  # The stat itself: `Toughness`, `Con Save`.
    TRAIT = auto()  # What a trait does to a bonus: `Unnatural Toughness`.
    MODIFIER = auto()  # `Con Mod`.
    SCORE = auto()  # `Con Score`.
    SCORE_OR_BONUS = auto()  # `Con`, or `Str` beside it.
    NOTHING = auto()  # Something that the rules don't use: `Fellowship`.


class StatName(NamedTuple):
    """What a name stands for. `label` is how a reply refers to it."""

    label: str
    gives: Gives
    # None where the rules have no such stat.
    field: Field | None = None


@lru_cache(maxsize=64)
def stat_names(fields: tuple[Field, ...]) -> Mapping[str, StatName]:
    """Each way to write a name, with what it stands for. No two of them fold to the same word."""
    # Where two spellings fold to the same word, the later one wins.
    spellings = [
        *((name, StatName(name, Gives.NOTHING)) for name in notation_of(fields).unused),
        *_ability_names(fields),
        *_trait_names(fields),
        *_partial_labels(fields),
        *_own_names(fields),
    ]
    return dict({fold(name) or name: (name, meaning) for name, meaning in spellings}.values())


def _own_names(fields: Sequence[Field]) -> Iterator[tuple[str, StatName]]:
    for name in (name for field in fields for name in field.names):
        if field := field_called(fields, name):
            is_unclear = field.ability and fold(name) == fold(field.key)
            gives = Gives.SCORE_OR_BONUS if is_unclear else Gives.VALUE
            yield name, StatName(field.label, gives, field)


def _partial_labels(fields: Sequence[Field]) -> Iterator[tuple[str, StatName]]:
    """`CON save` and `Constitution save` for `Constitution save bonus`, unless two stats fit."""
    found = {(name, field) for field in fields for name in _openings_of_label(field)}
    stats_named = Counter(word for word, _ in {(fold(name), field) for name, field in found})
    for name, field in found:
        # A digit in a name would be taken for the stat's value.
        if stats_named[fold(name)] == 1 and not any(map(str.isdigit, name)):
            yield name, StatName(field.label, Gives.VALUE, field)


def _openings_of_label(field: Field) -> Iterator[str]:
    words = field.label.split()
    for end in range(2, len(words) + 1):
        for first in (field.key, words[0]):
            yield " ".join([first, *words[1:end]])


def _trait_names(fields: Sequence[Field]) -> Iterator[tuple[str, StatName]]:
    for field in fields:
        names = field.derived.trait if field.derived else ()
        yield from ((name, StatName(names[0], Gives.TRAIT, field)) for name in names)


def _ability_names(fields: Sequence[Field]) -> Iterator[tuple[str, StatName]]:
    """In a game that uses one ability, people paste all six, with their modifiers and saves."""
    used = {field.ability: field for field in fields if field.ability}
    if not used:
        return
    for ability in ABILITIES:
        field = used.get(ability)
        endings = {
            "": Gives.SCORE_OR_BONUS,
            "score": Gives.SCORE,
            **dict.fromkeys(_MODIFIER_WORDS, Gives.MODIFIER if field else Gives.NOTHING),
            **dict.fromkeys(_SAVE_WORDS, Gives.VALUE if field and field.is_save else Gives.NOTHING),
        }
        for ending, gives in endings.items():
            label = f"{ability.capitalize()} {ending}".strip()
            meaning = StatName(label, gives, None if gives is Gives.NOTHING else field)
            yield label, meaning
            yield f"{ability[:3]} {ending}".strip(), meaning
