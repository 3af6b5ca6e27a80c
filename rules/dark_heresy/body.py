"""A Dark Heresy character's stats, and how far sleeplessness has taken them."""

from functools import partial
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from rules.dark_heresy.profile_notation import NOTATION, TB, WPB
from rules.gametime import DAY, HOUR, Minutes
from rules.stats import Field

# The tenth step of the ladder of Toughness tests is a coma, with no roll.
COMA_STEP = 10
MAX_STAT = 200
MAX_BONUS = 40
MAX_COUNT = 10**12

_stat = partial(Field, high=MAX_STAT, notation=NOTATION)
_bonus = partial(Field, high=MAX_BONUS)

STATS = (
    _stat("toughness", "Toughness", "T", ("tou", "tough", "tgh"), usual=32),
    _stat("willpower", "Willpower", "WP", ("will", "wil", "will power"), usual=35),
    _stat("intelligence", "Intelligence", "Int", usual=30),
    _bonus("toughness_bonus", "Toughness Bonus", "TB", ("t bonus",), derived=TB),
    _bonus("willpower_bonus", "Willpower Bonus", "WPB", ("wb", "wp bonus"), derived=WPB),
)

Stat = Annotated[int, Meta(ge=0, le=MAX_STAT)]
Bonus = Annotated[int, Meta(ge=0, le=MAX_BONUS)]
Multiple = Annotated[str, Meta(pattern=r"\Ax[1-9][0-9]?\Z")]
Count = Annotated[int, Meta(ge=0, le=MAX_COUNT)]


class Characteristics(Struct, frozen=True, omit_defaults=True, cache_hash=True):
    toughness: Stat
    willpower: Stat
    intelligence: Stat
    # A bonus is usually its stat's tens digit, and is then None here. An unusual bonus is stored
    # as a number, or as a multiple of the usual one, such as `x2`.
    toughness_bonus: Bonus | Multiple | None = None
    willpower_bonus: Bonus | Multiple | None = None

    def __post_init__(self) -> None:
        if max(self.tb, self.wpb) > MAX_BONUS:
            raise ValueError(f"a bonus is above {MAX_BONUS}")

    @property
    def tb(self) -> int:
        """The Toughness Bonus that counts in play, which is never below 1."""
        return TB.bonus(self.toughness, self.toughness_bonus) or TB.lowest

    @property
    def wpb(self) -> int:
        """The Willpower Bonus that counts in play."""
        return WPB.bonus(self.willpower, self.willpower_bonus)


class Ladder(Struct, frozen=True):
    """The series of ever harder Toughness tests, one every TB hours, that ends in a coma.

    The next test is number `step`, and comes when the character has been awake for `due` minutes.
    """

    due: Minutes
    step: Annotated[int, Meta(ge=1, le=COMA_STEP)] = 1
    # The step that was taken last, or 0 if none was. A short sleep makes that step come again.
    last_taken: Annotated[int, Meta(ge=0, le=COMA_STEP)] = 0
    # Whether any of these tests has been failed, which makes the later ones harder.
    failed: bool = False

    def after_test(self, tb: int, awake: int, *, failed: bool = False) -> "Ladder":
        """The ladder after its next test is taken. The one after that is TB hours later."""
        next_due = max(self.due, awake) + tb * HOUR
        next_step = min(COMA_STEP, self.step + 1)
        return Ladder(next_due, next_step, self.step, self.failed or failed)

    def after_clock_change(self, tb: int, waking_day: int, before: int, after: int) -> "Ladder":
        """The ladder once the time awake is set by hand, from `before` to `after` minutes.

        Tests that are skipped count as passed, and tests that are wound back come again.
        """
        interval = tb * HOUR

        def tests_taken_since(awake: int) -> int:
            return max(0, (self.due - max(awake, waking_day) - 1) // interval)

        taken = self.step - 1
        if self.last_taken == COMA_STEP:
            # `step` stops counting at the coma, so the number of tests has to come from `due`.
            taken = max(COMA_STEP, tests_taken_since(0))
        if after >= self.due:
            steps = (after - self.due) // interval + 1
        else:
            wound_back = tests_taken_since(after) - tests_taken_since(before)
            steps = -max(0, min(taken, wound_back))
        if not steps:
            return self
        last_taken = min(COMA_STEP, taken + steps)
        next_step = min(COMA_STEP, last_taken + 1)
        return Ladder(self.due + steps * interval, next_step, last_taken, self.failed)


class Acolyte(Struct, frozen=True, gc=False):
    """Everything that these rules know about one character: their stats and their tiredness."""

    sheet: Characteristics
    ladder: Ladder
    # There are two counts of minutes awake, one for Toughness tests and one for Willpower tests,
    # because a nap restarts only the second.
    awake: Minutes = 0
    willpower_awake: Minutes = 0
    # How many Willpower tests have been taken since `willpower_awake` was last 0.
    willpower_tests: Count = 0
    fatigue: Count = 0
    # The part of `fatigue` that did not come from lack of sleep. Rest can remove only this part.
    exertion: Count = 0
    # Minutes of rest so far towards removing one level of exertion.
    rested: Annotated[int, Meta(ge=0, le=HOUR)] = 0
    intelligence_loss: Count = 0
    # Minutes until a sleep can give Int back again.
    intelligence_wait: Annotated[int, Meta(ge=0, le=DAY)] = 0

    def __post_init__(self) -> None:
        if self.exertion > self.fatigue:
            raise ValueError("exertion is above fatigue")

    @property
    def intelligence(self) -> int:
        """The character's Int as it is now, after what failed Willpower tests have taken."""
        return max(0, self.sheet.intelligence - self.intelligence_loss)

    @property
    def minutes_to_ladder_test(self) -> int:
        return self.ladder.due - self.awake

    @property
    def minutes_to_willpower_test(self) -> int:
        return (self.willpower_tests + 1) * DAY - self.willpower_awake

    def with_clocks_moved(self, minutes: int, waking_day: int) -> "Acolyte":
        """The character as if they had been awake `minutes` longer (or shorter, if negative).

        No test is rolled: those that are skipped count as passed.
        """
        awake, willpower = max(0, self.awake + minutes), max(0, self.willpower_awake + minutes)
        return replace(
            self,
            awake=awake,
            ladder=self.ladder.after_clock_change(self.sheet.tb, waking_day, self.awake, awake),
            willpower_awake=willpower,
            willpower_tests=willpower // DAY,
        )


def rested_body(sheet: Characteristics, waking_day: int) -> Acolyte:
    """A fully rested character, whose first Toughness test is TB hours after `waking_day`."""
    return Acolyte(sheet, Ladder(waking_day + sheet.tb * HOUR))
