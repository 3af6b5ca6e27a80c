"""The record of what happens to a character, stored as data and not as sentences.

An `Event` is one thing that happened, and holds one or more facts. The `Narrator` puts them into
words when they are read, so it can leave out secrets and use the present calendar.
"""

from typing import Annotated, Literal, NamedTuple

from msgspec import Meta, Struct

from rules.engine.character import CalledTest, Dose, Label, Posture, Routine, Spans
from rules.engine.dice import Roll, Test
from rules.gametime import Minutes, Moment

Text = Annotated[str, Meta(max_length=2000)]
Amount = Annotated[int, Meta(ge=-(10**13), le=10**13)]

# What sort of event it is, which decides where it is shown:
# - routine: too ordinary for a line of its own, such as a nightly sleep.
# - note: worth a line, such as a sleep that was ordered.
# - alert: things got worse without a roll, so the player is pinged.
# - turning: a turning point, such as a collapse, at which the GM may want to stop time.
# - passed, failed: a test against a target.
# - rolled: a roll for an amount, such as the END that is lost.
Kind = Literal["routine", "note", "alert", "turning", "passed", "failed", "rolled"]
# What a sleep counts as under the rules.
Quality = Literal["full", "short", "nap"]
ROLLS: tuple[Kind, ...] = ("passed", "failed", "rolled")


class _Fact(Struct, frozen=True, omit_defaults=True, gc=False, tag=str.lower, tag_field="is"):
    """The base of all facts. Each is stored under its class name, which therefore can't change."""


class Tested(_Fact, frozen=True):
    """A test was made. `result` is 1 for a pass, 0 for a failure, or the amount rolled for."""

    test: Test
    roll: Roll = Roll()
    result: Amount = 0


class Changed(_Fact, frozen=True):
    """One of the numbers that show tiredness changed, such as Fatigue. `limit` is its maximum."""

    name: Label
    before: Amount
    after: Amount
    limit: Amount = 0


class ClockMoved(_Fact, frozen=True):
    """The time awake, in minutes, was changed by sleep or by hand."""

    before: Minutes
    after: Minutes


class Ruled(_Fact, frozen=True):
    """A fact that belongs to one ruleset, such as a coma. That ruleset puts it into words."""

    what: Label
    amount: Amount = 0


class LayDown(_Fact, frozen=True):
    """The character began to sleep or to rest."""

    posture: Posture
    until: Moment | None
    # The character was asleep already, so only the time of waking changed.
    already: bool = False


class GotUp(_Fact, frozen=True):
    """The character ended a sleep or a rest, which had lasted `after` minutes."""

    posture: Posture
    after: Minutes


class EffectBegan(_Fact, frozen=True):
    dose: Dose
    # Rolls were secret, so players are not told the dose's modifier.
    secret: bool = False


class EffectEnded(_Fact, frozen=True):
    name: Label


class RoutineSet(_Fact, frozen=True):
    """The character took up a routine, whose lengths are filled in here. None means it ended."""

    routine: Routine | None = None


class ShiftsSet(_Fact, frozen=True):
    """The character was given these shifts on a watch rota."""

    shifts: Spans
    # The end of the whole rota.
    until: Moment


class RotaChanged(_Fact, frozen=True):
    """The character left a rota, or their part in it was interrupted."""

    what: Literal["held", "hold ended", "steps out", "stays on watch", "left", "replaced"]
    # For "held": the minute by which the rota must be resumed.
    until: Moment | None = None


class AsleepOnWatch(_Fact, frozen=True):
    """The collapse in the same event happened during the character's own shift."""


class StaysUp(_Fact, frozen=True):
    until: Moment


class RestKept(_Fact, frozen=True):
    """A rest was interrupted. These minutes of it still count, if it is resumed before `until`."""

    minutes: Minutes
    until: Moment


class TestCalled(_Fact, frozen=True):
    """The GM called for a test. If `secret` is set, players are not told its numbers."""

    test: CalledTest
    secret: bool = False


class TestEnded(_Fact, frozen=True):
    name: Label


class OrderLapsed(_Fact, frozen=True):
    """An order that was waiting for an advance to arrive was not carried out."""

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
    # The stats for "joins" and "stats", the original's name for "copied", the old name for
    # "renamed", and the new group for "regrouped". For "restored", it is how tired an undo has left
    # the character. ("gone" means that an undo removed them.)
    detail: Text = ""


class Recovered(_Fact, frozen=True):
    """The total that many sleeps gave back, which is shown in place of a line for each."""

    full_sleeps: Minutes
    # Each number that improved, such as Fatigue, and by how much.
    amounts: Annotated[tuple[tuple[Label, Amount], ...], Meta(max_length=10)] = ()


class SkippedNights(_Fact, frozen=True):
    """Nights of downtime that were not played, since each would have gone like the one before."""

    nights: Minutes
    full_sleeps: Minutes


class Remark(_Fact, frozen=True):
    """Text that is shown as it stands: a note typed in `/adjust`, or a line from format 1."""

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
    """One thing that happened to a character. The first fact is the cause of any others."""

    minute: Moment
    kind: Kind
    facts: Annotated[tuple[Fact, ...], Meta(min_length=1, max_length=20)]
    # The key under which this event's roll is stored, if it had one.
    roll_key: Text = ""
    # The event was shown or logged, but a stop, a re-roll or an undo has since made it untrue.
    withdrawn: bool = False
    # If this event is the reward for a sleep: whether that was full, short or only a nap.
    earned: Quality | None = None


class ChartPoint(NamedTuple):
    """A point on the timeline chart: a character's state from `minute` until the next point."""

    minute: Moment
    asleep: bool
    # 0 is fresh, and 100 is as tired as the ruleset allows.
    tiredness: Annotated[int, Meta(ge=0, le=100)]
