"""Runs an advance again whenever its dice or its end change, and logs what is new."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from random import SystemRandom
from typing import NamedTuple

from bot.services.limits import MAX_ADVANCE_DICE
from bot.services.model import Game
from bot.services.turn import Happening, Turn
from rules.advance import Advance, Played, Run, no_dice, play, summarise
from rules.character import Character
from rules.errors import Refusal
from rules.events import Die, Event, Kind, Mark
from rules.ruleset import Test
from rules.timeline import Dice, Timeline

RECENT_EVENTS = 10

_system_random = SystemRandom()

News = list[tuple[Character, Event]]


class Rerun(NamedTuple):
    played: Played
    news: list[Event]
    marks: list[Mark]
    outdated: Collection[Event] = ()


def random_dice(minute: int, test: Test) -> Die:
    return Die(_system_random.randint(1, test.sides))


def rolls_itself(game: Game, character: Character) -> bool:
    owner = character.identity.owner
    return owner is None or game.player(owner).roll_for_me


def replay(turn: Turn, advance: Advance, run: Run, until: int | None = None) -> Played:
    return play(turn.rules, advance, run.start, run.dice, until=until)


def at_clock(turn: Turn, characters: Sequence[Character]) -> list[Timeline]:
    """These characters as at the campaign clock, even if their dice have run ahead of it."""
    advance = turn.game.open_advance
    if advance is None:
        return [turn.timeline(character) for character in characters]
    runs = {run.start.id: run for run in advance.runs}
    return [
        replay(turn, advance, runs[character.id], turn.game.clock).timeline
        if character.id in runs
        else turn.timeline(character)
        for character in characters
    ]


def carry_on(turn: Turn, advance: Advance, answers: Mapping[int, Dice]) -> News:
    """Take the characters in `answers` further, each with their own source of dice."""

    def further(run: Run) -> Rerun:
        played = _play(turn, advance, run, run.dice, answers[run.start.id])
        since = advance.start if run.waiting_at is None else run.waiting_at
        marks = [mark for mark in played.timeline.marks if mark.minute >= since]
        return Rerun(played, played.timeline.events[run.event_count :], marks)

    return _rerun(turn, advance, answers, further)


def revise(
    turn: Turn,
    before: Advance,
    advance: Advance,
    answers: Mapping[int, Dice],
    stored: Callable[[Run], Mapping[str, Die]] = lambda run: run.dice,
) -> News:
    """Like `carry_on`, where what was told may no longer be so: after Fate, or an earlier end."""

    def again(run: Run) -> Rerun:
        told = replay(turn, before, run).timeline.events
        played = _play(turn, advance, run, stored(run), answers[run.start.id])
        events, old = played.timeline.events, set(told)
        outdated = old.difference(events)
        gone = [withdrawn(e) for e in told if e in outdated and e.die not in played.dice]
        new = [event for event in events if event not in old]
        return Rerun(played, new + gone, played.timeline.marks, outdated)

    return _rerun(turn, advance, answers, again)


def everyone(advance: Advance, dice: Dice = no_dice) -> dict[int, Dice]:
    return {run.start.id: dice for run in advance.runs}


def withdrawn(event: Event) -> Event:
    veiled = event.veiled and f"withdrawn: {event.veiled}"
    kind: Kind = "routine" if event.kind == "routine" else "withdrawn"
    return Event(event.minute, kind, f"withdrawn: {event.text}", veiled, event.die)


def _play(
    turn: Turn, advance: Advance, run: Run, stored: Mapping[str, Die], answer: Dice
) -> Played:
    automatic = advance.mode != "play" or rolls_itself(turn.game, run.start)

    def fresh(minute: int, test: Test) -> Die | None:
        if test.rolled_by_bot:
            return random_dice(minute, test)
        return answer(minute, test) or (random_dice(minute, test) if automatic else None)

    return play(turn.rules, advance, run.start, stored, fresh)


def _rerun(
    turn: Turn,
    advance: Advance,
    answers: Mapping[int, Dice],
    run_again: Callable[[Run], Rerun],
) -> News:
    runs, recent, news = list(advance.runs), list(advance.recent), []
    characters = {character.id: character for character in turn.game.characters}
    dice = sum(len(run.dice) for run in runs)
    for index, run in enumerate(runs):
        if run.start.id not in answers:
            continue
        played, events, marks, outdated = run_again(run)
        dice += len(played.dice) - len(run.dice)
        if dice > MAX_ADVANCE_DICE:
            raise Refusal(
                f"One advance holds {MAX_ADVANCE_DICE:,} dice at most. Take a shorter one."
            )
        runs[index] = summarise(run.start, played)
        character = characters[run.start.id] = played.timeline.character
        logged = [event for event in events if event.die or event.kind != "routine"]
        turn.happenings.append(Happening(character, logged, marks))
        if outdated:
            recent = [item for item in recent if item[0] != character.id or item[1] not in outdated]
        news += [(character, event) for event in events if event.kind != "routine"]
        if character.identity.owner and any(event.kind == "alert" for event in events):
            turn.alerted.add(character.identity.owner)

    news.sort(key=lambda item: item[1].minute)
    recent += [
        (character.id, event)
        for character, event in news
        if not character.hidden and event.kind not in ("turning", "withdrawn")
    ]
    advance = replace(advance, runs=tuple(runs), recent=tuple(recent[-RECENT_EVENTS:]))
    game, clock = turn.game, advance.clock
    running = game.running
    if running and clock != game.clock:
        running = replace(running, anchor=None)
    turn.update(
        advance=advance,
        characters=tuple(characters.values()),
        clock=clock,
        running=running,
        notes_told_until=min(game.notes_told_until, advance.end),
    )
    return news
