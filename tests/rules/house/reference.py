"""A rule file played one minute at a time, sharing no code with the `rules` package."""

import re
import tomllib
from fractions import Fraction
from functools import cache
from math import ceil, floor

KEYS_OF_HOURS = ("first", "every", "knockout", "hours", "asleep", "wait")


@cache
def worked_out(formula, *names):
    exact = re.sub(r"\d+", r"Fraction(\g<0>)", str(formula))
    return eval(exact, {"Fraction": Fraction}, {name: Fraction(value) for name, value in names})


class Reference:
    def __init__(self, text, stats, die):
        rule = tomllib.loads(text)
        self.keys = {"failure": 1, "removes": 1, "asleep": rule["sleep"]["hours"]}
        self.keys |= rule["track"] | rule["test"] | rule["sleep"]
        self.stats = {key: stat.get("default") for key, stat in rule["stats"].items()} | stats
        self.die, self.rolls = die, []
        self.now = self.level = 0
        self.posture, self.since, self.until, self.out_until = "awake", 0, None, 0
        self.effects, self.rota_end, self.naps = [], None, []
        self.removal_from = 0
        self.has_paid = self.has_risen = False
        self.restart()
        self.limit = max(1, self.get("limit"))

    def get(self, key, level=None, formula=None):
        names = self.stats | {"level": self.level if level is None else level, "n": self.n}
        exact = worked_out(self.keys.get(key, 0) if formula is None else formula, *names.items())
        return ceil(exact * 60) if key in KEYS_OF_HOURS else floor(exact)

    def restart(self):
        self.break_stretch()
        self.rewind()

    def rewind(self):
        self.awake, self.n, self.last = 0, 1, 0
        self.due = self.get("first")

    def break_stretch(self):
        self.stretch = self.slept = self.watched = 0

    def summary(self):
        return {"hours_awake": self.awake / 60, "level": self.level}

    def advance(self, minutes):
        self.settle()
        for _ in range(minutes):
            self.now += 1
            asleep, on_rota = self.posture == "asleep", self.rota_end is not None
            if self.posture == "awake" and not on_rota:
                self.break_stretch()
            else:
                self.stretch += 1
                self.slept += asleep
                self.watched += on_rota and not asleep
            is_free = on_rota and self.watched <= 240
            if not (asleep or is_free or any(dose.suspends for _, dose in self.effects)):
                self.awake += 1
            self.settle()

    def settle(self):
        if self.awake == self.due:
            self.test()
        self.pay()
        for effect in [effect for effect in self.effects if effect[0] == self.now]:
            self.effects.remove(effect)
            self.rise(effect[1].crash)
            if effect[1].sustains:
                self.drop()
            self.pay()
        if self.keys.get("final") and self.level == self.limit:
            self.rota_end, self.naps = None, []
        if self.naps and self.naps[0][0] == self.now:
            self.sleep(self.naps.pop(0)[1] - self.now)
        if self.rota_end == self.now:
            self.rota_end = None
        if self.until == self.now:
            long_enough = self.posture == "asleep" and self.now - self.since >= self.get("asleep")
            unpaid = not self.has_paid
            self.get_up()
            if long_enough and unpaid and self.rota_end is None:
                self.rest(self.get("hours") - self.stretch)

    def pay(self):
        if self.posture == "awake" and self.rota_end is None:
            return
        if self.stretch < self.get("hours") or self.slept < self.get("asleep"):
            return
        is_out = self.keys.get("final") and self.level == self.limit
        removed = min(self.level, self.get("removes"))
        if removed and self.now >= self.removal_from and not is_out:
            self.removal_from = self.now + self.get("wait")
            self.level -= removed
        self.has_paid = self.posture == "asleep" and self.now > self.since
        self.restart()

    def test(self, dice="rolled"):
        """`dice` can also be "passed", or "free" for a test of any kind that costs nothing."""
        skipped = self.level == self.limit and "knockout" not in self.keys and dice != "free"
        if not skipped and dice != "free":
            passed = "dice" in self.keys and (dice == "passed" or self.roll())
            gain = 0 if passed else self.get("failure")
            self.level = min(self.limit, self.level + gain)
            self.has_risen = self.has_risen or gain > 0
            if gain and dice == "rolled":
                self.drop()
        self.last = self.awake
        self.due = self.awake + self.get("every") if "every" in self.keys else None
        self.n = min(200, self.n + (not skipped))

    def roll(self):
        level = 0 if self.is_sustained() else self.level
        count, sides = (int(part or 1) for part in self.keys["dice"].split("d"))
        bonus = sum(self.get("", level, one) for one in self.keys.get("modifiers", {}).values())
        bonus += sum(dose.modifier for _, dose in self.effects)

        def passes(total):
            if "at_least" in self.keys:
                return total + bonus >= self.get("at_least", level)
            return total <= self.get("at_most", level) + bonus

        if passes(count) == passes(count * sides):
            return passes(count)
        worst, best = (bool(self.get(key, level)) for key in ("worst_of_two", "best_of_two"))
        faces = [self.die(self.now, at, sides) for at in range(count * (1 + (worst != best)))]
        results = [passes(sum(faces[at : at + count])) for at in range(0, len(faces), count)]
        self.rolls.append((self.now, len(faces), sides))
        return all(results) if worst else any(results)

    def is_sustained(self):
        return any(dose.sustains for _, dose in self.effects)

    def rise(self, levels):
        self.level = max(0, min(self.limit, self.level + levels))
        if levels > 0:
            self.drop()

    def drop(self):
        if self.level == self.limit and "knockout" in self.keys and not self.is_sustained():
            self.lie_down()
            self.out_until = max(self.out_until, self.now + self.get("knockout"))
            self.until = max(self.until, self.out_until)

    def lie_down(self):
        if self.posture != "asleep":
            self.get_up()
            self.posture, self.since, self.until = "asleep", self.now, self.now

    def get_up(self):
        if self.posture == "asleep":
            self.pay()
        self.posture, self.until, self.out_until, self.has_paid = "awake", None, 0, False

    def sleep(self, minutes):
        self.lie_down()
        if minutes is None:
            short = max(0, self.get("hours") - self.stretch, self.get("asleep") - self.slept)
            minutes = 0 if self.has_paid else short
        self.until = max(self.now + minutes, self.out_until)
        if self.until == self.now:
            self.get_up()

    def rest(self, minutes):
        if self.posture == "asleep":
            self.get_up()
        self.posture, self.until = "resting", minutes and self.now + minutes

    def wake(self):
        self.get_up()
        self.rota_end, self.naps = None, []
        self.break_stretch()

    def watch(self, watchers, turn, shift):
        """Eight hours, in even shares or in shifts of so many minutes."""
        shift, start = shift or 480 // watchers, self.now
        self.rota_end, self.naps = start + 480, []
        for minute in range(480):
            if minute // shift % watchers == turn % watchers:
                continue
            joins_on = self.naps and self.naps[-1][1] == start + minute
            self.naps.append(
                (self.naps.pop()[0] if joins_on else start + minute, start + minute + 1)
            )
        if turn % watchers == 0 and self.posture == "asleep":
            self.sleep(0)
        elif turn % watchers == 0:
            self.get_up()
        self.settle()

    def take(self, dose):
        was_sustained = self.is_sustained()
        self.effects = [effect for effect in self.effects if effect[1].name != dose.name]
        self.effects.append((self.now + dose.duration, dose))
        if was_sustained:
            self.drop()

    def adjust(self, changes):
        awake, dice = max(0, self.awake + changes.get("awake", 0)), "passed"
        if awake < self.last:
            self.rewind()
            dice = "free"
        self.has_risen = False
        while self.awake < awake:
            self.awake += 1
            if self.awake == self.due:
                self.test(dice)
        self.awake = awake
        self.rise(changes.get("fatigue", 0))
        if self.has_risen:
            self.drop()
