"""A toy ruleset, written from the contributor's guide, needs no change under `bot`."""

import json
from dataclasses import dataclass, replace

import pytest

from rules.registry import RULESETS
from rules.ruleset import Gauge, Knockout, Outcome, Passage, Ruleset, Upcoming
from rules.ruleset import Test as Check
from rules.stats import Field
from rules.wording import said
from tests.table import text


@dataclass(frozen=True)
class Yawner:
    grit: int
    awake: int = 0
    checks: int = 0
    yawns: int = 0


class Yawns(Ruleset[Yawner]):
    """Every few hours awake, roll a D20 at or under Grit, or yawn. The third yawn is a doze."""

    key = "yawns"
    title = "Yawns"
    credit = "Made up for this test."
    body_type = Yawner
    stats = (Field("grit", "Grit", low=1, high=20, usual=10),)
    options = (Field("interval", "interval", low=1, high=24, usual=6),)
    adjustable = ("fatigue",)
    crash_unit = "yawns"
    downfall = "dozing"
    has_fate = True

    def __init__(self, options):
        self.interval = options["interval"] * 60

    def create(self, stats, awake):
        return Yawner(stats["grit"], awake, awake // self.interval)

    def stats_of(self, body):
        return {"grit": body.grit}

    def restat(self, body, stats):
        return replace(body, grit=stats["grit"])

    def adjust(self, body, changes):
        moved = self.create(self.stats_of(body), max(0, body.awake + changes.get("awake", 0)))
        return self.crash(replace(moved, yawns=body.yawns), changes.get("fatigue", 0))

    def crash(self, body, amount):
        body = replace(body, yawns=max(0, body.yawns + amount))
        if amount > 0 and body.yawns >= 3:
            return Outcome(
                body,
                self.condition(body),
                turning_point="dozes off",
                knockout=Knockout("doze", 120),
            )
        return Outcome(body, self.condition(body))

    def quiet_for(self, body, posture, suspended):
        return None if posture == "asleep" or suspended else self.until_check(body)

    def elapse(self, body, posture, suspended, minutes):
        still = posture == "asleep" or suspended
        return Outcome(body if still else replace(body, awake=body.awake + minutes))

    def due(self, body, posture, modifiers):
        return self.check(body, modifiers) if self.until_check(body) <= 0 else None

    def resolve(self, body, test, roll):
        return self.crash(replace(body, checks=body.checks + 1), 0 if test.passes(roll) else 1)

    def finish(self, body, activity, now):
        rested = activity.asleep and now - activity.since >= self.sleep_needed(body)
        return Outcome(Yawner(body.grit), "refreshed") if rested else Outcome(body)

    def sleep_needed(self, body):
        return 120

    def sleep_quality(self, body, minutes):
        return "full" if minutes >= self.sleep_needed(body) else "nap"

    def catnap(self, body):
        return self.interval - 1, None

    def minutes_awake(self, body):
        return body.awake

    def condition(self, body):
        return f"Yawns {body.yawns}/3"

    def upcoming(self, body, modifiers):
        check = self.check(body, modifiers)
        return [
            Upcoming(
                self.until_check(body), "next check", f"vs {check.target}", said(check.working)
            )
        ]

    def gauge(self, body):
        return Gauge("Yawns", body.yawns, 0, 3)

    def is_down(self, body, activity):
        return bool(activity.knockout)

    def measures(self, body):
        return {"Yawns": body.yawns}

    def summary(self, body):
        return {"hours_awake": body.awake / 60, "yawns": body.yawns}

    def passages(self):
        return [Passage("Yawning", "Source", self.__doc__)]

    def until_check(self, body):
        return (body.checks + 1) * self.interval - body.awake

    def check(self, body, modifiers):
        target = body.grit + sum(value for _, value in modifiers)
        return Check("grit", "Grit", f"Grit {body.grit} = {target}", sides=20, target=target)


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    monkeypatch.setitem(RULESETS, Yawns.key, Yawns)


async def test_a_third_ruleset_plays_forecasts_and_exports(table):
    await table.start("yawns", {"Dozy": "grit 10"})
    await table.do(table.gm, "campaign settings", option="interval", value="4")
    assert "12.5%" in text(await table.do(table.ann, "forecast", time="12h"))

    card = await table.advance("13h")
    await table.do(table.ann, "roll", dice="20 20 11")
    assert "Dozy dozes off" in text(card)
    await table.do(table.ann, "roll", fate=True, dice="10")
    assert "Yawns 2/3" in text(await table.do(table.ann, "status"))

    exported = await table.export()
    dozy = {"asleep": False, "hours_awake": 13, "yawns": 2}
    assert json.loads(exported)["summary"]["characters"] == {"Dozy": dozy}
    await table.advance("1w", mode="downtime")
    await table.do(table.gm, "import", file=("yawns.json", exported))
    assert (await table.summary())["characters"] == {"Dozy": dozy}
    await table.do(table.gm, "character import", file=("r.csv", b"Name,Grit\nNod,3\n"))
    assert "third yawn" in text(await table.do(table.gm, "rules"))
