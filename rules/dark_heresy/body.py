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
    # Set only where the bonus is not the stat's tens digit: to a number, or a multiple like `x2`.
    toughness_bonus: Bonus | Multiple | None = None
    willpower_bonus: Bonus | Multiple | None = None

    def __post_init__(self) -> None:
        if max(self.tb, self.wpb) > MAX_BONUS:
            raise ValueError(f"a bonus is above {MAX_BONUS}")

    @property
    def tb(self) -> int:
        return TB.bonus(self.toughness, self.toughness_bonus) or TB.lowest

    @property
    def wpb(self) -> int:
        return WPB.bonus(self.willpower, self.willpower_bonus)


class Ladder(Struct, frozen=True):
    """The series of ever harder Toughness tests, one every TB hours, that ends in a coma.

    The next test is number `step`, and comes when the character has been awake for `due` minutes.
    """

    due: Minutes
    step: Annotated[int, Meta(ge=1, le=COMA_STEP)] = 1
    last_taken: Annotated[int, Meta(ge=0, le=COMA_STEP)] = 0
    # Whether any of these tests has been failed, which makes the later ones harder.
    failed: bool = False

    def taken(self, tb: int, awake: int, *, failed: bool = False) -> "Ladder":
        """The ladder after one test. If that came late, the next is still a full TB hours away."""
        due, step = max(self.due, awake) + tb * HOUR, min(COMA_STEP, self.step + 1)
        return Ladder(due, step, self.step, self.failed or failed)

    def moved(self, tb: int, grace: int, before: int, after: int) -> "Ladder":
        """The ladder once the time awake is set by hand, from `before` to `after` minutes.

        Tests that are skipped count as passed, and tests that are wound back come again.
        """
        interval = tb * HOUR

        def tests_taken_since(awake: int) -> int:
            return max(0, (self.due - max(awake, grace) - 1) // interval)

        taken = self.step - 1
        if self.last_taken == COMA_STEP:
            # `step` stops counting at the coma, so the number of tests has to come from `due`.
            taken = max(COMA_STEP, tests_taken_since(0))
        if after >= self.due:
            steps = (after - self.due) // interval + 1
        else:
            steps = -max(0, min(taken, tests_taken_since(after) - tests_taken_since(before)))
        if not steps:
            return self
        last = min(COMA_STEP, taken + steps)
        return Ladder(self.due + steps * interval, min(COMA_STEP, last + 1), last, self.failed)


class Acolyte(Struct, frozen=True):
    sheet: Characteristics
    ladder: Ladder
    # Minutes awake are counted twice, since a nap resets only the count for Willpower tests.
    awake: Minutes = 0
    willpower_awake: Minutes = 0
    willpower_tests: Count = 0
    fatigue: Count = 0
    # How much of that Fatigue came from something other than lack of sleep. Rest removes it.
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
        return max(0, self.sheet.intelligence - self.intelligence_loss)

    @property
    def until_ladder(self) -> int:
        return self.ladder.due - self.awake

    @property
    def until_willpower(self) -> int:
        return (self.willpower_tests + 1) * DAY - self.willpower_awake

    def with_clocks_moved(self, minutes: int, grace: int) -> "Acolyte":
        """As if they had been awake that much longer, or shorter, with no test rolled."""
        awake, willpower = max(0, self.awake + minutes), max(0, self.willpower_awake + minutes)
        return replace(
            self,
            awake=awake,
            ladder=self.ladder.moved(self.sheet.tb, grace, self.awake, awake),
            willpower_awake=willpower,
            willpower_tests=willpower // DAY,
        )


def fresh(sheet: Characteristics, grace: int) -> Acolyte:
    """A fully rested body. Its first Toughness test is TB hours after `grace` minutes awake."""
    return Acolyte(sheet, Ladder(grace + sheet.tb * HOUR))
