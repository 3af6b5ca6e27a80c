"""A character, apart from what only their ruleset knows: that part is the `body`."""

from typing import Annotated, Any, Generic, Literal

from msgspec import Meta, Struct, field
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
MAX_DC = 1000
MAX_PLANNED_CHANGES = 20
# Of the stats on a sheet, or the amounts in one adjustment.
MAX_NUMBERS = 100

Body = TypeVar("Body", default=Any)
DiscordId = Annotated[int, Meta(ge=1, le=2**63 - 1)]
CharacterId = Annotated[int, Meta(ge=1, lt=2**31 - 1)]
Name = Annotated[str, Meta(min_length=1, max_length=MAX_NAME)]
Label = Annotated[str, Meta(max_length=MAX_NAME)]
_Number = Annotated[int, Meta(ge=-(10**13), le=10**13)]
Posture = Literal["awake", "resting", "asleep"]
Pattern = Literal["nightly", "catnap", "cycle"]
# What sent a character to sleep or to rest.
Cause = Literal["order", "rota", "routine", "knockout", "downtime"]
# A rota of under four hours, one that is a night's sleep, or one that goes round the clock.
WatchKind = Literal["brief", "night", "all day"]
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
    by: Cause = "order"
    # If the rules or the stats change what a full sleep takes, `until` follows.
    until_rested: bool = False

    @property
    def is_ordered(self) -> bool:
        return self.posture != "awake" and self.by == "order"

    @property
    def asleep(self) -> bool:
        return self.posture == "asleep"

    def knocked_out(self, now: int) -> bool:
        return bool(self.knockout) and now < self.knockout_until


class Routine(Struct, frozen=True, omit_defaults=True):
    pattern: Pattern
    # None while a catnap waits for an awake clock that is held still until further notice.
    bedtime: Moment | None
    # Minutes after midnight.
    at: Minutes | None = None
    # None leaves these to the ruleset: its catnap pattern, and "until rested".
    awake: Duration | None = None
    asleep: Duration | None = None
    # What the awake clock will show when the next catnap is due.
    nap_at: Minutes | None = None
    # Bedtime has passed. Whenever they are free before this minute, they go to bed.
    night_ends: Moment | None = None


class Watch(Struct, frozen=True):
    """One character's part in a round of a rota: awake until `until`, but for these sleeps."""

    until: Moment
    # Each is dropped as it ends.
    sleeps: Spans
    # The same for everyone on one rota.
    rota_id: int = field(default=0, name="first_watcher")
    kind: WatchKind = "night"
    # This round has given them a full sleep already.
    has_paid: bool = False

    def end_of_sleep_at(self, minute: int) -> int | None:
        """None if the rota has them on watch at that minute."""
        return next((end for start, end in self.sleeps[:2] if start <= minute < end), None)

    def next_change(self, now: int) -> int:
        if not self.sleeps:
            return self.until
        start, end = self.sleeps[0]
        return start if start > now else end

    def shifts_from(self, now: int) -> list[tuple[int, int]]:
        edges = [now, *(minute for sleep in self.sleeps for minute in sleep), self.until]
        spans = zip(edges[::2], edges[1::2], strict=True)
        return [(max(now, start), end) for start, end in spans if max(now, start) < end]


class RepeatingRota(Struct, frozen=True):
    """One character's part in a rota that comes round again. Shifts count from its start."""

    next_start: Moment
    every: Duration
    length: Duration
    shifts: Spans
    rota_id: int = field(default=0, name="first_watcher")


class Interruption(Struct, frozen=True, omit_defaults=True):
    """What a `/wake` cut short, kept for **Back to sleep**."""

    at: Moment
    # From this minute on, it can no longer be taken up again.
    until: Moment
    # What was left of a sleep that no rota gave.
    sleep_left: Minutes = 0
    # Their part in a rota that is on hold, with its times as they stood at the waking.
    held_watch: Watch | None = None
    # The night had given them a full sleep before it was broken.
    was_rested: bool = False


class CalledTest(Struct, frozen=True):
    """A test that the GM has asked for, such as a forced march."""

    id: Annotated[int, Meta(ge=1, le=10**9)]
    name: Label
    due: Moment
    modifier: Annotated[int, Meta(ge=-(10**9), le=10**9)] = 0
    every: Annotated[int, Meta(ge=SHORTEST_CALLED_INTERVAL, le=LONGEST)] | None = None
    # Added after each test: to the DC if there is one, and otherwise to the modifier.
    step: Annotated[int, Meta(ge=-MAX_MODIFIER, le=MAX_MODIFIER)] = 0
    # How many are left. None goes on until the character sleeps.
    times: Annotated[int, Meta(ge=1, le=MAX_CALLED_TIMES)] | None = 1
    # The number to reach, in place of the game's own.
    dc: Annotated[int, Meta(ge=-(10**9), le=10**9)] | None = None

    @property
    def key(self) -> str:
        """Tells its dice from those of other tests in the same minute."""
        return f"called {self.id}"

    @property
    def next_repeat(self) -> "CalledTest | None":
        if not self.every or self.times == 1:
            return None
        later = replace(self, due=self.due + self.every, times=self.times and self.times - 1)
        if self.dc is None:
            return replace(later, modifier=self.modifier + self.step)
        return replace(later, dc=self.dc + self.step)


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
    # It was taken while hidden, so players never learn what it is.
    secret: bool = False

    @property
    def name(self) -> str:
        return "something" if self.secret else self.dose.name

    def is_running_at(self, minute: int) -> bool:
        return self.until is None or minute <= self.until


class Deed(Struct, frozen=True, omit_defaults=True, tag=str.lower, tag_field="is"):
    """Something that a command has a character do or undergo. `orders` has the other kinds."""


class TakeDose(Deed, frozen=True):
    dose: Dose
    # Rolls are secret, so players are not told its modifier.
    secret: bool = False


class EndEffect(Deed, frozen=True):
    name: Label


class Adjust(Deed, frozen=True):
    amounts: Annotated[tuple[tuple[Label, _Number], ...], Meta(max_length=MAX_NUMBERS)]
    note: Annotated[str, Meta(max_length=1000)] = ""


class CallTest(Deed, frozen=True):
    # Its time is set when the call is made, and its id is raised if another test has that.
    test: CalledTest
    first_in: Minutes = 0
    secret: bool = False


class EndTests(Deed, frozen=True):
    # With no name, it ends all of those that repeat.
    name: Label = ""


class NewStats(Deed, frozen=True):
    stats: Annotated[tuple[tuple[Label, _Number | Label], ...], Meta(max_length=MAX_NUMBERS)]


class Bench(Deed, frozen=True):
    pass


# These alter a character's own numbers, and so what their later dice mean.
Change = TakeDose | EndEffect | Adjust | CallTest | EndTests | NewStats | Bench


class PlannedChange(Struct, frozen=True):
    """A change that was asked for during an advance. Every replay makes it at the same point."""

    minute: Moment
    # The key of the test that it comes just before. Without that test, it comes last in its minute.
    before_test: str
    change: Change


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
    # They have been told to stay up. Until then, no rota or routine sends them to bed.
    up_until: Moment | None = None
    interruption: Interruption | None = None
    # Earliest first.
    planned: Annotated[tuple[PlannedChange, ...], Meta(max_length=MAX_PLANNED_CHANGES)] = ()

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

    @property
    def tonights_watch(self) -> Watch | None:
        """Their part in the round of a rota that is running, or is on hold."""
        return self.watch or (self.interruption.held_watch if self.interruption else None)

    @property
    def rota_id(self) -> int | None:
        part = self.tonights_watch or self.rota
        return part.rota_id if part else None
