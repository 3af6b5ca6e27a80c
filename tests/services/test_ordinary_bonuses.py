import copy

import msgspec
import pytest

from bot.services.core.stored.upgrades.from_version_2 import drop_ordinary_bonuses
from rules.registry import RULESETS, ruleset
from rules.stats import changed_stats

BODY_TYPE = RULESETS["dark-heresy"].body_type


def stored(**bonuses):
    sheet = {"toughness": 38, "willpower": 45, "intelligence": 30, **bonuses}
    return {"sheet": sheet, "ladder": {"due": 1260}, "fatigue": 1}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (stored(), stored()),
        (stored(toughness_bonus=3, willpower_bonus=4), stored()),
        (stored(toughness_bonus=6, willpower_bonus=4), stored(toughness_bonus=6)),
        (stored(toughness_bonus=0, willpower_bonus=3),) * 2,
        (stored(toughness_bonus=None, willpower_bonus=4), stored(toughness_bonus=None)),
    ],
)
def test_only_a_bonus_that_equals_the_tens_digit_is_dropped(before, after):
    untouched = copy.deepcopy(before)
    assert drop_ordinary_bonuses(before) == after and before == untouched
    old, new = (msgspec.convert(body, BODY_TYPE).sheet for body in (before, after))
    assert (old.tb, old.wpb) == (new.tb, new.wpb)


def test_one_that_was_not_dropped_follows_its_stat_all_the_same():
    sheet = ruleset("dark-heresy").sheet
    body = msgspec.convert(stored(toughness_bonus=3), BODY_TYPE)
    edited = sheet.with_stats(
        body, changed_stats(sheet.stats, sheet.stats_of(body), {"toughness": 43})
    )
    assert (edited.sheet.toughness_bonus, edited.sheet.tb) == (None, 4)


@pytest.mark.parametrize("bonus", ["x0", "x", "8", "x2\n", "x14"])
def test_a_stored_multiple_is_checked(bonus):
    with pytest.raises(msgspec.ValidationError):
        msgspec.convert(stored(toughness_bonus=bonus), BODY_TYPE)
