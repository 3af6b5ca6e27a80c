from msgspec.structs import replace

from rules.engine.advance import Advance, play, summarise
from rules.engine.dice import Roll, luckiest_dice, no_dice
from rules.gametime import DAY, HOUR, WEEK
from tests.rules.table import JOHN, acolyte, narrator, seeded, spacer, told


def toughness(**rolls):
    return {f"{int(hour[1:]) * HOUR} toughness": Roll((roll,)) for hour, roll in rolls.items()}


def played(timeline, hours, stored=None, fresh=no_dice, mode="play", until=None):
    advance = Advance(0, hours * HOUR, mode, ())
    return play(timeline.fork(), advance, stored or {}, fresh, until)


def run_of(timeline, *arguments, **keywords):
    return summarise(timeline.character, played(timeline, *arguments, **keywords))


def test_a_run_waits_at_its_first_unanswered_test():
    run = run_of(acolyte(JOHN), 72, toughness(h23=41))
    assert (run.waiting_at, run.passed, run.failed) == (DAY, 1, 0)
    assert narrator(acolyte()).describe_test(run.waiting_for) == "Willpower vs 42"


def test_the_clock_stands_at_the_earliest_wait_and_arrives_when_none_is_left():
    bob, john, done = run_of(acolyte(), 23), run_of(acolyte(JOHN), 23), run_of(spacer(), 23)
    advance = Advance(0, 23 * HOUR, "play", (john, bob, done))
    assert (advance.clock, advance.waiting) == (21 * HOUR, [john, bob])
    assert replace(advance, runs=(done,)).clock == 23 * HOUR


def test_stored_dice_replay_without_fresh_ones():
    for one, mode in ((acolyte(), "auto"), (spacer(awake=2 * DAY), "auto"), (spacer(), "downtime")):
        one.adjust(dict.fromkeys(one.rules.sheet.adjustable, -5))
        first = played(one, WEEK // HOUR, fresh=seeded(1), mode=mode)
        again = played(one, WEEK // HOUR, first.rolls, mode=mode)
        assert first.rolls
        assert (again.waiting, again.timeline.events) == (None, first.timeline.events)


def test_dice_beyond_the_end_are_withdrawn():
    result = played(acolyte(), 30, toughness(h21=5, h27=5), until=22 * HOUR)
    assert (result.rolls, result.timeline.now) == (toughness(h21=5), 22 * HOUR)


def test_a_stored_die_too_large_for_its_test_is_asked_for_again():
    run = run_of(spacer(awake=42 * HOUR), 2, {"60 spend": Roll((6,))})
    assert (run.waiting_at, run.rolls, run.waiting_for.dice.sides) == (HOUR, {}, 4)


def test_fate_judges_later_dice_against_their_new_targets():
    dice = toughness(h21=99, h24=30)
    before = played(acolyte(), 24, dice, luckiest_dice)
    assert [event.minute for event in before.failures] == [21 * HOUR, DAY]
    dice["1260 toughness"] = Roll((2,), replaces=(99,))
    after = played(acolyte(), 24, dice, luckiest_dice)
    assert after.timeline.body.fatigue == 0
    assert "rolled 2 with Fate (was 99)" in told(after.timeline)[0]


def test_fate_rerolls_only_once_and_only_a_real_roll():
    again = {"1260 toughness": Roll((98,), entered=True, replaces=(99,))}
    for run in (
        run_of(acolyte(), 21, again),
        run_of(acolyte("T0 WP9 Int9", 19 * HOUR), 1, fresh=luckiest_dice),
    ):
        assert (run.failed, run.has_failure_to_reroll) == (1, False)


def test_other_suns_reports_stages_and_has_no_fate():
    run = run_of(spacer(), 44, fresh=luckiest_dice)
    assert (run.rolled, run.alerted, run.has_failure_to_reroll) == (2, True, False)


def test_stop_there_is_the_first_turning_point_of_a_player_before_the_end():
    run = run_of(acolyte(), 40, fresh=lambda minute, test: Roll((100,)))
    advance = Advance(0, 40 * HOUR, "play", (run,))
    npc = replace(run.start, identity=replace(run.start.identity, npc=True))
    assert advance.stopping_point == 27 * HOUR
    assert replace(advance, stopped_at=27 * HOUR).stopping_point is None
    assert replace(advance, runs=(replace(run, start=npc),)).stopping_point is None
