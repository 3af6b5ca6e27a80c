"""The part of a ruleset that puts things in the game's own words."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple, Protocol, TypeVar

from rules.engine.dice import Test
from rules.engine.facts import Changed, Ruled, Tested
from rules.engine.ruleset.simulation import Situation
from rules.wording import signed

# The type of a character's body, which a presentation only reads.
ShownBody = TypeVar("ShownBody", contravariant=True)

# Where a rule comes from: the sleep rule's own text, the game's rulebook, our reading of a gap in
# those, or a setting that the GM can change.
Authority = Literal["Source", "Base", "Ruling", "Option"]

# How serious a turning point is. A grave one, such as a collapse, stops a character from acting.
MINOR, GRAVE, GRAVEST = 1, 2, 3


class Headline(NamedTuple):
    """A turning point in a few words, such as "collapses". `max` of several gives the gravest."""

    # From `GRAVE` up, the bot warns of the turning point before it happens.
    gravity: int
    text: str


class Passage(NamedTuple):
    """One statement in `/rules`, with the topic that it is listed under and where it comes from."""

    topic: str
    authority: Authority
    text: str


def by_topic(topics: Mapping[str, Sequence[tuple[Authority, str]]]) -> list[Passage]:
    """Make a flat list of passages from statements that are grouped under their topics."""
    passages = []
    for topic, statements in topics.items():
        passages += [Passage(topic, authority, text) for authority, text in statements]
    return passages


class Presentation(Protocol[ShownBody]):
    """The game's own words for its tests and states. All are plain text, with no formatting."""

    # What a player spends to re-roll a test, such as "Fate". It is empty if the game has nothing.
    reroll: str
    # What a crash (the harm done when an effect ends) is counted in, such as "Fatigue".
    crash_unit: str
    # The bad end that `/forecast` gives the odds of, such as "collapse or coma".
    downfall: str
    # Some faces as a player would type them for `/roll`, such as "47 83 00".
    dice_example: str
    # What an effect with the `sustain` option does. It is empty if that does nothing in this game.
    sustain: str
    # The game's name for the sleep that leaves a character rested.
    full_sleep: str = "full sleep"

    def awake(self, minutes: int) -> str:
        """The time without sleep, as a status line shows it: "27h awake"."""

    def condition(self, body: ShownBody) -> str:
        """How tired the character is, as a status line shows it: "Fatigue 1/3"."""

    def consequence(self, body: ShownBody, situation: Situation) -> str:
        """What the character's tiredness does in play: "−10 to all tests". Empty if nothing."""

    def knocked_out(self, knockout: str) -> str:
        """Words to follow "Mira is" during the forced sleep with this name: "in a coma"."""

    def modifier(self, amount: int | None) -> str:
        """What an effect's modifier does: "+10 to tests". `amount` is None if it is a secret."""
        return "modifies tests" if amount is None else f"{signed(amount)} to tests"

    def crash(self, amount: int) -> str:
        """The harm done when an effect ends, in words that follow "then"."""
        return f"a crash of {amount} {self.crash_unit}"

    def title(self, test: Test) -> str:
        """A test's name with nothing that gives its target away, for when rolls are secret."""
        return test.name

    def challenge(self, test: Test) -> str:
        """What a player is asked to roll, in brief: "Toughness vs 42"."""

    def explain_target(self, test: Test) -> str:
        """The sum behind a test's target or dice: "Toughness 32 +10 first test = 42"."""

    def verdict(self, tested: Tested) -> str:
        """How a test went: "failed by 2 degrees". Empty for one that can't be passed or failed."""

    def change(self, changed: Changed) -> str:
        """Words for a change to one of the sheet's readings: "END 12 → 9"."""

    def ruled(self, fact: Ruled) -> str:
        """Words for a fact that this ruleset's simulation reported: "collapses for 8h"."""

    def recovered(self, name: str, amount: int) -> str:
        """How much the named reading improved over many sleeps. Empty if that is no use to say."""
        return f"recovered {amount} {name}"

    def headline(self, turning_point: Ruled) -> Headline:
        """How serious a turning point is, and the fewest words that tell it."""
        return Headline(GRAVE, self.ruled(turning_point))

    def describe_rules(self) -> Sequence[Passage]:
        """The text of the rules in force. `/rules` opens on the topic of the first passage."""
