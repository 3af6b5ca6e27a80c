from rules.character import Dose
from rules.gametime import DAY, HOUR
from rules.schedule import stand_watch, start_routine
from rules.standing import describe_dose, next_moment, standing
from tests.rules.table import acolyte, spacer


def line(timeline):
    return standing(timeline).shown(veil=False)


def coming(timeline):
    return next_moment(timeline.rules, timeline.character, timeline.now)


def test_the_next_test_and_its_secret_target():
    mira = acolyte(awake=25 * HOUR, now=10 * HOUR)
    mira.adjust({"fatigue": 2})
    assert line(mira) == "25h awake · Fatigue 2/3 · next test 12:00 vs 12"
    assert standing(mira).shown(veil=True) == "25h awake · Fatigue 2/3 · next test 12:00"
    assert coming(mira) == 12 * HOUR


def test_a_sleeper_and_a_collapse():
    mira = acolyte()
    mira.sleep(HOUR)
    assert (line(mira), coming(mira)) == ("asleep until 01:00 · Fatigue 0/3", HOUR)
    mira.adjust({"fatigue": 3})
    assert line(mira) == "collapse until 08:00 · Fatigue 3/3"


def test_the_next_stage_then_the_next_die_then_nothing():
    assert line(spacer()) == "0h awake · stage 1 · END 20/20 · stage 2 at 18:00"
    human = spacer(awake=50 * HOUR)
    assert (line(human), coming(human)) == ("50h awake · stage 7 · END 20/20 · next D6 01:00", HOUR)
    human.adjust({"end": -20})
    assert (line(human), coming(human)) == ("50h awake · stage 7 · END 0/20", None)


def test_only_effects_still_running_change_the_next_target():
    mira = acolyte()
    mira.take(Dose("recaf", 21 * HOUR, 10))
    mira.take(Dose("stimm", 21 * HOUR - 1, 20))
    assert standing(mira).target == "vs 52"


def test_a_suspended_clock_puts_the_next_test_off():
    mira = acolyte()
    mira.take(Dose("cryo", DAY, suspends=True))
    assert coming(mira) == 45 * HOUR


def test_bedtime_and_shifts_come_next_when_sooner():
    mira = acolyte()
    start_routine(mira, "nightly", 20 * HOUR, None, None)
    assert (line(mira), coming(mira)) == ("0h awake · Fatigue 0/3 · sleeps 20:00", 20 * HOUR)
    stand_watch(mira, [(0, HOUR)], 8 * HOUR)
    assert (line(mira), coming(mira)) == ("0h awake · on watch · Fatigue 0/3 · sleeps 01:00", HOUR)


def test_a_veiled_dose_hides_its_modifier():
    rules, dose = acolyte().rules, Dose("recaf", 90, 10, crash=1)
    assert describe_dose(rules, dose) == "recaf for 1h30 · +10 to tests · then a crash of 1 Fatigue"
    assert "10" not in describe_dose(rules, dose, veil=True)
