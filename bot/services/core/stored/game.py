"""The stored form of a campaign.

A `Campaign` is a `Game` plus bookkeeping. The `Game` is what undo restores and an export carries.
It has three parts: the `Table` (rules and settings), the `People` (rights and players' own
settings) and the `World` (game time and characters).
"""

from math import floor
from typing import Annotated, Generic, Literal, NamedTuple

from msgspec import Meta, Struct, field

from bot.services.core.stored import limits
from rules.engine.advance import Advance
from rules.engine.character import Body, Character, DiscordId, Dose, Name
from rules.engine.dice import Roll
from rules.engine.orders import Order
from rules.gametime import DAY, Calendar, Duration, Minutes, Moment

# The format version of stored games, log entries and exports. `upgrades` reads earlier versions.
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
    """The GM's choices in `/campaign settings`, other than the ruleset's options."""

    pace: Pace = "live"
    # The real minutes from a call for rolls until the bot reminds the player (`nudge`), and until
    # it rolls for them (`deadline`). None turns either off.
    nudge: Duration | None = 5
    deadline: Duration | None = None
    # Whether players may type in dice that they rolled themselves.
    entered_dice: bool = True
    secret_rolls: bool = False
    # Whether the bot keeps one message up to date with everyone's state.
    board: bool = False


class Player(Struct, frozen=True):
    """A player's own settings in one campaign."""

    roll_for_me: bool = False
    direct_messages: bool = False
    timezone: Name = "UTC"
    # The start and end of the time in which no nudge or deadline falls, in minutes after midnight.
    quiet_hours: tuple[TimeOfDay, TimeOfDay] | None = None


class Reminder(Struct, frozen=True, omit_defaults=True):
    """A note, set with `/remind`, that the bot posts when game time reaches `at`."""

    at: Minutes
    text: Annotated[str, Meta(min_length=1, max_length=limits.MAX_NOTE_TEXT)]
    every: Duration | None = None
    author: DiscordId | None = None
    # The thread in which the reminder was set, or 0 if it was set in the campaign's own channel.
    thread_id: int = 0
    # Whether that thread is private. An export leaves out `thread_id`, so after an import a private
    # reminder is sent to its author by direct message.
    private: bool = False
    # Whether only the GM is shown the reminder.
    secret: bool = False
    # Whether an advance or a running clock stops when it reaches the reminder.
    stop: bool = False
    # The time as the user typed it. If that was a date, the reminder keeps the date when the
    # calendar changes.
    typed_time: Annotated[str, Meta(max_length=limits.MAX_NOTE_TEXT)] = ""

    def next_due(self, after: int) -> int | None:
        """Return the first game minute later than `after` at which this is due, if there is one."""
        if self.at > after:
            return self.at
        return after + self.every - (after - self.at) % self.every if self.every else None


class RunningClock(Struct, frozen=True, omit_defaults=True):
    """A clock, started with `/clock`, that makes game time follow real time."""

    # Game minutes per real minute.
    rate: Annotated[float, Meta(ge=1 / limits.MAX_CLOCK_RATE, le=limits.MAX_CLOCK_RATE)]
    paused: bool = False
    # The instant from which the clock counts. It is None while the clock stands still.
    anchor: Instant | None = None
    # When a user last changed the game. The clock pauses itself if that was too long ago.
    last_played: Instant | None = None


class Card(Struct, frozen=True, omit_defaults=True):
    """The state of the Discord message that shows the latest advance and takes its rolls."""

    id: int
    channel_id: int
    # The user who started the advance, or None if the running clock did.
    started_by: DiscordId | None = None
    # The campaign's revision, and the real time, when the bot last called for rolls on this card.
    # The nudge and the deadline count from that call.
    round: int = 0
    asked_at: float = 0
    # The revision at which each user last rolled. A tap on a button that was drawn before that
    # revision is the second half of a double tap, and rolls nothing.
    answered: dict[DiscordId, int] = field(default_factory=dict)
    # Whether some player character has a failed test that can be re-rolled.
    offers_reroll: bool = False


class Table(Struct, frozen=True, omit_defaults=True):
    """The campaign's rules and settings. The passing of game time doesn't change them."""

    name: Name
    ruleset: str
    options: dict[str, int | str] = field(default_factory=dict)
    settings: Settings = Settings()
    calendar: Calendar = Calendar()
    # Effects that the GM has saved by name, to be given again.
    presets: Annotated[tuple[Dose, ...], Meta(max_length=limits.MAX_PRESETS)] = ()
    reminders: Annotated[tuple[Reminder, ...], Meta(max_length=2 * limits.MAX_REMINDERS)] = ()
    # Which of the campaign's logs is in use. An import starts a new log, and undoing the import
    # brings back the old one.
    log_epoch: int = 0
    # The text of the TOML rule file, if the ruleset uses one. It is stored here so that the
    # campaign and its export don't depend on a file elsewhere.
    rule_file: str = ""
    # An upgrade has replaced `rule_file` with a corrected one, and the channel has not been told
    # yet.
    rule_file_corrected: bool = False

    @property
    def mechanics(self) -> object:
        """Everything that decides how an advance plays out, only to be compared with another's."""
        return self.ruleset, self.options, self.rule_file, self.calendar.stretches


class People(Struct, frozen=True, omit_defaults=True):
    """The GMs, and each player's own settings. Only undoing an import restores these."""

    gms: Gms = ()
    gm_roles: Gms = ()
    players: Annotated[dict[DiscordId, Player], Meta(max_length=limits.MAX_PLAYERS)] = field(
        default_factory=dict
    )
    # The user who imported the campaign, until its players are confirmed. While this is set, nobody
    # else has any rights, and nobody is pinged.
    importer: int | None = None


class World(Struct, Generic[Body], frozen=True, omit_defaults=True):
    """The game's time and its characters: everything that an advance changes."""

    clock: Minutes
    # While an advance waits for rolls, each character is stored as of the minute that their own
    # rolls have reached. That may be later than `clock`.
    characters: Annotated[
        tuple[Character[Body], ...], Meta(max_length=limits.MAX_PLAYER_CHARACTERS + limits.MAX_NPCS)
    ] = ()
    # None|The latest advance, which may still be waiting for rolls.
    advance: Advance[Body] | None = None
    card: Card | None = None
    running: RunningClock | None = None
    # The reminders up to this game minute have already been sent.
    reminded_until: Moment = 0
    # The dice that a running clock has rolled since the latest advance, as (character id, roll key,
    # roll). An undo may replay that time for one character, and must use the same dice.
    clock_rolls: tuple[tuple[int, str, Roll], ...] = ()
    # Orders given while the latest advance was open. They are carried out when it reaches its end.
    orders: Orders = ()
    # Plans for sleep that were given after the latest advance ended. A re-roll replays the
    # character's part in the advance, and must then apply these plans again.
    later_orders: Orders = ()
    # The ids of the characters who have carried out all of their `orders` and `later_orders`.
    obeyed: tuple[int, ...] = ()
    # The minute that the GM asked to advance to, if a secret reminder cut the latest advance short.
    secret_destination: Minutes | None = None
    # For each character whom the GM was warned about for going without sleep, the minute since
    # which they had been awake. It prevents a second warning before they next sleep.
    sleepless_since: dict[int, Moment] = field(default_factory=dict)

    @property
    def open_advance(self) -> Advance[Body] | None:
        """The latest advance if it is waiting for rolls, or else None."""
        return self.advance if self.advance and self.advance.waiting else None

    @property
    def is_waiting(self) -> bool:
        return self.open_advance is not None

    @property
    def destination(self) -> int:
        """The minute that `clock` will show once all awaited rolls have been made."""
        return advance.end if (advance := self.open_advance) else self.clock

    @property
    def continue_to(self) -> int | None:
        """The minute that **Continue** would advance to, if the last advance was stopped short."""
        aim = self.secret_destination or (self.advance.destination if self.advance else 0)
        return aim if aim > self.destination else None

    def clock_at(self, now: float) -> int:
        """Return the game minute that a running clock reaches at the real time `now`.

        This assumes that nothing, such as a test, holds the clock up before then.
        """
        if not (self.running and self.running.anchor):
            return self.clock
        anchor = self.running.anchor
        elapsed = floor((now - anchor.real_time) * self.running.rate / 60)
        return max(self.clock, anchor.minute + elapsed)

    @property
    def stopped_clock(self) -> RunningClock | None:
        """The running clock without its anchor. The next commit anchors it at the game's time."""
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
        """The characters who are not benched."""
        return [character for character in self.characters if not character.benched]

    def character(self, character_id: int) -> Character[Body] | None:
        return next((one for one in self.characters if one.id == character_id), None)

    def orders_of(self, character_id: int) -> list[Order]:
        """Return the orders that this character has not carried out yet."""
        orders = () if character_id in self.obeyed else (*self.orders, *self.later_orders)
        return [order for order in orders if order.character_id == character_id]

    @property
    def amendable(self) -> set[int]:
        """The ids of the characters whose part in the latest advance can be played again.

        These are the characters whom no command has changed since that advance began.
        """
        runs = (run for run in (self.advance.runs if self.advance else ()) if not run.is_history)
        changes = {character.id: character.changes for character in self.characters}
        return {r.start.id for r in runs if changes.get(r.start.id) == r.start.changes}

    @property
    def can_reroll(self) -> set[int]:
        """The ids of the characters who have a failed test that can still be re-rolled.

        A character loses that chance on carrying out an order that changes their numbers.
        """
        runs = self.advance.runs if self.advance else ()
        if not (failed := {run.start.id for run in runs if run.has_failure_to_reroll}):
            return set()
        changed = {order.character_id for order in self.orders if not order.still_allows_rerolls}
        return failed & self.amendable - changed.intersection(self.obeyed)


class Game(Struct, Generic[Body], frozen=True):
    """Everything about a campaign that undo can restore and that an export carries."""

    table: Table
    people: People
    world: World[Body]
    version: int = VERSION

    @property
    def is_freshly_upgraded(self) -> bool:
        """Whether an upgrade has left work to do: a replay to check, or a change to announce."""
        advance = self.world.advance
        return self.table.rule_file_corrected or bool(advance and advance.unchecked)

    def player(self, user_id: int | None) -> Player:
        """Return this user's own settings, or the defaults if they have chosen none."""
        return self.people.players.get(user_id or 0, _DEFAULT_PLAYER)


_DEFAULT_PLAYER = Player()


class ClockStart(Struct, Generic[Body], frozen=True):
    """The world as it was before a running clock added time that is in no undo step yet.

    If that time later becomes an undo step, the step's snapshot is made from this.
    """

    clock: Minutes
    reminded_until: Moment
    characters: tuple[Character[Body], ...]


class GmNews(Struct, frozen=True):
    """A record of a notice that was left for the GM, and of what the notice is about.

    If an undo takes back that minute or changes that character, the notice is deleted unread.
    """

    text: str
    minute: int
    character_id: int | None = None


class Campaign(Struct, Generic[Body], frozen=True):
    """A game, and the bookkeeping that no undo touches."""

    id: int
    guild_id: int
    channel_id: int
    game: Game[Body]
    # How many commits the campaign has had.
    revision: int = 0
    # Undo steps are numbered from 1. `last_step` is the highest number in use. `undone_steps` are
    # the steps that can be redone, in the order in which they were undone.
    last_step: int = 0
    undone_steps: tuple[int, ...] = ()
    # How many log entries have been stored, which is also the position of the next one.
    log_size: int = 0
    last_character_id: int = 0
    # The keys of the campaign's timers in the outbox.
    timers: tuple[str, ...] = ()
    # The users who have a row for this campaign in the `people` table.
    named_users: tuple[int, ...] = ()
    # Whether the time that a running clock is adding belongs to an undo step. With "quiet", it
    # becomes a step only once it changes a visible character. With "needs a step", `/clock` has
    # just been used, and any time that passes becomes a step. With "in a step", it is part of the
    # latest one.
    clock_time: Literal["quiet", "needs a step", "in a step"] = "quiet"
    clock_start: ClockStart[Body] | None = None
    gm_news: tuple[GmNews, ...] = ()

    def tag(self, revision: int) -> int:
        """Return the id by which buttons refer to the card or undo step made at this revision.

        Campaign ids are random 62-bit numbers, so the ids of two campaigns don't collide in
        practice.
        """
        return self.id + revision

    @property
    def stamp(self) -> str:
        """A short id that every button carries, so that a button of another campaign is refused.

        An import changes the stamp, because character ids then stand for other characters.
        """
        return f"{self.tag(self.game.table.log_epoch) % 16**6:06x}"
