"""Changes to a character's numbers, as data that can be stored and carried out later."""

from typing import Annotated

from msgspec import Meta, Struct

from rules.engine.character.called_test import (
    CalledTest,
)
from rules.engine.character.effect import Dose
from rules.engine.character.field_types import Label
from rules.gametime import Minutes, Moment

MAX_PLANNED_CHANGES = 20
# The most stats on one sheet, and the most amounts in one adjustment.
MAX_NUMBERS = 100
_Number = Annotated[int, Meta(ge=-(10**13), le=10**13)]


class Deed(Struct, frozen=True, omit_defaults=True, tag=str.lower, tag_field="is"):
    """Something that a command makes a character do or undergo, stored as data.

    The deeds in this file change a character's numbers. `rules.engine.orders` has the others.
    """


class TakeDose(Deed, frozen=True):
    """Start an effect, or renew the running effect of the same name."""

    dose: Dose
    # Rolls are secret, so players are not told its modifier.
    secret: bool = False


class EndEffect(Deed, frozen=True):
    """End the effect with this name early."""

    name: Label


class Adjust(Deed, frozen=True):
    """Add signed amounts to the character's numbers, such as 1 to Fatigue, with a typed note."""

    amounts: Annotated[tuple[tuple[Label, _Number], ...], Meta(max_length=MAX_NUMBERS)]
    note: Annotated[str, Meta(max_length=1000)] = ""


class CallTest(Deed, frozen=True):
    """Make the character take a test that the GM calls for, `first_in` minutes from now."""

    # When this is carried out, `test.due` is filled in, and `test.id` changes if it is in use.
    test: CalledTest
    first_in: Minutes = 0
    secret: bool = False


class EndTests(Deed, frozen=True):
    """Stop a repeating test that the GM called for."""

    # With no name, all of the character's repeating tests stop.
    name: Label = ""


class NewStats(Deed, frozen=True):
    """Replace all of the character's stats with these."""

    stats: Annotated[tuple[tuple[Label, _Number | Label], ...], Meta(max_length=MAX_NUMBERS)]


class Bench(Deed, frozen=True):
    """Take the character out of play. No time passes for them until they come back."""


# The deeds that change a character's numbers, and so can change what their later rolls mean.
Change = TakeDose | EndEffect | Adjust | CallTest | EndTests | NewStats | Bench


class PlannedChange(Struct, frozen=True):
    """A change that was asked for while an advance was waiting for rolls.

    An advance is played again from its start for each new roll. The change is stored with its
    minute, so that it is made at the same point every time.
    """

    minute: Moment
    # The change is made just before the test with this key. If no such test comes, it is made after
    # everything else in its minute.
    before_test: str
    change: Change
