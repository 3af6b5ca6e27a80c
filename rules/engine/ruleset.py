"""What a ruleset supplies, by job. Sleep, watches, routines, effects and dice are the engine's.

A body is a frozen `Struct` that holds one character's stats and tiredness.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Literal, NamedTuple, Protocol, TypeVar

from msgspec import Struct

from rules.engine.character import Activity, Body, Posture
from rules.engine.dice import Modifiers, Test
from rules.engine.effort import Effort
from rules.engine.facts import Changed, Quality, Ruled, Tested
from rules.stats import Field, Values
from rules.wording import signed

Shown = TypeVar("Shown", contravariant=True)
Authority = Literal["Source", "Base", "Ruling", "Option"]
# How serious a turning point is. A grave one takes a character out of the action.
MINOR, GRAVE, GRAVEST = 1, 2, 3


class Situation(Struct, frozen=True):
    """What a character is doing, and what their effects do to them."""

    posture: Posture = "awake"
    on_watch: bool = False
    # Awake clocks stand still.
    suspended: bool = False
    modifiers: Modifiers = ()
    # Tiredness costs no penalty. The engine holds off the knockout.
    sustained: bool = False


class Outcome(Struct, Generic[Body]):
    """A new body, and what else came of it. The engine reports the changed readings itself."""

    body: Body
    facts: tuple[Ruled, ...] = ()
    # Things got worse without a roll, so the owner is pinged.
    alert: bool = False
    # Worth a line on the card and in the log, though it took no dice.
    noteworthy: bool = False
    turning_points: tuple[Ruled, ...] = ()
    # A forced sleep, with its name and minutes. It is a turning point too.
    knockout: Ruled | None = None
    # What this adds to the `Tally`, before its limits.
    shift: int = 0
    # What a sleep counts as, if this is its pay.
    earned: Quality | None = None


class KeptRest(NamedTuple):
    """A rest that has been broken, and can still be resumed."""

    minutes: int
    # How much longer the break may last.
    minutes_left: int
    # What this break has added to the rest's length.
    added: int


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
    """What comes after `minutes` more of staying awake. A `grave` one is told first."""

    minutes: int
    test: Test
    grave: bool = False


class CatnapPattern(NamedTuple):
    """The minutes that the catnap routine spends awake, and then asleep."""

    awake: int
    # None means that each sleep lasts until the character is rested.
    asleep: int | None


class Headline(NamedTuple):
    """A turning point in the fewest words. Of several, the gravest compares as the greatest."""

    # From `GRAVE` up, players are warned before it happens.
    gravity: int
    text: str


class Reading(Struct, frozen=True):
    name: str
    value: int
    low: int
    high: int


class Adjustable(NamedTuple):
    label: str
    # 1 if a rise does harm, and -1 if a fall does.
    harm: int


class Passage(NamedTuple):
    """One statement of the rules, and on whose word it stands."""

    topic: str
    authority: Authority
    text: str


def by_topic(topics: Mapping[str, Sequence[tuple[Authority, str]]]) -> list[Passage]:
    return [Passage(topic, *row) for topic, rows in topics.items() for row in rows]


class Sheet(Protocol[Body]):
    """Stats to a body and back, and the numbers that can be read off one."""

    stats: Sequence[Field]
    # What `/adjust` can change besides `awake`, by its options `fatigue`, `end` and `intelligence`.
    adjustable: Mapping[str, Adjustable]

    def create(self, stats: Values, awake: int) -> Body:
        """A body that has been awake so many minutes, and has passed every test on the way."""

    def stats_of(self, body: Body) -> Values: ...

    def with_stats(self, body: Body, stats: Values) -> Body: ...

    def adapt_to_new_rules(self, body: Body, previous: "Sheet[Body]") -> Body:
        """A body that was played under other options or another file, fit to go on under these."""
        return body

    def find_import_fault(self, body: Body) -> str:
        """What is wrong with an imported body that its type can't see, as in "Mira has …"."""
        return ""

    def minutes_awake(self, body: Body) -> int: ...

    def readings(self, body: Body) -> Sequence[Reading]:
        """The numbers whose changes are told. The first is how tired, from `low` (fresh) up."""

    def summary(self, body: Body) -> Mapping[str, int | float]:
        """This ruleset's part of an export's summary."""


class Simulation(Protocol[Body]):
    """What time, dice and sleep do to a body. Elapsing in parts must equal elapsing at once."""

    # The knockouts that end early only when the GM names the character.
    deep_knockouts: Sequence[str] = ()
    # Whether its test is to roll at least a number, which the GM may then set.
    takes_dc: bool = False

    def quiet_for(self, body: Body, situation: Situation) -> int | None:
        """Minutes, at least 1, until anything falls due or is worth telling. None for never."""

    def elapse(self, body: Body, situation: Situation, minutes: int) -> Outcome[Body]:
        """Let at most `quiet_for` minutes pass. A knockout takes a test, and never comes here."""

    def due(self, body: Body, situation: Situation) -> Test | None:
        """The first thing to settle in this minute.

        A key comes at most once a minute. One who stays awake has at most six tests an hour.
        """

    def upcoming(self, body: Body, situation: Situation) -> Sequence[Upcoming]:
        """The next test of each kind for one who stays awake, the worse kind first."""

    def judge(self, test: Test, total: int) -> int:
        """1 for a pass and 0 for a failure or, with no target, the amount gained or lost.

        If the test goes `by_margin`, a miss by 1 is 0, a miss by 2 is -1, and so on. As the total
        grows, the result must only rise, or only fall.
        """

    def resolve(self, body: Body, test: Test, result: int) -> Outcome[Body]:
        """Settle a test, so that it is no longer due. `result` is 0 without dice."""

    def called_test(self, body: Body, situation: Situation, dc: int | None = None) -> Test | None:
        """The game's own fatigue test, for the GM to call for. None if it has none.

        `dc` is given only if `takes_dc`, and takes the place of its target.
        """
        return None

    def resolve_called_test(self, body: Body, test: Test, result: int) -> Outcome[Body]:
        """Settle a test that `called_test` gave. It must leave the game's own tests as they are."""
        return Outcome(body)

    def knockout_due(self, body: Body) -> Ruled | None:
        """The knockout of one who is at their limit, as a sustaining effect ends."""
        return None

    def end_sleep_or_rest(self, body: Body, activity: Activity, now: int) -> Outcome[Body]:
        """End a sleep or a rest, and credit it."""

    def rest_needed_after_sleep(self, body: Body, slept: int) -> int:
        """Minutes for which a sleep that has ended by itself goes on as rest."""
        return 0

    def lie_in_needed(self, body: Body) -> int:
        """Minutes for which a planned night should go on, where it came too soon to pay."""
        return 0

    def break_rest(self, body: Body) -> Body:
        """After `/wake`, which breaks whatever rest was under way."""
        return body

    def kept_rest(self, body: Body) -> KeptRest | None:
        """What a broken rest has kept. None in a game where only an unbroken sleep counts."""
        return None

    def resume_rest(self, body: Body) -> Body:
        """On lying down, resting or returning to a rota, which ends any break."""
        return body

    def after_downtime(self, body: Body) -> Body:
        """With nothing left of downtime's nights that could hold back the next real one."""
        return body

    def adjust(self, body: Body, changes: Mapping[str, int], *, innate: bool) -> Outcome[Body]:
        """Apply signed changes, with `awake` in minutes. `innate` ones came with the sheet."""

    def crash(self, body: Body, amount: int) -> Outcome[Body]: ...

    def sleep_needed(self, body: Body, slept: int = 0) -> int:
        """Minutes more until rested, for one who has been asleep for `slept`."""

    def sleep_quality(self, body: Body, minutes: int) -> Quality: ...

    def state_to_compare(self, body: Body) -> object:
        """Equal for two bodies if neither has gained more from a sleep or a rest than the other."""
        return self.measures(body), [test.minutes for test in self.upcoming(body, Situation())]

    def catnap_pattern(self, body: Body) -> CatnapPattern:
        """Minutes awake, then minutes asleep (None: until rested), for the catnap routine."""

    def minutes_towards_catnap(self, body: Body) -> int:
        """The minutes that count towards the next catnap, on waking."""

    def is_down(self, body: Body, activity: Activity) -> bool:
        """Whether what forecasts give the odds of has come."""

    def is_out(self, body: Body) -> bool:
        """Out of play for good: left out of the party, rotas, routines and downtime."""
        return False

    def measures(self, body: Body) -> Mapping[str, int]:
        """The numbers that dice move, by the names that a forecast shows."""

    def shortest_gap_between_rolls(self, body: Body) -> int | None:
        """The fewest minutes between rolls, if the luckiest dice don't make the most of them."""
        return None

    def tally(self, body: Body) -> Tally | None:
        """Optional, and only for speed: a forecast walks the futures that are alike as one."""
        return None


class Presentation(Protocol[Shown]):
    """The game's own words, all of them plain text."""

    # What buys a re-roll, or nothing if the game has none.
    reroll: str
    crash_unit: str
    # What forecasts give the odds of.
    downfall: str
    dice_example: str
    # What a sustaining effect does, or nothing if the game has no use for one.
    sustain: str
    # The game's name for the sleep that leaves a character rested.
    full_sleep: str = "full sleep"

    def awake(self, minutes: int) -> str: ...

    def condition(self, body: Shown) -> str:
        """A few words for a status line."""

    def consequence(self, body: Shown, situation: Situation) -> str:
        """What that condition does at the table now, in a short line, if it does anything."""

    def knocked_out(self, knockout: str) -> str:
        """The state of one who has suffered it, as in "Mira is …"."""

    def modifier(self, amount: int | None) -> str:
        """What an effect's modifier does. None keeps its size secret."""
        return "modifies tests" if amount is None else f"{signed(amount)} to tests"

    def crash(self, amount: int) -> str:
        """What an effect's crash does, to follow "then"."""
        return f"a crash of {amount} {self.crash_unit}"

    def title(self, test: Test) -> str:
        """A test's name alone, for secret rolls."""
        return test.name

    def challenge(self, test: Test) -> str:
        """A test's name with its target or dice, in brief."""

    def working(self, test: Test) -> str:
        """How its target or dice come about."""

    def verdict(self, tested: Tested) -> str: ...

    def change(self, changed: Changed) -> str: ...

    def ruled(self, fact: Ruled) -> str: ...

    def recovered(self, name: str, amount: int) -> str:
        """How much one reading got better over many sleeps. Empty where a sum means nothing."""
        return f"recovered {amount} {name}"

    def headline(self, turning_point: Ruled) -> Headline:
        """How grave it is, and the fewest words for it. From `GRAVE` up, it is warned of."""
        return Headline(GRAVE, self.ruled(turning_point))

    def passages(self) -> Sequence[Passage]:
        """The rules in force, for `/rules`, which opens on the first topic."""


@dataclass(frozen=True)
class Ruleset(Generic[Body]):
    """The rules under one campaign's options."""

    title: str
    credit: str
    sheet: Sheet[Body]
    simulation: Simulation[Body]
    presentation: Presentation[Body]
    # The TOML that it was built from, if it was.
    rule_file: str = ""
    # How many steps of `Effort` one of its own is worth.
    step_cost: int = 1


class Blueprint(NamedTuple):
    """How to build a ruleset from what a campaign stores."""

    body_type: type
    options: Sequence[Field]
    # From the options and the rule file.
    build: Callable[[Values, str], Ruleset]
    # The file that a new campaign starts with. None where the rules are not a file.
    rule_file: Callable[[], str] | None = None
    # Refuses a stranger's file that has a mistake. It is too slow to be part of each `build`.
    check_file: Callable[[str, Effort], None] | None = None
