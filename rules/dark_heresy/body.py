"""A Dark Heresy character's stats, and how far sleeplessness has taken them."""

from functools import partial
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from rules.dark_heresy.profile_notation import NOTATION, TB, WPB
from rules.gametime import DAY, HOUR, Minutes
from rules.stats import Field

COMA_STEP = 10
MAX_STAT = 200
MAX_BONUS = 40
MAX_COUNT = 10**12

_stat = partial(Field, high=MAX_STAT, notation=NOTATION)
_override = partial(Field, high=MAX_BONUS)

STATS = (
    _stat("toughness", "Toughness", "T", ("tou", "tough", "tgh"), usual=32),
    _stat("willpower", "Willpower", "WP", ("will", "wil", "will power"), usual=35),
    _stat("intelligence", "Intelligence", "Int", usual=30),
    _override("toughness_bonus", "Toughness Bonus", "TB", ("t bonus",), derived=TB),
    _override("willpower_bonus", "Willpower Bonus", "WPB", ("wb", "wp bonus"), derived=WPB),
)

Stat = Annotated[int, Meta(ge=0, le=MAX_STAT)]
Bonus = Annotated[int, Meta(ge=0, le=MAX_BONUS)]
Count = Annotated[int, Meta(ge=0, le=MAX_COUNT)]


class Characteristics(Struct, frozen=True, omit_defaults=True, cache_hash=True):
    toughness: Stat
    willpower: Stat
    intelligence: Stat
    toughness_bonus: Bonus | None = None
    willpower_bonus: Bonus | None = None

    @property
    def tb(self) -> int:
        return (self.toughness // 10 if self.toughness_bonus is None else self.toughness_bonus) or 1

    @property
    def wpb(self) -> int:
        return self.willpower // 10 if self.willpower_bonus is None else self.willpower_bonus


class Ladder(Struct, frozen=True):
    """The next Toughness test is `step`, and falls when the awake clock reaches `due`."""

    due: Minutes
    step: Annotated[int, Meta(ge=1, le=COMA_STEP)] = 1
    last_taken: Annotated[int, Meta(ge=0, le=COMA_STEP)] = 0
    failed: bool = False

    def taken(self, tb: int, awake: int, *, failed: bool = False) -> "Ladder":
        """The ladder after one step. An imported one may be overdue, and owes no backlog."""
        due, step = max(self.due, awake) + tb * HOUR, min(COMA_STEP, self.step + 1)
        return Ladder(due, step, self.step, self.failed or failed)

    def moved(self, tb: int, grace: int, before: int, after: int) -> "Ladder":
        """The awake clock is set by hand: skipped steps pass, and rewound ones come again."""
        interval = tb * HOUR

        def steps_later_than(awake: int) -> int:
            return max(0, (self.due - max(awake, grace) - 1) // interval)

        taken = self.step - 1
        if self.last_taken == COMA_STEP:
            # Past the coma, `step` stops counting while `due` goes on.
            taken = max(COMA_STEP, steps_later_than(0))
        if after >= self.due:
            steps = (after - self.due) // interval + 1
        else:
            steps = -max(0, min(taken, steps_later_than(after) - steps_later_than(before)))
        if not steps:
            return self
        last = min(COMA_STEP, taken + steps)
        return Ladder(self.due + steps * interval, min(COMA_STEP, last + 1), last, self.failed)


class Acolyte(Struct, frozen=True):
    sheet: Characteristics
    ladder: Ladder
    awake: Minutes = 0
    willpower_awake: Minutes = 0
    willpower_tests: Count = 0
    fatigue: Count = 0
    # The part of that Fatigue which rest removes, and the minutes of rest towards the next level.
    exertion: Count = 0
    rested: Annotated[int, Meta(ge=0, le=HOUR)] = 0
    intelligence_loss: Count = 0
    # Minutes until a sleep can give Int back again.
    intelligence_wait: Annotated[int, Meta(ge=0, le=DAY)] = 0

    def __post_init__(self) -> None:
        if self.exertion > self.fatigue:
            raise ValueError("exertion is above fatigue")

    @property
    def intelligence(self) -> int:
        return max(0, self.sheet.intelligence - self.intelligence_loss)

    @property
    def until_ladder(self) -> int:
        return self.ladder.due - self.awake

    @property
    def until_willpower(self) -> int:
        return (self.willpower_tests + 1) * DAY - self.willpower_awake

    def with_clocks_moved(self, minutes: int, grace: int) -> "Acolyte":
        awake, willpower = max(0, self.awake + minutes), max(0, self.willpower_awake + minutes)
        return replace(
            self,
            awake=awake,
            ladder=self.ladder.moved(self.sheet.tb, grace, self.awake, awake),
            willpower_awake=willpower,
            willpower_tests=willpower // DAY,
        )


def fresh(sheet: Characteristics, grace: int) -> Acolyte:
    return Acolyte(sheet, Ladder(grace + sheet.tb * HOUR))
