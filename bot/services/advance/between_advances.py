"""Plays the time that a running clock adds after the end of the latest advance."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from bot.services.advance import replay
from bot.services.core.consequences import CharacterEvents
from bot.services.core.unit_of_work import UnitOfWork
from bot.services.core.use_case import WorkAnd
from rules.engine.advance import Advance, play
from rules.engine.character import Character
from rules.engine.dice import AssumedPass, Roll, Roller, as_if_passed, no_dice
from rules.engine.obeying import obey
from rules.engine.orders import Order
from rules.engine.timeline import Timeline

# The stored campaign keeps only the latest of a running clock's rolls, so that it stays small.
CLOCK_ROLLS_KEPT = 2000


def pass_new_time(
    work: UnitOfWork, characters: Sequence[Character], since: int
) -> WorkAnd[replay.News]:
    """Play these characters from `since` to the campaign clock. The bot rolls any test."""
    return _bring_forward(work, characters, since, _bots_dice(work), (), is_new_time=True)


def play_again(work: UnitOfWork, ids: Collection[int], *, may_roll: bool) -> WorkAnd[replay.News]:
    """Play the time after the advance again, for characters whose part in it has changed.

    A re-roll, for example, leaves a character at the advance's end, though the clock has run on.
    """
    advance = work.world.advance
    assert advance is not None
    characters = [character for character in work.world.characters if character.id in ids]
    orders = [order for order in work.world.later_orders if (order.given_at or 0) > advance.end]
    dice = _bots_dice(work) if may_roll else as_if_passed
    return _bring_forward(work, characters, advance.end, dice, orders, is_new_time=False)


def catch_up_without_dice(
    work: UnitOfWork, characters: Sequence[Character], since: int
) -> WorkAnd[replay.News]:
    """Bring restored characters up to the campaign clock after an undo.

    An undo never makes the bot roll, so a test that has no dice yet counts as passed.
    """
    return _bring_forward(work, characters, since, as_if_passed, (), is_new_time=False)


def clock_rolls(work: UnitOfWork) -> dict[int, dict[str, Roll]]:
    """The dice already rolled for tests after the advance's end, by character id and roll key.

    They come from a running clock, or were put aside when the advance was stopped early.
    """
    rolls: dict[int, dict[str, Roll]] = defaultdict(dict)
    for run in work.world.advance.runs if work.world.advance else ():
        rolls[run.start.id] |= run.unused_rolls
    for character_id, key, roll in work.world.clock_rolls:
        rolls[character_id][key] = roll
    return rolls


def _bots_dice(work: UnitOfWork) -> Roller:
    return replay.NewDice(work, no_dice, bot_rolls=True)


def _bring_forward(
    work: UnitOfWork,
    characters: Sequence[Character],
    since: int,
    dice: Roller,
    orders: Sequence[Order],
    *,
    is_new_time: bool,
) -> WorkAnd[replay.News]:
    """Play each character from `since` to the campaign clock, and log what is new.

    If `is_new_time`, every event is new. Otherwise this time was played and logged before, and only
    tests that got new dice are logged.
    """
    until, earlier = max(since, work.world.destination), clock_rolls(work)
    moved, stories, news, drawn = [], [], [], []
    for character in characters:
        timeline, known = work.timeline(character, since), earlier[character.id]
        theirs = [order for order in orders if order.character_id == character.id]
        rolls = _play_to(timeline, until, known, dice, theirs)
        new = {key: roll for key, roll in rolls.items() if known.get(key) != roll}
        real = {key: roll for key, roll in new.items() if not isinstance(roll, AssumedPass)}
        drawn += [(character.id, key, roll) for key, roll in real.items()]
        events = [event for event in timeline.events if is_new_time or event.roll_key in real]
        assumed = [event for event in timeline.events if replay.is_assumed(event)]
        news += [(character, event) for event in (*events, *assumed) if event.kind != "routine"]
        moved.append(timeline.character)
        if events or timeline.chart_points[1:] or not is_new_time:
            stories.append(
                CharacterEvents(
                    moved[-1], replay.worth_logging(timeline, events), timeline.chart_points
                )
            )
    kept = (*work.world.clock_rolls, *drawn)[-CLOCK_ROLLS_KEPT:]
    return work.with_characters(moved).with_world(clock_rolls=kept).plus(*stories), news


def _play_to(
    timeline: Timeline, until: int, known: dict[str, Roll], dice: Roller, orders: Sequence[Order]
) -> dict[str, Roll]:
    """Play on to `until`, obeying each order at the minute it was given. Returns the rolls used."""
    stretch, rolls = Advance(timeline.now, until, "auto", ()), dict[str, Roll]()
    for order in orders:
        rolls |= play(timeline, stretch, known, dice, order.given_at).rolls
        obey(timeline, order)
    return rolls | play(timeline, stretch, known, dice).rolls
