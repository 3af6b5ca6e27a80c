"""Plays characters through an advance again, after its dice or its end have changed.

A replay starts from the advance's beginning, so most of its events are in the log already. This
module works out which events are new, and which are no longer true, so that each is logged once.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from msgspec.structs import replace

from bot.services.advance import waiting_orders
from bot.services.core.consequences import CharacterEvents
from bot.services.core.projection import is_secret
from bot.services.core.stored.game import Game
from bot.services.core.unit_of_work import UnitOfWork
from bot.services.core.use_case import WorkAnd
from rules.engine.advance import Advance, Played, Run, play, summarise
from rules.engine.character import Character
from rules.engine.dice import AssumedPass, Roll, Roller, Test, no_dice
from rules.engine.facts import ROLLS, ChartPoint, Event, Tested
from rules.engine.recovery import recovered_in
from rules.engine.timeline import Timeline

RECENT_EVENTS = 10

# Events that the table has not been told yet, each with the character to whom it happened.
News = list[tuple[Character, Event]]


@dataclass(frozen=True)
class NewDice:
    """The source of dice for tests that have none yet: the player's answer, or else the bot."""

    work: UnitOfWork
    answer: Roller
    # Whether the bot rolls what `answer` leaves open. Otherwise the test waits for its player.
    bot_rolls: bool

    def __call__(self, minute: int, test: Test) -> Roll | None:
        secret = self.work.table.settings.secret_rolls
        if test.foregone and not secret:
            return Roll()
        roll = None if test.rolled_by_bot else self.answer(minute, test)
        if roll is None and (self.bot_rolls or test.rolled_by_bot):
            roll = self.work.dice.roll(minute, test)
        return replace(roll, secret=True) if roll and secret else roll


class _Replayed(NamedTuple):
    """One character's new run, and how it differs from what has been logged."""

    run: Run
    timeline: Timeline
    new_events: list[Event]
    marks: list[ChartPoint]
    untrue_events: Collection[Event] = ()


def bot_rolls_for(game: Game, character: Character) -> bool:
    """Whether the bot rolls this character's tests, instead of waiting for a player."""
    return character.owner is None or game.player(character.owner).roll_for_me


def replay(work: UnitOfWork, advance: Advance, run: Run, until: int | None = None) -> Played:
    """Play a run again on the dice that it has, to read its events. This changes nothing."""
    return play(work.timeline(run.start, advance.start), advance, run.known_rolls, until=until)


def at_clock(work: UnitOfWork, characters: Sequence[Character]) -> list[Timeline]:
    """Each character's timeline at the campaign clock.

    In an open advance, a player who has rolled is ahead of the clock. Their character is played
    again only as far as the clock, so that everyone is shown at the same minute.
    """
    advance = work.world.open_advance
    runs = {run.start.id: run for run in advance.runs if not run.is_history} if advance else {}
    return [
        replay(work, advance, runs[character.id], work.world.clock).timeline
        if advance and character.id in runs
        else work.timeline(character)
        for character in characters
    ]


def play_further(
    work: UnitOfWork, advance: Advance, answers: Mapping[int, Roller]
) -> WorkAnd[News]:
    """Play the characters in `answers` further, each with the source of dice given for their id."""
    replayed = []
    for run in (run for run in advance.runs if run.start.id in answers):
        dice = _new_dice(work, advance, run, answers[run.start.id])
        played = play(work.timeline(run.start, advance.start), advance, run.known_rolls, dice)
        replayed.append(_with_events_added(advance, run, played))
    work, news = _with_runs(work, advance, replayed)
    return waiting_orders.carry_out_if_advance_arrived(work, answers), news


def revise(
    work: UnitOfWork, before: Advance, advance: Advance, answers: Mapping[int, Roller]
) -> WorkAnd[News]:
    """Like `play_further`, for a change that can make logged events untrue, such as a re-roll.

    `before` is the advance as it was logged, and `advance` is the changed one.
    """
    work, news = revise_runs(work, before, advance, answers)
    return waiting_orders.carry_out_if_advance_arrived(work, answers), news


def revise_runs(
    work: UnitOfWork, before: Advance, advance: Advance, answers: Mapping[int, Roller]
) -> WorkAnd[News]:
    """Like `revise`, but the orders that wait for the arrival are not carried out."""
    replayed = []
    for run in (run for run in advance.runs if run.start.id in answers):
        old_events = replay(work, before, before.run_of(run.start.id) or run).timeline.events
        dice = _new_dice(work, advance, run, answers[run.start.id])
        played = play(work.timeline(run.start, advance.start), advance, run.known_rolls, dice)
        replayed.append(_with_events_compared(old_events, run, played))
    return _with_runs(work, advance, replayed)


def everyone(advance: Advance, answer: Roller = no_dice) -> dict[int, Roller]:
    """The `answers` that give every character in the advance the same source of dice."""
    return {run.start.id: answer for run in advance.runs}


def withdrawn(event: Event) -> Event:
    """A copy of a logged event that tells the log that it is no longer true."""
    return replace(event, withdrawn=True)


def is_assumed(event: Event) -> bool:
    """Whether it is a test that had no die, and was counted as passed."""
    fact = event.facts[0]
    return isinstance(fact, Tested) and isinstance(fact.roll, AssumedPass) and event.kind in ROLLS


def worth_logging(timeline: Timeline, events: Sequence[Event]) -> list[Event]:
    """The events to log. Routine sleeps are too many, so one last event sums them up."""
    habitual = [event for event in events if event.kind == "routine" and not event.roll_key]
    logged = [event for event in events if event.roll_key or event.kind != "routine"]
    habitual = [event for event in habitual if not event.withdrawn]
    if recovered := recovered_in(habitual, timeline.gauge.name):
        logged.append(Event(habitual[-1].minute, "note", (recovered,)))
    return logged


def _new_dice(work: UnitOfWork, advance: Advance, run: Run, answer: Roller) -> NewDice:
    # If a running clock has moved on past the advance, time can't go back to wait for a player.
    can_wait = advance.mode == "play" and work.world.clock <= advance.end
    return NewDice(work, answer, bot_rolls=not can_wait or bot_rolls_for(work.game, run.start))


def _with_events_added(advance: Advance, run: Run, played: Played) -> _Replayed:
    """For a run that only got more dice: every event after those already logged is new."""
    timeline, since = played.timeline, advance.start if run.waiting_at is None else run.waiting_at
    marks = [mark for mark in timeline.chart_points if mark.minute >= since]
    return _Replayed(
        summarise(run.start, played), timeline, timeline.events[run.event_count :], marks
    )


def _with_events_compared(old_events: Sequence[Event], run: Run, played: Played) -> _Replayed:
    """For a run whose past may have changed: compare its events with the old ones.

    An old event that no longer happens is logged as withdrawn. A roll that only has a new result is
    not, because the log shows the newer result in its place.
    """
    timeline, old = played.timeline, set(old_events)
    untrue = old.difference(timeline.events)
    new = [event for event in timeline.events if event not in old]
    new += [withdrawn(e) for e in old_events if e in untrue and e.roll_key not in played.rolls]
    return _Replayed(summarise(run.start, played), timeline, new, timeline.chart_points, untrue)


def _with_runs(work: UnitOfWork, advance: Advance, replayed: Sequence[_Replayed]) -> WorkAnd[News]:
    """Put the new runs into the advance, log their events, and move the clock to match."""
    new_runs = {one.run.start.id: one.run for one in replayed}
    news = [(one.run.end, e) for one in replayed for e in one.new_events if e.kind != "routine"]
    news.sort(key=lambda item: item[1].minute)
    advance = replace(
        advance,
        runs=tuple(new_runs.get(run.start.id, run) for run in advance.runs),
        recent=_recent_events(advance, replayed, news),
    )
    world = work.world
    work = work.with_world(
        advance=advance,
        clock=advance.clock,
        running=world.running if advance.clock == world.clock else world.stopped_clock,
        reminded_until=min(world.reminded_until, advance.end),
    )
    stories = [
        CharacterEvents(one.run.end, worth_logging(one.timeline, one.new_events), one.marks)
        for one in replayed
    ]
    return work.with_characters([run.end for run in new_runs.values()]).plus(*stories), news


def _recent_events(
    advance: Advance, replayed: Sequence[_Replayed], news: News
) -> tuple[tuple[int, Event], ...]:
    """The last few public events, for the card: the old ones that still hold, then the new."""
    untrue = {(one.run.start.id, event) for one in replayed for event in one.untrue_events}
    kept = [item for item in advance.recent if item not in untrue] if untrue else advance.recent
    added = [
        (character.id, event)
        for character, event in news
        if not (is_secret(character) or event.withdrawn or event.kind == "turning")
    ]
    # Repeats are dropped: after an undo, the restored advance may hold some new events already.
    return tuple(dict.fromkeys([*kept, *added[-RECENT_EVENTS:]]))[-RECENT_EVENTS:]
