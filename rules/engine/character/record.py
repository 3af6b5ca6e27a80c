"""The whole stored record of a character, which gathers the other parts of this package."""

from typing import Annotated, Any, Generic

from msgspec import Meta, Struct
from typing_extensions import TypeVar

from rules.engine.character.called_test import (
    MAX_CALLED_TESTS,
    CalledTest,
)
from rules.engine.character.change import (
    MAX_PLANNED_CHANGES,
    PlannedChange,
)
from rules.engine.character.effect import MAX_EFFECTS, Effect
from rules.engine.character.field_types import CharacterId, DiscordId, Name
from rules.engine.character.sleep import (
    Activity,
    Interruption,
    RepeatingRota,
    Routine,
    Watch,
)
from rules.gametime import Moment
from rules.names import MAX_GROUP

# A ruleset's own record of one character's stats and tiredness.
Body = TypeVar("Body", default=Any)


class Identity(Struct, frozen=True, omit_defaults=True):
    """Who a character is: their name and player, and whether players know of them."""

    id: CharacterId
    name: Name
    # The user who plays this character. An NPC has none.
    owner: DiscordId | None = None
    npc: bool = False
    # Only the GM knows that a hidden NPC exists.
    hidden: bool = False
    # A name by which one command can reach several characters, such as "Guards".
    group: Annotated[str, Meta(max_length=MAX_GROUP)] = ""


class Character(Struct, Generic[Body], frozen=True, omit_defaults=True, gc=False):
    """All that is stored about one character. `body` is the ruleset's own part of that."""

    identity: Identity
    body: Body
    activity: Activity = Activity()
    routine: Routine | None = None
    watch: Watch | None = None
    effects: Annotated[tuple[Effect, ...], Meta(max_length=MAX_EFFECTS)] = ()
    rota: RepeatingRota | None = None
    called_tests: Annotated[tuple[CalledTest, ...], Meta(max_length=MAX_CALLED_TESTS)] = ()
    # When the character was benched (taken out of play). No time has passed for them since.
    benched_at: Moment | None = None
    # A count of the changes made outside an advance. If it has risen since the latest advance
    # began, the character's rolls in that advance can no longer be re-rolled.
    changes: Annotated[int, Meta(ge=0, le=10**13)] = 0
    # The character is staying up. Until this minute, no rota or routine sends them to bed.
    up_until: Moment | None = None
    interruption: Interruption | None = None
    # Changes that are still to be made in an open advance, earliest first.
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
        """The character's part in the present round of a rota, even if the rota is on hold."""
        return self.watch or (self.interruption.held_watch if self.interruption else None)

    @property
    def rota_id(self) -> int | None:
        part = self.tonights_watch or self.rota
        return part.rota_id if part else None
