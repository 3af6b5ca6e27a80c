"""Effects from `/effect`, such as drugs and stasis, which change how a character tires."""

from typing import Annotated

from msgspec import Meta, Struct

from rules.engine.character.field_types import MAX_MODIFIER, Name
from rules.gametime import Duration, Moment

MAX_EFFECTS = 10
MAX_CRASH = 1000


class Dose(Struct, frozen=True):
    """What an effect, such as a drug, does and for how long. The GM can save one as a preset."""

    name: Name
    # None lasts until it is ended.
    duration: Duration | None
    # Added to the character's tests.
    modifier: Annotated[int, Meta(ge=-MAX_MODIFIER, le=MAX_MODIFIER)] = 0
    # The character's time awake stops rising, as in stasis.
    suspends: bool = False
    # The harm done when the effect ends, in the ruleset's own unit, such as Fatigue.
    crash: Annotated[int, Meta(ge=0, le=MAX_CRASH)] = 0
    # While the effect lasts, the character has no penalty for being tired and does not collapse. A
    # collapse that was held off comes when the effect ends.
    sustains: bool = False
    # Players may take this preset themselves.
    for_players: bool = False


class Effect(Struct, frozen=True):
    """A dose that a character has taken and that is still acting on them."""

    dose: Dose
    until: Moment | None
    # An NPC took it while they were hidden, so players are never told its name.
    secret: bool = False

    @property
    def name(self) -> str:
        """The name that is safe to show to players."""
        return "something" if self.secret else self.dose.name

    def is_running_at(self, minute: int) -> bool:
        """An effect still applies to a test in the very minute in which it ends."""
        return self.until is None or minute <= self.until
