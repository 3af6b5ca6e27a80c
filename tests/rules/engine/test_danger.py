"""Looking a day ahead for a collapse or a death is limited, since every card does it."""

from rules.engine.character import Character, Identity
from rules.engine.danger import MOST_STEPS, danger_ahead
from rules.engine.effort import Effort
from rules.engine.timeline import Timeline
from rules.gametime import HOUR
from rules.registry import HOUSE, ruleset

PLENTY = 1_000_000
A_TEST_EVERY_TEN_MINUTES = """
title = "Restless"

[stats.GRIT]
label = "Grit"
low = 0
high = 5

[track]
name = "Strain"
limit = {limit}
at_limit = "drops"
knockout = 1

[test]
name = "Grind"
first = "1 / 6"
every = "1 / 6"
dice = "1d6"
at_least = 7

[sleep]
hours = 8
"""


def sure_to_fail(limit):
    rules = ruleset(HOUSE, {}, A_TEST_EVERY_TEN_MINUTES.format(limit=limit))
    character = Character(Identity(1, "Mira"), rules.sheet.create({"GRIT": 1}, 0))
    return Timeline(rules, character, 0, effort=Effort(PLENTY))


def test_a_collapse_after_many_tests_is_foreseen():
    danger = danger_ahead(sure_to_fail(limit=36), knows_targets=True)
    assert (danger.minute, danger.is_certain) == (6 * HOUR, True)


def test_a_day_of_very_many_tests_is_not_played_to_its_end():
    timeline = sure_to_fail(limit=100)
    assert danger_ahead(timeline, knows_targets=True) is None
    assert 0 < PLENTY - timeline.effort.left <= MOST_STEPS + 10
