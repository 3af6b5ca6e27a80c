"""What time, dice and sleep do to a Dark Heresy character."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from rules.dark_heresy import sleep
from rules.dark_heresy.body import MAX_COUNT, Acolyte
from rules.dark_heresy.ladder_and_willpower import (
    COMA,
    INTELLIGENCE_STEP,
    change_fatigue,
    change_intelligence,
    ladder_test,
    toughness_test,
    willpower_test,
)
from rules.dark_heresy.options import Options
from rules.engine.character import Activity
from rules.engine.dice import Test
from rules.engine.facts import Quality, Ruled
from rules.engine.ruleset import CatnapPattern, Outcome, Simulation, Situation, Tally, Upcoming
from rules.gametime import DAY, HOUR

REST = Test("rest", "An hour's rest")
# No test reads Int, and none can cost any before the wait for regaining it is over.
_INT_LOST = Tally(
    "Int lost", 0, MAX_COUNT, range(MAX_COUNT), lambda body, n: replace(body, intelligence_loss=n)
)


class DarkHeresySimulation(Simulation[Acolyte]):
    deep_knockouts = ("coma",)

    def __init__(self, options: Options) -> None:
        self._options = options

    def quiet_for(self, body: Acolyte, situation: Situation) -> int | None:
        quiet = None
        if situation.posture != "asleep" and not situation.suspended:
            quiet = min(body.until_ladder, body.until_willpower)
        if body.exertion and _is_resting(situation):
            quiet = min(HOUR - body.rested, quiet or HOUR)
        return quiet

    def elapse(self, body: Acolyte, situation: Situation, minutes: int) -> Outcome[Acolyte]:
        if body.intelligence_wait:
            body = replace(body, intelligence_wait=max(0, body.intelligence_wait - minutes))
        if _is_resting(situation):
            rested = body.rested + minutes
            body = replace(body, rested=rested if body.exertion else rested % HOUR)
        elif body.rested:
            body = replace(body, rested=0)
        if situation.posture == "asleep" or situation.suspended:
            return Outcome(body)
        awake, willpower_awake = body.awake + minutes, body.willpower_awake + minutes
        return Outcome(replace(body, awake=awake, willpower_awake=willpower_awake))

    def due(self, body: Acolyte, situation: Situation) -> Test | None:
        if situation.posture == "asleep":
            return None
        if body.until_willpower <= 0:
            return willpower_test(body, situation)
        if body.until_ladder <= 0:
            return ladder_test(body, situation)
        return REST if body.rested == HOUR else None

    def upcoming(self, body: Acolyte, situation: Situation) -> Sequence[Upcoming]:
        ladder = ladder_test(body, situation)
        return (
            Upcoming(body.until_ladder, ladder, grave=ladder is COMA),
            Upcoming(body.until_willpower, willpower_test(body, situation)),
        )

    def judge(self, test: Test, total: int) -> int:
        return 1 if total <= (test.target or 0) else 0

    def resolve(self, body: Acolyte, test: Test, result: int) -> Outcome[Acolyte]:
        if test is REST:
            outcome = self.crash(replace(body, rested=0), -min(1, body.exertion))
            outcome.noteworthy = True
            return outcome
        if test.key == "willpower":
            body = replace(body, willpower_tests=body.willpower_awake // DAY)
            return Outcome(body) if result else change_intelligence(body, -INTELLIGENCE_STEP)
        tb, failed = body.sheet.tb, not result and test is not COMA
        body = replace(body, ladder=body.ladder.taken(tb, body.awake, failed=failed))
        if test is COMA:
            length = (24 - tb) * 2 if self._options.long_coma else 24 - 2 * tb
            return Outcome(body, knockout=Ruled("coma", max(1, length) * HOUR))
        if failed:
            return change_fatigue(body, 1, self._options.collapse, exertion=False)
        return Outcome(body)

    def called_test(self, body: Acolyte, situation: Situation, dc: int | None = None) -> Test:
        return toughness_test(body, situation)

    def resolve_called_test(self, body: Acolyte, test: Test, result: int) -> Outcome[Acolyte]:
        return Outcome(body) if result else self.crash(body, 1)

    def knockout_due(self, body: Acolyte) -> Ruled | None:
        return Ruled("collapse", self._options.collapse) if body.fatigue >= body.sheet.tb else None

    def end_sleep_or_rest(self, body: Acolyte, activity: Activity, now: int) -> Outcome[Acolyte]:
        if activity.asleep:
            return sleep.wake(body, activity, now, self._options)
        return Outcome(replace(body, rested=0))

    def adjust(
        self, body: Acolyte, changes: Mapping[str, int], *, innate: bool
    ) -> Outcome[Acolyte]:
        if "awake" in changes:
            body = body.with_clocks_moved(changes["awake"], self._options.grace)
        dulled = change_intelligence(body, changes.get("intelligence", 0))
        fatigue, collapse = changes.get("fatigue", 0), self._options.collapse
        outcome = change_fatigue(dulled.body, fatigue, collapse, exertion=not innate)
        outcome.turning_points = dulled.turning_points
        return outcome

    def crash(self, body: Acolyte, amount: int) -> Outcome[Acolyte]:
        return change_fatigue(body, amount, self._options.collapse, exertion=True)

    def sleep_needed(self, body: Acolyte, slept: int = 0) -> int:
        return max(0, sleep.normal_sleep(body, self._options) - slept)

    def sleep_quality(self, body: Acolyte, minutes: int) -> Quality:
        return sleep.quality(body, minutes, self._options)

    def catnap_pattern(self, body: Acolyte) -> CatnapPattern:
        return CatnapPattern(self._options.grace, sleep.SHORT_SLEEP)

    def minutes_towards_catnap(self, body: Acolyte) -> int:
        # Under `delay` a catnap never lowers the clock, which would then always call for another.
        return 0 if self._options.short_sleep == "delay" else body.awake

    def is_down(self, body: Acolyte, activity: Activity) -> bool:
        return bool(activity.knockout)

    def measures(self, body: Acolyte) -> Mapping[str, int]:
        return {"Fatigue": body.fatigue, "Int lost": body.intelligence_loss}

    def tally(self, body: Acolyte) -> Tally:
        return _INT_LOST


def _is_resting(situation: Situation) -> bool:
    return situation.posture == "resting" and not situation.on_watch
