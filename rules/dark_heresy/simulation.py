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

# This "test" has no dice. It falls due after each hour of rest, and removes 1 Fatigue.
REST = Test("rest", "An hour's rest")
# A forecast can follow all amounts of lost Int at once, since no test's target depends on Int.
# Regaining Int starts a 20-hour wait, but that makes no difference: the wait is always over before
# the next Willpower test can cost any more.
_INT_LOST = Tally(
    "Int lost",
    low=0,
    high=MAX_COUNT,
    alike=range(MAX_COUNT),
    put=lambda body, loss: replace(body, intelligence_loss=loss),
)


class DarkHeresySimulation(Simulation[Acolyte]):
    deep_knockouts = ("coma",)

    def __init__(self, options: Options) -> None:
        self._options = options

    def quiet_for(self, body: Acolyte, situation: Situation) -> int | None:
        """Minutes until the next test or the next whole hour of rest. None if neither is coming."""
        quiet = None
        if situation.posture != "asleep" and not situation.suspended:
            quiet = min(body.minutes_to_ladder_test, body.minutes_to_willpower_test)
        if body.exertion and _is_resting(situation):
            quiet = min(HOUR - body.rested, quiet or HOUR)
        return quiet

    def elapse(self, body: Acolyte, situation: Situation, minutes: int) -> Outcome[Acolyte]:
        if body.intelligence_wait:
            body = replace(body, intelligence_wait=max(0, body.intelligence_wait - minutes))
        if _is_resting(situation):
            # With nothing for rest to remove, each hour goes by without `REST` falling due.
            rested = body.rested + minutes
            body = replace(body, rested=rested if body.exertion else rested % HOUR)
        elif body.rested:
            body = replace(body, rested=0)
        if situation.posture == "asleep" or situation.suspended:
            return Outcome(body)
        awake, willpower_awake = body.awake + minutes, body.willpower_awake + minutes
        return Outcome(replace(body, awake=awake, willpower_awake=willpower_awake))

    def due(self, body: Acolyte, situation: Situation) -> Test | None:
        """The test to make in this minute, if any. Willpower comes before Toughness."""
        if situation.posture == "asleep":
            return None
        if body.minutes_to_willpower_test <= 0:
            return willpower_test(body, situation)
        if body.minutes_to_ladder_test <= 0:
            return ladder_test(body, situation)
        return REST if body.rested == HOUR else None

    def upcoming(self, body: Acolyte, situation: Situation) -> Sequence[Upcoming]:
        ladder = ladder_test(body, situation)
        return (
            Upcoming(body.minutes_to_ladder_test, ladder, grave=ladder is COMA),
            Upcoming(body.minutes_to_willpower_test, willpower_test(body, situation)),
        )

    def judge(self, test: Test, total: int) -> int:
        """1 if the d100 passes the test, and 0 if it fails."""
        return 1 if total <= (test.target or 0) else 0

    def resolve(self, body: Acolyte, test: Test, result: int) -> Outcome[Acolyte]:
        """Apply a test that was due. `result` is 1 if it was passed, and otherwise 0."""
        if test is REST:
            return self._after_hour_of_rest(body)
        if test is COMA:
            return self._fall_into_coma(body)
        if test.key == "willpower":
            body = replace(body, willpower_tests=body.willpower_awake // DAY)
            return Outcome(body) if result else change_intelligence(body, -INTELLIGENCE_STEP)
        ladder = body.ladder.after_test(body.sheet.tb, body.awake, failed=not result)
        body = replace(body, ladder=ladder)
        if result:
            return Outcome(body)
        return change_fatigue(body, 1, self._options.collapse, exertion=False)

    def called_test(self, body: Acolyte, situation: Situation, dc: int | None = None) -> Test:
        return toughness_test(body, situation)

    def resolve_called_test(self, body: Acolyte, test: Test, result: int) -> Outcome[Acolyte]:
        return Outcome(body) if result else self.crash(body, 1)

    def knockout_due(self, body: Acolyte) -> Ruled | None:
        """The collapse of a character whose Fatigue has reached their TB, or else None."""
        return Ruled("collapse", self._options.collapse) if body.fatigue >= body.sheet.tb else None

    def end_sleep_or_rest(self, body: Acolyte, activity: Activity, now: int) -> Outcome[Acolyte]:
        if activity.asleep:
            return sleep.wake_up(body, activity, now, self._options)
        return Outcome(replace(body, rested=0))

    def adjust(
        self, body: Acolyte, changes: Mapping[str, int], *, innate: bool
    ) -> Outcome[Acolyte]:
        """Add to the time awake, Int or Fatigue. Rest can't remove `innate` (imported) Fatigue."""
        if "awake" in changes:
            body = body.with_clocks_moved(changes["awake"], self._options.waking_day)
        after_int = change_intelligence(body, changes.get("intelligence", 0))
        fatigue, collapse = changes.get("fatigue", 0), self._options.collapse
        outcome = change_fatigue(after_int.body, fatigue, collapse, exertion=not innate)
        outcome.turning_points = after_int.turning_points
        return outcome

    def crash(self, body: Acolyte, amount: int) -> Outcome[Acolyte]:
        """Add Fatigue of the kind that rest removes, as when a drug wears off."""
        return change_fatigue(body, amount, self._options.collapse, exertion=True)

    def sleep_needed(self, body: Acolyte, slept: int = 0) -> int:
        return max(0, sleep.full_sleep_length(body, self._options) - slept)

    def sleep_quality(self, body: Acolyte, minutes: int) -> Quality:
        return sleep.sleep_quality(body, minutes, self._options)

    def catnap_pattern(self, body: Acolyte) -> CatnapPattern:
        return CatnapPattern(self._options.waking_day, sleep.SHORT_SLEEP)

    def minutes_towards_catnap(self, body: Acolyte) -> int:
        # With the option `delay`, a catnap doesn't lower the hours awake. If those hours counted,
        # the character would be sent straight back to bed after every catnap.
        return 0 if self._options.short_sleep == "delay" else body.awake

    def is_down(self, body: Acolyte, activity: Activity) -> bool:
        """Whether the character has collapsed or is in a coma: what a forecast gives odds of."""
        return bool(activity.knockout)

    def measures(self, body: Acolyte) -> Mapping[str, int]:
        """The numbers whose likely values a forecast shows."""
        return {"Fatigue": body.fatigue, "Int lost": body.intelligence_loss}

    def tally(self, body: Acolyte) -> Tally:
        return _INT_LOST

    def _after_hour_of_rest(self, body: Acolyte) -> Outcome[Acolyte]:
        body, removed = replace(body, rested=0), min(1, body.exertion)
        outcome = change_fatigue(body, -removed, self._options.collapse, exertion=True)
        outcome.noteworthy = True
        return outcome

    def _fall_into_coma(self, body: Acolyte) -> Outcome[Acolyte]:
        tb = body.sheet.tb
        coma_hours = (24 - tb) * 2 if self._options.long_coma else 24 - 2 * tb
        body = replace(body, ladder=body.ladder.after_test(tb, body.awake))
        return Outcome(body, knockout=Ruled("coma", max(1, coma_hours) * HOUR))


def _is_resting(situation: Situation) -> bool:
    return situation.posture == "resting" and not situation.on_watch
