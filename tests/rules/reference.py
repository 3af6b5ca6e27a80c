"""Both rulesets played one minute at a time, sharing no code with the `rules` package."""

from bisect import bisect_right
from fractions import Fraction

# Stage in zones 0 to 9; CON / divisor hours come off the clock per period of minutes asleep.
SPECIES = {
    "Altani": ((1, 2, 3, 4, 6, 7, 7, 7, 7, 7), 22, 15),
    "Ata'a": ((1, 1, 2, 2, 3, 3, 4, 5, 6, 7), 9, 37),
    "Auuri": ((1, 1, 1, 2, 2, 3, 3, 4, 6, 7), 5, 66),
    "Bjora": ((1, 1, 1, 2, 3, 4, 5, 6, 6, 7), 2, 165),
    "H'Reli": ((1, 2, 3, 4, 5, 6, 6, 7, 7, 7), 22, 15),
    "Human": ((1, 1, 2, 3, 4, 5, 6, 7, 7, 7), 2, 165),
    "Korli": ((1, 1, 1, 2, 2, 3, 3, 4, 6, 7), 5, 66),
    "L'Drey": ((1, 2, 3, 4, 6, 7, 7, 7, 7, 7), 22, 15),
    "Sanchenzii": ((1, 2, 3, 4, 5, 6, 7, 7, 7, 7), 22, 15),
    "Silithii": ((1, 2, 3, 3, 4, 5, 6, 7, 7, 7), 11, 30),
    "Skiltaire": ((1, 2, 3, 4, 6, 6, 7, 7, 7, 7), 33, 10),
    "Uquoi": ((1, 1, 2, 3, 4, 5, 6, 7, 7, 7), 2, 165),
}
ZONES = {
    "extend": (0, 0.5, 1.5, 2, 2.5, 3, 3.5, 4, 4.5, 5),
    "shift": (0, 0.5, 1, 1.5, 2, 2.5, 3, 3.5, 4, 4.5),
}


class Sleeper:
    """What both rulesets share: the calendar, lying down and getting up, and effects."""

    def __init__(self, die):
        self.die = die
        self.now = self.slept = 0
        self.posture, self.until, self.out_until = "awake", None, None
        self.effects = []
        self.rolls = []

    def advance(self, minutes):
        for _ in range(minutes):
            self.now += 1
            self.slept += self.posture == "asleep"
            self.minute(suspended=any(dose.suspends for _, dose in self.effects))
            for effect in [effect for effect in self.effects if effect[0] == self.now]:
                self.effects.remove(effect)
                if effect[1].crash:
                    self.crash(effect[1].crash)
            if self.until == self.now:
                self.wake()

    def sleep(self, minutes):
        self.lie_down()
        if minutes is None:
            minutes = max(0, self.needed() - self.slept)
        self.until = max(self.now + minutes, self.out_until or 0)
        if self.until == self.now:
            self.wake()

    def lie_down(self):
        if self.posture != "asleep":
            self.wake()
            self.posture, self.until = "asleep", self.now

    def wake(self):
        if self.posture == "asleep":
            self.credit()
        self.posture, self.until, self.out_until = "awake", None, None
        self.slept = self.rested = 0

    def rest(self, minutes):
        if self.posture != "resting":
            self.wake()
        self.posture, self.until = "resting", minutes and self.now + minutes

    def take_dose(self, dose):
        self.effects = [effect for effect in self.effects if effect[1].name != dose.name]
        self.effects.append((self.now + dose.duration, dose))

    def modifier(self):
        return sum(dose.modifier for _, dose in self.effects)

    def roll(self, key, sides, target=None):
        self.rolls.append((self.now, key, sides, target))
        return self.die(self.now, key, sides)


class DarkHeresy(Sleeper):
    def __init__(self, stats, options, die):
        super().__init__(die)
        self.stats, self.options = stats, options
        self.tb = max(1, stats.get("toughness_bonus", stats["toughness"] // 10))
        self.wpb = stats.get("willpower_bonus", stats["willpower"] // 10)
        self.int_lost, self.int_at = 0, None
        self.rested, self.grace = 0, options["awake_hours"]
        self.reset()

    def reset(self):
        self.awake = self.willpower_clock = self.fatigue = self.exertion = 0
        self.step, self.last_step, self.failed = 1, 0, False
        self.next_step_at = (self.grace + self.tb) * 60

    def minute(self, suspended):
        if self.posture != "asleep" and not suspended:
            self.waking_minute()
        self.rested += self.posture == "resting"
        if self.posture == "resting" and self.rested % 60 == 0 and self.exertion:
            self.crash(-1)

    def waking_minute(self):
        self.awake += 1
        self.willpower_clock += 1
        day, minute = divmod(self.willpower_clock, 1440)
        if not minute and not self.passes("willpower", 30 - 10 * day - 10 * (self.fatigue > 0)):
            self.int_lost += 10
        if self.awake != self.next_step_at:
            return
        self.climb()
        if self.last_step >= 10:
            hours = (24 - self.tb) * 2 if self.options["coma"] == "long" else 24 - 2 * self.tb
            self.knock_out(max(1, hours))
            return
        modifier = (10, 0, -10, -20, -30, -40, -50, -60, -60)[self.last_step - 1]
        if not self.passes("toughness", modifier - 10 * (self.fatigue > 0 or self.failed)):
            self.failed = True
            self.tire(1)

    def climb(self):
        self.last_step, self.step = self.step, self.step + 1
        self.next_step_at += self.tb * 60

    def passes(self, stat, modifier):
        target = self.stats[stat] + max(-60, min(60, modifier + self.modifier()))
        return target > 0 and self.roll(stat, 100, target) <= target

    def crash(self, fatigue):
        self.exertion = max(0, self.exertion + fatigue)
        self.tire(fatigue)

    def tire(self, fatigue):
        self.fatigue = max(0, self.fatigue + fatigue)
        if fatigue > 0 and self.fatigue >= self.tb:
            self.knock_out(self.options["collapse_hours"])

    def knock_out(self, hours):
        self.lie_down()
        self.out_until = max(self.out_until or 0, self.now + hours * 60)
        self.until = max(self.until, self.out_until)

    def needed(self):
        return max(1, self.options["sleep_hours"] - self.wpb) * 60

    def credit(self):
        if self.slept >= self.needed():
            self.reset()
            if self.int_lost and (self.int_at is None or self.now - self.int_at >= 1200):
                self.int_lost, self.int_at = max(0, self.int_lost - 10), self.now
        elif self.out_until is not None and self.now >= self.out_until:
            self.reset()
        else:
            self.fatigue = max(0, self.fatigue - self.slept // 60)
            self.exertion = min(self.exertion, self.fatigue)
            if self.slept > 60:
                self.willpower_clock = 0
            if self.slept >= 240 and self.options["short_sleep"] == "delay":
                self.next_step_at += self.tb * 60
            elif self.slept >= 240:
                self.step, self.next_step_at = self.last_step or 1, (self.grace + self.tb) * 60
                carried = self.options["short_sleep"] == "carry-over"
                missed = min(self.needed() - self.slept, self.next_step_at - 1) if carried else 0
                self.awake = min(self.awake, missed)

    def adjust(self, changes):
        """Hours awake only go up here: rewinding has examples of its own."""
        for _ in range(changes.get("awake", 0)):
            self.awake += 1
            self.willpower_clock += 1
            if self.awake == self.next_step_at:
                self.climb()
        self.int_lost = max(0, self.int_lost - changes.get("intelligence", 0))
        self.crash(changes.get("fatigue", 0))

    def summary(self):
        return {
            "hours_awake": self.awake / 60,
            "fatigue": self.fatigue,
            "intelligence_loss": self.int_lost,
        }


class OtherSuns(Sleeper):
    def __init__(self, stats, options, die):
        super().__init__(die)
        self.options = options
        self.stages, divisor, self.period = SPECIES[stats["species"]]
        self.hours_per_period = Fraction(stats["con"], divisor)
        self.zone_starts = [Fraction(start) * stats["con"] for start in ZONES[options["zone_gap"]]]
        self.end = self.max_end = stats["max_end"]
        self.strained = self.rested = 0
        self.set_clock(Fraction(0))

    def set_clock(self, hours):
        self.clock = hours if hours > 0 else Fraction(0)
        self.stage = self.stages[bisect_right(self.zone_starts, self.clock) - 1]
        if self.stage < 5:
            self.strained = 0

    def minute(self, suspended):
        stage, normal = self.stage, self.options["rest_minutes"]
        interval = normal if self.posture == "asleep" else {1: normal, 2: 30, 3: 60}.get(stage)
        if self.posture == "awake" or interval is None or self.end == self.max_end:
            self.rested = 0
        else:
            self.rested += 1
            if self.rested >= interval:
                self.rested = 0
                self.crash(-self.roll("regain", 6))
        if self.posture == "asleep" or suspended:
            return
        self.strained += stage >= 5
        self.set_clock(self.clock + Fraction(1, 60))
        if self.strained == 60:
            self.strained = 0
            if self.end and stage == 5:
                self.crash(1)
            elif self.end:
                self.crash(max(0, self.roll("spend", {6: 4, 7: 6}[stage]) - self.modifier()))

    def crash(self, end):
        self.end = max(0, min(self.max_end, self.end - end))
        if self.end == self.max_end:
            self.rested = 0

    def earned(self, minutes):
        if minutes < self.period or self.options["recovery"] == "periods":
            return minutes // self.period * self.hours_per_period
        return Fraction(minutes, self.period) * self.hours_per_period

    def needed(self):
        minutes = max(self.period, int(self.clock / self.hours_per_period) * self.period)
        while self.earned(minutes) < self.clock:
            minutes += 1
        return minutes

    def credit(self):
        self.set_clock(self.clock - self.earned(self.slept))

    def adjust(self, changes):
        self.set_clock(self.clock + Fraction(changes.get("awake", 0), 60))
        self.crash(-changes.get("end", 0))

    def summary(self):
        return {"hours_awake": float(self.clock), "stage": self.stage, "end": self.end}
