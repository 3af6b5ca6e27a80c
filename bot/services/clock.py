"""A game clock tied to real time: `/clock`, and catching up with it."""

import re
from dataclasses import replace
from math import floor
from typing import Literal

from bot.services import advancing, runs
from bot.services.limits import MAX_CLOCK_RATE, MAX_NOTES
from bot.services.model import Game, Note, RunningClock
from bot.services.notes import next_due, passed, still_to_come
from bot.services.report import Line, Report
from bot.services.turn import Turn
from rules.errors import Refusal, quoted
from rules.events import ROLLS, Die
from rules.gametime import HOUR, WEEK, moment, span
from rules.grammar import parse_date
from rules.ruleset import Test
from rules.schedule import shifted
from rules.timeline import Timeline
from rules.wording import dotted

Action = Literal["start", "pause", "resume", "stop"]

# After an outage the clock catches up in pieces, each well inside one advance's limits.
LONGEST_CATCH_UP = WEEK
CLOCK_DICE_KEPT = 500


def set_clock(turn: Turn, action: Action | None, rate: str | None, date: str | None) -> Report:
    if action or rate or date:
        turn.require_gm("change the clock")
        if date:
            _set_date(turn, parse_date(date, turn.game.clock))
        if action or rate:
            turn.update(running=_changed(turn.game.running, action, rate))
        turn.record(
            f"/clock {dotted(moment(turn.game.clock), describe(turn.game))}",
            "time" if date else "clock",
        )
    state = describe(turn.game) or "moves only with /advance; give /clock a rate to run it"
    return Report(moment(turn.game.clock), [Line("Clock", state)])


def pause_unheard(turn: Turn) -> None:
    if running := turn.game.running:
        turn.update(running=replace(running, paused=True))
        turn.secret = turn.keeps_redo = True
        turn.notices.append("I paused the running clock, since I can't post. /clock resumes it.")


def describe(game: Game) -> str:
    if game.running is None:
        return ""
    pace = f"{span(max(1, round(game.running.rate * HOUR)))} of game time per real hour"
    if game.running.paused:
        return f"paused, at {pace}"
    return f"holding for rolls, then {pace}" if game.is_waiting else f"running at {pace}"


def anchored(game: Game, now: float) -> RunningClock | None:
    """The running clock once a turn is over: standing still, or counting from somewhere."""
    running = game.running
    if running is None:
        return None
    if running.paused or game.is_waiting or game.importer is not None:
        return replace(running, anchor=None) if running.anchor else running
    return running if running.anchor else replace(running, anchor=(now, game.clock))


def next_tick(turn: Turn) -> int | None:
    """The next game minute at which anything happens, hidden NPCs and notes included."""
    game = turn.game
    moments = [next_due(note, max(game.clock, game.notes_told_until)) for note in game.notes]
    moments += [turn.timeline(c).next_step() for c in game.characters if c.benched_at is None]
    return min((max(m, game.clock + 1) for m in moments if m is not None), default=None)


def catch_up(turn: Turn) -> bool:
    """Bring the game to the present. True if anything happened on the way, and must be saved."""
    game = turn.game
    if not (game.running and game.running.anchor):
        return False
    real, minute = game.running.anchor
    present = minute + floor((turn.caller.now - real) * game.running.rate / 60)
    if present <= game.clock:
        return False
    tick = next_tick(turn)
    eventful = tick is not None and tick <= present
    if tick is not None and eventful:
        present = _first_question(turn, min(present, tick + LONGEST_CATCH_UP))
    try:
        news = advancing.begin(turn, present, "play", turn.campaign.clock_dice)
    except Refusal as refusal:
        turn.game, turn.happenings = replace(game, running=replace(game.running, paused=True)), []
        turn.notices.append(f"I paused the running clock, which could not catch up. {refusal}")
        return True

    turn.update(running=game.running)
    _account_for(turn, game, [(c, event) for c, event in news if not c.hidden])
    return eventful


def _account_for(turn: Turn, before: Game, news: runs.News) -> None:
    """With rolls in view, a catch-up is an advance like any other. Otherwise it is no step."""
    played = turn.game.advance
    assert played is not None
    if played.waiting or any(event.kind in ROLLS for _, event in news):
        turn.record(f"the clock ran to {moment(turn.game.clock)}", "time")
        return
    drawn = [(run.start.id, key, die) for run in played.runs for key, die in run.dice.items()]
    kept = tuple(dict.fromkeys([*turn.campaign.clock_dice, *drawn]))[-CLOCK_DICE_KEPT:]
    turn.campaign = replace(turn.campaign, clock_dice=kept)
    turn.bulletins = [
        Note(event.minute, f"{character.name} · {event.text}", author=character.identity.owner)
        for character, event in news
        if event.kind in ("alert", "turning") and event.minute > before.notes_told_until
    ][-MAX_NOTES:]
    stirred = any(told.marks[1:] for told in turn.happenings if not told.character.hidden)
    turn.secret = not (news or stirred or any(passed(turn.game)))
    turn.action, turn.keeps_redo, turn.calls_for_rolls = "the clock ran", True, False
    turn.update(advance=before.advance, card=before.card, notes=before.notes)
    turn.set_characters(turn.game.characters)


def _first_question(turn: Turn, until: int) -> int:
    """The clock holds at the first test that a player must roll."""

    def only_the_bots(minute: int, test: Test) -> Die | None:
        return Die(1) if test.rolled_by_bot else None

    for character in turn.game.characters:
        if character.benched_at is None and not runs.rolls_itself(turn.game, character):
            timeline = turn.timeline(character)
            timeline.run(until, only_the_bots)
            until = timeline.now
    return until


def _changed(
    running: RunningClock | None, action: Action | None, rate: str | None
) -> RunningClock | None:
    if running is None and not rate and action != "start":
        raise Refusal("No clock is running. Start one with /clock rate: 60.")
    if action == "stop":
        return None
    speed = _read_rate(rate) if rate else running.rate if running else 1
    return RunningClock(speed, paused=action == "pause")


def _read_rate(text: str) -> float:
    number = re.fullmatch(r"[x×]? ?([0-9]{1,6}(?:[.,][0-9]{1,2})?) ?[x×]?", text.strip().lower())
    rate = float(number[1].replace(",", ".")) if number else 0
    if not 0 < rate <= MAX_CLOCK_RATE:
        raise Refusal(
            f"The rate is game minutes per real minute, from 0.01 to {MAX_CLOCK_RATE}, "
            f"not {quoted(text)}. 1 is real time, and 60 an hour a minute."
        )
    return rate


def _set_date(turn: Turn, date: int) -> None:
    turn.require_arrived()
    game = turn.game
    turn.keep(
        [
            Timeline(turn.rules, shifted(character, game.clock, date), date)
            for character in game.characters
            if character.benched_at is None
        ]
    )
    turn.update(
        clock=date,
        advance=None,
        card=None,
        notes=tuple(_carried_to(note, date) for note in still_to_come(game)),
        notes_told_until=min(game.notes_told_until, date),
        running=game.running and replace(game.running, anchor=None),
    )


def _carried_to(note: Note, date: int) -> Note:
    """No time passes, so a repeating note skips the repeats in between."""
    return replace(note, at=next_due(note, date) or note.at) if note.every else note
