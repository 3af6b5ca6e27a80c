"""What a sleep earns, on waking."""

from msgspec.structs import replace

from rules.dark_heresy.body import Acolyte, fresh
from rules.dark_heresy.ladder_and_willpower import INTELLIGENCE_STEP, change_fatigue
from rules.dark_heresy.options import Options
from rules.engine.character import Activity
from rules.engine.facts import Quality, Ruled
from rules.engine.ruleset import Outcome
from rules.gametime import HOUR

SHORT_SLEEP = 4 * HOUR
INTELLIGENCE_WAIT = 20 * HOUR


def normal_sleep(body: Acolyte, options: Options) -> int:
    return max(HOUR, options.sleep - body.sheet.wpb * HOUR)


def quality(body: Acolyte, minutes: int, options: Options) -> Quality:
    if minutes >= normal_sleep(body, options):
        return "full"
    return "short" if minutes >= SHORT_SLEEP else "nap"


def wake(body: Acolyte, sleep: Activity, now: int, options: Options) -> Outcome[Acolyte]:
    slept = now - sleep.since
    kind = quality(body, slept, options)
    if kind == "full" or (sleep.knockout and not sleep.knocked_out(now)):
        outcome = _rested(body, options, full=kind == "full")
    else:
        body = change_fatigue(body, -(slept // HOUR), options.collapse, exertion=False).body
        if slept > HOUR:
            body = replace(body, willpower_awake=0, willpower_tests=0)
        nap = Outcome(body, (Ruled("nap"),) if slept else ())
        outcome = _short(body, slept, options) if kind == "short" else nap
    if sleep.knockout == "coma" and sleep.knocked_out(now):
        outcome.facts += (Ruled("coma cut short"),)
    outcome.earned = kind if slept else None
    return outcome


def _rested(body: Acolyte, options: Options, *, full: bool) -> Outcome[Acolyte]:
    loss, wait, shift = body.intelligence_loss, body.intelligence_wait, 0
    if full and loss and not wait:
        shift, wait = -INTELLIGENCE_STEP, INTELLIGENCE_WAIT
    after = replace(
        fresh(body.sheet, options.grace),
        intelligence_loss=max(0, loss + shift),
        intelligence_wait=wait,
    )
    return Outcome(after, (Ruled("full sleep" if full else "slept off"),), shift=shift)


def _short(body: Acolyte, slept: int, options: Options) -> Outcome[Acolyte]:
    if options.short_sleep == "delay":
        delay = body.sheet.tb * HOUR
        ladder = replace(body.ladder, due=body.ladder.due + delay)
        return Outcome(replace(body, ladder=ladder), (Ruled("test put off", delay),))
    missed = normal_sleep(body, options) - slept if options.short_sleep == "carry-over" else 0
    due, step = fresh(body.sheet, options.grace).ladder.due, max(1, body.ladder.last_taken)
    # However short the GM makes the waking day, no test is overdue on waking.
    awake = min(body.awake, missed, due - 1)
    after = replace(body, awake=awake, ladder=replace(body.ladder, due=due, step=step))
    return Outcome(after, (Ruled("test repeats", step),))
