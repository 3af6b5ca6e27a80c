"""A character, apart from what only their ruleset knows: that part is the `body`."""

from dataclasses import dataclass
from typing import Annotated, Any, Generic, Literal

from annotated_types import Interval, Len, MaxLen
from typing_extensions import TypeVar

from rules.gametime import DAY, Duration, Moment

MAX_NAME = 60
MAX_GROUP = 30
MAX_EFFECTS = 10
MAX_SHIFTS = 200
MAX_MODIFIER = 100
MAX_CRASH = 1000

Body = TypeVar("Body", default=Any)
Id = Annotated[int, Interval(ge=1, lt=2**63)]
Name = Annotated[str, Len(1, MAX_NAME)]
Posture = Literal["awake", "resting", "asleep"]
Pattern = Literal["nightly", "catnap", "cycle"]


@dataclass(frozen=True, slots=True)
class Identity:
    id: Annotated[int, Interval(ge=1, lt=2**31 - 1)]
    name: Name
    owner: Id | None = None
    npc: bool = False
    hidden: bool = False
    group: Annotated[str, MaxLen(MAX_GROUP)] = ""


@dataclass(frozen=True)
class Activity:
    posture: Posture = "awake"
    since: Moment = 0
    until: Moment | None = None
    # A sleep forced by the rules, such as a collapse, which only the GM can cut short.
    knockout: Annotated[str, MaxLen(MAX_NAME)] = ""
    knockout_until: Moment = 0

    @property
    def asleep(self) -> bool:
        return self.posture == "asleep"

    def knocked_out(self, now: int) -> bool:
        return bool(self.knockout) and now < self.knockout_until


@dataclass(frozen=True)
class Routine:
    pattern: Pattern
    bedtime: Moment
    at: Annotated[int, Interval(ge=0, lt=DAY)] | None = None
    # None leaves these to the ruleset: its catnap pattern, and "until rested".
    awake: Duration | None = None
    asleep: Duration | None = None


@dataclass(frozen=True, slots=True)
class Watch:
    """One character's part in a rota: awake until `until`, but for these sleeps."""

    until: Moment
    sleeps: Annotated[tuple[tuple[Moment, Moment], ...], MaxLen(MAX_SHIFTS)]


@dataclass(frozen=True, slots=True)
class Dose:
    """What an effect does and for how long. A saved one is a preset."""

    name: Name
    duration: Duration
    modifier: Annotated[int, Interval(ge=-MAX_MODIFIER, le=MAX_MODIFIER)] = 0
    suspends: bool = False
    crash: Annotated[int, Interval(ge=0, le=MAX_CRASH)] = 0


@dataclass(frozen=True, slots=True)
class Effect:
    dose: Dose
    until: Moment


@dataclass(frozen=True, slots=True)
class Character(Generic[Body]):
    identity: Identity
    body: Body
    activity: Activity = Activity()
    routine: Routine | None = None
    watch: Watch | None = None
    effects: Annotated[tuple[Effect, ...], MaxLen(MAX_EFFECTS)] = ()
    # A benched character stays frozen at this moment.
    benched_at: Moment | None = None

    @property
    def id(self) -> int:
        return self.identity.id

    @property
    def name(self) -> str:
        return self.identity.name

    @property
    def hidden(self) -> bool:
        return self.identity.hidden
