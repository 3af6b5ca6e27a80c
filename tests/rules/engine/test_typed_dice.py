"""Dice as people type or paste them."""

from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rules.engine.text.typed_dice import read_dice
from rules.errors import Refusal
from tests.rules.scripts import examples


def test_dice():
    assert read_dice("47 83 00", "") == [47, 83, 100]
    assert read_dice("07,100; 4", "") == [7, 100, 4]


@pytest.mark.parametrize("text", ["0", "000", "-4", "d100", "4.5", "1001"])
def test_what_is_not_a_die(text):
    with pytest.raises(Refusal, match=f"“{text}” is not a die"):
        read_dice(f"47 {text}", "")


@pytest.mark.parametrize(
    ("text", "faces"),
    [
        ("1d100 (47)", [47]),
        ("@Ann 🎲\n**Result**: 1d100 (**47**) + 10\n**Total**: 57", [47]),
        ("` 47 ` ⟵ [47] 1d100", [47]),
        ("2d20kl1 (~~15~~, 7) + 2 = `9`", [15, 7]),
        ("1d100 (47) 1d100 (3)", [47, 3]),
        ("d100: 47, 1d100 = 8", [47, 8]),
    ],
)
def test_a_roll_pasted_from_another_bot(text, faces):
    assert read_dice(text, "") == faces


@pytest.mark.parametrize("text", ["3d6 (11)", "3d6 = 11", "1d100+10 = 57"])
def test_a_pasted_total_is_never_taken_for_a_die(text):
    with pytest.raises(Refusal, match="Type each as it fell"):
        read_dice(text, "")


@pytest.mark.parametrize("count", [0, 501])
def test_too_few_or_too_many_dice(count):
    with pytest.raises(Refusal, match="1 to 500 dice"):
        read_dice("4 " * count, "")


@examples(200)
@given(st.text(max_size=30))
def test_any_text_is_dice_or_a_refusal(text):
    with suppress(Refusal):
        assert min(read_dice(text, "")) >= 1
