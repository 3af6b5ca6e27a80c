"""Plays an advance again whenever its rolls or its end change, and logs what is new."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from bot.services.advance import waiting_orders
from bot.services.core.events import Happened
from bot.services.core.stored.game import Game
from bot.services.core.unit_of_work import UnitOfWork
from bot.services.core.use_case import Change
from rules.engine.advance import Advance, Played, Run, play, summarise
from rules.engine.character import Character
from rules.engine.dice import AssumedPass, Roll, Roller, Test, no_dice
from rules.engine.facts import ROLLS, Event, Mark, Tested
from rules.engine.recovery import recovered_in
from rules.engine.timeline import Timeline

RECENT_EVENTS = 10

News = list[tuple[Character, Event]]


class Rerun(NamedTuple):
    played: Played
    news: list[Event]
    marks: list[Mark]
    outdated: Collection[Event] = ()


def rolls_itself(game: Game, character: Character) -> bool:
    return character.owner is None or game.player(character.owner).roll_for_me


def roller(work: UnitOfWork, answer: Roller, *, automatic: bool) -> Roller:
    """Fresh rolls from `answer`, or else from the bot where it may roll."""
    secret = work.table.settings.secret_rolls

    def fresh(minute: int, test: Test) -> Roll | None:
        if test.foregone and not secret:
            return Roll()
        roll = None if test.rolled_by_bot else answer(minute, test)
        if roll is None and (automatic or test.rolled_by_bot):
            roll = work.dice.roll(minute, test)
        return replace(roll, secret=True) if roll and secret else roll

    return fresh


def replay(work: UnitOfWork, advance: Advance, run: Run, until: int | None = None) -> Played:
    return play(work.timeline(run.start, advance.start), advance, run.known_rolls, until=until)


def at_clock(work: UnitOfWork, characters: Sequence[Character]) -> list[Timeline]:
    """These characters as at the campaign clock, even if their rolls have run ahead of it."""
    advance = work.world.open_advance
    runs = {run.start.id: run for run in advance.runs if not run.is_history} if advance else {}
    return [
        replay(work, advance, runs[character.id], work.world.clock).timeline
        if advance and character.id in runs
        else work.timeline(character)
        for character in characters
    ]


def carry_on(work: UnitOfWork, advance: Advance, answers: Mapping[int, Roller]) -> Change[News]:
    """Take the characters in `answers` further, each with their own source of rolls."""

    def further(run: Run) -> Rerun:
        played = _play(work, advance, run, run.known_rolls, answers[run.start.id])
        since = advance.start if run.waiting_at is None else run.waiting_at
        marks = [mark for mark in played.timeline.marks if mark.minute >= since]
        return Rerun(played, played.timeline.events[run.event_count :], marks)

    work, news = _rerun(work, advance, answers, further)
    return waiting_orders.carry_out_if_arrived(work, answers), news


def revise(
    work: UnitOfWork,
    before: Advance,
    advance: Advance,
    answers: Mapping[int, Roller],
    stored: Callable[[Run], Mapping[str, Roll]] = lambda run: run.known_rolls,
) -> Change[News]:
    """Like `carry_on`, where what was told may no longer be so: after a re-roll, or a stop."""
    work, news = revise_runs(work, before, advance, answers, stored)
    return waiting_orders.carry_out_if_arrived(work, answers), news


def revise_runs(
    work: UnitOfWork,
    before: Advance,
    advance: Advance,
    answers: Mapping[int, Roller],
    stored: Callable[[Run], Mapping[str, Roll]] = lambda run: run.known_rolls,
) -> Change[News]:
    """Leaves them as they are on arrival, before any order."""

    def again(run: Run) -> Rerun:
        told = replay(work, before, before.run_of(run.start.id) or run).timeline.events
        played = _play(work, advance, run, stored(run), answers[run.start.id])
        events, old = played.timeline.events, set(told)
        outdated = old.difference(events)
        gone = [withdrawn(e) for e in told if e in outdated and e.roll_key not in played.rolls]
        new = [event for event in events if event not in old]
        return Rerun(played, new + gone, played.timeline.marks, outdated)

    return _rerun(work, advance, answers, again)


def everyone(advance: Advance, answer: Roller = no_dice) -> dict[int, Roller]:
    return {run.start.id: answer for run in advance.runs}


def withdrawn(event: Event) -> Event:
    return replace(event, withdrawn=True)


def is_assumed(event: Event) -> bool:
    """Whether it is a test that had no die, and was counted as passed."""
    fact = event.facts[0]
    return isinstance(fact, Tested) and isinstance(fact.roll, AssumedPass) and event.kind in ROLLS


def worth_logging(timeline: Timeline, events: Sequence[Event]) -> list[Event]:
    """Habitual sleeps are too many to log one by one, so one last event sums them up."""
    habitual = [event for event in events if event.kind == "routine" and not event.roll_key]
    logged = [event for event in events if event.roll_key or event.kind != "routine"]
    habitual = [event for event in habitual if not event.withdrawn]
    if recovered := recovered_in(habitual, timeline.gauge.name):
        logged.append(Event(habitual[-1].minute, "note", (recovered,)))
    return logged


def _play(
    work: UnitOfWork, advance: Advance, run: Run, stored: Mapping[str, Roll], answer: Roller
) -> Played:
    # Once a running clock is past the advance, it can't go back to wait for anyone.
    automatic = advance.mode != "play" or rolls_itself(work.game, run.start)
    fresh = roller(work, answer, automatic=automatic or work.world.clock > advance.end)
    return play(work.timeline(run.start, advance.start), advance, stored, fresh)


def _rerun(
    work: UnitOfWork, advance: Advance, ids: Collection[int], run_again: Callable[[Run], Rerun]
) -> Change[News]:
    runs, recent, stories, news = list(advance.runs), list(advance.recent), [], []
    for index, run in enumerate(runs):
        if run.start.id not in ids:
            continue
        played, events, marks, outdated = run_again(run)
        runs[index] = summarise(run.start, played)
        character = runs[index].end
        stories.append(Happened(character, worth_logging(played.timeline, events), marks))
        if outdated:
            recent = [item for item in recent if item[0] != character.id or item[1] not in outdated]
        news += [(character, event) for event in events if event.kind != "routine"]

    news.sort(key=lambda item: item[1].minute)
    recent += [
        (character.id, event)
        for character, event in news
        if not (character.hidden or event.withdrawn or event.kind == "turning")
    ]
    # After an undo, the restored advance may hold them already.
    latest = tuple(dict.fromkeys(recent))[-RECENT_EVENTS:]
    advance = replace(advance, runs=tuple(runs), recent=latest)
    world, clock = work.world, advance.clock
    running = world.running if clock == world.clock else world.stopped_clock
    reminded = min(world.reminded_until, advance.end)
    work = work.with_world(advance=advance, clock=clock, running=running, reminded_until=reminded)
    work = work.with_characters([story.character for story in stories]).plus(*stories)
    return work, news
