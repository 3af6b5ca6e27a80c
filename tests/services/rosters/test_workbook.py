import io
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from bot.services.rosters import Recruit, read_roster
from rules.errors import Refusal
from rules.registry import ruleset

# Saved by LibreOffice, with a sheet of notes and a hidden sheet after the party's.
SAMPLES = Path(__file__).parent / "samples" / "workbooks"
RULES = ruleset("dark-heresy")
HEADER = "Name,T,WP,Int"
STATS = {"toughness": 30, "willpower": 30, "intelligence": 30}


def zipped(parts):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


def row(line, down=1, across=1):
    cells = "".join(
        f'<table:table-cell table:number-columns-repeated="{across}" office:value-type="string">'
        f"<text:p>{cell}</text:p></table:table-cell>"
        for cell in line.split(",")
    )
    return f'<table:table-row table:number-rows-repeated="{down}">{cells}</table:table-row>'


def sheet(*names, header=HEADER, more=""):
    return row(header) + "".join(row(f"{name},30,30,30{more}") for name in names)


def ods(**sheets):
    tables = (f'<table:table table:name="{n}">{rows}</table:table>' for n, rows in sheets.items())
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest:manifest/>",
            "content.xml": f"<office:document-content>{''.join(tables)}</office:document-content>",
        }
    )


def xlsx_with(old, new):
    with zipfile.ZipFile(SAMPLES / "party.xlsx") as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    assert any(old in part for part in parts.values())
    return zipped({name: part.replace(old, new) for name, part in parts.items()})


def xlsx_reaching(column, number):
    far = f'<row r="{number}"><c r="{column}{number}"><v>1</v></c></row></sheetData>'
    return xlsx_with(b"</sheetData>", far.encode())


@pytest.mark.parametrize("kind", ["xlsx", "ods"])
def test_a_workbook_gives_what_its_csv_gives(kind):
    book = read_roster(RULES, (SAMPLES / f"party.{kind}").read_bytes())
    text = read_roster(RULES, (SAMPLES / "party.csv").read_bytes())
    assert book == (text.recruits, [*text.remarks, "Skipped sheets “Notes” and “Old”."], [])
    assert [(r.awake, r.npc, r.player, r.player_lost) for r in book.recruits] == [
        (27 * 60 + 30, False, "123456789012345678", False),
        (7 * 60 + 20, False, "", True),
        (90, True, "", False),
    ]


def test_every_sheet_that_says_whose_its_rows_are_is_read():
    book = ods(
        Cover=row("Our campaign"),
        Party=sheet("Mira"),
        NPCs=sheet("Spy", header=f"{HEADER},Plot"),
        GM=sheet("Judge"),
        Guests=sheet("Kell", header=f"{HEADER},Player", more=",Cy"),
        Cultists=sheet("Magus"),
    )
    assert read_roster(RULES, book) == (
        [
            Recruit("Mira", STATS),
            Recruit("Spy", STATS, npc=True),
            Recruit("Judge", STATS, npc=True),
            Recruit("Kell", STATS, player="Cy"),
        ],
        [
            "Sheet “NPCs”: Skipped column “Plot”.",
            "Skipped sheet “Cover”.",
            "With no Player or NPC column to go by, I skipped sheet “Cultists”.",
        ],
        [],
    )


def rows(*lines):
    return "".join(map(row, lines))


PARTY = rows("Name,Ancestry", "Wren,Gnome")
GEAR = rows("Owner,Name,Bulk", "Wren,Lute,1", "Wren,Tent,2")


@pytest.mark.parametrize(
    "sheets",
    [
        {"Sheet1": PARTY, "Gear": GEAR},
        {"Gear": GEAR, "Sheet1": PARTY},
        {"Sheet1": PARTY, "Gear": rows("Name,Owned by", "Lute,Wren")},
        {"Sheet1": PARTY, "Gear": rows("Name,Level,Hidden", "Trap,3,yes")},
        {"Party": rows("Name,Notes", "Wren,sings"), "Gear": GEAR},
    ],
)
def test_where_a_name_is_all_it_takes_a_sheet_of_things_is_skipped(sheets):
    roster = read_roster(ruleset("pathfinder-2e"), ods(**sheets))
    assert (roster.recruits, roster.doubts) == ([Recruit("Wren", {})], [])
    assert roster.remarks[-1] == (
        "With nothing to show that the rows are characters, I skipped sheet “Gear”."
    )


def test_where_a_name_is_all_it_takes_more_characters_are_still_read():
    book = ods(
        Party=PARTY,
        NPCs=rows("Name", "Spy"),
        Guests=rows("Name,Player", "Kell,Cy"),
        Wren=rows("Name,Wren", "Class,Bard", "Level,2"),
    )
    roster = read_roster(ruleset("pathfinder-2e"), book)
    assert [(r.name, r.npc) for r in roster.recruits] == [
        ("Wren", False),
        ("Spy", True),
        ("Kell", False),
    ]
    assert not roster.doubts and "Skipped sheet “Wren”." in roster.remarks


def test_equipment_does_not_stand_in_for_an_empty_party():
    with pytest.raises(Refusal, match="no characters below the header"):
        read_roster(ruleset("pathfinder-2e"), ods(Party=rows("Name,Class"), Gear=GEAR))


def test_a_later_sheet_that_only_names_players_is_in_doubt():
    book = ods(Party=PARTY, Loot=rows("Player,Name,Bulk", "Ann,Lute,1"))
    [doubt] = read_roster(ruleset("pathfinder-2e"), book).doubts
    assert "sheet “Loot”" in doubt


TOO_LARGE = "too large once unpacked"
REFUSED = {
    "a bad cell": (
        lambda: ods(Party=row("", down=2) + row(HEADER) + row("A,3x,1,1")),
        "Sheet “Party”: Row 4, column “T”",
    ),
    "a formula's error": (
        lambda: xlsx_with(b't="n"><v>1.5</v>', b't="e"><v>#REF!</v>'),
        "column “Awake”.*#REF!",
    ),
    "an empty result": (lambda: xlsx_with(b"<v>1.5</v>", b"<f>4*2</f><v/>"), "no saved result"),
    "no result": (lambda: xlsx_with(b"<v>1.5</v>", b"<f>4*2</f>"), "no saved result"),
    "no header": (lambda: ods(Party=row("Mira,1,1,1")), "no Name heading.* any visible sheet"),
    "a near miss": (lambda: ods(Party=row("Name,T,WP")), "has no Intelligence column"),
    "a namesake": (lambda: ods(PCs=sheet("A"), NPCs=sheet("a")), "“A” is on two sheets"),
    "a crowd": (
        lambda: ods(PCs=sheet(*range(200)), NPCs=sheet(*range(200, 251))),
        "250 characters at most",
    ),
    "cut short": (lambda: (SAMPLES / "party.xlsx").read_bytes()[:2000], "damaged"),
    "many sheets": (lambda: ods(**{f"S{n}": sheet() for n in range(51)}), TOO_LARGE),
    "a far cell": (lambda: xlsx_reaching("CV", 6000), TOO_LARGE),
    "the last cell": (lambda: xlsx_reaching("XFD", 1048576), TOO_LARGE),
    "much text": (lambda: ods(S=row("x" * 30_000, down=100)), TOO_LARGE),
}
BOMBS = {
    "sparse": lambda: xlsx_reaching("ALL", 90_000),
    "repeated rows": lambda: ods(S=row("x", down=1_000_000, across=50)),
    "repeated text": lambda: ods(S=row("x" * 10**6, down=100, across=100)),
    "packed": lambda: xlsx_with(b"Mira", b"a" * 2**26),
}


@pytest.mark.parametrize("kind", REFUSED)
def test_an_unusable_workbook_is_explained(kind):
    make, message = REFUSED[kind]
    with pytest.raises(Refusal, match=message):
        read_roster(RULES, make())


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux limits the reader's memory")
@pytest.mark.parametrize("kind", BOMBS)
def test_a_workbook_that_would_fill_memory_is_refused(kind):
    with pytest.raises(Refusal, match=TOO_LARGE):
        read_roster(RULES, BOMBS[kind]())


def test_a_formula_that_gives_empty_text_is_an_empty_cell():
    book = xlsx_with(b't="n"><v>1.5</v>', b't="str"><f>""</f><v></v>')
    assert read_roster(RULES, book).recruits[-1].awake == 0


def test_a_workbook_at_the_limit_is_read():
    book = ods(Party=sheet("Mira"), Tables=row("42", down=4_990, across=50))
    assert read_roster(RULES, book) == ([Recruit("Mira", STATS)], ["Skipped sheet “Tables”."], [])


def test_the_bot_never_loads_the_workbook_library():
    check = "import sys, bot.services.rosters; print('python_calamine' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", check], text=True) == "False\n"
