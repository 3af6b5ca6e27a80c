"""The part of a ruleset that says what time, dice and sleep do to a character.

A "body" is the ruleset's own record of one character's stats and tiredness. A "knockout" is a
sleep that the rules force, such as a collapse or a coma.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Generic, NamedTuple, Protocol

from msgspec import Struct

from rules.engine.character import Activity, Body, Posture
from rules.engine.dice import Modifiers, Test
from rules.engine.facts import Quality, Ruled


class Situation(Struct, frozen=True):
    """What a character is doing, and what their running effects (such as drugs) do to them."""

    posture: Posture = "awake"
    # The character is on a watch rota that is under way.
    on_watch: bool = False
    # An effect keeps the character's time awake from rising.
    suspended: bool = False
    # What effects add to the character's tests.
    modifiers: Modifiers = ()
    # An effect holds off tiredness. The ruleset must then leave out the penalty for being tired.
    # It should still report a knockout, which the engine puts off until the effect ends.
    sustained: bool = False


class Outcome(Struct, Generic[Body]):
    """The body after something has happened to it, and what to report.

    The engine compares the old body with the new one, and reports changed numbers by itself.
    """

    body: Body
    # Anything else to report, for the ruleset's `Presentation.ruled` to put into words.
    facts: tuple[Ruled, ...] = ()
    # Things got worse without a roll, so the character's player is pinged.
    alert: bool = False
    # This gets a line on the advance's card and in the log, even though no dice were rolled.
    noteworthy: bool = False
    # Events at which the GM may want to stop time, such as reaching END 0.
    turning_points: tuple[Ruled, ...] = ()
    # A forced sleep that starts now, with its name and its minutes. It counts as a turning point.
    knockout: Ruled | None = None
    # How much this added to the ruleset's `Tally`, before the result was kept within its limits.
    shift: int = 0
    # If this outcome is the reward for a sleep: whether that was full, short or only a nap.
    earned: Quality | None = None


class KeptRest(NamedTuple):
    """A rest that has been interrupted, and that the character can still go back to."""

    # How long the character had rested before the break.
    minutes: int
    # How much longer the break may last before the rest is lost.
    minutes_left: int
    # How many minutes longer the rest must now be, because of this break.
    added: int


class Tally(NamedTuple):
    """A number, such as END, whose exact value seldom affects what happens next.

    A forecast uses this to follow many values at once, such as END 7 and END 8. That is right
    only if two bodies whose tallies are both within `alike`, and which are otherwise equal, meet
    the same tests at the same times and gain or lose the same amounts. Only a test, a crash or the
    end of a sleep may change the tally, and each must report the change as `Outcome.shift`.
    """

    # The tally's name among `Simulation.measures`.
    measure: str
    # The rules keep the tally within these limits.
    low: int
    high: int
    alike: range
    # Takes a body and a value, and gives that body with its tally set to the value.
    put: Callable[[Any, int], Any]


class Upcoming(NamedTuple):
    """A test that will come if the character stays awake for `minutes` more."""

    minutes: int
    test: Test
    # A grave one, such as a coma, is shown before the others even if it comes later.
    grave: bool = False


class CatnapPattern(NamedTuple):
    """The minutes that the catnap routine spends awake, and then asleep."""

    awake: int
    # None means that each sleep lasts until the character is rested.
    asleep: int | None


class Simulation(Protocol[Body]):
    """What time, dice and sleep do to a body. No method changes the body that it is given."""

    # The names of the knockouts that end early only if the GM wakes the character by name.
    deep_knockouts: Sequence[str] = ()
    # Whether the game's test is to roll a number or higher, so that `/test` can set that DC.
    takes_dc: bool = False

    def quiet_for(self, body: Body, situation: Situation) -> int | None:
        """Minutes until a test is due or there is something to report: at least 1.

        None means that nothing will happen for as long as the situation stays the same.
        """

    def elapse(self, body: Body, situation: Situation, minutes: int) -> Outcome[Body]:
        """Let some minutes pass, never more than `quiet_for` gave.

        Passing the time in two calls must give the same body as passing it in one, or replays
        would differ. The outcome must not hold a knockout: make that a test, which `due` gives.
        """

    def due(self, body: Body, situation: Situation) -> Test | None:
        """The first test that must be resolved in this minute, or None if there is none.

        Rolls are stored by minute and by `Test.key`, so a key may come only once in a minute.
        A character who stays awake may have six tests an hour at most.
        """

    def upcoming(self, body: Body, situation: Situation) -> Sequence[Upcoming]:
        """The next test of each kind if the character stays awake, the more serious kind first."""

    def judge(self, test: Test, total: int) -> int:
        """The result of rolling `total` in this test.

        For a test with a target, the result is 1 for a pass and 0 for a failure. If the test goes
        `by_margin`, a miss by 1 is 0, a miss by 2 is -1, and so on. For a test with no target, the
        result is the amount gained or lost. As the total grows, the result must either never fall
        or never rise, because the odds are counted by a binary search.
        """

    def resolve(self, body: Body, test: Test, result: int) -> Outcome[Body]:
        """Apply the result of a test that `due` gave. That test must not be due afterwards.

        `result` comes from `judge`, or is 0 if the test has no dice.
        """

    def called_test(self, body: Body, situation: Situation, dc: int | None = None) -> Test | None:
        """The test that the GM calls for with `/test`, or None if the game has no such test.

        `dc` takes the place of the usual target. It is given only if `takes_dc` is true.
        """
        return None

    def resolve_called_test(self, body: Body, test: Test, result: int) -> Outcome[Body]:
        """Apply the result of a test from `called_test`, without moving the game's own tests."""
        return Outcome(body)

    def knockout_due(self, body: Body) -> Ruled | None:
        """The knockout that this much tiredness causes, or None if that is under the limit.

        The engine asks when an effect stops holding a knockout off.
        """
        return None

    def end_sleep_or_rest(self, body: Body, activity: Activity, now: int) -> Outcome[Body]:
        """Give the character what they earned by the sleep or rest that ends at `now`."""

    def rest_needed_after_sleep(self, body: Body, slept: int) -> int:
        """Minutes to go on resting awake, after a sleep of `slept` minutes has run its course.

        This is for games in which a full rest takes longer than the sleep in it.
        """
        return 0

    def extra_sleep_needed(self, body: Body) -> int:
        """Minutes to stay asleep until a full rest counts, if it came too soon after the last."""
        return 0

    def break_rest(self, body: Body) -> Body:
        """The body after `/wake` has interrupted any rest that was under way."""
        return body

    def kept_rest(self, body: Body) -> KeptRest | None:
        """The interrupted rest that the character can still go back to, if there is one."""
        return None

    def resume_rest(self, body: Body) -> Body:
        """The body once any break in a rest is over: on lying down, resting or rejoining a rota."""
        return body

    def after_downtime(self, body: Body) -> Body:
        """The body with any waiting time between rests cleared, so that the next night counts."""
        return body

    def adjust(self, body: Body, changes: Mapping[str, int], *, innate: bool) -> Outcome[Body]:
        """Add each amount in `changes`, which may be negative, to the number that its key names.

        The keys are those of `Sheet.adjustable`, and `awake` for minutes awake. `innate` is true
        for the state that a character joins with, and false for something that happened in play.
        """

    def crash(self, body: Body, amount: int) -> Outcome[Body]:
        """Do the harm of an effect that has just ended, such as adding `amount` Fatigue."""

    def sleep_needed(self, body: Body, slept: int = 0) -> int:
        """Minutes of sleep still needed to be rested, by one who has slept `slept` minutes."""

    def sleep_quality(self, body: Body, minutes: int) -> Quality:
        """Whether a sleep of this length would count as a full sleep, a short one or a nap."""

    def state_to_compare(self, body: Body) -> object:
        """A value that is equal for two bodies if neither is better rested than the other.

        The bot compares a character with and without a sleep, to warn of one that earns nothing.
        """
        return self.measures(body), [test.minutes for test in self.upcoming(body, Situation())]

    def catnap_pattern(self, body: Body) -> CatnapPattern:
        """How long this character stays up, and then sleeps, in the `catnap` routine."""

    def minutes_towards_catnap(self, body: Body) -> int:
        """On waking, how many minutes of the pattern's time awake count as spent already."""

    def is_down(self, body: Body, activity: Activity) -> bool:
        """Whether the character has met the bad end that `/forecast` gives the odds of."""

    def is_out(self, body: Body) -> bool:
        """Whether the character is out of play for good, as a dead one is.

        Such a character is left out of the party, rotas, routines and downtime.
        """
        return False

    def measures(self, body: Body) -> Mapping[str, int]:
        """The numbers that dice can change, such as Fatigue, by the names that a forecast shows."""

    def shortest_gap_between_rolls(self, body: Body) -> int | None:
        """The fewest minutes that can pass between two of this character's rolls.

        The size of an advance is tried beforehand with lucky dice. Give this number if bad dice
        could bring more rolls than lucky ones, and None otherwise.
        """
        return None

    def tally(self, body: Body) -> Tally | None:
        """The ruleset's `Tally`, if it has one. It makes forecasts faster, and changes no odds."""
        return None
