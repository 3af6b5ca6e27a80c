"""Tells an ability score from a bonus, for rosters, forms and typed stats alike.

A D&D sheet has three numbers called Constitution: a score of 16, its modifier of +3, and a save
of +5. Rules that ask for the save would be wrong for a whole campaign if they were given the 16.
"""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from rules.errors import Refusal, quoted
from rules.stats.fields import Field, whole_number
from rules.stats.numbers import looks_like_a_score, split_bracket, unsigned_number
from rules.stats.stat_names import NumberRole
from rules.wording import signed

NumberKind = Literal["score", "bonus"]

_SCORES = range(1, 31)
# Scores are rolled on three dice, so a number below this is taken as a score only if it is labelled
# as one.
_LOWEST_ROLLED_SCORE = 3


class ScoreOrBonus(Refusal):
    """Asks the user whether a number is an ability score or a bonus, since it could be either.

    `results` holds what each possible answer would make the stat, such as `CON +2`.
    """

    def __init__(self, field: Field, number: int) -> None:
        bonuses: dict[NumberKind, int] = {"score": _modifier_of(number), "bonus": number}
        self.results = {
            kind: f"{field.key} {signed(bonus)}"
            for kind, bonus in bonuses.items()
            if field.low <= bonus <= field.high
        }
        super().__init__(
            f"Is {field.key} {number} the score, or the {field.label}? You can write a score as"
            f" {field.key} score {number}, and a bonus with its sign."
        )


class AbilityBonus(NamedTuple):
    """The value that was read for a stat such as the Constitution save bonus."""

    value: int
    # What the reply should say about where the value came from.
    note: str = ""


class Clues(NamedTuple):
    """What helps to tell whether a number with no label or sign is a score or a bonus."""

    # The numbers given for the same character's other abilities.
    other_abilities: Sequence[str]
    # Whether the number is in a spreadsheet column that holds a likely score, such as 16.
    column_has_scores: bool
    # The user's reply, if they have been asked.
    answer: NumberKind | None


def read_ability_bonus(field: Field, given: Mapping[NumberRole, str], clues: Clues) -> AbilityBonus:
    """Read a stat such as CON from the most exact of the numbers that were `given` for it.

    The stat itself is best, then the ability's modifier, then an unlabelled number, then the score.
    Raises `ScoreOrBonus` if a number could be a score or a bonus, and the clues don't settle it.
    """
    if NumberRole.VALUE in given:
        return AbilityBonus(int(field.read(given[NumberRole.VALUE])))
    if NumberRole.MODIFIER in given:
        return _read_modifier(field, given[NumberRole.MODIFIER])
    if NumberRole.SCORE_OR_BONUS in given:
        return _read_unlabelled(field, given[NumberRole.SCORE_OR_BONUS], clues)
    return _read_score(field, split_bracket(given[NumberRole.SCORE])[0])


def _read_unlabelled(field: Field, text: str, clues: Clues) -> AbilityBonus:
    """Read a value such as the 14 of `Con 14`, which doesn't say if it is a score or a bonus."""
    outside, bracket = split_bracket(text)
    if bracket:
        return _read_score_and_modifier(field, text, outside, bracket)
    number = unsigned_number(text)
    if number is None:
        return AbilityBonus(int(field.read(text)))
    if _LOWEST_ROLLED_SCORE <= number <= _SCORES[-1]:
        if _most_look_like_scores(clues.other_abilities) or clues.answer == "score":
            return _read_score(field, text)
        could_be_score = field.low <= _modifier_of(number) <= field.high
        if could_be_score and clues.answer is None and _hints_at_a_score(text, clues):
            raise ScoreOrBonus(field, number)
    return AbilityBonus(int(field.read(text)), f"{field.key} is the {field.label}, not the score.")


def _read_score_and_modifier(field: Field, text: str, outside: str, bracket: str) -> AbilityBonus:
    """Read `14 (+2)` or `+2 (14)` as +2. Raises a `Refusal` if the two numbers don't agree."""
    for score_text, modifier in ((outside, bracket), (bracket, outside)):
        score = unsigned_number(score_text)
        if score is not None and _modifier_of(score) == whole_number(modifier):
            return _read_modifier(field, modifier)
    raise Refusal(
        f"{quoted(text)} is not a score with its modifier, as 14 (+2) is. Give just the"
        f" {field.label}, with its sign."
    )


def _read_score(field: Field, text: str) -> AbilityBonus:
    """Read an ability score such as 14, and give its modifier, +2, as the stat's value."""
    score = unsigned_number(text)
    if score is None or score not in _SCORES:
        raise Refusal(f"A score is from {_SCORES[0]} to {_SCORES[-1]}, not {quoted(text)}.")
    value = int(field.read(str(_modifier_of(score))))
    return AbilityBonus(value, f"{field.key} is the score's modifier.{_proficiency_warning(field)}")


def _read_modifier(field: Field, text: str) -> AbilityBonus:
    """Take an ability's modifier as the stat's value, with a warning if a save was wanted."""
    note = f"{field.key} is the modifier.{_proficiency_warning(field)}" if field.is_save else ""
    return AbilityBonus(int(field.read(text)), note)


def _proficiency_warning(field: Field) -> str:
    if not field.is_save:
        return ""
    return f" Proficiency is not counted: if it applies, give the whole {field.label}."


def _most_look_like_scores(texts: Sequence[str]) -> bool:
    return 2 * sum(map(looks_like_a_score, texts)) > len(texts)


def _hints_at_a_score(text: str, clues: Clues) -> bool:
    """Whether this number, or one beside it, gives a reason to ask if it is a score."""
    others = clues.other_abilities
    # A sign or a zero among the other abilities shows that they are bonuses.
    others_could_be_scores = all(unsigned_number(split_bracket(other)[0]) for other in others)
    return (
        looks_like_a_score(text)
        or clues.column_has_scores
        or (others_could_be_scores and any(map(looks_like_a_score, others)))
    )


def _modifier_of(score: int) -> int:
    return (score - 10) // 2
