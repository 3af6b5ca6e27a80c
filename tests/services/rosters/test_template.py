import csv
from types import SimpleNamespace

import pytest

from bot.services.rosters import Recruit, read_roster, template
from bot.services.rosters.recruit import RosterRules, StartingLevel
from bot.services.rosters.sheets.columns import Columns
from bot.services.rosters.sheets.csv_file import read_csv
from rules.engine.ruleset import Adjustable
from rules.registry import RULESETS, ruleset
from rules.stats import Field, usual_values


def sheet_of(stats, adjustable):
    return SimpleNamespace(
        stats=stats, adjustable=adjustable, create=lambda *_: None, readings=lambda _: ()
    )


TOY = SimpleNamespace(
    title="Toy",
    sheet=sheet_of(
        stats=(
            Field("grit", "=Grit", "G", high=9, usual=3),
            Field("blood", "@Blood", choices=("-ve", "neutral"), usual="-ve"),
        ),
        adjustable={"grit": Adjustable("Grit", 1), "sleep_debt": Adjustable("Sleep debt", 1)},
    ),
)
# Every stat has the name of another column.
CLASHING = SimpleNamespace(
    title="Clashing",
    sheet=sheet_of(
        stats=(
            Field("NAME", "Name", low=-5, high=5, usual=-1),
            Field("NPC", "Group", high=9, usual=1),
            Field("TYPE", "Player", high=9, usual=0),
            Field("AWAKE_2", "Awake", high=9, default=8),
        ),
        adjustable={"fatigue": Adjustable("Fatigue", 1)},
    ),
)


@pytest.mark.parametrize(
    "rules", [*map(ruleset, RULESETS), TOY, CLASHING], ids=lambda rules: rules.title
)
def test_a_template_reads_back(rules):
    example = Recruit("Example", usual_values(rules.sheet.stats))
    assert read_roster(rules, template(rules)) == ([example], [], [])


def test_a_template_is_saved_as_excel_expects():
    assert template(ruleset("other-suns")) == (
        b"\xef\xbb\xbfName,Player,Species,CON,END,Awake,NPC,Group\r\nExample,,Human,12,20,,,\r\n"
    )


def test_no_cell_is_a_formula():
    header, example = csv.reader(template(TOY).decode("utf-8-sig").splitlines())
    assert header[2:4] == ["'=Grit", "'@Blood"]
    assert example[2:4] == ["3", "'-ve"]


def test_a_new_ruleset_brings_its_own_columns():
    assert read_roster(TOY, b"name;g;blood;Sleep debt\nAda;7;Neutral;2").recruits == [
        Recruit("Ada", {"grit": 7, "blood": "neutral"}, changes={"sleep_debt": 2})
    ]


@pytest.mark.parametrize(("cell", "value"), [("-1", -1), ("−1", -1), ("+2", 2), ("-1.0", -1)])
def test_a_stat_keeps_a_heading_that_it_shares(cell, value):
    sheet = f"Character,Name,NPC,Type,awake_2,Is NPC,Hours awake\nAda,{cell},1,1,,no,3"
    assert read_roster(CLASHING, sheet.encode()).recruits == [
        Recruit("Ada", {"NAME": value, "NPC": 1, "TYPE": 1}, awake=180)
    ]


def test_a_name_is_enough_where_every_stat_has_a_default():
    rules = SimpleNamespace(
        title="Restful",
        sheet=sheet_of(stats=[Field("REST", "Rest", high=24, default=8)], adjustable={}),
    )
    assert read_roster(rules, b"Name\nAda").recruits == [Recruit("Ada", {})]


@pytest.mark.parametrize("heading", ["Exhaustion", "Exhaustion level", "Levels of exhaustion"])
def test_a_level_is_headed_by_its_label(heading):
    rules = RosterRules(
        "Toy", TOY.sheet.stats[:1], [StartingLevel(Field("fatigue", "Exhaustion", high=6))]
    )
    [ada] = read_csv(Columns(rules), f"Name,G,{heading}\nAda,3,2").recruits
    assert ada.changes == {"fatigue": 2}


def test_a_stat_that_is_a_score_is_read_among_the_others():
    rules = RosterRules("Toy", [Field("CON", "Constitution score", low=3, high=18)], [])
    assert read_csv(Columns(rules), "Name,STR,CON\nB,10,14").recruits == [Recruit("B", {"CON": 14})]


def test_a_heading_that_fits_two_labels_means_neither():
    stats = [Field("WB", "Will save bonus"), Field("WD", "Will save DC")]
    assert Columns(RosterRules("Toy", stats, [])).find_by_heading("Will save") is None
