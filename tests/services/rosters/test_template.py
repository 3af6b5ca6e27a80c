import csv
from types import SimpleNamespace

import pytest

from bot.services.rosters import Recruit, read_roster, template
from rules.registry import RULESETS, ruleset
from rules.stats import Field, usual_values

TOY = SimpleNamespace(
    title="Toy",
    stats=(
        Field("grit", "=Grit", "G", high=9, usual=3),
        Field("blood", "@Blood", choices=("-ve", "neutral"), usual="-ve"),
    ),
    adjustable=("grit", "sleep_debt"),
)


@pytest.mark.parametrize("rules", [*map(ruleset, RULESETS), TOY], ids=lambda rules: rules.title)
def test_a_template_reads_back(rules):
    assert read_roster(rules, template(rules)) == [Recruit("Example", usual_values(rules.stats))]


def test_a_template_is_saved_as_excel_expects():
    assert template(ruleset("other-suns")) == (
        b"\xef\xbb\xbfName,Species,CON,END,Awake,NPC,Group\r\nExample,Human,12,20,,,\r\n"
    )


def test_no_cell_is_a_formula():
    header, example = csv.reader(template(TOY).decode("utf-8-sig").splitlines())
    assert header[1:3] == ["'=Grit", "'@Blood"]
    assert example[1:3] == ["3", "'-ve"]


def test_a_new_ruleset_brings_its_own_columns():
    assert read_roster(TOY, b"name;g;blood;Sleep debt\nAda;7;Neutral;2") == [
        Recruit("Ada", {"grit": 7, "blood": "neutral"}, changes={"sleep_debt": 2})
    ]
