"""Checks the latest advance after the rules have changed, by an option, an upgrade or an import.

If the new rules give the same result, nothing changes. If they don't, a finished advance keeps its
old result, and an open one is played again and posted for everyone to see.
"""

from msgspec.structs import replace

from bot.services.advance import replay
from bot.services.core.consequences import Acted, Announced, RollsCalled
from bot.services.core.projection import visible
from bot.services.core.unit_of_work import UnitOfWork
from rules.engine.advance import Advance, Played, Run, play, summarise
from rules.engine.character import Character
from rules.engine.dice import Roll
from rules.gametime import LONGEST, Calendar

RUN_AGAIN = "The rules have changed, so I ran the open advance again, keeping every die that fits."


FILE_CORRECTED = (
    "I have corrected this game's rule file. A rest now survives a short break, and gives its "
    "benefit once in 24 hours. /rules has the details."
)


def after_upgrade(work: UnitOfWork) -> UnitOfWork:
    """Finish opening a game that an earlier version stored, and tell the table what changed."""
    if work.table.rule_file_corrected:
        work = work.with_table(rule_file_corrected=False)
        work = work.plus(Announced(work.world.clock, FILE_CORRECTED))
    return recheck(work) if work.world.advance and work.world.advance.unchecked else work


def recheck(work: UnitOfWork) -> UnitOfWork:
    """Play the latest advance under the rules now in force, and deal with any difference."""
    advance = work.world.advance
    if advance is None:
        return work
    runs, differing = [], set()
    for run in advance.runs:
        if run.is_history:
            runs.append(run)
        elif is_same_story(work, run, played := play_under_new_rules(work, advance, run)):
            fresh = summarise(run.start, played)
            runs.append(fresh if run.waiting_at is not None else replace(fresh, end=run.end))
        elif advance.waiting:
            runs.append(replace(run, waiting_at=None, event_count=0))
            differing.add(run.start.id)
        else:
            runs.append(replace(run, is_history=True))
    recent = tuple(item for item in advance.recent if item[0] not in differing)
    again = replace(advance, runs=tuple(runs), recent=recent, unchecked=False)
    if not differing:
        return work.with_world(advance=again)
    if any(run.start.id in differing for run in visible(runs)):
        work = work.plus(Announced(work.world.clock, RUN_AGAIN), RollsCalled())
    answers = {key: answer for key, answer in replay.everyone(again).items() if key in differing}
    if not work.all_of(Acted):
        work = work.plus(Acted("ran the advance again under changed rules"))
    return replay.play_further(work, again, answers)[0]


def reschedule_for_new_day_length(work: UnitOfWork, old: Calendar) -> UnitOfWork:
    """Move routines, rotas and daily reminders to fit a calendar whose days have a new length."""
    new, now = work.table.calendar, work.world.clock

    def same_time_of_day(minute: int) -> int:
        """Move a future minute to keep its day and time of day, but not into the past."""
        later = new.on_day(old.day(minute), old.minute_of_day(minute))
        return minute if minute <= now else max(now + 1, later)

    def in_new_days(minutes: int, at: int) -> int:
        """A gap of whole old days becomes as many new days. Any other gap stays as it is.

        It measures by tomorrow, because today may still have the length that it began with.
        """
        tomorrow = old.day(now) + 1
        days, rest = divmod(minutes, old.day_length(max(at, old.midnight(tomorrow))))
        return minutes if rest else min(LONGEST, days * new.day_length(new.midnight(tomorrow)))

    def with_new_times(character: Character) -> Character:
        routine, rota = character.routine, character.rota
        if routine and routine.pattern == "nightly" and routine.bedtime is not None:
            bedtime = same_time_of_day(routine.bedtime)
            routine = replace(routine, at=new.minute_of_day(bedtime), bedtime=bedtime)
        # A rota with no pause between rounds keeps its hours, or a longer day would leave a gap.
        if rota and rota.every > rota.length:
            every = max(rota.length, in_new_days(rota.every, rota.next_start))
            rota = replace(rota, next_start=same_time_of_day(rota.next_start), every=every)
        return replace(character, routine=routine, rota=rota)

    reminders = []
    for reminder in work.table.reminders:
        if (due := reminder.next_due(work.world.reminded_until)) is not None:
            every = reminder.every and in_new_days(reminder.every, due)
            reminder = replace(reminder, at=same_time_of_day(due), every=every)
        reminders.append(reminder)
    work = work.with_reminders(reminders)
    if advance := work.world.open_advance:
        runs = tuple(replace(run, start=with_new_times(run.start)) for run in advance.runs)
        return recheck(work.with_world(advance=replace(advance, runs=runs)))
    moved_ones = [after for c in work.world.playing if (after := with_new_times(c)) != c]
    return recheck(work.with_timelines([work.timeline(character) for character in moved_ones]))


def play_under_new_rules(work: UnitOfWork, advance: Advance, run: Run) -> Played:
    """Play a run again under today's rules, on the dice that it has.

    Export format 1 stored no roll for a test whose result was certain, so this doesn't stop at one.
    """
    return play(
        work.timeline(run.start, advance.start),
        advance,
        run.known_rolls,
        lambda minute, test: Roll() if test.foregone and minute != run.waiting_at else None,
    )


def is_same_story(work: UnitOfWork, run: Run, played: Played) -> bool:
    """Whether playing a run again used the same dice, and left the character the same."""
    timeline, summary = played.timeline, work.rules.sheet.summary
    return (
        {key for key, roll in run.rolls.items() if roll.faces} <= played.rolls.keys()
        and run.waiting_at == (timeline.now if played.waiting else None)
        and summary(timeline.body) == summary(run.end.body)
        and _sleep_state(timeline.character) == _sleep_state(run.end)
    )


def _sleep_state(character: Character) -> object:
    """The parts of a character's sleep that can be compared: those that every version stored."""
    activity, routine = character.activity, character.routine
    bedtime = routine.bedtime if routine and not activity.asleep else None
    return activity.posture, activity.since, activity.until, activity.knockout_until, bedtime
