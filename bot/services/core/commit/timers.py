"""Works out which timers a game needs: nudges, the deadline and a running clock's ticks.

Every commit works the list out again from the game. So no use case sets or cancels a timer, and
none can forget to.
"""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from math import ceil, floor
from typing import NamedTuple
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from bot.services.core.projection import is_secret
from bot.services.core.stored.game import Game, Instant, Player, RunningClock
from bot.services.core.stored.limits import IDLE_GAME_DAYS, IDLE_REAL_DAYS
from bot.services.core.stored.outbox_items import Deadline, Nudge, Tick, Timer
from bot.services.core.unit_of_work import UnitOfWork
from rules.gametime import DAY, HOUR

# A running clock wakes the bot on a grid of whole seconds. For hidden NPCs and secret reminders the
# grid is this many times coarser, so the bot wakes for them only at seconds that are also on the
# public grid. If it could wake in between, it might post a public event a moment early, and the
# timing would give the secret away.
HIDDEN_TICKS_APART = 10
# How often the board is redrawn while the clock runs.
BOARD_SECONDS = 300
# A tick is due this many seconds late, so that rounding never wakes the bot a game minute early.
ROUNDING_MARGIN = 0.001


class ScheduledTimer(NamedTuple):
    timer: Timer
    # The real time at which it fires.
    due: float


def required_timers(work: UnitOfWork) -> Iterator[ScheduledTimer]:
    """Yield every timer that the game should have. The commit cancels any other timer.

    A timer's key includes its due time, so a timer whose time changes is replaced by a new one.
    """
    game, world, settings = work.game, work.world, work.table.settings
    if game.people.importer is not None:
        return
    if world.is_waiting and (card := world.card):
        if settings.nudge:
            for user in world.awaited:
                due = _after_quiet_hours(game.player(user), card.asked_at + settings.nudge * 60)
                yield ScheduledTimer(Nudge(f"nudge {card.round} {user} {due}", card.id, user), due)
        if final := deadline(game):
            yield ScheduledTimer(Deadline(f"deadline {card.round} {final}", card.id), final)
    elif world.running and (anchor := world.running.anchor):
        due = anchor.real_time + _seconds_to_next_tick(work, world.running, anchor)
        due += ROUNDING_MARGIN
        yield ScheduledTimer(Tick(f"tick {due}"), due)
        if settings.board:
            yield next_board_timer(anchor.real_time, work.caller.now)


def next_board_timer(started: float, now: float) -> ScheduledTimer:
    """Return the timer that next redraws the board, for a clock that has run since `started`."""
    due = started + BOARD_SECONDS * (floor((now - started) / BOARD_SECONDS) + 1)
    return ScheduledTimer(Tick(f"tick board {due}"), due + ROUNDING_MARGIN)


def deadline(game: Game) -> float | None:
    """Return the real time at which the bot rolls for everyone, or None if it never does.

    Quiet hours put off a player's deadline. The latest deadline of any awaited player is used.
    """
    minutes, card = game.table.settings.deadline, game.world.card
    if not (minutes and card) or game.people.importer is not None:
        return None
    due = card.asked_at + minutes * 60
    return max((_after_quiet_hours(game.player(u), due) for u in game.world.awaited), default=due)


def anchor_running_clock(work: UnitOfWork, *, someone_played: bool) -> RunningClock | None:
    """Return the running clock as it is to be stored, if the game has one.

    A clock that must stand still loses its anchor, the instant from which it counts. A clock that
    may run keeps its anchor, or counts from now if it had none.
    """
    running, now = work.world.running, Instant(work.caller.now, work.world.clock)
    if running is None:
        return None
    stands_still = running.paused or work.world.is_waiting or work.game.people.importer is not None
    anchor = None if stands_still else running.anchor or now
    last_played = now if someone_played else running.last_played or running.anchor or now
    return replace(running, anchor=anchor, last_played=last_played)


def idle_pause_minute(running: RunningClock, anchor: Instant, day_length: int) -> int:
    """Return the game minute at which the clock pauses itself if nobody plays before then.

    There is a limit in game days and a limit in real days. The earlier of the two applies.
    """
    last_played = running.last_played or anchor
    by_game_time = last_played.minute + IDLE_GAME_DAYS * day_length
    real_minutes = (last_played.real_time - anchor.real_time) / 60 + IDLE_REAL_DAYS * DAY
    by_real_time = anchor.minute + floor(real_minutes * running.rate)
    return min(by_game_time, by_real_time)


def _seconds_to_next_tick(work: UnitOfWork, running: RunningClock, anchor: Instant) -> float:
    """Return the real seconds from the anchor until the next thing happens in the game."""
    world = work.world
    # However fast the game clock runs, a campaign wakes the bot at most once in this many seconds.
    public_grid = 1 if running.rate <= HOUR else 2

    def seconds_until(minute: int, *, secret: bool) -> int:
        seconds = (max(minute, world.clock + 1) - anchor.minute) * 60 / running.rate
        grid = public_grid * HIDDEN_TICKS_APART if secret else public_grid
        return ceil(round(seconds / grid, 6)) * grid

    idle = idle_pause_minute(running, anchor, work.table.calendar.day_length(world.clock))
    ticks = [seconds_until(idle, secret=False)]
    for reminder in work.table.reminders:
        if (minute := reminder.next_due(world.reminded_until)) is not None:
            ticks.append(seconds_until(minute, secret=reminder.secret))
    for character in world.playing:
        if (minute := work.timeline(character).next_step()) is not None:
            ticks.append(seconds_until(minute, secret=is_secret(character)))
    return min(ticks)


def _after_quiet_hours(player: Player, due: float) -> float:
    """Return `due`, or the end of the player's quiet hours if `due` falls within them."""
    if player.quiet_hours is None:
        return due
    start, end = player.quiet_hours
    local = datetime.fromtimestamp(due, UTC).astimezone(ZoneInfo(player.timezone))
    minute = local.hour * HOUR + local.minute
    if (minute - start) % DAY >= (end - start) % DAY:
        return due
    # Arithmetic on a local time follows the wall clock, so daylight saving is allowed for.
    morning = local.replace(second=0, microsecond=0) + timedelta(minutes=(end - minute) % DAY)
    return max(due, morning.timestamp())
