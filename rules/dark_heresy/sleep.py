"""What a sleep earns, on waking."""

from typing import Literal

from rules.character import Activity
from rules.dark_heresy.body import Acolyte, Ladder
from rules.dark_heresy.trials import INTELLIGENCE_STEP
from rules.frozen import changed
from rules.gametime import DAY, HOUR
from rules.ruleset import Outcome
from rules.wording import dotted

SHORT_SLEEP = 4 * HOUR


def quality(body: Acolyte, minutes: int) -> Literal["full", "short", "nap"]:
    if minutes >= body.sheet.normal_sleep:
        return "full"
    return "short" if minutes >= SHORT_SLEEP else "nap"


def wake(body: Acolyte, sleep: Activity, now: int, *, delay: bool) -> Outcome[Acolyte]:
    slept = now - sleep.since
    kind = quality(body, slept)
    if kind == "full":
        after, earned = _regain_intelligence(_rested(body), now // DAY), "full sleep: clocks reset"
    elif sleep.knockout and not sleep.knocked_out(now):
        after, earned = _rested(body), f"{sleep.knockout} slept off: clocks reset"
    else:
        after = changed(body, fatigue=max(0, body.fatigue - slept // HOUR))
        earned = "nap: ladder unchanged"
        if kind == "short":
            after, earned = _delay_ladder(after) if delay else _start_fresh_day(after)
        if slept > HOUR:
            after = changed(after, willpower_awake=0, willpower_tests=0)
            earned += ", Willpower clock reset"
    text = dotted(
        earned,
        _change("Fatigue", body.fatigue, after.fatigue),
        _change("Int", body.intelligence, after.intelligence),
    )
    if sleep.knockout == "coma" and sleep.knocked_out(now):
        text += " · only injury or a dangerous stimulant ends a coma: the GM decides the harm"
    regained = after.intelligence_regained_on != body.intelligence_regained_on
    return Outcome(after, text, shift=-INTELLIGENCE_STEP if regained else 0)


def _rested(body: Acolyte) -> Acolyte:
    return Acolyte(
        body.sheet,
        Ladder.fresh(body.sheet),
        intelligence_loss=body.intelligence_loss,
        intelligence_regained_on=body.intelligence_regained_on,
    )


def _regain_intelligence(body: Acolyte, today: int) -> Acolyte:
    if not body.intelligence_loss or body.intelligence_regained_on == today:
        return body
    loss = max(0, body.intelligence_loss - INTELLIGENCE_STEP)
    return changed(body, intelligence_loss=loss, intelligence_regained_on=today)


def _start_fresh_day(body: Acolyte) -> tuple[Acolyte, str]:
    step = max(1, body.ladder.last_taken)
    ladder = changed(body.ladder, due=Ladder.fresh(body.sheet).due, step=step)
    return changed(body, awake=0, ladder=ladder), f"short sleep: ladder restarts at step {step}"


def _delay_ladder(body: Acolyte) -> tuple[Acolyte, str]:
    ladder = changed(body.ladder, due=body.ladder.due + body.sheet.tb * HOUR)
    return changed(body, ladder=ladder), f"short sleep: next step put off {body.sheet.tb}h"


def _change(name: str, before: int, after: int) -> str:
    return f"{name} {before} → {after}" if before != after else ""
