"""Lengths of time as people type them: `1h30`, `2 days and 4 hours`, `1 month`, `1d5+1 days`."""

import operator
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from typing import NamedTuple

from msgspec import Struct

from rules.errors import Refusal, quoted
from rules.gametime.calendar import Calendar
from rules.gametime.dates import Days, Imperial, WithMonths
from rules.gametime.typed_text import Ambiguous
from rules.gametime.units import HOUR, YEAR, hours
from rules.wording import counted

MAX_DICE = 100
MAX_SIDES = 1000

# Rolls one die with that many sides.
RollDie = Callable[[int], int]

UNITS = {
    name: unit
    for unit, short in {
        "minute": "m min mins",
        "hour": "h hr hrs",
        "day": "d",
        "week": "w wk wks",
        "tenday": "",
        "fortnight": "",
        "month": "mo mos mth mths",
        "year": "y yr yrs",
    }.items()
    for name in (unit, f"{unit}s", *short.split())
}
_NUMBER_WORDS = {"a": 1, "an": 1} | {
    word: value
    for value, word in enumerate(
        re.findall(r"\w+", "one two three four five six seven eight nine ten eleven twelve"), 1
    )
}

NUMBER = r"[0-9]+(?:[.,][0-9]+)?|\.[0-9]+"
IN_HOURS = r" ?(?:h|hrs?|hours?)"
# What may stand between two parts of a length: a space, a comma, a plus or "and".
_JOIN = r"(?: ?[,+](?=.)| ?,)?(?: and\b(?= ))? ?"
_PART = re.compile(
    rf"(?P<number>{NUMBER}|(?:half an?|{'|'.join(_NUMBER_WORDS)})\b) ?(?P<unit>[a-z]*)"
    rf"(?:\.(?![0-9]))?(?P<half> and a half\b)?{_JOIN}"
)
_DICE = re.compile(
    r"(?P<dice>(?P<count>[0-9]*)d(?P<sides>[0-9]+)(?![0-9]|[.,:][0-9])"
    r"(?: ?[x×*] ?(?P<times>[0-9]+))?(?P<plus> ?[+-] ?[0-9]+)?)"
    rf"(?P<gap> ?)(?P<unit>[a-z]*)\.?{_JOIN}"
)


class TimeRoll(Struct, frozen=True):
    """Dice that were rolled for a length of time."""

    dice: str
    faces: tuple[int, ...]
    total: int
    unit: str

    @property
    def text(self) -> str:
        """`2d10 minutes: rolled 3, 8 → 11 minutes`."""
        faces = ", ".join(map(str, self.faces))
        return f"{self.dice} {self.unit}s: rolled {faces} → {counted(self.total, self.unit)}"


class TypedDice(NamedTuple):
    """`2d10x5+1 minutes` has a number of 2, 10 sides, times 5, and plus 1."""

    written: str
    number: int
    sides: int
    times: int
    plus: int
    unit: str

    def rolled(self, roll: RollDie) -> TimeRoll:
        faces = tuple(roll(self.sides) for _ in range(self.number))
        return TimeRoll(self.written, faces, sum(faces) * self.times + self.plus, self.unit)


class Length(NamedTuple):
    """What was typed, before a calendar measures it and its dice are rolled."""

    amounts: list[tuple[Fraction, str]]
    dice: list[TypedDice]

    @property
    def units(self) -> set[str]:
        return {unit for _, unit in self.amounts} | {dice.unit for dice in self.dice}

    def rolled(self, roll: RollDie) -> list[TimeRoll]:
        return [dice.rolled(roll) for dice in self.dice]

    def minutes(self, calendar: Calendar, start: int, rolls: Iterable[TimeRoll]) -> int:
        """How long it is from the moment `start`, given what its dice showed."""
        total: dict[str, Fraction] = defaultdict(Fraction)
        for amount, unit in self.amounts + [(Fraction(roll.total), roll.unit) for roll in rolls]:
            total[unit] += amount
        minutes = total["minute"] + total["hour"] * HOUR
        if isinstance(calendar.dates, Imperial):
            minutes += total["year"] * YEAR
        day = first_day = calendar.day(start)
        for amount, later in _steps_in_days(calendar, total):
            day, day_after_one_more = later(day, int(amount)), later(day, int(amount) + 1)
            # A fraction, as in 1.5 months, is that share of the next whole one.
            minutes += amount % 1 * (calendar.midnight(day_after_one_more) - calendar.midnight(day))
        return round(minutes) + calendar.midnight(day) - calendar.midnight(first_day)


def _steps_in_days(
    calendar: Calendar, total: Mapping[str, Fraction]
) -> list[tuple[Fraction, Callable[[int, int], int]]]:
    """The years, months and days, each with the function that moves a day on by so many."""
    dates = calendar.dates
    days = total["day"] + total["week"] * calendar.week
    days += total["tenday"] * 10 + total["fortnight"] * 14
    steps: list[tuple[Fraction, Callable[[int, int], int]]] = []
    if isinstance(dates, WithMonths):
        years, offset = dates.years, dates.offset
        steps = [
            (total["year"], lambda day, count: years.years_later(day + offset, count) - offset),
            (total["month"], lambda day, count: years.months_later(day + offset, count) - offset),
        ]
    elif isinstance(dates, Days):
        days += total["year"] * 365
    return [(amount, later) for amount, later in (*steps, (days, operator.add)) if amount]


def without_filler(words: str) -> str:
    """Just the length in `+2h`, `for 2h`, `in 3 days`, `3 days from now` or `next week`."""
    words = words.removeprefix("+").removeprefix("for ").removeprefix("in ").strip()
    words = re.sub(r" (?:from now|later)$", "", words)
    return re.sub(r"^next (?=(?:week|tenday|fortnight|month|year)$)", "1 ", words)


def has_months(calendar: Calendar) -> bool:
    return isinstance(calendar.dates, WithMonths) and calendar.dates.years.has_months


def read_length(words: str, text: str, hint: str) -> Length:
    """`words` is tidy and has no filler. A refusal quotes `text`, and ends with `hint`."""
    _refuse_unclear_number(words, text)
    if clock := re.fullmatch(rf"([0-9]+):([0-5][0-9])(?:{IN_HOURS})?", words):
        return Length([(Fraction(int(clock[1]) * HOUR + int(clock[2])), "minute")], [])
    if re.fullmatch(NUMBER, words):
        return Length([(number(words), "hour")], [])
    length, position, unit = Length([], []), 0, None
    while position < len(words):
        if (part := _DICE.match(words, position)) and (dice := _dice(part, text)):
            length.dice.append(dice)
            unit = None
        elif (part := _PART.match(words, position)) and (amount := _amount(part, unit, text)):
            length.amounts.append(amount)
            unit = None if "+" in part[0] else amount[1]
        else:
            break
        position = part.end()
    if not position:
        raise Refusal(f"I can't read {quoted(text)} as a time. {hint}")
    if leftover := words[position:]:
        raise Refusal(f"I can't read the {quoted(leftover)} in {quoted(text)}. {hint}")
    return length


def number(word: str) -> Fraction:
    if word.startswith("half"):
        return Fraction(1, 2)
    return Fraction(_NUMBER_WORDS.get(word) or word.replace(",", "."))


def _refuse_unclear_number(words: str, text: str) -> None:
    if re.search(r"(?<![0-9.,])[1-9][0-9]{0,2},[0-9]{3}(?![0-9])", words):
        raise Refusal(f"The comma in {quoted(text)} could mean two things. Write 1500m or 1.5h.")
    # 6.30 may be six and a half hours. 6.25 and 6.50 are how spreadsheets write fractions.
    decimal = rf"(([0-9]+)[.,](?!00|25|50)([0-5][0-9]))(?:{IN_HOURS})?"
    padded = rf"(?!0000)((0[0-9])([0-5][0-9]))(?:{IN_HOURS})?"  # 0600
    if found := re.fullmatch(decimal, words) or re.fullmatch(padded, words):
        meanings = int(found[2]) * HOUR + int(found[3]), round(number(found[1]) * HOUR)
        raise Ambiguous(text, *map(hours, meanings))


def _amount(part: re.Match[str], previous: str | None, text: str) -> tuple[Fraction, str] | None:
    """The amount and unit in a match of `_PART`, if it has a unit. `previous` is the last one's."""
    amount, unit = number(part["number"]), UNITS.get(part["unit"])
    bare = not part["unit"] and part["number"].isdigit() and part.end() == len(part.string)
    if bare and previous == "hour" and amount < HOUR:
        unit = "minute"  # The 30 of 1h30.
    if unit is None:
        return None
    amount += Fraction(bool(part["half"]), 2)
    if unit == "minute" and amount.denominator > 1:
        raise Refusal(f"Game time is whole minutes, and {quoted(text)} is not.")
    return amount, unit


def _dice(part: re.Match[str], text: str) -> TypedDice | None:
    """The dice in a match of `_DICE`. None if it is not dice after all, as `1d10h` is not."""
    written, unit = part["dice"].replace(" ", ""), UNITS.get(part["unit"])
    # Only the bare form, 1d5, could also be a day and five of something.
    like_days = part["count"] and not (part["times"] or part["plus"])
    if like_days and not part["gap"] and part["unit"] in ("h", "m"):
        return None
    if not part["unit"] and not like_days:
        raise Refusal(f"The dice in {quoted(text)} need a unit, such as {written} hours.")
    if not part["unit"] or (like_days and not part["gap"] and unit in ("hour", "minute")):
        unit = unit or "hour"
        raise Ambiguous(text, f"{written} {unit}s", f"{part['count']}d {part['sides']}{unit[0]}")
    if unit is None:
        return None
    plus = int((part["plus"] or "0").replace(" ", ""))
    count, sides, times = (int(part[name] or 1) for name in ("count", "sides", "times"))
    dice = TypedDice(written, count, sides, times, plus, unit)
    _require_rollable(dice)
    return dice


def _require_rollable(dice: TypedDice) -> None:
    written = quoted(dice.written)
    if not (1 <= dice.number <= MAX_DICE and 1 <= dice.sides <= MAX_SIDES):
        raise Refusal(
            f"I can't roll {written}. Give 1 to {MAX_DICE} dice of up to {MAX_SIDES:,} sides, such"
            " as 2d10 minutes."
        )
    if dice.number * dice.times + dice.plus < 0:
        raise Refusal(f"{written} can come to less than nothing. Take less away from it.")
