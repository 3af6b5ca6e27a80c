"""What `/rules` shows, and the manual's copy of the numbers."""

from pathlib import Path

import pytest

from rules.registry import RULESETS, ruleset
from tests.rules.reference import SPECIES

MANUAL = Path(__file__).parents[2] / "docs" / "rules.md"
SETTINGS = [
    (key, field.key, field.usual, value)
    for key, rules in RULESETS.items()
    for field in rules.options
    for value in field.choices or (field.usual, field.high)
]


@pytest.mark.parametrize(("key", "option", "usual", "value"), SETTINGS)
def test_the_setting_in_force_is_shown_as_an_option_and_is_in_the_manual(key, option, usual, value):
    def options(values):
        return [
            p for p in ruleset(key, values).presentation.describe_rules() if p.authority == "Option"
        ]

    assert (options({option: value}) == options({})) == (value == usual)
    assert f"`{option}`" in MANUAL.read_text("utf-8")
    assert f"`{value}`" in MANUAL.read_text("utf-8")


def test_the_manual_has_every_species_right():
    for name, (stages, divisor, period) in SPECIES.items():
        row = f"| {name} | {' '.join(map(str, stages))} | CON/{divisor} | {period} |"
        assert row in MANUAL.read_text("utf-8")


def test_the_authors_are_credited():
    assert "anonymous forum" in ruleset("dark-heresy").credit
    assert "copyright Niall Shapero, and was posted as shareware" in ruleset("other-suns").credit
    assert "SRD 5.1 by Wizards of the Coast LLC, under CC BY 4.0" in ruleset("dnd-5e-2014").credit
    assert "SRD 5.2.1 by Wizards of the Coast LLC, under CC BY 4.0" in ruleset("dnd-5e-2024").credit
    assert "Player Core, by Paizo" in ruleset("pathfinder-2e").credit
