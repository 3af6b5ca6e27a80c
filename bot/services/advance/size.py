"""An advance that is too much work is refused as it starts, so that none can get stuck later."""

from bot.services.core.stored import limits
from bot.services.core.unit_of_work import UnitOfWork
from rules.engine.advance import Advance, play
from rules.engine.character import Character
from rules.engine.dice import as_if_passed
from rules.engine.effort import Effort, OutOfEffort
from rules.engine.silent_timeline import SilentTimeline
from rules.errors import Refusal
from rules.gametime import DAY, LONGEST

# An advance with no more events than this is within every limit, so it needs no further check.
ALWAYS_SMALL = limits.MAX_ADVANCE_DICE // 2
# The fewest minutes between tests, in any ruleset, for a character who is awake and has no plans.
CALM_GAP = 10


def check_size(work: UnitOfWork, planned: Advance) -> None:
    minutes = planned.end - planned.start
    if minutes > LONGEST:
        raise Refusal("One advance spans ten years at most. Finish this one first.")
    most_events = sum(
        minutes / CALM_GAP if _is_awake_without_plans(run.start) else minutes
        for run in planned.runs
    )
    if planned.mode == "downtime" or most_events <= ALWAYS_SMALL:
        return
    if limit := _limit_passed_by_estimate(work, planned, minutes) or _limit_passed_in_a_trial(
        work, planned
    ):
        raise Refusal(f"One advance plays at most {limit}. Split it, or use mode: downtime.")


def _is_awake_without_plans(character: Character) -> bool:
    plans = character.routine, character.watch, character.rota, character.called_tests
    return character.activity.posture == "awake" and not any(plans)


def _limit_passed_by_estimate(work: UnitOfWork, planned: Advance, minutes: int) -> str:
    """The limit that simple arithmetic shows the advance to pass, in words. Empty if none."""
    if len(planned.runs) * minutes > limits.MAX_CHARACTER_DAYS * DAY:
        return f"{limits.MAX_CHARACTER_DAYS:,} days, summed over its characters"
    work.effort.spend(10 * len(planned.runs))
    gaps = (
        work.rules.simulation.shortest_gap_between_rolls(run.start.body) for run in planned.runs
    )
    if sum(minutes // gap for gap in gaps if gap) > limits.MAX_ADVANCE_DICE:
        return f"{limits.MAX_ADVANCE_DICE:,} dice"
    bedtimes = 0
    for run in planned.runs:
        if (routine := run.start.routine) and routine.pattern != "nightly":
            awake, asleep = work.timeline(run.start).routine_lengths(routine)
            # While on a rota, a character skips the routine's sleeps, so its bedtimes come faster.
            on_watch = min(minutes, run.start.watch.until - planned.start) if run.start.watch else 0
            bedtimes += on_watch // awake + (minutes - on_watch) // (awake + (asleep or awake // 2))
    too_many = bedtimes > limits.MAX_ROUTINE_SLEEPS
    return f"{limits.MAX_ROUTINE_SLEEPS:,} routine sleeps" if too_many else ""


def _limit_passed_in_a_trial(work: UnitOfWork, planned: Advance) -> str:
    """The limit that the advance passes when it is tried out, in words. Empty if none.

    The trial passes every test, since a character who never collapses makes about the most work.
    """
    allowance, rolls = Effort(limits.MAX_ADVANCE_STEPS, within=work.effort), 0
    rules, calendar = work.rules, work.table.calendar
    try:
        for run in planned.runs:
            timeline = SilentTimeline(rules, run.start, planned.start, calendar, allowance)
            rolls += len(play(timeline, planned, {}, as_if_passed).rolls)
            if rolls > limits.MAX_ADVANCE_DICE:
                return f"{limits.MAX_ADVANCE_DICE:,} dice"
    except OutOfEffort:
        if allowance.left >= 0:
            raise
        return f"{limits.MAX_ADVANCE_STEPS:,} tests, sleeps and other happenings"
    return ""
