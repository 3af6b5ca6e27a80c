"""Reads typed lengths of time: `1h30`, `2 days and 4 hours`, `1 month`, `1d5+1 days`."""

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

# A function that takes a number of sides, and rolls one such die.
RollDie = Callable[[int], int]

# Each way to write a unit of time, with the unit that it means.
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
# Matches one part of a length, such as the `2 days and ` of `2 days and 4 hours`.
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
        """Write the roll like `2d10 minutes: rolled 3, 8 → 11 minutes`."""
        faces = ", ".join(map(str, self.faces))
        return f"{self.dice} {self.unit}s: rolled {faces} → {counted(self.total, self.unit)}"


class TypedDice(NamedTuple):
    """Dice in a length of time, before they are rolled.

    `2d10x5+1 minutes` has a `number` of 2, 10 `sides`, a `times` of 5 and a `plus` of 1.
    """

    written: str
    number: int
    sides: int
    times: int
    plus: int
    unit: str

    def roll_with(self, roll: RollDie) -> TimeRoll:
        faces = tuple(roll(self.sides) for _ in range(self.number))
        return TimeRoll(self.written, faces, sum(faces) * self.times + self.plus, self.unit)


class Amount(NamedTuple):
    """One part of a length, such as 1.5 hours."""

    number: Fraction
    unit: str


class Length(NamedTuple):
    """A length of time as it was typed, before its dice are rolled and a calendar measures it."""

    amounts: list[Amount]
    dice: list[TypedDice]

    @property
    def units(self) -> set[str]:
        return {amount.unit for amount in self.amounts} | {dice.unit for dice in self.dice}

    def roll_with(self, roll: RollDie) -> list[TimeRoll]:
        return [dice.roll_with(roll) for dice in self.dice]

    def minutes(self, calendar: Calendar, start: int, rolls: Iterable[TimeRoll]) -> int:
        """The minutes in this length, given what its dice showed.

        Days, months and years can differ in length, so they are counted from the moment `start`.
        """
        total = self._total_by_unit(rolls)
        minutes = total["minute"] + total["hour"] * HOUR
        if isinstance(calendar.dates, Imperial):
            minutes += total["year"] * YEAR
        day = first_day = calendar.day(start)
        for amount, add_to_day in _calendar_steps(calendar, total):
            whole = int(amount)
            day, day_after_one_more = add_to_day(day, whole), add_to_day(day, whole + 1)
            # A fraction, as in 1.5 months, is that share of the next whole month.
            minutes += amount % 1 * (calendar.midnight(day_after_one_more) - calendar.midnight(day))
        return round(minutes) + calendar.midnight(day) - calendar.midnight(first_day)

    def _total_by_unit(self, rolls: Iterable[TimeRoll]) -> dict[str, Fraction]:
        """Add up the amounts and the rolled dice in each unit. A unit that is absent gives 0."""
        total: dict[str, Fraction] = defaultdict(Fraction)
        for amount in self.amounts:
            total[amount.unit] += amount.number
        for roll in rolls:
            total[roll.unit] += roll.total
        return total


class _CalendarStep(NamedTuple):
    """A number of years, of months or of days to move a date on by."""

    amount: Fraction
    # Takes a day and a whole number of this step's unit, and gives the day that much later.
    add_to_day: Callable[[int, int], int]


def _calendar_steps(calendar: Calendar, total: Mapping[str, Fraction]) -> list[_CalendarStep]:
    """The years, then the months, then the days in a length, leaving out any that are 0."""
    dates = calendar.dates
    days = total["day"] + total["week"] * calendar.week
    days += total["tenday"] * 10 + total["fortnight"] * 14
    steps = []
    if isinstance(dates, WithMonths):
        years, offset = dates.years, dates.offset

        def add_years(day: int, count: int) -> int:
            return years.years_later(day + offset, count) - offset

        def add_months(day: int, count: int) -> int:
            return years.months_later(day + offset, count) - offset

        steps = [_CalendarStep(total["year"], add_years), _CalendarStep(total["month"], add_months)]
    elif isinstance(dates, Days):
        days += total["year"] * 365
    steps.append(_CalendarStep(days, operator.add))
    return [step for step in steps if step.amount]


def without_filler(words: str) -> str:
    """Strip the words around the length in `+2h`, `for 2h`, `in 3 days` or `3 days from now`.

    `next week` becomes `1 week`.
    """
    words = words.removeprefix("+").removeprefix("for ").removeprefix("in ").strip()
    words = re.sub(r" (?:from now|later)$", "", words)
    return re.sub(r"^next (?=(?:week|tenday|fortnight|month|year)$)", "1 ", words)


def has_months(calendar: Calendar) -> bool:
    return isinstance(calendar.dates, WithMonths) and calendar.dates.years.has_months


def read_length(words: str, text: str, hint: str) -> Length:
    """Read a length of time from `words`, which have been through `tidy` and `without_filler`.

    If they are not a length, this raises a `Refusal` that quotes `text` and ends with `hint`.
    """
    _refuse_unclear_number(words, text)
    if clock := re.fullmatch(rf"([0-9]+):([0-5][0-9])(?:{IN_HOURS})?", words):
        return Length([Amount(Fraction(int(clock[1]) * HOUR + int(clock[2])), "minute")], [])
    if re.fullmatch(NUMBER, words):
        return Length([Amount(read_number(words), "hour")], [])
    length, position, unit = Length([], []), 0, None
    while position < len(words):
        if (part := _DICE.match(words, position)) and (dice := _read_dice(part, text)):
            length.dice.append(dice)
            unit = None
        elif (part := _PART.match(words, position)) and (amount := _read_amount(part, unit, text)):
            length.amounts.append(amount)
            unit = None if "+" in part[0] else amount.unit
        else:
            break
        position = part.end()
    if not position:
        raise Refusal(f"I can't read {quoted(text)} as a time. {hint}")
    if leftover := words[position:]:
        raise Refusal(f"I can't read the {quoted(leftover)} in {quoted(text)}. {hint}")
    return length


def read_number(word: str) -> Fraction:
    """Read a number in figures or in words, such as `1,5`, `three` or `half an`."""
    if word.startswith("half"):
        return Fraction(1, 2)
    return Fraction(_NUMBER_WORDS.get(word) or word.replace(",", "."))


def _refuse_unclear_number(words: str, text: str) -> None:
    """Refuse a number that has two likely meanings, such as `1,500`, `6.30` or `0600`."""
    if re.search(r"(?<![0-9.,])[1-9][0-9]{0,2},[0-9]{3}(?![0-9])", words):
        raise Refusal(f"The comma in {quoted(text)} could mean two things. Write 1500m or 1.5h.")
    # 6.30 could be 6h30 or 6.3 hours. 6.25 and 6.50 are let through as decimals, because that is
    # how spreadsheets write fractions.
    decimal = rf"(([0-9]+)[.,](?!00|25|50)([0-5][0-9]))(?:{IN_HOURS})?"
    # Four digits with a leading zero, such as 0600, could be 6h or 600h.
    padded = rf"(?!0000)((0[0-9])([0-5][0-9]))(?:{IN_HOURS})?"
    if found := re.fullmatch(decimal, words) or re.fullmatch(padded, words):
        meanings = int(found[2]) * HOUR + int(found[3]), round(read_number(found[1]) * HOUR)
        raise Ambiguous(text, *map(hours, meanings))


def _read_amount(part: re.Match[str], previous: str | None, text: str) -> Amount | None:
    """Read a match of `_PART`, or return None if it has no unit.

    `previous` is the unit of the part before. After hours, a last bare number is minutes.
    """
    amount, unit = read_number(part["number"]), UNITS.get(part["unit"])
    bare = not part["unit"] and part["number"].isdigit() and part.end() == len(part.string)
    if bare and previous == "hour" and amount < HOUR:
        # A bare number after hours is minutes, like the 30 of 1h30.
        unit = "minute"
    if unit is None:
        return None
    amount += Fraction(bool(part["half"]), 2)
    if unit == "minute" and amount.denominator > 1:
        raise Refusal(f"Game time is whole minutes, and {quoted(text)} is not.")
    return Amount(amount, unit)


def _read_dice(part: re.Match[str], text: str) -> TypedDice | None:
    """Read a match of `_DICE`. Returns None if it isn't dice: `1d10h` is a day and ten hours."""
    written, unit = part["dice"].replace(" ", ""), UNITS.get(part["unit"])
    # Plain `1d5` could also be one day and five of something. `d5` and `1d5+1` can only be dice.
    could_be_days = part["count"] and not (part["times"] or part["plus"])
    if could_be_days and not part["gap"] and part["unit"] in ("h", "m"):
        return None
    if not part["unit"] and not could_be_days:
        raise Refusal(f"The dice in {quoted(text)} need a unit, such as {written} hours.")
    if not part["unit"] or (could_be_days and not part["gap"] and unit in ("hour", "minute")):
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
