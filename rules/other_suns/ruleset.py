"""Other Suns behind the `Ruleset` protocol."""

from collections.abc import Mapping, Sequence
from typing import Literal

from rules.character import Activity, Posture
from rules.frozen import changed
from rules.gametime import DAY, HOUR, hours
from rules.other_suns import endurance
from rules.other_suns.body import STATS, Spacer
from rules.other_suns.endurance import STRAIN_STAGE
from rules.other_suns.passages import passages
from rules.other_suns.species import (
    SPECIES,
    TICKS_PER_MINUTE,
    ZONE_STARTS,
    Stages,
    stages_for,
    ticks_per_minute_asleep,
)
from rules.ruleset import Gauge, Modifiers, Outcome, Passage, Ruleset, Tally, Test, Upcoming
from rules.stats import Field, Values
from rules.wording import counted, dotted, listed, said

WAKING_DAY = 16 * HOUR


class OtherSuns(Ruleset[Spacer]):
    key = "other-suns"
    title = "Other Suns"
    credit = (
        "Other Suns is copyright Niall Shapero, and was posted as shareware. "
        "The numbers are his; the words are ours."
    )
    body_type = Spacer
    stats = STATS
    options = (
        Field("zone_gap", "zone_gap", choices=tuple(ZONE_STARTS), usual="extend"),
        Field("recovery", "recovery", choices=("rate", "periods"), usual="rate"),
        Field("rest_minutes", "rest_minutes", low=1, high=DAY, usual=15),
    )
    adjustable = ("end",)
    crash_unit = "END"
    downfall = "END 0"
    has_fate = False

    def __init__(self, options: Values) -> None:
        self._zone_gap = str(options["zone_gap"])
        self._whole_periods = options["recovery"] == "periods"
        self._rest_minutes = int(options["rest_minutes"])

    def create(self, stats: Values, awake: int) -> Spacer:
        end = int(stats["max_end"])
        body = Spacer(str(stats["species"]), int(stats["con"]), end, end, awake * TICKS_PER_MINUTE)
        strained = awake - self._stages(body).start_of(STRAIN_STAGE) // TICKS_PER_MINUTE
        return changed(body, strain=max(0, strained) % HOUR)

    def stats_of(self, body: Spacer) -> Values:
        return {"species": body.species, "con": body.con, "max_end": body.max_end}

    def restat(self, body: Spacer, stats: Values) -> Spacer:
        fresh = self.create(stats, 0)
        end = fresh.end if body.end == body.max_end else min(body.end, fresh.end)
        respite = body.respite if end < fresh.end else 0
        body = changed(
            fresh, end=end, strain=body.strain, respite=respite, clock_ticks=body.clock_ticks
        )
        return self._set_clock(body, body.clock_ticks).body

    def adjust(self, body: Spacer, changes: Mapping[str, int]) -> Outcome[Spacer]:
        steps = []
        if "awake" in changes:
            moved = self._set_clock(body, body.clock_ticks + changes["awake"] * TICKS_PER_MINUTE)
            body = moved.body
            moved.text = dotted(f"{hours(self.minutes_awake(body))} awake", said(moved.text))
            steps.append(moved)
        if "end" in changes:
            steps.append(endurance.change_end(body, changes["end"]))
            body = steps[-1].body
        return Outcome(
            body,
            dotted(*(said(step.text) for step in steps)),
            turning_point=listed([step.turning_point for step in steps if step.turning_point]),
        )

    def crash(self, body: Spacer, amount: int) -> Outcome[Spacer]:
        return endurance.change_end(body, -amount)

    def quiet_for(self, body: Spacer, posture: Posture, suspended: bool) -> int | None:
        waits = []
        if interval := self._regain_interval(body, posture):
            waits.append(max(1, interval - body.respite))
        if posture != "asleep" and not suspended:
            if change := self._stages(body).after(body.clock_ticks):
                waits.append(change[0])
            if body.end and self._stage(body) >= STRAIN_STAGE:
                waits.append(HOUR - body.strain)
        return min(waits, default=None)

    def elapse(
        self, body: Spacer, posture: Posture, suspended: bool, minutes: int
    ) -> Outcome[Spacer]:
        if interval := self._regain_interval(body, posture):
            respite = body.respite + minutes
            body = changed(body, respite=respite, regain_due=respite >= interval)
        elif body.respite:
            body = changed(body, respite=0)
        if posture == "asleep" or suspended:
            return Outcome(body)
        if self._stage(body) >= STRAIN_STAGE:
            # At END 0 the hours go by with nothing to spend.
            strain = body.strain + minutes
            body = changed(body, strain=strain if body.end else strain % HOUR)
        return self._set_clock(body, body.clock_ticks + minutes * TICKS_PER_MINUTE)

    def due(self, body: Spacer, posture: Posture, modifiers: Modifiers) -> Test | None:
        if body.strain == HOUR:
            # The die goes by the stage during the minute just ended.
            stage = self._stages(body).at(body.clock_ticks - TICKS_PER_MINUTE)
            return endurance.spending_test(max(STRAIN_STAGE, stage), modifiers)
        return endurance.REGAIN if body.regain_due else None

    def resolve(self, body: Spacer, test: Test, roll: int) -> Outcome[Spacer]:
        return endurance.resolve(body, test, roll)

    def finish(self, body: Spacer, activity: Activity, now: int) -> Outcome[Spacer]:
        if body.respite:
            body = changed(body, respite=0)
        if not activity.asleep:
            return Outcome(body)
        slept, period = now - activity.since, SPECIES[body.species].period
        wasted = slept % period if self._whole_periods or slept < period else 0
        recovered = (slept - wasted) * ticks_per_minute_asleep(body.species, body.con)
        outcome = self._set_clock(body, body.clock_ticks - recovered)
        stage_change = outcome.text
        outcome.text = lambda: dotted(
            f"clock {hours(self.minutes_awake(body))} → {hours(self.minutes_awake(outcome.body))}",
            said(stage_change),
            f"{counted(wasted, 'minute')} earned nothing" if wasted else "",
        )
        return outcome

    def sleep_needed(self, body: Spacer) -> int:
        period = SPECIES[body.species].period
        minutes = -(-body.clock_ticks // ticks_per_minute_asleep(body.species, body.con))
        return max(period, minutes + (-minutes % period if self._whole_periods else 0))

    def sleep_quality(self, body: Spacer, minutes: int) -> Literal["full", "short", "nap"]:
        if minutes >= self.sleep_needed(body):
            return "full"
        return "short" if minutes >= SPECIES[body.species].period else "nap"

    def catnap(self, body: Spacer) -> tuple[int, int | None]:
        species = SPECIES[body.species]
        if species.long_sleeper:
            return min(WAKING_DAY, self._stages(body).start_of(2) // TICKS_PER_MINUTE - 1), None
        return body.con * HOUR // species.divisor, None

    def minutes_awake(self, body: Spacer) -> int:
        return body.clock_ticks // TICKS_PER_MINUTE

    def condition(self, body: Spacer) -> str:
        return f"stage {self._stage(body)} · END {body.end}/{body.max_end}"

    def upcoming(self, body: Spacer, modifiers: Modifiers) -> Sequence[Upcoming]:
        stages, coming = self._stages(body), []
        if change := stages.after(body.clock_ticks):
            minutes, stage = change
            begins = hours(stages.start_of(stage) // TICKS_PER_MINUTE)
            why = f"A {body.species} of CON {body.con} reaches stage {stage} at {begins}"
            coming.append(Upcoming(minutes, f"stage {stage} at", working=why))
        if body.end and self._stage(body) >= STRAIN_STAGE:
            minutes = HOUR - body.strain
            stage = stages.at(body.clock_ticks + (minutes - 1) * TICKS_PER_MINUTE)
            test = endurance.spending_test(max(STRAIN_STAGE, stage), modifiers)
            if test.sides:
                coming.append(Upcoming(minutes, f"next D{test.sides}", working=said(test.working)))
        return sorted(coming)

    def gauge(self, body: Spacer) -> Gauge:
        return Gauge("stage", self._stage(body), 1, 7)

    def is_down(self, body: Spacer, activity: Activity) -> bool:
        return body.end == 0

    def measures(self, body: Spacer) -> Mapping[str, int]:
        return {"END": body.end}

    def tally(self, body: Spacer) -> Tally:
        # END changes what comes next only when it is gone, or full.
        alike = range(1, body.max_end)
        return Tally("END", 0, body.max_end, alike, lambda other, end: changed(other, end=end))

    def summary(self, body: Spacer) -> Mapping[str, int | float]:
        return {
            "hours_awake": body.clock_ticks / (TICKS_PER_MINUTE * HOUR),
            "stage": self._stage(body),
            "end": body.end,
        }

    def passages(self) -> Sequence[Passage]:
        return passages(self._zone_gap, self._rest_minutes, whole_periods=self._whole_periods)

    def _stages(self, body: Spacer) -> Stages:
        return stages_for(body.species, body.con, self._zone_gap)

    def _stage(self, body: Spacer) -> int:
        return self._stages(body).at(body.clock_ticks)

    def _regain_interval(self, body: Spacer, posture: Posture) -> int | None:
        if posture == "awake" or body.end == body.max_end:
            return None
        stage = 1 if posture == "asleep" else self._stage(body)
        return self._rest_minutes if stage == 1 else endurance.RESTING_INTERVAL.get(stage)

    def _set_clock(self, body: Spacer, ticks: int) -> Outcome[Spacer]:
        before, stage = self._stage(body), self._stages(body).at(ticks)
        strain = body.strain if stage >= STRAIN_STAGE else 0
        outcome = Outcome(changed(body, clock_ticks=max(0, ticks), strain=strain))
        if stage != before:
            outcome.text, outcome.alert = f"stage {before} → {stage}", stage > before
        if before < STRAIN_STAGE <= stage:
            outcome.turning_point = f"reaches stage {stage} and starts to spend END"
        return outcome
