"""What is stored about a character who plays under a rule file: stats, tiredness and rest.

The "awake clock" is `Sleeper.awake`, the minutes awake since the last full rest. Tests fall due at
set readings of that clock. Names such as `heals`, `nap` and `wait` are keys of the rule file.
"""

from typing import Annotated

from msgspec import Meta, Struct, field

from rules.gametime import HOUR, WEEK, Minutes

MAX_STATS = 5
MAX_LEVEL = 100
# A formula can use `n`, the number of the test since the last full rest. It stops counting here, so
# that a newly uploaded formula can be tried with every possible `n`.
MAX_N = 200
# The most that a file's `wait` or `pause` can be.
LONGEST_WAIT = WEEK
# In one rest, this much time on watch doesn't count as time awake.
FREE_WATCH = 4 * HOUR
# If a full rest ends before `wait` is over, the character sleeps on for up to this long, so that
# the rest can still remove levels.
MOST_EXTRA_SLEEP = 4 * HOUR
MAX_BREAKS = 1000

StatKey = Annotated[str, Meta(pattern="^[A-Z][A-Z0-9_]*$", max_length=12)]
Stats = tuple[tuple[StatKey, int], ...]


class SleepSoFar(Struct, frozen=True, omit_defaults=True):
    """The progress of one sleep, from which a file's `heals` and `nap` are worked out.

    The sleep carries on across a watch, and across any break that the rest survives.
    """

    # The character's level when this sleep began.
    level_before: Annotated[int, Meta(ge=0, le=MAX_LEVEL)]
    minutes: Minutes = 0
    # The highest value that `heals` has reached in this sleep, even if there were fewer levels to
    # remove. Only a rise above this removes more.
    healed: Annotated[int, Meta(ge=0, le=10**6)] = 0


class RestSoFar(Struct, frozen=True, omit_defaults=True):
    """Progress towards a full rest. Time asleep, in `/rest` or on a watch rota all counts.

    A "break" is time spent up and about in the middle of the rest. The rest survives its breaks if
    they add up to less than the file's `pause`.
    """

    # How long the rest has lasted, and how much of that was spent asleep.
    minutes: Minutes = 0
    asleep: Minutes = 0
    # How much more time on watch will not count as time awake.
    free_watch_left: Annotated[int, Meta(ge=0, le=FREE_WATCH)] = FREE_WATCH
    # Minutes since the character last fell asleep. It goes on counting when a full rest is
    # complete.
    this_sleep: Minutes = 0
    breaks: Annotated[int, Meta(ge=0, le=MAX_BREAKS)] = 0
    # The total minutes of this rest's breaks.
    time_up: Minutes = 0
    # The minutes that the current break has added to the awake clock, or None outside a break. They
    # are taken off again if the rest is resumed.
    clock_ran: Minutes | None = None
    # What `Sleeper.next_test` was before the current break postponed it.
    test_was_at: Minutes | None = None
    # This rest began in the minute when a full rest was completed, because the character slept on.
    follows_a_rest: bool = False
    # The full rest just before this one was completed before `wait` was over. It will remove its
    # levels when the wait ends, if the character is still resting.
    came_too_soon: bool = False
    # This is tracked only if the rule file has `heals` or `nap`.
    sleep: SleepSoFar | None = None


class Sleeper(Struct, frozen=True, gc=False):
    """One character's stats and tiredness under a rule file."""

    stats: Annotated[Stats, Meta(max_length=MAX_STATS)]
    # The highest level of tiredness. It follows from the stats, and is stored to save working it
    # out at every step.
    limit: Annotated[int, Meta(ge=1, le=MAX_LEVEL)]
    level: Annotated[int, Meta(ge=0, le=MAX_LEVEL)]
    # The reading of the awake clock at which the next test falls due. It is None if there are no
    # more tests before a full rest.
    next_test: Minutes | None
    awake: Minutes = 0
    # The next test's number since the last full rest.
    n: Annotated[int, Meta(ge=1, le=MAX_N)] = 1
    # The reading of the awake clock at the last test, or 0 if there has been none.
    last_test: Minutes = 0
    # Minutes until a full rest can remove levels again.
    wait: Annotated[int, Meta(ge=0, le=LONGEST_WAIT)] = 0
    rest: RestSoFar | None = field(default=None, name="stretch")

    @property
    def is_on_break(self) -> bool:
        return self.rest is not None and self.rest.clock_ran is not None
