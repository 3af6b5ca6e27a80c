"""Time off: no tests, and all the sleep that anyone needs."""

from collections.abc import Iterator

from rules.engine import plan
from rules.engine.character import Dose, Effect, RepeatingRota, Routine
from rules.engine.dice import Roller, Test
from rules.engine.facts import SkippedNights
from rules.engine.timeline import Timeline
from rules.gametime import DAY, WEEK

# The timeline chart shows this much, so these last nights are always played.
CHARTED = WEEK


def take_downtime(timeline: Timeline, until: int, roller: Roller) -> Test | None:
    """Sleep until rested, then once a day, with the last night ending on arrival.

    Awake clocks stand still throughout, so nobody arrives tired. Like `Timeline.run`, it stops at
    a test that `roller` leaves open, and returns it.
    """
    routine, rota = timeline.routine, timeline.rota
    plan.drop_everything(timeline)
    leisure = Effect(Dose("downtime", DAY, suspends=True), until + 1)
    timeline.effects = (*timeline.effects, leisure)
    waiting = None
    for stop in [until] if timeline.is_out else _stops(timeline, until):
        if waiting := timeline.run(stop, roller):
            break
    timeline.effects = tuple(effect for effect in timeline.effects if effect is not leisure)
    if not waiting:
        timeline.body = timeline.simulation.after_downtime(timeline.body)
    _take_up_again(timeline, routine, rota)
    return waiting


def _take_up_again(timeline: Timeline, routine: Routine | None, rota: RepeatingRota | None) -> None:
    """A rota has kept its rhythm meanwhile, so they join whatever round is under way."""
    if routine:
        timeline.routine = routine
        plan.give_up_tonight(timeline)
        plan.set_next_bedtime(timeline)
    if rota:
        timeline.rota = rota
        now = timeline.now
        plan.start_round(timeline, rota, now - (now - rota.next_start) % rota.every)


def _stops(timeline: Timeline, until: int) -> Iterator[int]:
    """Send the character to bed when it is time, and yield each moment to run on to.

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
    """There always is one, since downtime is itself an effect."""
    return min(effect.until for effect in timeline.effects if effect.until is not None)
