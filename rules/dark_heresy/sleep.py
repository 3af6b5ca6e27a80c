"""What a Dark Heresy character gains from a sleep. They gain it all as they wake."""

from msgspec.structs import replace

from rules.dark_heresy.body import Acolyte, rested_body
from rules.dark_heresy.ladder_and_willpower import INTELLIGENCE_STEP, change_fatigue
from rules.dark_heresy.options import Options
from rules.engine.character import Activity
from rules.engine.facts import Quality, Ruled
from rules.engine.ruleset import Outcome
from rules.gametime import HOUR

# A sleep of less than this is only a nap.
SHORT_SLEEP = 4 * HOUR
# Int comes back once a night, which we take to mean at least this long after it last did.
INTELLIGENCE_WAIT = 20 * HOUR


def full_sleep_length(body: Acolyte, options: Options) -> int:
    return max(HOUR, options.base_sleep - body.sheet.wpb * HOUR)


def sleep_quality(body: Acolyte, minutes: int, options: Options) -> Quality:
    if minutes >= full_sleep_length(body, options):
        return "full"
    return "short" if minutes >= SHORT_SLEEP else "nap"


def wake_up(body: Acolyte, sleep: Activity, now: int, options: Options) -> Outcome[Acolyte]:
    """End a sleep at the minute `now`, and give the character what a sleep that long earns."""
    slept = now - sleep.since
    quality = sleep_quality(body, slept, options)
    is_knockout_over = sleep.knockout and not sleep.knocked_out(now)
    if quality == "full" or is_knockout_over:
        outcome = _wake_rested(body, options, is_full_sleep=quality == "full")
    else:
        body = _recover_in_part(body, slept, options)
        if quality == "short":
            outcome = _put_off_toughness_test(body, slept, options)
        else:
            outcome = Outcome(body, (Ruled("nap"),) if slept else ())
    if sleep.knockout == "coma" and sleep.knocked_out(now):
        outcome.facts += (Ruled("coma cut short"),)
    outcome.earned = quality if slept else None
    return outcome


def _wake_rested(body: Acolyte, options: Options, *, is_full_sleep: bool) -> Outcome[Acolyte]:
    """Clear all Fatigue and restart all tests. Only a full sleep also gives Int back."""
    regained, wait = 0, body.intelligence_wait
    if is_full_sleep and body.intelligence_loss and not wait:
        regained, wait = INTELLIGENCE_STEP, INTELLIGENCE_WAIT
    after = replace(
        rested_body(body.sheet, options.waking_day),
        intelligence_loss=max(0, body.intelligence_loss - regained),
        intelligence_wait=wait,
    )
    return Outcome(after, (Ruled("full sleep" if is_full_sleep else "slept off"),), shift=-regained)


def _recover_in_part(body: Acolyte, slept: int, options: Options) -> Acolyte:
    """Remove 1 Fatigue for each whole hour. Over an hour also restarts the Willpower tests."""
    body = change_fatigue(body, -(slept // HOUR), options.collapse, exertion=False).body
    return replace(body, willpower_awake=0, willpower_tests=0) if slept > HOUR else body


def _put_off_toughness_test(body: Acolyte, slept: int, options: Options) -> Outcome[Acolyte]:
    """Move the next Toughness test after a short sleep, as the `short_sleep` option says."""
    if options.short_sleep == "delay":
        delay = body.sheet.tb * HOUR
        ladder = replace(body.ladder, due=body.ladder.due + delay)
        return Outcome(replace(body, ladder=ladder), (Ruled("test put off", delay),))
    missed = full_sleep_length(body, options) - slept if options.short_sleep == "carry-over" else 0
    due = rested_body(body.sheet, options.waking_day).ladder.due
    step = max(1, body.ladder.last_taken)
    # If the GM has made the waking day very short, the sleep missed could reach the next test.
    # Keeping the time awake below `due` stops that test from being overdue on waking.
    awake = min(body.awake, missed, due - 1)
    after = replace(body, awake=awake, ladder=replace(body.ladder, due=due, step=step))
    return Outcome(after, (Ruled("test repeats", step),))
