"""When the rules change under an advance: by an option, an upgrade or an import.

If they tell the same story, it goes on unchanged. If not, a finished advance stays as it was told,
and an open one is run again for all to see.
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
    """For a game that an earlier version stored."""
    if work.table.rule_file_corrected:
        work = work.with_table(rule_file_corrected=False)
        work = work.plus(Announced(work.world.clock, FILE_CORRECTED))
    return recheck(work) if work.world.advance and work.world.advance.unchecked else work


def recheck(work: UnitOfWork) -> UnitOfWork:
    advance = work.world.advance
    if advance is None:
        return work
    runs, differing = [], set()
    for run in advance.runs:
        if run.is_history:
            runs.append(run)
        elif is_same_story(work, run, played := retell(work, advance, run)):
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
    return replay.carry_on(work, again, answers)[0]


def under_new_day_length(work: UnitOfWork, old: Calendar) -> UnitOfWork:
    """Nightly routines, and rotas and reminders that repeat in whole days, follow the new day."""
    new, now = work.table.calendar, work.world.clock

    def moved(minute: int) -> int:
        """The same time of day on the same day, and never into the past."""
        later = new.on_day(old.day(minute), old.minute_of_day(minute))
        return minute if minute <= now else max(now + 1, later)

    def stretched(minutes: int, at: int) -> int:
        """Today may keep an older length than the days after it, so it is not the measure."""
        tomorrow = old.day(now) + 1
        days, rest = divmod(minutes, old.day_length(max(at, old.midnight(tomorrow))))
        return minutes if rest else min(LONGEST, days * new.day_length(new.midnight(tomorrow)))

    def following(character: Character) -> Character:
        routine, rota = character.routine, character.rota
        if routine and routine.pattern == "nightly" and routine.bedtime is not None:
            bedtime = moved(routine.bedtime)
            routine = replace(routine, at=new.minute_of_day(bedtime), bedtime=bedtime)
        # One that goes round the clock keeps its hours, or a longer day would leave a gap.
        if rota and rota.every > rota.length:
            every = max(rota.length, stretched(rota.every, rota.next_start))
            rota = replace(rota, next_start=moved(rota.next_start), every=every)
        return replace(character, routine=routine, rota=rota)

    reminders = []
    for reminder in work.table.reminders:
        if (due := reminder.next_due(work.world.reminded_until)) is not None:
            every = reminder.every and stretched(reminder.every, due)
            reminder = replace(reminder, at=moved(due), every=every)
        reminders.append(reminder)
    work = work.with_reminders(reminders)
    if advance := work.world.open_advance:
        runs = tuple(replace(run, start=following(run.start)) for run in advance.runs)
        return recheck(work.with_world(advance=replace(advance, runs=runs)))
    moved_ones = [after for c in work.world.playing if (after := following(c)) != c]
    return recheck(work.with_timelines([work.timeline(character) for character in moved_ones]))


def retell(work: UnitOfWork, advance: Advance, run: Run) -> Played:
    """A replay that doesn't stop at a foregone test, for which version 1 stored nothing."""
    return play(
        work.timeline(run.start, advance.start),
        advance,
        run.known_rolls,
        lambda minute, test: Roll() if test.foregone and minute != run.waiting_at else None,
    )


def is_same_story(work: UnitOfWork, run: Run, played: Played) -> bool:
    timeline, summary = played.timeline, work.rules.sheet.summary
    return (
        {key for key, roll in run.rolls.items() if roll.faces} <= played.rolls.keys()
        and run.waiting_at == (timeline.now if played.waiting else None)
        and summary(timeline.body) == summary(run.end.body)
        and _day_to_day(timeline.character) == _day_to_day(run.end)
    )


def _day_to_day(character: Character) -> object:
    """What the table has been told of their sleep. Earlier versions stored no more than this."""
    activity, routine = character.activity, character.routine
    bedtime = routine.bedtime if routine and not activity.asleep else None
    return activity.posture, activity.since, activity.until, activity.knockout_until, bedtime
