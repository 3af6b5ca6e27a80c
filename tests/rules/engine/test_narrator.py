from msgspec.structs import replace

from rules.engine.character import Dose
from rules.engine.schedule import stand_watch, start_routine
from rules.engine.upcoming import next_moment as coming
from rules.gametime import DAY, HOUR
from rules.wording import dotted
from tests.rules.table import acolyte, narrator, spacer


def line(timeline, **options):
    words = narrator(timeline, **options)
    return dotted(words.status_line(timeline), words.describe_what_comes_next(timeline))


def test_the_next_test_and_its_secret_target():
    mira = acolyte(awake=25 * HOUR, now=10 * HOUR)
    mira.adjust({"fatigue": 2})
    assert line(mira) == "25h awake · Fatigue 2/3 · Toughness vs 12 at 12:00"
    assert line(mira, shows_targets=False) == "25h awake · Fatigue 2/3 · Toughness at 12:00"
    assert coming(mira) == 12 * HOUR


def test_a_sleeper_and_a_collapse():
    mira = acolyte()
    mira.sleep(HOUR)
    assert (line(mira), coming(mira)) == ("asleep until 01:00 · Fatigue 0/3", HOUR)
    mira.adjust({"fatigue": 3})
    assert line(mira) == "collapsed until 08:00 · Fatigue 3/3"


def test_the_next_stage_then_the_next_die_then_nothing():
    assert line(spacer()) == "0h sleep debt · stage 1 of 7 · END 20/20 · stage 2 at 18:00"
    human = spacer(awake=50 * HOUR)
    assert (line(human), coming(human)) == (
        "50h sleep debt · stage 7 of 7 · END 20/20 · 1D6 END loss at 01:00",
        HOUR,
    )
    human.adjust({"end": -20})
    assert (line(human), coming(human)) == ("50h sleep debt · stage 7 of 7 · END 0/20", None)


def test_only_effects_still_running_change_the_next_target():
    mira = acolyte()
    mira.take_dose(Dose("recaf", 21 * HOUR, 10))
    mira.take_dose(Dose("stimm", 21 * HOUR - 1, 20))
    assert "Toughness vs 52" in line(mira)


def test_a_suspended_clock_puts_the_next_test_off():
    mira = acolyte()
    mira.take_dose(Dose("cryo", DAY, suspends=True))
    assert coming(mira) == 45 * HOUR


def test_bedtime_and_shifts_come_next_when_sooner():
    mira = acolyte()
    start_routine(mira, "nightly", 20 * HOUR, None, None)
    assert (line(mira), coming(mira)) == ("0h awake · Fatigue 0/3 · sleeps at 20:00", 20 * HOUR)
    stand_watch(mira, [(0, HOUR)], 8 * HOUR)
    assert (line(mira), coming(mira)) == (
        "0h awake · on watch · Fatigue 0/3 · sleeps at 01:00",
        HOUR,
    )


def test_a_veiled_dose_hides_its_modifier():
    words, dose = narrator(acolyte()), Dose("recaf", 90, 10, crash=1)
    assert (
        words.describe_dose(dose, 0) == "recaf for 1h30 · +10 to tests · then a crash of 1 Fatigue"
    )
    assert "10" not in words.describe_dose(dose, 0, shows_modifier=False)


def test_the_worst_comes_first_and_is_called_what_it_is():
    assert line(acolyte(awake=46 * HOUR, now=6 * HOUR)).endswith("Fatigue 0/3 · coma at 08:00")
    sooner = acolyte("T40 WP35 Int30", awake=55 * HOUR)
    sooner.body = replace(sooner.body, willpower_awake=71 * HOUR)
    assert line(sooner).endswith("coma at 03:00, but first Willpower vs 35 at 01:00")


def test_a_certain_failure_is_told_unless_targets_are_secret():
    mira = acolyte(awake=37 * HOUR)
    assert line(mira).endswith("Toughness fails with no roll at 02:00")
    assert line(mira, shows_targets=False).endswith("Toughness at 02:00")
