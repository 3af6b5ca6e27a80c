"""Lengths of time as people type them: `1h30`, `2 days and 4 hours`, `1 month`, `1d5+1 days`."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import NamedTuple

from msgspec import Struct

from rules.errors import Refusal, quoted
from rules.gametime.calendar import Calendar
from rules.gametime.dates import Imperial, WithMonths
from rules.gametime.typed_text import Ambiguous
from rules.gametime.units import HOUR, YEAR, hours
from rules.wording import counted

MAX_DICE = 100
MAX_SIDES = 1000

Roll = Callable[[int], int]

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


class Dice(NamedTuple):
    written: str
    number: int
    sides: int
    times: int
    plus: int
    unit: str

    def rolled(self, roll: Roll) -> TimeRoll:
        faces = tuple(roll(self.sides) for _ in range(self.number))
        return TimeRoll(self.written, faces, sum(faces) * self.times + self.plus, self.unit)


class Length(NamedTuple):
    """What was typed, before a calendar measures it and its dice are rolled."""

    amounts: list[tuple[Fraction, str]]
    dice: list[Dice]

    @property
    def units(self) -> set[str]:
        return {unit for _, unit in self.amounts} | {dice.unit for dice in self.dice}

    def minutes(self, calendar: Calendar, start: int, rolls: Iterable[TimeRoll]) -> int:
        of: dict[str, Fraction] = defaultdict(Fraction)
        for amount, unit in self.amounts + [(Fraction(roll.total), roll.unit) for roll in rolls]:
            of[unit] += amount
        minutes = of["minute"] + of["hour"] * HOUR
        days = of["day"] + of["week"] * calendar.week + of["tenday"] * 10 + of["fortnight"] * 14
        dates = calendar.dates
        steps: list[tuple[Fraction, Callable[[int, int], int]]] = []
        if isinstance(dates, WithMonths):
            steps = [(of["year"], dates.years.years_later), (of["month"], dates.years.months_later)]
        elif isinstance(dates, Imperial):
            minutes += of["year"] * YEAR
        else:
            days += of["year"] * 365
        offset = dates.offset if steps else 0
        day = first = calendar.day(start)
        for amount, later in (*steps, (days, int.__add__)):
            if amount:
                day, following = (later(day + offset, int(amount) + n) - offset for n in (0, 1))
                minutes += amount % 1 * (calendar.midnight(following) - calendar.midnight(day))
        return round(minutes) + calendar.midnight(day) - calendar.midnight(first)


def has_months(calendar: Calendar) -> bool:
    return isinstance(calendar.dates, WithMonths) and calendar.dates.years.has_months


def read_length(words: str, text: str, hint: str) -> Length:
    """`words` is tidy and unsigned. A refusal quotes `text`, and ends with `hint`."""
    _refuse_two_readings(words, text)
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


def _refuse_two_readings(words: str, text: str) -> None:
    if re.search(r"(?<![0-9.,])[1-9][0-9]{0,2},[0-9]{3}(?![0-9])", words):
        raise Refusal(f"The comma in {quoted(text)} could mean two things. Write 1500m or 1.5h.")
    # Spreadsheets write quarters and halves with two decimals, so those are fractions.
    decimal = rf"(([0-9]+)[.,](?!00|25|50)([0-5][0-9]))(?:{IN_HOURS})?"
    padded = rf"(?!0000)((0[0-9])([0-5][0-9]))(?:{IN_HOURS})?"  # 0600
    if found := re.fullmatch(decimal, words) or re.fullmatch(padded, words):
        readings = int(found[2]) * HOUR + int(found[3]), round(number(found[1]) * HOUR)
        raise Ambiguous(text, *map(hours, readings))


def _amount(part: re.Match[str], previous: str | None, text: str) -> tuple[Fraction, str] | None:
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


def _dice(part: re.Match[str], text: str) -> Dice | None:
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
    if not (1 <= count <= MAX_DICE and 1 <= sides <= MAX_SIDES):
        raise Refusal(
            f"I can't roll {quoted(written)}. Give 1 to {MAX_DICE} dice of up to {MAX_SIDES:,}"
            " sides, such as 2d10 minutes."
        )
    if count * times + plus < 0:
        raise Refusal(f"{quoted(written)} can come to less than nothing. Take less away from it.")
    return Dice(written, count, sides, times, plus, unit)
