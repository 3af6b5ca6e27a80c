"""A test that the GM calls for with `/test`, which can repeat and grow harder each time."""

from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from rules.engine.character.field_types import MAX_MODIFIER, Label
from rules.gametime import LONGEST, Moment

MAX_CALLED_TESTS = 5
MAX_CALLED_TIMES = 1000
SHORTEST_CALLED_INTERVAL = 10
MAX_DC = 1000


class CalledTest(Struct, frozen=True):
    """A test that the GM has asked for, such as a forced march."""

    id: Annotated[int, Meta(ge=1, le=10**9)]
    name: Label
    # The minute of the next roll.
    due: Moment
    modifier: Annotated[int, Meta(ge=-(10**9), le=10**9)] = 0
    every: Annotated[int, Meta(ge=SHORTEST_CALLED_INTERVAL, le=LONGEST)] | None = None
    # Added after each test: to the DC if there is one, and otherwise to the modifier.
    step: Annotated[int, Meta(ge=-MAX_MODIFIER, le=MAX_MODIFIER)] = 0
    # How many tests are left, counting this one. None repeats until the character sleeps.
    times: Annotated[int, Meta(ge=1, le=MAX_CALLED_TIMES)] | None = 1
    # The number to reach, in place of the game's own.
    dc: Annotated[int, Meta(ge=-(10**9), le=10**9)] | None = None

    @property
    def key(self) -> str:
        """The key that this test's rolls are stored under, which differs from any other test's."""
        return f"called {self.id}"

    @property
    def next_repeat(self) -> "CalledTest | None":
        """The test as it will be the next time, or None if this is the last time."""
        if not self.every or self.times == 1:
            return None
        later = replace(self, due=self.due + self.every, times=self.times and self.times - 1)
        if self.dc is None:
            return replace(later, modifier=self.modifier + self.step)
        return replace(later, dc=self.dc + self.step)
