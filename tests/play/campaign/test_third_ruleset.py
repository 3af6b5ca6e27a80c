"""A toy ruleset that rolls two dice and wants them high needs no change under `bot`."""

import json
from types import MappingProxyType

import pytest
from msgspec import Struct
from msgspec.structs import replace

from rules.engine.dice import Dice
from rules.engine.dice import Test as Check
from rules.engine.facts import Ruled
from rules.engine.ruleset import (
    Adjustable,
    Blueprint,
    Outcome,
    Passage,
    Presentation,
    Reading,
    Ruleset,
    Sheet,
    Simulation,
    Upcoming,
)
from rules.registry import RULESETS
from rules.stats import Field
from rules.wording import modifiers_text
from tests.table import text

RULE = "Every few hours awake, make 8 on 2D6 plus Grit, or yawn. The third yawn is a doze."


class Yawner(Struct, frozen=True):
    grit: int
    awake: int = 0
    checks: int = 0
    yawns: int = 0


class YawnSheet(Sheet[Yawner]):
    stats = (Field("grit", "Grit", low=-3, high=3, usual=0),)
    adjustable = MappingProxyType({"fatigue": Adjustable("Yawns", 1)})

    def __init__(self, interval):
        self.interval = interval

    def create(self, stats, awake):
        return Yawner(stats["grit"], awake, awake // self.interval)

    def stats_of(self, body):
        return {"grit": body.grit}

    def with_stats(self, body, stats):
        return replace(body, grit=stats["grit"])

    def minutes_awake(self, body):
        return body.awake

    def readings(self, body):
        return [Reading("Yawns", body.yawns, 0, 3)]

    def summary(self, body):
        return {"hours_awake": body.awake / 60, "yawns": body.yawns}


class YawnSimulation(Simulation[Yawner]):
    def __init__(self, interval):
        self.interval = interval

    def quiet_for(self, body, situation):
        return None if self.is_still(situation) else self.until_check(body)

    def elapse(self, body, situation, minutes):
        return Outcome(
            replace(body, awake=body.awake + (0 if self.is_still(situation) else minutes))
        )

    def due(self, body, situation):
        return self.upcoming(body, situation)[0].test if self.until_check(body) <= 0 else None

    def upcoming(self, body, situation):
        check = Check("grit", "Grit", Dice(6, 2), 8, body.grit, situation.modifiers)
        return [Upcoming(self.until_check(body), check)]

    def judge(self, test, total):
        return int(total + test.base + sum(value for _, value in test.modifiers) >= test.target)

    def resolve(self, body, test, result):
        return self.crash(replace(body, checks=body.checks + 1), 1 - result)

    def end_sleep_or_rest(self, body, activity, now):
        rested = activity.asleep and not self.sleep_needed(body, now - activity.since)
        return Outcome(Yawner(body.grit), (Ruled("refreshed"),)) if rested else Outcome(body)

    def adjust(self, body, changes, *, innate):
        awake = max(0, body.awake + changes.get("awake", 0))
        moved = replace(body, awake=awake, checks=awake // self.interval)
        return self.crash(moved, changes.get("fatigue", 0))

    def crash(self, body, amount):
        body = replace(body, yawns=max(0, body.yawns + amount))
        return Outcome(
            body, knockout=Ruled("doze", 120) if amount > 0 and body.yawns >= 3 else None
        )

    def sleep_needed(self, body, slept=0):
        return max(0, 120 - slept)

    def sleep_quality(self, body, minutes):
        return "nap" if self.sleep_needed(body, minutes) else "full"

    def catnap_pattern(self, body):
        return self.interval - 1, None

    def minutes_towards_catnap(self, body):
        return body.awake

    def is_down(self, body, activity):
        return bool(activity.knockout)

    def measures(self, body):
        return {"Yawns": body.yawns}

    def is_still(self, situation):
        return situation.posture == "asleep" or situation.suspended

    def until_check(self, body):
        return (body.checks + 1) * self.interval - body.awake


class YawnPresentation(Presentation[Yawner]):
    reroll, crash_unit, downfall, dice_example, sustain = "Coffee", "yawns", "dozing", "3 5", ""

    def awake(self, minutes):
        return f"up for {minutes} minutes"

    def condition(self, body):
        return f"Yawns {body.yawns}/3"

    def consequence(self, body, situation):
        return f"{3 - body.yawns} from a doze"

    def knocked_out(self, knockout):
        return "dozing"

    def challenge(self, test):
        return f"Grit to make {test.target}"

    def explain_target(self, test):
        return f"2D6{modifiers_text([('Grit', test.base), *test.modifiers])} to make {test.target}"

    def verdict(self, tested):
        return "stays alert" if tested.result else "yawns"

    def change(self, changed):
        return f"Yawns {changed.after}/3"

    def ruled(self, fact):
        return "dozes off" if fact.what == "doze" else fact.what

    def describe_rules(self):
        return [Passage("Yawning", "Source", RULE)]


def build(options, rule_file):
    interval = options["interval"] * 60
    parts = YawnSheet(interval), YawnSimulation(interval), YawnPresentation()
    return Ruleset("Yawns", "Made up for this test.", *parts)


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    options = [Field("interval", "Hours between checks", low=1, high=24, usual=6)]
    monkeypatch.setitem(RULESETS, "yawns", Blueprint(Yawner, options, build))


async def test_a_third_ruleset_plays_forecasts_and_exports(table):
    await table.start("yawns", {"Dozy": "grit -1"})
    await table.do(table.gm, "campaign settings", option="interval", value="4")
    # Three failures in a row, each on 8 or less: (26/36)³.
    assert "37.7%" in text(await table.do(table.ann, "forecast", time="12h"))

    card = await table.advance("13h")
    await table.do(table.ann, "roll", dice="1 1 4 4 6 2")
    assert "20:00 · ⚠️ dozes off" in text(card)
    assert "takes 2 dice" in await table.refused(
        table.slash(table.ann, "roll", fate=True, dice="9")
    )
    reply = await table.do(table.ann, "roll", fate=True, dice="6 3")
    assert "2D6 −1 Grit to make 8 · entered 6, 3 with Coffee (was 6, 2) · stays alert" in text(
        reply
    )
    assert "Yawns 2/3" in text(await table.do(table.ann, "status"))

    exported = await table.export()
    dozy = {"asleep": False, "hours_awake": 13, "yawns": 2}
    assert json.loads(exported)["summary"]["characters"] == {"Dozy": dozy}
    await table.advance("1w", mode="downtime")
    await table.do(table.gm, "import", file=("yawns.json", exported))
    assert (await table.summary())["characters"] == {"Dozy": dozy}
    await table.do(table.gm, "character import", file=("r.csv", b"Name,Grit\nNod,3\n"))
    assert "third yawn" in text(await table.do(table.gm, "rules"))
