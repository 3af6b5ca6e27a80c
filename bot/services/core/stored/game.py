"""A campaign as it is stored. Undo restores parts of the `Game`, and an export carries it."""

from math import floor
from typing import Annotated, Generic, Literal, NamedTuple

from msgspec import Meta, Struct, field

from bot.services.core.stored import limits
from rules.engine.advance import Advance
from rules.engine.character import Body, Character, DiscordId, Dose, Name
from rules.engine.dice import Roll
from rules.engine.orders import Order
from rules.gametime import DAY, Calendar, Duration, Minutes, Moment

# Of the stored game, its log entries and the export. `upgrades` reads the earlier ones.
VERSION = 3

Pace = Literal["live", "post"]
TimeOfDay = Annotated[int, Meta(ge=0, lt=DAY)]
Gms = Annotated[tuple[DiscordId, ...], Meta(max_length=limits.MAX_GMS)]
Orders = Annotated[tuple[Order, ...], Meta(max_length=limits.MAX_ORDERS)]


class Instant(NamedTuple):
    """A real time, in seconds since 1970, and the game's time at that moment."""

    real_time: float
    minute: Minutes


class Settings(Struct, frozen=True):
    pace: Pace = "live"
    # Real minutes after the ping. None turns it off.
    nudge: Duration | None = 5
    deadline: Duration | None = None
    entered_dice: bool = True
    secret_rolls: bool = False
    board: bool = False


class Player(Struct, frozen=True):
    """A player's own settings in one campaign."""

    roll_for_me: bool = False
    direct_messages: bool = False
    timezone: Name = "UTC"
    quiet_hours: tuple[TimeOfDay, TimeOfDay] | None = None


class Reminder(Struct, frozen=True, omit_defaults=True):
    at: Minutes
    text: Annotated[str, Meta(min_length=1, max_length=limits.MAX_NOTE_TEXT)]
    every: Duration | None = None
    author: DiscordId | None = None
    # The thread in which it was set, if that is not the campaign's own channel.
    thread_id: int = 0
    # That thread is private. An export loses the thread, so this one then goes to its author.
    private: bool = False
    # The GM alone is told.
    secret: bool = False
    # Any advance or running clock stops there.
    stop: bool = False
    # Its time as it was typed, so that one set for a date can keep it under a new calendar.
    typed_time: Annotated[str, Meta(max_length=limits.MAX_NOTE_TEXT)] = ""

    def next_due(self, after: int) -> int | None:
        if self.at > after:
            return self.at
        return after + self.every - (after - self.at) % self.every if self.every else None


class RunningClock(Struct, frozen=True, omit_defaults=True):
    # Game minutes per real minute.
    rate: Annotated[float, Meta(ge=1 / limits.MAX_CLOCK_RATE, le=limits.MAX_CLOCK_RATE)]
    paused: bool = False
    # Where it counts from. None while it stands still.
    anchor: Instant | None = None
    last_played: Instant | None = None


class Card(Struct, frozen=True, omit_defaults=True):
    """How the latest advance stands on Discord."""

    id: int
    channel_id: int
    # None for the running clock.
    started_by: DiscordId | None = None
    # Each call for rolls is a round, named by its revision, with timers of its own.
    round: int = 0
    asked_at: float = 0
    # The revision of each user's latest answer, which exposes the second half of a double tap.
    answered: dict[DiscordId, int] = field(default_factory=dict)
    offers_reroll: bool = False


class Table(Struct, frozen=True, omit_defaults=True):
    """What is agreed at the table. Game time does nothing to it."""

    name: Name
    ruleset: str
    options: dict[str, int | str] = field(default_factory=dict)
    settings: Settings = Settings()
    calendar: Calendar = Calendar()
    presets: Annotated[tuple[Dose, ...], Meta(max_length=limits.MAX_PRESETS)] = ()
    reminders: Annotated[tuple[Reminder, ...], Meta(max_length=2 * limits.MAX_REMINDERS)] = ()
    # Each import starts a new log, so that undoing it brings the old one back.
    log_epoch: int = 0
    # A house rule's TOML, so that the campaign and its export are whole without the file.
    rule_file: str = ""
    # An upgrade has put a corrected file in place of a shipped one, and the table has yet to hear.
    rule_file_corrected: bool = False

    @property
    def mechanics(self) -> object:
        """All that decides how an advance plays out."""
        return self.ruleset, self.options, self.rule_file, self.calendar.stretches


class People(Struct, frozen=True, omit_defaults=True):
    """Rights and personal settings, which only the undoing of an import changes back."""

    gms: Gms = ()
    gm_roles: Gms = ()
    players: Annotated[dict[DiscordId, Player], Meta(max_length=limits.MAX_PLAYERS)] = field(
        default_factory=dict
    )
    # Until an import's players are confirmed, this user alone has any rights.
    importer: int | None = None


class World(Struct, Generic[Body], frozen=True, omit_defaults=True):
    """What game time moves, and what undoing an advance brings back."""

    clock: Minutes
    # While an advance is open, each is as far along as their own rolls have taken them.
    characters: Annotated[
        tuple[Character[Body], ...], Meta(max_length=limits.MAX_PLAYER_CHARACTERS + limits.MAX_NPCS)
    ] = ()
    advance: Advance[Body] | None = None
    card: Card | None = None
    running: RunningClock | None = None
    reminded_until: Moment = 0
    # What a running clock rolled since the advance, by character id and key. An undo plays that
    # time again for one character, and must not roll these afresh.
    clock_rolls: tuple[tuple[int, str, Roll], ...] = ()
    # Given during the advance, for the moment of its arrival.
    orders: Orders = ()
    # Plans for sleep that were given after it. A re-roll plays a character again, and these too.
    later_orders: Orders = ()
    # The ids of those who have carried out all of their orders, of both kinds.
    obeyed: tuple[int, ...] = ()
    # Where the GM was really heading, if a secret reminder cut the latest advance short.
    secret_destination: Minutes | None = None
    # By character id: the start of the sleepless stretch of which the GM was last warned.
    sleepless_since: dict[int, Moment] = field(default_factory=dict)

    @property
    def open_advance(self) -> Advance[Body] | None:
        """The advance, while it waits for rolls."""
        return self.advance if self.advance and self.advance.waiting else None

    @property
    def is_waiting(self) -> bool:
        return self.open_advance is not None

    @property
    def destination(self) -> int:
        """The clock, once all rolls are in."""
        return advance.end if (advance := self.open_advance) else self.clock

    @property
    def onward(self) -> int | None:
        """Where **Continue** would take time, after an advance that was stopped short."""
        aim = self.secret_destination or (self.advance.destination if self.advance else 0)
        return aim if aim > self.destination else None

    def clock_at(self, now: float) -> int:
        """Where a running clock would be at that real time, if nothing held it up."""
        if not (self.running and self.running.anchor):
            return self.clock
        real, minute = self.running.anchor
        return max(self.clock, minute + floor((now - real) * self.running.rate / 60))

    @property
    def stopped_clock(self) -> RunningClock | None:
        """The running clock, set to count afresh from wherever the next commit leaves time."""
        return self.running and RunningClock(self.running.rate, self.running.paused)

    @property
    def card_id(self) -> int | None:
        return self.card.id if self.card else None

    @property
    def awaited(self) -> list[int]:
        """The users whose rolls the open advance needs."""
        runs = self.advance.waiting if self.advance else ()
        return list(dict.fromkeys(filter(None, (run.start.owner for run in runs))))

    @property
    def playing(self) -> list[Character[Body]]:
        return [character for character in self.characters if not character.benched]

    def character(self, character_id: int) -> Character[Body] | None:
        return next((one for one in self.characters if one.id == character_id), None)

    def orders_of(self, character_id: int) -> list[Order]:
        """Those that still wait for the arrival."""
        orders = () if character_id in self.obeyed else (*self.orders, *self.later_orders)
        return [order for order in orders if order.character_id == character_id]

    @property
    def amendable(self) -> set[int]:
        """Who is unchanged since the advance, so that their part in it can be played again."""
        runs = (run for run in (self.advance.runs if self.advance else ()) if not run.is_history)
        changes = {character.id: character.changes for character in self.characters}
        return {r.start.id for r in runs if changes.get(r.start.id) == r.start.changes}

    @property
    def can_reroll(self) -> set[int]:
        """Who has a failure to re-roll. A change to their numbers closes that once it is made."""
        runs = self.advance.runs if self.advance else ()
        if not (failed := {run.start.id for run in runs if run.has_failure_to_reroll}):
            return set()
        changed = {order.character_id for order in self.orders if not order.keeps_rolls_open}
        return failed & self.amendable - changed.intersection(self.obeyed)


class Game(Struct, Generic[Body], frozen=True):
    table: Table
    people: People
    world: World[Body]
    version: int = VERSION

    @property
    def is_freshly_upgraded(self) -> bool:
        advance = self.world.advance
        return self.table.rule_file_corrected or bool(advance and advance.unchecked)

    def player(self, user_id: int | None) -> Player:
        return self.people.players.get(user_id or 0, _DEFAULT_PLAYER)


_DEFAULT_PLAYER = Player()


class ClockStart(Struct, Generic[Body], frozen=True):
    """The world before a running clock added time that no undo step holds yet."""

    clock: Minutes
    reminded_until: Moment
    characters: tuple[Character[Body], ...]


class GmNews(Struct, frozen=True):
    """A notice for the GM, with what it is about, so that an undo can take it back."""

    text: str
    minute: int
    character_id: int | None = None


class Campaign(Struct, Generic[Body], frozen=True):
    """A game, and the bookkeeping that no undo touches."""

    id: int
    guild_id: int
    channel_id: int
    game: Game[Body]
    revision: int = 0
    # Undo steps are numbered from 1. These are the highest, and those that can be redone.
    last_step: int = 0
    undone_steps: tuple[int, ...] = ()
    log_size: int = 0
    last_character_id: int = 0
    timers: tuple[str, ...] = ()
    named_users: tuple[int, ...] = ()
    # The time that a running clock adds is an undo step of its own after `/clock`, or once it has
    # changed a visible character. Until then it is quiet.
    clock_time: Literal["quiet", "needs a step", "in a step"] = "quiet"
    clock_start: ClockStart[Body] | None = None
    gm_news: tuple[GmNews, ...] = ()

    def tag(self, revision: int) -> int:
        """A revision's name on buttons. Campaign ids are random, so no two campaigns share one."""
        return self.id + revision

    @property
    def stamp(self) -> str:
        """A short name for buttons to carry. An import changes it, as it changes what ids mean."""
        return f"{self.tag(self.game.table.log_epoch) % 16**6:06x}"
