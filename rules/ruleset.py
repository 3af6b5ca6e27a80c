"""What a ruleset supplies. Sleep, watches, routines, effects and dice are the engine's."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, Literal, NamedTuple, Protocol

from rules.character import Activity, Body, Posture
from rules.stats import Field, Values
from rules.wording import Words

# The name and value of each effect that modifies tests.
Modifiers = Sequence[tuple[str, int]]
Authority = Literal["Source", "Base", "Ruling", "Option"]


class Test(NamedTuple):
    """Something that falls due. With no `sides` it simply happens, and no die is asked for."""

    key: str
    name: str
    working: Words = ""
    sides: int = 0
    target: int | None = None
    modifier: int = 0
    rolled_by_bot: bool = False

    def passes(self, roll: int) -> bool:
        return self.target is not None and 0 < roll <= self.target


class Knockout(NamedTuple):
    name: str
    minutes: int


@dataclass(slots=True)
class Outcome(Generic[Body]):
    """A new body, and what to tell the table about it."""

    body: Body
    text: Words = ""
    # The text for campaigns with secret rolls, where `text` would give a die or target away.
    veiled: Words = ""
    # Things got worse without a roll, so the owner is pinged.
    alert: bool = False
    # A moment at which the GM may want to stop.
    turning_point: str = ""
    knockout: Knockout | None = None
    # What this adds to the ruleset's `Tally`, before its limits.
    shift: int = 0


class Tally(NamedTuple):
    """One of the `measures` that the rules only add to, and keep from `low` to `high`.

    Bodies that differ only in values within `alike` must meet the same tests at the same times,
    and be shifted by the same amounts. Only a test, a crash or the end of a sleep may shift it.
    """

    measure: str
    low: int
    high: int
    alike: range
    # The same body with the tally at another value.
    put: Callable[[Any, int], Any]


class Upcoming(NamedTuple):
    """What comes after `minutes` more of staying awake. `target` and `working` can be secret."""

    minutes: int
    name: str
    target: str = ""
    working: str = ""


class Gauge(NamedTuple):
    """How tired a character is, from `low` (fresh) to `high`."""

    name: str
    value: int
    low: int
    high: int


class Passage(NamedTuple):
    """One statement of the rules, and on whose word it stands."""

    topic: str
    authority: Authority
    text: str


class Ruleset(Protocol[Body]):
    """The rules under one campaign's options. Bodies are frozen, hashable dataclasses."""

    key: ClassVar[str]
    title: ClassVar[str]
    credit: ClassVar[str]
    body_type: ClassVar[type]
    stats: ClassVar[Sequence[Field]]
    options: ClassVar[Sequence[Field]]
    # What `/adjust` can change besides `awake`.
    adjustable: ClassVar[Sequence[str]]
    # What an effect's crash costs, and what forecasts give the odds of.
    crash_unit: ClassVar[str]
    downfall: ClassVar[str]
    has_fate: ClassVar[bool]

    def __init__(self, options: Values) -> None: ...

    def create(self, stats: Values, awake: int) -> Body:
        """A body that has been awake so many minutes, and has passed every test on the way."""

    def stats_of(self, body: Body) -> Values: ...

    def restat(self, body: Body, stats: Values) -> Body: ...

    def adjust(self, body: Body, changes: Mapping[str, int]) -> Outcome[Body]:
        """Apply signed changes, keyed by `adjustable` and `awake` (in minutes)."""

    def crash(self, body: Body, amount: int) -> Outcome[Body]: ...

    def quiet_for(self, body: Body, posture: Posture, suspended: bool) -> int | None:
        """Minutes, at least 1, until anything falls due or is worth telling. None for never."""

    def elapse(self, body: Body, posture: Posture, suspended: bool, minutes: int) -> Outcome[Body]:
        """Let at most `quiet_for` minutes pass. While `suspended`, awake clocks stand still."""

    def due(self, body: Body, posture: Posture, modifiers: Modifiers) -> Test | None:
        """The first thing to settle in this minute. A key comes at most once a minute."""

    def resolve(self, body: Body, test: Test, roll: int) -> Outcome[Body]:
        """Settle a test. `roll` is 0 without a die. With a target, only pass or fail may count."""

    def finish(self, body: Body, activity: Activity, now: int) -> Outcome[Body]:
        """End a sleep or a rest, and credit it."""

    def sleep_needed(self, body: Body) -> int:
        """The length of a sleep "until rested", for the body as it fell asleep."""

    def sleep_quality(self, body: Body, minutes: int) -> Literal["full", "short", "nap"]: ...

    def catnap(self, body: Body) -> tuple[int, int | None]:
        """Minutes awake, then minutes asleep (None: until rested), for the catnap routine."""

    def minutes_awake(self, body: Body) -> int: ...

    def condition(self, body: Body) -> str:
        """A few words for a status line: `Fatigue 2/3`."""

    def upcoming(self, body: Body, modifiers: Modifiers) -> Sequence[Upcoming]:
        """What staying awake brings, soonest first."""

    def gauge(self, body: Body) -> Gauge: ...

    def is_down(self, body: Body, activity: Activity) -> bool:
        """Whether the `downfall` has come."""

    def measures(self, body: Body) -> Mapping[str, int]:
        """The numbers that dice move, by the names a forecast shows."""

    def tally(self, body: Body) -> Tally | None:
        """Optional, and only for speed: a forecast walks the futures that are alike as one."""
        return None

    def summary(self, body: Body) -> Mapping[str, int | float]:
        """This ruleset's part of an export's summary."""

    def passages(self) -> Sequence[Passage]:
        """The rules in force, for `/rules`."""
