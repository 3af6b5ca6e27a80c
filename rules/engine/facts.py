"""What happens to a character, as facts. `narrator` puts them into words for each reader."""

from typing import Annotated, Literal, NamedTuple

from msgspec import Meta, Struct

from rules.engine.character import CalledTest, Dose, Label, Posture, Routine, Spans
from rules.engine.dice import Roll, Test
from rules.gametime import Minutes, Moment

Text = Annotated[str, Meta(max_length=2000)]
Amount = Annotated[int, Meta(ge=-(10**13), le=10**13)]

# `routine` is the unremarkable: habitual sleeps, and the bot's own dice. An `alert` is a turn for
# the worse with no roll, and a `turning` point is where the GM may want to stop.
Kind = Literal["routine", "note", "alert", "turning", "passed", "failed", "rolled"]
Quality = Literal["full", "short", "nap"]
ROLLS: tuple[Kind, ...] = ("passed", "failed", "rolled")


class _Fact(Struct, frozen=True, omit_defaults=True, gc=False, tag=str.lower, tag_field="is"):
    pass


class Tested(_Fact, frozen=True):
    test: Test
    roll: Roll = Roll()
    result: Amount = 0


class Changed(_Fact, frozen=True):
    """One of the sheet's readings moved."""

    name: Label
    before: Amount
    after: Amount
    limit: Amount = 0


class ClockMoved(_Fact, frozen=True):
    """The time awake, in minutes, was changed by sleep or by hand."""

    before: Minutes
    after: Minutes


class Ruled(_Fact, frozen=True):
    """Something that only the ruleset has words for."""

    what: Label
    amount: Amount = 0


class LayDown(_Fact, frozen=True):
    posture: Posture
    until: Moment | None
    already: bool = False


class GotUp(_Fact, frozen=True):
    posture: Posture
    after: Minutes


class EffectBegan(_Fact, frozen=True):
    dose: Dose
    secret: bool = False


class EffectEnded(_Fact, frozen=True):
    name: Label


class RoutineSet(_Fact, frozen=True):
    """The routine has its lengths filled in."""

    routine: Routine | None = None


class ShiftsSet(_Fact, frozen=True):
    shifts: Spans
    # The end of the whole rota.
    until: Moment


class RotaChanged(_Fact, frozen=True):
    what: Literal["held", "hold ended", "steps out", "stays on watch", "left", "replaced"]
    # How long a hold lasts.
    until: Moment | None = None


class AsleepOnWatch(_Fact, frozen=True):
    pass


class StaysUp(_Fact, frozen=True):
    until: Moment


class RestKept(_Fact, frozen=True):
    """A broken rest keeps these minutes, if it is resumed before `until`."""

    minutes: Minutes
    until: Moment


class TestCalled(_Fact, frozen=True):
    test: CalledTest
    secret: bool = False


class TestEnded(_Fact, frozen=True):
    name: Label


class OrderLapsed(_Fact, frozen=True):
    why: Literal["too late", "stopped", "benched", "impossible"]


class Edited(_Fact, frozen=True):
    """A change to who a character is, or to whether they are in play."""

    what: Literal[
        "joins",
        "copied",
        "arrives",
        "leaves",
        "handed over",
        "hidden",
        "revealed",
        "renamed",
        "regrouped",
        "stats",
        "benched",
        "unbenched",
        "restored",
        "gone",
    ]
    # Their stats, the name of their original, their old name or their new group.
    detail: Text = ""


class Recovered(_Fact, frozen=True):
    """What many sleeps came to, in place of a line for each."""

    full_sleeps: Minutes
    # By the name of each reading that got better.
    amounts: Annotated[tuple[tuple[Label, Amount], ...], Meta(max_length=10)] = ()


class SkippedNights(_Fact, frozen=True):
    """Nights of downtime that were not played, since each would have gone like the one before."""

    nights: Minutes
    full_sleeps: Minutes


class Remark(_Fact, frozen=True):
    """Plain words: a GM's note, or a line that an earlier format stored."""

    text: Text
    # What players read instead, where `text` holds a secret roll.
    public: Text = ""


Fact = (
    Tested
    | Changed
    | ClockMoved
    | Ruled
    | LayDown
    | GotUp
    | EffectBegan
    | EffectEnded
    | RoutineSet
    | ShiftsSet
    | RotaChanged
    | AsleepOnWatch
    | StaysUp
    | RestKept
    | TestCalled
    | TestEnded
    | OrderLapsed
    | Edited
    | Recovered
    | SkippedNights
    | Remark
)


class Event(Struct, frozen=True, omit_defaults=True, gc=False):
    minute: Moment
    kind: Kind
    facts: Annotated[tuple[Fact, ...], Meta(min_length=1, max_length=20)]
    # The key under which this event's roll is stored, if it had one.
    roll_key: Text = ""
    # It was told, and a stop, a re-roll or an undo has since taken it back.
    withdrawn: bool = False
    # What a sleep counted as, if this is the event in which it paid.
    earned: Quality | None = None


class ChartPoint(NamedTuple):
    """From `minute` on, a character was asleep or not, and this tired out of 100."""

    minute: Moment
    asleep: bool
    tiredness: Annotated[int, Meta(ge=0, le=100)]
