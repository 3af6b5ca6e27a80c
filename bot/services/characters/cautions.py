"""Warnings that come with an order, while it can still be changed. Each says what would fix it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from bot.services.core.consequences import GmTold
from bot.services.core.report import Caution, Remedy, Report
from bot.services.core.unit_of_work import UnitOfWork
from bot.services.core.use_case import WorkAnd
from rules.engine import plan
from rules.engine.character import Activity, Dose, Effect
from rules.engine.dice import as_if_passed
from rules.engine.orders import AnyDeed, Rest, SetRoutine, Sleep
from rules.engine.silent_timeline import SilentTimeline
from rules.engine.timeline import Timeline
from rules.engine.upcoming import end_of_activity, foresee_tests
from rules.forecast import MAX_FORECAST, odds
from rules.gametime import DAY, hours
from rules.wording import listed

# A command for a crowd is checked for this many.
MOST_CHECKED = 25
_CLOCKS_HELD = Effect(Dose("held", None, suspends=True), None)

Found = tuple[Timeline, Caution]


def cautioned(work: UnitOfWork, report: Report, found: Iterable[Found]) -> WorkAnd[Report]:
    """Like cautions become one. A secret one goes to the GM, whoever gave the order."""
    alike: dict[Caution, list[Timeline]] = defaultdict(list)
    for timeline, caution in found:
        alike[caution.about(timeline)].append(timeline)
    for caution, timelines in alike.items():
        characters = [timeline.character for timeline in timelines]
        text = f"{listed([character.name for character in characters], most=4)}: {caution.text}"
        if caution.for_gm and not work.is_gm:
            work = work.plus(GmTold(text))
        else:
            ids = tuple(character.id for character in characters)
            remedy = caution.remedy and Remedy(caution.remedy.action, ids)
            report.cautions.append(caution._replace(text=text, remedy=remedy))
    return work, report


def about_state(work: UnitOfWork, timelines: Sequence[Timeline]) -> Iterator[Found]:
    """A downfall that no die can prevent, at the next test."""
    narrator, secret = work.narrator(secrets=True), work.table.settings.secret_rolls
    for timeline in timelines[:MOST_CHECKED]:
        if timeline.activity.asleep or timeline.character.benched:
            continue
        coming = foresee_tests(timeline).coming
        worst = next(iter(narrator.sort_worst_first(coming)), None)
        is_down = timeline.simulation.is_down(timeline.body, timeline.activity)
        if worst is None or is_down or not 0 < worst.minute - timeline.now <= MAX_FORECAST:
            continue
        is_doomed = worst.grave or worst.test.foregone or narrator.is_hopeless(worst.test)
        if is_doomed and odds(timeline, worst.minute).chance == 1:
            when = work.table.calendar.moment(worst.minute, timeline.now)
            text = f"{work.rules.presentation.downfall} is certain by {when}"
            sleeper = timeline.fork()
            sleeper.sleep()
            if odds(sleeper, worst.minute).chance == 1:
                caution = Caution(f"{text}, and sleep would not help.")
            else:
                caution = Caution(f"{text}, unless they sleep first.", Remedy("sleep"))
            yield timeline, caution._replace(for_gm=secret and not worst.grave)


def about_npcs(timelines: Sequence[Timeline]) -> Iterator[Found]:
    for timeline in timelines:
        if timeline.character.identity.npc and not (timeline.routine or timeline.rota):
            yield (
                timeline,
                Caution("with no routine, they never go to bed.", Remedy("nightly"), True),
            )


def about_no_plan(timelines: Sequence[Timeline], *, for_good: bool) -> Iterator[Found]:
    """Who will never get to bed: tonight or, with `for_good`, on the nights after it too."""
    for timeline in timelines:
        if timeline.routine or timeline.is_out:
            continue
        if for_good:
            text = "with no rota and no routine, they never go to bed by themselves."
            yield timeline, Caution(text, Remedy("nightly"))
        elif not timeline.activity.asleep:
            yield timeline, Caution("no sleep is planned tonight.", Remedy("sleep"))


def about_order(deed: AnyDeed, before: Timeline, after: Timeline) -> Iterator[Found]:
    if isinstance(deed, SetRoutine):
        yield from _about_routine(after)
        yield from about_npcs([after])
    elif isinstance(deed, Sleep | Rest) and deed != Sleep() and after.activity.posture != "awake":
        yield from _about_lying_down(before, after, "sleep" if isinstance(deed, Sleep) else "rest")


def _about_lying_down(before: Timeline, after: Timeline, word: str) -> Iterator[Found]:
    if _earned(after) != _earned(before, idle_until=_end_of(after)):
        return
    full, text = after.sleep_needed(), f"this {word} will earn nothing"
    if word == "sleep" and (after.activity.until or 0) - after.now >= full:
        yield after, Caution(f"{text}, as they are rested already.")
    else:
        yield after, Caution(f"{text}. A full sleep takes {hours(full)}.", Remedy("sleep"))


def _about_routine(timeline: Timeline) -> Iterator[Found]:
    routine, sheet, simulation = timeline.routine, timeline.rules.sheet, timeline.simulation
    if not (routine and routine.asleep):
        return
    if routine.pattern == "nightly":
        awake = max(1, timeline.calendar.day_length(timeline.now) - routine.asleep)
    else:
        awake, _ = timeline.routine_lengths(routine)
    tired = sheet.create(sheet.stats_of(timeline.body), awake)
    if simulation.sleep_quality(tired, routine.asleep) != "full":
        needed = hours(simulation.sleep_needed(tired))
        text = f"{hours(routine.asleep)} of sleep falls behind, as each sleep needs {needed}."
        yield timeline, Caution(text, Remedy("longer"))


def _end_of(timeline: Timeline) -> int:
    return min(timeline.now + DAY, end_of_activity(timeline) or timeline.now + DAY)


def _earned(timeline: Timeline, idle_until: int | None = None) -> object:
    """How they stand after it, or after idling so long. Clocks are held, so no test comes."""
    later, until = SilentTimeline.copy_of(timeline), idle_until or _end_of(timeline)
    later.effects, later.called_tests = (_CLOCKS_HELD,), ()
    if idle_until:
        plan.drop_everything(later)
        later.activity = Activity(since=later.now)
    elif later.activity.posture == "resting":
        plan.drop_everything(later)
    later.run(until, as_if_passed)
    plan.drop_everything(later)
    if later.activity.asleep:
        later.get_up()
    later.run(min(until + DAY, later.activity.until or until), as_if_passed)
    return later.gauge, later.minutes_awake, later.simulation.state_to_compare(later.body)
