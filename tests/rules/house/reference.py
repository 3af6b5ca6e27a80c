"""A rule file played one minute at a time, sharing no code with the `rules` package."""

import re
import tomllib
from fractions import Fraction
from functools import cache
from math import ceil, floor

KEYS_OF_HOURS = {"first", "every", "knockout", "hours", "asleep", "wait", "pause", "pause_costs"}
KEYS_OF_HOURS |= {"nap"}


@cache
def worked_out(formula, *names):
    exact = re.sub(r"\d+", r"Fraction(\g<0>)", str(formula))
    return eval(exact, {"Fraction": Fraction}, {name: Fraction(value) for name, value in names})


class Reference:
    def __init__(self, text, stats, die):
        rule = tomllib.loads(text)
        self.keys = {"failure": 1, "removes": 0 if "heals" in rule["sleep"] else 1}
        self.keys |= rule["track"] | rule["test"] | rule["sleep"]
        self.stats = {key: stat.get("default") for key, stat in rule["stats"].items()} | stats
        self.die, self.rolls = die, []
        self.now = self.level = 0
        self.posture, self.since, self.until, self.out_until = "awake", 0, None, 0
        self.effects, self.rota_end, self.naps = [], None, []
        self.removal_from = 0
        self.has_paid = self.has_risen = self.is_ordered = self.is_away = False
        self.by_rota = False
        self.restart()
        self.limit = max(1, self.get("limit"))

    def get(self, key, level=None, formula=None, **more):
        names = self.stats | {"level": self.level if level is None else level, "n": self.n} | more
        exact = worked_out(self.keys.get(key, 0) if formula is None else formula, *names.items())
        return ceil(exact * 60) if key in KEYS_OF_HOURS else floor(exact)

    def restart(self):
        self.break_stretch()
        self.rewind()

    def rewind(self):
        self.awake, self.n, self.last = 0, 1, 0
        self.due = self.get("first")

    def break_stretch(self):
        self.stretch = self.slept = self.watched = self.breaks = self.time_up = 0
        self.follows = self.too_soon = False
        # While a break is under way: how far the clock has run, and where the test stood.
        self.on_break = None
        self.forget_sleep()

    def forget_sleep(self):
        self.dozed = self.healed = 0
        self.level_at_bedtime, self.has_new_hour, self.slept_through = None, False, False

    def doze(self):
        """A minute asleep, as `heals` and `nap` count it."""
        if self.level_at_bedtime is None:
            self.level_at_bedtime = self.level
        self.dozed += 1
        if self.dozed % 60:
            return
        self.has_new_hour = True
        total = max(self.healed, self.by_hours_slept("heals"))
        owed, self.healed = total - self.healed, total
        if owed and self.level and not self.is_out():
            self.level = max(0, self.level - owed)
            if self.follows and not self.awake:
                self.rewind()

    def by_hours_slept(self, key):
        return self.get(key, self.level_at_bedtime, slept=self.dozed // 60)

    def end_sleep(self):
        if self.slept_through:
            self.forget_sleep()
        elif self.has_new_hour and self.due:
            self.due = max(self.due, self.awake + self.by_hours_slept("nap"))
        self.has_new_hour = False

    def hours(self):
        return self.get("hours") + self.breaks * self.get("pause_costs")

    def asleep(self):
        return self.get("asleep") if "asleep" in self.keys else self.hours()

    def short(self):
        return max(0, self.hours() - self.stretch, self.asleep() - self.slept)

    def on_rota(self):
        return self.rota_end is not None and not self.is_away

    def is_resting(self):
        return self.posture != "awake" or self.on_rota()

    def is_out(self):
        return self.keys.get("final") and self.level == self.limit

    def start_break(self):
        begun = self.stretch and not (self.follows and not self.awake)
        under_way = self.on_break or begun or (self.too_soon and self.level)
        if not under_way or self.time_up >= self.get("pause"):
            self.break_stretch()
        elif not self.on_break:
            self.breaks, self.on_break = self.breaks + 1, [0, self.due]
            hold = min(self.get("pause"), self.stretch) - self.time_up
            self.due = self.due and max(self.due, self.awake + hold)

    def resume(self):
        if self.on_break and self.time_up >= self.get("pause"):
            self.break_stretch()
        elif self.on_break:
            (ran, due), self.on_break = self.on_break, None
            self.awake = max(self.last, self.awake - ran)
            if due and self.due and due > self.awake:
                self.due = min(due, self.due)

    def extra_sleep(self, complete_in):
        late = self.removal_from - self.now - complete_in
        would_help = min(self.level, self.get("removes")) and not self.is_out()
        return late if would_help and 0 < late <= 240 else 0

    def summary(self):
        return {"hours_awake": self.awake / 60, "level": self.level}

    def advance(self, minutes):
        self.settle()
        for _ in range(minutes):
            asleep, on_rota = self.posture == "asleep", self.on_rota()
            if self.is_resting():
                self.resume()
                self.stretch += 1
                self.slept += asleep
                self.watched += on_rota and not asleep
                if asleep:
                    self.doze()
            elif self.slept or self.too_soon or self.on_break:
                self.start_break()
            else:
                self.break_stretch()
            is_free = on_rota and self.watched <= 240
            runs = not (asleep or is_free or any(dose.suspends for _, dose in self.effects))
            self.now += 1
            self.awake += runs
            if self.on_break:
                self.on_break[0] += runs
                self.time_up += 1
                if self.time_up >= self.get("pause"):
                    self.break_stretch()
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
        self.follow_rota()
        if self.until == self.now:
            self.end_activity()
            self.follow_rota()
        self.pay()

    def nap_end(self):
        return next((end for start, end in self.naps if start <= self.now < end), None)

    def follow_rota(self):
        has_order = self.is_ordered and self.until and self.until > self.now
        if self.rota_end is not None and (self.rota_end == self.now or self.is_out()):
            self.rota_end, self.naps = None, []
            self.is_away = False
            if not has_order and self.too_soon and self.extra_sleep(0):
                self.lie_down_for(self.extra_sleep(0), ordered=False)
        elif (end := self.nap_end()) and not (has_order or self.is_away):
            is_in_bed = self.posture == "asleep" and self.by_rota and self.until >= end
            if not is_in_bed:
                self.lie_down_for(end - self.now, ordered=False)

    def end_activity(self):
        by_rota = self.by_rota and not self.is_ordered
        if by_rota and self.rota_end is None and self.too_soon and self.extra_sleep(0):
            self.lie_down_for(self.extra_sleep(0), ordered=False)
            return
        slept = self.slept if self.breaks else self.now - self.since
        long_enough = self.posture == "asleep" and slept >= self.asleep() and not self.has_paid
        was_ordered = self.is_ordered
        self.get_up()
        if long_enough and self.rota_end is None and self.short():
            self.posture, self.until = "resting", self.now + self.short()
            self.is_ordered, self.by_rota = was_ordered, by_rota

    def pay(self):
        if not self.is_resting() or self.on_break:
            return
        is_allowed = self.now >= self.removal_from
        if not self.short():
            if is_allowed:
                self.recover()
            self.has_paid = self.posture == "asleep" and self.now > self.since
            sleep = self.dozed, self.healed, self.level_at_bedtime
            self.restart()
            if self.has_paid:
                (self.dozed, self.healed, self.level_at_bedtime), self.slept_through = sleep, True
            self.follows, self.too_soon = True, not is_allowed
        elif self.too_soon and is_allowed:
            self.recover()
            self.too_soon = False
            if not self.awake:
                self.rewind()
            self.pay()

    def recover(self):
        self.removal_from = self.now + self.get("wait")
        self.level -= 0 if self.is_out() else min(self.level, self.get("removes"))

    def test(self, dice="rolled"):
        """`dice` can also be "passed", or "free" for a test of any kind that costs nothing."""
        gain, skipped = (
            0,
            self.level == self.limit and "knockout" not in self.keys and dice != "free",
        )
        if not skipped and dice != "free":
            margin = 1 if "dice" not in self.keys else 0 if dice == "passed" else self.roll()
            gain = self.get("failure", margin=margin) if margin else 0
            self.level = min(self.limit, self.level + gain)
            self.has_risen = self.has_risen or gain > 0
        self.last = self.awake
        self.due = self.awake + self.get("every") if "every" in self.keys else None
        self.n = min(200, self.n + (not skipped))
        if gain and dice == "rolled":
            self.drop()

    def roll(self):
        """How far the test is missed, or 0 for a pass."""
        level = 0 if self.is_sustained() else self.level
        parts = re.fullmatch(r"(\d*|\(.*\))d(\d+|\(.*\))", self.keys["dice"]).groups()
        count, sides = (self.get("", level, part or 1) for part in parts)
        bonus = sum(self.get("", level, one) for one in self.keys.get("modifiers", {}).values())
        bonus += sum(dose.modifier for _, dose in self.effects)
        hits, wild = self.get("hits", level), self.get("wild", level)
        if hits:
            count, bonus = max(0, min(20, count + bonus)), 0
        throw = [sides] * count + [wild] * bool(wild)

        def missed_by(faces):
            totals = [sum(face >= hits if hits else face for face in faces[:count]), *faces[count:]]
            if "at_least" in self.keys:
                return max(0, self.get("at_least", level) - max(totals) - bonus)
            return max(0, min(totals) - self.get("at_most", level) - bonus)

        explodes = self.keys.get("explode", False)
        ends = {missed_by([1] * len(throw)), missed_by([s * (1 + 9 * explodes) for s in throw])}
        if len(ends) == 1 or (min(ends) and "margin" not in str(self.keys["failure"])):
            return min(ends)
        worst, best = (bool(self.get(key, level)) for key in ("worst_of_two", "best_of_two"))
        every_die = throw * (1 + (worst != best))
        faces = [self.die(self.now, at, one, explodes) for at, one in enumerate(every_die)]
        self.rolls.append((self.now, tuple(every_die)))
        margins = [
            missed_by(faces[at : at + len(throw)]) for at in range(0, len(faces), len(throw))
        ]
        return max(margins) if worst else min(margins)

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
            self.woken_at = None
            self.resume()

    def get_up(self):
        if self.posture == "asleep":
            self.pay()
            self.end_sleep()
        self.posture, self.until, self.out_until, self.has_paid = "awake", None, 0, False
        self.is_ordered = self.by_rota = False

    def lie_down_for(self, minutes, ordered):
        self.lie_down()
        self.is_ordered, self.by_rota = ordered, not ordered
        if minutes is None:
            minutes = 0 if self.has_paid else self.short()
            if self.too_soon and self.extra_sleep(0):
                minutes = self.extra_sleep(0)
            elif minutes:
                minutes += self.extra_sleep(minutes)
        self.until = max(self.now + minutes, self.out_until)
        if self.until == self.now:
            self.get_up()

    def sleep(self, minutes):
        if self.is_out():
            return
        if minutes is None and self.is_away:
            self.rejoin()
        else:
            self.lie_down_for(minutes, ordered=True)
        self.settle()

    def rest(self, minutes):
        if self.is_out():
            return
        if minutes is None and self.nap_end():
            minutes = self.nap_end() - self.now
        if self.posture == "asleep":
            self.get_up()
        self.posture, self.until, self.is_ordered = "resting", minutes and self.now + minutes, True
        self.by_rota = False
        self.resume()
        self.settle()

    def wake(self):
        if self.is_out():
            return
        self.get_up()
        if self.rota_end is not None and not self.is_away:
            self.is_away, self.woken_at = True, self.now
        self.start_break()
        self.settle()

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
        self.take_place()

    def rejoin(self):
        if self.on_break and self.time_up < self.get("pause") and self.woken_at is not None:
            end = self.rota_end + self.now - self.woken_at + self.get("pause_costs")
            sleeps_last = self.naps and self.naps[-1][1] == self.rota_end
            self.naps.append((self.naps.pop()[0] if sleeps_last else self.rota_end, end))
            self.rota_end = end
        self.take_place()

    def take_place(self):
        self.is_away = False
        if end := self.nap_end():
            self.lie_down_for(end - self.now, ordered=False)
        elif self.posture == "asleep":
            self.lie_down_for(0, ordered=False)
        else:
            self.get_up()
        self.resume()
        self.settle()

    def take_dose(self, dose):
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
