"""The types of a campaign's log entries and undo steps, which are stored outside its document."""

from enum import IntEnum
from typing import Annotated, Generic, Literal

from msgspec import Meta, Struct

from bot.services.core.stored.game import Game, Reminder
from rules.engine.character import Body, CharacterId, DiscordId, Label
from rules.engine.facts import ChartPoint, Event, Text
from rules.engine.orders import Order
from rules.gametime import Minutes

EVENTS_PER_ENTRY = 8
MARKS_PER_ENTRY = 1000

# What undoing a step restores. "parts" is only the things that the step changed. "time" is also the
# whole `World`, for a step that moved game time. "import" is the whole `Game`.
Scope = Literal["parts", "time", "import"]


class Audience(IntEnum):
    """Who may read a log entry. A reader may also read the entries with a lower value."""

    EVERYONE = 0
    GM = 1
    # The entry is never shown. It only holds points for the timeline chart.
    NOBODY = 2


class LogEntry(Struct, frozen=True, omit_defaults=True):
    """One entry in `/log`: an action, and some of what it did to at most one character."""

    version: int
    # The real time of the action, and the game time just before it.
    at: Annotated[float, Meta(ge=0, le=10**11)]
    clock: Minutes
    action: Text
    actor: DiscordId | None = None
    audience: Audience = Audience.EVERYONE
    character_id: CharacterId | None = None
    name: Label = ""
    # Whether the character was a hidden NPC at the time.
    hidden: bool = False
    events: Annotated[tuple[Event, ...], Meta(max_length=EVENTS_PER_ENTRY)] = ()
    # Points for the timeline chart. From the minute of the first one on, they replace the points in
    # the character's earlier entries.
    marks: Annotated[tuple[ChartPoint, ...], Meta(max_length=MARKS_PER_ENTRY)] = ()


class Step(Struct, frozen=True, omit_defaults=True):
    """One change that `/undo` takes back."""

    # The campaign's revision at the commit that made the step.
    id: int
    actor: int | None
    action: str
    secret: bool = False
    undone_by: int | None = None
    # Whether a GM made the step. If so, only a GM can undo or redo it.
    by_gm: bool = False
    # Only steps of version 1 have this. They had no `Coverage`, and said only roughly what changed.
    scope: Literal["table", "clock", "characters", "time"] | None = None


class Coverage(Struct, frozen=True, omit_defaults=True):
    """Lists the parts of a game that a step changed, and that its snapshot therefore restores."""

    scope: Scope = "parts"
    # The names of the `Table` fields to take from the snapshot.
    table_fields: tuple[str, ...] = ()
    # The ids of the characters to restore. A listed character whom the snapshot lacks is removed.
    characters: tuple[int, ...] = ()
    # The ids of the characters whose part in the latest advance is restored.
    runs: tuple[int, ...] = ()
    # Restoring removes these reminders and orders from the game, and adds those in the snapshot.
    reminders: tuple[Reminder, ...] = ()
    orders: tuple[Order, ...] = ()
    later_orders: tuple[Order, ...] = ()
    # Whether the step rolled dice that the players would have rolled. If so, undo discards them.
    rolled_for_players: bool = False
    # Only steps of version 2 have this. It lists the characters whose `Run.is_history` was flipped.
    histories: tuple[int, ...] = ()
    # Whether the step changed the running clock's rate or pause, and whether it changed
    # `People.importer`.
    running_clock: bool = False
    importer: bool = False
    # For an import, the GMs and GM roles that the game had just after this snapshot was taken. They
    # show whether anyone has changed the GMs since.
    gms: tuple[int, ...] = ()

    @property
    def is_allowed_for_players(self) -> bool:
        """Whether the step changed only the kinds of thing that a player may change."""
        is_about_the_table = self.table_fields or self.reminders or self.histories or self.importer
        return self.scope == "parts" and not (is_about_the_table or self.running_clock)


class Snapshot(Game[Body], Generic[Body], frozen=True):
    """The parts of the game that a step changed, as they were before the step.

    Once the step is undone, its snapshot holds those parts as they were after it, for Redo.
    """

    # This is None in a snapshot of version 1, which holds the whole game.
    covers: Coverage | None = None
