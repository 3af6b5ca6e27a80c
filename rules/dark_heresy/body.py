"""A Dark Heresy character's sheet, and how far sleeplessness has taken them."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Annotated

from annotated_types import Interval

from rules.dark_heresy.profile import NOTATION, TB, WPB
from rules.frozen import changed
from rules.gametime import DAY, HOUR, Minutes, Moment
from rules.stats import Field

GRACE = 18 * HOUR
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

Stat = Annotated[int, Interval(ge=0, le=MAX_STAT)]
Bonus = Annotated[int, Interval(ge=0, le=MAX_BONUS)]
Count = Annotated[int, Interval(ge=0, le=MAX_COUNT)]


@dataclass(frozen=True)
class Sheet:
    toughness: Stat
    willpower: Stat
    intelligence: Stat
    toughness_bonus: Bonus | None = None
    willpower_bonus: Bonus | None = None

    @cached_property
    def tb(self) -> int:
        return max(1, _bonus(self.toughness, self.toughness_bonus))

    @property
    def normal_sleep(self) -> int:
        return max(1, 12 - _bonus(self.willpower, self.willpower_bonus)) * HOUR


@dataclass(frozen=True)
class Ladder:
    """The next Toughness test is `step`, and falls when the awake clock reaches `due`."""

    due: Minutes
    step: Annotated[int, Interval(ge=1, le=COMA_STEP)] = 1
    last_taken: Annotated[int, Interval(ge=0, le=COMA_STEP)] = 0
    failed: bool = False

    @classmethod
    def fresh(cls, sheet: Sheet) -> "Ladder":
        return cls(GRACE + sheet.tb * HOUR)

    def climbed(self, sheet: Sheet, steps: int = 1, *, failed: bool = False) -> "Ladder":
        step = self.step + steps
        past_coma = step > COMA_STEP
        return changed(
            self,
            due=self.due + steps * sheet.tb * HOUR,
            step=COMA_STEP if past_coma else step,
            last_taken=COMA_STEP if past_coma else step - 1,
            failed=self.failed or failed,
        )

    def taken(self, sheet: Sheet, awake: int, *, failed: bool = False) -> "Ladder":
        """The ladder after one step. An imported one may be overdue, and owes no backlog."""
        ladder = self if self.due >= awake else changed(self, due=awake)
        return ladder.climbed(sheet, failed=failed)

    def moved(self, sheet: Sheet, before: int, after: int) -> "Ladder":
        """The awake clock is set by hand: skipped steps pass, and rewound ones come again."""
        interval = sheet.tb * HOUR
        if after >= self.due:
            return self.climbed(sheet, (after - self.due) // interval + 1)

        def steps_later_than(awake: int) -> int:
            return max(0, (self.due - max(awake, GRACE) - 1) // interval)

        taken = self.step - 1
        if self.last_taken == COMA_STEP:
            # Past the coma, `step` stops counting while `due` goes on.
            taken = max(COMA_STEP, steps_later_than(0))
        undone = min(taken, steps_later_than(after) - steps_later_than(before))
        if undone <= 0:
            return self
        kept = min(COMA_STEP, taken - undone)
        return Ladder(self.due - undone * interval, min(COMA_STEP, kept + 1), kept, self.failed)


@dataclass(frozen=True)
class Acolyte:
    sheet: Sheet
    ladder: Ladder
    awake: Minutes = 0
    willpower_awake: Minutes = 0
    willpower_tests: Count = 0
    fatigue: Count = 0
    intelligence_loss: Count = 0
    intelligence_regained_on: Moment | None = None

    def __hash__(self) -> int:
        """Only what tends to tell a forecast's futures apart, since it hashes every one."""
        return hash((self.awake, self.ladder.due, self.fatigue))

    @property
    def intelligence(self) -> int:
        return max(0, self.sheet.intelligence - self.intelligence_loss)

    @property
    def until_ladder(self) -> int:
        return self.ladder.due - self.awake

    @property
    def until_willpower(self) -> int:
        return (self.willpower_tests + 1) * DAY - self.willpower_awake


def _bonus(stat: int, override: int | None) -> int:
    return stat // 10 if override is None else override
