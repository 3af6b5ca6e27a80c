"""Tells an ability score from a bonus, for rosters, forms and typed stats alike.

A D&D sheet has three numbers called Constitution: a score of 16, its modifier of +3, and a save
of +5. Rules that ask for the save would be wrong for a whole campaign if they were given the 16.
"""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from rules.errors import Refusal, quoted
from rules.stats.fields import LOWEST_LIKELY_SCORE, Field, whole_number
from rules.stats.profiles import split_bracket
from rules.stats.stat_names import Gives
from rules.wording import signed

NumberKind = Literal["score", "bonus"]

_SCORES = range(1, 31)
# Three dice can't roll less, so a lower number is a score only where it is called one.
_LOWEST_ROLLED_SCORE = 3


class ScoreOrBonus(Refusal):
    """A number could be either. `results` says what each possible answer would give: `CON +2`."""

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
    value: int
    # What the reply should say about where the value came from.
    note: str = ""


def ability_bonus(
    field: Field, given: Mapping[Gives, str], others: Sequence[str], answer: NumberKind | None
) -> AbilityBonus:
    """The stat's value, from the best of what was `given` for it: the save, then the modifier.

    `others` is what was given for the other abilities. Raises `ScoreOrBonus` if a number could be
    either, unless `answer` says which the user's numbers are.
    """
    if Gives.VALUE in given:
        return AbilityBonus(int(field.read(given[Gives.VALUE])))
    if Gives.MODIFIER in given:
        return _from_modifier(field, given[Gives.MODIFIER])
    if Gives.SCORE_OR_BONUS in given:
        return _from_unmarked(field, given[Gives.SCORE_OR_BONUS], others, answer)
    return _from_score(field, split_bracket(given[Gives.SCORE])[0])


def _from_unmarked(
    field: Field, text: str, others: Sequence[str], answer: NumberKind | None
) -> AbilityBonus:
    outside, bracket = split_bracket(text)
    if bracket:
        return _from_score_and_modifier(field, text, outside, bracket)
    number = _unsigned_number(text)
    if number is None:
        return AbilityBonus(int(field.read(text)))
    if _LOWEST_ROLLED_SCORE <= number <= _SCORES[-1]:
        if _are_scores(others) or answer == "score":
            return _from_score(field, text)
        could_be_score = field.low <= _modifier_of(number) <= field.high
        if number >= LOWEST_LIKELY_SCORE and could_be_score and answer is None:
            raise ScoreOrBonus(field, number)
    return AbilityBonus(int(field.read(text)), f"{field.key} is the {field.label}, not the score.")


def _from_score_and_modifier(field: Field, text: str, outside: str, bracket: str) -> AbilityBonus:
    """`14 (+2)`, or `+2 (14)`."""
    for score_text, modifier in ((outside, bracket), (bracket, outside)):
        score = _unsigned_number(score_text)
        if score is not None and _modifier_of(score) == whole_number(modifier):
            return _from_modifier(field, modifier)
    raise Refusal(
        f"{quoted(text)} is not a score with its modifier, as 14 (+2) is. Give just the"
        f" {field.label}, with its sign."
    )


def _from_score(field: Field, text: str) -> AbilityBonus:
    score = _unsigned_number(text)
    if score is None or score not in _SCORES:
        raise Refusal(f"A score is from {_SCORES[0]} to {_SCORES[-1]}, not {quoted(text)}.")
    value = int(field.read(str(_modifier_of(score))))
    return AbilityBonus(value, f"{field.key} is the score's modifier.{_about_proficiency(field)}")


def _from_modifier(field: Field, text: str) -> AbilityBonus:
    note = f"{field.key} is the modifier.{_about_proficiency(field)}" if field.is_save else ""
    return AbilityBonus(int(field.read(text)), note)


def _about_proficiency(field: Field) -> str:
    if not field.is_save:
        return ""
    return f" Proficiency is not counted: if it applies, give the whole {field.label}."


def _are_scores(texts: Sequence[str]) -> bool:
    """Whether most look like scores. Modifiers lose their plus signs in a spreadsheet."""
    numbers = [_unsigned_number(split_bracket(text)[0]) or 0 for text in texts]
    return 2 * sum(number >= LOWEST_LIKELY_SCORE for number in numbers) > len(numbers)


def _unsigned_number(text: str) -> int | None:
    return whole_number(text) if text.strip()[:1].isdigit() else None


def _modifier_of(score: int) -> int:
    return (score - 10) // 2
