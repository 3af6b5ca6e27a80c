"""Warnings that are added to the reply to an order, while the order can still be changed.

Most of them come with a button that puts the problem right.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from bot.services.core.consequences import GmTold
from bot.services.core.report import Caution, Remedy, Report
from bot.services.core.unit_of_work import UnitOfWork
from bot.services.core.use_case import WorkAnd
from rules.engine.orders import AnyDeed, Rest, SetRoutine, Sleep
from rules.engine.sleep_gain import earns_anything
from rules.engine.text.narrator import Narrator
from rules.engine.timeline import Timeline
from rules.engine.upcoming import ComingTest, foresee_tests
from rules.forecast import MAX_FORECAST, odds
from rules.gametime import hours
from rules.wording import listed

# Checking takes time, so in a command for a crowd only this many characters are checked.
MOST_CHECKED = 25

# A warning, and the character whom it is about. Its text does not name them yet.
CharacterCaution = tuple[Timeline, Caution]


def add_cautions(
    work: UnitOfWork, report: Report, found: Iterable[CharacterCaution]
) -> WorkAnd[Report]:
    """Add warnings to a report. Characters with the same warning are named in one line.

    If a player gave the order, a warning that only the GM may read is kept for the GM instead.
    """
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


def warn_of_certain_downfall(
    work: UnitOfWork, timelines: Sequence[Timeline]
) -> Iterator[CharacterCaution]:
    """Warn of each character whose next tests will bring a collapse or worse, whatever the dice."""
    narrator, secret = work.narrator(secrets=True), work.table.settings.secret_rolls
    for timeline in timelines[:MOST_CHECKED]:
        if fatal := _find_test_with_certain_downfall(narrator, timeline):
            caution = _describe_downfall(work, timeline, fatal.minute)
            # Unless the rules call the test grave anyway, the warning would give its target away.
            yield timeline, caution._replace(for_gm=secret and not fatal.grave)


def warn_of_sleepless_npcs(timelines: Sequence[Timeline]) -> Iterator[CharacterCaution]:
    """Warn the GM of NPCs who have neither a routine nor a rota to send them to bed."""
    for timeline in timelines:
        if timeline.character.identity.npc and not (timeline.routine or timeline.rota):
            text = "with no routine, they never go to bed."
            yield timeline, Caution(text, Remedy("nightly"), for_gm=True)


def warn_of_no_sleep_planned(
    timelines: Sequence[Timeline], *, for_good: bool
) -> Iterator[CharacterCaution]:
    """Warn of those whom nothing sends to bed: tonight or, with `for_good`, on any night."""
    for timeline in timelines:
        if timeline.routine or timeline.is_out:
            continue
        if for_good:
            text = "with no rota and no routine, they never go to bed by themselves."
            yield timeline, Caution(text, Remedy("nightly"))
        elif not timeline.activity.asleep:
            yield timeline, Caution("no sleep is planned tonight.", Remedy("sleep"))


def warn_of_useless_order(
    deed: AnyDeed, before: Timeline, after: Timeline
) -> Iterator[CharacterCaution]:
    """Warn of a routine, a rest or a sleep of a set length that won't do its job."""
    if isinstance(deed, SetRoutine):
        yield from _warn_of_too_short_routine(after)
        yield from warn_of_sleepless_npcs([after])
    elif isinstance(deed, Sleep | Rest) and deed != Sleep() and after.activity.posture != "awake":
        yield from _warn_of_useless_sleep(deed, before, after)


def _find_test_with_certain_downfall(narrator: Narrator, timeline: Timeline) -> ComingTest | None:
    """The character's worst coming test, if they are certain to be down once it is made."""
    if timeline.activity.asleep or timeline.character.benched:
        return None
    worst = next(iter(narrator.sort_worst_first(foresee_tests(timeline).coming)), None)
    is_down = timeline.simulation.is_down(timeline.body, timeline.activity)
    if worst is None or is_down or not 0 < worst.minute - timeline.now <= MAX_FORECAST:
        return None
    # Exact odds are slow, so they are worked out only for a test that already looks lost.
    looks_lost = worst.grave or worst.test.foregone or narrator.is_hopeless(worst.test)
    return worst if looks_lost and odds(timeline, worst.minute).chance == 1 else None


def _describe_downfall(work: UnitOfWork, timeline: Timeline, minute: int) -> Caution:
    """Say that the downfall is certain by this minute, and offer sleep if that would prevent it."""
    when = work.table.calendar.moment(minute, timeline.now)
    text = f"{work.rules.presentation.downfall} is certain by {when}"
    sleeper = timeline.fork()
    sleeper.sleep()
    if odds(sleeper, minute).chance == 1:
        return Caution(f"{text}, and sleep would not help.")
    return Caution(f"{text}, unless they sleep first.", Remedy("sleep"))


def _warn_of_useless_sleep(
    deed: Sleep | Rest, before: Timeline, after: Timeline
) -> Iterator[CharacterCaution]:
    """Warn if the sleep or rest that has just begun will leave the character no better off."""
    pauses_a_march = isinstance(deed, Rest) and any(test.every for test in after.called_tests)
    if pauses_a_march or earns_anything(before, after):
        return
    word = "sleep" if isinstance(deed, Sleep) else "rest"
    full, text = after.sleep_needed(), f"this {word} will earn nothing"
    if isinstance(deed, Sleep) and (after.activity.until or 0) - after.now >= full:
        yield after, Caution(f"{text}, as they are rested already.")
    else:
        yield after, Caution(f"{text}. A full sleep takes {hours(full)}.", Remedy("sleep"))


def _warn_of_too_short_routine(timeline: Timeline) -> Iterator[CharacterCaution]:
    """Warn if the routine's sleep is too short to make up for its time awake."""
    routine, sheet, simulation = timeline.routine, timeline.rules.sheet, timeline.simulation
    if not (routine and routine.asleep):
        return
    if routine.pattern == "nightly":
        awake = max(1, timeline.calendar.day_length(timeline.now) - routine.asleep)
    else:
        awake = timeline.routine_lengths(routine).awake
    tired = sheet.create(sheet.stats_of(timeline.body), awake)
    if simulation.sleep_quality(tired, routine.asleep) != "full":
        needed = hours(simulation.sleep_needed(tired))
        text = f"{hours(routine.asleep)} of sleep falls behind, as each sleep needs {needed}."
        yield timeline, Caution(text, Remedy("longer"))
