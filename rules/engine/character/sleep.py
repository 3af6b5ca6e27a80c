"""What is stored about a character's sleep: their present activity, routine and watch rota."""

from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from rules.engine.character.field_types import Label
from rules.gametime import Duration, Minutes, Moment

MAX_SHIFTS = 200
Posture = Literal["awake", "resting", "asleep"]
Pattern = Literal["nightly", "catnap", "cycle"]
# What sent a character to sleep or to rest.
Cause = Literal["order", "rota", "routine", "knockout", "downtime"]
# "brief" is a rota of under four hours, "night" is one that takes the place of a night's sleep, and
# "all day" is one that goes round the clock.
WatchKind = Literal["brief", "night", "all day"]
# Periods of game time, each as its start and its end.
Spans = Annotated[tuple[tuple[Moment, Moment], ...], Meta(max_length=MAX_SHIFTS)]


class Activity(Struct, frozen=True, omit_defaults=True):
    """Whether a character is awake, resting or asleep, since when, and until when."""

    posture: Posture = "awake"
    since: Moment = 0
    # None for a character who is awake, or who rests until they are given another order.
    until: Moment | None = None
    # The name of a sleep that the rules forced, such as "coma". Only the GM can cut it short.
    knockout: Label = ""
    knockout_until: Moment = 0
    by: Cause = "order"
    # The sleep lasts until the character is rested. If new rules or new stats change how long that
    # takes, `until` is moved to match.
    until_rested: bool = False

    @property
    def is_ordered(self) -> bool:
        """Whether the character is sleeping or resting because of `/sleep` or `/rest`."""
        return self.posture != "awake" and self.by == "order"

    @property
    def asleep(self) -> bool:
        return self.posture == "asleep"

    def knocked_out(self, now: int) -> bool:
        """Whether the character is in a forced sleep that is not yet over at this minute."""
        return bool(self.knockout) and now < self.knockout_until


class Routine(Struct, frozen=True, omit_defaults=True):
    """A sleeping habit from `/routine`, which sends a character to bed without any order.

    "nightly" goes to bed at the same time each day. "cycle" alternates fixed times awake and
    asleep. "catnap" sleeps whenever the ruleset's count of time awake reaches a set amount.
    """

    pattern: Pattern
    # When the character next goes to bed. It is None for a catnap while an effect with no end, such
    # as stasis, keeps the time awake from rising.
    bedtime: Moment | None
    # The time of day of the (first) bedtime, in minutes after midnight.
    at: Minutes | None = None
    # How long to stay up and how long to sleep. If these are None, a catnap takes its lengths from
    # the ruleset, and any other routine sleeps until the character is rested.
    awake: Duration | None = None
    asleep: Duration | None = None
    # The next catnap is due when the character's time awake reaches this many minutes.
    nap_at: Minutes | None = None
    # This is set once bedtime has passed. A character who was kept up, by guard duty for example,
    # goes to bed late if they become free before this minute.
    night_ends: Moment | None = None


class Watch(Struct, frozen=True):
    """One character's part in one round of a watch rota, such as a single night in camp.

    The character is awake and on watch until `until`, except during `sleeps`.
    """

    until: Moment
    # The start and end of each sleep. A sleep is removed from here when it ends.
    sleeps: Spans
    # The same for everyone on one rota.
    rota_id: int = field(default=0, name="first_watcher")
    kind: WatchKind = "night"
    # The character has had a full sleep in this round already.
    has_paid: bool = False

    def end_of_sleep_at(self, minute: int) -> int | None:
        """When the sleep that covers this minute ends. None if the character is on watch then."""
        return next((end for start, end in self.sleeps[:2] if start <= minute < end), None)

    def next_change(self, now: int) -> int:
        """The next minute at which a sleep starts or ends, or else the end of the round."""
        if not self.sleeps:
            return self.until
        start, end = self.sleeps[0]
        return start if start > now else end

    def shifts_from(self, now: int) -> list[tuple[int, int]]:
        """The start and end of each shift that is left. One under way is cut to start now."""
        edges = [now, *(minute for sleep in self.sleeps for minute in sleep), self.until]
        spans = zip(edges[::2], edges[1::2], strict=True)
        return [(max(now, start), end) for start, end in spans if max(now, start) < end]


class RepeatingRota(Struct, frozen=True):
    """One character's part in a rota that repeats. Each round is laid out as a `Watch`."""

    next_start: Moment
    # The minutes from the start of one round to the start of the next.
    every: Duration
    length: Duration
    # The character's shifts, in minutes from the start of a round.
    shifts: Spans
    rota_id: int = field(default=0, name="first_watcher")


class Interruption(Struct, frozen=True, omit_defaults=True):
    """The sleep or rota that a `/wake` cut short, kept so that **Back to sleep** can resume it."""

    at: Moment
    # From this minute on, it is too late to resume.
    until: Moment
    # The minutes of sleep that were left. It is 0 for a character who was on a rota.
    sleep_left: Minutes = 0
    # If the whole rota was woken and so put on hold: the character's part in it, with the times
    # that it had at the waking.
    held_watch: Watch | None = None
    # The character had had a full sleep before they were woken.
    was_rested: bool = False
