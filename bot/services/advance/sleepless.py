"""Finds player characters whom nobody has sent to bed, so that the GM is warned before one dies."""

from msgspec.structs import replace

from bot.services.core.unit_of_work import UnitOfWork
from bot.services.core.use_case import WorkAnd
from rules.engine.advance import Advance, Run, play
from rules.engine.character import Character
from rules.engine.dice import as_if_passed
from rules.engine.silent_timeline import SilentTimeline
from rules.engine.timeline import Timeline
from rules.gametime import HOUR

TOO_LONG_AWAKE = 40 * HOUR


def in_advance(work: UnitOfWork, since: int) -> WorkAnd[list[Character]]:
    """Those whom the latest advance keeps awake too long after the minute `since`.

    Each is returned only once for one stretch without sleep, so that the GM is warned once.
    """
    advance = work.world.advance
    assert advance is not None
    runs = () if advance.mode == "downtime" else advance.runs
    found = (_first_too_long(work, advance, run, since) for run in runs if _has_no_plan(run.start))
    return _not_yet_told(work, [timeline for timeline in found if timeline])


def at_present(work: UnitOfWork) -> WorkAnd[list[Character]]:
    """Like `in_advance`, for a running clock: those who have been awake too long right now."""
    awake = work.rules.sheet.minutes_awake
    playing = (one for one in work.world.playing if _has_no_plan(one))
    overdue = [work.timeline(one) for one in playing if awake(one.body) > TOO_LONG_AWAKE]
    return _not_yet_told(work, [one for one in overdue if _is_up_too_long(one)])


def _has_no_plan(character: Character) -> bool:
    return not (character.identity.npc or character.routine or character.rota)


def _is_up_too_long(timeline: Timeline) -> bool:
    is_up = not (timeline.activity.asleep or timeline.is_out or timeline.situation.suspended)
    return is_up and timeline.watch is None and timeline.minutes_awake > TOO_LONG_AWAKE


def _first_too_long(work: UnitOfWork, advance: Advance, run: Run, since: int) -> Timeline | None:
    """The character's timeline at the first minute that they are up too long. None if never.

    This uses the dice rolled so far, and assumes that later tests are passed.
    """
    timeline = SilentTimeline.copy_of(work.timeline(run.start, advance.start))
    minute = since + 1
    while minute <= advance.end and not timeline.is_out:
        play(timeline, replace(advance, mode="auto"), run.known_rolls, as_if_passed, until=minute)
        if _is_up_too_long(timeline):
            return timeline
        if timeline.activity.asleep or timeline.watch or timeline.situation.suspended:
            minute = max(minute + 1, timeline.next_plan() or advance.end + 1)
        else:
            minute += TOO_LONG_AWAKE + 1 - timeline.minutes_awake
    return None


def _not_yet_told(work: UnitOfWork, found: list[Timeline]) -> WorkAnd[list[Character]]:
    """Keep those of whom the GM has not been warned since they last woke, and note the warning."""
    told = work.world.sleepless_since
    stretches = {one.character.id: one.now - one.minutes_awake for one in found}
    new = [
        one.character for one in found if told.get(one.character.id) != stretches[one.character.id]
    ]
    return (work.with_world(sleepless_since=told | stretches) if new else work), new
