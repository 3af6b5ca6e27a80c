"""Durations, times of day and dice, as people type them.

The parsing libraries (pytimeparse, durationpy, dateparser) each reject or silently misread some
of these forms, so this one small grammar is ours.
"""

import re
import unicodedata
from fractions import Fraction

from rules.errors import Refusal, quoted
from rules.gametime import DAY, HOUR, LONGEST, WEEK, YEAR, moment, next_time_of_day

MAX_TIME_TEXT = 100
MAX_DICE = 500

_UNITS = {
    name: minutes
    for minutes, names in {
        1: "m min mins minute minutes",
        HOUR: "h hr hrs hour hours",
        DAY: "d day days",
        WEEK: "w wk wks week weeks",
        YEAR: "y yr yrs year years",
    }.items()
    for name in names.split()
}
_NUMBER_WORDS = {"a": 1, "an": 1} | {
    word: value
    for value, word in enumerate(
        re.findall(r"\w+", "one two three four five six seven eight nine ten eleven twelve"), 1
    )
}
_NAMED_TIMES = {"midnight": 0, "dawn": 6 * HOUR, "noon": 12 * HOUR, "dusk": 18 * HOUR}

_NUMBER = r"[0-9]+(?:[.,][0-9]+)?|\.[0-9]+"
_PART = re.compile(
    rf"(?P<number>{_NUMBER}|(?:half an?|{'|'.join(_NUMBER_WORDS)})\b) ?(?P<unit>[a-z]*)"
    r"(?:\.(?![0-9]))?(?P<half> and a half\b)?(?: ?,)?(?: and\b(?= ))? ?"
)
_CLOCK = re.compile(r"([0-9]{1,2})(?:[:.]([0-9]{2}))? ?(?:([ap])\.?m\.?)?")
_DATED = re.compile(r"(?:day|d) ?([0-9]{1,7})(?![0-9:]),? ?(?:at )?(.*)")
_DURATION_HINT = "Try 90m, 1h30, 2d 4h or 3w; a bare number is hours."
_TIME_HINT = "Try 06:00, 6am, dawn or Day 3 14:00."


def parse_duration(text: str, *, allow_zero: bool = False) -> int:
    """Minutes in `90m`, `1h30`, `1,5h`, `2D 4H`, `an hour`, `1:30` or a bare number of hours."""
    words = _tidy(text).removeprefix("+").removeprefix("for ").removeprefix("in ").strip()
    if words.startswith("-"):
        raise Refusal(f"{quoted(text)} is negative, and time only runs forward. {_DURATION_HINT}")
    if clock := re.fullmatch(r"([0-9]+):([0-5][0-9])", words):
        minutes = int(clock[1]) * HOUR + int(clock[2])
    else:
        minutes = round(_sum_parts(words, text))
    if minutes > LONGEST:
        raise Refusal(f"{quoted(text)} is more than ten years, the longest span of time I take.")
    if minutes == 0 and not allow_zero:
        raise Refusal(f"{quoted(text)} is no time at all. Give at least one minute, such as 1m.")
    return minutes


def parse_signed_duration(text: str) -> int:
    words = _tidy(text)
    sign = -1 if words.startswith("-") else 1
    return sign * parse_duration(words.removeprefix("-"), allow_zero=True)


def parse_time_of_day(text: str) -> int:
    """Minutes after midnight. Where only a time can be meant, a bare `22` is 22:00."""
    words = _tidy(text).removeprefix("at ")
    if words in _NAMED_TIMES:
        return _NAMED_TIMES[words]
    if clock := _CLOCK.fullmatch(words):
        hour, minute, half = int(clock[1]), int(clock[2] or 0), clock[3]
        if half and 1 <= hour <= 12 and minute < HOUR:
            return (hour % 12 + (12 if half == "p" else 0)) * HOUR + minute
        if not half and minute < HOUR and hour * HOUR + minute <= DAY:
            return (hour * HOUR + minute) % DAY
    raise Refusal(f"{quoted(text)} is not a time of day. {_TIME_HINT}")


def parse_date(text: str, today: int = 0) -> int:
    """The moment `Day 3 14:00`, or `22:00` on the day that holds the moment `today`."""
    dated = _DATED.fullmatch(_tidy(text))
    if not dated:
        return today // DAY * DAY + parse_time_of_day(text)
    day, time = int(dated[1]), dated[2]
    if day < 1:
        raise Refusal(f"There is no {quoted(text)}: the calendar starts at Day 1 00:00.")
    if not time:
        raise Refusal(f"{quoted(text)} needs a time of day, such as Day {day} 08:00.")
    return (day - 1) * DAY + (DAY if time == "24:00" else parse_time_of_day(time))


def parse_future(text: str, now: int) -> int:
    """The moment meant by a duration from `now`, the next such time of day, or a date."""
    words = re.sub(r"^(?:to|until|till|at) ", "", _tidy(text))
    if _DATED.fullmatch(words):
        minute = parse_date(words)
        if minute <= now:
            raise Refusal(f"{moment(minute)} is not later than {moment(now)}. Give a later time.")
        if minute - now > LONGEST:
            raise Refusal(f"{moment(minute)} is more than ten years away. Give an earlier time.")
        return minute
    clock = _CLOCK.fullmatch(words)
    if words in _NAMED_TIMES or (clock and (clock[3] or ":" in words)):
        return next_time_of_day(parse_time_of_day(words), now)
    return now + parse_duration(text)


def means_next(text: str) -> bool:
    return _tidy(text) == "next"


def parse_dice(text: str) -> list[int]:
    """Real dice in the order rolled: `47 83 00`, where `00` is 100."""
    words = re.findall(r"[^\s,;]+", unicodedata.normalize("NFKC", text))
    if not 1 <= len(words) <= MAX_DICE:
        raise Refusal(f"Give 1 to {MAX_DICE} dice, with spaces between them: 47 83 00.")
    for word in words:
        if not re.fullmatch(r"[0-9]{1,3}", word) or word in ("0", "000"):
            raise Refusal(f"{quoted(word)} is not a die. Type each as it fell: 47 83 00.")
    return [int(word) or 100 for word in words]


def _tidy(text: str) -> str:
    if len(text) > MAX_TIME_TEXT:
        raise Refusal(f"A time can be {MAX_TIME_TEXT} characters at most. {_DURATION_HINT}")
    # NFKC would turn 1½ into eleven halves.
    words = unicodedata.normalize("NFKC", text.replace("½", ".5")).casefold()
    return " ".join(words.replace("−", "-").replace("–", "-").split())


def _sum_parts(words: str, text: str) -> Fraction:
    if re.search(r"(?<![0-9.,])[1-9][0-9]{0,2},[0-9]{3}(?![0-9])", words):
        raise Refusal(f"The comma in {quoted(text)} could mean two things. Write 1500m or 1.5h.")
    if re.fullmatch(_NUMBER, words):
        return _number(words) * HOUR
    total, position, previous_unit = Fraction(0), 0, 0
    while part := _PART.match(words, position):
        number, position = _number(part["number"]), part.end()
        unit = _UNITS.get(part["unit"])
        if part["unit"].startswith("mo"):
            raise Refusal("Months differ in length. Use days or weeks, such as 30d or 4w.")
        bare = not part["unit"] and part["number"].isdigit() and position == len(words)
        if bare and previous_unit == HOUR and number < HOUR:
            unit = 1  # The 30 of 1h30.
        if unit is None:
            position = part.start()
            break
        number += Fraction(bool(part["half"]), 2)
        if unit == 1 and number.denominator > 1:
            raise Refusal(f"Game time is whole minutes, and {quoted(text)} is not.")
        total += number * unit
        previous_unit = unit
    if not previous_unit:
        raise Refusal(f"I can't read {quoted(text)} as a time. {_DURATION_HINT}")
    if leftover := words[position:]:
        raise Refusal(f"I can't read the {quoted(leftover)} in {quoted(text)}. {_DURATION_HINT}")
    return total


def _number(word: str) -> Fraction:
    if word.startswith("half"):
        return Fraction(1, 2)
    return Fraction(_NUMBER_WORDS.get(word) or word.replace(",", "."))
