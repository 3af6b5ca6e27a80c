"""The GM moves time: starting, extending, stopping and continuing an advance."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from bot.services import limits, runs
from bot.services.model import Card
from bot.services.notes import still_to_come
from bot.services.turn import Turn
from rules.advance import Advance, Mode, Run, lowest_dice, play
from rules.errors import Refusal
from rules.events import Die
from rules.gametime import DAY, LONGEST, moment, span
from rules.grammar import means_next, parse_future
from rules.standing import next_moment
from rules.wording import dotted


class Advanced(NamedTuple):
    # The minutes added to an advance that was already open, or 0 for a new one.
    extended_by: int
    news: runs.News


def advance(turn: Turn, time: str, mode: Mode = "play") -> Advanced:
    turn.require_gm("advance time")
    game = turn.game
    opened = game.open_advance
    if mode == "downtime":
        turn.require_arrived()
    origin = opened.end if opened else game.clock
    destination = next_event(turn, opened) if means_next(time) else parse_future(time, origin)
    action = f"/advance {span(destination - origin)} to {moment(destination)}"
    turn.record(dotted(action, "" if mode == "play" else mode), "time")
    if opened is None:
        return Advanced(0, begin(turn, destination, mode))
    extended = replace(opened, destination=destination, stopped_at=None, mode=mode)
    return Advanced(destination - origin, _run_all(turn, extended))


def begin(
    turn: Turn, destination: int, mode: Mode, drawn: Iterable[tuple[int, str, Die]] = ()
) -> runs.News:
    """Start a new advance from the campaign clock, with a card of its own."""
    game = turn.game
    dice: dict[int, dict[str, Die]] = defaultdict(dict)
    for character_id, key, die in drawn:
        dice[character_id][key] = die
    starts = tuple(Run(c, dice[c.id]) for c in game.characters if c.benched_at is None)
    card = Card(
        turn.campaign.tag(turn.revision),
        turn.caller.channel_id or turn.campaign.channel_id,
        turn.caller.user_id,
    )
    turn.update(card=card, notes=still_to_come(game))
    return _run_all(turn, Advance(game.clock, destination, mode, starts))


def current(turn: Turn, card_id: int | None) -> Advance:
    """The latest advance, if the button that was tapped belongs to it."""
    game = turn.game
    if card_id not in (None, game.card_id):
        raise Refusal("That card is from an advance that is over or undone. /log has its rolls.")
    if game.advance is None:
        raise Refusal(
            "No tests are due: the GM moves time with /advance. /status shows what's next."
        )
    return game.advance


def amendable(turn: Turn, card_id: int | None, deed: str) -> Advance:
    latest = current(turn, card_id)
    if latest.sealed:
        raise Refusal(f"It is too late to {deed}: play has moved on since that advance.")
    return latest


def stop_here(turn: Turn, card_id: int) -> None:
    turn.require_gm("stop an advance")
    before = current(turn, card_id)
    if not turn.game.is_waiting:
        raise Refusal(f"This advance has already arrived, at {moment(before.end)}.")
    stopped = _stopped(turn, before, before.clock)
    runs.revise(turn, before, stopped, runs.everyone(before, runs.random_dice))


def stop_there(turn: Turn, card_id: int) -> None:
    turn.require_gm("stop an advance")
    before = amendable(turn, card_id, "stop there")
    if before.stopping_point is None:
        raise Refusal(f"There is no turning point before {moment(before.end)} to stop at.")
    runs.revise(turn, before, _stopped(turn, before, before.stopping_point), runs.everyone(before))


def continue_on(turn: Turn, card_id: int) -> Advanced:
    """A new advance to where a stopped one was heading."""
    turn.require_gm("advance time")
    stopped = current(turn, card_id)
    turn.require_arrived()
    if stopped.stopped_at is None or turn.game.clock >= stopped.destination:
        raise Refusal(f"The clock has already reached {moment(stopped.destination)}.")
    return advance(turn, moment(stopped.destination), stopped.mode)


def check_size(turn: Turn, planned: Advance) -> None:
    """Refuse an advance that is too much work, before any of it is done."""
    minutes = planned.destination - planned.start
    if minutes > LONGEST:
        raise Refusal("One advance spans ten years at most. Finish this one first.")
    if planned.mode == "downtime":
        return
    sleeps = 0
    for run in planned.runs:
        if (routine := run.start.routine) and routine.pattern != "nightly":
            timeline = turn.timeline(run.start)
            awake, asleep = timeline.habit(routine)
            sleeps += minutes // (awake + (asleep or awake // 2))
    if len(planned.runs) * minutes > limits.MAX_CHARACTER_DAYS * DAY:
        limit = f"{limits.MAX_CHARACTER_DAYS:,} days, summed over its characters"
    elif sleeps > limits.MAX_ROUTINE_SLEEPS:
        limit = f"{limits.MAX_ROUTINE_SLEEPS:,} routine sleeps"
    else:
        return
    raise Refusal(f"One advance plays at most {limit}. Split it, or use mode: downtime.")


def _run_all(turn: Turn, planned: Advance) -> runs.News:
    check_size(turn, planned)
    turn.calls_for_rolls = True
    return runs.carry_on(turn, planned, runs.everyone(planned))


def _stopped(turn: Turn, before: Advance, minute: int) -> Advance:
    turn.action = f"stopped the advance at {moment(minute)}"
    return replace(before, stopped_at=minute if minute < before.destination else None)


def next_event(turn: Turn, opened: Advance | None) -> int:
    """The next test, waking, shift or stage change of anyone whom the players can see."""
    now = turn.game.clock
    if opened:
        # Past an open advance, this has to assume that the missing dice go well.
        now = opened.end
        ahead = (play(turn.rules, opened, run.start, run.dice, lowest_dice) for run in opened.runs)
        characters = [played.timeline.character for played in ahead]
    else:
        characters = [timeline.character for timeline in runs.at_clock(turn, turn.game.characters)]
    visible = (c for c in characters if not c.hidden and c.benched_at is None)
    moments = [minute for c in visible if (minute := next_moment(turn.rules, c, now)) is not None]
    if not moments:
        raise Refusal("Nothing is coming up for anyone in view. Give a time, such as 8h or dawn.")
    return max(now + 1, min(moments))
