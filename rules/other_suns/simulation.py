"""What time, dice and sleep do to an Other Suns character."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from rules.engine.character import Activity, Posture
from rules.engine.dice import Test
from rules.engine.facts import Quality, Ruled
from rules.engine.ruleset import CatnapPattern, Outcome, Simulation, Situation, Tally, Upcoming
from rules.gametime import HOUR
from rules.other_suns.body import Spacer
from rules.other_suns.endurance import (
    REGAIN,
    RESTING_INTERVAL,
    STRAIN_STAGE,
    change_end,
    spending_test,
)
from rules.other_suns.options import Options
from rules.other_suns.species import (
    SPECIES,
    TICKS_PER_MINUTE,
    divide_rounding_up,
    ticks_per_minute_asleep,
)

# In the catnap routine, a species that sleeps once a day stays up for this long at most.
WAKING_DAY = 16 * HOUR


class OtherSunsSimulation(Simulation[Spacer]):
    def __init__(self, options: Options) -> None:
        self._options = options
        self._stage, self._stages = options.stage, options.stages

    def quiet_for(self, body: Spacer, situation: Situation) -> int | None:
        """Minutes until END is regained or spent, or a new stage begins. None if none is coming."""
        waits = []
        if interval := self._regain_interval(body, situation.posture):
            waits.append(max(1, interval - body.respite))
        if situation.posture != "asleep" and not situation.suspended:
            if next_stage := self._stages(body).next_stage(body.clock_ticks):
                waits.append(next_stage.minutes)
            if body.end and self._stage(body) >= STRAIN_STAGE:
                waits.append(HOUR - body.strain)
        return min(waits, default=None)

    def elapse(self, body: Spacer, situation: Situation, minutes: int) -> Outcome[Spacer]:
        if interval := self._regain_interval(body, situation.posture):
            respite = body.respite + minutes
            body = replace(body, respite=respite, regain_due=respite >= interval)
        elif body.respite:
            body = replace(body, respite=0)
        if situation.posture == "asleep" or situation.suspended:
            return Outcome(body)
        return self._set_debt(body, body.clock_ticks + minutes * TICKS_PER_MINUTE, minutes)

    def due(self, body: Spacer, situation: Situation) -> Test | None:
        """The roll to make in this minute, for END spent or END regained, if there is one."""
        if body.strain == HOUR:
            # A new stage may begin in this very minute, but the hour is paid for at the old one.
            stage = self._stages(body).stage_at(body.clock_ticks - TICKS_PER_MINUTE)
            return spending_test(stage, situation.modifiers)
        return REGAIN if body.regain_due else None

    def upcoming(self, body: Spacer, situation: Situation) -> Sequence[Upcoming]:
        """For a character who stays awake: their next stage, and their next die of END spent."""
        stages, coming = self._stages(body), []
        if next_stage := stages.next_stage(body.clock_ticks):
            minutes, stage = next_stage
            begins = stages.start_of(stage) // TICKS_PER_MINUTE
            coming.append(Upcoming(minutes, Test("stage", f"stage {stage}", base=begins)))
        if body.end and self._stage(body) >= STRAIN_STAGE:
            minutes = HOUR - body.strain
            stage = stages.stage_at(body.clock_ticks + (minutes - 1) * TICKS_PER_MINUTE)
            if (test := spending_test(stage, situation.modifiers)).dice:
                coming.append(Upcoming(minutes, test))
        return coming

    def judge(self, test: Test, total: int) -> int:
        """The change in END for a die that shows `total`. It is negative if END is spent."""
        if test is REGAIN:
            return total
        # A positive modifier always helps, so it is taken off the END that the die costs.
        return min(0, sum(value for _, value in test.modifiers) - total)

    def resolve(self, body: Spacer, test: Test, result: int) -> Outcome[Spacer]:
        """Apply a roll for END. `result` is the change that `judge` gave."""
        if test is REGAIN:
            return change_end(replace(body, respite=0, regain_due=False), result)
        return change_end(replace(body, strain=0), result if test.dice else -1)

    def end_sleep_or_rest(self, body: Spacer, activity: Activity, now: int) -> Outcome[Spacer]:
        body = replace(body, respite=0)
        if not activity.asleep:
            return Outcome(body)
        slept, period = now - activity.since, SPECIES[body.species].period
        wasted = 0
        if slept < period or self._options.whole_periods:
            wasted = slept % period
        recovered = (slept - wasted) * ticks_per_minute_asleep(body.species, body.con)
        outcome = self._set_debt(body, body.clock_ticks - recovered)
        outcome.facts = (Ruled("wasted", wasted),) if wasted else ()
        outcome.earned = self.sleep_quality(body, slept) if slept else None
        return outcome

    def adjust(self, body: Spacer, changes: Mapping[str, int], *, innate: bool) -> Outcome[Spacer]:
        moved = self._set_debt(body, body.clock_ticks + changes.get("awake", 0) * TICKS_PER_MINUTE)
        outcome = change_end(moved.body, changes.get("end", 0))
        outcome.turning_points = moved.turning_points + outcome.turning_points
        return outcome

    def crash(self, body: Spacer, amount: int) -> Outcome[Spacer]:
        """Take END away, as when a drug wears off."""
        return change_end(body, -amount)

    def sleep_needed(self, body: Spacer, slept: int = 0) -> int:
        """Minutes more until the sleep debt is gone. A whole sleep is never under one period."""
        period = SPECIES[body.species].period
        per_minute = ticks_per_minute_asleep(body.species, body.con)
        minutes = divide_rounding_up(body.clock_ticks, per_minute)
        if self._options.whole_periods:
            minutes = divide_rounding_up(minutes, period) * period
        return max(0, max(period, minutes) - slept)

    def sleep_quality(self, body: Spacer, minutes: int) -> Quality:
        if minutes >= self.sleep_needed(body):
            return "full"
        return "short" if minutes >= SPECIES[body.species].period else "nap"

    def catnap_pattern(self, body: Spacer) -> CatnapPattern:
        species = SPECIES[body.species]
        if species.long_sleeper:
            last_minute_of_stage_1 = self._stages(body).start_of(2) // TICKS_PER_MINUTE - 1
            return CatnapPattern(min(WAKING_DAY, last_minute_of_stage_1), asleep=None)
        repaid_by_one_period = body.con * HOUR // species.divisor
        return CatnapPattern(repaid_by_one_period, asleep=None)

    def minutes_towards_catnap(self, body: Spacer) -> int:
        return body.debt

    def is_down(self, body: Spacer, activity: Activity) -> bool:
        """Whether the character has run out of END, which is what a forecast is about."""
        return body.end == 0

    def measures(self, body: Spacer) -> Mapping[str, int]:
        """The numbers whose likely values a forecast shows."""
        return {"END": body.end}

    def tally(self, body: Spacer) -> Tally:
        # A forecast can follow most values of END at once, since END affects what happens next
        # only when it is 0 or full.
        alike = range(1, body.max_end)
        return Tally("END", 0, body.max_end, alike, lambda other, end: replace(other, end=end))

    def _regain_interval(self, body: Spacer, posture: Posture) -> int | None:
        """The minutes that it takes to regain one die of END, or None if none is being regained."""
        if posture == "awake" or body.end == body.max_end:
            return None
        stage = 1 if posture == "asleep" else self._stage(body)
        return self._options.rest_minutes if stage == 1 else RESTING_INTERVAL.get(stage)

    def _set_debt(self, body: Spacer, ticks: int, minutes_awake: int = 0) -> Outcome[Spacer]:
        """Set the sleep debt to `ticks`, and report a worse stage.

        `minutes_awake` is how much of the change came from time passing, which counts towards
        spending END.
        """
        stages = self._stages(body)
        before, stage = stages.stage_at(body.clock_ticks), stages.stage_at(ticks)
        strain = body.strain if stage >= STRAIN_STAGE else 0
        if minutes_awake and before >= STRAIN_STAGE:
            # At END 0 there is nothing to spend, so the count starts again without a roll.
            strain = strain + minutes_awake if body.end else (strain + minutes_awake) % HOUR
        after = replace(body, clock_ticks=max(0, ticks), strain=strain)
        strained = (Ruled("strained", stage),) if before < STRAIN_STAGE <= stage else ()
        return Outcome(after, alert=stage > before, turning_points=strained)
