"""The pydantic validators that read single values in a rule file: text, formulas and dice.

The text of a `ValueError` here is shown to the GM after the name of the key at fault, as in
"test.dice must be dice in quotes".
"""

import re
from decimal import Decimal
from fractions import Fraction
from math import ceil
from typing import NamedTuple

from pydantic import AfterValidator, PlainValidator, ValidationInfo

from rules.engine.dice import MAX_COUNT
from rules.errors import Refusal, quoted
from rules.gametime import HOUR
from rules.house.corrections import as_bare_hours
from rules.house.formula import LARGEST_NUMBER, Bounds, Formula
from rules.names import clean_text
from rules.stats import fold

FEWEST_SIDES, MOST_SIDES = 2, 100

_NUMBER_OR_FORMULA = r"[0-9]{1,6}|\(.+\)"
_DICE = re.compile(rf"({_NUMBER_OR_FORMULA})? ?d ?({_NUMBER_OR_FORMULA})", re.IGNORECASE)
_DICE_EXAMPLES = '"3d6", "d20", "(GRIT + 2)d6" or "d(GRIT)"'


class DiceFormula(NamedTuple):
    """Dice such as `3d6`, where the number of dice or of sides may be a formula in brackets."""

    number: Formula
    sides: Formula


def text_of_up_to(longest: int) -> AfterValidator:
    """Make a validator that tidies a text, and requires 1 to `longest` characters."""

    def read(text: str) -> str:
        try:
            return clean_text(text, longest, "text")
        except Refusal:
            raise ValueError(f"must have 1 to {longest} characters: {quoted(text)}") from None

    return AfterValidator(read)


def formula_of(bounds: Bounds, *names: str, is_condition: bool = False) -> PlainValidator:
    """Make a validator for a number or a formula, which may use `names` as well as the stats.

    A condition may also be written as true or false.
    """

    def read(value: object, info: ValidationInfo) -> Formula:
        if isinstance(value, bool) and is_condition:
            value = int(value)
        if isinstance(value, str) and bounds.of_hours and (bare := as_bare_hours(value)):
            raise ValueError(
                f"is {quoted(value)}. Write hours as a bare number: {info.field_name} = {bare}"
            )
        return Formula(_as_formula_text(value, bounds), bounds, _allowed_names(info, names))

    return PlainValidator(read)


def read_dice_formula(value: object, info: ValidationInfo) -> DiceFormula:
    text = " ".join(value.split()) if isinstance(value, str) else ""
    if not (match := _DICE.fullmatch(re.sub(r"%$", "100", text))):
        raise ValueError(f"must be dice in quotes, such as {_DICE_EXAMPLES}. {_dice_advice(text)}")
    number, sides = (re.sub("^0+(?=.)", "", part or "1") for part in match.groups())
    usual = _allowed_names(info, ("level", "n"))
    dice = DiceFormula(
        Formula(number, Bounds(0, MAX_COUNT), usual),
        Formula(sides, Bounds(FEWEST_SIDES, MOST_SIDES), usual),
    )
    for typed, formula in zip((number, sides), dice, strict=True):
        if typed.isdecimal() and int(typed) != formula.fixed:
            raise ValueError(
                f"takes 0 to {MAX_COUNT} dice of {FEWEST_SIDES} to {MOST_SIDES} sides, not {text}"
            )
    return dice


def sides_of_die(value: object) -> object:
    """Read `"d6"` as 6. Any other value is returned as it is, for the next validator."""
    die = re.fullmatch(r" *1?[dD]([0-9]{1,6}) *", value) if isinstance(value, str) else None
    return int(die[1]) if die else value


def number_without_quotes(value: object) -> object:
    """Read `"-2"` as -2. Any other value is returned as it is, for the next validator."""
    is_number = isinstance(value, str) and re.fullmatch(r" *[-−+]?[0-9]{1,9} *", value)
    return int(str(value).replace("−", "-")) if is_number else value


def _as_formula_text(value: object, bounds: Bounds) -> str:
    """Turn a TOML value into a formula's text. Decimal hours become a fraction: 7.5 is `15/2`."""
    if isinstance(value, Decimal) and value.is_finite() and abs(value.adjusted()) < 10:
        exact = Fraction(value)
        if exact.denominator > 1 and not bounds.of_hours:
            raise ValueError(f"must be a whole number, not {quoted(str(value))}")
        return str(Fraction(ceil(exact * HOUR), HOUR))
    if type(value) is int and abs(value) > LARGEST_NUMBER:
        raise ValueError(f"takes numbers up to {LARGEST_NUMBER:,}")
    if type(value) not in (int, str):
        raise ValueError("must be a number, or a formula in quotes")
    return str(value)


def _allowed_names(info: ValidationInfo, names: tuple[str, ...]) -> dict[str, int]:
    """Each name that a formula may use, with a typical value: the file's stats, and `names`.

    The stats come from pydantic's validation context. If a stat is called the same as one of
    `names`, such as MARGIN, the name means the stat.
    """
    stats: dict[str, int] = info.context or {}
    taken = set(map(fold, stats))
    return stats | {name: 1 for name in names if name not in taken}


def _dice_advice(text: str) -> str:
    """Guess why some dice couldn't be read, and say how to write them."""
    if re.search(r"[0-9)] ?(!|e[0-9]*)$", text):
        return "For exploding dice, add the line explode = true"
    if re.search(r"d[0-9]+ ?[-−+]", text, re.IGNORECASE):
        return "A bonus goes in modifiers"
    return "A stat or a formula needs brackets around it"
