"""Time that passes for characters outside any advance, under a running clock."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from bot.services.advance import replay
from bot.services.core.events import Happened
from bot.services.core.unit_of_work import UnitOfWork
from bot.services.core.use_case import Change
from rules.engine.advance import Advance, play
from rules.engine.character import Character
from rules.engine.dice import Roll, no_dice

CLOCK_ROLLS_KEPT = 2000


def bring_forward(
    work: UnitOfWork, characters: Sequence[Character], since: int, *, first_time: bool = False
) -> Change[replay.News]:
    """Play characters from `since` up to everyone else, with the bot rolling whatever comes.

    Unless it is the `first_time`, the log has told that stretch before, and gets only new rolls.
    """
    stretch = Advance(since, max(since, work.world.destination), "auto", ())
    fresh, earlier = replay.roller(work, no_dice, automatic=True), clock_rolls(work)
    moved, stories, news, drawn = [], [], [], []
    for character in characters:
        if character.benched:
            moved.append(character)
            continue
        known = earlier[character.id]
        played = play(work.timeline(character, since), stretch, known, fresh)
        timeline = played.timeline
        new = {key: roll for key, roll in played.rolls.items() if known.get(key) != roll}
        drawn += [(character.id, key, roll) for key, roll in new.items()]
        events = [event for event in timeline.events if first_time or event.roll_key in new]
        news += [(character, event) for event in events if event.kind != "routine"]
        character = timeline.character
        if not character.hidden and any(event.kind != "routine" for event in timeline.events):
            character = replace(character, changes=character.changes + 1)
        moved.append(character)
        if events or timeline.marks[1:] or not first_time:
            stories.append(
                Happened(character, replay.worth_logging(timeline, events), timeline.marks)
            )
    kept = (*work.world.clock_rolls, *drawn)[-CLOCK_ROLLS_KEPT:]
    return work.with_characters(moved).with_world(clock_rolls=kept).plus(*stories), news


def clock_rolls(work: UnitOfWork) -> dict[int, dict[str, Roll]]:
    rolls: dict[int, dict[str, Roll]] = defaultdict(dict)
    for character_id, key, roll in work.world.clock_rolls:
        rolls[character_id][key] = roll
    return rolls
