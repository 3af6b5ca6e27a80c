"""The part of a ruleset that knows a character's stats."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from msgspec import Struct

from rules.engine.character import Body
from rules.stats import Field, Values


class Reading(Struct, frozen=True):
    """A number that shows a character's state, with its range: Fatigue 2, from 0 to 3."""

    name: str
    value: int
    low: int
    high: int


class Adjustable(NamedTuple):
    """A number that `/adjust` can change."""

    label: str
    # The direction that hurts the character: 1 for a rise (Fatigue), or -1 for a fall (END).
    harm: int


class Sheet(Protocol[Body]):
    """Makes a body (a character's stats and tiredness) from stats, and reads numbers off a body."""

    # The stats that a character has. Forms, typed stats and roster columns are made from these.
    stats: Sequence[Field]
    # What `/adjust` can change besides the time awake, by the name of the command's option:
    # `fatigue`, `end` or `intelligence`.
    adjustable: Mapping[str, Adjustable]

    def create(self, stats: Values, awake: int) -> Body:
        """A new body that has been awake for `awake` minutes, and has passed every roll so far."""

    def stats_of(self, body: Body) -> Values:
        """The body's stats by their keys, in the form that `create` and `with_stats` take."""

    def with_stats(self, body: Body, stats: Values) -> Body:
        """The body with a complete new set of stats. The character stays as tired as before."""

    def adapt_to_new_rules(self, body: Body, previous: "Sheet[Body]") -> Body:
        """Fit a body to these rules, after the GM has changed a rule option or the rule file.

        `previous` is the sheet of the old rules. Raises a `Refusal` if the body can't be fitted.
        """
        return body

    def find_import_fault(self, body: Body) -> str:
        """What is wrong with an imported body, in words that follow "Mira has", or "" if nothing.

        The body's own type has checked its fields already. This checks it against the rules.
        """
        return ""

    def minutes_awake(self, body: Body) -> int:
        """The time without sleep that `/status` shows for this character."""

    def readings(self, body: Body) -> Sequence[Reading]:
        """The numbers whose changes are reported to players, always in the same order.

        The first must measure tiredness, with `low` for a rested character. Charts draw that one.
        """

    def summary(self, body: Body) -> Mapping[str, int | float]:
        """The numbers that an export's summary lists for this character, for scripts to read."""
