"""Timers are derived from the game, so that no answer or undo can forget to cancel one."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from math import ceil, floor
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from bot.services.core.projection import is_secret
from bot.services.core.stored.game import Game, Instant, Player, RunningClock
from bot.services.core.stored.limits import IDLE_GAME_DAYS, IDLE_REAL_DAYS
from bot.services.core.stored.outbox_items import Deadline, Nudge, Tick, Timer
from bot.services.core.unit_of_work import UnitOfWork
from rules.gametime import DAY, HOUR

# Hidden NPCs wake the bot at only some of the instants that others can, and so never move those.
HIDDEN_TICKS_APART = 10
BOARD_SECONDS = 300


def needed(work: UnitOfWork) -> Iterator[tuple[Timer, float]]:
    """The timers that this game should have. One that stops being listed is cancelled."""
    game, world, settings = work.game, work.world, work.table.settings
    if game.people.importer is not None:
        return
    if world.is_waiting and (card := world.card):
        if settings.nudge:
            for user in world.awaited:
                due = _after_quiet_hours(game.player(user), card.asked_at + settings.nudge * 60)
                yield Nudge(f"nudge {card.round} {user} {due}", card.id, user), due
        if final := deadline(game):
            yield Deadline(f"deadline {card.round} {final}", card.id), final
    elif world.running and world.running.anchor:
        started = world.running.anchor[0]
        # A millisecond late, so that rounding never wakes the bot in the minute before.
        due = started + _seconds_to_next_tick(work, world.running, world.running.anchor) + 0.001
        yield Tick(f"tick {due}"), due
        if settings.board:
            yield board_timer(started, work.caller.now)


def board_timer(started: float, now: float) -> tuple[Tick, float]:
    """Under a running clock, the board is drawn again every few minutes."""
    due = started + BOARD_SECONDS * (floor((now - started) / BOARD_SECONDS) + 1)
    return Tick(f"tick board {due}"), due + 0.001


def deadline(game: Game) -> float | None:
    """When the bot rolls for everyone: the latest deadline of those who are still awaited."""
    minutes, card = game.table.settings.deadline, game.world.card
    if not (minutes and card) or game.people.importer is not None:
        return None
    due = card.asked_at + minutes * 60
    return max((_after_quiet_hours(game.player(u), due) for u in game.world.awaited), default=due)


def anchored(work: UnitOfWork, *, played: bool) -> RunningClock | None:
    """The running clock once the work is over: standing still, or counting from somewhere."""
    running, now = work.world.running, (work.caller.now, work.world.clock)
    if running is None:
        return None
    held = running.paused or work.world.is_waiting or work.game.people.importer is not None
    last_played = now if played else running.last_played or running.anchor or now
    return replace(running, anchor=None if held else running.anchor or now, last_played=last_played)


def idle_from(running: RunningClock, anchor: Instant, day_length: int) -> int:
    """The game minute at which a clock that nobody plays with pauses."""
    real, minute = running.last_played or anchor
    by_real_time = anchor[1] + floor(
        ((real - anchor[0]) / 60 + IDLE_REAL_DAYS * DAY) * running.rate
    )
    return min(minute + IDLE_GAME_DAYS * day_length, by_real_time)


def _seconds_to_next_tick(work: UnitOfWork, running: RunningClock, anchor: Instant) -> float:
    world = work.world
    # However fast the game clock runs, a campaign wakes the bot only on these seconds.
    apart = 1 if running.rate <= HOUR else 2
    idle = idle_from(running, anchor, work.table.calendar.day_length(world.clock))
    moments = [(r.next_due(world.reminded_until), r.secret) for r in work.table.reminders]
    moments += [(work.timeline(c).next_step(), is_secret(c)) for c in world.playing]
    ticks = []
    for minute, hidden in [*moments, (idle, False)]:
        if minute is not None:
            seconds = (max(minute, world.clock + 1) - anchor[1]) * 60 / running.rate
            grid = apart * HIDDEN_TICKS_APART if hidden else apart
            ticks.append(ceil(round(seconds / grid, 6)) * grid)
    return min(ticks)


def _after_quiet_hours(player: Player, due: float) -> float:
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
