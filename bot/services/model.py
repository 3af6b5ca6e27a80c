"""A campaign as it is stored. Undo snapshots the `Game`, and an export carries it."""

from dataclasses import dataclass, field, replace
from typing import Annotated, Generic, Literal

from annotated_types import Interval, Len, MaxLen

from bot.services import limits
from rules.advance import Advance
from rules.character import Body, Character, Dose, Id, Name
from rules.events import Die
from rules.gametime import DAY, Duration, Minutes, Moment

Pace = Literal["live", "post"]
# What a step changed, and so what undoing it must put back: only settings, notes and rights; only
# the running clock; characters; or time itself, with everything that came of it.
Scope = Literal["table", "clock", "characters", "time"]
TimeOfDay = Annotated[int, Interval(ge=0, lt=DAY)]


@dataclass(frozen=True, slots=True)
class Settings:
    pace: Pace = "live"
    # Real minutes after the ping. None turns it off.
    nudge: Duration | None = 5
    deadline: Duration | None = None
    entered_dice: bool = True
    secret_rolls: bool = False
    board: bool = False
    options: dict[str, int | str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Player:
    """A player's own settings in one campaign."""

    roll_for_me: bool = False
    direct_messages: bool = False
    timezone: Name = "UTC"
    quiet_hours: tuple[TimeOfDay, TimeOfDay] | None = None


@dataclass(frozen=True, slots=True)
class Note:
    """A reminder in game time."""

    at: Minutes
    text: Annotated[str, Len(1, limits.MAX_NOTE_TEXT)]
    every: Duration | None = None
    author: Id | None = None


@dataclass(frozen=True, slots=True)
class RunningClock:
    # Game minutes per real minute.
    rate: Annotated[float, Interval(ge=1 / limits.MAX_CLOCK_RATE, le=limits.MAX_CLOCK_RATE)]
    paused: bool = False
    # A real time and the game time then. None while the clock stands still.
    anchor: tuple[float, Minutes] | None = None


@dataclass(frozen=True, slots=True)
class Card:
    """How the latest advance stands on Discord."""

    id: int
    channel_id: int
    started_by: Id | None = None
    # Each call for rolls is a round, named by its revision, with timers of its own.
    round: int = 0
    asked_at: float = 0
    asked: tuple[Id, ...] = ()
    # The revision of each user's latest answer, which exposes the second half of a double tap.
    answered: dict[Id, int] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Game(Generic[Body]):
    name: Name
    ruleset: str
    clock: Minutes
    gms: Annotated[tuple[Id, ...], MaxLen(limits.MAX_GMS)]
    gm_roles: Annotated[tuple[Id, ...], MaxLen(limits.MAX_GMS)] = ()
    settings: Settings = field(default_factory=Settings)
    # While an advance is open, each is as far along as their own dice have taken them.
    characters: Annotated[
        tuple[Character[Body], ...], MaxLen(limits.MAX_PLAYER_CHARACTERS + limits.MAX_NPCS)
    ] = ()
    advance: Advance[Body] | None = None
    players: Annotated[dict[Id, Player], MaxLen(limits.MAX_PLAYERS)] = field(default_factory=dict)
    presets: Annotated[tuple[Dose, ...], MaxLen(limits.MAX_PRESETS)] = ()
    notes: Annotated[tuple[Note, ...], MaxLen(limits.MAX_NOTES)] = ()
    notes_told_until: Moment = 0
    running: RunningClock | None = None

    # These three belong to one installation, and stay out of exports.
    card: Card | None = None
    book: int = 0
    # Until an import's players are confirmed, this user alone has any rights.
    importer: int | None = None

    @property
    def open_advance(self) -> Advance[Body] | None:
        """The advance, while it waits for rolls."""
        advance = self.advance
        return advance if advance and not advance.sealed and advance.waiting else None

    @property
    def is_waiting(self) -> bool:
        return self.open_advance is not None

    @property
    def card_id(self) -> int | None:
        return self.card.id if self.card else None

    @property
    def awaited(self) -> list[int]:
        """The users whose rolls the open advance needs."""
        runs = self.advance.waiting if self.advance else ()
        return list(dict.fromkeys(filter(None, (run.start.identity.owner for run in runs))))

    def with_world_of(self, other: "Game[Body]") -> "Game[Body]":
        """This table's settings, notes and rights, at the other game's time and place."""
        world = ("clock", "characters", "advance", "card", "running", "notes_told_until")
        return replace(self, **{name: getattr(other, name) for name in world})

    def player(self, user_id: int | None) -> Player:
        return self.players.get(user_id or 0, _DEFAULT_PLAYER)


_DEFAULT_PLAYER = Player()


@dataclass(frozen=True, slots=True)
class Campaign(Generic[Body]):
    """A game, and the bookkeeping that no undo touches."""

    id: int
    guild_id: int
    channel_id: int
    game: Game[Body]
    revision: int = 0
    # Steps up to `depth` can be undone, and those from there to `top` redone.
    depth: int = 0
    top: int = 0
    log_size: int = 0
    last_character_id: int = 0
    # The latest dice that a running clock drew outside any step: character id, key and die.
    # After an undo it plays that time again, and must not roll them afresh.
    clock_dice: tuple[tuple[int, str, Die], ...] = ()
    timers: tuple[str, ...] = ()
    people: tuple[int, ...] = ()

    def tag(self, revision: int) -> int:
        """What a button calls a revision. It counts on from the random id, so none is shared."""
        return self.id + revision


@dataclass(frozen=True, slots=True)
class Step:
    """One change on the undo stack."""

    id: int
    actor: int | None
    action: str
    secret: bool = False
    scope: Scope = "table"
    undone_by: int | None = None
