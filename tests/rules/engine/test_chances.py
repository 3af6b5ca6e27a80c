"""The chances of any dice, against trying every way that they can fall."""

from collections import Counter
from fractions import Fraction
from itertools import product
from math import prod

from hypothesis import assume, given
from hypothesis import strategies as st

from rules.engine.chances import chances
from rules.engine.dice import Dice, Roll, as_if_passed, result_of
from rules.engine.dice import Test as Check
from tests.rules.scripts import examples

JUDGES = {
    "under": lambda test, total: int(total <= test.target),
    "over": lambda test, total: int(total >= test.target),
    "cost": lambda test, total: min(0, test.target - total),
    "margin": lambda test, total: min(1, total - test.target + 1),
}
SIDES, COUNTS = st.integers(2, 4), st.integers(0, 3)
OF_TWO = st.sampled_from([None, "best", "worst"])
DICE = st.one_of(
    st.builds(Dice, SIDES, COUNTS, OF_TWO, hits_from=st.integers(1, 5)),
    st.builds(Dice, SIDES, COUNTS, OF_TWO, wild=st.none() | SIDES),
    st.builds(Dice, SIDES, COUNTS, OF_TWO, wild=st.none() | SIDES, explodes=st.just(True)),
)


def faces_of(sides, rolls_left):
    """The chance of each face of one die, which explodes while it has rolls left."""
    faces = {face: Fraction(1, sides) for face in range(1, sides + 1)}
    if rolls_left > 1:
        top = faces.pop(sides)
        faces |= {sides + f: top * chance for f, chance in faces_of(sides, rolls_left - 1).items()}
    return faces


@examples(400)
@given(DICE, st.integers(-1, 13), st.sampled_from(list(JUDGES)), st.data())
def test_the_chances_are_those_of_every_way_the_dice_can_fall(dice, target, kind, data):
    each = [faces_of(sides, 10 if dice.explodes else 1) for sides in dice.sides_of_each]
    kept = tuple(data.draw(st.none() | st.sampled_from(list(die))) for die in each)
    kept = kept if data.draw(st.booleans()) else ()
    for place, face in enumerate(kept):
        each[place] = {face: 1} if face else each[place]
    assume(prod(map(len, each)) <= 1000)
    test = Check("x", "x", dice, target, roll_high=kind in ("over", "margin"), kept_faces=kept)

    expected = Counter()
    for fall in product(*(die.items() for die in each)):
        faces, shares = zip(*fall, strict=True)
        expected[result_of(test, Roll(faces), JUDGES[kind])] += prod(shares)
    found = chances(test, JUDGES[kind])
    assert {result: Fraction(ways, found.out_of) for result, ways in found.ways.items()} == expected


def test_looking_ahead_passes_even_a_test_that_no_dice_could():
    hopeless = Check("x", "x", Dice(6), 99, foregone=True, roll_high=True)
    assumed = as_if_passed(0, hopeless)
    assert (result_of(hopeless, assumed, JUDGES["over"]), assumed.faces) == (1, ())
