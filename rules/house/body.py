"""A character under a rule file: their stats, their level, and how far each clock has got."""

from typing import Annotated

from msgspec import Meta, Struct, field

from rules.gametime import HOUR, WEEK, Minutes

MAX_STATS = 5
MAX_LEVEL = 100
# The test number `n` stops counting here, so that an upload can try a formula with every `n`.
MAX_N = 200
LONGEST_WAIT = WEEK
# In one rest, this much time on watch doesn't count as time awake.
FREE_WATCH = 4 * HOUR
# A rest that comes too soon after the last one goes on for up to this long, so that it counts.
LONGEST_LIE_IN = 4 * HOUR
MAX_BREAKS = 1000

StatKey = Annotated[str, Meta(pattern="^[A-Z][A-Z0-9_]*$", max_length=12)]
Stats = tuple[tuple[StatKey, int], ...]


class SleepSoFar(Struct, frozen=True, omit_defaults=True):
    """What `heals` and `nap` go by. A watch, or a break that the rest survives, doesn't end it."""

    level_before: Annotated[int, Meta(ge=0, le=MAX_LEVEL)]
    minutes: Minutes = 0
    # The most that `heals` has come to, even if there were fewer levels to remove.
    healed: Annotated[int, Meta(ge=0, le=10**6)] = 0


class RestSoFar(Struct, frozen=True, omit_defaults=True):
    """Time asleep, resting or on a rota, which has yet to pay as a full rest."""

    minutes: Minutes = 0
    asleep: Minutes = 0
    free_watch_left: Annotated[int, Meta(ge=0, le=FREE_WATCH)] = FREE_WATCH
    # Minutes since they last fell asleep. It goes on counting when a full rest is complete.
    this_sleep: Minutes = 0
    breaks: Annotated[int, Meta(ge=0, le=MAX_BREAKS)] = 0
    # The length of all its breaks together.
    time_up: Minutes = 0
    # What the break under way has added to the awake clock. None if there is no such break.
    clock_ran: Minutes | None = None
    # Where the next test stood on the awake clock, before that break held it off.
    test_was_at: Minutes | None = None
    # It began in the minute when a full rest was complete.
    follows_a_rest: bool = False
    # That full rest came before `wait` was over, and removes its levels once it is.
    came_too_soon: bool = False
    # Kept only under a rule with `heals` or `nap`.
    sleep: SleepSoFar | None = None


class Sleeper(Struct, frozen=True):
    stats: Annotated[Stats, Meta(max_length=MAX_STATS)]
    # The highest level. It follows from the stats, and is stored because every step needs it.
    limit: Annotated[int, Meta(ge=1, le=MAX_LEVEL)]
    level: Annotated[int, Meta(ge=0, le=MAX_LEVEL)]
    # The `awake` at which the next test falls, if there is one before a full rest.
    next_test: Minutes | None
    awake: Minutes = 0
    # The next test's number, and the `awake` at which the last one fell.
    n: Annotated[int, Meta(ge=1, le=MAX_N)] = 1
    last_test: Minutes = 0
    # Minutes until a full rest can remove levels again.
    wait: Annotated[int, Meta(ge=0, le=LONGEST_WAIT)] = 0
    rest: RestSoFar | None = field(default=None, name="stretch")

    @property
    def is_on_break(self) -> bool:
        return self.rest is not None and self.rest.clock_ran is not None
