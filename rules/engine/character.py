"""A character, apart from what only their ruleset knows: that part is the `body`."""

from typing import Annotated, Any, Generic, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace
from typing_extensions import TypeVar

from rules.gametime import LONGEST, Duration, Minutes, Moment
from rules.names import MAX_GROUP, MAX_NAME

MAX_EFFECTS = 10
MAX_CALLED_TESTS = 5
MAX_CALLED_TIMES = 1000
SHORTEST_CALLED_INTERVAL = 10
MAX_SHIFTS = 200
MAX_MODIFIER = 100
MAX_CRASH = 1000

Body = TypeVar("Body", default=Any)
DiscordId = Annotated[int, Meta(ge=1, le=2**63 - 1)]
CharacterId = Annotated[int, Meta(ge=1, lt=2**31 - 1)]
Name = Annotated[str, Meta(min_length=1, max_length=MAX_NAME)]
Label = Annotated[str, Meta(max_length=MAX_NAME)]
Posture = Literal["awake", "resting", "asleep"]
Pattern = Literal["nightly", "catnap", "cycle"]
Spans = Annotated[tuple[tuple[Moment, Moment], ...], Meta(max_length=MAX_SHIFTS)]


class Identity(Struct, frozen=True, omit_defaults=True):
    id: CharacterId
    name: Name
    owner: DiscordId | None = None
    npc: bool = False
    hidden: bool = False
    group: Annotated[str, Meta(max_length=MAX_GROUP)] = ""


class Activity(Struct, frozen=True, omit_defaults=True):
    posture: Posture = "awake"
    since: Moment = 0
    until: Moment | None = None
    # A sleep forced by the rules, which only the GM can cut short.
    knockout: Label = ""
    knockout_until: Moment = 0

    @property
    def asleep(self) -> bool:
        return self.posture == "asleep"

    def knocked_out(self, now: int) -> bool:
        return bool(self.knockout) and now < self.knockout_until


class Routine(Struct, frozen=True):
    pattern: Pattern
    bedtime: Moment
    # Minutes after midnight.
    at: Minutes | None = None
    # None leaves these to the ruleset: its catnap pattern, and "until rested".
    awake: Duration | None = None
    asleep: Duration | None = None


class Watch(Struct, frozen=True):
    """One character's part in a rota: awake until `until`, but for these sleeps."""

    until: Moment
    sleeps: Spans
    # Those on one rota share the id of its first watcher, and its end.
    first_watcher: int = 0

    @property
    def rota_key(self) -> tuple[int, int]:
        return self.first_watcher, self.until


class RepeatingRota(Struct, frozen=True):
    """One character's part in a rota that comes round again. Shifts count from its start."""

    next_start: Moment
    every: Duration
    length: Duration
    shifts: Spans
    first_watcher: int = 0


class CalledTest(Struct, frozen=True):
    """A test that the GM has asked for, such as a forced march."""

    id: Annotated[int, Meta(ge=1, le=10**9)]
    name: Label
    due: Moment
    modifier: Annotated[int, Meta(ge=-(10**9), le=10**9)] = 0
    every: Annotated[int, Meta(ge=SHORTEST_CALLED_INTERVAL, le=LONGEST)] | None = None
    # Added to the modifier after each test.
    step: Annotated[int, Meta(ge=-MAX_MODIFIER, le=MAX_MODIFIER)] = 0
    # How many are left. None goes on until the character sleeps.
    times: Annotated[int, Meta(ge=1, le=MAX_CALLED_TIMES)] | None = 1

    @property
    def key(self) -> str:
        return f"called {self.id}"

    @property
    def following(self) -> "CalledTest | None":
        if not self.every or self.times == 1:
            return None
        due, modifier = self.due + self.every, self.modifier + self.step
        return replace(self, due=due, modifier=modifier, times=self.times and self.times - 1)


class Dose(Struct, frozen=True):
    """What an effect does and for how long. A saved one is a preset."""

    name: Name
    # None lasts until it is ended.
    duration: Duration | None
    modifier: Annotated[int, Meta(ge=-MAX_MODIFIER, le=MAX_MODIFIER)] = 0
    suspends: bool = False
    crash: Annotated[int, Meta(ge=0, le=MAX_CRASH)] = 0
    # It holds off tiredness's penalty and its knockout, which then comes as it ends.
    sustains: bool = False
    # Players may take this preset themselves.
    for_players: bool = False


class Effect(Struct, frozen=True):
    dose: Dose
    until: Moment | None

    def is_running_at(self, minute: int) -> bool:
        return self.until is None or minute <= self.until


class Character(Struct, Generic[Body], frozen=True, omit_defaults=True):
    identity: Identity
    body: Body
    activity: Activity = Activity()
    routine: Routine | None = None
    watch: Watch | None = None
    effects: Annotated[tuple[Effect, ...], Meta(max_length=MAX_EFFECTS)] = ()
    rota: RepeatingRota | None = None
    called_tests: Annotated[tuple[CalledTest, ...], Meta(max_length=MAX_CALLED_TESTS)] = ()
    # A benched character stays frozen at this moment.
    benched_at: Moment | None = None
    # Rises with each change outside an advance. Once it has, that advance's rolls stand.
    changes: Annotated[int, Meta(ge=0, le=10**13)] = 0

    @property
    def id(self) -> int:
        return self.identity.id

    @property
    def name(self) -> str:
        return self.identity.name

    @property
    def owner(self) -> int | None:
        return self.identity.owner

    @property
    def hidden(self) -> bool:
        return self.identity.hidden

    @property
    def benched(self) -> bool:
        return self.benched_at is not None
