"""Dark Heresy behind the `Ruleset` protocol."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any, Literal, cast

from rules.character import Activity, Posture
from rules.dark_heresy import sleep, trials
from rules.dark_heresy.body import GRACE, MAX_COUNT, STATS, Acolyte, Ladder, Sheet
from rules.dark_heresy.passages import passages
from rules.frozen import changed
from rules.gametime import DAY, HOUR, hours
from rules.ruleset import Gauge, Modifiers, Outcome, Passage, Ruleset, Tally, Test, Upcoming
from rules.stats import Field, Values
from rules.wording import dotted, listed, said


class DarkHeresy(Ruleset[Acolyte]):
    key = "dark-heresy"
    title = "Dark Heresy"
    credit = "A house rule for Dark Heresy, 1st edition, by an anonymous forum author."
    body_type = Acolyte
    stats = STATS
    options = (
        Field("coma", "coma", choices=("short", "long"), usual="short"),
        Field("short_sleep", "short_sleep", choices=("fresh-day", "delay"), usual="fresh-day"),
    )
    adjustable = ("fatigue", "intelligence")
    crash_unit = "Fatigue"
    downfall = "dropping"
    has_fate = True

    def __init__(self, options: Values) -> None:
        self._long_coma = options["coma"] == "long"
        self._delay = options["short_sleep"] == "delay"

    def create(self, stats: Values, awake: int) -> Acolyte:
        sheet = _sheet(stats)
        rested = Acolyte(sheet, Ladder.fresh(sheet))
        return _move_clocks(rested, awake) if awake else rested

    def stats_of(self, body: Acolyte) -> Values:
        return {key: value for key, value in asdict(body.sheet).items() if value is not None}

    def restat(self, body: Acolyte, stats: Values) -> Acolyte:
        return changed(body, sheet=_sheet(stats))

    def adjust(self, body: Acolyte, changes: Mapping[str, int]) -> Outcome[Acolyte]:
        steps = []
        if "awake" in changes:
            body = _move_clocks(body, changes["awake"])
            steps.append(Outcome(body, f"{hours(body.awake)} awake"))
        if "intelligence" in changes:
            steps.append(trials.change_intelligence(body, changes["intelligence"]))
            body = steps[-1].body
        if "fatigue" in changes:
            steps.append(trials.change_fatigue(body, changes["fatigue"]))
        return replace(
            steps[-1] if steps else Outcome(body),
            text=dotted(*(said(step.text) for step in steps)),
            turning_point=listed([step.turning_point for step in steps if step.turning_point]),
        )

    def crash(self, body: Acolyte, amount: int) -> Outcome[Acolyte]:
        return trials.change_fatigue(body, amount)

    def quiet_for(self, body: Acolyte, posture: Posture, suspended: bool) -> int | None:
        if posture == "asleep" or suspended:
            return None
        return min(body.until_ladder, body.until_willpower)

    def elapse(
        self, body: Acolyte, posture: Posture, suspended: bool, minutes: int
    ) -> Outcome[Acolyte]:
        if posture == "asleep" or suspended:
            return Outcome(body)
        return Outcome(
            changed(
                body, awake=body.awake + minutes, willpower_awake=body.willpower_awake + minutes
            )
        )

    def due(self, body: Acolyte, posture: Posture, modifiers: Modifiers) -> Test | None:
        if posture == "asleep":
            return None
        if body.until_willpower <= 0:
            return trials.willpower_test(body, modifiers)
        return trials.ladder_test(body, modifiers) if body.until_ladder <= 0 else None

    def resolve(self, body: Acolyte, test: Test, roll: int) -> Outcome[Acolyte]:
        if test is trials.COMA:
            return trials.fall_into_coma(body, long=self._long_coma)
        return trials.take_test(body, test, roll)

    def finish(self, body: Acolyte, activity: Activity, now: int) -> Outcome[Acolyte]:
        if not activity.asleep:
            return Outcome(body)
        return sleep.wake(body, activity, now, delay=self._delay)

    def sleep_needed(self, body: Acolyte) -> int:
        return body.sheet.normal_sleep

    def sleep_quality(self, body: Acolyte, minutes: int) -> Literal["full", "short", "nap"]:
        return sleep.quality(body, minutes)

    def catnap(self, body: Acolyte) -> tuple[int, int | None]:
        return GRACE, sleep.SHORT_SLEEP

    def minutes_awake(self, body: Acolyte) -> int:
        return body.awake

    def condition(self, body: Acolyte) -> str:
        dulled = f"Int {body.intelligence}/{body.sheet.intelligence}"
        return dotted(
            f"Fatigue {body.fatigue}/{body.sheet.tb}", dulled * bool(body.intelligence_loss)
        )

    def upcoming(self, body: Acolyte, modifiers: Modifiers) -> Sequence[Upcoming]:
        tests = (
            (body.until_willpower, trials.willpower_test(body, modifiers)),
            (body.until_ladder, trials.ladder_test(body, modifiers)),
        )
        return [
            Upcoming(minutes, "coma", working=said(test.working))
            if test.target is None
            else Upcoming(minutes, "next test", f"vs {max(0, test.target)}", said(test.working))
            for minutes, test in sorted(tests, key=lambda due: due[0])
        ]

    def gauge(self, body: Acolyte) -> Gauge:
        return Gauge("Fatigue", body.fatigue, 0, body.sheet.tb)

    def is_down(self, body: Acolyte, activity: Activity) -> bool:
        return bool(activity.knockout)

    def measures(self, body: Acolyte) -> Mapping[str, int]:
        return {"Fatigue": body.fatigue, "Int lost": body.intelligence_loss}

    def tally(self, body: Acolyte) -> Tally:
        # No test reads Int. But a day of regaining it may lie ahead, if the date was set back, and
        # only those with none to regain keep that day on record.
        least = 0 if body.intelligence_regained_on is None else 1
        return Tally("Int lost", 0, MAX_COUNT, range(least, MAX_COUNT + 1), _with_intelligence_loss)

    def summary(self, body: Acolyte) -> Mapping[str, int | float]:
        return {
            "hours_awake": body.awake / HOUR,
            "fatigue": body.fatigue,
            "intelligence_loss": body.intelligence_loss,
        }

    def passages(self) -> Sequence[Passage]:
        return passages(long_coma=self._long_coma, delay=self._delay)


def _sheet(stats: Values) -> Sheet:
    return Sheet(**cast(dict[str, Any], stats))


def _with_intelligence_loss(body: Acolyte, loss: int) -> Acolyte:
    return changed(body, intelligence_loss=loss)


def _move_clocks(body: Acolyte, minutes: int) -> Acolyte:
    awake, willpower_awake = max(0, body.awake + minutes), max(0, body.willpower_awake + minutes)
    return changed(
        body,
        awake=awake,
        ladder=body.ladder.moved(body.sheet, body.awake, awake),
        willpower_awake=willpower_awake,
        willpower_tests=willpower_awake // DAY,
    )
