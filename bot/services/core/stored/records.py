"""The rows beside a campaign's document: its log and its undo steps."""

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

# What an undo puts back: the parts that changed; the whole world; or the whole game.
Scope = Literal["parts", "time", "import"]


class Audience(IntEnum):
    EVERYONE = 0
    GM = 1
    # The entry only feeds the timeline chart.
    NOBODY = 2


class LogEntry(Struct, frozen=True, omit_defaults=True):
    version: int
    at: Annotated[float, Meta(ge=0, le=10**11)]
    clock: Minutes
    action: Text
    actor: DiscordId | None = None
    audience: Audience = Audience.EVERYONE
    character_id: CharacterId | None = None
    name: Label = ""
    # The character was hidden at the time.
    hidden: bool = False
    events: Annotated[tuple[Event, ...], Meta(max_length=EVENTS_PER_ENTRY)] = ()
    # These replace all of the character's earlier marks from their first minute on.
    marks: Annotated[tuple[ChartPoint, ...], Meta(max_length=MARKS_PER_ENTRY)] = ()


class Step(Struct, frozen=True, omit_defaults=True):
    """One change that `/undo` takes back."""

    id: int
    actor: int | None
    action: str
    secret: bool = False
    undone_by: int | None = None
    # A GM's rights made it, so it takes a GM's rights to undo or redo it.
    by_gm: bool = False
    # Version 1 had no `Coverage`, and said this much instead.
    scope: Literal["table", "clock", "characters", "time"] | None = None


class Coverage(Struct, frozen=True, omit_defaults=True):
    """Which parts of a game a snapshot stands for."""

    scope: Scope = "parts"
    table_fields: tuple[str, ...] = ()
    # One who is listed here and missing from the snapshot is to be removed.
    characters: tuple[int, ...] = ()
    # Whose part in the latest advance is put back.
    runs: tuple[int, ...] = ()
    # These reminders and orders are to be removed, and the snapshot's own added.
    reminders: tuple[Reminder, ...] = ()
    orders: tuple[Order, ...] = ()
    later_orders: tuple[Order, ...] = ()
    # The step rolled dice that were the players' to roll, and those dice go with it.
    rolled_for_players: bool = False
    # Version 2 kept no runs, and listed whose had become history or stopped being that.
    histories: tuple[int, ...] = ()
    running_clock: bool = False
    importer: bool = False
    # The GMs and GM roles on the near side of an import.
    gms: tuple[int, ...] = ()

    @property
    def is_a_players(self) -> bool:
        """Whether it holds no more than a player could have changed."""
        is_about_the_table = self.table_fields or self.reminders or self.histories or self.importer
        return self.scope == "parts" and not (is_about_the_table or self.running_clock)


class Snapshot(Game[Body], Generic[Body], frozen=True):
    """The game on the other side of a step, without the parts that the step left alone."""

    # Version 1 kept the whole game.
    covers: Coverage | None = None
