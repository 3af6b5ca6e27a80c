"""What a turn leaves to be delivered. Each reminder is a row, saved with its cause."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Literal
from zoneinfo import ZoneInfo

from bot.services import clock, notes
from bot.services.codec import to_json
from bot.services.model import Card, Game, Player
from bot.services.turn import Turn
from bot.store.queries import shard_key
from bot.store.writes import Op, Write
from rules.gametime import DAY, HOUR, moment

Kind = Literal[
    "card", "board", "ping", "alert", "nudge", "deadline", "arrived", "note", "tick", "erase"
]

# However fast the game clock runs, a campaign wakes the bot no more often than this.
SECONDS_BETWEEN_TICKS = 2


@dataclass(frozen=True, slots=True)
class Reminder:
    kind: Kind
    key: str
    card_id: int = 0
    user: int | None = None
    # A note's words, or what a card says once its advance is gone.
    text: str = ""
    when: str = ""
    minute: int = 0
    # A card that nobody has seen yet, so it is posted even if its advance has arrived.
    new: bool = False
    channel_id: int = 0

    @property
    def revision(self) -> int:
        """The commit that caused an announcement, which its key gives after the kind."""
        return int(self.key.split()[1])


def add(campaign_id: int, guild_id: int, reminder: Reminder, due: float) -> Write:
    row = {
        "campaign_id": campaign_id,
        "key": reminder.key,
        "shard_key": shard_key(guild_id),
        "due": due,
        "attempts": 0,
        "reminder": to_json(reminder),
    }
    return Write(Op.ADD_REMINDER, row)


def drop(campaign_id: int, key: str) -> Write:
    return Write(Op.DROP_REMINDER, {"campaign_id": campaign_id, "key": key})


def move(campaign_id: int, key: str, due: float, attempts: int = 0) -> Write:
    row = {"campaign": campaign_id, "name": key, "due": due, "attempts": attempts}
    return Write(Op.MOVE_REMINDER, row)


def timers(turn: Turn) -> Iterator[tuple[Reminder, float]]:
    """The timers that this game should have. One that stops being listed is cancelled."""
    game = turn.game
    if game.importer is not None:
        return
    if game.is_waiting and (card := game.card):
        if game.settings.nudge:
            for user in game.awaited:
                due = _after_quiet_hours(
                    game.player(user), card.asked_at + game.settings.nudge * 60
                )
                yield Reminder("nudge", f"nudge {card.round} {user} {due}", card.id, user), due
        if final := deadline(game, card):
            yield Reminder("deadline", f"deadline {card.round} {final}", card.id), final
    elif game.running and game.running.anchor and (tick := clock.next_tick(turn)) is not None:
        real, minute = game.running.anchor
        # A millisecond late, so that rounding never wakes the bot in the minute before.
        due = real + (tick - minute) * 60 / game.running.rate + 0.001
        yield Reminder("tick", f"tick {due}"), max(due, turn.caller.now + SECONDS_BETWEEN_TICKS)


def deadline(game: Game, card: Card) -> float | None:
    """When the bot rolls for everyone: the latest deadline of the players it asked."""
    if not game.settings.deadline or game.importer is not None:
        return None
    due = card.asked_at + game.settings.deadline * 60
    return max((_after_quiet_hours(game.player(user), due) for user in card.asked), default=due)


def announcements(turn: Turn, pinged: list[int]) -> Iterator[Reminder]:
    """What Discord should be shown at once, because of this turn."""
    before, game, revision = turn.opening, turn.game, turn.revision
    yield from _cards(turn)
    if game.settings.board != before.settings.board or (game.settings.board and _shows(turn)):
        yield Reminder("board", f"board {revision}")
    bulletins = ((note, note.at, moment(note.at)) for note in turn.bulletins)
    for index, (note, minute, when) in enumerate([*notes.passed(game), *bulletins]):
        key = f"note {revision} {index}"
        yield Reminder("note", key, user=note.author, text=note.text, when=when, minute=minute)
    if game.importer is not None or game.card is None:
        return
    for user in pinged:
        yield Reminder("ping", f"ping {revision} {user}", game.card.id, user)
    for user in sorted(turn.alerted.difference(pinged)) if turn.calls_for_rolls else ():
        yield Reminder("alert", f"alert {revision} {user}", game.card.id, user)
    arrived = before.is_waiting and not game.is_waiting and before.card_id == game.card_id
    if arrived and (turn.timed_out or (game.settings.pace == "post" and not turn.is_gm)):
        cause = (
            "The deadline passed, so I rolled the rest."
            if turn.timed_out
            else "Everyone has rolled."
        )
        yield Reminder("arrived", f"arrived {revision}", game.card.id, text=cause)


def _cards(turn: Turn) -> Iterator[Reminder]:
    before, game = turn.opening, turn.game
    same = before.card_id == game.card_id
    if before.card and before.advance and not same and (turn.undoes_advance or before.is_waiting):
        text = f"The advance to {moment(before.advance.end)} was taken back."
        yield Reminder("card", f"withdraw {turn.revision}", before.card.id, text=text)
    if not (game.card and game.advance):
        return
    was, now = before.advance, game.advance
    if game.is_waiting or not (same and was and (was.end, was.runs) == (now.end, now.runs)):
        text = f"{moment(now.start)} → {moment(now.end)}. /log has the rolls."
        new = not same and turn.calls_for_rolls
        card = game.card
        yield Reminder(
            "card", f"card {turn.revision}", card.id, text=text, new=new, channel_id=card.channel_id
        )


def _shows(turn: Turn) -> bool:
    """Whether players can see this turn. Even the time of a board's edit could betray an NPC."""
    return not turn.secret or _visible(turn.opening) != _visible(turn.game)


def _visible(game: Game) -> set[int]:
    return {character.id for character in game.characters if not character.hidden}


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
