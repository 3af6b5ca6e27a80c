"""A test keeps its dice, however many it comes to take."""

from collections import defaultdict

from hypothesis import given
from hypothesis import strategies as st

from rules.engine.dice import Dice, Roll, no_dice
from rules.engine.dice import Test as Check
from rules.engine.kept_dice import completed_roll, still_to_roll, with_kept_faces
from tests.rules.scripts import examples

SIDES = st.sampled_from([6, 8])
DICE = st.builds(
    Dice,
    SIDES,
    st.integers(1, 4),
    st.sampled_from([None, "worst"]),
    wild=st.none() | SIDES,
    size_varies=st.just(True),
)


def settled(test, earlier, fresh):
    wanted = still_to_roll(test, earlier)
    return completed_roll(test, earlier, wanted and fresh(0, wanted))


def check(dice, **fields):
    return Check("x", "x", dice, 4, **fields)


def test_a_wild_die_stays_wild_as_the_other_dice_change():
    first = settled(check(Dice(8, 2, wild=6)), None, lambda *_: Roll((7, 1, 5)))
    fewer = settled(check(Dice(8, 1, wild=6)), first, no_dice)
    assert (fewer.faces, fewer.set_aside) == ((7, 5), (1,))
    assert with_kept_faces(check(Dice(8, 3, wild=6)), fewer).kept_faces == (7, 1, None, 5)


@examples(200)
@given(st.lists(st.builds(check, DICE, foregone=st.booleans()), max_size=6), st.randoms())
def test_a_die_is_rolled_only_when_the_test_has_never_had_so_many(tests, chance):
    drawn, roll = defaultdict(list), None

    def fresh(minute, test):
        wanted = () if test.foregone else test.sides_to_roll
        for sides in wanted:
            drawn[sides].append(chance.randint(1, sides))
        latest = {sides: iter(drawn[sides][-wanted.count(sides) :]) for sides in wanted}
        return Roll(tuple(next(latest[sides]) for sides in wanted))

    for number, test in enumerate(tests, 1):
        roll = settled(test, roll, fresh)
        assert settled(test, roll, no_dice) == roll
        in_order = {sides: iter(faces) for sides, faces in drawn.items()}
        each = () if test.foregone else test.dice.sides_of_each
        assert roll.faces == tuple(next(in_order[sides]) for sides in each)
        asked = [one.dice.sides_of_each for one in tests[:number] if not one.foregone]
        for sides, faces in drawn.items():
            assert len(faces) == max(one.count(sides) for one in asked)
