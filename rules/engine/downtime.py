"""Downtime, such as a voyage: no fatigue tests, and all the sleep that anyone needs."""

from collections.abc import Generator, Iterator

from rules.engine import plan
from rules.engine.character import Dose, Effect, RepeatingRota, Routine
from rules.engine.dice import Test
from rules.engine.facts import SkippedNights
from rules.engine.timeline import Timeline
from rules.gametime import DAY, WEEK

# The chart in `/log` shows the last week, so the nights of that week are never skipped.
CHARTED = WEEK


def tests_in_downtime(timeline: Timeline, until: int) -> Generator[Test, None, None]:
    """Have the character sleep until rested, and then once a day, with a last night up to `until`.

    Hours awake don't count meanwhile, so nobody arrives tired. Like `Timeline.tests_until`, this
    pauses at each roll, such as one for regaining points. A caller who stops early must close the
    generator, which gives the character their routine and rota back.
    """
    routine, rota = timeline.routine, timeline.rota
    plan.drop_everything(timeline)
    leisure = Effect(Dose("downtime", DAY, suspends=True), until + 1)
    timeline.effects = (*timeline.effects, leisure)
    try:
        for stop in [until] if timeline.is_out else _bedtimes_and_mornings(timeline, until):
            yield from timeline.tests_until(stop)
        timeline.body = timeline.simulation.after_downtime(timeline.body)
    finally:
        timeline.effects = tuple(effect for effect in timeline.effects if effect is not leisure)
        _restore_plan(timeline, routine, rota)


def _restore_plan(timeline: Timeline, routine: Routine | None, rota: RepeatingRota | None) -> None:
    """A rota has kept its hours meanwhile, so the character joins the round that is under way."""
    if routine:
        timeline.routine = routine
        plan.give_up_tonight(timeline)
        plan.set_next_bedtime(timeline)
    if rota:
        timeline.rota = rota
        now = timeline.now
        plan.start_round(timeline, rota, now - (now - rota.next_start) % rota.every)


def _bedtimes_and_mornings(timeline: Timeline, until: int) -> Iterator[int]:
    """Yield each minute that the caller should play on to, and start a sleep at each bedtime.

    Nights that would change nothing are skipped, so a year costs no more than a fortnight.
    """
    timeline.sleep()
    while timeline.activity.posture != "awake" and timeline.now < until:
        yield min(until, timeline.activity.until or until)
    rested = timeline.simulation.after_downtime(timeline.body)
    night = max(plan.NIGHT, timeline.simulation.sleep_needed(rested))
    day = timeline.calendar.day_length(until)
    previous_morning, was_full = None, False
    while (morning := until - (until - timeline.now - night) // day * day) <= until:
        body_before = timeline.body
        yield morning - night
        if previous_morning is not None and (skipped := (morning - previous_morning) // day - 1):
            timeline.record(SkippedNights(skipped, skipped if was_full else 0), "routine")
        events_before = len(timeline.events)
        timeline.sleep(night, "downtime")
        yield morning
        previous_morning = morning
        was_full = any(event.earned == "full" for event in timeline.events[events_before:])
        if timeline.body == body_before:
            yield max(timeline.now, min(_next_end_of_an_effect(timeline), until - CHARTED) - night)
    yield until


def _next_end_of_an_effect(timeline: Timeline) -> int:
    """At least one effect has an end, because downtime is itself held as an effect."""
    return min(effect.until for effect in timeline.effects if effect.until is not None)
